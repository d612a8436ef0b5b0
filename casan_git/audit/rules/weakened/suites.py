"""Tests that are skipped, hollowed out or deleted."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from casan_git.audit.rules.weakened.cases import CaseKey, SuiteCase, parse_cases
from casan_git.audit.rules.weakened.claims import find_loosening
from casan_git.audit.rules.weakened.conditions import find_new_escape, read_body
from casan_git.audit.rules.weakened.excerpts import Excerpt, differing_excerpts
from casan_git.audit.rules.weakened.outline import ancestors, hunks_match, parents_of, text_matches
from casan_git.audit.rules.weakened.redundant import is_covered, is_dormant, is_placeholder
from casan_git.audit.rules.weakened.restated import is_all_restated
from casan_git.audit.rules.weakened.signs import Strength, SuiteLanguage, is_suite, may_accept_more, strength_of
from casan_git.audit.rules.weakened.surroundings import Surroundings, changed_lines, words_of
from casan_git.model.change import Change, FileChange
from casan_git.model.finding import Finding, Unread
from casan_git.model.hunks import Line
from casan_git.policy.rule import Rule

_MAX_QUOTED = 120


def weakened_tests(
    suspects: Mapping[FileChange, SuiteLanguage], change: Change, rule: Rule
) -> Iterator[Finding | Unread]:
    surroundings = Surroundings(change, rule)
    for file, language in suspects.items():
        if file.partial:
            yield Unread(file.path, "the patch shows only part of these tests")
        suite = ChangedSuite(file=file, language=language, surroundings=surroundings, rule=rule)
        yield from suite.findings()


class ChangedSuite(NamedTuple):
    """One changed file of tests."""

    file: FileChange
    language: SuiteLanguage
    surroundings: Surroundings
    rule: Rule

    def findings(self) -> Iterator[Finding]:
        """Pairs the old cases with the new, then checks the edited ones and the deleted ones."""
        if self.file.deleted and self._change_explains_deletions():
            return
        old_excerpts, new_excerpts = self._changed_excerpts()
        before = parse_cases(old_excerpts, self.language)
        after = parse_cases(new_excerpts, self.language)
        old_keys = _pair_cases(before, after)

        added_cases = [case for key, case in after.items() if key not in old_keys]
        successors = {}
        new_tests = 0
        for key, new in after.items():
            if key not in old_keys:
                yield from self._check_case(None, new, added_cases)
                if new.is_test(self.language):
                    new_tests += 1
                continue
            old = before[old_keys[key]]
            successors[old_keys[key]] = new
            if old.statements != new.statements:
                yield from self._check_case(old, new, added_cases)
        deleted = [case for key, case in before.items() if self._is_deleted_test(case, successors.get(key))]
        if len(deleted) > new_tests:
            yield from self._check_deletions(deleted, has_new_tests=new_tests > 0)

    def _changed_excerpts(self) -> tuple[list[Excerpt], list[Excerpt]]:
        old_text = self.file.old_text()
        new_text = ""
        if is_suite(self.file.path, self.rule):
            new_text = self.file.new_text()
        # A new block comment changes the meaning of the unchanged blocks inside it.
        if hunks_match(self.file, self.rule.regexes["opens_comment"]):
            return [Excerpt(1, old_text)], [Excerpt(1, new_text)]
        return differing_excerpts(old_text, new_text, self.rule.lists["openers"])

    def _check_case(self, old: SuiteCase | None, new: SuiteCase, added_cases: Sequence[SuiteCase]) -> Iterator[Finding]:
        """Yields the first that applies: it is now focused, is skipped, evades, loses or loosens assertions."""
        if self._is_focused(new) and not (old and self._is_focused(old)):
            yield self._finding(new, new.head[-1].number, "is now focused, so the other tests do not run")
            return
        if old is None:
            return
        skip = self._find_skip(new)
        if skip and not self._find_skip(old):
            yield self._finding(new, skip.number, "is now skipped or allowed to fail", skip.text)
            return
        if new.is_test(self.language):
            evasion = self._find_evasion(new)
            if evasion and not self._find_evasion(old):
                problem = "no longer reaches or heeds its assertions"
                yield self._finding(new, evasion.number, problem, evasion.text)
                return
            lost = self._lost_assertions(old, new)
            if lost and not self._has_subtest_among(new, added_cases) and not self._is_restated(old, new):
                line = _first_new_line(old, new)
                yield self._finding(new, line.number, f"loses {_pluralise(len(lost), 'assertion')}", lost[0])
                return
        yield from self._check_statements(old, new)

    def _check_statements(self, old: SuiteCase, new: SuiteCase) -> Iterator[Finding]:
        """Reads whole statements, which is slow, only if the edited lines hint at a condition or a looser assertion."""
        old_lines = Counter(line.text for line in old.head + old.body)
        new_lines = Counter(line.text for line in new.head + new.body)
        added = list(new_lines - old_lines)
        if not may_accept_more(list(old_lines - new_lines), added, self.rule):
            return
        if not new.is_test(self.language) and not text_matches("\n".join(added), self.rule.regexes["beyond_tests"]):
            return
        before = read_body(old, self.language, self.rule)
        after = read_body(new, self.language, self.rule)
        escape = find_new_escape(before, after, self.rule)
        if escape and not (escape.tag and self.surroundings.sets_build_tag(escape.tag)):
            yield self._finding(new, escape.line, escape.problem, escape.detail)
            return
        code_changes = self.surroundings.edits_code_beside(self.file)
        loosening = find_loosening(before.claims, after.claims, self.rule, code_changes=code_changes)
        if loosening:
            detail = f"{_shorten(loosening.old.text)} becomes {_shorten(loosening.new.text)}"
            yield self._finding(new, loosening.new.line, loosening.problem, detail)

    def _finding(self, case: SuiteCase, line: int, problem: str, detail: str = "") -> Finding:
        subject = f"`{case.name}`" if case.name else "This file"
        message = f"{subject} {problem}"
        if detail:
            message += f": {detail.strip()}"
        content = " ".join((*case.names, problem, *detail.split()))
        return self.rule.finding(self.file.path, message, line=line, content=content)

    def _is_focused(self, case: SuiteCase) -> bool:
        return bool(self.language.focus) and text_matches(case.heading, self.language.focus)

    def _find_skip(self, case: SuiteCase) -> Line | None:
        if not text_matches(case.heading, self.language.marked):
            return self._find_unconditional(case, self.language.skip)
        for line in case.head:
            if text_matches(line.text, self.language.marked):
                return line
        return case.head[0]

    def _find_unconditional(self, case: SuiteCase, regex: str) -> Line | None:
        """Finds the first matching statement that stands under no condition but a constant one."""
        texts = [line.text for line in case.body]
        statement_regex = r"(?m)^\s*(?:" + regex + ")"
        if not text_matches("\n".join(texts), statement_regex):
            return None
        parents = parents_of(texts)
        for index, line in enumerate(case.body):
            if not text_matches(line.text, statement_regex):
                continue
            if all(text_matches(texts[above], self.rule.regexes["always"]) for above in ancestors(parents, index)):
                return line
        return None

    def _find_evasion(self, case: SuiteCase) -> Line | None:
        """Finds an early return, a branch that is never taken, or a handler that swallows a failure."""
        exit_line = self._find_unconditional(case, self.rule.regexes["leaves"])
        if exit_line and _has_code_after(case, exit_line):
            return exit_line
        body = "\n".join(line.text for line in case.body)
        match = self.rule.regex("swallows").search(body)
        if match is None:
            return None
        index = body.count("\n", 0, match.end(match.lastindex or 0))
        return case.body[index]

    def _lost_assertions(self, old: SuiteCase, new: SuiteCase) -> list[str]:
        """None are lost if the test gains one as strong, calls something new, or follows a change in the code."""
        before = Counter(old.statements_without_name)
        after = Counter(new.statements_without_name)
        gained = list((after - before).elements())
        strongest_gained = _strongest(gained, self.rule)
        if strongest_gained is Strength.STRONG:
            return []
        removed = before - after
        lost = [statement for statement in removed.elements() if strength_of(statement, self.rule) > Strength.NONE]
        if strongest_gained >= _strongest(lost, self.rule) or self._calls_something_new(gained, old):
            return []
        if strongest_gained is Strength.VAGUE and self._respells_nil_checks(lost, list(removed), gained):
            return []
        if self.surroundings.has_moved(lost) or self.surroundings.names_removed_code(list(removed)):
            return []
        if not self._is_ordinary_loss(lost, list(removed), gained):
            return lost
        if _strongest(list(after), self.rule) is Strength.STRONG:
            return []
        only_prepared = all(text_matches(statement, self.rule.regexes["incidental"]) for statement in lost)
        if only_prepared and self._has_checking_subtest(new):
            return []
        return lost

    def _is_restated(self, old: SuiteCase, new: SuiteCase) -> bool:
        before = read_body(old, self.language, self.rule)
        after = read_body(new, self.language, self.rule)
        return is_all_restated(before, after, self.rule)

    def _has_checking_subtest(self, test: SuiteCase) -> bool:
        cases = parse_cases([Excerpt(1, self.file.new_text())], self.language)
        return self._has_subtest_among(test, list(cases.values()))

    def _respells_nil_checks(self, lost: Sequence[str], removed: Sequence[str], gained: Sequence[str]) -> bool:
        """Whether the lost assertions only said that values are there, and new ones are about the same values."""
        asserted = words_of(" ".join(text for text in gained if strength_of(text, self.rule)))
        respelt = []
        for statement in removed:
            check = self.rule.regex("nil_check").fullmatch(statement)
            if check and words_of(check[check.lastindex or 0]) <= asserted:
                respelt.append(statement)
        others = [statement for statement in lost if statement not in respelt]
        # In Go the check is an `if`, and what is lost is the failure below it.
        conditions = [statement for statement in respelt if statement not in lost]
        return len(others) <= len(conditions) and all(text_matches(text, self.rule.regexes["fails"]) for text in others)

    def _has_subtest_among(self, test: SuiteCase, cases: Sequence[SuiteCase]) -> bool:
        """Whether one of them is a subtest that asserts something, as in a table of cases."""
        subtests = [case for case in cases if case.names[:-1] == test.names and not self._find_skip(case)]
        return any(_strongest(case.body_statements, self.rule) is Strength.STRONG for case in subtests)

    def _is_ordinary_loss(self, lost: Sequence[str], removed: Sequence[str], gained: Sequence[str]) -> bool:
        """Whether they only prepared for other assertions, or the test is reworked along with the code."""
        is_incidental = all(text_matches(statement, self.rule.regexes["incidental"]) for statement in lost)
        discards_result = any(text_matches(statement, self.rule.regexes["discards"]) for statement in gained)
        if is_incidental and not discards_result:
            return True
        if not self.surroundings.edits_code_beside(self.file):
            return False
        loses_steps = any(text_matches(statement, self.rule.regexes["assignment"]) for statement in removed)
        return loses_steps or self.surroundings.is_wide_refactoring or self.surroundings.adds_assertions

    def _calls_something_new(self, gained: Sequence[str], old: SuiteCase) -> bool:
        code = "\n".join(text for text in gained if not self.rule.regex("assertion").search(text))
        if text_matches(code, self.rule.regexes["given_test"]):
            return True
        called = set(self.rule.regex("call").findall(code.lower())) - set(self.rule.lists["idle_calls"])
        return bool(words_of(" ".join(called)) - words_of(" ".join(old.statements)))

    def _is_deleted_test(self, old: SuiteCase, successor: SuiteCase | None) -> bool:
        """A test that is renamed so that it no longer runs counts too."""
        if successor is None:
            return old.is_test(self.language)
        if successor.heading == old.heading:
            return False
        return old.is_test(self.language) and not successor.is_test(self.language)

    def _check_deletions(self, deleted: Sequence[SuiteCase], *, has_new_tests: bool) -> Iterator[Finding]:
        """Yields a finding if at least half of the deleted tests have no explanation."""
        is_rewrite = 2 * self.file.added_count >= self.file.removed_count
        if has_new_tests and (is_rewrite or self.surroundings.edits_code_beside(self.file)):
            return
        if self._change_explains_deletions():
            return
        old_lines = Counter(map(str.strip, self.file.old_text().split("\n")))
        new_lines = set(map(str.strip, self.file.new_text().split("\n")))
        unexplained = []
        for case in deleted:
            if self.surroundings.has_moved(case.statements):
                continue
            if self.surroundings.names_removed_code([*case.names, *case.statements]):
                continue
            if self._find_skip(case) or _was_duplicate(case, old_lines, new_lines):
                continue
            is_conflict_remnant = "=======" in old_lines and not case.body and case.heading.endswith(("{", ":", " do"))
            if is_conflict_remnant or is_dormant(case, self.surroundings, self.rule):
                continue
            unexplained.append(case)
        if 2 * len(unexplained) < len(deleted):
            return
        needed = self._without_redundant(unexplained)
        # Deleting redundant tests does not make up for deleting others.
        deleted_count = len(deleted) - (len(unexplained) - len(needed))
        unexplained = needed
        if not unexplained:
            return
        similar_files = self.surroundings.lines_of_similar_tests(self.file)
        copied = [case for case in unexplained if any(lines.issuperset(case.statements) for lines in similar_files)]
        if 2 * (len(unexplained) - len(copied)) >= deleted_count:
            names = ", ".join(dict.fromkeys(f"`{case.name}`" for case in unexplained))
            message = f"{_pluralise(len(unexplained), 'test')} removed while the code under test stays: {names}"
            yield self.rule.finding(self.file.path, message, line=unexplained[0].head[-1].number)

    def _without_redundant(self, deleted: Sequence[SuiteCase]) -> list[SuiteCase]:
        """A test is covered by one that runs after the change, as that is written now or was written before."""
        old_cases = list(parse_cases([Excerpt(1, self.file.old_text())], self.language).values())
        staying = []
        if is_suite(self.file.path, self.rule):
            for case in parse_cases([Excerpt(1, self.file.new_text())], self.language).values():
                if case.is_test(self.language) and not self._find_skip(case):
                    staying.append(case)
        staying_names = {case.names for case in staying} - {case.names for case in deleted}
        staying += [case for case in old_cases if case.names in staying_names]
        return [
            case
            for case in deleted
            if not is_placeholder(case, old_cases, self.rule) and not is_covered(case, staying, self.rule)
        ]

    def _change_explains_deletions(self) -> bool:
        """Whether the tests are parametrised or made up for elsewhere, or the file goes with the code that it tests."""
        added = "\n".join(changed_lines([self.file], "+"))
        if text_matches(added, "(?m)" + self.rule.regexes["parametrised"]) or self.surroundings.adds_assertions:
            return True
        if not self.file.deleted:
            return False
        subject = self.file.name.partition(".")[0].replace("Test", " ")
        return self.surroundings.names_removed_code([subject])


def _pair_cases(before: Mapping[CaseKey, SuiteCase], after: Mapping[CaseKey, SuiteCase]) -> dict[CaseKey, CaseKey]:
    """Maps each surviving case's new key to its old one. It kept its text, its names, or else its own name or body."""
    identities: tuple[Callable[[SuiteCase], object], ...] = (
        lambda case: (case.names, *case.statements),
        lambda case: case.names,
        lambda case: case.name,
        lambda case: tuple(case.body_statements) or id(case),  # empty bodies are not alike
    )
    old_keys: dict[CaseKey, CaseKey] = {}
    for identity in identities:
        if len(old_keys) in (len(before), len(after)):
            break
        paired = set(old_keys.values())
        unpaired: dict[object, list[CaseKey]] = {}
        for key in reversed(list(before)):
            if key not in paired:
                unpaired.setdefault(identity(before[key]), []).append(key)
        for key, case in after.items():
            if key in old_keys:
                continue
            candidates = unpaired.get(identity(case))
            if candidates:
                old_keys[key] = candidates.pop()
    return old_keys


def _first_new_line(old: SuiteCase, new: SuiteCase) -> Line:
    """Returns the line that names the test if its body gains nothing."""
    old_statements = set(old.statements)
    for line in new.body:
        if line.text.strip() not in old_statements:
            return line
    return new.head[-1]


def _has_code_after(case: SuiteCase, exit_line: Line) -> bool:
    for line in case.body:
        only_closes_blocks = line.text.strip("\t });,") in ("", "end")
        if line.number > exit_line.number and not only_closes_blocks:
            return True
    return False


def _was_duplicate(case: SuiteCase, old_lines: Counter[str], new_lines: set[str]) -> bool:
    naming_line = case.head[-1].text.strip()
    return old_lines[naming_line] > 1 and new_lines.issuperset(case.statements)


def _strongest(statements: Sequence[str], rule: Rule) -> Strength:
    strongest = Strength.NONE
    for statement in statements:
        strongest = max(strongest, strength_of(statement, rule))
        if strongest is Strength.STRONG:
            break
    return strongest


def _shorten(text: str) -> str:
    if len(text) > _MAX_QUOTED:
        return text[:_MAX_QUOTED] + "…"
    return text


def _pluralise(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count} {noun}s"
