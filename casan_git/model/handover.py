"""What differs when a hook's call is handed over to the worker, or comes back from it unfinished.

The worker's child may die at any point, and the caller then runs the call again itself. For the call to count once,
the child sends the caller a note before each change that must not be made twice, and the second run reads those notes.
"""

import os
from collections.abc import Callable, Iterable
from typing import Any, NoReturn, TypeVar, cast

T = TypeVar("T")


class Run:
    """A call that runs in the process that was started for it. The worker's child has a subclass."""

    def __init__(self, notes: Iterable[tuple[str, Any]] = (), seconds_lost: float = 0) -> None:
        self.unused_notes = list(notes)
        """Each is a name and a value, from a run that died."""
        self.seconds_lost = seconds_lost
        """How long the caller had waited before this run began."""

    def parent_pid(self) -> int:
        """The process that started the hook."""
        return os.getppid()

    def need_terminal(self) -> None:
        """Call this before using the terminal. The worker has none, so it gives the call back to a caller that has."""

    def exit(self, code: int) -> NoReturn:
        """End at once, with what has been flushed."""
        os._exit(code)

    def note(self, name: str, value: object) -> None:
        """Leave a value for a second run. It must be data that marshal can store."""

    def take_note(self, name: str, default: Any = None) -> Any:
        """The first run's value. Notes of one name come in the order in which they were made."""
        for note in self.unused_notes:
            if note[0] == name:
                self.unused_notes.remove(note)
                return note[1]
        return default


current = Run()


def decide_once(name: str, decide: Callable[[], T]) -> T:
    """Return `decide()`, or in a second run what that returned in the first. `decide` must change nothing."""
    undecided = object()
    value = current.take_note(name, undecided)
    if value is undecided:
        value = decide()
        current.note(name, value)
    return cast(T, value)
