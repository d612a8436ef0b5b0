"""A turn as a reviewer reads it: each call together with its result."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from casan_git.model.runs import Run, plain_flags
from casan_git.model.trace import OBSERVED, Step, Turn
from casan_git.turns.certify import PASSING
from casan_git.turns.runs import RUNS_DETAIL

_STEP_NAMES = {"start": "prompt", "prompt": "subagent"}


@dataclass(frozen=True)
class ReviewedCall:
    """A step of a turn, with the step that holds its result."""

    turn: str
    step: Step
    result: Step | None
    paths: tuple[str, ...]
    """The step's paths whose names are known here."""
    detail: Mapping[str, str]
    """Redacted text of the step and its result. A published turn seldom has any."""
    has_run: bool
    """It has a result, or it was seen to commit or to push. A call that the user declines has none of these."""

    @property
    def name(self) -> str:
        if self.step.tool:
            return self.step.tool
        return _STEP_NAMES.get(self.step.kind, self.step.kind)

    @property
    def what(self) -> str:
        return self.step.command_line or ", ".join(self.paths)

    @property
    def flags(self) -> list[str]:
        flags = list(self.step.flags)
        if self.result is not None:
            flags += self.result.flags
        return plain_flags(dict.fromkeys(flags))

    @property
    def runs(self) -> list[Run]:
        return self.result.runs if self.result else []

    @property
    def denied(self) -> bool:
        """A refused prompt or call, a blocked commit, or a turn that was handed back."""
        if OBSERVED in self.step.flags:
            return False
        is_blocked_commit = self.step.kind == "commit" and self.step.outcome not in PASSING
        return self.step.decision == "deny" or is_blocked_commit

    @property
    def outcome(self) -> str:
        """One of denied, ok, failed and unknown, or an audit's result. Empty for a step that has no outcome."""
        if self.denied:
            return "denied"
        if self.step.kind == "call" and not self.result:
            return "unknown"
        return (self.result or self.step).outcome

    @property
    def ended(self) -> int:
        return (self.result or self.step).time


def longest_traces(traces: Iterable[Turn]) -> list[Turn]:
    """Of several copies of a turn, the longest, with the paths that any of them names. Oldest turn first."""
    longest: dict[str, Turn] = {}
    for trace in sorted(traces, key=lambda trace: (len(trace.steps), trace.pushing_call is not None)):
        shorter = longest.get(trace.id, trace)
        longest[trace.id] = trace._replace(paths={**shorter.paths, **trace.paths})
    return sorted(longest.values(), key=lambda turn: turn.steps[0].time)


def list_reviewed_calls(*turns: Turn) -> list[ReviewedCall]:
    calls = []
    for turn in turns:
        calls += _pair_with_results(turn, turn.steps)
    return calls


def list_denials(turns: Sequence[Turn]) -> list[ReviewedCall]:
    denials = []
    for turn in turns:
        steps = [step for step in turn.steps if step.decision == "deny" or step.kind == "commit"]
        denials += [call for call in _pair_with_results(turn, steps) if call.denied]
    return denials


def _pair_with_results(turn: Turn, steps: Sequence[Step]) -> list[ReviewedCall]:
    """A result that belongs to a call is not listed by itself."""
    if not steps:
        return []
    details = dict(enumerate(turn.details))
    result_by_call = _index_results(turn)
    started_calls = {turn.pushing_call, *(step.call for step in turn.steps if step.kind == "commit")}
    calls = []
    for step in steps:
        if result_by_call.get(step.call) is step:
            continue
        result = result_by_call.get(step.number)
        detail = dict(details.get(step.number, {}))
        if result is not None:
            detail.update(details.get(result.number, {}))
        detail.pop("salt", None)
        detail.pop(RUNS_DETAIL, None)
        paths = turn.named(step.writes or step.reads)
        has_run = step.kind == "call" and (result is not None or step.number in started_calls)
        calls.append(ReviewedCall(turn=turn.id, step=step, result=result, paths=paths, detail=detail, has_run=has_run))
    return calls


def _index_results(turn: Turn) -> dict[int, Step]:
    """Returns the first result of each call, by the call's number."""
    call_numbers = {step.number for step in turn.steps if step.kind == "call"}
    result_by_call: dict[int, Step] = {}
    for step in turn.steps:
        if step.kind == "result" and step.call in call_numbers:
            result_by_call.setdefault(step.call, step)
    return result_by_call
