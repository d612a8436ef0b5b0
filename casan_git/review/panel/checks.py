"""All that is on record of a commit's tests: the runs in its turns, signed proofs, and the gate's declared checks."""

from collections.abc import Iterator
from dataclasses import dataclass

from casan_git.evidence.records import GATE, PROOF
from casan_git.gate.rules import GateRule
from casan_git.review.log import LogEntry
from casan_git.review.proofs import read_summary
from casan_git.review.results import describe_on_tree, outcome_word

_CHECK_OUTCOMES = {"PASS": "passed", "FAIL": "failed"}
_PROOF_OUTCOMES = {"PASS": "passed", "FAIL": "failed", "APPROVAL": "needs approval"}


@dataclass(frozen=True)
class CheckRow:
    outcome: str
    label: str
    """The outcome in full, such as `passed in part on this tree`."""
    what: str
    is_command: bool = False


def list_test_runs(entry: LogEntry) -> list[CheckRow]:
    """Newest first. A run that repeats with the same result is listed once."""
    rows = []
    for recorded in reversed(entry.trials):
        label = describe_on_tree(recorded, entry.commit.tree)
        rows.append(CheckRow(outcome_word(recorded.run), label, recorded.call.command_line, is_command=True))
    return list(dict.fromkeys(rows))


def list_signed_checks(entry: LogEntry) -> Iterator[CheckRow]:
    """The newest trusted proof, and what the newest trusted gate said of its checks."""
    newest = {}
    for verified in entry.evidence.records:
        if verified.trusted:
            newest[verified.record.statement.kind] = verified
    if PROOF in newest:
        proof = newest[PROOF].record.statement
        summary = read_summary(proof.predicate)
        description = summary.description if summary else ""
        outcome = _PROOF_OUTCOMES.get(proof.result, proof.result)
        yield CheckRow(outcome, outcome, f"Proof against {proof.predicate['base'][:10]}. {description}")
    if GATE in newest:
        gate = newest[GATE]
        status = gate.record.statement.predicate.get("rules", {}).get(GateRule.DECLARED_CHECKS.id)
        if status in _CHECK_OUTCOMES:
            outcome = _CHECK_OUTCOMES[status]
            yield CheckRow(outcome, outcome, f"The gate's declared checks, signed by {gate.signer}.")
