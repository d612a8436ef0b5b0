"""After a hook has run in its own process: start a worker for the calls to come, if one is wanted and missing."""

import os
import sys
import time
from collections.abc import Mapping, Sequence

from casan_git.launch import worker_client
from casan_git.model.locations import IN_BACKGROUND, WORKER_OPTION, casan_home, workers_folder

STARTING = ".starting"
"""The ending of a file that stands for a socket until that is ready."""
_RETRY_SECONDS = 60
_MAX_WORKERS = 8


def start_worker(script: str, runtime_folder: str, pin: Mapping[str, str], arguments: Sequence[str]) -> None:
    if not worker_client.is_wanted(arguments):
        return
    # With neither, the script would not find the worker, and each call would start another.
    if "HOME" not in os.environ and not os.environ.get("CASAN_HOME"):
        return
    try:
        name = worker_client.socket_name(pin, worker_client.own_confinement())
        socket_path = os.path.join(workers_folder(pin["sha256"]), name)
        # The client removes the socket of a worker that is dead or hung.
        if worker_client.COPY_NAME in sys.modules and os.path.exists(socket_path):
            return
        if _claim_start(socket_path + STARTING):
            _spawn([script, "--runtime", runtime_folder, WORKER_OPTION, socket_path])
    except OSError:
        pass  # It is only a cache.


def _claim_start(marker: str) -> bool:
    """One hook of many starts the worker. A start that fails is not tried again at once."""
    if os.path.exists(marker) and _is_recent(marker):
        return False
    from casan_git.model.workers import find_workers

    folder = os.path.dirname(marker)
    os.makedirs(os.path.dirname(folder), 0o700, exist_ok=True)
    os.makedirs(folder, 0o700, exist_ok=True)
    starting = 0
    for entry in os.scandir(folder):
        if entry.name.endswith(STARTING):
            if _is_recent(entry.path):
                starting += 1
            else:
                os.unlink(entry.path)
    os.close(os.open(marker, os.O_CREAT | os.O_EXCL, 0o600))
    # A client that gives each command a namespace or a control group of its own would otherwise get one for each.
    return starting + len(find_workers()) < _MAX_WORKERS


def _is_recent(path: str) -> bool:
    return abs(time.time() - os.path.getmtime(path)) < _RETRY_SECONDS


def _spawn(arguments: Sequence[str]) -> None:
    """A new Python, so that nothing of this call is in it: no variable, folder, stream or terminal."""
    import subprocess

    environment = worker_client.start_up_variables(os.environb)
    environment[b"CASAN_HOME"] = os.fsencode(casan_home())
    environment[IN_BACKGROUND.encode()] = b"1"
    subprocess.Popen(
        [sys.executable, "-BIS", *arguments],
        cwd="/",
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
