"""Completion, set up as its help says, at the prompts of real shells and beside their own completion of git."""

import pytest

from casan_git.cli.commands.completion import EXAMPLES
from tests.support.scratch import Scratch
from tests.support.terminal import converse

pytestmark = pytest.mark.integration

START_UP = {
    ".bashrc": ". /usr/share/bash-completion/bash_completion\nPS1='ready> '\n",
    ".zshrc": "autoload -Uz compinit && compinit -u\nPS1='ready> '\n",
    ".config/fish/config.fish": "function fish_prompt; echo -n 'ready> '; end\n",
    ".config/fish/conf.d/.keep": "",
    "change.patch": "",
}
TYPED = {
    "casan time\t": "timeline",
    "casan lab pref\t--back\tli\t": "lab preflight --backend lima",
    "casan show --js\t": "show --json",
    "casan audit --patch cha\t": "audit --patch change.patch",
    "git casan lab pol\trequ\t": "lab policy require",
}


@pytest.fixture(scope="session")
def shells(tools):
    tools.apt("bash-completion", "fish", "zsh")


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_tab_completes_commands_flags_choices_and_files(shells, home, shell):
    user = Scratch(home)
    user.write(START_UP)
    [setting_up] = [line for line in EXAMPLES.splitlines() if f"completion {shell}" in line]
    assert user.run("sh", "-c", setting_up).code == 0
    # What the shell then runs only notes its arguments.
    for name in ("casan", "git-casan"):
        user.write({f"bin/{name}": '#!/bin/sh\necho "$*" >> ~/ran\necho noted\n'})
        (home / "bin" / name).chmod(0o755)
    answers = list(zip(["ready>", *["noted"] * len(TYPED)], [*TYPED, "exit"], strict=True))
    converse(user, [shell, "-i"], answers, {"PATH": f"{home}/bin:/usr/bin:/bin", "TERM": "xterm"})
    assert (home / "ran").read_text().splitlines() == list(TYPED.values())
