"""What a brief says. Its lists are whole, and a view shows their start. Texts are redacted, but not escaped."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from casan_git.gate.result import ApprovedFinding
from casan_git.model.finding import Finding, Level, Unread
from casan_git.model.verdict import WaivedFinding
from casan_git.review.proofs import ProofSummary
from casan_git.review.shares import Share


@dataclass(frozen=True)
class FindingGroup:
    """The findings of one rule at one level."""

    rule: str
    name: str
    level: Level
    findings: Sequence[Finding]
    """Empty if they come from a run of the change's code elsewhere: in the gate's CI job, or in a signed proof."""


class Area(StrEnum):
    """A part of a project that decides what is run, trusted or checked."""

    CI = "ci"
    PERMISSIONS = "permissions"
    POLICY = "policy"
    AGENTS = "agents"
    DEPENDENCIES = "dependencies"
    TESTS = "tests"

    @property
    def heading(self) -> str:
        return _AREA_HEADINGS[self]


_AREA_HEADINGS = {
    Area.CI: "CI",
    Area.PERMISSIONS: "Permissions",
    Area.POLICY: "casan's policy",
    Area.AGENTS: "Agents' config",
    Area.DEPENDENCIES: "Dependencies",
    Area.TESTS: "Existing tests",
}


@dataclass(frozen=True)
class AreaChange:
    area: Area
    path: str
    added: int
    removed: int
    commits: int
    """How many commits of the branch touch the file."""
    note: str = ""
    """Such as "new", "deleted" or "changed back". It holds no text of a user's."""


@dataclass(frozen=True)
class PackageChange:
    """A dependency that a manifest gains, loses or asks for in another way."""

    name: str
    old: str | None
    """The version, range or address as written. None if the package is new."""
    new: str | None
    """None if it is removed."""


class CallOutcome(StrEnum):
    RAN_UNENFORCED = "unenforced"
    """The guard objected, but it was only observing, and the call ran."""
    RAN_AFTER_ASKING = "asked"
    DENIED = "denied"

    @property
    def heading(self) -> str:
        return _CALL_HEADINGS[self]


_CALL_HEADINGS = {
    CallOutcome.RAN_UNENFORCED: "Run although the guard objected",
    CallOutcome.RAN_AFTER_ASKING: "Asked about, then run",
    CallOutcome.DENIED: "Denied",
}


@dataclass(frozen=True)
class NotableCall:
    outcome: CallOutcome
    what: str
    """The command without its free arguments, or the tool with its paths."""
    rules: Sequence[str]
    turn: str
    """The first turn that made the call."""
    count: int


@dataclass(frozen=True)
class HunkToRead:
    path: str
    first: int
    """A line of the head's file."""
    last: int
    reasons: Sequence[str]
    """They hold no text of a user's, but for a rule's id and name."""


@dataclass(frozen=True)
class Brief:
    base: str | None
    head: str
    source: str
    """How the range was found, in words."""
    commits: int
    files: int
    added: int
    removed: int
    decisions: Sequence[FindingGroup]
    """What fails, then what waits for approval."""
    unchecked: Sequence[Unread]
    """What could not be checked. That stops the merge too."""
    warnings: Sequence[FindingGroup]
    waived: Sequence[WaivedFinding]
    approved: Sequence[ApprovedFinding]
    shares: Sequence[Share]
    proof: ProofSummary | None
    """None if the gate ran no tests, and no trusted record has a proof of this very change."""
    no_proof_reason: str
    """Completes "No proof: …". Empty if there is a proof."""
    agents_tests: str
    """How the tests went when an agent last ran them, such as "passed on this tree". Empty if none did."""
    test_lines_added: int
    changes: Sequence[AreaChange]
    """In the order of `Area`. A test that only gains lines is not among them."""
    packages: Sequence[PackageChange]
    calls: Sequence[NotableCall]
    hunks: Sequence[HunkToRead]
    """The most pressing first."""
    unread: Sequence[Unread]
    """Files that no rule read, such as binary ones."""
    notes: Sequence[str]
    """The gate's notes."""
    has_test_command: bool = False
    has_unrun_checks: bool = False
    """The base declares checks, and their results are not at hand."""

    @property
    def decision_count(self) -> int:
        return len(self.decisions) + bool(self.unchecked)

    @property
    def headline(self) -> str:
        if self.decision_count == 1:
            return "1 thing needs a decision"
        if self.decision_count:
            return f"{self.decision_count} things need a decision"
        if self.has_unrun_checks or (self.has_test_command and self.proof is None):
            return "nothing needs a decision so far"
        return "nothing needs a decision"
