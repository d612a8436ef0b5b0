"""Write the files that an administrator deploys as each client's managed settings. They are never installed."""

import json
import os
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import tomlkit

from casan_git.adopt.journal import read_if_exists
from casan_git.clients import CLIENTS
from casan_git.clients.client import Client, ManagedFile
from casan_git.clients.outer_command import managed_command
from casan_git.clients.settings import mentions_casan
from casan_git.model.errors import CasanError, UsageError
from casan_git.model.files import write_file


class Deployment(NamedTuple):
    """One file, and where it goes on each system."""

    client: str
    file: str
    linux: str
    macos: str
    windows: str | None
    """None if the client must run in WSL 2, where the file goes to Linux's place."""
    merge: bool
    """A file that is already there may hold other settings, so this one is merged into it."""


def write_managed_files(folder: str, chosen: Sequence[str] | None) -> list[Deployment]:
    if not folder:
        raise UsageError("--managed needs a folder.", "For example: casan init --managed casan-settings")
    contents = {}
    deployments = []
    for client, managed in _choose_clients(chosen):
        deployment = _deployment(client, managed, folder)
        _require_harmless_place(deployment.file)
        contents[deployment.file] = _render(client, managed)
        deployments.append(deployment)
    for path, content in contents.items():
        # A client skips a file that others than its owner can write.
        write_file(path, content, 0o644)
    return deployments


def _choose_clients(chosen: Sequence[str] | None) -> list[tuple[Client, ManagedFile]]:
    possible = {name: (client, client.managed_file) for name, client in CLIENTS.items() if client.managed_file}
    if chosen is None or set(chosen) == set(CLIENTS):
        return list(possible.values())
    if not chosen or not set(chosen) <= set(possible):
        raise UsageError(
            f"--managed has files for: {', '.join(possible)}.", "Name some of those, or leave out --client."
        )
    return [possible[name] for name in chosen]


def _deployment(client: Client, managed: ManagedFile, folder: str) -> Deployment:
    parts = managed.name.split("/")
    windows = None
    if managed.windows:
        windows = "\\".join([managed.windows, *parts])
    return Deployment(
        client=client.name,
        file=os.path.join(folder, client.name, *parts),
        linux=f"{managed.linux}/{managed.name}",
        macos=f"{managed.macos}/{managed.name}",
        windows=windows,
        merge=managed.is_shared,
    )


def _require_harmless_place(path: str) -> None:
    """With `/etc` as the folder, a file could land where its client reads it."""
    real_path = os.path.realpath(path)
    for client in CLIENTS.values():
        managed = client.managed_file
        if managed is None:
            continue
        for live_folder in filter(None, (managed.linux, managed.macos, managed.windows)):
            if os.path.isabs(live_folder) and real_path.startswith(os.path.join(os.path.realpath(live_folder), "")):
                cause = f"{path} is among {client.title}'s managed settings, and casan never installs those."
                raise CasanError(cause, "Name an empty folder, and deploy the files from there.")
    content = read_if_exists(path)
    if content is not None and not mentions_casan(content):
        raise CasanError(f"{path} exists, and casan did not write it.", "Name an empty folder.")


def _render(client: Client, managed: ManagedFile) -> bytes:
    settings = {**managed.settings, **client.hook_settings(partial(managed_command, client))}
    if managed.name.endswith(".toml"):
        return tomlkit.dumps(settings).encode()
    return (json.dumps(settings, indent=2) + "\n").encode()
