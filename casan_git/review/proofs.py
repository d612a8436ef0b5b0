"""A proof in numbers: from a run of the tests, or from a signed record of one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from casan_git.evidence.records import PROOF, Statement
from casan_git.proof.result import Hunk, Kind, Proof
from casan_git.review.documents import Document

_RESULTS = ("PASS", "APPROVAL", "FAIL", "ERROR")
_MAX_COUNT = 10**9


@dataclass(frozen=True)
class ProofSummary:
    result: str
    """PASS, APPROVAL, FAIL, or ERROR if it could not be checked."""
    tests: Mapping[Kind, int]
    passing: int
    unnoticed: Sequence[Hunk] | None = None
    """The hunks that no test noticed. None unless hunks were taken back one by one."""
    signer: str | None = None
    """Who signed the record from which this was read. None if the gate ran the tests."""
    held: Sequence[tuple[Kind, str]] = ()
    """From a record: each kind of result that needs approval, with its file."""

    @classmethod
    def of(cls, proof: Proof) -> "ProofSummary":
        tests = {kind: len(proof.of_kind(kind)) for kind in Kind}
        return cls(proof.verdict, tests, proof.passing, proof.hunks.unnoticed if proof.hunks else None)

    @property
    def description(self) -> str:
        """A sentence that says whether the tests prove the change. It holds no text of a user's."""
        if self.result == "ERROR":
            return "The tests could not be checked."
        counts = [f"{count:,} {kind.value}" for kind, count in self.tests.items() if count]
        counts.append(f"{self.passing:,} passing")
        if self.result == "FAIL":
            conclusion = "The tests fail"
        elif self.result == "APPROVAL":
            conclusion = "The tests pass, but a person must judge how"
        elif self.tests[Kind.PROVED]:
            conclusion = "The tests prove the change"
        else:
            conclusion = "The tests pass, but none was shown to need the change"
        return f"{conclusion}: {', '.join(counts)}."

    def to_json(self) -> Document:
        return {
            "result": self.result,
            "tests": {kind.value: count for kind, count in self.tests.items()},
            "passing": self.passing,
            "unnoticed": None if self.unnoticed is None else [hunk._asdict() for hunk in self.unnoticed],
            "signer": self.signer,
        }


def read_summary(fields: Any, signer: str | None = None) -> ProofSummary | None:
    """Read a record's fields, or those of `to_json`. Returns None if they are not well formed."""
    try:
        tests = {kind: _count(fields["tests"].get(kind.value, 0)) for kind in Kind}
        passing = _count(fields.get("passing", 0))
        unnoticed = None
        if fields.get("unnoticed") is not None:
            unnoticed = [Hunk(str(hunk["path"]), _count(hunk["line"])) for hunk in fields["unnoticed"]]
        held = [(Kind(place["kind"]), str(place["path"])) for place in fields.get("held", ())]
        result = _RESULTS[_RESULTS.index(fields["result"])]
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    return ProofSummary(result, tests, passing, unnoticed, signer, held)


def newest_proof(statements: Iterable[Statement], base: str | None, head: str) -> Statement | None:
    """A proof against any other base is about another change."""
    proofs = []
    for statement in statements:
        if statement.kind == PROOF and statement.commit == head and statement.predicate["base"] == base:
            proofs.append(statement)
    return max(proofs, key=lambda statement: statement.created, default=None)


def _count(value: object) -> int:
    if type(value) is not int or not 0 <= value < _MAX_COUNT:
        raise ValueError(value)
    return value
