"""What needs a look: commits, turns, lab runs and waivers, each with all its reasons."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from casan_git.evidence.records import GATE, PROOF, VERDICT
from casan_git.lab.assessment import COMPLETE
from casan_git.model.times import DAY, iso
from casan_git.model.trace import Turn
from casan_git.review.log import LogEntry
from casan_git.review.panel.calls import ASKED_AND_RAN, list_stopped_calls
from casan_git.review.panel.checks import list_signed_checks
from casan_git.review.panel.pages import Page, Tone, awaits_trace, choose_tone, count_noun, make_turn_title
from casan_git.review.panel.runs import RunRow, list_run_rows
from casan_git.review.panel.view import PanelView
from casan_git.review.results import judge_tests
from casan_git.waivers.records import Waiver
from casan_git.waivers.states import WaiverState

_DAYS_LISTED_WITHOUT_FINDING = 30
_MAX_CALL_LENGTH = 120


class ConcernKind(Enum):
    """The gravest first."""

    TAMPERED = "tampered"
    LAB_FINDING = "lab finding"
    FAILED_VERDICT = "failed verdict"
    FAILED_TESTS = "failed tests"
    ASKED_AND_RAN = ASKED_AND_RAN
    STRANGERS_FAIL = "stranger's FAIL"
    EXPIRED_WAIVER = "expired waiver"
    HELD_BY_GATE = "held by the gate"
    UNFINISHED_RUN = "incomplete run"
    NOT_PUSHED = "not pushed"


_RANKS = {kind: rank for rank, kind in enumerate(ConcernKind)}


@dataclass(frozen=True)
class Concern:
    kind: ConcernKind
    tone: Tone
    text: str


@dataclass(frozen=True)
class AttentionRow:
    noun: str
    id: str
    title: str
    link: str
    time: str
    concerns: Sequence[Concern]


@dataclass(frozen=True)
class AttentionContent:
    rows: Sequence[AttentionRow]
    kinds: Sequence[str]


def build_attention_list(view: PanelView) -> Page:
    content = AttentionContent(list_attention_rows(view), [kind.value for kind in ConcernKind])
    return Page(title="Needs a look", section="attention", template="attention.html", content=content)


def list_attention_rows(view: PanelView) -> list[AttentionRow]:
    """The gravest first, and among equals the newest."""
    rows = []
    for entry in view.entries:
        commit_id = entry.commit.id
        concerns = list(_commit_concerns(view, entry))
        title = entry.subject or "(no subject)"
        rows.append(AttentionRow("commit", commit_id, title, f"commit-{commit_id}.html", iso(entry.time), concerns))
    for turn in view.turns:
        began = iso(turn.steps[0].time / 1000)
        concerns = list(_turn_concerns(view, turn))
        rows.append(AttentionRow("turn", turn.id, make_turn_title(turn), f"turn-{turn.id}.html", began, concerns))
    for run in list_run_rows(view):
        link = f"run-{run.record_id}.html"
        rows.append(AttentionRow("lab run", run.record_id, run.experiment, link, run.time, list(_run_concerns(run))))
    rows += _list_expired_waivers(view)
    for section, problems in (("runs", view.runs.problems), ("waivers", view.waiver_problems)):
        for problem in problems:
            concern = Concern(ConcernKind.TAMPERED, "bad", f"Tampered evidence: {problem}")
            rows.append(AttentionRow("record", "", "A damaged record", f"{section}.html", "", [concern]))

    rows = [row for row in rows if row.concerns]
    rows.sort(key=lambda row: row.time, reverse=True)
    rows.sort(key=lambda row: min((concern.tone != "bad", _RANKS[concern.kind]) for concern in row.concerns))
    return rows


def describe_strangers_failures(entry: LogEntry) -> Iterator[str]:
    for verified in entry.evidence.records:
        statement = verified.record.statement
        is_judgement = statement.kind in (VERDICT, GATE, PROOF)
        if is_judgement and not verified.trusted and choose_tone(statement.result) == "bad":
            signer = f"{verified.signer}, who is {verified.status.description},"
            yield f"{signer} signed a {statement.kind} record that says {statement.result}."


def _commit_concerns(view: PanelView, entry: LogEntry) -> Iterator[Concern]:
    if entry.evidence.problems:
        yield Concern(ConcernKind.TAMPERED, "bad", f"Tampered evidence: {entry.evidence.problems[0]}.")
    if choose_tone(entry.verdict) == "bad":
        signed = entry.evidence.trusted_verdicts[-1].record.statement
        failed = [view.label_rule(rule) for rule, status in signed.predicate["rules"].items() if status == "FAIL"]
        cause = ", ".join(failed) or "something could not be checked"
        yield Concern(ConcernKind.FAILED_VERDICT, "bad", f"Its verdict is {entry.verdict}: {cause}.")

    tests = judge_tests(entry.turns, entry.trials, entry.commit.tree)
    if tests and tests.outcome == "failed":
        yield Concern(ConcernKind.FAILED_TESTS, "bad", f"The tests {tests.text}.")
    for check in list_signed_checks(entry):
        if check.outcome != "passed":
            yield Concern(ConcernKind.FAILED_TESTS, choose_tone(check.outcome), check.what)

    for text in describe_strangers_failures(entry):
        yield Concern(ConcernKind.STRANGERS_FAIL, "warn", text)

    if entry.lacks and awaits_trace(entry) and not entry.turns:
        text = "Its trace is not published yet. `git push` publishes it, from the clone where the agent worked."
        yield Concern(ConcernKind.NOT_PUSHED, "warn", text)
    elif entry.lacks:
        yield Concern(ConcernKind.HELD_BY_GATE, "warn", f"The gate needs {entry.lacks}, or an approval.")


def _turn_concerns(view: PanelView, turn: Turn) -> Iterator[Concern]:
    for call in list_stopped_calls(turn):
        if call.status == ASKED_AND_RAN:
            what = " ".join(call.what.split()) or call.name
            if len(what) > _MAX_CALL_LENGTH:
                what = what[:_MAX_CALL_LENGTH] + "…"
            rules = ", ".join(map(view.label_rule, call.rules))
            yield Concern(ConcernKind.ASKED_AND_RAN, "warn", f"{what} ({rules})")


def _run_concerns(run: RunRow) -> Iterator[Concern]:
    if run.tampering:
        yield Concern(ConcernKind.TAMPERED, "bad", f"Tampered evidence: {run.tampering}")
    elif run.severity and run.trusted:
        text = f"{count_noun(run.finding_count, 'finding')}. {run.worst_finding}"
        yield Concern(ConcernKind.LAB_FINDING, choose_tone(run.severity), text)
    elif run.severity:
        text = f"{run.signer}, who is not trusted, claims {count_noun(run.finding_count, 'finding')}."
        yield Concern(ConcernKind.LAB_FINDING, "warn", text)
    if run.trusted and run.observation != COMPLETE:
        text = f"Its observation is {run.observation}, so the workload may have done more than was seen."
        yield Concern(ConcernKind.UNFINISHED_RUN, "warn", text)


def _list_expired_waivers(view: PanelView) -> list[AttentionRow]:
    """One that was renewed is left out. So is one whose finding is gone, after a while."""
    renewed = {waiver.target for waiver in view.waivers if waiver.counts}
    expired: dict[object, Waiver] = {}
    for waiver, state in view.waiver_states:
        if state is WaiverState.EXPIRED and waiver.target not in renewed:
            expired[waiver.target] = waiver

    rows = []
    for waiver in expired.values():
        text = f"It expired on {waiver.expires[:10]}"
        if waiver.target in view.standing_targets:
            text += ", and its finding still stands."
        elif waiver.expires > iso(time.time() - _DAYS_LISTED_WITHOUT_FINDING * DAY):
            text += ". Its finding was not seen in the files as they are now."
        else:
            continue
        title = f"{view.label_rule(waiver.target.rule)} in {waiver.target.path}"
        concerns = [Concern(ConcernKind.EXPIRED_WAIVER, "warn", text)]
        link = f"waiver-{waiver.record}.html"
        rows.append(AttentionRow("waiver", waiver.record, title, link, waiver.expires, concerns))
    return rows
