"""Tell a project's established scripts from new ones. Only an established one may run with a part of it unread."""

import os
from collections.abc import Iterable
from functools import cached_property

from casan_git.git.default_branch import list_files_as_merged
from casan_git.guard.context import CallScope
from casan_git.guard.paths import real_path, to_native
from casan_git.guard.scripts.script import read_start
from casan_git.model.errors import GitError

_HEADER_BYTES = 1000


class EstablishedFiles:
    """The files that are as the remote's default branch has them, and those that a build system has generated."""

    def __init__(self, scope: CallScope) -> None:
        self._scope = scope
        self._answers: dict[str, bool] = {}

    def include(self, paths: Iterable[str]) -> bool:
        for path in paths:
            if path not in self._answers:
                self._answers[path] = is_generated(path, self._scope) or self._is_merged(path)
            if not self._answers[path]:
                return False
        return True

    def _is_merged(self, path: str) -> bool:
        if not os.path.isfile(to_native(path)):
            return False
        return self._scope.paths.relative_to_root(real_path(to_native(path))) in self._merged_files

    @cached_property
    def _merged_files(self) -> set[str]:
        if not self._scope.paths.root:
            return set()
        try:
            return list_files_as_merged(self._scope.context.repo())
        except GitError:
            return set()


def is_generated(path: str, scope: CallScope) -> bool:
    header = (read_start(path, _HEADER_BYTES) or "").lower()
    return any(mark in header for mark in scope.command_rules.lists["generated-script-marks"])
