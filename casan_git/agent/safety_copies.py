"""Before a call that destroys uncommitted files: copy them, or have the user asked."""

from collections.abc import Sequence

from casan_git.agent.context import HookContext
from casan_git.detect.redact import redact
from casan_git.git.snapshots.store import delete_snapshot_refs
from casan_git.model.decisions import Decision, FileAtRisk
from casan_git.model.errors import CasanError
from casan_git.model.omissions import Omission, describe_omissions
from casan_git.turns.ignored_files import choose_ignored, fit_into_budget
from casan_git.turns.snapshots import BEFORE_DELETION, budget_of, copy_into, lock_snapshots

_PATIENCE_SECONDS = 5
_RULE = "delete-work"
_INSTEAD = "Commit it or move it elsewhere first. If the snapshots are full, the user can run `casan forget`."


def copy_before_deletion(context: HookContext, decision: Decision) -> Decision:
    """Returns the decision, made stricter if a vital file has no copy. A call that is asked about gets its copy too."""
    files_by_root: dict[str, list[FileAtRisk]] = {}
    for file in decision.doomed:
        files_by_root.setdefault(file.root, []).append(file)
    missed: dict[str, Omission] = {}
    try:
        for root, files in files_by_root.items():
            missed |= _copy_files(context, root, files)
    except (CasanError, OSError) as error:
        if any(file.is_vital for file in decision.doomed):
            return _without_copy(context, decision, str(error))
        return decision
    if missed:
        return _without_copy(context, decision, describe_omissions(missed))
    return decision


def _copy_files(context: HookContext, root: str, files: Sequence[FileAtRisk]) -> dict[str, Omission]:
    """Returns the vital files that the copy lacks."""
    vital = {file.path for file in files if file.is_vital}
    others = {file.path for file in files if not file.only_if_kept} - vital
    budget = budget_of(context.policy)
    ignored = {file.path: Omission.IGNORED for file in files if file.only_if_kept}
    kept = set(fit_into_budget(root, choose_ignored(root, ignored), budget.ignored_bytes)) - vital - others
    if not (vital or others or kept):
        return {}
    repo = context.repo()
    with lock_snapshots(repo, _PATIENCE_SECONDS) as shadow:
        copy = copy_into(
            shadow,
            repo,
            budget,
            reason=BEFORE_DELETION,
            folder=root,
            groups=[sorted(vital), sorted(others), sorted(kept)],
            turn=context.turn.id,
        )
        if copy.snapshot.tree == shadow.empty_tree():
            delete_snapshot_refs(shadow, [copy.snapshot.id])
    return {path: why for path, why in copy.left_out.items() if path in vital}


def _without_copy(context: HookContext, decision: Decision, cause: str) -> Decision:
    cause = redact(cause, context.policy.scanner)
    if decision.action == "allow":
        reason = f"This destroys work that casan could not copy first: {cause}"
        return decision._replace(action="ask", rule=_RULE, reason=reason, alternative=_INSTEAD)
    return decision._replace(alternative=f"{decision.alternative} casan could not copy it first: {cause}.")
