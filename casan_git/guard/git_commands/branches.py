"""Find the commits that a git command would leave on no branch, and the shared branches that it would push to."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from casan_git.detect.shell.options import find_subcommand, parse_arguments
from casan_git.git.history import count_unreachable_after, current_branch, names_commit
from casan_git.guard.classify import ClassifiedCommand
from casan_git.guard.context import CallScope
from casan_git.guard.git_commands.invocation import (
    UNCONFIRMED,
    GitInvocation,
    find_working_folder,
    first,
    is_in_project,
    is_scratch_folder,
    names_another_repository,
)
from casan_git.guard.git_commands.uncommitted_work import find_overwritten_work
from casan_git.guard.objection import Objection
from casan_git.guard.paths import is_folder, to_native
from casan_git.model.errors import GitError
from casan_git.model.omissions import summarise_names


def check_branch_move(
    classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope
) -> Iterator[Objection]:
    """For `git branch -f`, `git checkout -B` and the like, which may leave the branch's commits on no other."""
    folder = scope.paths.resolve(find_working_folder(classified, scope), follow_last_link=True)
    move = _read_branch_move(classified, scope)
    if move is None or is_scratch_folder(folder, scope.paths):
        return
    loss = None
    # Where git cannot be asked, only a shared branch is worth a question. `git branch -M main` names a new one.
    if scope.matches_list("shared-branches", move.branch) and not move.is_rename:
        loss = UNCONFIRMED
    if is_in_project(folder, scope.paths) and not names_another_repository(classified):
        try:
            loss = _find_branch_move_loss(GitInvocation(classified, to_native(folder), earlier, scope), move)
        except GitError:
            if is_folder(folder):
                loss = UNCONFIRMED
    if loss is not None:
        yield Objection("drop-recovery", detail=loss)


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
        branch = first(arguments.values("-B", "-C", "--force-create"))
        if branch is None:
            return None
        return _BranchMove(branch, new_tip=first(names) or "HEAD")
    if not names or not arguments.has("-f", "--force", "-M", "-C"):
        return None
    if arguments.has("-m", "-M", "--move", "-c", "-C", "--copy"):
        return _BranchMove(names[-1], new_tip=first(names[:-1]) or "HEAD", is_rename=True)
    return _BranchMove(names[0], new_tip=first(names[1:]) or "HEAD")


def _find_branch_move_loss(git: GitInvocation, move: _BranchMove) -> str | None:
    old_tip = f"refs/heads/{move.branch}"
    if not names_commit(git.repo, old_tip, folder=git.folder):
        return None
    kept = []
    if names_commit(git.repo, move.new_tip, folder=git.folder):
        kept.append(move.new_tip)
    return _find_stranded_commits(git, tips=[old_tip], branches=[move.branch], kept=kept)


def find_reset_loss(git: GitInvocation) -> str | None:
    """`git reset --hard` loses uncommitted changes, and may leave commits on no branch."""
    revision = first(git.operands)
    loss = find_overwritten_work(git, revision=revision)
    if loss is not None or revision is None:
        return loss
    if any(previous.has_trait("moves-head") for previous in git.earlier):
        return UNCONFIRMED
    branch = current_branch(git.repo, folder=git.folder)
    return _find_stranded_commits(git, tips=["HEAD"], branches=[branch], kept=[revision])


def find_branch_deletion_loss(git: GitInvocation) -> str | None:
    if not git.operands:
        return UNCONFIRMED
    tips = [f"refs/heads/{name}" for name in git.operands]
    return _find_stranded_commits(git, tips=tips, branches=git.operands, kept=[])


def _find_stranded_commits(
    git: GitInvocation, tips: Sequence[str], branches: Sequence[str], kept: Sequence[str]
) -> str | None:
    count = count_unreachable_after(git.repo, tips, branches, kept, folder=git.folder)
    if not count:
        return None
    return f"{count:,} commit(s) of {summarise_names(branches)} are on no other branch"


def find_shared_branch(git: GitInvocation) -> str | None:
    """For `git push`: returns the first target branch that other people are likely to build on."""
    refspecs = git.operands[1:] or ["HEAD"]
    branches = [refspec.rpartition(":")[2] for refspec in refspecs]
    if "HEAD" in branches:
        branches.append(current_branch(git.repo, folder=git.folder))
    for branch in branches:
        if git.scope.matches_list("shared-branches", branch.removeprefix("refs/heads/")):
            return branch
    return None
