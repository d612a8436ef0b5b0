"""Whether each enabled client really routes its prompts and tool calls through casan."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from casan_git.agent.liveness import last_calls
from casan_git.clients import CLIENTS
from casan_git.clients.client import TIMEOUT_SECONDS, Client
from casan_git.clients.hook_command import hook_command
from casan_git.clients.payloads import NO_TOOL
from casan_git.clients.settings import command_in, find_settings_obstacles, load_settings, trust_in_doubt, value_at
from casan_git.detect.redact import redact
from casan_git.git.repo import Repo
from casan_git.model.errors import CasanError
from casan_git.model.files import read_file
from casan_git.model.times import iso
from casan_git.policy.active import head_policy

_NEVER_CALLED = (
    "The hooks work, but the client has never called them. Start it in this folder, and trust them if asked."
)
_MATCH_ALL = (None, "", "*", ".*")


class Route(NamedTuple):
    client: str
    status: Literal["PASS", "WARN", "FAIL"]
    detail: str


def check_routes(repo: Repo) -> list[Route]:
    policy = head_policy(repo)
    if not policy.config.clients:
        raise CasanError("The policy in force enables no client.", "Run `casan init --client NAME`, and commit.")
    checked = []
    for name in policy.config.clients:
        route = _check_route(repo, CLIENTS[name], policy.config.enforcing)
        checked.append(route._replace(detail=redact(route.detail, policy.scanner)))
    return checked


def _check_route(repo: Repo, client: Client, enforcing: bool) -> Route:
    fault = _find_fault(repo.work_tree(), client)
    if fault:
        return Route(client.name, "FAIL", fault)
    calls = last_calls(repo.state(), client.name)
    if not calls:
        return Route(client.name, "WARN", _NEVER_CALLED)
    if "prompt" not in calls:
        return Route(client.name, "WARN", "Its tool calls arrive, but no prompt has. Restart the client.")
    last_call = max(calls.values())
    doubt = trust_in_doubt(client, repo.work_tree(), last_call)
    if doubt:
        return Route(client.name, "WARN", f"{doubt} Trust the hooks again if /hooks asks, and send a prompt.")
    detail = f"Last called at {iso(last_call)}."
    if not enforcing:
        return Route(client.name, "WARN", f"{detail} It only observes.")
    unhooked = _find_unhooked(client, _find_commands(repo.work_tree(), client), client.events)
    if unhooked:
        return Route(client.name, "WARN", f"A secret in a failed call's output reaches the model. {unhooked}")
    return Route(client.name, "PASS", detail)


def _find_fault(root: str, client: Client) -> str | None:
    """The first reason why the client's calls would not reach casan, with its fix."""
    try:
        obstacle = next(find_settings_obstacles(client, root), None)
    except CasanError as error:
        return f"{error.cause} {error.fix}"
    if obstacle:
        return f"{obstacle.cause} {obstacle.fix}"

    commands = _find_commands(root, client)
    unhooked = _find_unhooked(client, commands, client.required_events)
    if unhooked:
        return unhooked
    fault = probe_hook(root, client, commands[client.before_tool])
    return f"{fault} Run `casan doctor`." if fault else None


def _find_commands(root: str, client: Client) -> dict[str, str]:
    """casan's command for each event that has one."""
    path = os.path.join(root, client.settings_path)
    plugin = client.plugin_text()
    if plugin is not None:
        if not os.path.isfile(path) or read_file(path).replace(b"\r\n", b"\n") != plugin.encode():
            return {}
        return {event: hook_command(client, event) for event in client.events}
    hooks = load_settings(path).get("hooks")
    commands = {}
    for event in client.events:
        for command in _effective_commands(client, value_at(hooks, event)):
            if "casan" in command and f"{client.name} {event}" in command:
                commands[event] = command
                break
    return commands


def _find_unhooked(client: Client, commands: Mapping[str, str], events: Iterable[str]) -> str | None:
    missing = [event for event in events if event not in commands]
    if missing:
        return f"{client.settings_path} does not send every {', '.join(missing)} to casan. Run `casan init --hooks`."
    return None


def _effective_commands(client: Client, entries: object) -> Iterator[str]:
    """The commands among an event's entries that see every call, and that the client waits for."""
    if not isinstance(entries, list):
        return
    for entry in entries:
        if value_at(entry, "matcher") not in _MATCH_ALL or value_at(entry, "async"):
            continue
        yield from _effective_commands(client, value_at(entry, "hooks"))
        command = command_in(client, entry)
        if command is not None:
            yield command


def probe_hook(root: str, client: Client, command: str) -> str | None:
    """Run the command as the client would. An empty message gets through to casan, and leaves no trace there."""
    try:
        probe = subprocess.run(
            ("sh", "-c", command),
            cwd=root,
            env=os.environ | dict.fromkeys(client.project_variables, root) | {"CASAN_WORKER": "off"},
            input=b"{}",
            capture_output=True,
            timeout=TIMEOUT_SECONDS["before"],
        )
    except subprocess.TimeoutExpired:
        return "The hook does not answer in time."
    stderr = probe.stderr.decode(errors="replace")
    # A client's denial may have its reason in either stream.
    if NO_TOOL in stderr or NO_TOOL in probe.stdout.decode(errors="replace"):
        return None
    excerpt = " ".join(stderr.split())[:300] or "it says nothing"
    return f"The hook does not reach casan ({excerpt})."
