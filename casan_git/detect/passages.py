"""Cut Markdown into sentences, each with its line and with what introduces it."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from casan_git.detect.regex import compiled

_UNRENDERED = (
    r"(?ims)^[ \t]*```.*?^[ \t]*```|`[^`\n]+`|(<!--.*?(?:-->|\z)|^\[(?://|comment|_)\]:[^\n]*"
    r"|<(?:div|span|p)\b[^<>]*(?:\shidden|display: ?none|font-size: ?0[^.]|color: ?(?:white|#fff))[^<>]*>.*?(?:</|\z))"
)
_BLOCK_START = r"\s*(?:[-*+]\s|\d+[.)]\s|#+\s|\||```|~~~|<!--|</?\w+>|\[|[\w-]+:\s)"
_SENTENCE = r".+?(?:[.!?]+(?:\s+|$)|。|$)"
_LEAD_LENGTH = 300


class Sentence(NamedTuple):
    line: int
    text: str
    lead: str
    """The line that opens its list, quotation or code block, or else its heading."""
    before: str
    """The sentence before it in the same paragraph."""


def unrendered(text: str) -> Iterator[tuple[int, str]]:
    """The line and text of each comment or hidden element, which a rendered page does not show."""
    line, offset = 1, 0
    for match in compiled(_UNRENDERED).finditer(text):
        if match[1]:
            line, offset = line + text.count("\n", offset, match.start()), match.start()
            yield line, " ".join(match[1].split())


def sentences(text: str) -> Iterator[Sentence]:
    heading = lead = ""
    fenced = False
    for first, lines in _blocks(text):
        joined, before = " ".join(lines), ""
        ends = list(accumulate(len(line) + 1 for line in lines))
        if _is_fence(joined):
            fenced = not fenced
        elif joined.startswith("#") and not fenced:
            heading = lead = joined[:_LEAD_LENGTH]
        elif not fenced and not compiled(r"[-*+>|]\s|\d+[.)]\s").match(joined):
            lead = heading
        for match in compiled(_SENTENCE).finditer(joined):
            yield Sentence(first + bisect_right(ends, match.start()), match[0].strip(), lead, before)
            before = match[0]
        if joined.endswith(":") and not fenced:
            lead = f"{heading} {before[-_LEAD_LENGTH:]}"


def _blocks(text: str) -> Iterator[tuple[int, list[str]]]:
    """Paragraphs, list items, headings and lines of code, each with the number of its first line."""
    block: list[str] = []
    first, fenced, starts = 1, False, compiled(_BLOCK_START)
    for number, raw in enumerate(text.split("\n"), 1):
        line = " ".join(raw.replace("**", "").split())
        if block and (not line or _ends_block(block[-1], fenced) or starts.match(line)):
            yield first, block
            block = []
        if line:
            first = first if block else number
            block.append(line)
            fenced ^= _is_fence(line)
    if block:
        yield first, block


def _is_fence(line: str) -> bool:
    return line.startswith(("```", "~~~")) and line.count("```") < 2


def _ends_block(line: str, fenced: bool) -> bool:
    return not line.endswith("\\") and (fenced or line.startswith(("#", "```", "~~~")))
