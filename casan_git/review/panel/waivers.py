"""The list of waivers, each with whether it still serves a purpose, and the page of one waiver."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from casan_git.git.changes import CommitRange
from casan_git.git.history import dated_commits
from casan_git.model.finding import Finding
from casan_git.review.log import LogEntry
from casan_git.review.panel.pages import CommitRow, Page, make_commit_row
from casan_git.review.panel.view import PanelView
from casan_git.waivers.records import Waiver, WaiverTarget
from casan_git.waivers.renames import is_file_path
from casan_git.waivers.states import WaiverState

MAX_AUDITED_COMMITS = 20


@dataclass(frozen=True)
class WaiverRow:
    record_id: str
    state: str
    rule: str
    path: str
    renamed_to: str | None
    fingerprint: str
    reason: str
    approver: str
    caveat: str | None
    """Why the waiver does not count here."""
    granted: str
    expires: str


@dataclass(frozen=True)
class WaiverListContent:
    waivers: Sequence[WaiverRow]
    problems: Sequence[str]


@dataclass(frozen=True)
class AcceptedFinding:
    commit: CommitRow
    finding: Finding


@dataclass(frozen=True)
class WaiverContent:
    targets: Sequence[WaiverRow]
    """All are of one record, and so share its reason, its approver and its dates."""
    findings: Sequence[AcceptedFinding]
    max_audited_commits: int = MAX_AUDITED_COMMITS


def build_waiver_list(view: PanelView) -> Page:
    rows = [_make_row(waiver, state) for waiver, state in view.waiver_states]
    content = WaiverListContent(rows, view.waiver_problems)
    return Page(title="Waivers", section="waivers", template="waiver_list.html", content=content)


def build_waiver_page(view: PanelView, record_id: str) -> Page:
    states = [(waiver, state) for waiver, state in view.waiver_states if waiver.record == record_id]
    targets = {waiver.target for waiver, _ in states}
    findings = []
    for entry in _list_candidates(view, record_id, targets):
        audit = view.load_details(entry).audit
        if audit is None:
            continue
        accepted = [waived.finding for waived in audit.waived if waived.record == record_id]
        accepted += [finding for finding in audit.waived_or_not if WaiverTarget.of(finding) in targets]
        for finding in dict.fromkeys(accepted):
            findings.append(AcceptedFinding(make_commit_row(entry), finding))
    content = WaiverContent([_make_row(waiver, state) for waiver, state in states], findings)
    return Page(title=f"Waiver {record_id[:8]}", section="waivers", template="waiver.html", content=content)


def _list_candidates(view: PanelView, record_id: str, targets: set[WaiverTarget]) -> list[LogEntry]:
    """The commits in view whose verdict names the waiver or one of its findings, then those that change its files."""
    fingerprints = {target.fingerprint for target in targets}
    candidates = {}
    for entry in view.entries:
        for verified in entry.evidence.trusted_verdicts:
            signed = verified.record.statement.predicate
            if record_id in signed.get("waivers", ()) or fingerprints.intersection(signed.get("findings", ())):
                candidates[entry.commit.id] = entry

    paths = [f":(literal){target.path}" for target in targets if is_file_path(target.path) and "\0" not in target.path]
    if view.head and paths:
        in_view = {entry.commit.id: entry for entry in view.entries}
        commits = dated_commits(view.repo, CommitRange(view.base, view.head).revisions, paths)
        for commit_id, _ in islice(commits, MAX_AUDITED_COMMITS):
            if commit_id in in_view:
                candidates[commit_id] = in_view[commit_id]
    return list(candidates.values())[:MAX_AUDITED_COMMITS]


def _make_row(waiver: Waiver, state: WaiverState) -> WaiverRow:
    caveat = waiver.foreign
    if not waiver.trusted:
        caveat = waiver.signer_status.description
    return WaiverRow(
        record_id=waiver.record,
        state=state,
        rule=waiver.target.rule,
        path=waiver.target.path,
        renamed_to=waiver.renamed_to,
        # Not the fingerprint itself, which only this clone may know.
        fingerprint=waiver.public_name,
        reason=waiver.reason,
        approver=waiver.approver,
        caveat=caveat,
        granted=waiver.granted,
        expires=waiver.expires,
    )
