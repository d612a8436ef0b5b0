"""The questions that every forge answers, and the answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import Protocol


class Access(Enum):
    WRITER = auto()
    READER = auto()
    BOT = auto()


@dataclass(frozen=True)
class Review:
    """A reviewer's last word on a request, where that word is an approval."""

    reviewer: str
    """The login."""
    commit: str | None
    """The head that was reviewed. None if the forge does not know."""
    submitted: datetime
    access: Access


@dataclass(frozen=True)
class Merge:
    """How the forge merged a request."""

    time: datetime
    commit: str | None
    """What became the tip of the branch. None if the forge does not say."""


@dataclass(frozen=True)
class ReviewedRequest:
    author: str
    head: str
    branch: str
    """The branch that it is for."""
    retargeted: datetime | None
    """When its diff last changed although its head may not have. A review from before then saw other changes."""
    reviews: Sequence[Review]
    is_open: bool
    merge: Merge | None


@dataclass(frozen=True)
class Comment:
    id: int
    body: str


class Forge(Protocol):
    """A method raises `ForgeError` if the forge does not answer."""

    token_advice: str
    """How a job gets a token that can read reviews."""
    comment_advice: str
    """How a job gets a token that can comment."""

    def fork_of(self, number: int) -> str | None:
        """Return the URL of a request's fork. None for a branch of the project itself, or if the fork is gone."""

    def reviewed_request(self, number: int) -> ReviewedRequest: ...

    def head_of(self, number: int) -> str: ...

    def own_comments(self, number: int) -> list[Comment]:
        """Return the comments that this token's account wrote on a request, oldest first."""

    def add_comment(self, number: int, body: str) -> None: ...

    def edit_comment(self, number: int, comment_id: int, body: str) -> None: ...

    def delete_comment(self, number: int, comment_id: int) -> None: ...
