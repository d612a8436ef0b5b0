"""A brief as JSON."""

from casan_git.model.errors import EXIT_PASS
from casan_git.review.brief.result import Brief, FindingGroup
from casan_git.review.documents import Document, finding_document, unread_document, waived_document
from casan_git.review.shares import share_document


def brief_document(brief: Brief) -> Document:
    approved = []
    for finding, approval in brief.approved:
        review = {"reviewer": approval.reviewer, "request": approval.request}
        approved.append({"rule": finding.rule, **finding_document(finding), **review})
    return {
        "exitCode": EXIT_PASS,
        "base": brief.base,
        "head": brief.head,
        "source": brief.source,
        "commitCount": brief.commits,
        "fileCount": brief.files,
        "added": brief.added,
        "removed": brief.removed,
        "decisions": [_group_document(group) for group in brief.decisions],
        "unchecked": [unread_document(gap) for gap in brief.unchecked],
        "makers": [share_document(share) for share in brief.shares],
        "proof": brief.proof.to_json() if brief.proof else None,
        "agentsTests": brief.agents_tests or None,
        "testLinesAdded": brief.test_lines_added,
        "changes": [vars(change) for change in brief.changes],
        "packages": [vars(package) for package in brief.packages],
        "calls": [vars(call) for call in brief.calls],
        "hunks": [vars(hunk) for hunk in brief.hunks],
        "warnings": [_group_document(group) for group in brief.warnings],
        "waived": [waived_document(waived) for waived in brief.waived],
        "approved": approved,
        "unread": [unread_document(gap) for gap in brief.unread],
        "notes": list(brief.notes),
    }


def _group_document(group: FindingGroup) -> Document:
    findings = [finding_document(finding) for finding in group.findings]
    return {"rule": group.rule, "name": group.name, "level": group.level, "findings": findings}
