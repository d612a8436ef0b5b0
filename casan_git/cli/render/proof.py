"""A proof, as text."""

import sys
from collections.abc import Sequence

from casan_git.cli.render.terminal import colour_status, counted, print_wrapped, printable
from casan_git.proof.result import HunkResults, Kind, Proof, TestResult
from casan_git.proof.wording import SUSPECT_FIX, describe, summarise

_INDENT = " " * 10
_TESTS_SHOWN = 10
_OUTPUT_LINES_SHOWN = 20
_NEXT_STEPS = {
    "FAIL": "Fix the code, so that these tests pass.",
    "APPROVAL": "Restore these tests and fix the code. If the change is meant, a person must approve it.",
}


def print_proof(proof: Proof) -> None:
    if proof.error:
        print_output(proof.error.output)
        print_wrapped(proof.error.cause)
        print_wrapped(proof.error.fix)
    for kind in Kind:
        _print_tests(proof.of_kind(kind))
    if proof.hunks:
        _print_hunks(proof.hunks)
    for note in proof.notes:
        print_wrapped(f"Note: {note}")
    print(f"{colour_status(proof.verdict)}  {summarise(proof)}")
    if proof.verdict == "APPROVAL" and not proof.of_kind(Kind.BROKEN) and not proof.of_kind(Kind.VANISHED):
        print_wrapped(SUSPECT_FIX)
    elif proof.verdict in _NEXT_STEPS:
        print_wrapped(_NEXT_STEPS[proof.verdict])
    if proof.record:
        print(f"Signed as record {proof.record[:12]}.")


def print_step(step: str) -> None:
    """A run may take minutes, so a CI log gets these lines too."""
    print(step, file=sys.stderr, flush=True)


def print_output(output: str) -> None:
    for line in output.strip().splitlines()[-_OUTPUT_LINES_SHOWN:]:
        print(f"  | {printable(line)}")


def _print_tests(results: Sequence[TestResult]) -> None:
    """Tests of which the same can be said share one explanation."""
    groups: dict[tuple[str, str | None], list[TestResult]] = {}
    for result in results[:_TESTS_SHOWN]:
        groups.setdefault((describe(result), result.message), []).append(result)
    for (description, message), group in groups.items():
        for result in group:
            print(f"{result.kind.value:<{len(_INDENT)}}{printable(result.id)}")
        if message:
            description += f": {message}"
        print_wrapped(description, _INDENT)
    if len(results) > _TESTS_SHOWN:
        print(f"{_INDENT}and {len(results) - _TESTS_SHOWN:,} more {results[0].kind.value}; --json lists them all")


def _print_hunks(hunks: HunkResults) -> None:
    for hunk in hunks.unnoticed:
        print(f"unnoticed {printable(hunk.path)}:{hunk.line}")
    tried = len(hunks.noticed) + len(hunks.unnoticed)
    line = f"Took back {counted(tried, 'hunk')} of code, and the tests noticed {len(hunks.noticed)}."
    if hunks.untried:
        line += f" The time ran out before {len(hunks.untried)} more; raise --budget."
    print_wrapped(line, _INDENT if hunks.unnoticed else "")
