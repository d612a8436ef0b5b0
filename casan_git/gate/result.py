"""What the gate found."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from casan_git.evidence.bundles import Record
from casan_git.evidence.store import EvidenceStore
from casan_git.gate.rules import GateRule
from casan_git.gate.target import GateTarget
from casan_git.model.change import Commit
from casan_git.model.errors import EXIT_FAIL, EXIT_PASS, EXIT_TAMPERED
from casan_git.model.finding import Finding
from casan_git.model.makers import UNKNOWN, Maker
from casan_git.model.trace import Turn
from casan_git.model.verdict import Verdict
from casan_git.policy.policy import Policy
from casan_git.proof.result import Proof
from casan_git.waivers.records import Waiver
from casan_git.waivers.states import WaiverState


class EvidenceState(StrEnum):
    CERTIFIED = "certified"
    """A trusted verdict rests on a complete and sound trace of the agent's work."""
    ATTESTED = "attested"
    """There is a trusted verdict, but it is not certified."""
    LANDED = "landed"
    """A forge squashed or rebased the commit, and the originals answer for it."""
    UNATTESTED = "unattested"
    TAMPERED = "tampered"


class GatedCommit(NamedTuple):
    """One row of the gate's table of commits."""

    commit: Commit
    agents: Sequence[str]
    """The agents that made it. Without any, `maker` tells whether a person did."""
    evidence: EvidenceState
    detail: str
    """Shown beside `evidence`: the signer, or why there is no trusted record."""
    origins: Sequence[str] = ()
    """For a landed commit, the ids of the originals' records."""
    certified: bool = False
    """For a landed commit, whether agents made some of the originals, and all of those were certified."""
    maker: Maker = UNKNOWN
    originals: Sequence[str] = ()
    """For a landed commit, the commits from which it was made, newest first."""


class CheckRun(NamedTuple):
    name: str
    exit_code: int | None
    """None if it ran out of time."""
    seconds: float
    output: str

    @property
    def passed(self) -> bool:
        return self.exit_code == 0


class Approval(NamedTuple):
    """An approving review that counts."""

    reviewer: str
    """The login on the forge."""
    request: int
    head: str
    """The commit that was reviewed."""
    submitted: str


class ApprovedFinding(NamedTuple):
    finding: Finding
    approval: Approval


class GateResult(NamedTuple):
    target: GateTarget
    policy: Policy
    verdict: Verdict
    commits: Sequence[GatedCommit]
    waivers: Sequence[tuple[Waiver, WaiverState]] = ()
    """Every waiver, with its state."""
    checks: Sequence[CheckRun] = ()
    records: Sequence[str] = ()
    """The ids of the records that the gate itself signed."""
    supporting_records: Sequence[Record] = ()
    """The trusted records on which the result rests, wherever they were read."""
    approved: Sequence[ApprovedFinding] = ()
    """The findings that a review has settled. They are no longer in the verdict."""
    proof: Proof | None = None
    turns: Sequence[Turn] = ()
    """The traces that trusted verdicts rest on, each cut at its commit."""
    stores: Sequence[EvidenceStore] = ()
    """Where the records were read."""

    @property
    def held(self) -> bool:
        """Whether a finding waits for a person's approval."""
        return any(finding.needs_approval for finding in self.verdict.findings)

    @property
    def approvals(self) -> dict[Approval, list[Finding]]:
        """Each review that the result rests on, with what it settled."""
        by_approval: dict[Approval, list[Finding]] = {}
        for finding, approval in self.approved:
            by_approval.setdefault(approval, []).append(finding)
        return by_approval

    @property
    def exit_code(self) -> int:
        if self.has_finding(GateRule.INTACT_EVIDENCE):
            return EXIT_TAMPERED
        if self.verdict.exit_code == EXIT_FAIL or self.held:
            return EXIT_FAIL
        return EXIT_PASS

    def has_finding(self, rule: GateRule) -> bool:
        return any(finding.rule == rule.id for finding in self.verdict.findings)

    def with_notes(self, *notes: str) -> "GateResult":
        return self._replace(verdict=self.verdict.with_notes(*notes))
