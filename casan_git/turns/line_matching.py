"""Find the lines of one version of a file in another, even if they were moved or reformatted."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

Match = tuple[int, ...] | None
"""For a new line, the indexes of the old lines that it came from. None if it is new."""
DOUBTFUL: Match = ()
"""The line was either reformatted or edited."""

_Pairs = list[tuple[int, int]]
"""Each is an old index and a new one."""

_TOKEN = r"\w+|[^\w\s;\\]"
_LITERAL_MARK = r"\b(?:[rRbBfFuU]{1,2}(?=[\"'])|\d\w*[a-zA-Z]\w*)"
"""A string's prefix, or a number with a letter. A formatter may change their case."""
_LAYOUT_TOKENS = ("(", ")", ",")
"""A formatter adds and removes these when it wraps a line."""
_IMPORT_WORDS = ("import", "from", "use")
_KEYWORDS = frozenset(
    (
        *("break", "continue", "default", "do", "done", "else", "end", "err", "esac", "false", "fi", "finally", "if"),
        *("nil", "none", "null", "ok", "pass", "raise", "return", "then", "true", "try", "undefined"),
    )
)
_LONGEST_IDIOM = 24
_NO_PUNCTUATION = str.maketrans(dict.fromkeys("(){}[]:;,!=", " "))
_NEARBY = 12
"""How many of the old lines without a match are tried as the start of a wrapped statement."""
_NEAREST = 2
_LONGEST_STATEMENT = 400


def split_lines(text: str) -> list[str]:
    """Lines as git counts them, without what a checkout may add."""
    if not text:
        return []
    return text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n").split("\n")


def has_word(line: str) -> bool:
    """Whether the line holds more than brackets and keywords, which anyone may write."""
    text = line.strip()
    if len(text) <= _LONGEST_IDIOM and _KEYWORDS.issuperset(text.lower().translate(_NO_PUNCTUATION).split()):
        return False
    return any(map(str.isalnum, text))


def match_lines(old: Sequence[str], new: Sequence[str]) -> list[Match]:
    """One match for each new line."""
    matches = _match_equal_lines(old, new)
    if old and None in matches:
        _Reformatting(old, new, matches).match()
        _doubt_new_layout(old, new, matches)
    return matches


def _doubt_new_layout(old: Sequence[str], new: Sequence[str], matches: list[Match]) -> None:
    """New lines between two old ones may be a formatter's, if they say just what stood there. A blank line does."""
    matched = [(index, match) for index, match in enumerate(matches) if match]
    for (above, old_above), (below, old_below) in pairwise(matched):
        if below == above + 1 or not 0 < old_below[0] - old_above[-1] <= _LONGEST_STATEMENT:
            continue
        old_content = "".join(map(_content, old[old_above[-1] + 1 : old_below[0]]))
        if old_content == "".join(map(_content, new[above + 1 : below])):
            matches[above + 1 : below] = [DOUBTFUL] * (below - above - 1)


def _match_equal_lines(old: Sequence[str], new: Sequence[str]) -> list[Match]:
    """A patience diff. difflib's time grows with the square of the length, and it pairs blank lines at random."""
    matches: list[Match] = [None] * len(new)
    gaps = [(0, len(old), 0, len(new))]
    while gaps:
        old_start, old_end, new_start, new_end = gaps.pop()
        while old_start < old_end and new_start < new_end and old[old_start] == new[new_start]:
            matches[new_start] = (old_start,)
            old_start += 1
            new_start += 1
        if old_start == old_end or new_start == new_end:
            continue
        unique, repeated = _find_anchors(old, new, range(old_start, old_end), range(new_start, new_end))
        # A common line belongs to what precedes it, if it can. So the end of a gap is compared only after that.
        if not unique and old[old_end - 1] == new[new_end - 1]:
            while old_start < old_end and new_start < new_end and old[old_end - 1] == new[new_end - 1]:
                old_end -= 1
                new_end -= 1
                matches[new_end] = (old_end,)
            gaps.append((old_start, old_end, new_start, new_end))
            continue
        anchors = _longest_in_order(sorted(unique or repeated))
        for old_index, new_index in anchors:
            matches[new_index] = (old_index,)
            if old_index > old_start and new_index > new_start:
                gaps.append((old_start, old_index, new_start, new_index))
            old_start = old_index + 1
            new_start = new_index + 1
        if anchors:
            gaps.append((old_start, old_end, new_start, new_end))
    return matches


def _find_anchors(old: Sequence[str], new: Sequence[str], old_gap: range, new_gap: range) -> tuple[_Pairs, _Pairs]:
    """Pairs of equal lines: those that each side has once, and those that both have equally often."""
    old_places = _places(old, old_gap)
    unique = []
    repeated: _Pairs = []
    for line, new_indexes in _places(new, new_gap).items():
        old_indexes = old_places.get(line, [])
        if len(old_indexes) != len(new_indexes):
            continue
        if len(old_indexes) == 1 and has_word(line):
            unique.append((old_indexes[0], new_indexes[0]))
        else:
            repeated += zip(old_indexes, new_indexes, strict=True)
    return unique, repeated


def _places(lines: Sequence[str], gap: range) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for index in gap:
        places.setdefault(lines[index], []).append(index)
    return places


def _longest_in_order(pairs: _Pairs) -> _Pairs:
    """The most pairs whose second members ascend too."""
    ends: list[int] = []
    last_of_length: list[int] = []
    previous = []
    for position, (_, new_index) in enumerate(pairs):
        length = bisect_left(ends, new_index)
        previous.append(last_of_length[length - 1] if length else -1)
        ends[length : length + 1] = [new_index]
        last_of_length[length : length + 1] = [position]
    chain = []
    position = last_of_length[-1] if pairs else -1
    while position >= 0:
        chain.append(pairs[position])
        position = previous[position]
    return chain[::-1]


def _tokens(line: str) -> list[str]:
    return re.findall(_TOKEN, line.replace("'", '"'))


@lru_cache(maxsize=1 << 14)
def _content(line: str) -> str:
    """What a line adds to its statement, however that is wrapped. Each token is followed by a space."""
    tokens = _tokens(re.sub(_LITERAL_MARK, _respell, line))
    return "".join(token + " " for token in tokens if token not in _LAYOUT_TOKENS)


def _respell(mark: re.Match[str]) -> str:
    text = mark[0].lower()
    if text.isalpha():
        return "".join(sorted(text.replace("u", "")))
    return text


def _shape(line: str) -> str:
    """What no formatter changes in a line that it does not wrap."""
    text = " ".join(_tokens(line)).removesuffix(" ,")
    if "= >" in text:
        text = " ".join(text.replace("(", "").replace(")", "").split())
    return re.sub(r", (?=[)\]}])", "", text)


def _first_token(line: str) -> str:
    return _content(line).partition(" ")[0]


def _with_closing_lines(lines: Sequence[str], indexes: Sequence[int]) -> list[int]:
    """The lines of a statement, and those after it that only close its brackets."""
    extended = list(indexes)
    open_count = sum(lines[index].count("(") - lines[index].count(")") for index in indexes)
    for index in range(indexes[-1] + 1, len(lines)):
        if open_count <= 0 or ")" not in lines[index] or _content(lines[index]):
            break
        open_count -= lines[index].count(")")
        extended.append(index)
    return extended


def _statement_key(line: str) -> str:
    content = _content(line)
    if _first_token(line) in _IMPORT_WORDS:
        return " ".join(sorted(content.split()))
    return content


class _Reformatting:
    """Fills in the matches of the lines that are not equal, or not in the same order."""

    def __init__(self, old: Sequence[str], new: Sequence[str], matches: list[Match]) -> None:
        self._old = old
        self._new = new
        self._matches = matches
        self._free = set(range(len(old))).difference(match[0] for match in matches if match)
        self._candidates = [index for index in sorted(self._free) if _content(old[index])]
        self._old_counts = Counter(map(str.strip, old))
        self._new_counts = Counter(map(str.strip, new))
        self._reformatted: set[int] = set()
        self._ends: dict[int, int] = {}
        """For the last line of each rewrapped statement, the old statement's last line."""

    def match(self) -> None:
        if self._candidates:
            self._match_single_lines()
            self._match_statements()
        self._regroup_common_lines()
        self._match_neighbours()

    def _is_common_old(self, index: int) -> bool:
        line = self._old[index]
        return self._old_counts[line.strip()] > 1 or not has_word(line)

    def _is_common_new(self, index: int) -> bool:
        line = self._new[index]
        return self._new_counts[line.strip()] > 1 or not has_word(line)

    def _take(self, new_index: int, old_index: int) -> None:
        self._free.discard(old_index)
        old_line = self._old[old_index]
        new_line = self._new[new_index]
        is_resorted = _content(old_line) != _content(new_line)
        if is_resorted or _shape(old_line) == _shape(new_line):
            self._matches[new_index] = (old_index,)
        else:
            self._matches[new_index] = DOUBTFUL
        if old_line != new_line:
            self._reformatted.add(new_index)

    def _match_single_lines(self) -> None:
        """A line may have moved anywhere, if there is no other like it."""
        by_key: dict[str, list[int]] = {}
        for index in self._candidates:
            by_key.setdefault(_statement_key(self._old[index]), []).append(index)
        for index, line in enumerate(self._new):
            if self._matches[index] is not None or self._is_common_new(index):
                continue
            alike = by_key.get(_statement_key(line), [])
            if len(alike) != 1 or alike[0] not in self._free or self._is_common_old(alike[0]):
                continue
            self._take(index, alike[0])

    def _match_statements(self) -> None:
        by_start: dict[str, list[int]] = {}
        for index in self._candidates:
            by_start.setdefault(_first_token(self._old[index]), []).append(index)
        expected = -1
        for index, line in enumerate(self._new):
            if self._matches[index] is None and _content(line):
                alike = self._free_near(by_start.get(_first_token(line), []), expected)
                if not any(self._match_statement(index, old_index, expected) for old_index in alike):
                    self._match_piece(index, expected)
            match = self._matches[index]
            if match:
                expected = match[-1]

    def _free_near(self, indexes: Sequence[int], expected: int) -> list[int]:
        """First those that follow the expected place, and then those before it."""
        position = bisect_left(indexes, expected)
        nearby = [*indexes[position : position + _NEARBY], *reversed(indexes[max(position - _NEARBY, 0) : position])]
        return [index for index in nearby if index in self._free]

    def _match_statement(self, new_start: int, old_start: int, expected: int) -> bool:
        """Match the fewest lines from here on that have the same content on both sides."""
        old_indexes = [old_start]
        new_indexes = [new_start]
        old_text = _content(self._old[old_start])
        new_text = _content(self._new[new_start])
        while old_text != new_text:
            if len(old_indexes) + len(new_indexes) > _LONGEST_STATEMENT:
                return False
            if new_text.startswith(old_text):
                index = old_indexes[-1] + 1
                if index == len(self._old) or (index not in self._free and not self._is_common_old(index)):
                    return False
                old_indexes.append(index)
                old_text += _content(self._old[index])
            elif old_text.startswith(new_text):
                index = new_indexes[-1] + 1
                if index == len(self._new) or (self._matches[index] is not None and not self._is_common_new(index)):
                    return False
                new_indexes.append(index)
                new_text += _content(self._new[index])
            else:
                return False

        if len(old_indexes) == len(new_indexes) == 1:
            # A common line, such as `return None`, is the same one only if it is in the same place.
            between = range(expected + 1, old_start)
            is_in_place = old_start > expected and not any(has_word(self._old[index]) for index in between)
            if is_in_place:
                self._take(new_start, old_start)
            return is_in_place
        self._spread(_with_closing_lines(self._old, old_indexes), _with_closing_lines(self._new, new_indexes))
        return True

    def _spread(self, old_indexes: Sequence[int], new_indexes: Sequence[int]) -> None:
        """Give each new line of a statement the old lines whose content it shares."""
        owners: list[int] = []
        for index in old_indexes:
            owners += [index] * len(_content(self._old[index]))
        offset = 0
        for index in new_indexes:
            length = len(_content(self._new[index]))
            shared = owners[offset : offset + length] or [owners[offset - 1]]
            self._matches[index] = tuple(dict.fromkeys(shared))
            offset += length
        if not _content(self._old[old_indexes[-1]]) and not _content(self._new[new_indexes[-1]]):
            self._matches[new_indexes[-1]] = (old_indexes[-1],)
        self._ends[new_indexes[-1]] = old_indexes[-1]
        self._free.difference_update(old_indexes)
        self._reformatted.update(new_indexes)

    def _match_piece(self, new_index: int, expected: int) -> None:
        """A statement was wrapped and also edited, so only some of its lines are still found in the old one."""
        line = self._new[new_index].rstrip()
        if new_index - 1 in self._reformatted:
            nearby = list(range(max(expected, 0), min(expected + _NEARBY, len(self._old))))
        elif line.endswith(("(", "[", "{", ",")) and has_word(line):
            nearby = self._free_near(self._candidates, expected)[:_NEAREST]
        else:
            return
        content = _content(line)
        for old_index in nearby:
            old_content = _content(self._old[old_index])
            if content != old_content and f" {content}" in f" {old_content}":
                self._matches[new_index] = DOUBTFUL
                self._reformatted.add(new_index)
                return

    def _regroup_common_lines(self) -> None:
        """Once moves are known, a line that has twins goes with the old line before it. That may undo a match."""
        counts = Counter(self._old) + Counter(self._new)
        holders = {}
        for index, match in enumerate(self._matches):
            if match and counts[self._new[index]] > 2 and index not in self._reformatted:
                holders[match[0]] = index
        settled: set[int] = set()
        previous = -1
        for index, line in enumerate(self._new):
            if counts[line] > 2 and index not in self._reformatted:
                wanted = previous + 1
                # Lines in between may have been deleted or replaced.
                while wanted in self._free and counts[self._old[wanted]] == 1:
                    wanted += 1
                is_available = wanted not in settled and (wanted in self._free or wanted in holders)
                if is_available and self._old[wanted] == line:
                    self._rematch(index, wanted, holders)
                    settled.add(wanted)
            match = self._matches[index]
            if match:
                previous = self._ends.get(index, match[-1])

    def _rematch(self, new_index: int, old_index: int, holders: dict[int, int]) -> None:
        if old_index in holders:
            self._matches[holders[old_index]] = None
        for released in self._matches[new_index] or ():
            holders.pop(released, None)
            self._free.add(released)
        self._matches[new_index] = (old_index,)
        holders[old_index] = new_index
        self._free.discard(old_index)

    def _match_neighbours(self) -> None:
        """Blank lines, brackets and common lines go with the line beside them."""
        count = len(self._new)
        for index in range(1, count):
            self._follow(index, step=1)
        for index in reversed(range(count - 1)):
            self._follow(index, step=-1)
        for index in range(1, count):
            if self._matches[index] is None and index - 1 in self._reformatted and self._is_layout(index):
                before = self._matches[index - 1]
                self._matches[index] = before[-1:] if before else DOUBTFUL
                self._reformatted.add(index)
        for index in reversed(range(count - 1)):
            if self._matches[index] is None and index + 1 in self._reformatted and self._new[index].strip() == "(":
                after = self._matches[index + 1]
                self._matches[index] = after[:1] if after else DOUBTFUL
                self._reformatted.add(index)

    def _follow(self, index: int, step: int) -> None:
        neighbour = self._matches[index - step]
        if self._matches[index] is not None or not neighbour:
            return
        old_index = neighbour[-1] + 1 if step > 0 else neighbour[0] - 1
        if old_index in self._free and _shape(self._old[old_index]) == _shape(self._new[index]):
            self._take(index, old_index)

    def _is_layout(self, index: int) -> bool:
        """Whether a formatter may have added the line: a closing bracket, or a blank line between old lines."""
        line = self._new[index]
        if _content(line):
            return False
        if line.strip():
            return True
        for following in range(index + 1, len(self._new)):
            if self._new[following].strip():
                return self._matches[following] is not None
        return False
