"""Results as the JSON that `--json` prints, and that MCP clients and webhooks receive."""

from casan_git import __version__
from casan_git.model.finding import Finding, Unread
from casan_git.model.makers import Maker
from casan_git.model.verdict import RuleResult, Verdict, WaivedFinding

Document = dict[str, object]


def verdict_document(verdict: Verdict) -> Document:
    return {
        "exitCode": verdict.exit_code,
        "verdict": verdict.result,
        "version": __version__,
        "fileCount": verdict.file_count,
        "commitCount": verdict.commit_count,
        "unread": [unread_document(gap) for gap in verdict.unread],
        "rules": [_rule_document(rule) for rule in verdict.rules],
        "waived": [waived_document(waived) for waived in verdict.waived],
        "notes": list(verdict.notes),
    }


def finding_document(finding: Finding) -> Document:
    return {
        "severity": finding.severity,
        "needsApproval": finding.needs_approval,
        "commit": finding.commit or None,
        "path": finding.path,
        "line": finding.line,
        "message": finding.message,
        "fix": finding.fix,
        "fingerprint": finding.fingerprint,
    }


def omit_empty(**fields: object) -> Document:
    """Returns only the fields that have a value."""
    return {name: value for name, value in fields.items() if value}


def _rule_document(rule: RuleResult) -> Document:
    return {
        "id": rule.id,
        "name": rule.name,
        "ruleClass": rule.rule_class,
        "status": rule.status,
        **omit_empty(reason=rule.reason),
        "findings": [finding_document(finding) for finding in rule.findings],
    }


def unread_document(gap: Unread) -> Document:
    return omit_empty(path=gap.path, reason=gap.reason, fix=gap.fix, commit=gap.commit)


def waived_document(waived: WaivedFinding) -> Document:
    return {
        "rule": waived.finding.rule,
        **finding_document(waived.finding),
        "approver": waived.approver,
        "reason": waived.reason,
        "expires": waived.expires,
        "record": waived.record,
    }


def maker_document(maker: Maker) -> Document:
    """Who made a line or a commit."""
    if maker.by == "agent":
        return {"by": "agent", "client": maker.client or None, "model": maker.model or None, "turn": maker.turn or None}
    if maker.bot:
        return {"by": maker.by, "bot": maker.bot}
    return {"by": maker.by}
