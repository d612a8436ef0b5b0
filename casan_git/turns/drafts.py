"""Versions of a file whose lines have known makers, and how those makers are found in a later version."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from casan_git.model.makers import PERSON, UNKNOWN, Maker, common_maker
from casan_git.turns.line_matching import Match, has_word, match_lines

_CONTEXT_LINES = 2
_LONG_LINE = 24
_LONGEST_PARAGRAPH = 30


class Draft(NamedTuple):
    lines: Sequence[str]
    makers: Mapping[int, Maker]
    """By index. It tells nothing of the other lines."""


def follow_edit(before: Draft, after: Sequence[str], writer: Maker) -> Draft:
    """The file as an edit leaves it. A line that is only moved or reformatted keeps its maker."""
    makers = {}
    for index, match in enumerate(match_lines(before.lines, after)):
        if match is None:
            makers[index] = writer
        elif not match:
            makers[index] = UNKNOWN
        elif any(old_index in before.makers for old_index in match):
            makers[index] = common_maker(before.makers.get(old_index, PERSON) for old_index in match)
    return Draft(after, makers)


def find_makers(draft: Draft, lines: Sequence[str], *, is_close: bool) -> dict[int, Maker]:
    """The makers of those `lines` that the draft tells of, by index.

    `is_close` if the lines are known to descend from the draft. Otherwise one short line proves nothing.
    """
    if not draft.makers:
        return {}
    if draft.lines == lines:
        return dict(draft.makers)
    matches = match_lines(draft.lines, lines)
    counts = Counter(lines)
    telling = {}
    common = {}
    for index, match in enumerate(matches):
        if match is None:
            continue
        if not match:
            if is_close:
                telling[index] = UNKNOWN
            continue
        if not any(old_index in draft.makers for old_index in match):
            continue
        maker = common_maker(draft.makers.get(old_index, PERSON) for old_index in match)
        line = lines[index]
        has_context = any(matches[max(index - 1, 0) : index]) or any(matches[index + 1 : index + 2])
        if counts[line] == 1 and has_word(line) and (is_close or has_context or len(line) >= _LONG_LINE):
            telling[index] = maker
        else:
            common[index] = maker

    own = _own_common_lines(draft, matches, common, set(telling.values()), is_close=is_close)
    if is_close:
        telling |= dict.fromkeys(common, UNKNOWN)
    return telling | own


def _own_common_lines(
    draft: Draft, matches: Sequence[Match], common: Mapping[int, Maker], present: Collection[Maker], *, is_close: bool
) -> dict[int, Maker]:
    """Anyone may write a blank line or `}`. It is a maker's own only if what that maker wrote beside it is here too.

    `present` are the makers whose other lines were found.
    """
    found_indexes = {old_index for match in matches for old_index in match or ()}
    draft_telling = set(telling_indexes(draft))
    had_more = {draft.makers[index] for index in draft_telling}
    own = {}
    for index, maker in common.items():
        match = matches[index]
        companions = _companions(draft, match[0], draft_telling) if match else []
        if companions:
            is_own = not found_indexes.isdisjoint(companions)
        else:
            is_own = maker in present or (is_close and maker not in had_more)
        if is_own:
            own[index] = maker
    return own


def _companions(draft: Draft, index: int, telling: Collection[int]) -> list[int]:
    """The telling lines by the same maker in a line's paragraph: those above it, or else those below."""
    for step in (-1, 1):
        companions = []
        is_in_paragraph = bool(draft.lines[index].strip())
        for other in range(index + step, index + step * _LONGEST_PARAGRAPH, step):
            if not 0 <= other < len(draft.lines):
                break
            if draft.lines[other].strip():
                is_in_paragraph = True
            elif is_in_paragraph:
                break
            if other in telling and draft.makers[other] == draft.makers.get(index):
                companions.append(other)
        if companions:
            return companions
    return []


def find_in_drafts(drafts: Sequence[Draft], lines: Sequence[str]) -> dict[int, Maker]:
    """`drafts` are a file's latest, and then what earlier ones have lost."""
    makers: dict[int, Maker] = {}
    for age, draft in enumerate(drafts):
        if age == 0 and draft.lines == lines:
            return dict(draft.makers)
        for index, maker in find_makers(draft, lines, is_close=age == 0).items():
            if makers.get(index, UNKNOWN) == UNKNOWN:
                makers[index] = maker
    return makers


def lost_part(draft: Draft, latest: Draft) -> Draft | None:
    """What the latest draft lacks of an earlier one. It may be in the index, in a stash or on another branch."""
    kept = {latest.lines[index] for index in latest.makers}
    lost = [index for index in draft.makers if draft.lines[index] not in kept and has_word(draft.lines[index])]
    if not lost:
        return None
    wanted: set[int] = set()
    for index in lost:
        wanted.update(range(max(index - _CONTEXT_LINES, 0), min(index + _CONTEXT_LINES + 1, len(draft.lines))))
    still_there = {index for index in telling_indexes(draft) if draft.lines[index] in kept}
    lines = []
    makers = {}
    for position, index in enumerate(sorted(wanted)):
        lines.append(draft.lines[index])
        if index in draft.makers and index not in still_there:
            makers[position] = draft.makers[index]
    return Draft(lines, makers)


def telling_indexes(draft: Draft) -> list[int]:
    """The lines with a maker that have a word, and no twin."""
    counts = Counter(draft.lines)
    return [index for index in draft.makers if counts[draft.lines[index]] == 1 and has_word(draft.lines[index])]
