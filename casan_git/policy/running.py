"""The casan that is running: its files, their digest, and the script that it writes into a project.

That script must stand alone, so it holds the code that hashes a runtime. This module is the only one that imports it,
and the worker's client, which stands alone too.
"""

import os
import sys

import casan_git
from casan_git.launch.hook_script import (
    DRIFT,
    PLATFORM,
    RESTORE_VENDORED,
    THIRD_PARTY,
    VENDORED,
    DriftError,
    compare,
    digest,
    files_in,
    managed_folder,
)
from casan_git.model.locations import bundled_path

__all__ = [
    "DRIFT",
    "PLATFORM",
    "RESTORE_VENDORED",
    "THIRD_PARTY",
    "VENDORED",
    "DriftError",
    "compare",
    "digest",
    "files_in",
    "managed_folder",
    "running_digest",
    "running_fetch_script",
    "running_files",
    "running_hook_script",
    "why_no_worker",
]

_DATA_FOLDERS = ("ci_templates", "hook_templates", "rules")


def running_files() -> dict[str, str]:
    """Each file's path, by the name that it has in a wheel, whichever way casan is installed."""
    folders = {"casan_git": _package_folder()}
    for name in _DATA_FOLDERS:
        folders[f"casan_git/_data/{name}"] = bundled_path(name)
    files = {}
    for prefix, folder in folders.items():
        for name, path in files_in(folder).items():
            files[f"{prefix}/{name}"] = path
    return files


def running_digest() -> str:
    return digest(running_files())


def running_hook_script() -> bytes:
    """`.casan/casan-hook.py`, as this casan writes it."""
    from casan_git.policy.hook_script_text import client_replies, render_script

    return render_script(_package_folder(), client_replies())


def running_fetch_script() -> bytes | None:
    """`.casan/casan-fetch.py`, as this casan writes it."""
    from casan_git.policy.hook_script_text import fetch_script_in

    return fetch_script_in(_package_folder())


def why_no_worker() -> str | None:
    """None if a hook that this process started would use a worker."""
    if sys.platform != "linux":
        return "Only Linux shows whether a caller is in a sandbox."
    from casan_git.launch import worker_client

    variable = worker_client.variable_against_worker()
    if variable is not None:
        return f"{variable.decode()} is set."
    try:
        worker_client.own_confinement()
    except OSError as error:
        if error.errno is None:
            return str(error)
        return "/proc does not show whether this process is in a sandbox."
    return None


def _package_folder() -> str:
    return os.path.dirname(casan_git.__file__)
