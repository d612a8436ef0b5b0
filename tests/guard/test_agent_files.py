"""G2 and the guard know the same files."""

import json
import tempfile

import pytest

from casan_git.model.calls import Edit, ToolCall

HOOK = {"hooks": [{"type": "command", "command": "./check.sh"}]}
HOOKS = json.dumps({"hooks": {"PreToolUse": [HOOK]}})
SERVERS = json.dumps({"mcpServers": {"a": {"command": "node", "args": ["a.js"]}}})
PROJECT_FILES = {
    **dict.fromkeys((".factory/settings.json", ".factory/hooks.json", ".windsurf/hooks.json"), HOOKS),
    ".agents/hooks.json": HOOKS,
    **dict.fromkeys((".augment/settings.json", ".agents/plugins/a/hooks/hooks.json", ".kiro/agents/a.json"), HOOKS),
    **dict.fromkeys((".mcp.json", ".cursor/mcp.json", ".roo/mcp.json", ".kiro/settings/mcp.json"), SERVERS),
    **dict.fromkeys((".vscode/mcp.json", ".amazonq/mcp.json", "opencode.json", ".zed/settings.json"), SERVERS),
    **dict.fromkeys((".opencode/plugins/a.ts", ".amp/plugins/a.ts", ".clinerules/hooks/PreToolUse"), "run()\n"),
    ".aider.conf.yml": "lint-cmd: ./check.sh\nauto-lint: true\n",
}
OTHER_FILES = (
    "~/.factory/settings.json",
    "~/.factory/hooks.json",
    "~/.codeium/windsurf/mcp_config.json",
    "~/.config/opencode/opencode.json",
    "~/.config/goose/config.yaml",
    "~/.gemini/config/hooks.json",
    "~/Library/Application Support/Claude/claude_desktop_config.json",
    "/etc/windsurf/hooks.json",
)


def write(path, text):
    return ToolCall("write", "Write", "", edits=(Edit(path, None, text),))


@pytest.mark.parametrize(("path", "text"), PROJECT_FILES.items(), ids=list(PROJECT_FILES))
def test_a_readable_write_is_left_to_g2_and_any_other_change_is_asked_about(judge, project, path, text):
    assert judge(write(path, text))[:2] == ("ask", "G2")
    assert judge(f"rm -f {path}").action == "allow"
    project.commit({path: text})
    for command in (f"cp /tmp/other {path}", f"sed -i s/a/b/ {path}", f"rm {path}", f"mv {path} /tmp/off"):
        assert judge(command)[:2] == ("ask", "agent-extensions"), command
    assert judge(f"cat {path}").action == "allow"


@pytest.mark.parametrize("path", OTHER_FILES)
def test_any_change_outside_the_project_is_asked_about(judge, home, path):
    assert judge(write(path.replace("~", str(home)), "{}")).action == "ask"


def test_a_hook_is_not_taken_away_unasked(judge, project):
    path = ".factory/settings.json"
    project.commit({path: HOOKS, ".next/cache/a.json": "{}"})
    assert judge(write(path, json.dumps({**json.loads(HOOKS), "theme": "dark"}))).action == "allow"
    for call in (write(path, "{}"), write(path, HOOKS[:-1]), "rm -r .factory", "rm .factory/*", f": > {path}"):
        assert judge(call).rule == "agent-extensions"
    assert judge("rm -rf .next").action == "allow"


def test_a_project_can_allow_it_but_not_for_casans_own_hooks(judge):
    settings = b"allow:\n  - rules: [agent-extensions]\n    reason: We generate these files.\n"
    assert judge("cp a.json .factory/settings.json", settings=settings).action == "allow"
    assert judge("cp a.json .cursor/hooks.json", settings=settings).action == "deny"


def test_a_clients_folder_in_a_scratch_folder_may_be_deleted(judge, project, monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        assert judge(f"cd {folder} && rm -rf .claude .codex/hooks.json").reason == ""
        assert judge(f"rm -rf {folder}/.casan").action == "deny"
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", f"{folder}/.claude")
        assert judge(f"rm -rf {folder}/.claude").action == "deny"
        project.git("worktree", "add", "-q", f"{folder}/side")
        assert judge(f"rm -rf {folder}/side/.claude").action == "deny"
