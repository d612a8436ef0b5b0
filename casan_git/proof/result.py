"""What a proof found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from typing import NamedTuple

from casan_git.model.errors import EXIT_FAIL, EXIT_PASS, CasanError


class Kind(StrEnum):
    FAILED = "failed"
    BROKEN = "broken"
    VANISHED = "vanished"
    SUSPECT = "suspect"
    FLAKY = "flaky"
    PROVED = "proved"
    VACUOUS = "vacuous"


NEEDING_APPROVAL = (Kind.BROKEN, Kind.VANISHED, Kind.SUSPECT)


class Cause(StrEnum):
    """How a test failed, why it no longer runs, or why its pass is in doubt."""

    ASSERTION = "assertion"
    """It ran and failed, by an assertion or an exception."""
    LOAD = "load"
    """It could not be imported, compiled, set up or torn down."""
    UNFIXED = "unfixed"
    """It failed on the base too. Only the changed test passes."""
    SKIPPED = "skipped"
    ABSENT = "absent"
    RUNNER = "runner"
    ANSWER = "answer"
    COMPARISON = "comparison"
    SWALLOWED = "swallowed"
    EXPECTATION = "expectation"
    SETTINGS = "settings"
    STUB = "stub"
    REDIRECTED = "redirected"
    COPY = "copy"
    HOLLOW = "hollow"


class Combination(Enum):
    HEAD = "the head"
    BASE = "the base"
    NEW_TESTS = "the head's tests on the base's code"
    OLD_TESTS = "the base's tests on the head's code"
    WITHOUT_HUNK = "the head without one hunk"
    EMPTIED = "the head with the new functions emptied"


class TestResult(NamedTuple):
    id: str
    kind: Kind
    cause: Cause | None = None
    path: str | None = None
    line: int | None = None
    message: str | None = None
    """The first line of the failure, redacted. For a suspect, where to look."""


class Hunk(NamedTuple):
    path: str
    line: int
    """Where it starts in the head's file."""


class HunkResults(NamedTuple):
    noticed: Sequence[Hunk]
    unnoticed: Sequence[Hunk]
    untried: Sequence[Hunk]
    """The time ran out first."""


class Run(NamedTuple):
    combination: Combination
    tree: str
    seconds: float
    is_rerun: bool = False
    is_reused: bool = False


class Revision(NamedTuple):
    commit: str
    tree: str
    """Not the commit's own, for uncommitted work or a trial merge."""


class CouldNotCheckError(CasanError):
    """A run told nothing, or may have used the wrong code."""

    def __init__(self, cause: str, fix: str, output: str = "") -> None:
        super().__init__(cause, fix)
        self.output = output
        """The end of what the command printed, redacted."""


class BrokenBaseError(CouldNotCheckError):
    """The tests pass on the head, and give no result on the base."""


@dataclass
class Proof:
    base: Revision
    head: Revision
    commands: Sequence[str]
    results: list[TestResult] = field(default_factory=list)
    passing: int = 0
    """How many tests pass on the head."""
    already_failing: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    """The new id, by the old one."""
    hunks: HunkResults | None = None
    runs: list[Run] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was not shown."""
    error: CouldNotCheckError | None = None
    record: str | None = None
    """The id of the signed record."""

    def of_kind(self, kind: Kind) -> list[TestResult]:
        return [result for result in self.results if result.kind is kind]

    def ids(self, kind: Kind | str) -> list[str]:
        return [result.id for result in self.of_kind(Kind(kind))]

    @property
    def verdict(self) -> str:
        if self.error:
            return "ERROR"
        if self.of_kind(Kind.FAILED):
            return "FAIL"
        if any(map(self.of_kind, NEEDING_APPROVAL)):
            return "APPROVAL"
        return "PASS"

    @property
    def exit_code(self) -> int:
        if self.verdict == "PASS":
            return EXIT_PASS
        return EXIT_FAIL

    def to_json(self) -> dict[str, object]:
        document: dict[str, object] = {
            "exitCode": self.exit_code,
            "verdict": self.verdict,
            "base": self.base._asdict(),
            "head": self.head._asdict(),
            "commands": list(self.commands),
            **{kind.value: self.ids(kind) for kind in Kind},
            "tests": [result._asdict() for result in self.results],
            "passing": self.passing,
            "alreadyFailing": self.already_failing,
            "renamed": self.renamed,
            "runs": [_run_to_json(run) for run in self.runs],
            "notes": self.notes,
            "record": self.record,
        }
        if self.hunks:
            document["hunks"] = {
                name: [hunk._asdict() for hunk in hunks] for name, hunks in self.hunks._asdict().items()
            }
        if self.error:
            document.update(error=self.error.cause, fix=self.error.fix, output=self.error.output)
        return document


def _run_to_json(run: Run) -> dict[str, object]:
    return {
        "combination": run.combination.name.lower().replace("_", "-"),
        "tree": run.tree,
        "seconds": round(run.seconds, 2),
        "rerun": run.is_rerun,
        "reused": run.is_reused,
    }
