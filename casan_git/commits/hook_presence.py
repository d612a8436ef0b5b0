"""Whether git calls casan in this clone. In a fresh clone, the clients' hooks run before `casan init` has."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from casan_git.model.files import read_file, write_file

if TYPE_CHECKING:
    from casan_git.git.repo import Repo

_HAS_RUN = "git-hooks-ran"
_SET_UP_BY_INIT = "launch/hooks-checked"
_SIGNS = (b"casan", b"pre-commit", b"prek")


def note_git_hook(state: str) -> None:
    """From within a hook of git's."""
    path = os.path.join(state, _HAS_RUN)
    if not os.path.exists(path):
        with suppress(OSError):
            write_file(path, b"")


def has_git_hooks(state: str, open_repo: Callable[[], "Repo"]) -> bool:
    """Once the hooks have been set up or have run, this starts no program."""
    if any(os.path.exists(os.path.join(state, name)) for name in (_SET_UP_BY_INIT, _HAS_RUN)):
        return True
    from casan_git.git.hook_caller import hooks_folder

    try:
        script = read_file(os.path.join(hooks_folder(open_repo()), "commit-msg"))
    except OSError:
        return False
    return any(sign in script for sign in _SIGNS)
