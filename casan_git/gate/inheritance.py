"""When a forge squashes or rebases commits, let the originals' records answer for the new commits."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from casan_git.gate.attestation import CommitAttestation, accept_red_steps
from casan_git.gate.result import EvidenceState
from casan_git.gate.rewrites import ForgeRewrite
from casan_git.model.change import Commit
from casan_git.model.makers import Maker


@dataclass(frozen=True)
class Inheritance:
    in_range: Sequence[CommitAttestation]
    originals: Sequence[CommitAttestation]
    """Commits outside the range that answer for commits in it, directly or through other originals."""
    rewritten: frozenset[str]
    """The ids of the commits for which originals answer."""


def inherit(
    in_range: Sequence[CommitAttestation],
    rewrites: Sequence[ForgeRewrite],
    attest: Callable[[Commit], CommitAttestation],
    all_pass: Callable[[Sequence[CommitAttestation]], bool],
) -> Inheritance:
    """Only originals that pass can answer, so two copies of one change never vouch for each other."""
    attestations = {attestation.commit.id: attestation for attestation in in_range}
    range_ids = list(attestations)
    in_range_ids = set(range_ids)
    for rewrite in rewrites:
        for commit in rewrite.originals:
            if commit.id not in attestations:
                attestations[commit.id] = attest(commit)
        for original in accept_red_steps([attestations[commit.id] for commit in rewrite.originals]):
            attestations[original.commit.id] = original

    # An original may itself be a rewrite, which passes only after it has inherited. So repeat until nothing changes.
    answered_by: dict[str, ForgeRewrite] = {}
    changed = True
    while changed:
        changed = False
        for rewrite in rewrites:
            heirs = []
            for commit_id in rewrite.commits:
                if commit_id not in attestations or commit_id in answered_by:
                    continue
                if _needs_originals(attestations[commit_id], is_in_range=commit_id in in_range_ids):
                    heirs.append(commit_id)
            originals = [attestations[commit.id] for commit in rewrite.originals]
            if not heirs or not all_pass(originals):
                continue
            for commit_id in heirs:
                answered_by[commit_id] = rewrite
                attestations[commit_id] = _as_landed(attestations[commit_id], originals, rewrite.request.number)
            changed = True

    return Inheritance(
        in_range=[attestations[commit_id] for commit_id in range_ids],
        originals=[attestations[commit_id] for commit_id in _originals_behind(range_ids, answered_by)],
        rewritten=frozenset(answered_by),
    )


def _needs_originals(attestation: CommitAttestation, *, is_in_range: bool) -> bool:
    if attestation.missing:
        return True
    return is_in_range and not _has_verdict_of_its_own(attestation)


def _has_verdict_of_its_own(attestation: CommitAttestation) -> bool:
    """A verdict that names origins is a gate's, and itself says that the commit is a rewrite."""
    verdicts = attestation.evidence.trusted_verdicts
    return any("origins" not in verdict.record.statement.predicate for verdict in verdicts)


def _originals_behind(range_ids: Sequence[str], answered_by: Mapping[str, ForgeRewrite]) -> list[str]:
    """Return the ids of the range's originals, then of their originals, and so on."""
    queue = list(range_ids)
    seen = set(range_ids)
    for commit_id in queue:
        if commit_id not in answered_by:
            continue
        for original in answered_by[commit_id].originals:
            if original.id not in seen:
                seen.add(original.id)
                queue.append(original.id)
    return queue[len(range_ids) :]


def _as_landed(heir: CommitAttestation, originals: Sequence[CommitAttestation], request: int) -> CommitAttestation:
    if not heir.missing and heir.row.evidence is not EvidenceState.UNATTESTED:
        return heir

    agents: list[str] = []
    record_ids: list[str] = []
    inherited_record_ids: list[str] = []
    for original in originals:
        agents += original.row.agents
        record_ids += [verdict.record.id for verdict in original.evidence.trusted_verdicts]
        inherited_record_ids += original.row.origins

    # A red step has been accepted by now, and the commits after it answer for it.
    agents_rows = [original.row for original in originals if original.row.agents and not original.certification.is_red]
    all_certified = all(row.certified or row.evidence is EvidenceState.CERTIFIED for row in agents_rows)
    state = EvidenceState.TAMPERED if heir.evidence.problems else EvidenceState.LANDED
    row = heir.row._replace(
        agents=list(dict.fromkeys(agents)) or heir.row.agents,
        evidence=state,
        detail=f"from #{request}, {originals[0].commit.id[:10]}",
        origins=record_ids + inherited_record_ids,
        certified=bool(agents_rows) and all_certified,
        maker=_landed_maker(heir.row.maker, [original.row.maker for original in originals]),
        originals=[original.commit.id for original in originals],
    )
    return replace(heir, row=row, missing=None)


def _landed_maker(own: Maker, originals: Sequence[Maker]) -> Maker:
    for maker in (*originals, own):
        if maker.by == "agent":
            return maker
    if len(set(originals)) == 1:
        return originals[0]
    return own
