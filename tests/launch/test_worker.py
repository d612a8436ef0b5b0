"""The worker gives the answers that a hook gives by itself, and only to a caller that is confined as it is."""

import json
import os
import pty
import shutil
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from casan_git.launch import worker_start
from casan_git.turns.running import load_running
from tests.support import confined, worker
from tests.support.adoption import call_hook, check, script
from tests.support.agent import trace
from tests.support.scratch import ROOT, Scratch, token
from tests.support.team import govern
from tests.support.worker import UNSERVED, SharedWorker, sockets_in, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="There is a worker only on Linux.")

CONFINED = (sys.executable, "-IS", confined.__file__)
SANDBOXES = {
    "user and network namespace": ("unshare", "--map-root-user", "--net"),
    "network namespace": ("unshare", "--net"),
    "mount namespace": ("unshare", "--mount"),
    "pid namespace": ("unshare", "--pid", "--fork"),
    "no_new_privs": ("setpriv", "--no-new-privs"),
    "fewer capabilities": ("setpriv", "--bounding-set=-net_raw"),
    "other groups": ("setpriv", "--groups=4242"),
    "lower limit": ("prlimit", "--fsize=100000000"),
    "Landlock": (*CONFINED, "landlock"),
    "seccomp": (*CONFINED, "seccomp"),
}


@pytest.fixture(scope="module")
def running(tmp_path_factory, make_home):
    if worker.why_none():
        pytest.skip(worker.why_none())
    shared = SharedWorker(tmp_path_factory.mktemp("served"), make_home())
    yield shared
    worker.end_workers_below(shared.home)


@pytest.fixture
def project(running, repo):
    """A second project. Its calls reach the worker, which the first one started."""
    repo.env["HOME"] = str(running.home)
    govern(repo)
    return repo


def message(repo, command="ls", **fields):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "t1"}
    return json.dumps({"session_id": "s1", "cwd": str(repo.path), **call, **fields}).encode()


def before(running, repo, command="ls", **options):
    return running.call(repo, "agent", "claude", "PreToolUse", stdin=message(repo, command), **options)


def unchecked_call(running, *prefix, env=None, arguments=("hook", "agent", "claude", "PreToolUse")):
    python, _, *command = running.command[2:]
    caller = ROOT / "tests/support/unchecking_caller.py"
    [path] = sockets_in(running.home)
    return running.repo.run(*prefix, python, "-IS", caller, path, *command, *arguments, env=env).out.strip()


@pytest.mark.parametrize("command", ["ls", "git push --force origin main", "git commit --no-verify"])
def test_it_answers_as_the_hook_would_by_itself(running, command):
    by_itself = call_hook(running.repo, shell=command, env={"CASAN_WORKER": "off"})
    assert before(running, running.repo, command) == by_itself


def test_a_commit_is_blocked_and_the_next_is_signed(running, project):
    for stage in ("commit-msg", "post-commit"):
        script(project.path / ".git/hooks" / stage, f'exec {" ".join(running.command)} hook {stage} "$@"')
    blocked = project.try_commit({"settings.py": f'KEY = "{token()}"\n'})
    assert (blocked.code, "FAIL  A2" in blocked.err) == (1, True)
    assert project.try_commit({"settings.py": "KEY = None\n"}, "Add the settings").code == 0
    assert project.git("notes", "--ref=casan", "show").startswith("verdict ")


def test_a_call_has_its_callers_environment_and_none_of_an_earlier_ones(running, project):
    value = token().removeprefix("AKIA").lower() + "Zq7"
    result = message(project, tool_response={"stdout": f"using {value}\n", "stderr": ""})

    def is_masked(env):
        ran = running.call(project, "agent", "claude", "PostToolUse", stdin=result, env=env)
        assert ran.code == 0
        return "withheld" in ran.out

    assert [is_masked({}), is_masked({"SERVICE_PASSWORD": value}), is_masked({})] == [False, True, False]
    assert set(running.process.environ()) == {"CASAN_HOME", "CASAN_IN_BACKGROUND", "LANG"}
    assert running.process.cwd() == "/"


def test_a_call_has_its_callers_umask_and_parent(running, project):
    assert before(running, project, prefix=("sh", "-c", 'umask 027; exec "$@"', "sh")).code == 0
    [steps] = project.path.glob(".git/casan/turns/*/steps.jsonl")
    assert stat.S_IMODE(steps.stat().st_mode) == 0o640
    [call] = load_running(str(project.path / ".git/casan"))
    assert call.process.startswith(f"{os.getpid()}@")


def test_findings_have_colour_on_the_callers_terminal_and_a_push_there_stays_with_the_caller(running, project):
    project.stage({"settings.py": f'KEY = "{token()}"\n', ".git/message": "Add the settings\n"})

    def on_terminal(*arguments):
        ours, theirs = pty.openpty()
        command = ["setsid", "--ctty", "--wait", *running.command, "hook", *arguments]
        env = {**os.environ, **project.env}
        code = subprocess.run(command, cwd=project.path, env=env, stdin=theirs, stderr=theirs).returncode
        os.write(theirs, b".")
        shown = os.read(ours, 10_000)
        os.close(ours)
        os.close(theirs)
        return code, b"\x1b[" in shown

    assert on_terminal("commit-msg", ".git/message") == (2, True)
    assert on_terminal("pre-push", "origin", "url") == (UNSERVED, False)
    # git may have failed for want of the terminal.
    assert on_terminal("commit-msg", "missing")[0] == UNSERVED


@pytest.mark.parametrize("env", [{"CI": "true"}, {"JENKINS_URL": "x"}, {"LANG": "C"}])
def test_ci_and_a_caller_with_another_locale_do_without_it(running, env):
    assert before(running, running.repo, env=env).code == UNSERVED


def test_only_its_user_can_reach_it_and_only_for_hooks(running):
    [path] = sockets_in(running.home)
    assert [stat.S_IMODE(place.stat().st_mode) for place in (path, path.parent)] == [0o700, 0o700]
    assert unchecked_call(running) == "served"
    assert unchecked_call(running, arguments=("uninstall",)) == "refused"


@pytest.mark.parametrize("name", SANDBOXES)
def test_a_caller_in_a_sandbox_is_not_served(running, name):
    if not shutil.which(SANDBOXES[name][0]) or running.repo.run(*SANDBOXES[name], "true").code != 0:
        pytest.skip("This user or kernel cannot make that sandbox.")
    assert before(running, running.repo, prefix=SANDBOXES[name]).code == UNSERVED
    assert unchecked_call(running, *SANDBOXES[name]) == "refused"


def test_only_the_process_that_was_checked_can_make_the_call(running):
    assert unchecked_call(running, env={"FROM_ANOTHER_PROCESS": "1"}) == "refused"


def test_a_caller_that_pins_another_runtime_is_not_served(running):
    pin = Path(running.command[4]).with_name("version.lock")
    text = pin.read_text()
    digest = text.partition('sha256 = "')[2][:64]
    pin.write_text(text.replace(digest, digest[:12].ljust(64, "0")))
    code = before(running, running.repo).code
    pin.write_text(text)
    assert code == UNSERVED


def test_a_killed_caller_ends_its_child_and_that_childs_git(running, project, tmp_path):
    script(tmp_path / "slow/git", f"cd {tmp_path}; echo $$ $PPID > draft; mv draft pids; exec sleep 60")
    env = {**os.environ, **project.env, "PATH": f"{tmp_path}/slow:{os.environ['PATH']}"}
    command = [*running.command, "hook", "post-rewrite", "amend"]
    with subprocess.Popen(command, cwd=project.path, env=env, stdin=subprocess.DEVNULL) as caller:
        wait_for((tmp_path / "pids").exists)
        git, child = [psutil.Process(int(pid)) for pid in (tmp_path / "pids").read_text().split()]
        assert child.ppid() == running.process.pid
        # A slow call is not taken for a hung one.
        time.sleep(1.3)
        assert caller.poll() is None
        caller.kill()
    wait_for(lambda: worker.has_ended(git) and worker.has_ended(child), seconds=10)


def test_ctrl_c_lets_the_child_tidy_up_and_the_call_does_not_run_again(running, project, tmp_path):
    slow = f'case "$*" in *--ita-invisible-in-index*) echo >> {tmp_path}/begun; exec sleep 60; esac'
    script(tmp_path / "slow/git", f'{slow}\ntrap "" INT\nexec {shutil.which("git")} "$@"')
    project.stage({"app.py": "total = 1\n", ".git/message": "Add the total\n"})
    env = {**os.environ, **project.env, "PATH": f"{tmp_path}/slow:{os.environ['PATH']}"}
    # A suite that a shell runs in the background would pass on its ignoring of SIGINT.
    command = ["env", "--default-signal=INT", *running.command, "hook", "commit-msg", ".git/message"]
    with subprocess.Popen(command, cwd=project.path, env=env, stderr=subprocess.PIPE, text=True) as caller:
        wait_for((tmp_path / "begun").exists)
        caller.send_signal(signal.SIGINT)
        _, errors = caller.communicate(timeout=30)
    assert (caller.returncode, "Your message is kept" in errors) == (130, True)


def test_a_child_that_hangs_in_a_call_is_ended_and_the_call_runs_by_itself(running, tmp_path):
    stop_once = f"mkdir {tmp_path}/stopped 2>/dev/null && kill -STOP $PPID && echo $PPID > {tmp_path}/pid"
    script(tmp_path / "bin/git", f'{stop_once}\nexec {shutil.which("git")} "$@"')
    prompt = json.dumps({"session_id": "hung", "cwd": str(running.repo.path), "prompt": "Count the modules"})
    command = (running.command[2], "-IS", ".casan/casan-hook.py", "hook", "agent", "claude", "UserPromptSubmit")
    ran = running.repo.run(*command, stdin=prompt, env={"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"})
    assert ran == (0, "", "")
    assert [step["kind"] for step in trace(running.repo)["steps"]] == ["start"]
    wait_for(lambda: not psutil.pid_exists(int((tmp_path / "pid").read_text())), seconds=10)


def test_input_that_comes_slowly_is_read_whole_by_the_caller(running):
    command = (running.command[2], "-IS", ".casan/casan-hook.py", "hook", "agent", "claude", "PreToolUse")
    given = message(running.repo, "git commit --no-verify")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=running.repo.path, env={**os.environ, **running.repo.env}, **pipes) as caller:
        caller.stdin.write(given[:20])
        caller.stdin.flush()
        time.sleep(1.4)
        output, _ = caller.communicate(given[20:])
    assert b"skip-hooks" in output


def test_calls_at_once_are_each_answered_and_recorded(running, project):
    assert before(running, project).code == 0
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda command: before(running, project, command), ["ls", "git commit -n"] * 4))
    # On a crowded machine, a call may give up waiting.
    served = [(place % 2, ran.code) for place, ran in enumerate(answers) if ran.code != UNSERVED]
    assert set(served) == {(0, 0), (1, 2)}
    assert len(served) <= len(trace(project)["steps"]) - 2 <= len(answers)


def test_doctor_shows_it(running):
    assert f"pid {running.process.pid}" in check(running.repo, "worker")["message"]
    assert "CASAN_WORKER is set" in check(running.repo, "worker", env={"CASAN_WORKER": "off"})["message"]


def test_a_hung_worker_is_passed_over_and_loses_its_socket(running):
    """This is the end of the module's worker."""
    [spare] = wait_for(lambda: len(running.process.children()) == 1 and running.process.children())
    spare.send_signal(signal.SIGSTOP)
    [path] = sockets_in(running.home)
    os.utime(path)
    assert before(running, running.repo).code == UNSERVED
    assert path.exists(), "It took a call a moment ago, and may only be busy."
    os.utime(path, (0, 0))
    assert before(running, running.repo).code == UNSERVED
    assert not path.exists()
    wait_for(lambda: worker.has_ended(running.process), seconds=10)


def test_no_module_of_the_worker_reads_the_environment_as_it_is_imported(tmp_path):
    program = (
        "import os, sys\n"
        "def spy(self, name, read=type(os.environ).__getitem__):\n"
        "    frame = sys._getframe(1)\n"
        "    while frame.f_code.co_filename.startswith('<frozen') and 'importlib' not in frame.f_code.co_filename:\n"
        "        frame = frame.f_back\n"
        "    is_ours = 'casan_git' in frame.f_code.co_filename\n"
        "    while frame.f_code.co_name != '<module>':\n"
        "        frame = frame.f_back\n"
        "    if is_ours and frame.f_back:\n"
        "        print(name, frame.f_code.co_filename)\n"
        "    return read(self, name)\n"
        "type(os.environ).__getitem__ = spy\n"
        "from casan_git.launch import warm_up, worker\n"
        "warm_up.import_modules()\n"
        "assert 'sigstore' not in sys.modules\n"
    )
    assert Scratch(tmp_path).run(sys.executable, "-c", program) == (0, "", "")


@pytest.mark.skipif(bool(worker.why_none()), reason="No worker can run here.")
def test_a_call_that_could_not_find_a_worker_for_want_of_a_home_starts_none(monkeypatch):
    claims = []
    monkeypatch.setattr(worker_start, "_claim_start", claims.append)
    monkeypatch.delenv("CASAN_WORKER")
    worker_start.start_worker("", "", {"sha256": ""}, ["hook", "agent"])
    monkeypatch.delenv("HOME")
    worker_start.start_worker("", "", {"sha256": ""}, ["hook", "agent"])
    assert len(claims) == 1
