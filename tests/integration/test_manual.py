"""The shell blocks of the README and of Getting started, run as they are written, by a user with an empty HOME."""

import json
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.support.scratch import ROOT, Scratch
from tests.support.terminal import converse
from tests.test_docs import blocks

pytestmark = [pytest.mark.integration, pytest.mark.usefixtures("loopback")]

NOBODY, PHRASE = "65534", "correct horse battery"
ADOPTING = [("runtime", ""), ("clients", ""), ("[y/N]", "y"), ("passphrase for", PHRASE), ("Once more", PHRASE)]
IDENTITY = "git config --global user.name {0} && git config --global user.email {0}@example.invalid"


class User:
    """Has no privileges, and only Debian's programs. pip finds the locked wheels where it would ask an index."""

    def __init__(self, machine, name):
        self.home = machine / name
        env = {"HOME": self.home, "PATH": f"{machine}/first/.local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}
        env |= {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": machine / "wheels", "PIP_COMPILE": 0, "NO_COLOR": 1}
        self._shell = ["setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups", "env", "-i"]
        self._shell += [*(f"{key}={value}" for key, value in env.items()), "bash", "-ec"]
        self.run(f"mkdir {name}", start=machine)

    def run(self, script, folder="", start=None, stdin=None):
        ran = Scratch(start or self.home / folder).run(*self._shell, script, stdin=stdin)
        assert ran.code == 0, f"{script}\n{ran.text}"
        return ran.text

    def follow(self, block, folder, answers=()):
        """At a terminal. The answers are for the first line, and a line may fail only where its comment says so."""
        screen = ""
        for line in block.splitlines():
            ran = converse(Scratch(self.home / folder), [*self._shell, line], () if screen else answers)
            assert bool(ran.code) == ("# fails" in line), f"{line}\n{ran.out}"
            screen += f"$ {line}\n{ran.out}"
        return screen


@pytest.fixture(scope="session")
def locked_wheels(tools):
    tools.apt("make", "man-db", "pipx", "python3-pip", "python3-venv")
    return tools.locked_wheels("/usr/bin/python3")


@pytest.fixture
def user(locked_wheels, source_repository):
    # pytest's own folders, and perhaps the checkout, are closed to other users.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        machine = Path(folder)
        shutil.chown(machine, int(NOBODY))
        shutil.copytree(locked_wheels, machine / "wheels")
        source_repository.git("bundle", "create", machine / "casan-git.bundle", "HEAD", "main")
        first = User(machine, "first")
        first.run("git clone -q ../casan-git.bundle ../casan-git")
        yield first


def play_agent(user):
    """One turn, through the commands that init put into Claude Code's settings."""
    project = user.home / "project"
    hooks = json.loads((project / ".claude/settings.json").read_text())["hooks"]

    def send(event, **fields):
        payload = json.dumps({"session_id": "first", "cwd": str(project), "hook_event_name": event, **fields})
        user.run(hooks[event][0]["hooks"][0]["command"], "project", stdin=payload)

    send("UserPromptSubmit", prompt="Add a greeting")
    for number, command in enumerate(
        ("echo 'GREETING = 1' > app.py", "git add app.py && git commit -m 'Add a greeting'")
    ):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"call-{number}"}
        send("PreToolUse", **call)
        send("PostToolUse", tool_response=user.run(command, "project"), **call)
    send("Stop")


def test_the_readmes_demo(user):
    *_, trying = blocks(ROOT / "README.md", "sh")
    assert "2 commits may merge" in user.run(trying.replace("make test\n", ""), "../casan-git")


def test_the_readmes_installation_and_then_getting_started(user):
    installing, adopting, *_ = blocks(ROOT / "README.md", "sh")
    user.run(installing, "../casan-git")
    assert "casan" in (user.home / ".claude/settings.json").read_text()
    user.run("git init -q -b main your-project && cd your-project && echo '# Project' > README.md && git add .")
    user.run("git -c user.name=A -c user.email=a@example.invalid commit -qm 'Start the project'", "your-project")
    assert user.run(adopting).count("\nReady.") == 1
    user.run("casan uninstall --user")
    assert "casan help" in user.run("MANPATH=$(echo ~/.local/pipx/venvs/casan-git/share/man) git casan --help")

    adopt, block, waive, agent, gate, review, upgrade, leave = blocks("getting-started.md", "sh")
    user.run(f"{IDENTITY.format('first')} && git clone -q --bare your-project ../hub && git clone -q ../hub project")
    user.follow(adopt, "project", ADOPTING)
    [fingerprint] = re.findall(r"casan waive (\w{8})", user.follow(block, "project"))
    assert "WAIVED" in user.follow(waive.replace("FINGERPRINT", fingerprint), "project", [("Passphrase", PHRASE)])
    play_agent(user)
    assert "\ncertified" in user.follow(agent, "project")
    assert "2 commits may merge" in user.follow(gate, "project")

    teammate = User(user.home.parent, "second")
    teammate.run(f"{IDENTITY.format('second')} && git clone -q ../hub project")
    assert "evidence certified" in teammate.follow(review, "project")

    user.run("""echo '__version__ = "99.0"' >> .local/pipx/venvs/casan-git/lib/*/site-packages/casan_git/__init__.py""")
    upgraded = user.follow(upgrade, "project")
    assert "managed, casan 99.0" in upgraded and "not yet in force" not in upgraded
    assert "commit this" in user.follow(leave, "project")
    assert not (user.home / "project/.git/hooks/commit-msg").exists()
