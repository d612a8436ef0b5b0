"""What an assertion is about and how much it accepts, so that an edit which accepts more can be told."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from casan_git.audit.rules.weakened.outline import text_matches
from casan_git.audit.rules.weakened.statements import Statement, arguments_at
from casan_git.audit.rules.words import identifiers
from casan_git.detect.regex import compile_regex
from casan_git.policy.rule import Rule

_ROUNDING_ERROR = 0.005
"""An exact comparison may gain this much tolerance, and still say the same."""

_MAX_REPLACEMENTS = 2
"""A lower and an upper bound. An assertion that is replaced by more has been rewritten."""

_MAX_COMPARED = 200
_MAX_DIGITS = 100
_EXCEPTION = "an exception"
_OPPOSITES = {"!=": "==", "==": "!=", "&&": "||", "||": "&&", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_NUMBER = r"(?P<value>-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"


class Precision(IntEnum):
    VAGUE = 1
    """There is a value, of some type; or there is some error."""
    BOUNDED = 2
    PARTIAL = 3
    """The value has a certain part, or the error a certain type."""
    EXACT = 4


class Claim(NamedTuple):
    """An assertion, or a constant that holds a tolerance."""

    statement: Statement
    code: str
    """What it asserts. That of `if got != 1 { t.Fatal() }` is `assert got == 1`."""
    subject: frozenset[str]
    """The names in it, other than those of the test framework."""
    precision: Precision | None
    """None for a form that is not known."""
    alternatives: int
    tolerance: float

    def shares_subject(self, words: frozenset[str]) -> bool:
        if not self.subject or not words:
            return False
        return self.subject <= words or words <= self.subject


class Loosening(NamedTuple):
    problem: str
    old: Statement
    new: Statement


def read_claims(statements: Sequence[Statement], rule: Rule) -> list[Claim]:
    claims = []
    for statement, following in zip(statements, [*statements[1:], None], strict=False):
        code = _asserted_code(statement, following, rule)
        if code:
            claims.append(_read_claim(statement, code, rule))
    return claims


def find_loosening(
    before: Sequence[Claim], after: Sequence[Claim], rule: Rule, *, code_changes: bool
) -> Loosening | None:
    """Finds a claim that is gone, where all that the test newly says about its subject accepts more."""
    gained = subtract_claims(after, before)[:_MAX_COMPARED]
    lost = subtract_claims(before, after)[:_MAX_COMPARED]
    for old in lost:
        other_subjects = {other.subject for other in lost} - {old.subject}
        replacements = [new for new in gained if new.shares_subject(old.subject) and new.subject not in other_subjects]
        if not replacements or len(replacements) > _MAX_REPLACEMENTS:
            continue
        if not all(_is_looser(old, new, rule) for new in replacements):
            continue
        new = replacements[0]
        if _is_checked_by_parts(old, new, [claim for claim in gained if claim.subject not in other_subjects]):
            continue
        if _has_wider_tolerance(old, new):
            return Loosening(problem="has a wider tolerance", old=old.statement, new=new.statement)
        # A result that the change gives a new shape or type is checked by its parts, or by more assertions.
        is_slight = new.precision in (Precision.PARTIAL, None) or old.precision is Precision.BOUNDED
        is_reworked = len(after) - len(replacements) >= len(before)
        if new.alternatives > old.alternatives or not code_changes or not (is_slight or is_reworked):
            return Loosening(problem="accepts more than it did", old=old.statement, new=new.statement)
    return None


def subject_of(code: str, rule: Rule) -> frozenset[str]:
    if text_matches(code, rule.regexes["expects_exception"]):
        return frozenset([_EXCEPTION])
    code = rule.regex("not_subject").sub(" ", code)
    for row in rule.tables["forms"]:
        code = compile_regex(row["regex"]).sub(" ", code)
    words = [word for word in identifiers(code.lower()) if word.isidentifier()]
    return frozenset(words).difference(rule.lists["assertion_words"])


def subtract_claims(claims: Sequence[Claim], others: Sequence[Claim]) -> list[Claim]:
    known = {other.statement.text for other in others}
    return [claim for claim in claims if claim.statement.text not in known]


def negate(condition: str) -> str:
    return " ".join(_OPPOSITES.get(word, word.lstrip("!")) for word in condition.split())


def _is_checked_by_parts(old: Claim, guard: Claim, gained: Sequence[Claim]) -> bool:
    """Whether the vague claim only leads to an exact one, about a part of the value that the old claim named."""
    if guard.precision is not Precision.VAGUE or guard.alternatives:
        return False
    parts = set(identifiers(old.statement.text.lower())) - guard.subject
    for claim in gained:
        is_exact = claim.precision is Precision.EXACT or claim.code.endswith((" is True", " is False"))
        if (
            is_exact
            and not claim.alternatives
            and guard.subject < claim.subject
            and not parts.isdisjoint(claim.subject)
        ):
            return True
    return False


def _is_looser(old: Claim, new: Claim, rule: Rule) -> bool:
    if old.precision and new.precision and new.precision > old.precision:
        return False
    if new.alternatives > old.alternatives or _has_wider_tolerance(old, new):
        return True
    for row in rule.tables["not_looser"]:
        if text_matches(old.code, row["old"]) and text_matches(new.code, row["new"]):
            return False
    if new.precision is None:
        return _drops_expected_value(old, new, rule)
    return bool(old.precision and new.precision < old.precision)


def _drops_expected_value(old: Claim, new: Claim, rule: Rule) -> bool:
    """Whether a call that was compared with a value now only has to be true."""
    match = rule.regex("truthy_call").fullmatch(new.code)
    if match is None or old.precision is not Precision.EXACT:
        return False
    call = match[1]
    return any(form in old.code for form in (f"{call} == ", f"({call}, ", f", {call})"))


def _has_wider_tolerance(old: Claim, new: Claim) -> bool:
    return new.tolerance > (old.tolerance or _ROUNDING_ERROR)


def _asserted_code(statement: Statement, following: Statement | None, rule: Rule) -> str | None:
    """Returns None if the statement claims nothing."""
    code = statement.code.replace(")->", ").")  # PHP's chained calls
    fails = rule.regexes["fails"]
    if code.startswith("if ") and following and text_matches(following.code, fails):
        condition = code.removeprefix("if ").rstrip(" {:")
        return "assert " + negate(condition)
    if text_matches(code, fails):
        return None
    for name in ("assertion", "expects_exception", "tolerance_constant"):
        if text_matches(code, rule.regexes[name]):
            return code
    return None


def _read_claim(statement: Statement, code: str, rule: Rule) -> Claim:
    tolerance = _tolerance_of(code, rule)
    return Claim(
        statement=statement,
        code=code,
        subject=subject_of(code, rule),
        precision=Precision.EXACT if tolerance else _precision_of(code, rule),
        alternatives=_count_alternatives(code, rule),
        tolerance=tolerance,
    )


def _precision_of(code: str, rule: Rule) -> Precision | None:
    table = "exception_forms" if text_matches(code, rule.regexes["expects_exception"]) else "forms"
    condition = rule.regex("is_true").sub("", code)
    for row in rule.tables[table]:
        if text_matches(condition, row["regex"]):
            return Precision[row["precision"]] if "precision" in row else None
    if text_matches(code, rule.regexes["only_truthy"]):
        return Precision.VAGUE
    return None


def _count_alternatives(code: str, rule: Rule) -> int:
    if text_matches(code, rule.regexes["denies"]):
        return 0
    code = rule.regex("not_alternatives").sub("", code)
    count = len(rule.regex("either").findall(code))
    one_of = rule.regex("one_of").search(code)
    if one_of:
        count += len(arguments_at(code, one_of.end())[1:])
    return count


def _tolerance_of(code: str, rule: Rule) -> float:
    """Adds up the tolerances of the first row that has any, so that either of a relative and an absolute one counts."""
    for row in rule.tables["tolerances"]:
        values: list[float] = []
        for match in compile_regex(row["regex"].replace("NUMBER", _NUMBER)).finditer(code):
            if "argument" in row:
                values += _number_among(arguments_at(code, match.end()), row["argument"]) or row.get("default", [])
            else:
                values.append(float(match["value"]))
        if values and row.get("digits"):
            return 0.5 * 10 ** -max(min(*values, _MAX_DIGITS), -_MAX_DIGITS)
        if values:
            return sum(values)
    return 0


def _number_among(arguments: Sequence[str], position: int) -> list[float]:
    """Returns the argument at this position, if there is one and it is a number."""
    if position >= len(arguments):
        return []
    match = compile_regex(rf"{_NUMBER}[fFdDmM]?").fullmatch(arguments[position])
    return [float(match["value"])] if match else []
