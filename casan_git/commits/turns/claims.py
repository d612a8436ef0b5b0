"""For `casan verify`: certified verdicts against their published traces, and this clone's own turns."""

from collections.abc import Iterator, Sequence

from casan_git.commits.turns.certify import PASSING, faults_of
from casan_git.evidence.chain import chain_fault
from casan_git.evidence.records import VERDICT
from casan_git.evidence.spool import Spool, turn_ids
from casan_git.evidence.traces import references
from casan_git.evidence.trust import Checked
from casan_git.model.errors import TamperedError

Fault = tuple[str, str, str]
"""What is at fault, how, and what to do."""


class Claims:
    """A verdict whose trace is absent is no fault here: its commit may never have been pushed. The gate demands it."""

    def __init__(self) -> None:
        self._claims: list[Checked] = []
        self._failing: dict[str, str] = {}

    def add(self, records: Sequence[Checked]) -> None:
        for found in records:
            statement = found.record.statement
            if statement.kind == VERDICT and statement.predicate.get("certified") is True:
                self._claims.append(found)
            elif found.turn and (faults := faults_of([found.turn], PASSING[0])):
                self._failing[statement.predicate["digest"]] = f"its trace fails {faults[0].id}: {faults[0].fault}"

    def faults(self) -> Iterator[Fault]:
        for found in self._claims:
            statement = found.record.statement
            try:
                faults = [self._failing.get(digest, "") for _, _, digest in references(statement)]
            except TamperedError as error:
                faults = [error.cause]
            if not faults and not statement.predicate.get("origins"):
                faults = ["it rests on no trace"]
            if fault := next(filter(None, faults), ""):
                who = f"Its signer is {found.signer}; ask why."
                yield f"verdict {found.record.id[:12]}", f"it says certified, but {fault}", who


def broken_turns(state: str) -> Iterator[Fault]:
    for spool in (Spool(state, name) for name in turn_ids(state)):
        if fault := chain_fault(spool.read()):
            yield f"turn {spool.id}", fault, f"Find out what edited {spool.folder}, then delete that folder."
