"""Run the workload as a plain user in a cgroup, under strace, until it ends or meets a limit."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from .jail import PRIVATE, Jail
from .journal import Journal
from .kernel import get, put
from .sources import Sources
from .wire import CAPS, TRACE, USER_ID, WORK

TRACE_FILE = f"{PRIVATE}/{TRACE}"

_GROUP, _STATUS = "/sys/fs/cgroup/workload", PRIVATE + "/status"
_MAX_PROCESSES, _MAX_OUTPUT = 256, 8 << 20
# With a question mark, strace does not mind that an architecture lacks the call.
_CALLS = (
    "execve,execveat,clone,clone3,?fork,?vfork,chdir,fchdir,setsid,ptrace,memfd_create,io_uring_setup,seccomp,"
    "?open,openat,openat2,?creat,truncate,?unlink,unlinkat,?rename,?renameat,renameat2,?mkdir,mkdirat,?rmdir,"
    "?chmod,fchmodat,?symlink,symlinkat,?link,linkat,connect,bind,sendto,sendmsg,sendmmsg"
)
STRACE = (
    *("strace", "--follow-forks", "--seccomp-bpf", "-qq", "-ttt", "-y", "-s", "512"),
    *("-e", "trace=" + _CALLS, "-e", "signal=none", "-e", "abbrev=!execve,execveat,sendmsg,sendmmsg"),
    # A ring makes calls unseen, and so does a process whose own filter outranks strace's. Programs do without them.
    *("-e", "inject=io_uring_setup,seccomp:error=ENOSYS"),
)


class Workload:
    def __init__(self, jail: Jail, output: Journal, sources: Sources, tick: Callable[[], None]) -> None:
        """`tick` is called a few times a second while the workload runs."""
        self._jail, self._output, self._sources, self._tick = jail, output, sources, tick
        put("/sys/fs/cgroup/cgroup.subtree_control", "+pids +memory +cpu +cpuset")
        os.mkdir(_GROUP)
        # Where there are two processors, the workload and its tracer keep to one each.
        processors = os.sched_getaffinity(0)
        put(_GROUP + "/cpuset.cpus", str(max(processors)))
        os.sched_setaffinity(0, {min(processors)})
        put(_GROUP + "/pids.max", str(_MAX_PROCESSES))
        put(_GROUP + "/memory.max", str(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") * 3 // 4))
        put(TRACE_FILE, "")

    def run(self, command: Sequence[str], env: Mapping[str, str], seconds: float, grace: float) -> dict[str, object]:
        """`command` is a tracer, if any, and then `launcher(...)`."""
        started = time.monotonic()
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        process = subprocess.Popen(command, cwd=WORK, env=env, start_new_session=True, **pipes)  # type: ignore[call-overload]
        self._sources.add("output", pipe := process.stdout.fileno(), lambda: self._copy_output(pipe))
        stopped = self._wait(lambda: os.path.exists(_STATUS) or process.poll() is not None, seconds)
        took, code = time.monotonic() - started, int(get(_STATUS)) if os.path.exists(_STATUS) else None
        survivors = []
        if code is not None and not stopped:
            # A daemon keeps strace from ever ending.
            stopped = self._wait(lambda: not _members(), grace).replace("time", "")
            survivors = _members()
        ended = time.time()
        put(_GROUP + "/cgroup.kill", "1")
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        process.kill()
        self._sources.drain()
        return {"exit_code": code, "stopped": stopped, "seconds": took, "ended": ended, "survivors": survivors}

    def _wait(self, done: Callable[[], bool], seconds: float) -> str:
        """The limit that was met first, if one was."""
        deadline = time.monotonic() + seconds
        while True:
            finished = done()
            if (limit := self._limit_met()) or finished:
                return limit
            if time.monotonic() > deadline:
                return "time"
            self._sources.serve(0.2)
            self._tick()

    def _limit_met(self) -> str:
        limits = {
            "processes": _counter("pids.events", "max"),
            "memory": _counter("memory.events", "oom_kill"),
            "disk": self._jail.is_full(),
            "output": self._output.offered > _MAX_OUTPUT,
            "trace": os.path.getsize(TRACE_FILE) > CAPS[TRACE],
        }
        return next((name for name, met in limits.items() if met), "")

    def _copy_output(self, pipe: int) -> None:
        if chunk := os.read(pipe, 65536):
            self._output.write(chunk)
        else:
            self._sources.remove(pipe)


def launcher(command: Sequence[str]) -> list[str]:
    return ["sh", PRIVATE + "/launch.sh", str(USER_ID), *command]


def _members() -> list[int]:
    return [int(pid) for pid in get(_GROUP + "/cgroup.procs").split()]


def _counter(file: str, name: str) -> bool:
    return re.search(rf"(?m)^{name} [1-9]", get(f"{_GROUP}/{file}")) is not None
