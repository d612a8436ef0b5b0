"""Time whole processes side by side, taking turns so that a busy moment costs every contender alike."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from casan_git.model.workers import end_workers, find_workers
from casan_git.policy.running import why_no_worker

CASAN = str(Path(sys.executable).with_name("casan"))
NO_WORKER = {"CASAN_WORKER": "off"}
UNHOOKED = ("-c", f"core.hooksPath={os.devnull}")
_PAUSE_SECONDS = 0.03


class Contender(NamedTuple):
    name: str
    command: Sequence[str]
    cwd: Path
    stdin: bytes = b""
    codes: Sequence[int] = (0,)
    """Exit codes that show it did the work."""
    before: Callable[[], object] = lambda: None
    """Untimed preparation for each run."""
    env: Mapping[str, str] = {}
    """Added to the environment."""


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Without what a worker uses."""
    peak_mb: float
    """Of its largest single process. It is never less than the size of the process that starts it."""


def race(contenders: Sequence[Contender], rounds: int) -> dict[str, Timing]:
    """Medians over `rounds`, after one untimed round that fills every cache."""
    runs = [{contender.name: run_once(contender) for contender in contenders} for _ in range(rounds + 1)]
    return medians(runs[1:])


def medians(runs: Sequence[Mapping[str, Timing]]) -> dict[str, Timing]:
    """Of each contender, figure by figure."""

    def of(name: str) -> Timing:
        return Timing(*(statistics.median(getattr(run[name], field) for run in runs) for field in Timing._fields))

    return {name: of(name) for name in runs[0]}


def run_once(contender: Contender) -> Timing:
    contender.before()
    # A worker prepares its next child after each call. Neither the next contender nor the next call should meet that.
    time.sleep(_PAUSE_SECONDS)
    env = {**os.environ, **contender.env}
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as said:
        given.write(contender.stdin)
        given.seek(0)
        started = time.perf_counter()
        process = subprocess.Popen(contender.command, cwd=contender.cwd, env=env, stdin=given, stdout=said, stderr=said)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in contender.codes:
            said.seek(0)
            sys.exit(f"{contender.name} exited with {process.returncode}:\n{said.read().decode()[-2000:]}")
    return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def report(title: str, timings: Mapping[str, Timing]) -> None:
    print(f"\n### {title}\n\n| | Wall, ms | CPU, ms | Peak, MB |\n|---|---:|---:|---:|")
    for name, timing in timings.items():
        print(f"| {name} | {timing.seconds * 1e3:,.0f} | {timing.cpu_seconds * 1e3:,.0f} | {timing.peak_mb:.0f} |")
    print(flush=True)


def await_worker() -> None:
    """Call this after a hook has run. Where there can be no worker, the figures are those without one."""
    reason = why_no_worker()
    if reason is not None:
        print(f"\nThere is no worker. {reason}")
        return
    deadline = time.monotonic() + 60
    while not find_workers():
        if time.monotonic() > deadline:
            sys.exit("The worker did not start.")
        time.sleep(0.1)


def against(what: str, figure: float, target: float) -> None:
    print(f"- {what}: {figure:.2f} (target {target:g}, {'met' if figure <= target else 'MISSED'})", flush=True)


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder, which is also HOME in an otherwise empty environment."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.clear()
        path = os.pathsep.join((str(Path(CASAN).parent), before["PATH"]))
        os.environ.update(PATH=path, HOME=folder, LANG="C.UTF-8", GIT_CONFIG_NOSYSTEM="1", CASAN_OFFLINE="1")
        Path(folder, ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n")
        try:
            yield Path(folder)
        finally:
            end_workers()
            os.environ.clear()
            os.environ.update(before)


def run(cwd: Path, *command: object, stdin: bytes = b"") -> str:
    done = subprocess.run([str(word) for word in command], cwd=cwd, input=stdin, capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"{command} failed:\n{(done.stdout + done.stderr).decode(errors='replace')[-2000:]}")
    return done.stdout.decode(errors="replace").strip()
