"""Find the uncommitted work that a git command would destroy."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from casan_git.detect.shell.command import HOLE_OPEN, make_absolute
from casan_git.git.layout import find_layout
from casan_git.git.repo import Repo
from casan_git.git.status import assume_unchanged_files, list_cleanable, list_statuses, list_tracked
from casan_git.git.submodule_settings import recurses_into_submodules
from casan_git.git.uncommitted import (
    UncommittedKind,
    UncommittedPath,
    find_uncommitted,
    linked_worktrees,
    submodules,
    untracked_in_the_way,
)
from casan_git.guard.classify import ClassifiedCommand, find_upstream_commands
from casan_git.guard.context import CallScope
from casan_git.guard.git_commands.invocation import (
    UNCONFIRMED,
    GitInvocation,
    find_working_folder,
    first,
    has_hole,
    is_in_project,
    is_scratch_folder,
    names_another_repository,
)
from casan_git.guard.losses import LossTracker, object_to_git_failure
from casan_git.guard.objection import Objection
from casan_git.guard.paths import has_wildcard, path_exists, to_native
from casan_git.model.errors import GitError
from casan_git.model.omissions import summarise_names
from casan_git.model.paths import folders_above

_DELETED_IN_WORKING_TREE = " D"


def check_checkout_removal(classified: ClassifiedCommand, scope: CallScope) -> Iterator[Objection]:
    """For `git worktree remove --force` and `git submodule deinit --force`, which delete whole working trees."""
    folder = scope.paths.resolve(find_working_folder(classified, scope), follow_last_link=True)
    if is_scratch_folder(folder, scope.paths) and not is_in_project(folder, scope.paths):
        return
    if not is_in_project(folder, scope.paths) or names_another_repository(classified):
        yield Objection("drop-recovery", detail=UNCONFIRMED)
        return
    losses = LossTracker(scope)
    try:
        for root in _list_removed_checkouts(classified, to_native(folder), scope):
            losses.add_files(find_uncommitted(scope.context.repo(), root, ignored=False))
    except GitError:
        yield from object_to_git_failure("drop-recovery", folder, scope)
    yield from losses.report("drop-recovery")


def _list_removed_checkouts(classified: ClassifiedCommand, folder: str, scope: CallScope) -> list[str]:
    layout = find_layout(folder)
    if layout is None:
        return []
    subcommand, _, *names = classified.arguments.operands
    if subcommand != "submodule":
        roots = filter(os.path.isdir, linked_worktrees(layout.common_dir))
        return [root for root in roots if _names_worktree(names, folder, root)]
    return submodules(scope.context.repo(), folder, [] if has_hole(names) else names)


def check_reversed_patch(
    classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope
) -> Iterator[Objection]:
    """`git diff | git apply -R` does what `git restore .` does. A patch in a file or a commit can be applied again."""
    for source in find_upstream_commands([*classified.command.words, classified.command.streams.stdin], earlier):
        if source.command.program != "git" or source.arguments.operands[:1] != ["diff"]:
            continue
        folder = scope.paths.resolve(find_working_folder(source, scope), follow_last_link=True)
        git = GitInvocation(source, to_native(folder), earlier, scope)
        paths = [word for word in git.operands if has_wildcard(word) or path_exists(make_absolute(word, folder))]
        revisions = [word for word in git.operands if word not in paths]
        compares_commits = len(revisions) > 1 or any(".." in revision for revision in revisions)
        if compares_commits or is_scratch_folder(folder, scope.paths):
            continue
        loss: str | None = UNCONFIRMED
        if is_in_project(folder, scope.paths):
            with suppress(GitError):
                loss = find_overwritten_work(git, paths)
        yield from git.losses.report("discard-changes", loss)


def _names_worktree(names: Sequence[str], folder: str, root: str) -> bool:
    if has_hole(names):
        return True
    for name in names:
        # git also takes the end of a worktree's path for its name.
        if root.endswith(f"/{name}"):
            return True
        if os.path.realpath(to_native(make_absolute(name, folder))) == root:
            return True
    return False


def only_switches_branch(classified: ClassifiedCommand, folder: str, earlier: Sequence[ClassifiedCommand]) -> bool:
    """True for `git checkout BRANCH`. Unless it is forced, git refuses to lose changes, in any repository."""
    operands = classified.arguments.operands
    if len(operands) != 2 or operands[0] != "checkout" or classified.arguments.has("-f", "--force"):
        return False
    if "--" in classified.command.words:
        return classified.command.words[-1] == "--"

    # Without `--`, the name may be that of a file.
    name = operands[1]
    if any(source.has_trait("lists-files") for source in find_upstream_commands([name], earlier)):
        return False
    if has_wildcard(name) or name.startswith((".", ":")):
        return False
    has_extension = "." in name and name.rpartition(".")[2].isalpha()
    if has_extension and HOLE_OPEN in folder:
        return False
    return not path_exists(make_absolute(name, folder))


def find_discarded_changes(git: GitInvocation) -> str | None:
    """For `checkout`, `restore`, `rm` and the like. First works out which operands are paths and which a revision."""
    paths = git.operands
    revision = first(git.arguments.values("-s", "--source"))
    if git.subcommand == "submodule":
        paths = paths[1:]
    elif "--" in git.words:
        paths = list(git.words[git.words.index("--") + 1 :])
        if len(git.operands) > len(paths):
            revision = git.operands[0]
    elif git.subcommand == "checkout" and not git.arguments.has("-f", "--force"):
        if len(paths) == 1 and _is_branch_name(git, paths[0]):
            return None
        if len(paths) > 1 and not _is_tracked(git, paths[0]):
            revision, *paths = paths
    elif git.subcommand not in ("restore", "rm"):
        return find_overwritten_work(git, revision=first(git.operands))

    if not paths or has_hole(paths):
        return find_overwritten_work(git, revision=revision)
    loss = find_overwritten_work(git, paths, revision)
    if loss is None:
        # This raises GitError if a path matches nothing, so that a misread command is not taken for a safe one.
        list_tracked(git.repo, paths, folder=git.folder, must_match=True)
    return loss


def _is_branch_name(git: GitInvocation, operand: str) -> bool:
    """Without `--`, the only operand of `checkout` is a branch unless it names a file."""
    return not operand.startswith((".", "*", HOLE_OPEN)) and not _is_tracked(git, operand)


def _is_tracked(git: GitInvocation, path: str) -> bool:
    return bool(list_tracked(git.repo, [path], folder=git.folder))


def find_overwritten_work(git: GitInvocation, paths: Sequence[str] = (), revision: str | None = None) -> str | None:
    """Describes what is lost if these paths, or all, are made to match the index or a revision."""
    files = _list_overwritten_files(git, paths, revision)
    saved_roots = _find_saved_roots(git)
    unsaved_files = []
    for file in files:
        if file.kind == UncommittedKind.CHANGED and file.root in saved_roots:
            # It is still copied, because the stash or the commit may fail.
            git.losses.plan_copy(file, is_vital=False)
        else:
            unsaved_files.append(file)
    needing_consent = git.losses.add_files(unsaved_files)
    if not needing_consent:
        return None
    return f"uncommitted changes in {summarise_names(needing_consent)}"


def _list_overwritten_files(git: GitInvocation, paths: Sequence[str], revision: str | None) -> list[UncommittedPath]:
    files = []
    if git.subcommand != "submodule":
        root = git.find_root()
        files += _list_changed_files(git.repo, git.folder, root, paths)
    if git.subcommand == "rm":
        for submodule in submodules(git.repo, git.folder, list(paths)):
            files += find_uncommitted(git.repo, submodule, ignored=False)
    elif _enters_submodules(git):
        for submodule in submodules(git.repo, git.folder, list(paths)):
            files += _list_changed_files(git.repo, submodule, submodule, ())
    if revision and HOLE_OPEN not in revision:
        for path in untracked_in_the_way(git.repo, git.folder, revision, list(paths)):
            files.append(UncommittedPath(UncommittedKind.UNTRACKED, path, git.find_root()))
    return files


def _list_changed_files(repo: Repo, folder: str, root: str, paths: Sequence[str]) -> list[UncommittedPath]:
    files = []
    for state, path in list_statuses(repo, paths, folder=folder, untracked=False, submodules=False):
        if state != _DELETED_IN_WORKING_TREE:
            files.append(UncommittedPath(UncommittedKind.CHANGED, f"{root}/{path}", root))
    for path in assume_unchanged_files(repo, folder, paths):
        files.append(UncommittedPath(UncommittedKind.UNWATCHED, f"{root}/{path}", root))
    return files


def _enters_submodules(git: GitInvocation) -> bool:
    if git.subcommand == "submodule" or any("recurse" in word for word in git.words):
        return True
    return recurses_into_submodules(git.repo, git.folder)


def _find_saved_roots(git: GitInvocation) -> set[str]:
    """Returns the working trees whose changes an earlier command of the line is sure to have stashed or committed."""
    roots: set[str] = set()
    for number, previous in enumerate(git.earlier):
        if previous.has_trait("restores-changes"):
            roots.clear()
        elif previous.has_trait("saves-changes") and git.command.follows_success_of(number):
            layout = find_layout(to_native(find_working_folder(previous, git.scope)))
            if layout is not None:
                roots.add(layout.root)
    return roots


def find_cleaned_files(git: GitInvocation) -> str | None:
    """For `git clean`. If a path is only known at run time, everything that it could remove is copied."""
    has_unknown_path = has_hole(git.operands)
    pathspecs = [] if has_unknown_path else git.operands
    # Forced twice, git also removes nested repositories.
    flags = [flag for flag, _ in git.arguments.options if flag in ("-d", "-x", "-X", "-f", "--force")]
    flags += [f"--exclude={pattern}" for pattern in git.arguments.values("-e", "--exclude")]
    names = list_cleanable(git.repo, flags, pathspecs, folder=git.folder)
    removed_paths = {make_absolute(os.path.join(git.folder, name), "/") for name in names}

    removes_ignored = git.arguments.has("-x", "-X")
    needing_consent = []
    if removed_paths:
        files = find_uncommitted(git.repo, git.find_root(), ignored=removes_ignored)
        needing_consent = git.losses.add_files(file for file in files if _is_removed(file, removed_paths))
    if removes_ignored:
        needing_consent += [name for name in names if not git.scope.is_disposable(name.rstrip("/"))]
    if has_unknown_path:
        return UNCONFIRMED
    if not needing_consent:
        return None
    return f"untracked {summarise_names(dict.fromkeys(needing_consent))}"


def _is_removed(file: UncommittedPath, removed_paths: set[str]) -> bool:
    path = make_absolute(file.path, "/")
    return path in removed_paths or not removed_paths.isdisjoint(folders_above(path))
