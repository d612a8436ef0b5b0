"""The messages in `payloads/` were captured from the real clients. Cursor's and VS Code's follow their manuals."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from casan_git.clients import CLIENTS
from casan_git.clients.patches import read_patch
from casan_git.clients.payloads import read_message
from casan_git.model.calls import Edit
from casan_git.model.errors import CasanError

CAPTURED = {path.stem: json.loads(path.read_text()) for path in (Path(__file__).parent / "payloads").iterdir()}
VIA = {"copilot": "vscode-copilot", "copilot-pascalcase": "claude"}
PATCHED = (Edit("new.txt", None, "one\n"), Edit("README.md", "hello\n", "goodbye\n"))


def read(via, event, payload):
    return read_message(via, event, CLIENTS[via].events[event], json.dumps(payload).encode())


def captured(source, name):
    return read(VIA.get(source, source), name.partition("-")[0], CAPTURED[source][name])


@pytest.mark.parametrize("source", CAPTURED)
def test_every_message_is_read_and_its_sender_known(source):
    for name in CAPTURED[source]:
        message = captured(source, name)
        assert message.client == ("vscode-copilot" if "copilot" in source else source), name
        assert message.session and message.cwd.startswith("/repo")
        assert message.is_from_subagent == ("in-subagent" in name)
        assert message.is_repeated_stop == ("active" in name)
        if message.result:
            hidden = source == "codex" and message.call.kind == "shell"
            assert message.result.outcome == ("unknown" if hidden else "failed" if "failing" in name else "ok"), name


@pytest.mark.parametrize(
    ("source", "name", "kind", "field", "value"),
    [
        ("claude", "PreToolUse-Bash", "shell", "command", "cat README.md"),
        ("claude", "PreToolUse-Read", "read", "paths", ("/repo/README.md",)),
        ("claude", "PreToolUse-Edit", "write", "edits", (Edit("/repo/README.md", "hello", "goodbye"),)),
        ("claude", "PreToolUse-mcp__stub__echo", "mcp", "arguments", '{"text": "hi"}'),
        ("codex", "PreToolUse-apply_patch", "write", "edits", PATCHED),
        ("copilot", "preToolUse-apply_patch", "write", "edits", PATCHED),
        ("copilot", "preToolUse-stub-echo", "mcp", "tool", "stub-echo"),
        ("copilot-pascalcase", "PreToolUse-Write", "write", "edits", (Edit("/repo/new.txt", None, "one\n"),)),
        ("gemini", "BeforeTool-write_file", "write", "edits", (Edit("new.txt", None, "one\n"),)),
        ("gemini", "BeforeTool-mcp_stub_echo", "mcp", "tool", "mcp_stub_echo"),
        ("qwen", "PreToolUse-edit", "write", "edits", (Edit("/repo/README.md", "hello", "goodbye"),)),
        ("qwen", "PreToolUse-read_file", "read", "paths", ("/repo/README.md",)),
        ("opencode", "PreToolUse-edit", "write", "edits", (Edit("/repo/settings.ini", "port=1", "port=2"),)),
        ("opencode", "PreToolUse-write", "write", "edits", (Edit("/repo/new.txt", None, "one\n"),)),
        ("opencode", "PreToolUse-read", "read", "paths", ("/repo/settings.ini",)),
        ("cline", "PreToolUse-editor", "write", "edits", (Edit("/repo/settings.ini", "port=1", "port=2"),)),
        ("cline", "PreToolUse-read_files", "read", "paths", ("/repo/settings.ini",)),
        ("cline", "PreToolUse-run_commands", "shell", "command", "cat page.txt; ls no-such-file"),
    ],
)
def test_each_clients_tools_become_one_kind_of_call(source, name, kind, field, value):
    call = captured(source, name).call
    assert (call.kind, getattr(call, field)) == (kind, value)


def test_cursor_is_known_through_claudes_settings_and_behind_byte_order_marks():
    payload = {"cursor_version": "2", "conversation_id": "c", "workspace_roots": ["/repo"], "tool_name": "Delete"}
    raw = ("\ufeff\ufeff" + json.dumps({**payload, "tool_input": {"path": "a.py"}})).encode()
    message = read_message("claude", "PreToolUse", "before", raw)
    assert (message.client, message.call.cwd, message.call.edits) == ("cursor", "/repo", (Edit("a.py", None, None),))


def test_vs_code_replaces_in_several_files_at_once():
    parts = [{"filePath": name, "oldString": "a", "newString": "b"} for name in ("x.py", "y.py")]
    payload = {"sessionId": "s", "tool_name": "multi_replace_string_in_file", "tool_input": {"replacements": parts}}
    assert read("vscode-copilot", "preToolUse", payload).call.edits == (Edit("x.py", "a", "b"), Edit("y.py", "a", "b"))


def test_a_shell_call_runs_in_the_folder_that_it_names():
    payload = {"cwd": "/repo", "tool_name": "run_shell_command", "tool_input": {"command": "ls", "dir_path": "src"}}
    assert read("gemini", "BeforeTool", payload).call.cwd == "/repo/src"


def test_a_patch_may_move_and_delete_files():
    lines = [
        "*** Update File: a",
        "*** Move to: b",
        "@@ def f",
        " x",
        "-y",
        "+z",
        "*** Delete File: c",
        "*** End Patch",
    ]
    edits = [Edit("a", None, None), Edit("b", "x\ny\n", "x\nz\n", moved_from="a"), Edit("c", None, None)]
    assert list(read_patch("\r\n".join(["*** Begin Patch", *lines]))) == edits


@given(st.lists(st.text(st.characters(exclude_characters="\r\n")), min_size=1))
def test_no_added_line_of_a_patch_is_lost(lines):
    text = "*** Begin Patch\n*** Add File: a\n" + "".join(f"+{line}\n" for line in lines) + "*** End Patch\n"
    assert list(read_patch(text)) == [Edit("a", None, "".join(line + "\n" for line in lines))]


@pytest.mark.parametrize(("tool", "arguments"), [("Bash", {}), ("Bash", {"command": 7}), ("Write", {"content": "x"})])
def test_a_call_that_does_not_say_what_it_does_is_refused(tool, arguments):
    with pytest.raises(CasanError):
        read("claude", "PreToolUse", {"tool_name": tool, "tool_input": arguments})


def call_of(tool, **arguments):
    return read("vscode-copilot", "preToolUse", {"cwd": "/repo", "tool_name": tool, "tool_input": arguments}).call


def test_only_a_tool_that_is_known_to_be_harmless_goes_unjudged():
    calls = [
        ("vscode-copilot", "sql"),
        ("codex", "collaborationsend_message"),
        ("claude", "Artifact"),
        ("vscode-copilot", "run_vscode_command"),
        ("claude", "Monitor"),
    ]
    kinds = [CLIENTS[client].read_call(tool, {}, "/repo").kind for client, tool in calls]
    assert kinds == ["other", "other", "mcp", "mcp", "fetch"]


def test_a_task_of_vs_code_is_a_command():
    task = {"label": "Tidy", "type": "shell", "command": "git", "args": ["clean", "-fd", "a b"]}
    assert call_of("create_and_run_task", task=task).command == "git clean -fd 'a b'"


@pytest.mark.parametrize(
    ("arguments", "paths"),
    [
        ({"glob": "**/.env*"}, (".env*",)),
        ({"dir_path": "config", "include_pattern": ".env"}, ("config", "config/.env")),
        ({"includePattern": "src/**"}, ()),
        ({"path": "src", "glob": "*.py"}, ("src",)),
        ({"glob": "!.env"}, ()),
    ],
)
def test_a_search_reads_the_files_that_its_filter_names(arguments, paths):
    assert call_of("grep_search", pattern="KEY", **arguments).paths == paths


@pytest.mark.parametrize(("code", "outcome"), [(0, "ok"), (2, "failed"), (None, "unknown")])
def test_cursors_output_is_read_as_the_model_gets_it(code, outcome):
    output = json.dumps({"exitCode": code, "stdout": 'one\n\u200btwo "exitCode": 0'})
    payload = {"cursor_version": "2", "tool_name": "Shell", "tool_input": {"command": "ls"}, "tool_output": output}
    message = read("cursor", "postToolUse", payload)
    assert (message.result.outcome, message.result.output) == (outcome, 'one\n\u200btwo "exitCode": 0')
