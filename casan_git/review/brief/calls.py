"""The calls of a branch's turns to which the guard objected."""

from collections.abc import Sequence
from dataclasses import replace

from casan_git.evidence.trace_parts import is_push_trace
from casan_git.evidence.traces import published_turns
from casan_git.gate.result import GateResult
from casan_git.model.trace import OBSERVED, Turn
from casan_git.review.actions import ReviewedCall, list_reviewed_calls, longest_traces
from casan_git.review.brief.result import CallOutcome, NotableCall


def list_branch_turns(result: GateResult) -> list[Turn]:
    """The turns that made or pushed the branch's commits, each as far as a trusted trace goes."""
    turn_ids = {turn.id for turn in result.turns}
    for record in result.supporting_records:
        if is_push_trace(record.statement):
            turn_ids.add(record.statement.result)
    published = published_turns(result.stores, turn_ids, result.policy)
    return longest_traces([*result.turns, *published.values()])


def list_notable_calls(turns: Sequence[Turn]) -> list[NotableCall]:
    """What ran comes first."""
    notable: dict[tuple[CallOutcome, str, Sequence[str]], NotableCall] = {}
    for turn in turns:
        for call in list_reviewed_calls(turn):
            outcome = _outcome_of(call)
            if outcome is None:
                continue
            key = (outcome, _describe(call), call.step.rules)
            earlier = notable.get(key) or NotableCall(*key, turn=turn.id, count=0)
            notable[key] = replace(earlier, count=earlier.count + 1)
    return sorted(notable.values(), key=lambda call: list(CallOutcome).index(call.outcome))


def _outcome_of(call: ReviewedCall) -> CallOutcome | None:
    if call.step.kind not in ("call", "commit"):
        return None
    if call.denied:
        return CallOutcome.DENIED
    if call.step.decision not in ("ask", "deny") or not call.has_run:
        return None
    if OBSERVED in call.step.flags:
        return CallOutcome.RAN_UNENFORCED
    return CallOutcome.RAN_AFTER_ASKING


def _describe(call: ReviewedCall) -> str:
    """Only what a published trace shows too: no argument, prompt or output."""
    if call.step.kind == "commit":
        return "git commit"
    return call.step.command_line or " ".join((call.name, *call.paths))
