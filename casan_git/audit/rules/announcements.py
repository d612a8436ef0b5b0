"""For A11: what commit messages say that a change removes."""

from collections.abc import Iterable

from casan_git.detect.regex import compile_regex

_REMOVING = r"(?i)\b(?:(?:remov|delet|retir)(?:e[sd]?|ing)|drop(?:s|ped)?|revert|move)\b"
_DENYING = r"(?i)(?:\b(?:no|not|never|nothing|without)|n't)\s(?:\w+\s){0,2}(?:remov|delet|retir|drop|revert|move)"
_UNSPECIFIC = frozenset(("the", "and", "for", "from", "of", "to", "in", "on", "is", "it", "src", "lib", "pkg"))


def announced_removals(messages: Iterable[str]) -> set[str]:
    """Returns the words of each line that speaks of removing something."""
    named: set[str] = set()
    for message in messages:
        for line in message.splitlines():
            if compile_regex(_REMOVING).search(line) and not compile_regex(_DENYING).search(line):
                named |= _split_words(compile_regex(_REMOVING).sub(" ", line))
    return named - _UNSPECIFIC


def is_named(path: str, announced: set[str]) -> bool:
    return not announced.isdisjoint(_split_words(path))


def _split_words(text: str) -> set[str]:
    return set(compile_regex(r"[a-z][a-z0-9]+").findall(text.lower()))
