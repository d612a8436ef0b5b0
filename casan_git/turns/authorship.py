"""Whether one of a turn's calls can have written a file."""

import os
import time
from collections.abc import Collection, Iterator
from typing import NamedTuple

from casan_git.evidence.trace_log import TraceLog
from casan_git.model.files import write_file
from casan_git.model.omissions import latest_possible_time
from casan_git.model.trace import Step, Turn
from casan_git.turns.generator_runs import is_transparent


class WriteWindow(NamedTuple):
    """A time during which a call could write, in seconds since the epoch."""

    begun: float
    ended: float
    paths: Collection[str] | None
    """None if it could write anywhere."""

    def spans(self, file_time: float) -> bool:
        return self.begun <= latest_possible_time(file_time) and file_time <= self.ended

    def reaches(self, name: str) -> bool:
        return self.paths is None or name in self.paths


def note_unnamed_writes(trace_log: TraceLog, call: int) -> None:
    """That call may write files which its step does not name."""
    write_file(_unnamed_writes_mark(trace_log, call), b"")


class Authorship:
    def __init__(self, trace_log: TraceLog, root: str, transparent_commands: Collection[str]) -> None:
        """`transparent_commands` write no file but those that their call's step names."""
        self._root = root
        self._turn = trace_log.read()
        self._windows = list(_write_windows(trace_log, self._turn, transparent_commands))

    def has_seen(self, name: str) -> bool:
        """True if one of the turn's calls has read or made this file of the working tree."""
        succeeded = {step.call for step in self._turn.steps if step.kind == "result" and step.outcome != "failed"}
        for step in self._turn.steps:
            has_run = step.decision == "allow" or step.number in succeeded
            if step.kind == "call" and has_run and name in self._turn.named((*step.reads, *step.known)):
                return True
        return False

    def was_written_during_call(self, file_time: float) -> bool:
        return any(window.spans(file_time) for window in self._windows)

    def is_agents_own(self, path: str) -> bool:
        """The user may have saved it at the same moment, so this is no reason to go without a copy."""
        try:
            info = os.lstat(path)
        except OSError:
            return False
        name = os.path.relpath(path, self._root).replace(os.sep, "/")
        writers = [window for window in self._windows if window.spans(info.st_mtime)]
        if any(window.reaches(name) for window in writers):
            return True
        # A file that one call wrote keeps its time when another moves it.
        was_moved_here = any(window.spans(info.st_ctime) and window.reaches(name) for window in self._windows)
        return was_moved_here and any(window.paths for window in writers)


def _unnamed_writes_mark(trace_log: TraceLog, call: int) -> str:
    return trace_log.path(f"unnamed-writes-{call}")


def _write_windows(trace_log: TraceLog, turn: Turn, transparent_commands: Collection[str]) -> Iterator[WriteWindow]:
    ends = {step.call: (step.time + 1) / 1000 for step in turn.steps if step.kind == "result"}
    for step in turn.steps:
        if step.kind != "call" or step.tool not in ("shell", "write", "mcp") or step.decision == "deny":
            continue
        # Without a result, a call that was asked about was declined. Any other may still be running.
        if step.decision == "ask" and step.number not in ends:
            continue
        has_unnamed_writes = os.path.exists(_unnamed_writes_mark(trace_log, step.number))
        paths = None
        if not has_unnamed_writes and not _may_write_anywhere(step, transparent_commands):
            paths = turn.named(step.writes)
        yield WriteWindow(begun=step.time / 1000, ended=ends.get(step.number, time.time()), paths=paths)


def _may_write_anywhere(step: Step, transparent_commands: Collection[str]) -> bool:
    if step.tool != "shell":
        return step.tool == "mcp"
    return not all(is_transparent(command, transparent_commands) for command in step.commands)
