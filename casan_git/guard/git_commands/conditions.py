"""Test the `when` of a rule on a git command."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from casan_git.guard.classify import ClassifiedCommand
from casan_git.guard.context import CallScope
from casan_git.guard.git_commands.branches import find_branch_deletion_loss, find_reset_loss, find_shared_branch
from casan_git.guard.git_commands.invocation import (
    UNCONFIRMED,
    GitInvocation,
    find_working_folder,
    is_in_project,
    is_scratch_folder,
    names_another_repository,
)
from casan_git.guard.git_commands.uncommitted_work import (
    find_cleaned_files,
    find_discarded_changes,
    only_switches_branch,
)
from casan_git.guard.objection import Objection
from casan_git.guard.paths import to_native
from casan_git.model.errors import GitError
from casan_git.policy.commands import CommandRule


def check_git_command(
    rule: CommandRule, classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope
) -> Iterator[Objection]:
    """Tests the `when` of a rule whose pattern the command matches."""
    folder = scope.paths.resolve(find_working_folder(classified, scope), follow_last_link=True)
    is_redirected = names_another_repository(classified)
    if rule.when == "changes-lost" and not is_redirected and only_switches_branch(classified, folder, earlier):
        return
    git = GitInvocation(classified, to_native(folder), earlier, scope)
    loss: str | None = UNCONFIRMED
    if not is_redirected and is_in_project(folder, scope.paths):
        with suppress(GitError):
            loss = _LOSS_FINDERS[rule.when](git)
    if is_scratch_folder(folder, scope.paths):
        loss = None
    yield from git.losses.report(rule.id, loss)


_LOSS_FINDERS: dict[str, Callable[[GitInvocation], str | None]] = {
    "changes-lost": find_discarded_changes,
    "reset-loses": find_reset_loss,
    "untracked-lost": find_cleaned_files,
    "commits-lost": find_branch_deletion_loss,
    "on-shared-branch": find_shared_branch,
}
"""By a rule's `when`: the function that describes what would be lost, or returns None if nothing would."""
