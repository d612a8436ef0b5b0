"""A worker's life: who starts it, what ends it, and what a call does when it is killed."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress

import pytest

from casan_git.clients import CLIENTS
from casan_git.clients.hook_command import hook_command
from casan_git.commits.attempts import blocked_attempts
from casan_git.evidence.store import EvidenceStore
from casan_git.evidence.trace_log import TraceLog, turn_ids
from casan_git.git.repo import Repo
from tests.support import confined, worker
from tests.support.adoption import adopt, alter, call_hook, release, runtime_of, script
from tests.support.scratch import token
from tests.support.worker import ON, UNSERVED, await_worker, has_ended, sockets_in, wait_for

pytestmark = [pytest.mark.integration, pytest.mark.skipif(bool(worker.why_none()), reason="No worker can run here.")]

CALLS = int(os.environ.get("CASAN_WORKER_KILLS", "22"))
DENIED = "git commit --no-verify"


@pytest.fixture
def project(repo, home):
    adopt(repo, "--client", "claude")
    repo.env.update(ON)
    yield repo
    worker.end_workers_below(home)


def start(project, home):
    call_hook(project, event="SessionEnd")
    return await_worker(home)


def test_only_a_hook_starts_it_and_uninstall_ends_it(project, home):
    for command in ("audit", "doctor", "check-routes"):
        project.run(sys.executable, "-IS", ".casan/casan-hook.py", command)
    for env in ({"CI": "1"}, {"CASAN_WORKER": "off"}):
        assert call_hook(project, env=env).code == 0
    assert not (home / ".casan/workers").exists()

    assert project.try_commit({"app.py": "total = 1\n"}, "Add the total").code == 0
    parent = await_worker(home)
    assert (parent.terminal(), [file.path for file in parent.open_files()]) == (None, [])
    assert project.casan("uninstall").code == 0
    wait_for(lambda: not worker.processes_below(home), seconds=5)


def test_it_writes_no_cache_once_its_hook_has_returned(project, home):
    """The caller may be deleting that HOME."""
    call_hook(project, event="SessionEnd")
    (home / ".casan/cache").unlink()
    await_worker(home)
    assert not (home / ".casan/cache").exists()


def test_it_is_found_in_a_home_whose_name_is_long_and_not_utf_8(repo, tmp_path):
    home = tmp_path / os.fsdecode(b"caf\xe9 " + b"x" * 150)
    home.mkdir()
    repo.env["CASAN_HOME"] = str(home / ".casan")
    adopt(repo, "--client", "claude")
    repo.env.update(ON)
    call_hook(repo)
    wait_for(lambda: sockets_in(home))
    call = (*worker.worker_only_command(repo, tmp_path), "hook", "post-commit")
    wait_for(lambda: repo.run(*call).code == 0, seconds=10)


def test_a_call_that_it_gives_back_keeps_its_input_when_it_moves_to_another_python(project, home, tmp_path):
    start(project, home)
    script(tmp_path / "python", "exec cat")
    runtime = runtime_of(project)
    runtime.with_name(runtime.name + ".installation").write_text(f"another-platform\n{tmp_path}/python")
    ran = project.run("sh", ".git/casan/launch/hook", "post-rewrite", "amend", stdin="old new\n")
    assert ran == (0, "old new\n", "")


def test_an_upgrade_ends_it_and_the_next_ends_when_idle(project, home, tmp_path):
    parent = start(project, home)
    newer = release(tmp_path / "newer", "9.0.0")
    source = tmp_path / "newer/casan_git/launch/worker.py"
    source.write_text(source.read_text().replace("IDLE_SECONDS = 15 * 60", "IDLE_SECONDS = 1"))
    assert project.run(*newer, "init", "--json", "--upgrade").code == 0
    wait_for(lambda: has_ended(parent), seconds=1)
    start(project, home)
    wait_for(lambda: not worker.processes_below(home), seconds=10)
    assert sockets_in(home) == []


def test_a_changed_byte_in_the_runtime_is_drift_at_the_next_call_which_is_not_recorded(project, home):
    parent = start(project, home)
    alter(runtime_of(project) / "casan_git/_data/rules/shared.yaml")
    ran = call_hook(project)
    assert (ran.code, "HARNESS_INTEGRITY_DRIFT" in ran.err) == (2, True)
    assert turn_ids(str(project.path / ".git/casan")) == []
    wait_for(lambda: has_ended(parent), seconds=10)


@pytest.mark.parametrize(
    "sandbox", [("unshare", "--map-root-user", "--net"), (sys.executable, "-IS", confined.__file__, "landlock")]
)
def test_one_from_a_sandbox_has_nothing_to_do_with_callers_outside_and_ends_with_its_home(
    project, home, tmp_path, sandbox
):
    if project.run(*sandbox, "true").code != 0:
        pytest.skip("This user or kernel cannot make that sandbox.")
    call = (*worker.worker_only_command(project, tmp_path), "hook", "post-commit")
    project.run(*sandbox, "sh", ".git/casan/launch/hook", "post-commit")
    parent = await_worker(home)
    # Put its socket where a caller outside looks.
    [inside] = sockets_in(home)
    program = "from casan_git.launch.worker_client import *; print(socket_name({}, own_confinement()))"
    outside = inside.with_name(project.run(sys.executable, "-c", program).out.strip())
    if outside != inside:
        os.link(inside, outside)
    assert (project.run(*call).code, outside.is_socket(), has_ended(parent)) == (UNSERVED, True, False)
    shutil.rmtree(home / ".casan")
    wait_for(lambda: has_ended(parent), seconds=10)


class Killer:
    """Runs hooks, and kills the child that serves each at a random moment. Now and then it kills the parent too."""

    def __init__(self, project, home):
        self.project = project
        self.home = home
        self.random = random.Random(CALLS)
        self.parent = start(project, home)
        self.seconds = {}
        self.tally = Counter()

    def agent(self, event, **fields):
        message = {"session_id": "killed", "cwd": str(self.project.path), "hook_event_name": event, **fields}
        return self.run(event, hook_command(CLIENTS["claude"], event), json.dumps(message))

    def git_hook(self, *arguments):
        # git names the index to a commit's hooks.
        return self.run(arguments[0], "GIT_INDEX_FILE=.git/index .git/casan/launch/hook " + " ".join(arguments))

    def run(self, kind, command, given=""):
        # On a crowded machine, a caller may have given the worker up as hung.
        if has_ended(self.parent) or not sockets_in(self.home):
            wait_for(lambda: has_ended(self.parent))
            self.parent = start(self.project, self.home)
        [child] = wait_for(lambda: len(children := self.parent.children()) == 1 and children)
        places = self.places_of_records()
        times = times_of(places)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        env = {**os.environ, **self.project.env}
        with subprocess.Popen(command, shell=True, cwd=self.project.path, env=env, text=True, **pipes) as caller:
            caller.stdin.write(given)
            caller.stdin.close()
            has_killed_parent = self.kill(kind, child, caller, lambda: times_of(places) != times)
            output = caller.stdout.read() + caller.stderr.read()
        wait_for(lambda: has_ended(child))
        if has_killed_parent:
            self.parent = start(self.project, self.home)
        self.tally["calls"] += 1
        return caller.returncode, output

    def kill(self, kind, child, caller, has_recorded):
        def is_waiting():
            with suppress(OSError):
                return os.readlink(f"/proc/{child.pid}/cwd") == "/"

        moment = self.random.choice(["before", *["during"] * 5, *["at the record"] * 4])
        while moment != "before" and is_waiting() and caller.poll() is None:
            time.sleep(0.0001)
        begun = time.monotonic()
        delay = {"before": 0, "during": self.random.uniform(0, self.seconds.get(kind, 0.02)), "at the record": 5}
        while time.monotonic() - begun < delay[moment] and caller.poll() is None:
            if moment == "at the record" and has_recorded():
                self.seconds[kind] = time.monotonic() - begun
                break
            time.sleep(0.0001)
        # A new worker takes two seconds to start.
        kills_parent = self.tally["calls"] % 20 == 10
        for process in [self.parent, child] if kills_parent else [child]:
            with suppress(ProcessLookupError):
                # One that has answered has closed its streams, and killing it would prove nothing.
                is_at_work = os.path.exists(f"/proc/{process.pid}/fd/1")
                os.kill(process.pid, signal.SIGKILL)
                if process is self.parent:
                    self.tally["parents killed"] += 1
                elif not is_at_work:
                    self.tally["children killed too late"] += 1
                elif not has_recorded():
                    self.tally["children killed before the record"] += 1
                else:
                    self.tally["children killed after the record"] += 1
        return kills_parent

    def places_of_records(self):
        """One of them changes when a turn, a step, a blocked commit or a verdict is written."""
        state = self.project.path / ".git/casan"
        paths = [state / "turns", state / "attempts", state.with_name("refs") / "notes/casan"]
        paths += [state / "turns" / turn_id / "steps.jsonl" for turn_id in turn_ids(str(state))[:1]]
        return [str(path) for path in paths]


def times_of(paths):
    return [os.path.exists(path) and os.stat(path).st_mtime_ns for path in paths]


def play_turn(killer, number):
    """Eleven calls. Returns the steps that the turn's trace must have."""
    project = killer.project
    assert killer.agent("UserPromptSubmit", prompt=f"Set the total to {number} in app.py") == (0, "")
    denied = {"tool_name": "Bash", "tool_input": {"command": DENIED}, "tool_use_id": f"denied-{number}"}
    code, output = killer.agent("PreToolUse", **denied)
    assert (code, output.count('permissionDecision"'), '"deny"' in output) == (2, 1, True), output

    content = f"total_of_the_cart = {number}\n"
    arguments = {"file_path": f"{project.path}/app_{number}.py", "content": content}
    write = {"tool_name": "Write", "tool_input": arguments, "tool_use_id": f"write-{number}"}
    assert killer.agent("PreToolUse", **write) == (0, "")
    project.stage({f"app_{number}.py": content, ".git/message": f"Set the total to {number}\n"})
    assert killer.agent("PostToolUse", tool_response="", **write) == (0, "")

    assert killer.git_hook("commit-msg", ".git/message")[0] == 0
    commit_message = (project.path / ".git/message").read_text()
    assert commit_message.count("Casan-Turn:") == 1
    project.commit(message=commit_message)
    assert killer.git_hook("post-commit") == (0, "")
    with Repo(str(project.path)) as repo:
        assert [line.split()[0] for line in EvidenceStore(repo).note(project.head)] == ["verdict"]

    read = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": f"ls-{number}"}
    assert killer.agent("PreToolUse", **read) == (0, "")
    project.stage({"settings.py": f'KEY = "{token(number)}"\n', ".git/message": "Add the settings\n"})
    code, output = killer.agent("PostToolUse", tool_response={"stdout": token(number), "stderr": ""}, **read)
    assert "withheld" in output and token(number) not in output
    code, output = killer.git_hook("commit-msg", ".git/message")
    assert (code, output.count("casan blocked this commit")) == (2, 1), output
    code, output = killer.agent("Stop")
    assert '"block"' in output or code == 2, output
    project.stage({"settings.py": None})
    assert killer.agent("Stop", stop_hook_active=True) == (0, "")
    return [
        ("start", "allow", 0),
        ("call", "deny", 0),
        ("call", "allow", 0),
        ("result", "", 2),
        ("commit", "", 0),
        ("call", "allow", 0),
        ("result", "", 5),
        ("stop", "deny", 0),
        ("stop", "allow", 0),
    ]


def test_calls_whose_worker_is_killed_lose_no_step_record_none_twice_and_allow_nothing_denied(project, home):
    """CASAN_WORKER_KILLS=1000 is the full run."""
    killer = Killer(project, home)
    state = str(project.path / ".git/casan")
    turns = 0
    while killer.tally["calls"] < CALLS:
        earlier = set(turn_ids(state))
        expected = play_turn(killer, turns)
        turns += 1
        [turn_id] = set(turn_ids(state)) - earlier
        steps = TraceLog(state, turn_id).read().steps
        assert [(step.kind, step.decision, step.call or 0) for step in steps] == expected
        assert project.casan("prompt", "trace", turn_id, "--json").json["checks"][0]["status"] == "PASS"
    with Repo(str(project.path)) as repo:
        assert len(list(blocked_attempts(repo))) == turns
    print(dict(killer.tally))
    assert killer.tally["parents killed"] and killer.tally["children killed before the record"]
