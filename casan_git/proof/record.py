"""Sign a proof's result. The record says who saw it; no gate takes it in place of running the tests."""

from casan_git.commits.attest import sign_and_store
from casan_git.evidence.records import PROOF, Statement
from casan_git.evidence.signing import signs_in_public, verdict_signer
from casan_git.git.changes import CommitRef, raw_diffs
from casan_git.git.repo import Repo
from casan_git.model.errors import SigningError
from casan_git.policy.policy import Policy
from casan_git.policy.signers import SIGNER
from casan_git.proof.result import NEEDING_APPROVAL, Kind, Proof


def sign_proof(repo: Repo, proof: Proof, policy: Policy) -> None:
    """Sign with this machine's key, if the policy has enrolled it. Call this only after the tests have ended."""
    enrolled = [signer.identity for signer in policy.signers if signer.active and signer.role == SIGNER]
    if not enrolled or signs_in_public(repo, policy):
        return
    try:
        signer = verdict_signer(repo, policy)
        if signer.identity in enrolled:
            [record] = sign_and_store(repo, [_statement(repo, proof)], signer)
            proof.record = record.id
    except SigningError as error:
        proof.notes.append(f"The proof was not signed. {error.cause}")


def _held_places(proof: Proof) -> list[dict[str, str]]:
    """The kinds of result that need approval, and their files. With these a reader can find their waivers."""
    places = {(result.kind.value, result.path or "") for result in proof.results if result.kind in NEEDING_APPROVAL}
    return [{"kind": kind, "path": path} for kind, path in sorted(places)]


def _statement(repo: Repo, proof: Proof) -> Statement:
    """It holds counts and places in the commit only, because a test's id and its output may hold any value."""
    [listing] = raw_diffs(repo, [CommitRef(proof.head.commit, (proof.base.commit,))])
    statement = Statement.about(
        PROOF,
        listing,
        commit=proof.head.commit,
        tree=proof.head.tree,
        base=proof.base.commit,
        baseTree=proof.base.tree,
        commands=list(proof.commands),
        result=proof.verdict,
        tests={kind.value: len(proof.of_kind(kind)) for kind in Kind},
        held=_held_places(proof),
        passing=proof.passing,
        alreadyFailing=len(proof.already_failing),
        runs=sum(not run.is_reused for run in proof.runs),
        reusedBase=any(run.is_reused for run in proof.runs),
    )
    if proof.hunks is None:
        return statement
    return statement.with_fields(unnoticed=[hunk._asdict() for hunk in proof.hunks.unnoticed])
