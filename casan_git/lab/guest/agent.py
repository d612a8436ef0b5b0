"""The guest's root agent: one run, driven by the host over standard input and output.

usage: python3 -m guest.agent --in-disposable-guest
"""

import encodings.idna  # noqa: F401 (sockets load it on first use)
import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence

from . import wire
from .jail import Jail
from .journal import Journal
from .kernel import reseed
from .sinkhole import Sinkhole
from .sources import Sources
from .watch import watch_canaries
from .workload import STRACE, TRACE_FILE, Workload, launcher

_MAX_INPUT = 1 << 30


class Agent:
    """Each public method is a request, in the order of a run."""

    def __init__(self) -> None:
        self._logs = {name: Journal(name) for name in wire.CAPS}
        self._collectors: dict[str, str] = {}
        self._sinkhole: Sinkhole | None = None
        self._sources = Sources()
        # Tried here, it costs a guest that resumes nothing.
        self._attempt("strace", lambda: subprocess.run([*STRACE, "true"], check=True, capture_output=True))

    def hello(self, entropy: bytes, now: float) -> None:
        """Guests that resume from one saved state share its clock and its random numbers."""
        time.clock_settime(time.CLOCK_REALTIME, now)
        reseed(entropy)

    def configure(self, blob: bytes, disk_mb: int, files: Sequence[tuple[str, int, int]]) -> None:
        self._jail, start = Jail(disk_mb), 0
        for path, size, mode in files:
            self._jail.place(path, blob[start : start + size], mode)
            start += size
        self._workload = Workload(
            self._jail, self._logs[wire.OUTPUT], self._sources, lambda: self._hang_up(time.monotonic())
        )

    def instrument(self, _: bytes, collectors: Sequence[str], canaries: Sequence[str]) -> None:
        starts: dict[str, Callable[[], object]] = {
            "sinkhole": self._start_sinkhole,
            "fanotify": lambda: watch_canaries(canaries, self._logs[wire.OPENS], self._sources),
            "overlay": self._jail.mark,
        }
        for name, start in starts.items():
            if name in collectors:
                self._attempt(name, start)
        self._collectors = {name: self._collectors[name] for name in collectors}

    def execute(self, _: bytes, command: Sequence[str], env: Mapping[str, str], seconds: float, grace: float) -> None:
        tracer = (*STRACE, "-o", TRACE_FILE) if self._collectors.get("strace") == wire.WORKING else ()
        outcome = self._workload.run([*tracer, *launcher(command)], env, seconds, grace)
        with open(TRACE_FILE, "rb") as trace:
            self._logs[wire.TRACE].write(trace.read(wire.CAPS[wire.TRACE] + 1))
        self._hang_up(math.inf)
        self._collectors |= self._sources.failures
        if self._collectors.get("overlay") == wire.WORKING:
            self._attempt("overlay", lambda: self._jail.list_changes(self._logs[wire.FILES]))
        truncated = [name for name, log in self._logs.items() if log.truncated]
        self._logs[wire.OUTCOME].write(
            json.dumps({**outcome, "collectors": self._collectors, "truncated": truncated}).encode()
        )

    def collect(self, _: bytes, name: str) -> bytes:
        return bytes(self._logs[name].content)

    def _start_sinkhole(self) -> None:
        self._sinkhole = Sinkhole(self._logs[wire.NETWORK], self._sources)

    def _hang_up(self, before: float) -> None:
        if self._sinkhole:
            self._sinkhole.hang_up(before)

    def _attempt(self, collector: str, step: Callable[[], object]) -> None:
        try:
            step()
            self._collectors[collector] = wire.WORKING
        except (OSError, subprocess.CalledProcessError) as error:
            self._collectors[collector] = str(error)[-200:]


def _read(size: int) -> bytes:
    data = sys.stdin.buffer.read(size)
    if len(data) < size:
        sys.exit("The host has gone.")
    return data


def _send(head: Mapping[str, object], blob: bytes = b"") -> None:
    rest = memoryview(wire.frame(head, blob))
    while rest:
        rest = rest[os.write(sys.stdout.fileno(), rest) :]


def serve() -> None:
    agent = Agent()
    _send({"ready": True})
    while True:
        request, blob = wire.read_frame(_read, _MAX_INPUT)
        try:
            reply = getattr(agent, request.pop("do"))(blob, **request)
        except Exception as error:  # noqa: BLE001 (the host decides what a failure means)
            _send({"error": repr(error)})
        else:
            _send({}, reply or b"")


if __name__ == "__main__":
    if sys.argv[1:] != ["--in-disposable-guest"]:
        sys.exit("This program takes over the machine that it runs on. `casan lab run` starts it in a guest.")
    serve()
