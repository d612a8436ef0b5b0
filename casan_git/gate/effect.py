"""Audit a range as a whole: its net diff, and what landing it would do to a base that has moved on.

An edit that was harmless where the branch left the base may not be harmless now.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from casan_git.audit.engine import AuditOptions, AuditOutcome, Engine
from casan_git.gate.target import GateTarget
from casan_git.git.blobs import BlobReader
from casan_git.git.changes import net_change, tree_change
from casan_git.git.repo import Repo
from casan_git.git.trees import TrialMerge, trial_merge
from casan_git.model.change import FileChange
from casan_git.model.finding import Finding, Unread
from casan_git.model.locations import POLICY_FOLDER
from casan_git.policy.active import ActivePolicy, policy_gaps, with_gaps


class Cause(Enum):
    """How a range lands on a base from which it does not descend. The value is for messages."""

    TRIAL_MERGE = "once merged"
    FORCED_PUSH = "by a forced push"

    def named_in(self, finding: Finding) -> Finding:
        return finding._replace(message=f"{finding.message.rstrip('.')}, {self.value}")


@dataclass(frozen=True)
class Landing:
    """The audit of the difference between the base as it is now and the base with the range landed."""

    cause: Cause
    tree: str
    files: Sequence[FileChange]
    conflicted_paths: frozenset[str]
    """These were not audited. A conflict is resolved in a new commit, which is gated in its turn."""
    outcome: AuditOutcome

    @property
    def policy_conflicts(self) -> bool:
        return any(path.startswith(POLICY_FOLDER + "/") for path in self.conflicted_paths)


@dataclass(frozen=True)
class RangeEffect:
    files: Sequence[FileChange]
    """The net diff: from where the range left the base, to its head."""
    net: AuditOutcome
    """The audit of the net diff."""
    landing: Landing | None
    """None if the head descends from the base, so that the net diff is exactly what lands."""
    unread: Sequence[Unread]
    """What could not be checked, in either."""

    def net_diff_shows(self, finding: Finding) -> bool:
        return finding_key(finding) in self._net_keys

    @cached_property
    def gained_by_landing(self) -> frozenset[str]:
        """The fingerprints of the findings that appear only once the range has landed."""
        if self.landing is None:
            return frozenset()
        gained = {finding.fingerprint for finding in self.landing.outcome.findings if not self.net_diff_shows(finding)}
        return frozenset(gained - {finding.fingerprint for finding in self.net.findings})

    @cached_property
    def _net_keys(self) -> set[tuple[str, str, str]]:
        return {finding_key(finding) for finding in self.net.findings}


def finding_key(finding: Finding) -> tuple[str, str, str]:
    """What stays the same when two audits of different diffs report one thing."""
    return finding.rule, finding.path, finding.message


def audit_effect(repo: Repo, active: ActivePolicy, target: GateTarget) -> RangeEffect:
    policy = active.policy
    base, head = target.span
    change = net_change(BlobReader(repo, policy.max_file_bytes), target.span)
    by_agent = any(policy.by_agent(commit) for commit in change.commits)
    # A trace belongs to a commit, so a missing one has been reported there.
    engine = Engine(policy, AuditOptions(silent=True))
    net = engine.judge(change._replace(commits=(), by_agent=by_agent))
    policy_problems = policy_gaps(repo, active, change.files, head)

    if not base or repo.is_ancestor(base, head):
        return RangeEffect(files=change.files, net=net, landing=None, unread=with_gaps(net.unread, policy_problems))

    landing = _audit_landing(repo, engine, base, head, forced=target.forced, by_agent=by_agent)
    policy_is_invalid = any(gap.fix for gap in policy_problems)
    if not landing.policy_conflicts and not policy_is_invalid:
        # Two valid edits can merge into an invalid policy.
        once_landed = policy_gaps(repo, active, landing.files, landing.tree)
        policy_problems += _new_blocking_gaps(policy_problems, once_landed, landing.cause)
    unread = [*net.unread, *_new_blocking_gaps(net.unread, landing.outcome.unread, landing.cause)]
    return RangeEffect(files=change.files, net=net, landing=landing, unread=with_gaps(unread, policy_problems))


def _audit_landing(repo: Repo, engine: Engine, base: str, head: str, *, forced: bool, by_agent: bool) -> Landing:
    if forced:
        cause = Cause.FORCED_PUSH
        merge = TrialMerge(head, frozenset())
    else:
        cause = Cause.TRIAL_MERGE
        merge = trial_merge(repo, base, head)
    tree, conflicted_paths = merge
    change = tree_change(BlobReader(repo, engine.policy.max_file_bytes), base, tree)
    files = [file for file in change.files if file.path not in conflicted_paths]
    outcome = engine.judge(change._replace(files=files, by_agent=by_agent))
    return Landing(cause=cause, tree=tree, files=files, conflicted_paths=conflicted_paths, outcome=outcome)


def _new_blocking_gaps(in_branch: Sequence[Unread], once_landed: Sequence[Unread], cause: Cause) -> list[Unread]:
    """Return what cannot be checked once the range has landed, in files that could be checked in the branch."""
    blocked_paths = {gap.path for gap in in_branch if gap.fix}
    gaps = []
    for gap in once_landed:
        if gap.fix and gap.path not in blocked_paths:
            gaps.append(gap._replace(reason=f"{gap.reason}, {cause.value}"))
    return gaps
