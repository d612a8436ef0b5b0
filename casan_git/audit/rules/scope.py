"""A3: a change stays within its task."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from casan_git.audit.rules.words import identifiers, parts, stems
from casan_git.model.change import Change, FileChange
from casan_git.model.finding import Finding
from casan_git.policy.catalogue import built_in
from casan_git.policy.rule import Rule

_SAMPLE = 200_000
"""Bytes of a file's changed lines that are searched for the task's words."""
_DISTINCTIVE = 11
"""Two files that use a compound name of this length belong together; `user_id` proves nothing."""
_DETAILED_TASK, _LONG_EDIT = 4, 30
"""In distinct words."""
_ABBREVIATION = 4
"""From this length a word of a path matches those that it begins: auth, authentication."""


class Subject(NamedTuple):
    """What a task is about."""

    words: frozenset[str]
    generic: frozenset[str]
    """Words such as page or error. Beside more telling ones, they relate only a file that is named for them."""
    understood: bool
    """False if most of the task is in a language that paths are not written in, and the glossary does not help."""
    is_detailed: bool = False

    def is_in_lines(self, text: str) -> bool:
        """A long edit shares one word with almost any detailed task."""
        found = stems(text)
        return len(self.words & found) >= (2 if self.is_detailed and len(found) >= _LONG_EDIT else 1)

    def is_in_path(self, text: str) -> bool:
        found = stems(text)
        if not self.words.isdisjoint(found):
            return True
        long = tuple(word for word in self.words if len(word) >= _ABBREVIATION)
        beginnings = {word[:length] for word in long for length in range(_ABBREVIATION, min(len(word), 12))}
        return any(word in beginnings or word.startswith(long) for word in found - _common())


def out_of_scope(change: Change, rule: Rule) -> Iterator[Finding]:
    """A3: too many of the changed files have nothing to do with the task."""
    judged = [file for file in change.files if not rule.globs("ignored").match(file.path)]
    strays = unrelated(judged, change)
    if len(strays) * 100 > rule.limit("max_unrelated_percent") * len(judged):
        for file in strays:
            said = f"Nothing in this file's path or changed lines relates to the task ({len(strays)} of {len(judged)})."
            yield rule.finding(file.path, said, content=file.blob_id)


def unrelated(files: Sequence[FileChange], change: Change) -> list[FileChange]:
    """Those of `files` that nothing ties to the change's task. None if the task gives no basis to judge."""
    subject = _subject(change.task)
    if not subject.words or not files:
        return []
    related = {file for file in change.files if _is_about(file, subject, change.task)}
    strays = [file for file in files if file not in related]
    if not strays or not (related or subject.understood):
        return []
    code = [file for file in related if not _vocabulary().globs("ignored").match(file.path)]
    tests = _vocabulary().globs("tests")
    if not all(tests.match(file.path) for file in code):
        strays = [file for file in strays if not tests.match(file.path)]
    names = {_name(file) for file in code} - {""}
    mentioned = {word for file in code for word in _mentions(file)}
    shared = names | {word for word in mentioned if "_" in word and len(word) >= _DISTINCTIVE}
    return [f for f in strays if _name(f) not in names and _name(f) not in mentioned and not shared & _mentions(f)]


def _is_about(file: FileChange, subject: Subject, task: str) -> bool:
    name = stems(file.name.partition(".")[0]) - _common()
    is_named = file.name.lower() in task.lower() or (bool(name) and name <= subject.generic)
    text = _changed_text(file)
    has_version = any(version in text for version in _vocabulary().regex("version").findall(task))
    return is_named or has_version or subject.is_in_path(" ".join(file.paths)) or subject.is_in_lines(text)


def _name(file: FileChange) -> str:
    """What a file shares with its test, header or style sheet. Empty for names such as `index`."""
    stem = file.name.lstrip(".").partition(".")[0].removesuffix("Tests").removesuffix("Test").removesuffix("Spec")
    words = _spelling(stem).removeprefix("test_").removesuffix("_test").removesuffix("_spec")
    return "" if words in _vocabulary().lists["nameless"] or _common().issuperset(parts(words)) else words


def _mentions(file: FileChange) -> set[str]:
    return {_spelling(name) for name in set(identifiers(_changed_text(file))) if len(name) < 80}


def _spelling(name: str) -> str:
    """`TokenStore`, `token-store` and `token_store` as one."""
    if not name.islower() and not name.isupper():
        name = "".join(f"_{char}" if char.isupper() else char for char in name)
    return name.replace("-", "_").strip("_").lower()


def _changed_text(file: FileChange) -> str:
    return file.hunks[:_SAMPLE].decode(errors="replace")


@lru_cache(maxsize=8)
def _subject(task: str) -> Subject:
    lists = _vocabulary().lists
    if any(phrase in task.lower() for phrase in lists["sweeping"]) or _lists_unknown_part(task):
        return Subject(frozenset(), frozenset(), False)
    task = _without(task, " ".join(lists["common_cjk"]).split())
    own = {word for word in stems(task) - _common() if not word.isdigit()}
    generic, translated = _topics(task, own, lists["generic_topics"])
    specific, also_translated = _topics(task, own, lists["topics"])
    words = (own - generic) | specific
    if not any(map(str.isascii, words)):
        words |= generic
    # "rate limit" may be one word in the code.
    pairs = (pair for pair in pairwise(identifiers(task.lower())) if all(stems(word) & words for word in pair))
    words |= stems(" ".join(map("".join, pairs)))
    untranslated = _foreign_letters(_without(task, translated + also_translated))
    english = sum(map(str.isascii, own))
    known = _foreign_letters(task) - untranslated + 2 * english
    return Subject(frozenset(words), frozenset(generic), known >= untranslated, english >= _DETAILED_TASK)


def _lists_unknown_part(task: str) -> bool:
    """Whether a CJK task asks for several things, one of which cannot be translated."""
    lists = _vocabulary().lists
    for conjunction in lists["conjunctions"]:
        task = task.replace(conjunction, "\0")
    subjects = map(_subject, task.split("\0")) if "\0" in task else ()
    return any(subject.words and not any(map(str.isascii, subject.words)) for subject in subjects)


def _topics(task: str, own: set[str], topics: Sequence[str]) -> tuple[set[str], list[str]]:
    """The English words of the topics that a task touches on, and its foreign words that led to them."""
    words, translated = set(), []
    for topic in map(str.split, topics):
        english = stems(" ".join(filter(str.isascii, topic)))
        foreign = [word for word in topic if not word.isascii() and word in task]
        if foreign or english & own:
            words |= english
            translated += foreign
    return words, translated


def _without(text: str, words: Sequence[str]) -> str:
    for word in sorted(words, key=len, reverse=True):
        text = text.replace(word, " ")
    return text


def _foreign_letters(text: str) -> int:
    return sum(char.isalpha() and not char.isascii() for char in text)


@cache
def _common() -> frozenset[str]:
    return frozenset(stems(" ".join(_vocabulary().lists["common"])))


@cache
def _vocabulary() -> Rule:
    """A11 also asks what relates to the task, and must get A3's answer."""
    return built_in().rules["A3"]
