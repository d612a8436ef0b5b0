"""The processes above this one: the git that runs a hook, and the coding client that runs git.

Importing psutil adds a third to a hook's time, so Linux's /proc is read directly. psutil serves macOS and every other
system. A sandbox may hide the processes from both. Then there are no ancestors, and each caller must fail safe.
"""

import os
from collections.abc import Iterator
from typing import NamedTuple

from casan_git.model import handover
from casan_git.model.files import read_file

_START_TIME_FIELD = 19


class Process(NamedTuple):
    pid: int
    parent_pid: int
    name: str
    start_time: str

    @property
    def identity(self) -> str:
        """Unlike a pid, it is never used for another process."""
        return f"{self.pid}@{self.start_time}"


def has_procfs() -> bool:
    """Whether processes can be looked up without importing psutil."""
    return os.path.exists("/proc/self/stat")


def ancestors() -> Iterator[Process]:
    """List this process's ancestors, nearest first, as far as the system shows them. In the worker, its caller's."""
    seen = set()
    pid = handover.current.parent_pid()
    # Windows keeps the pid of a parent that has ended, and may have given it to a descendant since.
    while pid > 1 and pid not in seen:
        seen.add(pid)
        process = _look_up(pid)
        if process is None:
            return
        yield process
        pid = process.parent_pid


def is_alive(identity: str) -> bool:
    """False also for a process that is hidden."""
    pid, _, _start_time = identity.partition("@")
    process = _look_up(int(pid))
    return process is not None and process.identity == identity


def command_line(process: Process) -> list[str] | None:
    """Returns None if the command line is hidden, or the process has ended."""
    if has_procfs():
        try:
            raw = read_file(f"/proc/{process.pid}/cmdline")
        except OSError:
            return None
        if not raw:
            return None
        return os.fsdecode(raw).removesuffix("\0").split("\0")
    import psutil

    try:
        return psutil.Process(process.pid).cmdline() or None
    except (psutil.Error, OSError, SystemError):
        # On macOS, psutil 7.2.2 raises SystemError for some command lines that it may not read.
        return None


def _look_up(pid: int) -> Process | None:
    if has_procfs():
        return _from_procfs(pid)
    return _from_psutil(pid)


def _from_procfs(pid: int) -> Process | None:
    try:
        stat = read_file(f"/proc/{pid}/stat").decode(errors="replace")
    except OSError:
        return None
    # The line is `PID (NAME) FIELDS…`, and the name may hold any character.
    head, _, tail = stat.rpartition(")")
    _, _, name = head.partition("(")
    fields = tail.split()
    return Process(pid, parent_pid=int(fields[1]), name=name, start_time=fields[_START_TIME_FIELD])


def _from_psutil(pid: int) -> Process | None:
    import psutil

    try:
        process = psutil.Process(pid)
        with process.oneshot():
            name = process.name().removesuffix(".exe")
            return Process(pid, parent_pid=process.ppid(), name=name, start_time=str(process.create_time()))
    except (psutil.Error, OSError, SystemError):
        # psutil reads the command line to complete a long name, so SystemError can come here too.
        return None
