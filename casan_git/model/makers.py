"""Who made a line or a commit."""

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
