"""Changes to files that are all undone if the work fails midway."""

import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from glob import escape, glob
from typing import Self

from casan_git.model.errors import CasanError
from casan_git.model.files import TEMPORARY_SUFFIX_GLOB, read_file, temporary_path_for, write_file
from casan_git.model.locations import POLICY_FOLDER

BACKUP = ".casan-bak"


class Journal:
    """Use it in a `with` block. An exception undoes every change; otherwise what was removed is deleted for good."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.written: list[str] = []
        self.removed: list[str] = []
        """These two hold the names to report to the user."""
        self.backed_up = False
        """Whether there is a backup that git should be told to ignore."""
        self._undo = ExitStack()
        self._discarded: list[str] = []
        self._project_paths: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure:
            self._undo.close()
            return
        for path in (*self._discarded, *self._find_stranded_drafts()):
            _delete(path)
            self._remove_empty_folders(os.path.dirname(path))

    def inside(self, name: str) -> str:
        """Where a file of the project really is. A checkout's links must not lead a write anywhere else."""
        path = os.path.realpath(os.path.join(self.root, name))
        is_outside = not path.startswith(os.path.join(self.root, ""))
        is_in_git_folder = ".git" in self.name_of(path).lower().split("/")
        if is_outside or is_in_git_folder:
            raise CasanError(f"{name} leads out of the project, to {path}.", "Put a real file or folder there.")
        self._project_paths.add(path)
        return path

    def name_of(self, path: str) -> str:
        """With forward slashes, and from the project's root if it lies below that."""
        return os.path.normpath(path).removeprefix(os.path.join(self.root, "")).replace(os.sep, "/")

    def backup_of(self, path: str) -> str:
        """Where `edit` keeps the file as it was."""
        return path + BACKUP

    def on_failure(self, undo: Callable[[], object]) -> None:
        self._undo.callback(undo)

    def protect(self, path: str) -> None:
        """Be ready to put back a file that is about to be written, or to remove what is about to be made."""
        if os.path.isfile(path):
            content = read_file(path)
            mode = os.stat(path).st_mode
            self.on_failure(lambda: _replace(path, content, mode))
        elif not os.path.lexists(path):
            while not os.path.lexists(os.path.dirname(path)):
                path = os.path.dirname(path)
            self.on_failure(lambda: _delete(path))

    def write(self, path: str, content: bytes, executable: bool = False) -> None:
        """A file that exists keeps its permissions."""
        if os.path.isfile(path):
            needs_permission = executable and not os.access(path, os.X_OK)
            if read_file(path) == content and not needs_permission:
                return
            mode = os.stat(path).st_mode
            if executable:
                mode |= 0o111
            self.protect(path)
            _replace(path, content, mode)
        else:
            self.protect(path)
            write_file(path, content, 0o777 if executable else 0o666)
        self.written.append(self.name_of(path))

    def edit(self, path: str, content: bytes) -> None:
        """Write a file that may be a person's, with a backup before its first change."""
        if os.path.isfile(path) and read_file(path) != content:
            self.backed_up = True
            backup = self.backup_of(path)
            if not os.path.lexists(backup):
                self.protect(backup)
                os.makedirs(os.path.dirname(backup), 0o700, exist_ok=True)
                shutil.copy2(path, backup)
        self.write(path, content)

    def back_up(self, path: str, content: bytes | None = None) -> None:
        """Keep a file that is about to be replaced whole, or this much of it. An earlier, different backup stays."""
        if content is None:
            content = read_file(path)
        if os.path.isfile(path + BACKUP) and read_file(path + BACKUP) == content:
            return
        backup = _unused_backup_name(path)
        if is_in_project(self.name_of(path)):
            self.backed_up = True
        self.protect(backup)
        _replace(backup, content, os.stat(path).st_mode)

    def set_aside(self, path: str, beside: str) -> None:
        """Move a file or a folder out of the way, to a name for a backup of `beside`."""
        os.makedirs(os.path.dirname(beside), exist_ok=True)
        self.move(path, _unused_backup_name(beside))

    def link(self, path: str, target: str) -> None:
        if os.path.islink(path) and os.readlink(path) == target:
            return
        self.remove(path, listed=False)
        os.symlink(target, path)
        self.on_failure(lambda: os.unlink(path))

    def move(self, source: str, target: str) -> None:
        os.replace(source, target)
        self.on_failure(lambda: os.replace(target, source))

    def remove(self, path: str, listed: bool = True) -> None:
        """A file or a folder. Folders of the project that this leaves empty go too. `listed` reports it to the user."""
        if not os.path.lexists(path):
            return
        draft = temporary_path_for(path)
        self._discarded.append(draft)
        self.move(path, draft)
        if listed:
            self.removed.append(self.name_of(path))

    def _find_stranded_drafts(self) -> list[str]:
        """The drafts that a run which was killed has left in the project."""
        patterns = [escape(path) for path in self._project_paths]
        policy_folder = os.path.join(self.root, POLICY_FOLDER)
        if not os.path.islink(policy_folder):
            for folder, _, _ in os.walk(policy_folder):
                patterns.append(os.path.join(escape(folder), "*"))
        drafts = []
        for pattern in patterns:
            drafts += glob(pattern + TEMPORARY_SUFFIX_GLOB, include_hidden=True)
        return drafts

    def _remove_empty_folders(self, folder: str) -> None:
        if is_in_project(self.name_of(folder)) and os.path.isdir(folder) and not os.listdir(folder):
            os.rmdir(folder)
            self._remove_empty_folders(os.path.dirname(folder))


def is_in_project(name: str) -> bool:
    """Whether a name that `Journal.name_of` gave lies in the working tree."""
    return not os.path.isabs(name) and not name.startswith(".git/")


def read_if_exists(path: str) -> bytes | None:
    if not os.path.exists(path):
        return None
    return read_file(path)


def _unused_backup_name(path: str) -> str:
    backup = path + BACKUP
    number = 1
    while os.path.lexists(backup):
        number += 1
        backup = f"{path}.{number}{BACKUP}"
    return backup


def _replace(path: str, content: bytes, mode: int) -> None:
    write_file(path, content, 0o600)
    os.chmod(path, mode)


def _delete(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        if os.name == "nt":
            _make_writable(path)
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def _make_writable(folder: str) -> None:
    """Windows deletes no file that is read-only, as git's objects are."""
    for parent, _, names in os.walk(folder):
        for name in names:
            os.chmod(os.path.join(parent, name), 0o600)
