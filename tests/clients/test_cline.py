"""Cline's tools accept many shapes of input, and the guard must see through each."""

import json

import pytest

from casan_git.clients import CLIENTS
from casan_git.clients.settings import find_settings_obstacles
from casan_git.model.calls import Edit
from casan_git.model.errors import CasanError
from tests.clients.test_payloads import read
from tests.support.agent import hook
from tests.support.scratch import Scratch
from tests.support.team import govern

BYPASS = "git commit --no-verify"


def call_of(tool, arguments):
    return read("cline", "PreToolUse", {"cwd": "/repo", "tool_name": tool, "tool_input": arguments}).call


@pytest.mark.parametrize(
    "arguments",
    [
        BYPASS,
        [BYPASS],
        {"cmd": BYPASS},
        {"command": BYPASS},
        {"commands": BYPASS},
        {"commands": [{"command": "git", "args": ["commit", "--no-verify"]}]},
        [{"command": "git", "args": ["commit", "--no-verify"]}],
    ],
)
def test_a_command_is_found_in_each_shape(arguments):
    assert call_of("run_commands", arguments).command == BYPASS


@pytest.mark.parametrize(
    ("commands", "code"),
    [(["ls", "pwd"], 0), (["cat <<END", BYPASS], 2), (["cd /tmp", "echo > .casan/config.toml"], 2)],
)
def test_commands_of_one_call_are_judged_each_on_its_own(repo, commands, code):
    govern(repo)
    payload = {"session_id": "s", "cwd": str(repo.path), "tool_name": "run_commands"}
    assert hook(repo, "cline", "PreToolUse", {**payload, "tool_input": {"commands": commands}}).code == code


@pytest.mark.parametrize(
    "arguments", ["a", ["a"], {"path": "a"}, {"files": "a"}, {"files": [{"filePath": "a"}]}, {"file_paths": ["a"]}]
)
def test_a_file_that_is_read_is_found_in_each_shape(arguments):
    assert call_of("read_files", arguments).paths == ("a",)


def test_the_editor_creates_a_file_unless_it_is_told_where_to_insert():
    assert call_of("editor", {"path": "a", "new_text": "x"}).edits == (Edit("a", None, "x"),)
    assert call_of("editor", {"path": "a", "new_text": "x", "insert_line": 1}).edits == (Edit("a", "", "x"),)


@pytest.mark.parametrize(("tool", "arguments"), [("run_commands", {"commands": []}), ("editor", {"new_text": "x"})])
def test_a_call_that_does_not_say_what_it_does_is_refused(tool, arguments):
    with pytest.raises(CasanError):
        call_of(tool, arguments)


@pytest.mark.parametrize(("plugin", "count"), [("casan.js", 1), ("other.js", 0)])
def test_only_disabling_casans_own_plugin_is_an_obstacle(repo, home, plugin, count):
    settings = {"disabledPlugins": [str(repo.path / ".cline/plugins" / plugin)]}
    Scratch(home).write({".cline/data/settings/global-settings.json": json.dumps(settings)})
    assert len(list(find_settings_obstacles(CLIENTS["cline"], str(repo.path)))) == count
