"""Writers, each with the project that it starts from and what must hold after it was cut short."""

import os
import shutil
import signal
import sys
import traceback
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from tests.support import adoption
from tests.support.agent import Agent
from tests.support.scratch import Scratch
from tests.support.team import add_remote, govern, note, stored

OWN_HOOK = "#!/bin/sh\n: the project's own hook\n"
OWN_FILES = {"staged.txt": "staged, then edited\n", "untracked.txt": "never added\n"}
_HOOK_ON = "hook.reference-transaction.enabled=true"
_CHANGES = {"os.rename", "os.remove", "os.link", "os.mkdir", "os.rmdir", "os.chmod", "subprocess.Popen"}


class Writer(NamedTuple):
    prepare: Callable
    act: Callable
    """Runs casan in this process."""
    check: Callable
    """What holds once `act` has been run again."""


def _governed(repo):
    govern(repo)
    add_remote(repo)
    repo.git("remote", "set-url", "origin", "../origin.git")
    assert repo.casan("attest").code == repo.casan("push").code == 0
    repo.commit({"app.py": "print(1)\n"}, "Add the app")


def _attested(repo):
    _governed(repo)
    assert repo.casan("attest").code == 0


def _is_attested(repo):
    assert [line.split()[:2] for line in note(repo)] == [["verdict", "PASS"]]


def _is_pushed(repo):
    remote = Scratch(repo.path.parent / "origin.git")
    assert stored(remote) == stored(repo) and note(remote, repo.head) == note(repo)


def _with_own_setup(repo):
    repo.commit({".claude/settings.json": '{"model": "ours"}\n'})
    adoption.script(repo.path / ".git/hooks/commit-msg", OWN_HOOK.split("\n")[1])


def _init(repo):
    return repo.casan("init", "--non-interactive", "--client", "claude")


def _adopted(repo):
    _with_own_setup(repo)
    assert _init(repo).code == 0


def _is_adopted(repo):
    assert repo.casan("verify-harness").code == 0
    assert not list(repo.path.glob(".c*/**/*.tmp"))
    assert repo.casan("uninstall").code == 0
    _is_uninstalled(repo)


def _is_uninstalled(repo):
    assert (repo.path / ".git/hooks/commit-msg").read_text() == OWN_HOOK
    assert os.access(repo.path / ".git/hooks/commit-msg", os.X_OK)
    assert (repo.path / ".claude/settings.json").read_text() == '{"model": "ours"}\n'
    assert not list(repo.path.glob(".c*/**/*.tmp"))


def _turn(repo):
    agent = Agent(repo)
    agent.session = "one"
    answers = [agent.prompt(), agent.before("Bash", command="ls")[0], agent.stop()]
    return max(answers, key=lambda answer: (answer.code, answer.text))


def _has_snapshots(repo):
    assert repo.casan("timeline", "--json").json["snapshots"]


def _wrecked(repo):
    _governed(repo)
    repo.write({**OWN_FILES, "data/big.txt": "0123456789\n" * 3000})
    Agent(repo).prompt()
    (repo.path.parent / "snapshot").write_text(repo.casan("timeline", "--json").json["snapshots"][0]["id"])
    repo.write({"app.py": "broken\n", "data/big.txt": None, "junk/new.txt": "junk\n"})


def _revert(repo):
    return repo.casan("revert", (repo.path.parent / "snapshot").read_text(), "--yes")


def _is_reverted(repo):
    assert (repo.path / "app.py").read_text() == "print(1)\n" and not (repo.path / "junk/new.txt").exists()
    assert (repo.path / "data/big.txt").read_text() == "0123456789\n" * 3000


WRITERS = {
    "post-commit": Writer(_governed, lambda repo: repo.casan("hook", "post-commit"), _is_attested),
    "attest": Writer(_governed, lambda repo: repo.casan("attest"), _is_attested),
    "push": Writer(_attested, lambda repo: repo.casan("push"), _is_pushed),
    "agent": Writer(_governed, _turn, _has_snapshots),
    "init": Writer(_with_own_setup, _init, _is_adopted),
    "uninstall": Writer(_adopted, lambda repo: repo.casan("uninstall"), _is_uninstalled),
    "revert": Writer(_wrecked, _revert, _is_reverted),
}


def prepare(repo, writer):
    """With work of the user's in the index and the working tree."""
    repo.write({"staged.txt": "staged\n"})
    writer.prepare(repo)
    repo.write({"staged.txt": "staged anew\n"})
    repo.git("add", "staged.txt")
    repo.write(OWN_FILES)


def copy_of(repo, folder):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(repo.path.parent, folder, symlinks=True)
    return Scratch(folder / repo.path.name)


def assert_sound(repo):
    checked = repo.run("git", "fsck", "--strict", "--no-dangling", "--no-progress")
    assert (checked.code, checked.text) == (0, "")
    verified = repo.casan("verify", "--no-fetch")
    assert verified.code == 0, verified.text


def assert_recovers(repo, original, writer):
    assert_sound(repo)
    again = writer.act(repo)
    assert again.code == 0 and "casan:" not in again.err, again.text
    writer.check(repo)
    assert_sound(repo)
    assert stored(original).items() <= stored(repo).items()
    assert (repo.path / ".git/index").read_bytes() == (original.path / ".git/index").read_bytes()
    assert {name: (repo.path / name).read_text() for name in OWN_FILES} == OWN_FILES


def in_child(work):
    """The exit code of a fork that does `work` in a process group of its own."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        os.setsid()
        os._exit(work() or 0)
    except BaseException:  # noqa: BLE001
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(99)


def was_killed(repo, writer, point):
    """SIGKILL the writer, and every git of its, as it is about to make its change number `point`."""
    changes = count()

    def watch(event, _):
        if event in _CHANGES and next(changes) == point:
            os.killpg(0, signal.SIGKILL)

    code = in_child(lambda: sys.addaudithook(watch) or writer.act(repo).code)
    assert code in (0, -signal.SIGKILL)
    return code != 0


def die_with_refs_locked(repo, writer, command, first=""):
    """SIGKILL the writer once its `git COMMAND` holds its locks. casan turns hooks off, so a wrapper turns one on."""
    folder = repo.path.parent / "wrapper"
    adoption.script(folder / "reference-transaction", f'[ "$1" = prepared ] || exit 0; {first}kill -KILL 0')
    hooked = f"""[ "$word" = {command} ] && set -- "$@" -c core.hooksPath={folder} -c {_HOOK_ON}"""
    adoption.script(
        folder / "git", f'for word; do shift; {hooked}; set -- "$@" "$word"; done; exec {shutil.which("git")} "$@"'
    )
    wrapped = Scratch(repo.path, {**repo.env, "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"})
    assert in_child(lambda: writer.act(wrapped).code) == -signal.SIGKILL
