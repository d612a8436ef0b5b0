"""OpenCode. It loads casan's plugin, whose own part is opencode.js."""

import os
from collections.abc import Mapping

from casan_git.clients import tools
from casan_git.clients.client import Json
from casan_git.clients.messages import Payload
from casan_git.clients.obstacle import Obstacle
from casan_git.clients.plugins import PluginClient
from casan_git.model.calls import ToolKind

_OFF_SWITCHES = ("OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG")


class OpenCode(PluginClient):
    name = "opencode"
    title = "OpenCode"

    settings_path = ".opencode/plugins/casan.js"
    home_folder = "~/.config/opencode"
    # Of two plugins with one name, only the project's might be loaded.
    user_hooks_file = "plugins/casan-user.js"
    user_settings_file = "opencode.json"
    trust_step = "Start OpenCode in the project, without --pure."

    argument_names: Mapping[str, Mapping[str, tools.ArgumentName]] = {
        "apply_patch": {"patchText": "command"},
        "edit": {"filePath": "file_path", "oldString": "old_string", "newString": "new_string"},
        "write": {"filePath": "file_path"},
        "grep": {"include": "glob"},
    }
    tool_kinds: Mapping[str, ToolKind] = {
        "codesearch": "fetch",
        "invalid": "other",
        "plan_enter": "other",
        "plan_exit": "other",
        "question": "other",
    }

    marker_variables = ("OPENCODE",)

    def user_path(self, *names: str) -> str:
        if os.environ.get("XDG_CONFIG_HOME"):
            return os.path.join(os.environ["XDG_CONFIG_HOME"], "opencode", *names)
        return super().user_path(*names)

    def settings_obstacles(self, files: Mapping[str, Json], hook_file: Json) -> list[Obstacle]:
        obstacles = []
        for variable in _OFF_SWITCHES:
            if os.environ.get(variable, "").lower() in ("1", "true"):
                obstacles.append(Obstacle(f"{variable} keeps OpenCode from loading casan's plugin.", "Unset it."))
        return obstacles

    def is_unfinished(self, result: object, payload: Payload) -> bool:
        """A command that timed out or was stopped has no exit code."""
        return tools.fields_of(result).get("exitCode") is None


CLIENT = OpenCode()
