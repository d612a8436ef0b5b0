"""The list of lab runs, and the page of one run. Any text that came from a guest may be hostile."""

from collections.abc import Sequence
from dataclasses import dataclass

from casan_git.evidence.trust import VerifiedRecord
from casan_git.lab.assessment import Assessment
from casan_git.lab.observe.findings import BLIND_SPOTS
from casan_git.lab.verify import verify_run
from casan_git.model.errors import TamperedError
from casan_git.policy.document import DocumentError
from casan_git.review.panel.pages import Page
from casan_git.review.panel.process_tree import (
    MAX_TEXT_LENGTH,
    ProcessTreeCard,
    build_process_tree,
    find_worst_severity,
)
from casan_git.review.panel.view import PanelView
from casan_git.review.runs import summarize_run


@dataclass(frozen=True)
class RunRow:
    record_id: str
    experiment: str
    session: str
    observation: str
    """How much of the run was seen. It says nothing of harm."""
    severity: str | None
    """That of the worst finding."""
    finding_count: int
    worst_finding: str | None
    kinds: Sequence[str]
    tampering: str | None
    signer: str
    trusted: bool
    time: str


@dataclass(frozen=True)
class RunListContent:
    runs: Sequence[RunRow]
    problems: Sequence[str]


@dataclass(frozen=True)
class LabFindingRow:
    severity: str
    kind: str
    actor: str
    message: str


@dataclass(frozen=True)
class ClaimRow:
    status: str
    text: str
    basis: str


@dataclass(frozen=True)
class RunContent:
    title: str
    session: str
    state: str
    worst_severity: str | None
    signer: str
    trusted: bool
    signer_status: str
    gaps: Sequence[str]
    isolation: str
    workload: str | None
    time: str
    findings: Sequence[LabFindingRow]
    tree: ProcessTreeCard
    claims: Sequence[ClaimRow]
    blind_spots: Sequence[str] = BLIND_SPOTS


@dataclass(frozen=True)
class _Observation:
    state: str
    findings: Sequence[LabFindingRow]
    tampering: str | None


_observations: dict[str, _Observation] = {}
"""By the record's id, which is its digest. Logs are slow to read, and three pages list every run."""


def list_runs(view: PanelView) -> Sequence[VerifiedRecord]:
    newest_first = view.runs.records[::-1]
    return newest_first[: view.scope.limit]


def list_run_rows(view: PanelView) -> list[RunRow]:
    return [_make_row(verified) for verified in list_runs(view)]


def build_run_list(view: PanelView) -> Page:
    content = RunListContent(list_run_rows(view), view.runs.problems)
    return Page(title="Lab", section="runs", template="run_list.html", content=content)


def build_run_page(verified: VerifiedRecord) -> Page:
    assessment = verify_run(verified).assessment
    findings = _list_findings(assessment)
    content = RunContent(
        title=f"{assessment.experiment}: {summarize_run(assessment)}",
        session=assessment.session.id,
        state=assessment.state,
        worst_severity=find_worst_severity({finding.severity for finding in findings}),
        signer=verified.signer,
        trusted=verified.trusted,
        signer_status=verified.status.description,
        gaps=assessment.logs.gaps,
        isolation=assessment.session.isolation,
        workload=_describe_workload(assessment),
        time=verified.record.statement.created,
        findings=findings,
        tree=build_process_tree(assessment),
        claims=[ClaimRow(claim.status, claim.claim, claim.basis[:MAX_TEXT_LENGTH]) for claim in assessment.claims],
    )
    return Page(title=assessment.experiment, section="runs", template="run.html", content=content)


def _describe_workload(assessment: Assessment) -> str | None:
    outcome = assessment.logs.outcome
    if outcome is None:
        return None
    return f"exit code {outcome.exit_code} after {outcome.seconds:.1f} s"


def _list_findings(assessment: Assessment) -> list[LabFindingRow]:
    return [
        LabFindingRow(severity=finding.severity, kind=finding.kind, actor=finding.actor, message=finding.message)
        for finding in assessment.findings
    ]


def _observe(verified: VerifiedRecord) -> _Observation:
    """Worked out from the logs, as on the run's own page. What its signer made of them may differ."""
    record_id = verified.record.id
    if record_id not in _observations:
        try:
            assessment = verify_run(verified).assessment
            _observations[record_id] = _Observation(assessment.state, _list_findings(assessment), tampering=None)
        except (TamperedError, DocumentError) as error:
            _observations[record_id] = _Observation(verified.record.statement.result, [], error.cause)
    return _observations[record_id]


def _make_row(verified: VerifiedRecord) -> RunRow:
    statement = verified.record.statement
    observation = _observe(verified)
    findings = sorted(observation.findings, key=lambda finding: finding.severity != "FAIL")
    return RunRow(
        record_id=verified.record.id,
        experiment=statement.predicate["experiment"],
        session=statement.predicate["session"],
        observation=observation.state,
        severity=find_worst_severity({finding.severity for finding in findings}),
        finding_count=len(findings),
        worst_finding=f"{findings[0].actor} {findings[0].message}"[:MAX_TEXT_LENGTH] if findings else None,
        kinds=list(dict.fromkeys(finding.kind for finding in findings)),
        tampering=observation.tampering,
        signer=verified.signer,
        trusted=verified.trusted,
        time=statement.created,
    )
