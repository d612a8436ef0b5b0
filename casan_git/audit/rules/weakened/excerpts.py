"""Cut from two versions of a file the whole blocks that are the same in both, so that only the rest is parsed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

_INDENTS = ("", "\t", "  ", "    ", "      ")


class Excerpt(NamedTuple):
    first: int
    """The number of its first line."""
    text: str


Block = tuple[int, str]
"""Its offset in the file, and its text."""


def differing(old: str, new: str, openers: tuple[str, ...]) -> tuple[list[Excerpt], list[Excerpt]]:
    """An indented block is cut only if it begins with one of `openers`: any other may be part of a changed test."""
    old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
    before, after = [(0, old)], [(0, new)]
    for indent in _INDENTS if old and new else ():
        before, after = _split(before, indent), _split(after, indent)
        starts = tuple("\n" + indent + opener for opener in openers) if indent else ("",)
        had, has = (Counter([text for _, text in side if text.startswith(starts)]) for side in (before, after))
        same = {text for text, _ in had.items() & has.items() if _is_closed(text, indent)}
        before, after = ([block for block in side if block[1] not in same] for side in (before, after))
    return list(_numbered(before, old)), list(_numbered(after, new))


def _split(blocks: Sequence[Block], indent: str) -> list[Block]:
    """At each blank line that is followed by a line with exactly this indentation. RE2 cannot look ahead."""
    gap, found = re.compile(rf"\n(?=\n{indent}\S)"), list[Block]()
    for offset, text in blocks:
        parts = gap.split(text)
        found += zip(accumulate([len(part) + 1 for part in parts], initial=offset), parts, strict=False)
    return found


def _numbered(blocks: Sequence[Block], whole: str) -> Iterator[Excerpt]:
    line, done = 1, 0
    for offset, text in blocks:
        line, done = line + whole.count("\n", done, offset), offset
        yield Excerpt(line, text)


def _is_closed(text: str, indent: str) -> bool:
    """Whether it leaves no string or comment open, and ends no block around it."""
    if text.count('"""') % 2 or text.count("'''") % 2 or text.count("/*") != text.count("*/"):
        return False
    return text.count("\n") <= text.count("\n" + indent) + text.count("\n\n")
