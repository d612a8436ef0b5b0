"""What in a client's settings keeps it from running any of casan's hooks. Most clients do not say so."""

import os
import sys
from collections.abc import Iterator
from typing import Any

from casan_git.agent.clients import Client
from casan_git.detect.formats import FormatError, load_json, load_toml
from casan_git.model.errors import CasanError
from casan_git.model.files import read_file

_OVERRIDES = {
    "claude": (".claude/settings.local.json",),
    "codex": (".codex/config.toml",),
    "vscode-copilot": (".github/copilot/settings.local.json", ".github/copilot/settings.json"),
}
"""The project's files that outrank the one with the hooks."""
_HOMES = {
    "claude": ("CLAUDE_CONFIG_DIR", "~/.claude"),
    "codex": ("CODEX_HOME", "~/.codex"),
    "vscode-copilot": ("COPILOT_HOME", "~/.copilot"),
    "gemini": ("", "~/.gemini"),
    "cursor": ("", "~/.cursor"),
}
_SWITCHES = (("disableAllHooks",), True), (("hooksConfig", "enabled"), False), (("features", "hooks"), False)


def user_path(client: Client, *names: str) -> str:
    variable, default = _HOMES[client.name]
    return os.path.join(os.environ.get(variable) or os.path.expanduser(default), *names)


def load(path: str, comments: bool = True) -> dict[str, Any]:
    """Empty if there is no such file."""
    text = read_file(path).decode("utf-8-sig", "replace") if os.path.exists(path) else ""
    try:
        value = load_toml(text) if path.endswith(".toml") else load_json(text if text.strip() else "{}", comments)
    except FormatError as error:
        raise CasanError(f"{path}:{error.line}: {error.reason}.", "Mend it: the client skips the file.") from error
    return value if isinstance(value, dict) else {}


def member(value: Any, *trail: str | int) -> Any:
    try:
        for step in trail:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def without_shell(client: Client) -> Iterator[tuple[str, str]]:
    is_windows = sys.platform == "win32"
    if is_windows and not client.uses_git_bash:
        yield f"On Windows, {client.title} has no POSIX shell for casan's hooks.", "Run it, git and casan in WSL 2."


def switched_off(client: Client, root: str) -> Iterator[tuple[str, str]]:
    """Each cause, with its repair."""
    # A project may list a client that only teammates use.
    yield from without_shell(client) if os.path.isdir(user_path(client)) else ()
    own, user = os.path.join(root, client.settings_path), "config.toml" if client.name == "codex" else "settings.json"
    paths = (*(os.path.join(root, name) for name in _OVERRIDES.get(client.name, ())), own, user_path(client, user))
    layers = {path: load(path, comments=path != own or client.reads_comments) for path in paths}
    for trail, off in _SWITCHES:
        deciding = next((path for path, values in layers.items() if member(values, *trail) is not None), own)
        if member(layers[deciding], *trail) is off:
            yield f"{deciding} turns all hooks off.", f"Remove `{'.'.join(trail)}` there."
    for path, values in layers.items():
        if "casan-hook.py" in str(member(values, "hooksConfig", "disabled")):
            yield f"{path} turns casan's hooks off.", "Run `/hooks enable-all` in the client."
    if client.name == "codex" and (unknown := sorted(set(layers[own]) - {"hooks", "description"})):
        yield f"Codex skips {client.settings_path}, since it has the key {unknown[0]!r}.", "Remove that key."
    if layers[own] and not client.reads_bom and read_file(own).startswith(b"\xef\xbb\xbf"):
        yield f"{client.title} skips {client.settings_path} for its byte order mark.", "Run `casan init --hooks`."
