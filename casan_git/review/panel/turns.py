"""The list of turns, and the page of one turn: its seven checks and its timeline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from casan_git.evidence.chain import describe_chain_break
from casan_git.model.times import iso
from casan_git.model.trace import Turn
from casan_git.review.actions import ReviewedCall, list_reviewed_calls
from casan_git.review.panel.calls import ASKED_AND_RAN, describe_call, describe_stop, list_stopped_calls
from casan_git.review.panel.pages import CommitRow, Page, make_commit_row, make_turn_title
from casan_git.review.panel.view import PanelView
from casan_git.review.results import describe_run, outcome_word
from casan_git.review.turns import TurnReview, check_turn
from casan_git.turns.linking import load_turns, turn_ids_in_trailers

_MAX_SUMMARY_LENGTH = 160
_AUDIT_NAMES = {"commit": "Audit of the commit", "stop": "Audit of the turn's changes"}
_MIN_BAR_PERCENT = 2.0


@dataclass(frozen=True)
class TurnRow:
    id: str
    title: str
    status: str
    failed_checks: Sequence[str]
    client: str
    call_count: int
    denied_count: int
    asked_count: int
    """The calls that the guard asked about, and that then ran."""
    rules: Sequence[str]
    """Those that stopped a step."""
    prompt: str
    began: str
    paths: list[str]


@dataclass(frozen=True)
class TurnListContent:
    turns: Sequence[TurnRow]
    rules: Sequence[str]


@dataclass(frozen=True)
class CheckCard:
    id: str
    name: str
    status: str
    reason: str | None


@dataclass(frozen=True)
class TimelineStep:
    number: int
    name: str
    elapsed: str
    outcome: str
    prompt: str | None
    audit_name: str | None
    what: str
    unpublished_path_count: int
    stop: str | None
    """What the guard did, if it did not let the step through."""
    rules: Sequence[str]
    flags: Sequence[str]
    runs: Sequence[tuple[str, str]]
    """The outcome and the description of each run of tests, a build or a linter."""
    details: Mapping[str, str]
    bar_start: float
    """This and `bar_width` are percentages of the turn's duration."""
    bar_width: float


@dataclass(frozen=True)
class TurnContent:
    id: str
    title: str
    status: str
    is_local: bool
    local_state: str | None
    tampering: str | None
    client: str
    began: str
    duration: str
    tokens: str | None
    checks: Sequence[CheckCard]
    steps: Sequence[TimelineStep]
    commits: Sequence[CommitRow]


def list_turns(view: PanelView) -> list[TurnReview]:
    """Returns the turns in view, and those that its commits only name, newest first."""
    turn_ids = [turn.id for turn in view.turns]
    turn_ids += turn_ids_in_trailers([entry.commit for entry in view.entries])
    turns = load_turns(view.repo, list(dict.fromkeys(turn_ids)), view.policy)
    reviews = [check_turn(turn, view.policy) for turn in turns]
    return sorted(reviews, key=lambda review: -review.turn.steps[0].time)


def find_turn(view: PanelView, turn_id: str) -> TurnReview | None:
    turns = load_turns(view.repo, [turn_id], view.policy)
    if not turns:
        return None
    return check_turn(turns[0], view.policy)


def build_turn_list(view: PanelView) -> Page:
    rows = [_make_row(review) for review in list_turns(view)]
    content = TurnListContent(rows, sorted({rule for row in rows for rule in row.rules}))
    return Page(title="Turns", section="turns", template="turn_list.html", content=content)


def build_turn_page(view: PanelView, review: TurnReview) -> Page:
    turn = review.turn
    start = turn.steps[0]
    is_local = turn.id in view.own_turns
    checks = [
        CheckCard(id=check.id, name=check.name, status=check.status, reason=check.reason) for check in review.checks
    ]
    entries = [entry for entry in view.entries if turn.id in turn_ids_in_trailers([entry.commit])]
    content = TurnContent(
        id=turn.id,
        title=make_turn_title(turn),
        status=review.status,
        is_local=is_local,
        local_state=turn.state if is_local else None,
        tampering=describe_chain_break(turn),
        client=start.client,
        began=iso(start.time / 1000),
        duration=_format_duration(turn.steps[-1].time - start.time),
        tokens=_describe_tokens(turn),
        checks=checks,
        steps=[_make_step(turn, action) for action in list_reviewed_calls(turn)],
        commits=[make_commit_row(entry) for entry in entries],
    )
    return Page(title=f"Turn {turn.id[:8]}", section="turns", template="turn.html", content=content)


def _shorten(text: str) -> str:
    if len(text) > _MAX_SUMMARY_LENGTH:
        return text[:_MAX_SUMMARY_LENGTH] + "…"
    return text


def _format_duration(milliseconds: int) -> str:
    return f"{milliseconds / 1000:,.1f} s"


def _describe_tokens(turn: Turn) -> str | None:
    input_tokens, output_tokens = turn.tokens
    if not input_tokens and not output_tokens:
        return None
    return f"{input_tokens:,} in, {output_tokens:,} out"


def _make_row(review: TurnReview) -> TurnRow:
    turn = review.turn
    stopped_calls = list_stopped_calls(turn)
    return TurnRow(
        id=turn.id,
        title=make_turn_title(turn),
        status=review.status,
        failed_checks=[f"{check.id} {check.name}: {check.fault}" for check in review.checks if check.fault],
        client=turn.client,
        call_count=turn.call_count,
        denied_count=sum(1 for call in stopped_calls if call.status == "denied"),
        asked_count=sum(1 for call in stopped_calls if call.status == ASKED_AND_RAN),
        rules=sorted({rule for call in stopped_calls for rule in call.rules}),
        prompt=turn.prompt,
        began=iso(turn.steps[0].time / 1000),
        paths=list(turn.paths.values()),
    )


def _make_step(turn: Turn, action: ReviewedCall) -> TimelineStep:
    step = action.step
    elapsed = step.time - turn.steps[0].time
    turn_duration = max(1, turn.steps[-1].time - turn.steps[0].time)
    prompt = action.detail.get("prompt")
    if prompt is not None:
        prompt = _shorten(prompt)
    return TimelineStep(
        number=step.number,
        name=action.name,
        elapsed=_format_duration(elapsed),
        outcome=action.outcome,
        prompt=prompt,
        audit_name=_AUDIT_NAMES.get(step.kind),
        what=_shorten(describe_call(action)),
        unpublished_path_count=len(step.writes or step.reads) - len(action.paths),
        stop=describe_stop(action),
        rules=step.rules,
        flags=action.flags,
        runs=[(outcome_word(run), describe_run(run)) for run in action.runs],
        details={name: text for name, text in action.detail.items() if text},
        bar_start=min(100 - _MIN_BAR_PERCENT, 100 * elapsed / turn_duration),
        bar_width=max(_MIN_BAR_PERCENT, 100 * (action.ended - step.time) / turn_duration),
    )
