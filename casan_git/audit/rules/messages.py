"""A5 and A19: a commit message says what the commit does."""

from collections.abc import Iterator

from casan_git.audit.rules.words import is_cjk
from casan_git.model.change import MESSAGE_PATH, Change, Commit
from casan_git.model.finding import Finding
from casan_git.policy.rule import Rule

_TYPES = frozenset(
    ("build", "chore", "ci", "doc", "docs", "feat", "feature", "fix", "perf", "refactor", "style", "test", "tests")
)
_BY_TOOLS = ("Merge ", 'Revert "', 'Reapply "', "fixup! ", "squash! ", "amend! ", "WIP on ", "index on ")
_FOOTERS = ("(cherry picked from commit", "🤖", "Generated with ")
_PUNCTUATION = " \t\r.,:;!?-_*~=+'\"`()[]…。，：；！？、"
_SURELY_TELLING = 40
"""No placeholder is this long, so most subjects cost one comparison."""


def placeholder(change: Change, rule: Rule) -> Iterator[Finding]:
    """A5: the subject is missing, or could stand on any commit."""
    for commit in change.commits:
        subject, text = _first_line(commit)
        if not _is_placeholder(text, text != subject, rule) or _is_customary(subject, text):
            continue
        said = f"The subject {subject[:80]!r} is a placeholder." if subject else "The commit message is empty."
        yield rule.finding(MESSAGE_PATH, said, commit=commit.id)


def uninformative(change: Change, rule: Rule) -> Iterator[Finding]:
    """A19: the whole message is one banned word, or too short."""
    least = rule.limit("min_length")
    for commit in change.commits:
        subject, description = _first_line(commit)
        if not _flaw(description, least, rule) or _is_customary(subject, description):
            continue
        if description != subject and len(subject) >= least and _names_something(description, rule):
            continue
        if flaw := _flaw(" ".join((description, *_body(commit))), least, rule):
            said = f"The commit message {subject[:80]!r} {flaw}." if subject else "The commit message is empty."
            yield rule.finding(MESSAGE_PATH, said, commit=commit.id)


def _is_placeholder(text: str, prefixed: bool, rule: Rule) -> bool:
    text = text.strip(_PUNCTUATION).lower()
    if len(text) > _SURELY_TELLING:
        return False
    words, lists = text.split(), rule.lists
    if not text.isascii():
        words = [word for word in words if any(map(str.isalnum, word))]
    if len(words) < 2 and (not any(map(str.isalnum, text)) or (len(set(text)) < 3 and not any(map(is_cjk, text)))):
        return True
    if len(words) < 4 and (words[0].rstrip(":") in lists["openers"] or (not prefixed and text in lists["alone"])):
        return True
    return all((word.rstrip("0123456789,.:") or words[0]) in lists["filler"] for word in reversed(words))


def _names_something(description: str, rule: Rule) -> bool:
    word = description.strip(_PUNCTUATION).lower()
    return len(set(word)) > 1 and word not in rule.lists["idle_after_prefix"] and not _flaw(word, 0, rule)


def _flaw(text: str, least: float, rule: Rule) -> str:
    text = text.strip(_PUNCTUATION)
    if len(text) > max(_SURELY_TELLING, least):
        return ""
    words = set(text.lower().split())
    if len(words) == 1 and words.pop().rstrip("0123456789") in map(str.lower, rule.names("banned")):
        return "is a banned placeholder"
    if len(text) < least and len(text) + sum(map(is_cjk, text)) < least:
        return "is too short"
    return ""


def _first_line(commit: Commit) -> tuple[str, str]:
    """The subject, with and without its conventional-commit prefix."""
    subject = commit.subject
    if ":" not in subject and "：" not in subject:
        return subject, subject
    prefix, _, rest = subject.replace("：", ":").partition(":")
    kind, bracket, scope = prefix.removesuffix("!").partition("(")
    is_prefix = kind.lower() in _TYPES and (not bracket or scope.endswith(")"))
    return subject, rest.lstrip() if is_prefix else subject


def _is_customary(subject: str, description: str) -> bool:
    """Whether git or a forge wrote the subject, or it names a release or the change log."""
    _, squashed, number = subject.rpartition("(#")
    major, dot, rest = description.lower().removeprefix("v").partition(".")
    return (
        subject.startswith(_BY_TOOLS)
        or (subject.endswith(" CHANGES") and not subject.isupper())
        or bool(squashed and number.endswith(")") and number[:-1].isdigit())
        or bool(dot and major.isdigit() and rest[:1].isdigit())
    )


def _body(commit: Commit) -> Iterator[str]:
    """The lines after the subject, less trailers and what tools append."""
    for line in map(str.strip, commit.message.lstrip().split("\n")[1:]):
        key, colon, _ = line.partition(":")
        is_trailer = colon and " " not in key and ("-" in key or key.lower() in ("fixes", "closes", "refs", "cc"))
        if line and not is_trailer and not line.startswith(_FOOTERS):
            yield line
