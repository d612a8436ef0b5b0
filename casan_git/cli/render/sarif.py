"""A verdict as SARIF 2.1.0."""

from urllib.parse import quote

from casan_git import __version__
from casan_git.cli.render.terminal import plain
from casan_git.model.finding import Finding, Unread, worst_first
from casan_git.model.verdict import RuleResult, Verdict, Waived
from casan_git.review.documents import Document, present

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
_MOST_RESULTS, _LONGEST_TEXT = 25_000, 1024
"""GitHub's code scanning refuses a file with more."""


def sarif_document(verdict: Verdict) -> Document:
    index = {rule.id: number for number, rule in enumerate(verdict.rules)}
    findings = worst_first(verdict.findings)
    results = [*(_result(finding, index) for finding in findings), *(_waived(one, index) for one in verdict.waived)]
    notifications = [_notification(gap) for gap in verdict.unread]
    if (left := len(results) - _MOST_RESULTS) > 0:
        notifications.append({"level": "warning", "message": _message(f"{left:,} more results; --json has them all.")})
    invocation = {"executionSuccessful": not verdict.unchecked, "toolExecutionNotifications": notifications}
    tool = {"driver": {"name": "casan-git", "version": __version__, "rules": list(map(_rule, verdict.rules))}}
    return {
        "$schema": _SCHEMA,
        "version": "2.1.0",
        "runs": [{"tool": tool, "invocations": [invocation], "results": results[:_MOST_RESULTS]}],
    }


def _rule(rule: RuleResult) -> Document:
    summary = _message((rule.summary or rule.name)[: _LONGEST_TEXT // 2])
    return {
        "id": rule.id,
        "name": rule.name,
        **dict.fromkeys(("shortDescription", "fullDescription", "help"), summary),
        "properties": {"tags": [rule.rule_class]},
    }


def _waived(waived: Waived, index: dict[str, int]) -> Document:
    """GitHub reads no suppression, and fails its own check on any result of level `error`."""
    terms = plain(f"{waived.approver}: {waived.reason}")
    return _result(waived.finding._replace(fix=f"Waived by {terms}"), index) | {
        "level": "note",
        "suppressions": [{"kind": "external", "status": "accepted", "justification": terms}],
    }


def _result(finding: Finding, index: dict[str, int]) -> Document:
    return {
        "ruleId": finding.rule,
        "ruleIndex": index[finding.rule],
        "level": "error" if finding.severity == "FAIL" else "warning",
        "message": _message(f"{finding.message.rstrip('.')}. {finding.fix}"),
        "locations": [_location(finding.path, finding.line)],
        "partialFingerprints": {"casan/v1": finding.fingerprint},
        "properties": present(commit=finding.commit),
    }


def _notification(gap: Unread) -> Document:
    message = _message(f"Not read: {gap.reason}. {gap.fix}".strip())
    return {"level": "error" if gap.fix else "note", "message": message, "locations": [_location(gap.path, 1)]}


def _location(path: str, line: int) -> Document:
    artifact = {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line}}}


def _message(text: str) -> Document:
    """In SARIF text, square brackets make links and braces make placeholders."""
    return {"text": plain(text).translate(_ESCAPES)}
