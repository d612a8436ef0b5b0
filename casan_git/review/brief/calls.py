"""The calls of a branch's turns to which the guard objected."""

from collections.abc import Sequence
from dataclasses import replace

from casan_git.model.trace import OBSERVED, Turn
from casan_git.review.actions import ReviewedCall, list_reviewed_calls
from casan_git.review.brief.result import CallOutcome, NotableCall


def list_notable_calls(turns: Sequence[Turn]) -> list[NotableCall]:
    """What ran comes first. A turn may be given several times, each cut at another commit."""
    longest = {turn.id: turn for turn in sorted(turns, key=lambda turn: len(turn.steps))}
    paths: dict[str, dict[str, str]] = {}
    for turn in turns:
        paths.setdefault(turn.id, {}).update(turn.paths)

    notable: dict[tuple[CallOutcome, str, Sequence[str]], NotableCall] = {}
    for turn in sorted(longest.values(), key=lambda turn: turn.steps[0].time):
        for call in list_reviewed_calls(turn._replace(paths=paths[turn.id])):
            outcome = _outcome_of(call)
            if outcome is None:
                continue
            key = (outcome, _describe(call), call.step.rules)
            earlier = notable.get(key) or NotableCall(*key, turn=turn.id, count=0)
            notable[key] = replace(earlier, count=earlier.count + 1)
    return sorted(notable.values(), key=lambda call: list(CallOutcome).index(call.outcome))


def _outcome_of(call: ReviewedCall) -> CallOutcome | None:
    """A call that was asked about and has no result was declined."""
    if call.step.kind not in ("call", "commit"):
        return None
    if call.denied:
        return CallOutcome.DENIED
    if call.step.decision not in ("ask", "deny") or call.result is None:
        return None
    if OBSERVED in call.step.flags:
        return CallOutcome.RAN_UNENFORCED
    return CallOutcome.RAN_AFTER_ASKING


def _describe(call: ReviewedCall) -> str:
    """Only what a published trace shows too: no argument, prompt or output."""
    if call.step.kind == "commit":
        return "git commit"
    return call.step.command_line or " ".join((call.name, *call.paths))
