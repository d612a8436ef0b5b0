"""OpenAI's Codex. It runs a call that a hook asks about, and refuses an answer with keys that it does not know."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from casan_git.clients import tools
from casan_git.clients.client import Client, Json, ManagedFile, OffSwitch
from casan_git.clients.messages import Payload
from casan_git.clients.obstacle import Obstacle
from casan_git.clients.transcripts import ResponseUsage
from casan_git.model.calls import ToolCall

if TYPE_CHECKING:
    from casan_git.git.repo import Repo


class Codex(Client):
    name = "codex"
    title = "Codex"
    is_default = True
    provider = "openai"

    settings_path = ".codex/hooks.json"

    user_hooks_file = "hooks.json"
    user_trust_step = "In Codex, open /hooks and trust casan's hooks. Until you do, it skips them."
    managed_file = ManagedFile(
        "requirements.toml", linux="/etc/codex", macos="/etc/codex", settings={"features": {"hooks": True}}
    )

    home_folder = "~/.codex"
    home_variable = "CODEX_HOME"
    user_settings_file = "config.toml"
    overriding_settings = (".codex/config.toml",)
    off_switch = OffSwitch(("features", "hooks"), value=False)
    managed_only_keys = ("allow_managed_hooks_only",)
    trust_step = "In Codex, trust the project, then open /hooks and trust casan's hooks."
    retrusts_changed_hooks = True

    marker_variables = ("CODEX_THREAD_ID",)
    sends_mentioned_files = False
    unfinished_signs = ("Process running with session ID",)
    unhooked_output_signs = (b"Process running with session ID", b'"Script ')
    """In code mode, the model gets whatever its script prints of a running command."""

    def managed_settings(self) -> list[str]:
        from casan_git.clients.managed import system_path

        return [system_path("etc/codex/requirements.toml"), system_path("etc/codex/managed_config.toml")]

    def settings_obstacles(self, files: Mapping[str, Json], hook_file: Json) -> list[Obstacle]:
        unknown_keys = sorted(set(hook_file) - {"hooks", "description"})
        if not unknown_keys:
            return []
        cause = f"Codex skips {self.settings_path}, since it has the key {unknown_keys[0]!r}."
        return [Obstacle(cause, "Remove that key.")]

    def reasons_for_distrust(self, repo: Repo, command_for: Callable[[str], str]) -> list[str]:
        from casan_git.clients.settings import load_settings, value_at

        if not self.is_used_here():
            return []
        # In a linked worktree, Codex takes the hooks and their trust from the main one.
        root = repo.work_tree()
        if os.path.basename(repo.common_dir) == ".git":
            root = os.path.dirname(repo.common_dir)
        config = load_settings(self.user_path(self.user_settings_file))
        untrusted = self._untrusted_events(config, os.path.join(root, self.settings_path), command_for)
        levels = [value_at(config, "projects", folder, "trust_level") for folder in (root, repo.work_tree())]
        if "trusted" not in levels:
            return ["Codex does not trust this project."]
        if untrusted:
            return [f"Codex has not been told to trust casan's hooks for {', '.join(untrusted)}."]
        return []

    def reasons_for_user_distrust(self, hook_path: str, command_for: Callable[[str], str]) -> list[str]:
        from casan_git.clients.settings import load_settings

        config = load_settings(self.user_path(self.user_settings_file))
        if self._untrusted_events(config, hook_path, command_for):
            return ["Codex skips casan's hooks, since it has not been told to trust them all."]
        return []

    def _untrusted_events(self, config: Json, hook_path: str, command_for: Callable[[str], str]) -> list[str]:
        """Codex records its trust in a hook under the file, the event and the hook's position."""
        from casan_git.clients.settings import load_settings, value_at

        hooks = load_settings(hook_path).get("hooks")
        untrusted = []
        for event in self.events:
            entries = value_at(hooks, event) or ()
            commands = [value_at(entry, "hooks", 0, "command") for entry in entries]
            position = 0
            if command_for(event) in commands:
                position = commands.index(command_for(event))
            snake_case = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
            state = value_at(config, "hooks", "state", f"{hook_path}:{snake_case}:{position}:0")
            if not value_at(state, "trusted_hash") or value_at(state, "enabled") is False:
                untrusted.append(event)
        return untrusted

    def read_call(self, tool: str, arguments: tools.Arguments, cwd: str) -> ToolCall:
        # Codex puts a tool's namespace before its name, with nothing between.
        kind = tools.common_kind(tool.lower().removeprefix("collaboration"))
        return tools.read_call(kind, tool, arguments, cwd)

    def can_replace_result(self, payload: Payload) -> bool:
        """Only by a refusal. After `continue: false`, a script in code mode still gets the tool's own result."""
        return True

    def read_unhooked_output(self, transcript_line: Any) -> str | None:
        item = transcript_line["payload"]
        if item["type"] not in ("function_call_output", "custom_tool_call_output"):
            return None
        return tools.text_in(item["output"])

    def read_usage(self, transcript_line: Any) -> ResponseUsage:
        counts = transcript_line["payload"]["info"]
        last = counts["last_token_usage"]
        return ResponseUsage(counts["total_token_usage"], last["input_tokens"], last["output_tokens"])


CLIENT = Codex()
