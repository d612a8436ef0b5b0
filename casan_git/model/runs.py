"""Runs of the tests, the build or a linter, and what they show about the code of a commit.

A step holds both among its flags. Every release can read a step with a new flag, and none a step with a new field.
"""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, cast, get_args

RunKind = Literal["test", "build", "lint", "check"]
"""A check is a task of the project, such as `make check`, that may do any of the other three."""

CLAIMED_KINDS: tuple[RunKind, ...] = ("test", "build", "lint")

RunOutcome = Literal["passed", "failed", "unknown", "not_started"]
"""A run has not started if its program, its script or its tests were not found."""

Standing = Literal["passed", "part_passed", "failed", "part_failed", "retried", "unknown", "stale", "not_run"]
"""What all the runs of one kind show about one state of the code.

- passed, part_passed: the whole suite passed on it, or a part did, and no failure stands.
- failed: a failure on it stands. With part_failed, something else passed. With retried, a later result is unknown.
- unknown: something may have run on it.
- stale, not_run: nothing ran on it. With stale, something ran before the agent's last edits.
"""

Standings = Mapping[RunKind, Standing]

RED: tuple[Standing, ...] = ("failed", "part_failed", "retried")
GREEN: tuple[Standing, ...] = ("passed", "part_passed")

_TEST_FOLDERS = ("test", "tests", "spec", "__tests__")
_RUN = "run:"
_STANDING = "standing:"


class Selection(NamedTuple):
    """What a run was asked to run. It holds the names of tests, so it stays on the machine."""

    ecosystem: str | None
    """Such as `python`. None for a task runner or a script, which may start anything."""
    suite: tuple[str, ...] = ()
    """What names another suite than the usual one, such as the script `test:e2e`."""
    paths: tuple[str, ...] = (".",)
    """Relative to the repository."""
    filters: tuple[str, ...] = ()
    folder: str = "."

    @property
    def is_whole(self) -> bool:
        return not self.suite and not self.filters and self._names_all_tests

    @property
    def _names_all_tests(self) -> bool:
        """To name the folder `tests` is to ask for all tests, except where tests stand beside the code."""
        if self.ecosystem in ("go", "rust"):
            return self.paths == (".",)
        return all(path == "." or path in _TEST_FOLDERS for path in self.paths)

    def covers(self, other: "Selection") -> bool:
        if self.ecosystem not in (None, other.ecosystem) or self.suite != other.suite:
            return False
        if not set(self.filters).issubset(other.filters):
            return False
        return all(any(is_within(path, own) for own in self.paths) for path in other.paths)


class Run(NamedTuple):
    kind: RunKind
    outcome: RunOutcome
    is_whole: bool = True
    is_in_place: bool = True
    """It ran on the working tree as the call left it: not in another folder, nor between `git stash` and its `pop`."""
    selection: Selection | None = None
    """None in a published trace."""

    @property
    def flag(self) -> str:
        extent = "whole" if self.is_whole else "part"
        place = "here" if self.is_in_place else "elsewhere"
        return f"{_RUN}{self.kind}:{extent}:{self.outcome}:{place}"


def is_within(path: str, folder: str) -> bool:
    """`a.py::test_one` is within `a.py`."""
    return folder in (".", path) or path.startswith((f"{folder}/", f"{folder}::"))


def runs_in_flags(flags: Iterable[str]) -> list[Run]:
    runs = []
    for flag in flags:
        if not flag.startswith(_RUN):
            continue
        match flag.split(":"):
            case [_, kind, extent, outcome, place] if kind in get_args(RunKind) and outcome in get_args(RunOutcome):
                runs.append(Run(cast(RunKind, kind), cast(RunOutcome, outcome), extent == "whole", place == "here"))
    return runs


def standing_flags(standings: Standings) -> tuple[str, ...]:
    return tuple(f"{_STANDING}{kind}:{standing}" for kind, standing in standings.items())


def standings_in_flags(flags: Iterable[str]) -> Standings:
    standings = {}
    for flag in flags:
        if not flag.startswith(_STANDING):
            continue
        kind, _, standing = flag.removeprefix(_STANDING).partition(":")
        if kind in get_args(RunKind) and standing in get_args(Standing):
            standings[cast(RunKind, kind)] = cast(Standing, standing)
    return standings


def plain_flags(flags: Iterable[str]) -> list[str]:
    """Those that hold neither a run nor a standing."""
    return [flag for flag in flags if not flag.startswith((_RUN, _STANDING))]
