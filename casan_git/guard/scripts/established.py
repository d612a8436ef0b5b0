"""Tell a project's established scripts from new ones. Only an established one may run with a part of it unread."""

import os
from collections.abc import Iterable
from functools import cached_property

from casan_git.git.default_branch import list_files_as_merged
from casan_git.git.status import list_tracked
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
                self._answers[path] = self._is_generated(path) or self._is_merged(path)
            if not self._answers[path]:
                return False
        return True

    def _is_generated(self, path: str) -> bool:
        """Anyone can write a generator's header, so it counts only if neither a commit nor an agent brought it."""
        header = (read_start(path, _HEADER_BYTES) or "").lower()
        if not any(mark in header for mark in self._scope.command_rules.lists["generated-script-marks"]):
            return False
        context = self._scope.context
        native_path = to_native(real_path(to_native(path)))
        if context.has_generated(native_path):
            return True
        return not context.has_any_session_changed(native_path) and not self._may_be_tracked(native_path)

    def _may_be_tracked(self, native_path: str) -> bool:
        name = self._scope.paths.relative_to_root(real_path(native_path))
        return name is not None and (self._tracked_files is None or name in self._tracked_files)

    @cached_property
    def _tracked_files(self) -> set[str] | None:
        try:
            return set(list_tracked(self._scope.context.repo(), [], folder=self._scope.context.root))
        except GitError:
            return None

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
