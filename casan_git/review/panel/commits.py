"""The list of commits, and the page of one commit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from casan_git.detect.redact import redact
from casan_git.evidence.traces import pushing_turns
from casan_git.evidence.trust import VerifiedRecord
from casan_git.git.blobs import BlobReader
from casan_git.git.changes import CommitRef, commit_changes
from casan_git.model.change import Commit
from casan_git.model.makers import Maker
from casan_git.model.trace import Turn
from casan_git.policy.policy import TURN_TRAILER
from casan_git.review.attribution import CommitAttribution, attribute_commits
from casan_git.review.log import EVIDENCE_STATES, LogEntry
from casan_git.review.panel.attention import describe_strangers_failures
from casan_git.review.panel.calls import StoppedCall, list_calls_of_whole_turn
from casan_git.review.panel.checks import CheckRow, list_signed_checks, list_test_runs
from casan_git.review.panel.diff import ChangeDiff, build_diff, hide_in_findings
from casan_git.review.panel.findings import AuditCard, build_audit_card
from casan_git.review.panel.pages import CommitRow, Page, awaits_trace, make_commit_row
from casan_git.review.panel.view import PanelView
from casan_git.review.show import CommitDetails
from casan_git.turns.linking import load_turns

MAX_BODY_LENGTH = 20_000


@dataclass(frozen=True)
class CommitListContent:
    commits: Sequence[CommitRow]
    bodies: dict[str, str]
    """By commit, for the search box."""
    fired_rules: Sequence[str]
    search_text: str
    is_truncated: bool
    is_served: bool
    evidence_states: Sequence[str] = EVIDENCE_STATES


@dataclass(frozen=True)
class PageNotice:
    status: str
    text: str


@dataclass(frozen=True)
class TurnCard:
    id: str
    client: str
    prompt: str
    step_count: int
    """Up to this commit. 0 for a turn that only pushed it."""
    stopped_calls: Sequence[StoppedCall]
    is_local: bool


@dataclass(frozen=True)
class RecordRow:
    id: str
    kind: str
    result: str
    signer: str
    identity: str
    trusted: bool
    signer_status: str
    time: str


@dataclass(frozen=True)
class CommitContent:
    commit: CommitRow
    body: str
    is_merge: bool
    notices: Sequence[PageNotice]
    turns: Sequence[TurnCard]
    line_counts: Sequence[tuple[Maker, int]]
    tests: Sequence[CheckRow]
    audit: AuditCard | None
    diff: ChangeDiff | None
    records: Sequence[RecordRow]


def build_commit_list(view: PanelView, search_text: str = "") -> Page:
    entries = view.search(search_text) if search_text else view.entries
    fired_rules: set[str] = set()
    for entry in entries:
        fired_rules.update(entry.fired)
    content = CommitListContent(
        commits=[make_commit_row(entry) for entry in entries],
        bodies={entry.commit.id: _shorten(_read_body(view, entry.commit)) for entry in entries},
        fired_rules=sorted(fired_rules, key=lambda rule: (rule[:1], len(rule), rule)),
        search_text=search_text,
        is_truncated=len(entries) == view.scope.limit,
        is_served=view.served,
    )
    return Page(title="Commits", section="commits", template="commit_list.html", content=content)


def build_commit_page(view: PanelView, entry: LogEntry) -> Page:
    details = view.load_details(entry)
    commit = entry.commit
    body = _read_body(view, commit)
    is_merge = len(commit.parents) > 1
    row = make_commit_row(details.entry)
    audit = None
    diff = None
    line_counts = []
    if details.audit:
        [attribution] = attribute_commits(view.repo, [commit.id], view.policy)
        audit = build_audit_card(view, entry, details.audit)
        blobs = BlobReader(view.repo, view.policy.max_file_bytes)
        [change] = commit_changes(blobs, [CommitRef(commit.id, commit.parents)])
        diff = build_diff(view, change, lambda file: attribution.files.get(file.path, ()), audit.findings, is_merge)
        line_counts = _count_lines(attribution)
        audit = replace(audit, findings=hide_in_findings(audit.findings, diff.hide_repeats))
        row = replace(row, subject=diff.hide_repeats(row.subject))
        body = diff.hide_repeats(body)
    content = CommitContent(
        commit=row,
        body=_shorten(body),
        is_merge=is_merge,
        notices=list(_make_notices(view, details)),
        turns=_make_turn_cards(view, details.entry),
        line_counts=line_counts,
        tests=[*list_signed_checks(entry), *list_test_runs(details.entry)],
        audit=audit,
        diff=diff,
        records=[_make_record_row(verified) for verified in entry.evidence.records],
    )
    return Page(title=row.subject, section="commits", template="commit.html", content=content)


def _read_body(view: PanelView, commit: Commit) -> str:
    """Without the subject and casan's own trailers."""
    _, *lines = redact(commit.message, view.policy.scanner).strip().split("\n")
    return "\n".join(line for line in lines if not line.startswith(f"{TURN_TRAILER}:")).strip("\n")


def _shorten(body: str) -> str:
    if len(body) <= MAX_BODY_LENGTH:
        return body
    return f"{body[:MAX_BODY_LENGTH]}\n… (cut at {MAX_BODY_LENGTH:,} characters)"


def _count_lines(attribution: CommitAttribution) -> list[tuple[Maker, int]]:
    counts = Counter[Maker]()
    for ranges in attribution.files.values():
        for lines in ranges:
            counts[lines.maker] += lines.line_count
    return counts.most_common()


def _make_turn_cards(view: PanelView, entry: LogEntry) -> list[TurnCard]:
    cards = {turn.id: _make_turn_card(view, turn, len(turn.steps)) for turn in entry.turns}
    pushing_ids = [turn.id for turn in pushing_turns(entry.evidence.records) if turn.id not in cards]
    for turn in load_turns(view.repo, pushing_ids, view.policy):
        cards[turn.id] = _make_turn_card(view, turn, 0)
    return list(cards.values())


def _make_turn_card(view: PanelView, turn: Turn, step_count: int) -> TurnCard:
    return TurnCard(
        id=turn.id,
        client=turn.client,
        prompt=turn.prompt,
        step_count=step_count,
        stopped_calls=list_calls_of_whole_turn(view, turn),
        is_local=turn.id in view.own_turns,
    )


def _make_notices(view: PanelView, details: CommitDetails) -> Iterator[PageNotice]:
    entry = details.entry
    for problem in entry.evidence.problems:
        yield PageNotice("tampered", problem)
    for text in describe_strangers_failures(entry):
        yield PageNotice("does not count", text)
    if details.audit is None:
        yield PageNotice("partial", "This shallow clone lacks the parent, so files and findings are unknown.")

    if awaits_trace(entry):
        if details.missing_turns:
            yield PageNotice("not pushed", view.unpublished_trace_advice)
            return
        text = "Only this clone has the agent's trace. The gate and a static site will see it after `git push`."
        yield PageNotice("not pushed", text)
    if entry.uncertified:
        yield PageNotice("not certified", f"{entry.uncertified[0].upper()}{entry.uncertified[1:]}.")
    if entry.lacks:
        yield PageNotice("gate", f"It needs {entry.lacks}, or an approval.")
    for turn_id in details.missing_turns:
        yield PageNotice("missing", f"No trusted trace of turn {turn_id[:8]} is here.")


def _make_record_row(verified: VerifiedRecord) -> RecordRow:
    statement = verified.record.statement
    return RecordRow(
        id=verified.record.id,
        kind=statement.kind,
        result=statement.result,
        signer=verified.signer,
        identity=verified.identity.label,
        trusted=verified.trusted,
        signer_status=verified.status.description,
        time=statement.created,
    )
