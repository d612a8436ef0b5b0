"""Sort the uncommitted files that a call would destroy: which to copy first, and which to ask the user about."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice

from casan_git.detect.shell.command import make_absolute
from casan_git.git.layout import find_layout
from casan_git.git.uncommitted import (
    UncommittedKind,
    UncommittedPath,
    has_unpushed_history,
    is_repository,
    linked_worktrees,
)
from casan_git.guard.context import CallScope
from casan_git.guard.objection import Objection
from casan_git.guard.paths import PathResolver, is_folder, is_within, to_native
from casan_git.model.decisions import FileAtRisk

_BULKY_BYTES = 1 << 20
_MAX_IGNORED_FILES = 2000


class LossTracker:
    """Collects what one command would destroy."""

    def __init__(self, scope: CallScope) -> None:
        self._scope = scope
        self._context = scope.context
        self._worktrees = [scope.context.root, *list_other_worktrees(scope.paths)]
        self._doomed: list[FileAtRisk] = []

    def add_files(self, files: Iterable[UncommittedPath]) -> list[str]:
        """Plans the copies, and returns the labels of the files that only the user may give up."""
        needing_consent = []
        for file in dict.fromkeys(files):
            label = self._scope.paths.label(make_absolute(file.path, "/"))
            if self._needs_consent(file, label):
                suffix = "/" if file.kind == UncommittedKind.REPOSITORY else ""
                needing_consent.append(label + suffix)
            if not self._looks_disposable(file) or self._may_be_handmade(file):
                self.plan_copy(file, is_vital=True)
            elif not (is_bulky(file) and self._context.is_agents_own(file.path)):
                # Only its name says that it is disposable, so it is still copied if the budget allows.
                self.plan_copy(file, is_vital=False)
        return needing_consent

    def plan_copy(self, file: UncommittedPath, is_vital: bool) -> None:
        """If a vital file cannot be copied, the call must not run unasked."""
        if file.kind in (UncommittedKind.IGNORED, UncommittedKind.REPOSITORY) or not os.path.lexists(file.path):
            return
        path = make_absolute(file.path, "/")
        for root in self._worktrees:
            if path.startswith(make_absolute(root, "/") + "/"):
                relative_path = file.path[len(root) + 1 :].replace(os.sep, "/")
                self._doomed.append(FileAtRisk(root, relative_path, is_vital))
                return

    def report(self, rule_id: str, loss: str | None = None, label: str | None = None) -> Iterator[Objection]:
        """`loss` describes what needs the user's consent. Without one, the objection only asks for the copies."""
        doomed = tuple(self._doomed)
        if loss:
            yield Objection(rule_id, detail=loss, path=label, doomed=doomed)
        elif doomed:
            yield Objection(rule_id, path=label, doomed=doomed, only_needs_copy=True)

    def _needs_consent(self, file: UncommittedPath, label: str) -> bool:
        if file.kind == UncommittedKind.IGNORED:
            return self._scope.matches_globs("precious", file.name) or self._holds_irreplaceable_file(file)
        if file.kind == UncommittedKind.UNWATCHED or self._looks_disposable(file):
            return False
        is_in_scratch_folder = self._scope.is_disposable(label)
        if file.kind == UncommittedKind.REPOSITORY:
            if is_in_scratch_folder and self._is_agents_repository(file.path):
                return False
            return has_unpushed_history(self._context.repo(), file.path)
        is_in_scratch_clone = is_in_scratch_folder and file.root != self._context.root
        if file.kind == UncommittedKind.UNTRACKED or is_in_scratch_clone:
            return not self._context.is_agents_own(file.path)
        return True

    def _holds_irreplaceable_file(self, ignored: UncommittedPath) -> bool:
        """git lists an ignored folder as a whole, and its name may say nothing of what is in it."""
        scope = self._scope
        if self._is_made_by_tools(ignored.name) or os.path.islink(ignored.path):
            return False
        for path in islice(self._walk_folder(ignored), _MAX_IGNORED_FILES):
            name = ignored._replace(path=path).name
            is_valuable = scope.matches_globs("precious", name) or scope.matches_globs("hard-to-remake", name)
            if is_valuable and not self._context.has_changed(path):
                return True
        return False

    def _walk_folder(self, ignored: UncommittedPath) -> Iterator[str]:
        for folder, subfolders, names in os.walk(ignored.path):
            subfolders[:] = [name for name in subfolders if not self._is_made_by_tools(name)]
            yield from (f"{folder}/{name}" for name in names)

    def _is_made_by_tools(self, name: str) -> bool:
        return self._scope.is_disposable(name) or self._scope.matches_globs("never-restored", f"{name}/")

    def _looks_disposable(self, file: UncommittedPath) -> bool:
        return file.kind == UncommittedKind.UNTRACKED and self._scope.is_disposable(file.name)

    def _may_be_handmade(self, file: UncommittedPath) -> bool:
        """People keep work under names such as `scratch/` too."""
        return self._scope.matches_globs("handmade", file.name) and not self._context.is_agents_own(file.path)

    def _is_agents_repository(self, folder: str) -> bool:
        try:
            entries = list(os.scandir(f"{folder}/.git"))
            git_files = [entry.path for entry in entries if entry.name != "index" and entry.is_file()]
            return all(self._context.is_agents_own(path) for path in git_files)
        except OSError:
            return False


def object_to_git_failure(rule_id: str, folder: str, scope: CallScope) -> Iterator[Objection]:
    """If git cannot say what a folder holds, it counts as a loss. A folder that does not exist holds nothing."""
    if is_folder(folder):
        label = scope.paths.label(folder) or "."
        yield Objection(rule_id, detail=f"git could not tell what {label} holds", path=label)


def is_bulky(file: UncommittedPath) -> bool:
    try:
        return os.lstat(file.path).st_size > _BULKY_BYTES
    except OSError:
        return False


def list_other_worktrees(paths: PathResolver) -> list[str]:
    """Returns the project's working trees that lie outside the current one."""
    if not paths.root:
        return []
    layout = find_layout(to_native(paths.root))
    if layout is None:
        return []
    roots = linked_worktrees(layout.common_dir)
    main_root = os.path.dirname(layout.common_dir)
    if os.path.basename(layout.common_dir) == ".git" and is_repository(main_root):
        roots.append(main_root)
    return [root for root in roots if not is_within(make_absolute(root, "/"), paths.root)]
