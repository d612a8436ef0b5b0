"""Find the lines whose makers may be those of equal lines.

git cannot tell two blank lines apart, or two `)`. Its diff pairs any two that make the change shorter, and `git blame`
follows the diff. So such a line has a known maker only if the lines around it agree.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from casan_git.model.makers import UNKNOWN, Maker
from casan_git.turns.line_matching import has_word

_FARTHEST = 200
"""How many lines are searched for the start of a block, or for the next line with a word."""


class Credit(NamedTuple):
    """What `git blame` and the records say of a line."""

    commit: str
    time: int
    maker: Maker


def find_doubtful_lines(texts: Sequence[str], credits: Sequence[Credit]) -> set[int]:
    """Returns their indexes."""
    counts = Counter(texts)
    doubtful: set[int] = set()
    for index in range(1, len(texts)):
        credit = credits[index]
        continues_above = credit == credits[index - 1] and index - 1 not in doubtful
        if continues_above or credit.maker == UNKNOWN:
            continue
        if counts[texts[index]] == 1 and has_word(texts[index]):
            continue
        if credit.maker == credits[_find_block_start(texts, index)].maker:
            continue
        is_newer = credit.time > credits[index - 1].time
        starts_text = _starts_text(texts, credits, index)
        if has_word(texts[index]):
            is_known = is_newer or starts_text or credit.commit == credits[index - 1].commit
        else:
            is_known = is_newer and starts_text
        if not is_known:
            doubtful.add(index)
    return doubtful


def _find_block_start(texts: Sequence[str], index: int) -> int:
    """The line that opens a bracket's statement, another line's block, or the paragraph above a blank line."""
    above = range(index - 1, max(index - _FARTHEST, -1), -1)
    text = texts[index].strip()
    if not text:
        return _find_paragraph_start(texts, above)
    deepest = _indentation(texts[index])
    if deepest and not text.startswith((")", "]", "}")):
        deepest -= 1
    for other in above:
        if has_word(texts[other]) and _indentation(texts[other]) <= deepest:
            return other
    return index - 1


def _find_paragraph_start(texts: Sequence[str], above: range) -> int:
    """The last of its outermost lines."""
    paragraph = []
    for index in above:
        if has_word(texts[index]):
            paragraph.append(index)
        elif paragraph and not texts[index].strip():
            break
    return min(paragraph, key=lambda index: _indentation(texts[index]), default=above[0])


def _starts_text(texts: Sequence[str], credits: Sequence[Credit], index: int) -> bool:
    """Whether the line came in one piece with the next line that has a word."""
    for below in range(index + 1, min(index + _FARTHEST, len(texts))):
        if credits[below] != credits[index]:
            return False
        if has_word(texts[below]):
            return True
    return False


def _indentation(text: str) -> int:
    return len(text) - len(text.lstrip())
