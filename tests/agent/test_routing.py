import json

import pytest

from casan_git.clients import CLIENTS
from tests.support.agent import Agent
from tests.support.team import govern

PATH = CLIENTS["claude"].settings_path


def settings(name="claude", program="casan"):
    return CLIENTS[name].hook_settings(lambda event: f"{program} hook agent {name} {event}")


def routes(repo):
    ran = repo.casan("prompt", "verify", "--json")
    return ran.code, [route["status"] for route in ran.json["clients"]], ran.out


def test_a_client_passes_only_once_it_has_called(repo):
    clients = {name: client for name, client in CLIENTS.items() if client.plugin_text() is None}
    govern(repo, f"clients = {json.dumps(list(clients))}\n")
    starts = {"claude": "\ufeff", "gemini": "// Ours.\n"}
    repo.write({one.settings_path: starts.get(name, "") + json.dumps(settings(name)) for name, one in clients.items()})
    Agent(repo).prompt()
    assert routes(repo)[:2] == (0, ["PASS", *["WARN"] * (len(clients) - 1)])


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({}, "does not send"),
        ({PATH: "{"}, "settings.json:1"),
        ({PATH: json.dumps(settings()).replace('{"hooks": [', '{"matcher": "Read", "hooks": [')}, "does not send"),
        ({PATH: json.dumps(settings(program="true casan"))}, "does not reach casan"),
        ({PATH: json.dumps(settings()), ".claude/settings.local.json": '{"disableAllHooks": true}'}, "all hooks off"),
    ],
)
def test_settings_that_do_not_lead_to_casan_fail(repo, files, said):
    govern(repo, 'clients = ["claude"]\n')
    repo.write(files)
    code, statuses, out = routes(repo)
    assert (code, statuses) == (2, ["FAIL"]) and said in out


@pytest.mark.parametrize(
    ("name", "path", "text", "said"),
    [
        ("codex", ".codex/hooks.json", "\ufeff" + json.dumps(settings("codex")), "byte order mark"),
        ("codex", ".codex/hooks.json", json.dumps({"$schema": "", **settings("codex")}), "$schema"),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n", "features.hooks"),
        ("vscode-copilot", ".github/copilot/settings.local.json", '{"disableAllHooks": true}', "all hooks off"),
        ("gemini", "~/.gemini/settings.json", '{"hooksConfig": {"disabled": ["sh .casan/casan-hook.py"]}}', "enable"),
    ],
)
def test_a_setting_for_which_the_client_skips_the_hooks_fails(repo, home, name, path, text, said):
    govern(repo, f'clients = ["{name}"]\n')
    repo.write({CLIENTS[name].settings_path: json.dumps(settings(name)), path.replace("~", str(home)): text})
    code, _, out = routes(repo)
    assert code == 2 and said in out
