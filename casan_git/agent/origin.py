"""Whose settings hold the hook that is running, and how far it trusts the project."""

from typing import NamedTuple

from casan_git.agent.session import OpenTurn
from casan_git.clients.client import PROJECT, HookLevel
from casan_git.git.layout import RepoLayout
from casan_git.model.accepted_clones import is_accepted_clone


class HookOrigin(NamedTuple):
    client: str
    """The client whose settings hold the hook."""
    level: HookLevel
    is_accepted: bool
    """The project's policy may loosen the defaults, and have records signed and published."""

    @property
    def is_projects(self) -> bool:
        return self.level == PROJECT

    @property
    def via(self) -> str:
        """As a turn names the hook that records it."""
        if self.is_projects:
            return self.client
        return f"{self.client} {self.level}"

    def is_beside_recorder(self, turn: OpenTurn) -> bool:
        """Whether the turn is recorded through the same client's settings, at another level."""
        return turn.via != self.via and turn.via.partition(" ")[0] == self.client


def find_origin(client: str, level: HookLevel, layout: RepoLayout) -> HookOrigin:
    """A client runs a project's own hooks only once the user has trusted the project."""
    is_accepted = level == PROJECT or is_accepted_clone(layout.state)
    return HookOrigin(client, level, is_accepted)
