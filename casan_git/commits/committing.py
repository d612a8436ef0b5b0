"""The checks that run while a commit is being made."""

import os
from collections.abc import Sequence

from casan_git.audit.engine import Options
from casan_git.commits import audits, framework
from casan_git.commits.in_force import InForce, local_policy
from casan_git.git import caller, changes
from casan_git.git.repo import Repo
from casan_git.model.change import MESSAGE_PATH, Commit
from casan_git.model.verdict import Verdict


def judge_pending(repo: Repo, pending: Commit, message_file: str) -> tuple[Verdict, InForce]:
    """The whole commit that git is about to make: the index and the message."""
    in_force = local_policy(repo, pending.parents[0] if pending.parents else None)
    # An empty message calls the commit off, and a trailer would undo that.
    stamped = os.path.abspath(message_file) if pending.message else ""
    return audits.audit_staged(repo, Options(), in_force, pending.parents, [pending], stamped), in_force


def judge_for_pre_commit(repo: Repo, filenames: Sequence[str]) -> tuple[Verdict, InForce]:
    """What the pre-commit framework is asking about: a range, the files that it names, or the staged change."""
    base, head = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if base and head:
        span = changes.Range(repo.commit_id(base), repo.commit_id(head))
        in_force = local_policy(repo, span.base)
        return audits.audit_range(repo, Options(), in_force, span), in_force
    parents = caller.pending_parents(repo)
    in_force = local_policy(repo, parents[0] if parents else None)
    if caller.asked_for_files(repo, filenames):
        return audits.audit_files(repo, Options(), in_force, filenames), in_force
    return audits.audit_staged(repo, Options(), in_force, parents), in_force


def without_repeats(repo: Repo, verdict: Verdict) -> Verdict:
    """Leave out the warnings that the pre-commit stage has just shown."""
    if not verdict.findings or "pre-commit" not in framework.configured_stages(repo):
        return verdict
    from casan_git.commits.blocked import last_findings

    shown = {finding.fingerprint for finding in last_findings(repo) if finding.path != MESSAGE_PATH}
    return verdict.keeping(lambda finding: finding.severity == "FAIL" or finding.fingerprint not in shown)
