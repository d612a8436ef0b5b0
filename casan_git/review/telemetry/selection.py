"""Which turns and lab runs to send. What is tampered with, or signed by a stranger, is never sent."""

from collections.abc import Sequence
from typing import NamedTuple

from casan_git.commits.turns.linking import named_turns, turns_named
from casan_git.evidence.chain import chain_fault
from casan_git.evidence.records import LAB_RUN
from casan_git.evidence.trust import Checked
from casan_git.git.changes import Range
from casan_git.git.repo import Repo
from casan_git.lab.ledger import read_ledger
from casan_git.lab.verify import find_run, verify_run
from casan_git.model.errors import TamperedError
from casan_git.model.times import iso
from casan_git.policy.policy import TURN_TRAILER, Policy
from casan_git.review.log import Filter, read_log
from casan_git.review.telemetry.spans import Trace, run_trace, turn_trace
from casan_git.review.turns import Reviewed, active_since, review_turn, reviewed

_ALL = 10**9


class Selection(NamedTuple):
    turns: Sequence[Reviewed]
    runs: Sequence[Checked]
    tampered: Sequence[str] = ()


class Outgoing(NamedTuple):
    turns: Sequence[Trace]
    runs: Sequence[Trace]
    untrusted: Sequence[str]
    tampered: Sequence[str]


def named(repo: Repo, turns: Sequence[str], runs: Sequence[str]) -> Selection:
    return Selection([review_turn(repo, name) for name in turns], [find_run(repo, name) for name in runs])


def recent(repo: Repo, policy: Policy, since: float) -> Selection:
    """This clone's turns, those published for HEAD's commits, and the lab's runs."""
    wanted, head = Filter(message=TURN_TRAILER, since=iso(since)), repo.resolve("HEAD")
    entries = read_log(repo, Range(None, head), policy, _ALL, wanted) if head else []
    own = [spool.id for spool in active_since(repo, since)]
    names = dict.fromkeys([*own, *named_turns([entry.commit for entry in entries])])
    turns = (turn for name in names for turn in turns_named(repo, [name], policy))
    ledger = read_ledger(repo, LAB_RUN, policy)
    return Selection(
        [reviewed(turn, policy) for turn in turns if max(step.time for step in turn.steps) >= since * 1000],
        [run for run in ledger.records if run.record.statement.created >= iso(since)],
        [*(problem for entry in entries for problem in entry.evidence.problems), *ledger.problems],
    )


def outgoing(selection: Selection, with_content: bool) -> Outgoing:
    turns, runs, untrusted, tampered = [], [], [], list(selection.tampered)
    for found in selection.turns:
        if fault := chain_fault(found.turn):
            tampered.append(f"turn {found.turn.id[:8]}: {fault}")
        else:
            turns.append(turn_trace(found, with_content))
    for run in selection.runs:
        if run.distrust:
            untrusted.append(f"run {run.record.id[:12]}: its signer, {run.signer}, is {run.distrust}")
            continue
        try:
            runs.append(run_trace(verify_run(run)))
        except TamperedError as error:
            tampered.append(f"run {run.record.id[:12]}: {error.cause}")
    return Outgoing(turns, runs, untrusted, tampered)
