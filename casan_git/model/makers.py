"""Who made a line or a commit."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

By = Literal["agent", "person", "unknown"]


class Maker(NamedTuple):
    by: By
    """`person` only where casan was watching and saw no agent."""
    client: str = ""
    """This field and the next two are an agent's. Each is empty where it is not known."""
    model: str = ""
    turn: str = ""
    bot: str = ""
    """The name of the bot that the commit gives as its author. casan did not watch it, so `by` is `unknown`."""

    @property
    def label(self) -> str:
        """One word for a table: the client's name, `agent`, `person`, `bot` or `unknown`."""
        if self.bot:
            return "bot"
        return self.client or self.by


PERSON = Maker("person")
UNKNOWN = Maker("unknown")


class LineRange(NamedTuple):
    """Lines of a file as a commit leaves it. Both ends count, and the first line is 1."""

    first: int
    last: int
    maker: Maker

    @property
    def line_count(self) -> int:
        return self.last - self.first + 1


class KeptRange(NamedTuple):
    """Lines that a commit only reformats or moves. They keep the makers of these lines of its first parent."""

    first: int
    last: int
    old_path: str
    old_first: int
    old_last: int

    def old_lines(self, line: int) -> range:
        """The parent's lines behind one of these."""
        if self.last - self.first == self.old_last - self.old_first:
            old_line = self.old_first + line - self.first
            return range(old_line, old_line + 1)
        return range(self.old_first, self.old_last + 1)


class Attribution(NamedTuple):
    """Who made a commit, and the lines that it adds."""

    maker: Maker
    all_lines: Maker | None = None
    """Set if one maker wrote all of them. `files` may then be empty."""
    files: Mapping[str, Sequence[LineRange]] = {}
    kept: Mapping[str, Sequence[KeptRange]] = {}
    turns: Sequence[str] = ()
    """The turns whose work the commit holds, if only a deletion."""
    has_unknown_words: bool = False
    """Some line of an unknown maker holds more than brackets and blanks. It is not recorded."""

    def makers_in(self, path: str) -> dict[int, Maker]:
        """By line number, as far as `files` tells."""
        makers: dict[int, Maker] = {}
        for lines in self.files.get(path, ()):
            makers |= dict.fromkeys(range(lines.first, lines.last + 1), lines.maker)
        return makers


def as_ranges(makers: Mapping[int, Maker]) -> list[LineRange]:
    """`makers` is by line number."""
    ranges: list[LineRange] = []
    for number in sorted(makers):
        maker = makers[number]
        if ranges and ranges[-1].last == number - 1 and ranges[-1].maker == maker:
            ranges[-1] = LineRange(ranges[-1].first, number, maker)
        else:
            ranges.append(LineRange(number, number, maker))
    return ranges


def common_maker(makers: Iterable[Maker]) -> Maker:
    """The maker of a line that was joined from these makers' lines."""
    distinct = list(dict.fromkeys(makers))
    if len(distinct) == 1:
        return distinct[0]
    if distinct and all(maker.by == "agent" for maker in distinct):
        return distinct[0]
    return UNKNOWN
