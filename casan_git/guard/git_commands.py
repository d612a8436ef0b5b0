"""Decide whether a git command would lose work. If git cannot confirm that it is safe, it counts as a loss."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from casan_git.detect.shell.command import HOLE_OPEN, make_absolute
from casan_git.detect.shell.options import find_subcommand, parse_arguments
from casan_git.git.history import count_unreachable_after, current_branch, names_commit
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
from casan_git.guard.losses import LossTracker, list_other_worktrees, object_to_git_failure
from casan_git.guard.objection import Objection
from casan_git.guard.paths import PathResolver, has_wildcard, is_folder, is_within, path_exists, to_native
from casan_git.model.errors import GitError
from casan_git.model.omissions import summarise_names
from casan_git.model.paths import folders_above
from casan_git.policy.commands import CommandRule

_UNCONFIRMED = "git could not confirm that nothing is lost"
_DELETED_IN_WORKING_TREE = " D"


def check_git_command(
    rule: CommandRule, classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope
) -> Iterator[Objection]:
    """Tests the `when` of a rule whose pattern the command matches."""
    folder = scope.paths.resolve(_find_working_folder(classified, scope), follow_last_link=True)
    is_redirected = _names_another_repository(classified)
    if rule.when == "changes-lost" and not is_redirected and _only_switches_branch(classified, folder, earlier):
        return
    git = _GitInvocation(classified, to_native(folder), earlier, scope)
    loss: str | None = _UNCONFIRMED
    if not is_redirected and _is_in_project(folder, scope.paths):
        with suppress(GitError):
            loss = _LOSS_FINDERS[rule.when](git)
    if _is_scratch_folder(folder, scope.paths):
        loss = None
    yield from git.losses.report(rule.id, loss)


def check_checkout_removal(classified: ClassifiedCommand, scope: CallScope) -> Iterator[Objection]:
    """For `git worktree remove --force` and `git submodule deinit --force`, which delete whole working trees."""
    folder = scope.paths.resolve(_find_working_folder(classified, scope), follow_last_link=True)
    if _is_scratch_folder(folder, scope.paths) and not _is_in_project(folder, scope.paths):
        return
    if not _is_in_project(folder, scope.paths) or _names_another_repository(classified):
        yield Objection("drop-recovery", detail=_UNCONFIRMED)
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
    return submodules(scope.context.repo(), folder, [] if _has_hole(names) else names)


def check_branch_move(
    classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope
) -> Iterator[Objection]:
    """For `git branch -f`, `git checkout -B` and the like, which may leave the branch's commits on no other."""
    folder = scope.paths.resolve(_find_working_folder(classified, scope), follow_last_link=True)
    move = _read_branch_move(classified, scope)
    if move is None or _is_scratch_folder(folder, scope.paths):
        return
    loss = None
    # Where git cannot be asked, only a shared branch is worth a question. `git branch -M main` names a new one.
    if scope.matches_list("shared-branches", move.branch) and not move.is_rename:
        loss = _UNCONFIRMED
    if _is_in_project(folder, scope.paths) and not _names_another_repository(classified):
        try:
            loss = _find_branch_move_loss(_GitInvocation(classified, to_native(folder), earlier, scope), move)
        except GitError:
            if is_folder(folder):
                loss = _UNCONFIRMED
    if loss is not None:
        yield Objection("drop-recovery", detail=loss)


def check_reversed_patch(
    classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope
) -> Iterator[Objection]:
    """`git diff | git apply -R` does what `git restore .` does. A patch in a file or a commit can be applied again."""
    for source in find_upstream_commands([*classified.command.words, classified.command.streams.stdin], earlier):
        if source.command.program != "git" or source.arguments.operands[:1] != ["diff"]:
            continue
        folder = scope.paths.resolve(_find_working_folder(source, scope), follow_last_link=True)
        git = _GitInvocation(source, to_native(folder), earlier, scope)
        paths = [word for word in git.operands if has_wildcard(word) or path_exists(make_absolute(word, folder))]
        revisions = [word for word in git.operands if word not in paths]
        compares_commits = len(revisions) > 1 or any(".." in revision for revision in revisions)
        if compares_commits or _is_scratch_folder(folder, scope.paths):
            continue
        loss: str | None = _UNCONFIRMED
        if _is_in_project(folder, scope.paths):
            with suppress(GitError):
                loss = _find_overwritten_work(git, paths)
        yield from git.losses.report("discard-changes", loss)


class _BranchMove(NamedTuple):
    branch: str
    new_tip: str
    is_rename: bool = False


def _read_branch_move(classified: ClassifiedCommand, scope: CallScope) -> _BranchMove | None:
    tables = scope.command_rules
    words = classified.command.words[1:]
    # Without git's own options, among which is another `-C`.
    words = words[find_subcommand(words, tables.valued["git"].split()) :]
    arguments = parse_arguments("git", words, tables.valued, tables.flags)
    subcommand, *names = arguments.operands
    if subcommand != "branch":
        branch = _first(arguments.values("-B", "-C", "--force-create"))
        if branch is None:
            return None
        return _BranchMove(branch, new_tip=_first(names) or "HEAD")
    if not names or not arguments.has("-f", "--force", "-M", "-C"):
        return None
    if arguments.has("-m", "-M", "--move", "-c", "-C", "--copy"):
        return _BranchMove(names[-1], new_tip=_first(names[:-1]) or "HEAD", is_rename=True)
    return _BranchMove(names[0], new_tip=_first(names[1:]) or "HEAD")


def _has_hole(words: Sequence[str]) -> bool:
    return any(HOLE_OPEN in word for word in words)


def _names_worktree(names: Sequence[str], folder: str, root: str) -> bool:
    if _has_hole(names):
        return True
    for name in names:
        # git also takes the end of a worktree's path for its name.
        if root.endswith(f"/{name}"):
            return True
        if os.path.realpath(to_native(make_absolute(name, folder))) == root:
            return True
    return False


def _find_working_folder(classified: ClassifiedCommand, scope: CallScope) -> str:
    """Applies each `-C` before the subcommand. After it, `-C` means something else."""
    folder = classified.command.cwd
    value_options = scope.command_rules.valued["git"].split()
    for previous_word, word in pairwise(classified.command.words):
        if previous_word == "-C":
            folder = make_absolute(word, folder)
        elif previous_word not in value_options and not word.startswith("-"):
            break
    return folder


def _names_another_repository(classified: ClassifiedCommand) -> bool:
    if classified.arguments.has("--git-dir", "--work-tree"):
        return True
    return any(setting.startswith(("GIT_DIR=", "GIT_WORK_TREE=")) for setting in classified.command.env)


def _is_in_project(folder: str, paths: PathResolver) -> bool:
    if paths.is_in_repository(folder):
        return True
    return any(is_within(folder, make_absolute(root, "/")) for root in list_other_worktrees(paths))


def _is_scratch_folder(folder: str, paths: PathResolver) -> bool:
    """True for a temporary folder that neither lies in the repository nor holds it."""
    if paths.is_in_repository(folder) or is_within(paths.root, folder):
        return False
    return is_within(folder, paths.temporary)


def _only_switches_branch(classified: ClassifiedCommand, folder: str, earlier: Sequence[ClassifiedCommand]) -> bool:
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


class _GitInvocation:
    """One git command, and the repository in which it would run."""

    def __init__(
        self, classified: ClassifiedCommand, folder: str, earlier: Sequence[ClassifiedCommand], scope: CallScope
    ) -> None:
        self.scope = scope
        self.folder = folder
        self.command = classified.command
        self.words = classified.command.words
        self.arguments = classified.arguments
        self.subcommand = _first(classified.arguments.operands)
        self.operands = classified.arguments.operands[1:]
        self.earlier = earlier
        self.losses = LossTracker(scope)

    @property
    def repo(self) -> Repo:
        return self.scope.context.repo()

    def find_root(self) -> str:
        layout = find_layout(self.folder)
        if layout is None:
            raise GitError(f"{self.folder} is not in a git repository.")
        return layout.root


def _first(words: Sequence[str]) -> str | None:
    return words[0] if words else None


def _find_discarded_changes(git: _GitInvocation) -> str | None:
    """For `checkout`, `restore`, `rm` and the like. First works out which operands are paths and which a revision."""
    paths = git.operands
    revision = _first(git.arguments.values("-s", "--source"))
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
        return _find_overwritten_work(git, revision=_first(git.operands))

    if not paths or _has_hole(paths):
        return _find_overwritten_work(git, revision=revision)
    loss = _find_overwritten_work(git, paths, revision)
    if loss is None:
        # This raises GitError if a path matches nothing, so that a misread command is not taken for a safe one.
        list_tracked(git.repo, paths, folder=git.folder, must_match=True)
    return loss


def _is_branch_name(git: _GitInvocation, operand: str) -> bool:
    """Without `--`, the only operand of `checkout` is a branch unless it names a file."""
    return not operand.startswith((".", "*", HOLE_OPEN)) and not _is_tracked(git, operand)


def _is_tracked(git: _GitInvocation, path: str) -> bool:
    return bool(list_tracked(git.repo, [path], folder=git.folder))


def _find_overwritten_work(git: _GitInvocation, paths: Sequence[str] = (), revision: str | None = None) -> str | None:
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


def _list_overwritten_files(git: _GitInvocation, paths: Sequence[str], revision: str | None) -> list[UncommittedPath]:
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


def _enters_submodules(git: _GitInvocation) -> bool:
    if git.subcommand == "submodule" or any("recurse" in word for word in git.words):
        return True
    return recurses_into_submodules(git.repo, git.folder)


def _find_saved_roots(git: _GitInvocation) -> set[str]:
    """Returns the working trees whose changes an earlier command of the line is sure to have stashed or committed."""
    roots: set[str] = set()
    for number, previous in enumerate(git.earlier):
        if previous.has_trait("restores-changes"):
            roots.clear()
        elif previous.has_trait("saves-changes") and git.command.follows_success_of(number):
            layout = find_layout(to_native(_find_working_folder(previous, git.scope)))
            if layout is not None:
                roots.add(layout.root)
    return roots


def _find_reset_loss(git: _GitInvocation) -> str | None:
    """`git reset --hard` loses uncommitted changes, and may leave commits on no branch."""
    revision = _first(git.operands)
    loss = _find_overwritten_work(git, revision=revision)
    if loss is not None or revision is None:
        return loss
    if any(previous.has_trait("moves-head") for previous in git.earlier):
        return _UNCONFIRMED
    branch = current_branch(git.repo, folder=git.folder)
    return _find_stranded_commits(git, tips=["HEAD"], branches=[branch], kept=[revision])


def _find_branch_deletion_loss(git: _GitInvocation) -> str | None:
    if not git.operands:
        return _UNCONFIRMED
    tips = [f"refs/heads/{name}" for name in git.operands]
    return _find_stranded_commits(git, tips=tips, branches=git.operands, kept=[])


def _find_branch_move_loss(git: _GitInvocation, move: _BranchMove) -> str | None:
    old_tip = f"refs/heads/{move.branch}"
    if not names_commit(git.repo, old_tip, folder=git.folder):
        return None
    kept = []
    if names_commit(git.repo, move.new_tip, folder=git.folder):
        kept.append(move.new_tip)
    return _find_stranded_commits(git, tips=[old_tip], branches=[move.branch], kept=kept)


def _find_stranded_commits(
    git: _GitInvocation, tips: Sequence[str], branches: Sequence[str], kept: Sequence[str]
) -> str | None:
    count = count_unreachable_after(git.repo, tips, branches, kept, folder=git.folder)
    if not count:
        return None
    return f"{count:,} commit(s) of {summarise_names(branches)} are on no other branch"


def _find_cleaned_files(git: _GitInvocation) -> str | None:
    """For `git clean`. If a path is only known at run time, everything that it could remove is copied."""
    has_unknown_path = _has_hole(git.operands)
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
        return _UNCONFIRMED
    if not needing_consent:
        return None
    return f"untracked {summarise_names(dict.fromkeys(needing_consent))}"


def _is_removed(file: UncommittedPath, removed_paths: set[str]) -> bool:
    path = make_absolute(file.path, "/")
    return path in removed_paths or not removed_paths.isdisjoint(folders_above(path))


def _find_shared_branch(git: _GitInvocation) -> str | None:
    """For `git push`: returns the first target branch that other people are likely to build on."""
    refspecs = git.operands[1:] or ["HEAD"]
    branches = [refspec.rpartition(":")[2] for refspec in refspecs]
    if "HEAD" in branches:
        branches.append(current_branch(git.repo, folder=git.folder))
    for branch in branches:
        if git.scope.matches_list("shared-branches", branch.removeprefix("refs/heads/")):
            return branch
    return None


_LOSS_FINDERS: dict[str, Callable[[_GitInvocation], str | None]] = {
    "changes-lost": _find_discarded_changes,
    "reset-loses": _find_reset_loss,
    "untracked-lost": _find_cleaned_files,
    "commits-lost": _find_branch_deletion_loss,
    "on-shared-branch": _find_shared_branch,
}
"""By a rule's `when`: the function that describes what would be lost, or returns None if nothing would."""
