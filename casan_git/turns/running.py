"""The shell calls that have begun and not ended."""

import json
import os
import re
from binascii import crc32
from contextlib import suppress
from typing import NamedTuple

from casan_git.model.files import read_file, write_file

RUNNING = "running"
WRAPPER_PROCESSES = ("sh", "bash", "dash", "zsh", "fish", "env", "timeout")
"""Processes that may stand between a client and what it runs."""
_STORED_FIELDS = ("turn", "call", "root", "commits", "client", "process", "words", "is_literal")
"""A call is stored as a list of these. That cannot change: it may switch to a branch pinned to another casan."""


class RunningCall(NamedTuple):
    turn: str
    call: int
    root: str
    commits: bool
    """The command visibly runs `git commit`."""
    client: str
    process: str | None
    """The identity of the client's process, if it was looked up and could be seen."""
    words: str
    """The command line, as `fingerprint_command` gives it."""
    is_literal: bool
    """The shell will hand those words on as they are."""


def note_running(state: str, *, turn: str, call: int, root: str, commits: bool, client: str, command: str) -> None:
    """From within an agent's hook."""
    from casan_git.git.processes import has_procfs

    process = None
    # Only a call that commits is worth psutil's import. Any other is known by the client's variable.
    if commits or has_procfs():
        process = _client_process()
    running = RunningCall(
        turn=turn,
        call=call,
        root=root,
        commits=commits,
        client=client,
        process=process,
        words=fingerprint_command(command),
        is_literal=set(command).isdisjoint("$`*?~{\\"),
    )
    fields = running._asdict()
    stored = [fields[name] for name in _STORED_FIELDS]
    write_file(_file_of(state, turn, call), json.dumps(stored).encode())


def running_since(state: str, turn: str, call: int) -> int | None:
    """By the file system's clock, in nanoseconds. None unless it is a shell call that has not ended."""
    try:
        return os.stat(_file_of(state, turn, call)).st_mtime_ns
    except FileNotFoundError:
        return None


def note_ended(state: str, turn: str, call: int) -> None:
    with suppress(FileNotFoundError):
        os.unlink(_file_of(state, turn, call))


def note_all_ended(state: str, turn: str) -> None:
    from casan_git.turns.watching import end_watches

    end_watches(state, turn)
    for running in load_running(state):
        if running.turn == turn:
            note_ended(state, turn, running.call)


def _client_process() -> str | None:
    from casan_git.git.processes import ancestors

    for process in ancestors():
        if process.name not in WRAPPER_PROCESSES:
            return process.identity
    return None


def fingerprint_command(command: str) -> str:
    """A checksum for each word, since one may be a secret, and `;` for whatever ends a command. Quotes do not count."""
    fingerprint = [" "]
    for word in re.findall(r"\d?>|[;&|<)#\n]|([^\W_]+)", command.strip()):
        if word:
            fingerprint.append(f"{crc32(word.encode()):x} ")
        else:
            fingerprint.append("; ")
    return "".join(fingerprint)


def _file_of(state: str, turn: str, call: int) -> str:
    return os.path.join(state, RUNNING, f"{turn}-{call}")


def load_running(state: str) -> dict[RunningCall, float]:
    """Each call, and when it began."""
    folder = os.path.join(state, RUNNING)
    if not os.path.isdir(folder):
        return {}
    begun_at = {}
    for entry in os.scandir(folder):
        if entry.name.endswith(".tmp"):
            continue
        # The call may end at any moment.
        with suppress(FileNotFoundError):
            stored = json.loads(read_file(entry.path))
            fields = dict(zip(_STORED_FIELDS, stored, strict=True))
            begun_at[RunningCall(**fields)] = entry.stat().st_mtime
    return begun_at
