"""M5: prove the change with the commands that the base's policy names. The change's code runs here."""

from collections.abc import Sequence
from hashlib import sha256

from casan_git.evidence.store import EvidenceStore
from casan_git.gate.result import GateResult
from casan_git.gate.rules import GateRule
from casan_git.gate.target import GateTarget
from casan_git.git.changes import CommitRef, raw_diffs
from casan_git.git.repo import Repo
from casan_git.git.scratch import tree_of
from casan_git.git.trees import list_tree, trial_merge
from casan_git.model.errors import EXIT_FAIL
from casan_git.model.finding import Finding, Unread
from casan_git.model.locations import POLICY_FOLDER
from casan_git.model.verdict import WaivedFinding
from casan_git.policy.files import CONFIG
from casan_git.policy.policy import Policy
from casan_git.proof.result import NEEDING_APPROVAL, BrokenBaseError, Kind, Proof, Revision, TestResult
from casan_git.proof.run import ProofOptions, prove_trees
from casan_git.proof.runner import Progress
from casan_git.proof.sides import is_source
from casan_git.proof.wording import SUSPECT_FIX, describe, name_some, summarise
from casan_git.waivers.records import apply_waivers, read_waivers
from casan_git.waivers.renames import Renames
from casan_git.waivers.states import for_sharing, waiver_states

_RULE = GateRule.PROVED_CHANGE
_CONFIG_PATH = f"{POLICY_FOLDER}/{CONFIG}"
_APPROVAL_FIX = "Restore the test and fix the code, unless the change is meant."
_BROKEN_BASE_FIX = "If the change repairs the base, have a person read what it does to the tests, and approve it."


class GateProof:
    """The gate may decide several times, as it learns more. The tests run once."""

    def __init__(self, repo: Repo, is_wanted: bool, progress: Progress) -> None:
        self._repo = repo
        self._is_wanted = is_wanted
        self._progress = progress
        self._proof: Proof | None = None

    def add_to(self, result: GateResult, stores: Sequence[EvidenceStore]) -> GateResult:
        reason = self._reason_to_skip(result)
        if reason:
            return result._replace(verdict=result.verdict.with_rules(_RULE.skipped(reason)))
        if self._proof is None:
            self._proof = self._prove(result.target, result.policy)
        proof = self._proof

        change = _identify_change(self._repo, result.target)
        if isinstance(proof.error, BrokenBaseError):
            finding = _broken_base_finding(result.policy, proof.error.cause, change)
            verdict = result.verdict.with_rules(_RULE.result([finding]))
        elif proof.error:
            gap = Unread("the tests", proof.error.cause.rstrip("."), proof.error.fix)
            verdict = result.verdict.with_rules(_RULE.skipped("it could not be checked"))
            verdict = verdict._replace(unread=[*verdict.unread, gap])
        else:
            verdict = result.verdict.with_rules(_RULE.result(_findings(proof, result.policy, change)))
            verdict = verdict.with_notes(f"The proof: {summarise(proof)}.", *proof.notes)
        return _with_waivers(self._repo, result._replace(verdict=verdict, proof=proof), stores)

    def _reason_to_skip(self, result: GateResult) -> str | None:
        if not result.policy.config.tests.run:
            return "the base's policy has no [tests]"
        if not self._is_wanted:
            return "--no-checks was given"
        # A change that only waits for approval is proved, so that its reviewer sees what there is to approve.
        if result.verdict.exit_code == EXIT_FAIL:
            return "the change has already failed"
        return None

    def _prove(self, target: GateTarget, policy: Policy) -> Proof:
        base, head = _revisions(self._repo, target)
        # The code of an earlier change could have written the kept results.
        options = ProofOptions(reuse=False)
        return prove_trees(self._repo, base, head, policy.config.tests, policy.scanner, options, self._progress)


def possible_findings(repo: Repo, result: GateResult) -> list[Finding]:
    """Return each finding that a proof could hold for approval, so that an approver need not run the change's code."""
    if not result.policy.config.tests.run:
        return []
    change = _identify_change(repo, result.target)
    # A suspect may be a new test.
    files = {*list_tree(repo, result.target.span.base), *list_tree(repo, result.target.span.head)}
    paths = [_CONFIG_PATH, *sorted(filter(is_source, files))]
    findings = [_broken_base_finding(result.policy, "The base's tests give no result.", change)]
    for kind in NEEDING_APPROVAL:
        for path in paths:
            findings.append(_unrun_finding(result.policy, kind, path, change))
    return [finding._replace(commit=result.target.span.head) for finding in findings]


def waivers_of_held_tests(repo: Repo, result: GateResult, places: Sequence[tuple[Kind, str]]) -> list[WaivedFinding]:
    """For a proof that was run elsewhere. Returns nothing unless each kind of result in each file is waived."""
    change = _identify_change(repo, result.target)
    findings = [_unrun_finding(result.policy, kind, path or _CONFIG_PATH, change) for kind, path in places]
    with_findings = result._replace(verdict=result.verdict.with_rules(_RULE.result(findings)))
    verdict = _with_waivers(repo, with_findings, result.stores).verdict
    if any(finding.rule == _RULE.id for finding in verdict.findings):
        return []
    return [waived for waived in verdict.waived if waived.finding.rule == _RULE.id]


def _unrun_finding(policy: Policy, kind: Kind, path: str, change: str) -> Finding:
    return _finding(policy, kind, path, f"Tests that are {kind.value}", change)


def _revisions(repo: Repo, target: GateTarget) -> tuple[Revision, Revision]:
    """The base as it is now, and as the merge would leave it. If they conflict, the fork point and the head."""
    base, head = target.span
    assert base, "Without a base there is no policy, and so no command."
    head_tree = tree_of(repo, head)
    if not target.forced and not repo.is_ancestor(base, head):
        merge = trial_merge(repo, base, head)
        if merge.conflicted:
            base = repo.merge_base(base, head) or base
        else:
            head_tree = merge.tree
    return Revision(base, tree_of(repo, base)), Revision(head, head_tree)


def _identify_change(repo: Repo, target: GateTarget) -> str:
    """Any edit can break or hide more tests, so a waiver is for the whole change, wherever it is rebased to."""
    base, head = target.span
    assert base
    [listing] = raw_diffs(repo, [CommitRef(head, (repo.merge_base(base, head) or base,))])
    return sha256(listing).hexdigest()


def _findings(proof: Proof, policy: Policy, change: str) -> list[Finding]:
    """One for each kind of result in each file."""
    findings = []
    for kind in (Kind.FAILED, *NEEDING_APPROVAL):
        by_path: dict[str, list[TestResult]] = {}
        for result in proof.of_kind(kind):
            by_path.setdefault(result.path or _CONFIG_PATH, []).append(result)
        for path, results in by_path.items():
            first = results[0]
            message = f"{kind.value.capitalize()}: {name_some([result.id for result in results])}. {describe(first)}"
            if first.message:
                message += f": {first.message}"
            findings.append(_finding(policy, kind, path, message, change)._replace(line=first.line or 1))
    return findings


def _finding(policy: Policy, kind: Kind, path: str, message: str, change: str) -> Finding:
    finding = _RULE.finding(policy, path, message, content=f"{kind.value} {change}")
    if kind is Kind.SUSPECT:
        return finding._replace(fix=SUSPECT_FIX).at_level("APPROVAL")
    if kind in NEEDING_APPROVAL:
        return finding._replace(fix=_APPROVAL_FIX).at_level("APPROVAL")
    return finding


def _broken_base_finding(policy: Policy, cause: str, change: str) -> Finding:
    message = f"{cause} The tests pass on the head, but it was not shown whether any was changed to fit or is gone."
    finding = _RULE.finding(policy, _CONFIG_PATH, message, content=f"broken base {change}")
    return finding._replace(fix=_BROKEN_BASE_FIX).at_level("APPROVAL")


def _with_waivers(repo: Repo, result: GateResult, stores: Sequence[EvidenceStore]) -> GateResult:
    waivable = [finding for finding in result.verdict.findings if finding.rule == _RULE.id and finding.needs_approval]
    if not waivable:
        return result
    fingerprints = {finding.fingerprint for finding in waivable}
    waivers = [waiver for waiver in read_waivers(stores, result.policy) if waiver.target.fingerprint in fingerprints]
    renames = Renames(repo, result.policy, list(result.target.span))
    states = for_sharing(waiver_states(waivers, waivable, renames))
    others = [entry for entry in result.waivers if entry[0].target.fingerprint not in fingerprints]
    return result._replace(verdict=apply_waivers(result.verdict, waivers), waivers=[*others, *states])
