"""For a client that runs no commands as hooks, but loads JavaScript: casan writes a plugin that runs them."""

import json
import os
from collections.abc import Callable, Mapping

from casan_git.clients.client import TIMEOUT_SECONDS, Client, Json, Stage
from casan_git.clients.hook_command import hook_command
from casan_git.clients.messages import HookMessage, Payload
from casan_git.model.files import read_file


class PluginClient(Client):
    """Its `settings_path` is the plugin. That sends Claude Code's messages, and obeys the default replies."""

    events: Mapping[str, Stage] = {
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before",
        "PostToolUse": "after",
        "PostToolUseFailure": "after",
        "Stop": "stop",
    }

    def plugin_text(self, command_for: Callable[[str], str] | None = None) -> str:
        """`plugin.js`, followed by the file that has this client's name."""
        hooks = {}
        for event, stage in self.events.items():
            command = command_for(event) if command_for else hook_command(self, event)
            hooks[event] = {"command": command, "seconds": TIMEOUT_SECONDS[stage]}
        common = _read_source("plugin.js").replace("HOOKS = {}", f"HOOKS = {json.dumps(hooks, indent=2)}")
        own = _read_source(f"{self.name}.js")
        if command_for and command_for(self.before_tool) != hook_command(self, self.before_tool):
            # Of two plugins with one name, a client loads only one.
            own = own.replace('name: "casan"', 'name: "casan-user"')
        return f"{common}\n{own}"

    def read_message(self, via: str, payload: Payload) -> HookMessage:
        message = super().read_message(via, payload)._replace(attachments=tuple(payload.get("attachments") or ()))
        if payload.has("tokens_in"):
            return message._replace(tokens=(int(payload.get("tokens_in")), int(payload.get("tokens_out"))))
        return message

    def can_replace_result(self, payload: Payload) -> bool:
        return payload.has("tool_response")

    def replacement(self, event: str, result: object, warning: str) -> Json:
        return self.event_output(event, {"updatedToolOutput": result, "additionalContext": warning})


def _read_source(name: str) -> str:
    return read_file(os.path.join(os.path.dirname(__file__), name)).decode().replace("\r\n", "\n")
