"""The calls of a turn that the guard denied or asked about."""

from collections.abc import Sequence
from dataclasses import dataclass

from casan_git.model.trace import OBSERVED, Turn
from casan_git.review.actions import ReviewedCall, list_reviewed_calls, longest_traces
from casan_git.review.panel.view import PanelView
from casan_git.review.turns import with_redacted_paths
from casan_git.turns.linking import load_turns

ASKED_AND_RAN = "asked, then ran"
_STEP_NAMES = {"start": "The prompt", "commit": "A commit", "stop": "Ending the turn"}


@dataclass(frozen=True)
class StoppedCall:
    turn_id: str
    number: int
    status: str
    """denied, or what became of a call that was asked about."""
    name: str
    what: str
    """As the agent wrote it, where this clone has that. Otherwise only its first words."""
    rules: Sequence[str]
    reason: str
    has_run: bool
    has_failed: bool


def list_calls_of_whole_turn(view: PanelView, turn: Turn) -> list[StoppedCall]:
    """A commit's trace ends at the commit. This clone, or a later trace, may know how the turn went on."""
    [longest] = longest_traces([turn, *load_turns(view.repo, [turn.id], view.policy)])
    return list_stopped_calls(with_redacted_paths(longest, view.policy))


def list_stopped_calls(turn: Turn) -> list[StoppedCall]:
    calls = []
    for call in list_reviewed_calls(turn):
        status = describe_stop(call)
        if status is None:
            continue
        stopped = StoppedCall(
            turn_id=turn.id,
            number=call.step.number,
            status=status,
            name=_STEP_NAMES.get(call.step.kind, call.name),
            what=describe_call(call),
            rules=call.step.rules,
            reason=call.detail.get("reason", ""),
            has_run=call.has_run and not call.denied,
            has_failed=call.outcome == "failed",
        )
        calls.append(stopped)
    return calls


def describe_stop(call: ReviewedCall) -> str | None:
    """None for a call that the guard let through."""
    if call.denied:
        return "denied"
    if call.step.decision in ("ask", "deny") and OBSERVED in call.step.flags:
        return "only observed"
    if call.step.decision != "ask":
        return None
    if call.has_run:
        return ASKED_AND_RAN
    return "asked, no result"


def describe_call(call: ReviewedCall) -> str:
    if call.step.tool == "shell" and call.detail.get("arguments"):
        return call.detail["arguments"]
    return call.what
