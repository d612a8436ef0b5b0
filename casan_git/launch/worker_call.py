"""One child of the worker: check one caller, become like it, run its call, and end.

To decline a call, or give it back, the child just ends. The caller then runs it in its own process.
"""

import _thread
import fcntl
import gc
import io
import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from casan_git.cli import main
from casan_git.launch import worker_client as wire
from casan_git.model import handover

_BEAT_SECONDS = wire.PATIENCE_SECONDS / 4
_REQUEST_SECONDS = wire.PATIENCE_SECONDS * 3
_STREAMS = (0, 1, 2)


class Request(NamedTuple):
    script: str
    """The caller's `casan-hook.py`. Its pin lies beside it."""
    arguments: list[str]
    environment: dict[bytes, bytes]
    parent_pid: int
    has_terminal: bool
    started: float
    input: bytes | None = None
    """For the stages that read any. The caller has read it, so that it can still run the call if this child dies."""


def admit(connection: socket.socket, confinement: list[object]) -> Request:
    """Take on the caller's streams, folder, umask and environment. Raises OSError unless it is confined as we are."""
    connection.settimeout(_REQUEST_SECONDS)
    pid, process = wire.open_peer(connection, confinement)
    status = wire.read_at(process, "status")
    # Each thread may have a sandbox of its own, and /proc shows that of the first.
    if b"\nThreads:\t1\n" not in status:
        raise PermissionError("The caller has several threads.")
    (_, callers_end), _ = wire.receive_handles(connection)
    challenge, _ = os.pipe()
    wire.send_handles(connection, [os.getpid(), challenge], [os.open(f"fd/{callers_end}", os.O_PATH, dir_fd=process)])

    _, attached = wire.receive_handles(connection)
    proof, *streams = attached[socket.SCM_RIGHTS]
    wire.require_same_file(proof, challenge)
    # The proof was sent after `process` was opened, and that process still lives. So no other had its pid in between.
    if attached[socket.SCM_CREDENTIALS][0] != pid:
        raise PermissionError("Another process has taken over the connection.")
    os.fchdir(os.open("cwd", os.O_PATH, dir_fd=process))

    for stream, number in zip(streams, _STREAMS, strict=True):
        os.dup2(stream, number)
        os.close(stream)
    os.umask(int(status.partition(b"\nUmask:")[2].split()[0], 8))
    request = Request(**wire.receive(connection))
    if wire.start_up_variables(request.environment) != wire.start_up_variables(os.environb):
        raise PermissionError("The caller's Python has started with other settings.")
    os.environb.clear()
    # The C library refuses a variable with no name.
    os.environb.update({name: value for name, value in request.environment.items() if name and b"=" not in name})
    time.tzset()
    return request


def run_call(connection: socket.socket, request: Request, arguments: list[str], pin_check: "PinCheck") -> NoReturn:
    # An agent's call is so short that the check would be a third of it, so it begins meanwhile.
    if arguments[1] == "agent":
        sys.meta_path.insert(0, pin_check)
    else:
        pin_check.wait()
    run = _HandedRun(connection, request, pin_check)
    handover.current = run
    os.register_at_fork(after_in_child=run.forget)
    if request.input is not None:
        sys.stdin = _like(sys.stdin, io.BytesIO(request.input))
    sys.stdout = _like(sys.stdout, _HeldOutput(1, run.output))
    sys.stderr = _like(sys.stderr, _HeldOutput(2, run.output))
    sys.argv[1:] = arguments
    run.tie_to_caller()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.enable()
    run.exit(main.run())


class PinCheck:
    """A check of the runtime's files that runs elsewhere. Until it has passed, a call may only use what is in memory.

    It can import nothing, record no step and give no answer.
    """

    def __init__(self, await_result: Callable[[], bool]) -> None:
        self._await_result = await_result
        self._has_passed = False

    def wait(self) -> None:
        if not self._has_passed and not self._await_result():
            os._exit(0)
        self._has_passed = True

    def find_spec(self, *_: object, **__: object) -> None:
        """As the first of the import finders."""
        self.wait()


def _like(stream: Any, buffer: Any) -> io.TextIOWrapper:
    return io.TextIOWrapper(buffer, stream.encoding, stream.errors, newline="\n", write_through=True)


class _HeldOutput(io.RawIOBase):
    """The caller prints the output once it is complete. Half an answer, followed by a second run's, would be none."""

    def __init__(self, descriptor: int, output: list[tuple[int, bytes]]) -> None:
        self._descriptor = descriptor
        self._output = output

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def isatty(self) -> bool:
        return os.isatty(self._descriptor)

    def write(self, data: Any) -> int:
        self._output.append((self._descriptor, bytes(data)))
        return len(data)


class _HandedRun(handover.Run):
    def __init__(self, connection: socket.socket, request: Request, pin_check: PinCheck) -> None:
        super().__init__(seconds_lost=time.monotonic() - request.started)
        self.output: list[tuple[int, bytes]] = []
        self._connection = connection
        self._request = request
        self._pin_check = pin_check
        self._sending = _thread.allocate_lock()

    def parent_pid(self) -> int:
        return self._request.parent_pid

    def need_terminal(self) -> None:
        if self._request.has_terminal:
            os._exit(0)

    def note(self, name: str, value: object) -> None:
        self._pin_check.wait()
        with self._sending:
            self._send("note", (name, value))

    def exit(self, code: int) -> NoReturn:
        self._pin_check.wait()
        signal.setitimer(signal.ITIMER_REAL, 0)
        self._sending.acquire()
        # Whoever reads the caller's output waits until every copy of the pipe is closed.
        os.closerange(0, len(_STREAMS))
        self._watch_caller(False)
        with suppress(OSError):
            wire.send(self._connection, ("answer", (code, self.output)))
        os._exit(0)

    def tie_to_caller(self) -> None:
        """The caller hears from this process while it lives. When the caller ends, the kernel ends this group."""
        self._connection.settimeout(None)
        fcntl.fcntl(self._connection, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(self._connection, fcntl.F_SETSIG, signal.SIGTERM)
        self._watch_caller(True)
        signal.signal(signal.SIGALRM, self._beat)
        signal.setitimer(signal.ITIMER_REAL, _BEAT_SECONDS, _BEAT_SECONDS)

    def forget(self) -> None:
        """A process that the call forks does not speak for it."""
        self._connection.close()
        handover.current = handover.Run()

    def _watch_caller(self, is_on: bool) -> None:
        fcntl.fcntl(self._connection, fcntl.F_SETFL, os.O_ASYNC if is_on else 0)
        if is_on:
            # The caller sends nothing more, so there is something to read only if it has already gone.
            with suppress(BlockingIOError):
                self._connection.recv(1, socket.MSG_DONTWAIT)
                os.killpg(0, signal.SIGTERM)

    def _beat(self, *_: object) -> None:
        if self._sending.acquire(blocking=False):
            self._send("alive", None)
            self._sending.release()

    def _send(self, kind: str, content: object) -> None:
        # Room in a full socket would raise the same signal as the caller's end.
        self._watch_caller(False)
        try:
            wire.send(self._connection, (kind, content))
        except OSError:
            os.killpg(0, signal.SIGTERM)
        self._watch_caller(True)
