"""Audits and the day's work, in the form that a model is given."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from casan_git.commits.attempts import blocked_attempts, last_requested_audit
from casan_git.commits.audits import AuditRequest, run_audit
from casan_git.git.repo import Repo
from casan_git.lessons.history.events import AuditHistory, commit_times, read_history
from casan_git.model.errors import CasanError
from casan_git.model.finding import worst_first
from casan_git.model.times import iso
from casan_git.model.verdict import RuleResult, Verdict
from casan_git.policy.active import head_policy
from casan_git.proof.result import Kind, Proof
from casan_git.proof.wording import summarise
from casan_git.review.brief.document import brief_document
from casan_git.review.brief.result import Brief
from casan_git.review.documents import Document, finding_document, omit_empty, unread_document, verdict_document
from casan_git.review.results import describe_run
from casan_git.turns.runs import list_runs

_MAX_LIST_ITEMS = 20
_MAX_LOG_LINES = 200
_MAX_LINE_LENGTH = 300
_EVENT_NAMES = {"commit": "commit", "blocked": "blocked commit", "denied": "denied step"}


@dataclass(frozen=True)
class _ReportSource:
    name: str
    time: float
    verdict: Verdict | None
    """None for a commit, which is audited only if it turns out to be the newest."""


@dataclass(frozen=True)
class _LogLine:
    time: float
    text: str

    def __str__(self) -> str:
        clock = time.strftime("%H:%M", time.localtime(self.time))
        on_one_line = " ".join(self.text.split())
        return f"{clock}  {on_one_line[:_MAX_LINE_LENGTH]}"


def audit_report(verdict: Verdict) -> Document:
    """As `--json`, but short enough for a model's context."""
    shortened = verdict._replace(rules=(), unread=(), waived=verdict.waived[:_MAX_LIST_ITEMS])
    report = verdict_document(shortened)
    del report["rules"]
    # Those that have a fix are errors, and come first.
    unread_files = sorted(verdict.unread, key=lambda unread: not unread.fix)
    return report | {
        "exitCode": verdict.exit_code,
        "verdict": verdict.result,
        "unreadCount": len(unread_files),
        "unread": [unread_document(unread) for unread in unread_files[:_MAX_LIST_ITEMS]],
        "triggeredRules": [_triggered_rule(rule) for rule in verdict.rules if rule.findings],
        "allRules": [_rule_summary(rule) | omit_empty(reason=rule.reason) for rule in verdict.rules],
    }


def proof_report(proof: Proof) -> Document:
    """As `--json`, but short enough for a model's context. The summary has the full counts."""
    shortened = replace(
        proof,
        results=[result for kind in Kind for result in proof.of_kind(kind)[:_MAX_LIST_ITEMS]],
        already_failing=proof.already_failing[:_MAX_LIST_ITEMS],
        renamed=dict(islice(proof.renamed.items(), _MAX_LIST_ITEMS)),
    )
    return shortened.to_json() | {"summary": summarise(proof)}


def brief_report(brief: Brief) -> Document:
    """As `--json`, with only the start of each list."""
    return {name: _shortened(value) for name, value in brief_document(brief).items()}


def _shortened(value: object) -> object:
    if isinstance(value, dict):
        return {name: _shortened(member) for name, member in value.items()}
    if isinstance(value, list):
        return [_shortened(item) for item in value[:_MAX_LIST_ITEMS]]
    return value


def _rule_summary(rule: RuleResult) -> Document:
    return {"id": rule.id, "name": f"{rule.id} {rule.name}", "status": rule.status}


def _triggered_rule(rule: RuleResult) -> Document:
    worst = worst_first(rule.findings)[:_MAX_LIST_ITEMS]
    return {
        **_rule_summary(rule),
        "ruleClass": rule.rule_class,
        "findingCount": len(rule.findings),
        "findings": [finding_document(finding) for finding in worst],
    }


def newest_report(repo: Repo) -> Document:
    """Report on the last `run_audit`, the last blocked commit or the last commit, whichever is the newest."""
    newest = max(_report_sources(repo), key=lambda source: source.time, default=None)
    if newest is None:
        raise CasanError("Nothing has been audited here yet.", "Call run_audit.")
    verdict = newest.verdict
    if verdict is None:
        verdict = run_audit(repo.root or repo.git_dir, AuditRequest())
    return {"source": newest.name, "time": iso(newest.time), **audit_report(verdict)}


def _report_sources(repo: Repo) -> Iterator[_ReportSource]:
    requested = last_requested_audit(repo)
    if requested:
        yield _ReportSource("run_audit", requested.time, requested.verdict)
    blocked = next(blocked_attempts(repo), None)
    if blocked:
        yield _ReportSource("blocked commit", blocked.time, blocked.verdict)
    for commit, commit_time in commit_times(repo, 0, 1).items():
        yield _ReportSource(f"commit {commit}", commit_time, verdict=None)


def todays_log(repo: Repo) -> str:
    """List what has happened since this machine's midnight."""
    today = time.localtime()
    midnight = time.mktime((today.tm_year, today.tm_mon, today.tm_mday, 0, 0, 0, 0, 0, -1))
    history = read_history(repo, head_policy(repo), midnight, _MAX_LOG_LINES)
    # A commit is dated to the second, so a finer order would put it before the turn that made it.
    log = sorted(_log_lines(history), key=lambda line: int(line.time))
    lines = [time.strftime("%Y-%m-%d", today)]
    if not log:
        lines.append("Nothing has been recorded today.")
    if len(log) > _MAX_LOG_LINES:
        lines.append(f"({len(log) - _MAX_LOG_LINES:,} earlier lines are left out.)")
    lines += [str(line) for line in log[-_MAX_LOG_LINES:]]
    lines += [f"TAMPERED: {problem}" for problem in history.tampered]
    return "\n".join(lines)


def _log_lines(history: AuditHistory) -> Iterator[_LogLine]:
    for turn in history.turns:
        text = f"turn {turn.id[:8]} by {turn.client} ({turn.state}, calls: {turn.call_count}): {turn.prompt}"
        yield _LogLine(turn.steps[0].time / 1000, text)
        for entry in list_runs([turn]):
            yield _LogLine(entry.time / 1000, f"{describe_run(entry.run)}: {entry.call.command_line}")
    for event in history.occasions:
        fired = ", ".join(f"{rule} {status}" for rule, status in event.fired.items()) or "no finding"
        made_by = ", ".join(event.agents) or "no known agent"
        yield _LogLine(event.time, f"{_EVENT_NAMES[event.kind]} by {made_by} ({fired}): {event.title}")
