"""Cursor. It ignores a question before a tool; its `beforeShellExecution` hook may ask, but in some modes runs on."""

import json
import os
from collections.abc import Mapping

from casan_git.clients import tools
from casan_git.clients.client import TIMEOUT_SECONDS, Client, Json, ManagedFile, Stage
from casan_git.clients.messages import HookMessage, Payload, Withheld
from casan_git.clients.replies import HookOutput
from casan_git.model.calls import ToolCall

_WITHHELD: Mapping[str, Withheld] = {
    "Read": "file",
    "Grep": "search",
    "ReadLints": "other",
    "ListMcpResources": "other",
    "ComputerUse": "other",
}


class Cursor(Client):
    name = "cursor"
    title = "Cursor"

    settings_path = ".cursor/hooks.json"
    events: Mapping[str, Stage] = {
        "beforeSubmitPrompt": "prompt",
        "preToolUse": "before",
        "postToolUse": "after",
        "postToolUseFailure": "after",
        "sessionEnd": "end",
        "stop": "stop",
    }
    required_settings: Mapping[str, object] = {"version": 1}
    project_variables = ("CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR")

    user_hooks_file = "hooks.json"
    managed_file = ManagedFile("hooks.json", linux="/etc/cursor", macos="/Library/Application Support/Cursor")

    home_folder = "~/.cursor"
    trust_step = "In Cursor, trust the workspace."

    permit = '{"permission": "allow"}'
    marker_variables = ("CURSOR_AGENT",)
    uses_editor_terminal = True
    hidden_input_tool = "WriteShellStdin"
    delegating_tools = ("Task",)
    starts_subagent_without_prompt = True

    def handler(self, command: str, stage: Stage) -> Json:
        handler = {"command": command, "timeout": TIMEOUT_SECONDS[stage]}
        if stage == "before":
            handler["failClosed"] = True
        return handler

    def read_message(self, via: str, payload: Payload) -> HookMessage:
        message = super().read_message(via, payload)
        first_root = tools.text_in(payload.get("workspace_roots")).partition("\n")[0]
        return message._replace(
            session=payload.text("conversation_id") or message.session,
            cwd=os.path.abspath(payload.text("cwd") or first_root),
            is_repeated_stop=message.is_repeated_stop or bool(payload.get("loop_count")),
            attachments=_attached_files(payload.get("attachments")),
            tokens=_read_tokens(payload),
        )

    def read_call(self, tool: str, arguments: tools.Arguments, cwd: str) -> ToolCall:
        if tool == "FetchMcpResource" and arguments.get("download_path"):
            # The guard goes by the verbs in such a tool's name, and "fetch" writes no file.
            return ToolCall("mcp", "FetchMcpResource:save", cwd, arguments=json.dumps(arguments, ensure_ascii=False))
        return super().read_call(tool, arguments, cwd)

    def read_result(self, payload: Payload) -> object:
        return tools.decode_object(super().read_result(payload))

    def withheld(self, call: ToolCall, result: object, payload: Payload) -> Withheld | None:
        """Cursor reports only the size of what a tool read."""
        fields = tools.fields_of(result)
        if call.tool == "FetchMcpResource":
            return "other" if fields.get("content_type") == "blob" else "outside"
        if call.tool in _WITHHELD:
            return _WITHHELD[call.tool]
        if call.kind == "fetch" and (not result or "content_length" in fields):
            return "outside"
        if call.kind == "mcp" and (not result or _has_part_without_text(fields.get("content"))):
            return "other"
        return None

    def denial(self, reason: str) -> HookOutput:
        # On exit 2 it shows stdout as it stands, so JSON would be shown raw.
        return HookOutput(stdout=reason, stderr=reason, code=2)

    def refusal(self, stage: Stage, reason: str) -> Json:
        if stage == "stop":
            return {"followup_message": reason}
        return {"continue": False, "user_message": reason}

    def warning(self, event: str, text: str) -> Json:
        return {"additional_context": text}

    def notice(self, text: str) -> HookOutput:
        return HookOutput(stderr=text)


def _attached_files(attachments: object) -> tuple[str, ...]:
    """Cursor lists the project's rules too. They are meant to instruct, and are left out."""
    if not isinstance(attachments, list):
        return ()
    paths = []
    for attachment in map(tools.fields_of, attachments):
        path = tools.text_in(attachment.get("file_path"))
        if path and attachment.get("type") == "file":
            paths.append(path)
    return tuple(paths)


def _read_tokens(payload: Payload) -> tuple[int, int] | None:
    """The count of input includes the cached tokens, which Cursor also lists apart."""
    tokens_in = payload.get("input_tokens")
    tokens_out = payload.get("output_tokens")
    if type(tokens_in) is int and type(tokens_out) is int and min(tokens_in, tokens_out) >= 0:
        return tokens_in, tokens_out
    return None


def _has_part_without_text(content: object) -> bool:
    if not isinstance(content, list):
        return False
    return any(isinstance(part, dict) and part.get("type") != "text" for part in content)


CLIENT = Cursor()
