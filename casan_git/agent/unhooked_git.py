"""Where git's hooks are turned off or missing, the client's own hooks audit and sign its commits and pushes."""

import re

from casan_git.agent.failure_report import describe_failures
from casan_git.agent.session import PendingCall
from casan_git.commits import without_git_hooks
from casan_git.git.hook_caller import is_dry_run_push, split_push_options
from casan_git.git.listings import tags_left_behind
from casan_git.git.repo import Repo
from casan_git.model.decisions import Decision, PlannedPush
from casan_git.model.errors import CasanError
from casan_git.model.verdict import combine_verdicts

_RULE = "unaudited-push"


def judge_push(repo: Repo, decision: Decision, push: PlannedPush) -> Decision:
    """Does the work of pre-push, before the call runs."""
    if push.commits:
        reason = "git runs no hook of casan's for this command, so the commit would be pushed before it is audited."
        return _deny(decision, reason, "Commit in one call, and push in the next; or have the user run it.")
    failing = []
    for root in without_git_hooks.worktrees_of(repo, push.commands):
        with Repo(root) as worktree:
            failing += without_git_hooks.before_push(worktree, push.commands)
    if failing:
        reason = f"Commits that are not pushed yet fail the audit:\n{describe_failures(combine_verdicts(failing))}\n"
        return _deny(decision, reason, "Fix those commits first. If they are not to go, name the refs to push.")
    return decision


def _deny(decision: Decision, reason: str, alternative: str) -> Decision:
    return Decision("deny", rule=_RULE, reason=reason, alternative=alternative, facts=decision.facts)


def is_dry_run(command: str) -> bool:
    """Whether a command line has pushes, and every one is a dry run."""
    pushes = re.findall(r"\bgit\b[^;&|\n]*?\spush\b([^;&|\n]*)", command)
    if not pushes:
        return False
    return all(is_dry_run_push(split_push_options(arguments.split())) for arguments in pushes)


def complete_evidence(repo: Repo, command: str, pending: PendingCall, commits: bool, pushes: bool) -> list[str]:
    """Does the work of git's hooks after the call has run. Returns what the agent should know."""
    warnings = []
    try:
        if commits:
            for root in without_git_hooks.worktrees_of(repo, command):
                with Repo(root) as worktree:
                    warnings += _complete_commits(worktree, pending.begun)
        if pushes:
            without_git_hooks.after_push(repo, pending.turn_id, pending.step_number, since=pending.begun)
    except CasanError as error:
        warnings.append(f"casan could not complete the evidence. Tell the user: {error.cause} {error.fix}")
    return warnings


def _complete_commits(repo: Repo, since: int) -> list[str]:
    warnings = []
    old_head = repo.resolve("HEAD")
    for commit, verdict in without_git_hooks.after_commit(repo, since):
        warnings.append(f"casan named this turn in the commit's message, so its id is now {commit[:10]}.")
        warnings += verdict.notes
        report = describe_failures(verdict)
        if report:
            warnings.append(f"That commit fails the audit. Fix it and amend it before you push:\n{report}")
    if warnings and old_head:
        for tag in tags_left_behind(repo, old_head):
            warnings.append(f"The tag {tag} still points at the commit's old id. Make the tag again before you push.")
    return warnings
