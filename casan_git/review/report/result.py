"""What a report says. Every fact comes from git, or from an intact record of a trusted signer."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from casan_git.gate.result import EvidenceState
from casan_git.git.changes import CommitRange
from casan_git.model.errors import EXIT_FAIL, EXIT_PASS, EXIT_TAMPERED
from casan_git.review.proofs import ProofSummary
from casan_git.review.shares import Credit, Share


@dataclass(frozen=True)
class ReportedCommit:
    id: str
    subject: str
    author: str
    credit: Credit
    lines: int
    evidence: EvidenceState
    verdict: str | None
    """The result in its newest trusted verdict."""


@dataclass(frozen=True)
class ReportedProof:
    base: str
    head: str
    summary: ProofSummary


@dataclass(frozen=True)
class ReportedGate:
    """The newest signed decision of a gate on a commit."""

    base: str | None
    head: str
    result: str
    held: bool
    signer: str


@dataclass(frozen=True)
class Accepted:
    """A finding that someone has approved or waived."""

    rule: str
    path: str


@dataclass(frozen=True)
class ReportedApproval:
    reviewer: str
    request: int
    reviewed: str
    """The head that was reviewed."""
    submitted: str
    findings: Sequence[Accepted]
    signer: str


@dataclass(frozen=True)
class ReportedWaiver:
    record: str
    approver: str
    reason: str
    granted: str
    expires: str
    withdrawn: bool
    findings: Sequence[Accepted]


class Gap(StrEnum):
    """A kind of thing that the records do not tell."""

    TAMPERED = "tamperedCommits"
    UNATTESTED = "unattestedCommits"
    UNTRUSTED = "untrustedRecords"
    MAKER = "linesWithoutMaker"
    MODEL = "linesWithoutModel"
    PROOF = "commitsWithoutProof"
    GATE = "commitsWithoutGate"
    WAIVER = "unverifiedWaivers"


@dataclass(frozen=True)
class Report:
    span: CommitRange
    policy_commit: str | None
    """The commit whose signers were trusted. None if there is no policy."""
    fetched: bool
    """False if the evidence remote did not answer."""
    commits: Sequence[ReportedCommit]
    """Newest first."""
    shares: Sequence[Share]
    proofs: Sequence[ReportedProof]
    gates: Sequence[ReportedGate]
    approvals: Sequence[ReportedApproval]
    waivers: Sequence[ReportedWaiver]
    unknown: dict[Gap, int]

    @property
    def lines(self) -> int:
        return sum(share.lines for share in self.shares)

    @property
    def exit_code(self) -> int:
        if self.unknown[Gap.TAMPERED]:
            return EXIT_TAMPERED
        if not self.fetched:
            return EXIT_FAIL
        return EXIT_PASS
