"""Workers that tests start, watch and end."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import psutil

from casan_git.git.processes import has_procfs
from casan_git.model.locations import WORKER_OPTION
from casan_git.policy.running import why_no_worker
from tests.support.adoption import adopt, call_hook, runtime_of
from tests.support.scratch import Ran, Scratch

ON = {"CASAN_WORKER": "on"}
UNSERVED = 99

shared = None
"""The `SharedWorker` through which the present test's hooks go, if there is one."""


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.01)
    return value


def why_none():
    """Why the tests cannot have a worker on this machine, whatever its variables say."""
    with patch.dict(os.environ, clear=True):
        return why_no_worker()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def processes_below(folder):
    """The workers whose sockets are below the folder, and their children."""
    if not has_procfs():
        return []
    processes = []
    for process in psutil.process_iter(["cmdline"]):
        words = process.info["cmdline"] or []
        if words[-2:-1] == [WORKER_OPTION] and words[-1].startswith(f"{folder}/"):
            processes.append(process)
    return processes


def end_workers_below(folder):
    for process in processes_below(folder):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def sockets_in(home):
    return sorted(Path(home).glob(".casan/workers/*/*.sock"))


def await_worker(home):
    """The parent process of the only worker, once it listens."""
    wait_for(lambda: sockets_in(home) and not list(Path(home).glob(".casan/workers/*/*.starting")))
    [parent] = [process for process in processes_below(home) if is_parent(process)]
    return parent


def is_parent(process):
    try:
        return os.getsid(process.pid) == process.pid
    except ProcessLookupError:
        return False


def worker_only_command(repo, folder):
    """The start of a command line that only a worker can answer. Otherwise it exits with `UNSERVED`."""
    script = (repo.path / ".casan/casan-hook.py").read_text()
    head, call, _ = script.partition("\n    ask_worker()\n")
    assert call
    pin = (repo.path / ".casan/version.lock").read_text()
    Scratch(folder).write({"casan-hook.py": f"{head}{call}sys.exit({UNSERVED})\n", "version.lock": pin})
    python = os.path.realpath(sys.executable)
    return ["env", "CASAN_WORKER=on", python, "-IS", f"{folder}/casan-hook.py", "--runtime", str(runtime_of(repo))]


class SharedWorker:
    """A project with a worker. That serves any HOME whose `.casan/workers` leads to `folder`."""

    def __init__(self, place, home):
        self.home = home
        self.folder = home / ".casan/workers"
        self.repo = Scratch.create(place / "project", env={"HOME": str(home), **ON})
        self.repo.commit({"README.md": "# Project\n"}, "Start the project")
        adopt(self.repo)
        call_hook(self.repo)
        self.process = await_worker(home)
        self.command = worker_only_command(self.repo, place)

    def call(self, repo, *arguments, stdin=b"", env=None, cwd="", prefix=()):
        done = subprocess.run(
            [*prefix, *self.command, "hook", *arguments],
            cwd=repo.path / cwd,
            env={**os.environ, **repo.env, **(env or {})},
            input=stdin,
            capture_output=True,
            timeout=120,
            start_new_session=True,
        )
        return Ran(done.returncode, done.stdout.decode(), done.stderr.decode())
