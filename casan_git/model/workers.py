"""Find and end this user's workers. `launch/worker.py` says what they are."""

import os
import shutil
import signal
import socket
import sys
from contextlib import suppress
from glob import escape, glob
from typing import NamedTuple

from casan_git.model.files import read_file
from casan_git.model.locations import WORKER_OPTION, WORKERS, casan_home


class Worker(NamedTuple):
    pid: int
    """0 if it is in a pid namespace that cannot be seen from here."""
    socket_path: str


def find_workers(sha256: str = "") -> list[Worker]:
    """Those of the runtime with this digest, or else all. The socket of one that has died is removed."""
    workers = []
    for folder in _folders(sha256):
        for path in sorted(glob(os.path.join(escape(folder), "*.sock"))):
            with suppress(OSError):
                workers.append(Worker(_listening_pid(path), path))
    return workers


def end_workers(sha256: str = "") -> None:
    """Calls that are running finish. Another project that has the same runtime starts a new worker."""
    workers = find_workers(sha256)
    # A worker that is still starting, or that no signal of ours reaches, ends when it misses its files.
    for folder in _folders(sha256):
        shutil.rmtree(folder, ignore_errors=True)
    for worker in workers:
        with suppress(OSError):
            if WORKER_OPTION.encode() in read_file(f"/proc/{worker.pid}/cmdline").split(b"\0"):
                os.kill(worker.pid, signal.SIGKILL)


def _folders(sha256: str) -> list[str]:
    """There is one for each runtime and Python."""
    return sorted(glob(os.path.join(escape(casan_home(WORKERS)), escape(sha256[:12]) + "*")))


def _listening_pid(path: str) -> int:
    if sys.platform != "linux":
        raise OSError("There are workers only on Linux.")
    folder = os.open(os.path.dirname(path), os.O_PATH)
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.setblocking(False)
            # A socket's path may have only 107 bytes.
            connection.connect(f"/proc/self/fd/{folder}/{os.path.basename(path)}")
            return memoryview(connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)).cast("i")[0]
    except ConnectionRefusedError:
        os.unlink(path)
        raise
    finally:
        os.close(folder)
