"""Audit what a turn has changed in a working tree, committed or not."""

from casan_git.audit.engine import Engine, Options
from casan_git.audit.tally import audit_change
from casan_git.commits.audits import with_waivers
from casan_git.commits.snapshots import history, snapshot_into
from casan_git.commits.turns.edits import edits_to
from casan_git.commits.turns.linking import with_turns
from casan_git.commits.turns.worktrees import Baseline
from casan_git.git.blobs import Blobs
from casan_git.git.changes import tree_change
from casan_git.git.repo import Repo
from casan_git.model.change import Change, FileChange
from casan_git.model.finding import Unread
from casan_git.model.trace import Turn
from casan_git.model.verdict import Verdict
from casan_git.policy.policy import Policy

_UNCOMPARED = "Tell the user to run `casan prompt verify`. The commit hook will still audit the change."


def audit_turn(repo: Repo, turn: Turn, start: Baseline, policy: Policy) -> tuple[Verdict, tuple[str, ...]]:
    """The verdict, and the changed files that the turn's calls are known to write."""
    calls = [step for step in turn.steps if step.kind == "call" and step.decision != "deny"]
    written = {path for step in calls for path in turn.named(step.writes)}
    engine = Engine(policy, Options())
    if not any(step.tool in ("shell", "write", "mcp") for step in calls):
        return audit_change(engine, Change(())), ()
    if not start.tree:
        return Verdict((), 0, 0, [Unread("the turn", "it began without a snapshot", _UNCOMPARED)]), ()
    with history(repo) as shadow:
        now = snapshot_into(shadow, repo, policy, "stop", turn.id)
        change = tree_change(Blobs(shadow, policy.max_file_bytes), start.tree, now.tree)
        files = list(change.files)
        opaque = any(step.tool in ("shell", "mcp") for step in calls)
        unclaimed = _unclaimed(repo, start, [file for file in files if file.path not in written]) if opaque else set()
        own = [file for file in files if file.path in written or file.path in unclaimed]
        verdict = audit_change(engine, with_turns(change._replace(files=own), [turn]))
    return with_waivers(repo, policy, verdict), tuple(file.path for file in own if file.path in written)


def _unclaimed(repo: Repo, start: Baseline, files: list[FileChange]) -> set[str]:
    """A command may change anything. But another agent's edit is not its doing, nor what a pull or checkout brought."""
    paths = {
        file.path for file in files if not any(edit.time > start.time for edit in edits_to(repo.state(), file.path))
    }
    if paths and repo.resolve("HEAD") != start.head:
        from casan_git.git.status import statuses

        return paths & {status.path for status in statuses(repo)}
    return paths
