"""Audit what a turn has changed in a working tree, committed or not."""

import os
import time
from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

from casan_git.audit.engine import AuditOptions, Engine
from casan_git.audit.tally import audit_change
from casan_git.commits.audits import with_waivers
from casan_git.git.blobs import BlobReader
from casan_git.git.changes import tree_change
from casan_git.git.repo import Repo
from casan_git.git.snapshots.store import delete_snapshot_refs, open_snapshot_store
from casan_git.git.status import list_statuses
from casan_git.model.change import Change
from casan_git.model.finding import Unread
from casan_git.model.omissions import Omission
from casan_git.model.trace import Step, Turn
from casan_git.model.verdict import Verdict
from casan_git.policy.active import head_policy
from casan_git.policy.policy import Policy
from casan_git.turns.edits import load_history
from casan_git.turns.gaps import SnapshotGaps
from casan_git.turns.linking import with_turns
from casan_git.turns.snapshots import NewSnapshot, budget_of, is_awaited, lock_snapshots, snapshot_by_id, snapshot_into
from casan_git.turns.worktrees import Baseline

_NO_SNAPSHOT_FIX = "Tell the user to run `casan prompt verify`. The commit hook will still audit the change."
_MISSING_WORKTREE_FIX = "Run `git worktree repair` in it if it was moved, or `git worktree prune` if it was deleted."
_SNAPSHOT_SECONDS = 20
"""More than other snapshots get, since the audit fails on any change that this one misses."""


class WorktreeAudit(NamedTuple):
    verdict: Verdict
    edited: tuple[str, ...] = ()
    """The changed files that the turn's calls are known to write."""


class _ChangeOrigin:
    """Tells the turn's own changes from those of another agent, a pull or a checkout."""

    def __init__(self, repo: Repo, turn: Turn, calls: Sequence[Step], baseline: Baseline) -> None:
        self._repo = repo
        self._begun = baseline.time
        self._turn_id = turn.id
        self._may_write_anywhere = any(call.tool in ("shell", "mcp") for call in calls)
        self._has_head_moved = repo.resolve("HEAD") != (baseline.head or None)
        self.written: set[str] = set()
        for call in calls:
            self.written.update(turn.named(call.writes))

    def may_be_turns(self, path: str) -> bool:
        """A command may change anything, but another agent's edit is not its doing."""
        if path in self.written:
            return True
        if not self._may_write_anywhere:
            return False
        for edit in load_history(self._repo.state(), path).edits:
            if edit.time > self._begun and edit.is_named and edit.maker.turn not in ("", self._turn_id):
                return False
        return True

    def came_with_commit(self, path: str) -> bool:
        """A pull or a checkout brought it, or one of the turn's commits, which were audited as they were made."""
        return self._has_head_moved and path not in self.written and path not in self._uncommitted

    @cached_property
    def _uncommitted(self) -> set[str]:
        return {status.path for status in list_statuses(self._repo)}


def audit_turn(repo: Repo, turn: Turn, baseline: Baseline, policy: Policy) -> WorktreeAudit:
    calls = [step for step in turn.steps if step.kind == "call" and step.decision != "deny"]
    engine = Engine(policy, AuditOptions())
    if not any(call.tool in ("shell", "write", "mcp") for call in calls):
        return WorktreeAudit(audit_change(engine, Change(())))
    origin = _ChangeOrigin(repo, turn, calls, baseline)

    before = None
    if baseline.snapshot:
        with lock_snapshots(repo) as shadow:
            before = snapshot_by_id(shadow, baseline.snapshot)
    if before is None:
        return _unaudited(Unread("the turn", "it has no snapshot of its start", _NO_SNAPSHOT_FIX))
    now = _take_last_snapshot(repo, policy, turn.id)

    # What is read from nested repositories is in no snapshot. The lock keeps packing from removing it.
    needs_lock = Omission.NESTED in now.left_out.values()
    store = lock_snapshots(repo) if needs_lock else open_snapshot_store(repo)
    with store as shadow:
        blobs = BlobReader(shadow, policy.max_file_bytes)
        change = tree_change(blobs, before.tree, now.snapshot.tree)
        gaps = SnapshotGaps(repo, blobs, policy, before, now, may_be_turns=origin.may_be_turns, written=origin.written)
        files = []
        for file in change.files:
            if origin.may_be_turns(file.path) and not gaps.explains(file) and not origin.came_with_commit(file.path):
                files.append(file)
        files += gaps.nested_changes()
        verdict = audit_change(engine, with_turns(change._replace(files=files), [turn]))
        unread = list(verdict.unread)
        for gap in gaps.unread():
            if gaps.is_nested(gap.path) or not origin.came_with_commit(gap.path):
                unread.append(gap)
    verdict = verdict._replace(unread=unread)
    if verdict.findings:
        verdict = with_waivers(repo, head_policy(repo), verdict)
    edited = tuple(file.path for file in files if file.path in origin.written)
    return WorktreeAudit(verdict, edited)


def audit_missing_worktree(baseline: Baseline) -> WorktreeAudit:
    """A worktree that git removed has nothing left but commits, each audited as it was made. Any other may live on."""
    if baseline.git_dir and os.path.isdir(baseline.git_dir):
        return _unaudited(Unread("the worktree", "it is no longer where git expects it", _MISSING_WORKTREE_FIX))
    return _unaudited()


def _unaudited(*unread: Unread) -> WorktreeAudit:
    return WorktreeAudit(Verdict((), 0, 0, list(unread)))


def _take_last_snapshot(repo: Repo, policy: Policy, turn_id: str) -> NewSnapshot:
    """It lets other processes go first, and then goes on. A full store does not limit it, as the turn would fail."""
    deadline = time.monotonic() + _SNAPSHOT_SECONDS
    budget = budget_of(policy)._replace(store_bytes=None, must_give_way=partial(is_awaited, repo))
    unfinished_id = None
    while True:
        with lock_snapshots(repo) as shadow:
            budget = budget._replace(seconds=deadline - time.monotonic())
            taken = snapshot_into(shadow, repo, budget, "stop", turn_id)
            if unfinished_id:
                delete_snapshot_refs(shadow, [unfinished_id])
        is_finished = Omission.TOO_SLOW not in taken.left_out.values()
        if is_finished or time.monotonic() > deadline:
            return taken
        unfinished_id = taken.snapshot.id
