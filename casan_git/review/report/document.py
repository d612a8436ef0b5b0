"""A report as JSON."""

from dataclasses import asdict

from casan_git import __version__
from casan_git.review.documents import Document
from casan_git.review.report.result import Report, ReportedCommit
from casan_git.review.shares import credit_document, share_document


def report_document(report: Report) -> Document:
    return {
        "exitCode": report.exit_code,
        "version": __version__,
        "base": report.span.base,
        "head": report.span.head,
        "policyCommit": report.policy_commit,
        "fetched": report.fetched,
        "commitCount": len(report.commits),
        "lineCount": report.lines,
        "makers": [share_document(share) for share in report.shares],
        "proofs": [{"base": proof.base, "head": proof.head, **proof.summary.to_json()} for proof in report.proofs],
        "gates": [asdict(gate) for gate in report.gates],
        "approvals": [asdict(approval) for approval in report.approvals],
        "waivers": [asdict(waiver) for waiver in report.waivers],
        "unknown": {gap.value: count for gap, count in report.unknown.items()},
        "commits": [_commit_document(commit) for commit in report.commits],
    }


def _commit_document(commit: ReportedCommit) -> Document:
    return {
        "commit": commit.id,
        "subject": commit.subject,
        "author": commit.author,
        **credit_document(commit.credit),
        "lines": commit.lines,
        "evidence": commit.evidence.value,
        "verdict": commit.verdict,
    }
