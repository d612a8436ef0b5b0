"""GitHub Copilot, in VS Code and on its own command line. Both read the same settings."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from casan_git.clients import tools
from casan_git.clients.client import TIMEOUT_SECONDS, Client, Json, ManagedFile, Stage
from casan_git.clients.messages import Outcome, Payload, Withheld
from casan_git.clients.transcripts import ConversationEntry, ResponseUsage
from casan_git.model.calls import ToolCall

if TYPE_CHECKING:
    from casan_git.git.repo import Repo

_RUN_TESTS = "runTests"
_CLI_EXIT_CODE = r"exit code (-?\d+)>\s*$"
_VS_CODE_FAILURES = (
    r"(?m)^Command exited with code [1-9]\d*(?:\s*|\n\n(?:.*\n){0,12}.*)\Z",
    r"(?m)^.{0,8}The terminal process .*(?:terminated with exit code: -?[1-9]|failed to launch)",
    r"\ATask not found: ",
)
"""VS Code adds such a line to the output of a command or a task that failed, and nothing if it succeeded."""
_WITHHELD_BY_VS_CODE: Mapping[str, Withheld] = {
    "read_file": "file",
    "grep_search": "search",
    "semantic_search": "search",
    "github_repo": "outside",
    "github_text_search": "outside",
    "read_page": "outside",
    "get_errors": "other",
}


class Copilot(Client):
    name = "vscode-copilot"
    title = "GitHub Copilot"
    provider = "github"

    settings_path = ".github/hooks/casan.json"
    events: Mapping[str, Stage] = {
        "userPromptSubmitted": "prompt",
        "preToolUse": "before",
        "postToolUse": "after",
        "postToolUseFailure": "after",
        "sessionEnd": "end",
        "agentStop": "stop",
    }
    required_settings: Mapping[str, object] = {"version": 1}
    project_variables = ("CLAUDE_PROJECT_DIR",)

    user_hooks_file = "hooks/casan.json"
    managed_file = ManagedFile(
        "policy.d/casan.json", linux="/etc/github-copilot", macos="/etc/github-copilot", is_shared=False
    )

    home_folder = "~/.copilot"
    home_variable = "COPILOT_HOME"
    overriding_settings = (".github/copilot/settings.local.json", ".github/copilot/settings.json")
    trust_step = "In Copilot, trust the project's root folder."

    can_ask = True
    marker_variables = ("COPILOT_CLI", "COPILOT_AGENT")
    uses_editor_terminal = True
    unfinished_signs = ("is still running after", "running in terminal with ID", "Command timed out after")
    delegating_tools = ("runSubagent", "Task")
    sends_subagent_task_as_prompt = True

    def handler(self, command: str, stage: Stage) -> Json:
        return {"type": "command", "bash": command, "timeoutSec": TIMEOUT_SECONDS[stage]}

    def reasons_for_distrust(self, repo: Repo, command_for: Callable[[str], str]) -> list[str]:
        from casan_git.clients.settings import folder_distrust, load_settings

        # An editor also makes the client's folder, so only this file shows that the command line is used.
        config = load_settings(self.user_path("config.json"))
        if not config:
            return []
        is_trusted = {}
        for settings in (config, load_settings(self.user_path("settings.json"))):
            for folder in settings.get("trustedFolders") or ():
                is_trusted[str(folder)] = True
        return folder_distrust(self, repo.work_tree(), is_trusted)

    def read_call(self, tool: str, arguments: tools.Arguments, cwd: str) -> ToolCall:
        if tool == _RUN_TESTS:
            return ToolCall("shell", tool, cwd, command=_test_command(arguments))
        if tool == "run_task":
            from casan_git.clients.vscode_tasks import task_command

            folder = tools.folder_in(arguments, ("workspaceFolder",), cwd)
            command = task_command(folder, tools.first_text(arguments, ("id",)) or "")
            if command:
                return ToolCall("shell", tool, folder, command=command)
        return super().read_call(tool, arguments, cwd)

    def command_outcome(self, call: ToolCall, result: object) -> Outcome:
        output = tools.text_in(result)
        if call.tool == _RUN_TESTS:
            return _test_run_outcome(output)
        outcome = tools.outcome_by_exit_code(_CLI_EXIT_CODE, output)
        if outcome is not None:
            return outcome
        if any(re.search(failure, output) for failure in _VS_CODE_FAILURES):
            return "failed"
        return super().command_outcome(call, result)

    def withheld(self, call: ToolCall, result: object, payload: Payload) -> Withheld | None:
        """VS Code passes on only plain text, and its reading tools return none. The command line withholds nothing."""
        if _is_from_command_line(payload) or tools.text_in(result).strip():
            return None
        if call.tool in _WITHHELD_BY_VS_CODE:
            return _WITHHELD_BY_VS_CODE[call.tool]
        if call.kind == "fetch":
            return "outside"
        if call.kind in ("read", "mcp"):
            return "other"
        return None

    def read_usage(self, transcript_line: Any) -> ResponseUsage | None:
        if transcript_line["type"] != "session.usage_record":
            return None
        usage = transcript_line["data"]["usage"]
        return ResponseUsage(transcript_line["id"], usage["inputTokens"], usage["outputTokens"])

    def read_conversation(self, transcript_line: Any) -> ConversationEntry | None:
        if transcript_line["type"] not in ("user.message", "assistant.message"):
            return None
        message = transcript_line["data"]
        is_final = transcript_line["type"] == "assistant.message" and not message.get("toolRequests")
        return ConversationEntry(message["content"], is_final)

    def refusal(self, stage: Stage, reason: str) -> Json:
        refusal = super().refusal(stage, reason)
        if stage == "stop":
            return self.event_output("Stop", refusal)
        return refusal

    def warning(self, event: str, text: str) -> Json:
        if event == "userPromptSubmitted":
            event = "UserPromptSubmit"
        return super().warning(event, text)

    def can_replace_result(self, payload: Payload) -> bool:
        return _is_from_command_line(payload)

    def replacement(self, event: str, result: object, warning: str) -> Json:
        """It wants these spellings even where it sent others, as it does to the hooks in Claude Code's settings."""
        fields = Payload(tools.fields_of(result))
        modified = {"resultType": fields.text("result_type"), "textResultForLlm": fields.text("text_result_for_llm")}
        return {"modifiedResult": modified, "additionalContext": warning}

    def event_output(self, event: str, fields: Json) -> Json:
        """VS Code reads the nested object, and the command line reads the top level."""
        return {**super().event_output(event, fields), **fields}


def _is_from_command_line(payload: Payload) -> bool:
    """VS Code has another name for a tool's result."""
    return payload.has("tool_result")


def _test_command(arguments: tools.Arguments) -> str:
    """The tool's call as a command line, which is read like any runner's."""
    import shlex

    words = [_RUN_TESTS, *tools.text_in(arguments.get("files")).splitlines()]
    for name in tools.text_in(arguments.get("testNames")).splitlines():
        words += ["-k", name]
    return shlex.join(words)


def _test_run_outcome(output: str) -> Outcome:
    summary = re.search(r"<summary passed=(\d+) failed=(\d+)", output)
    if summary is None:
        # No test was found, or the run was cancelled.
        return "failed"
    passed, failed = map(int, summary.groups())
    if passed and not failed:
        return "ok"
    return "failed"


CLIENT = Copilot()
