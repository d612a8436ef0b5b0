"""Decide whether a change to one of the files in `rules/agent-files.yaml` needs a question of its own."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from casan_git.detect.shell.command import HOLE_OPEN
from casan_git.git.layout import find_layout
from casan_git.guard.classify import FileAccess
from casan_git.guard.client_settings import keeps_every_hook
from casan_git.guard.context import CallScope
from casan_git.guard.paths import has_wildcard, is_within, path_exists, real_path, to_native
from casan_git.model.calls import Edit
from casan_git.policy.roles import Role, role_of

_MAX_ENTRIES = 100


def needs_question(access: FileAccess, label: str, edits: Sequence[Edit], scope: CallScope) -> bool:
    """No agent loads a file in a scratch folder, or one among the project's tests."""
    if label.startswith(("~", "/")):
        return not label.startswith("/") or not scope.is_scratch_outside(label)
    folder_above = ("/" + label).partition("/.")[0].lstrip("/")
    if folder_above != label and role_of(f"{folder_above}/-") in (Role.TEST, Role.FIXTURE):
        return False
    if access.kind != "write":
        return has_wildcard(access.path) or path_exists(access.path)
    # G2 judges the file under the name that the call gives it, and not under that of a link's target.
    return label != scope.paths.label(access.path) or not keeps_every_hook(access.path, edits)


def is_in_unused_client_folder(path: str, scope: CallScope) -> bool:
    """True for `/tmp/a/.claude` and what it holds, if `/tmp/a` is no project and no client's home."""
    if "/." not in path or "casan" in path.lower() or "/.git/" in f"{path}/":
        return False
    if has_wildcard(path) or HOLE_OPEN in path or not scope.is_scratch_outside(path):
        return False
    if find_layout(os.path.dirname(to_native(path))) is not None:
        return False
    real_folder = real_path(to_native(path))
    homes = [real_path(path) for name, path in os.environ.items() if path and name.endswith(("_HOME", "_CONFIG_DIR"))]
    return not any(is_within(real_folder, home) or is_within(home, real_folder) for home in homes)


def list_entries(folder: str) -> Iterator[str]:
    """Yields what a folder holds, two levels deep, relative to it."""
    for name in _list_names(to_native(folder)):
        yield name
        for inner_name in _list_names(os.path.join(to_native(folder), name)):
            yield f"{name}/{inner_name}"


def _list_names(native_folder: str) -> list[str]:
    with suppress(OSError), os.scandir(native_folder) as entries:
        return [entry.name for entry in islice(entries, _MAX_ENTRIES)]
    return []
