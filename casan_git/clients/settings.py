"""Read a client's settings, and find what in them keeps it from running casan's hooks. Most clients do not say so."""

import codecs
import os
import plistlib
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from xml.parsers.expat import ExpatError

from casan_git.clients.client import Client, Json
from casan_git.clients.managed import system_path
from casan_git.clients.obstacle import Obstacle
from casan_git.detect.formats import FormatError, load_json, load_toml
from casan_git.model.errors import CasanError
from casan_git.model.files import read_file

_USUAL_COMMAND_KEYS = ("command", "bash")
_MANAGED_SIGN = "casan_program"
"""A variable in each command that `casan init --managed` writes."""
_ASK_FOR_MANAGED_HOOKS = "Ask your administrator to deploy the files that `casan init --managed DIR` writes."


def load_settings(path: str, comments: bool = True) -> Json:
    """A JSON, TOML or property list file. Empty if there is no such file."""
    if not os.path.exists(path):
        return {}
    if path.endswith(".plist"):
        settings = _load_property_list(path)
    else:
        settings = _load_text(path, comments)
    return settings if isinstance(settings, dict) else {}


def _load_text(path: str, comments: bool) -> object:
    text = read_file(path).decode("utf-8-sig", "replace")
    try:
        if path.endswith(".toml"):
            return load_toml(text)
        if not text.strip():
            return {}
        return load_json(text, comments)
    except FormatError as error:
        raise CasanError(f"{path}:{error.line}: {error.reason}.", "Fix it: the client skips the file.") from error


def _load_property_list(path: str) -> object:
    try:
        return plistlib.loads(read_file(path))
    except (ValueError, ExpatError) as error:
        raise CasanError(f"{path} is not a property list.", "Ask your administrator to correct it.") from error


def value_at(settings: Any, *keys: str | int) -> Any:
    """The value that these keys lead to, or None."""
    try:
        for key in keys:
            settings = settings[key]
    except (LookupError, TypeError):
        return None
    return settings


def command_in(client: Client, handler: object) -> str | None:
    """The shell command of one handler in this client's settings, if it has one."""
    for key in own_command_keys(client) or _USUAL_COMMAND_KEYS:
        command = value_at(handler, key)
        if command and isinstance(command, str):
            return command
    return None


def own_command_keys(client: Client) -> tuple[str, ...]:
    """The keys under which this client's handler holds a command, other than the usual ones."""
    entry = client.handler("<command>", "before")
    keys = []
    for handler in (entry, *entry.get("hooks", ())):
        for key, value in handler.items():
            if value == "<command>" and key not in _USUAL_COMMAND_KEYS:
                keys.append(key)
    return tuple(keys)


def mentions_casan(value: object) -> bool:
    text = str(value)
    return "casan-hook.py" in text or _MANAGED_SIGN in text


def find_shell_obstacles(client: Client) -> Iterator[Obstacle]:
    is_windows = sys.platform == "win32"
    if is_windows and not client.uses_git_bash:
        cause = f"On Windows, {client.title} has no POSIX shell for casan's hooks."
        yield Obstacle(cause, "Run it, git and casan in WSL 2.")


def find_settings_obstacles(client: Client, root: str) -> Iterator[Obstacle]:
    """Everything in the administrator's, the project's and the user's settings that silences the hooks."""
    # A project may list a client that only teammates use.
    if os.path.isdir(client.user_path()):
        yield from find_shell_obstacles(client)

    managed = _load_managed(client)
    hook_path = os.path.join(root, client.settings_path)
    files = dict(managed)  # The strongest first.
    for name in client.overriding_settings:
        path = os.path.join(root, name)
        files[path] = load_settings(path)
    files[hook_path] = {}
    if client.plugin_text() is None:
        files[hook_path] = load_settings(hook_path, comments=client.reads_comments)
    user_path = client.user_path(client.user_settings_file)
    if user_path not in files:
        files[user_path] = load_settings(user_path)

    yield from _managed_hooks_only(client, managed, client.settings_path)
    yield from _off_switch(client, files, managed)
    yield from client.settings_obstacles(files, files[hook_path])
    if files[hook_path] and not client.reads_bom and read_file(hook_path).startswith(codecs.BOM_UTF8):
        cause = f"{client.title} skips {client.settings_path} for its byte order mark."
        yield Obstacle(cause, "Run `casan init --hooks`.")


def find_user_obstacles(client: Client, hook_path: str, folder: str) -> Iterator[Obstacle]:
    """The same for the hooks in the user's own settings, when the client is started in `folder`."""
    managed = _load_managed(client)
    files = dict(managed)
    for name in (*client.overriding_settings, client.settings_path):
        path = os.path.join(folder, name)
        # The client skips a project's broken file, and so cannot be silenced by it.
        with suppress(CasanError):
            files[path] = load_settings(path)
    files[hook_path] = {}
    if client.plugin_text() is None:
        files[hook_path] = load_settings(hook_path, comments=client.reads_comments)
    user_path = client.user_path(client.user_settings_file)
    files.setdefault(user_path, load_settings(user_path))

    yield from _managed_hooks_only(client, managed, hook_path)
    yield from _off_switch(client, files, managed)
    for cause, fix in client.settings_obstacles(files, files[hook_path]):
        yield Obstacle(cause.replace(f" {client.settings_path}", f" {hook_path}"), fix)


def has_managed_hooks(client: Client) -> bool:
    """Whether an administrator has deployed what `casan init --managed` writes."""
    for path in _managed_paths(client):
        if os.path.isfile(path) and os.access(path, os.R_OK) and _MANAGED_SIGN.encode() in read_file(path):
            return True
    return False


def find_managed_obstacles(client: Client) -> Iterator[Obstacle]:
    """What keeps the administrator's own hooks from seeing every call."""
    managed = _load_managed(client)
    missing = [event for event in client.required_events if not _administrator_calls_casan(managed, event)]
    if missing:
        yield Obstacle(f"Your administrator's settings send no {', '.join(missing)} to casan.", _ASK_FOR_MANAGED_HOOKS)
    yield from _off_switch(client, managed, managed)


def trust_in_doubt(client: Client, root: str, last_call: float) -> str | None:
    """Why an earlier call does not prove that the client still trusts the hooks, or None if it does."""
    if not client.retrusts_changed_hooks:
        return None
    written = os.path.getmtime(os.path.join(root, client.settings_path))
    if written > last_call + 1:
        return f"{client.settings_path} was written after {client.title} last called casan."
    return None


def folder_distrust(client: Client, root: str, is_trusted: Mapping[str, bool]) -> list[str]:
    """For a client that trusts whole folders: the nearest listed folder that holds the project decides."""
    project = os.path.join(root, "")
    holding = []
    for folder in is_trusted:
        if project.startswith(os.path.join(os.path.realpath(folder), "")):
            holding.append(folder)
    if holding and is_trusted[max(holding, key=len)]:
        return []
    return [f"{client.title} does not trust this folder."]


def _managed_paths(client: Client) -> list[str]:
    paths = client.managed_settings()
    file = client.managed_file
    if file is not None:
        windows = file.windows and os.path.join(file.windows, file.name)
        paths.append(system_path(f"{file.linux[1:]}/{file.name}", f"{file.macos[1:]}/{file.name}", windows))
    return paths


def _load_managed(client: Client) -> dict[str, Json]:
    managed = {}
    for path in _managed_paths(client):
        if os.path.isfile(path) and os.access(path, os.R_OK):
            managed[path] = load_settings(path)
    return managed


def _off_switch(client: Client, files: Mapping[str, Json], managed: Mapping[str, Json]) -> Iterator[Obstacle]:
    """The strongest file that sets the switch decides."""
    switch = client.off_switch
    for path, settings in files.items():
        value = value_at(settings, *switch.keys)
        if value is None:
            continue
        if value is switch.value:
            remove = "Ask your administrator to remove" if path in managed else "Remove"
            yield Obstacle(f"{path} turns all hooks off.", f"{remove} `{'.'.join(switch.keys)}` there.")
        return


def _managed_hooks_only(client: Client, managed: Mapping[str, Json], hook_file: str) -> Iterator[Obstacle]:
    if all(_administrator_calls_casan(managed, event) for event in client.required_events):
        return
    for key in client.managed_only_keys:
        paths = [path for path, settings in managed.items() if key in settings]
        if not paths:
            continue
        value = managed[paths[0]][key]
        if value is True or (isinstance(value, list) and "hooks" in value):
            cause = f"{paths[0]} sets `{key}`, so {client.title} ignores casan's hooks in {hook_file}."
            yield Obstacle(cause, _ASK_FOR_MANAGED_HOOKS)


def _administrator_calls_casan(managed: Mapping[str, Json], event: str) -> bool:
    return any(mentions_casan(value_at(settings, "hooks", event)) for settings in managed.values())
