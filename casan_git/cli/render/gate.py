"""The gate's result as text, JSON, Markdown and a CI runner's annotations."""

import sys
from collections.abc import Iterator

from casan_git.cli.render import markdown
from casan_git.cli.render.terminal import count, cut, label, plain, print_table
from casan_git.cli.render.text import details
from casan_git.cli.render.waivers import WAIVER_HEADS, waiver_document, waiver_row
from casan_git.detect.redact import redact
from casan_git.gate.result import GateResult
from casan_git.model.finding import Finding, Unread
from casan_git.model.verdict import result_of
from casan_git.review.documents import Document, present, verdict_document

_HEADS = ("Commit", "Audit", "By", "Evidence", "Subject")
_ROWS_SHOWN = 200


def print_gate(result: GateResult) -> None:
    rows = list(_rows(result))
    shown = rows if len(rows) <= _ROWS_SHOWN else [row for row in rows if row[1] != "PASS"]
    print(plain(range_of(result)), end="\n\n")
    print_table([_HEADS, *shown])
    print(f"and {len(rows) - len(shown):,} more that pass\n" if len(shown) < len(rows) else "")
    if result.waivers:
        print_table([WAIVER_HEADS, *(waiver_row(*entry) for entry in result.waivers)])
        print()
    for run in result.checks:
        print(f"{label('PASS' if run.exit_code == 0 else 'FAIL')}  check {plain(run.name)} ({run.seconds:.1f} s)")
        for line in run.output.splitlines() if run.exit_code != 0 else ():
            print(f"      | {plain(line.expandtabs())}")
    for line in details(result.verdict, sys.stdout):
        print(line)
    print(f"{label(result.verdict.result)}  {_conclusion(result)}")


def gate_document(result: GateResult) -> Document:
    audits, scanner = _audits(result), result.policy.scanner
    commits = [
        {
            "commit": row.commit.id,
            "subject": redact(row.commit.subject, scanner),
            "verdict": audits[row.commit.id],
            "agent": ", ".join(row.agents) or None,
            "evidence": row.evidence,
            **present(detail=row.detail, origins=list(row.origins)),
        }
        for row in result.commits
    ]
    return verdict_document(result.verdict) | {
        "exitCode": result.exit_code,
        "base": result.target.span.base,
        "head": result.target.span.head,
        "source": result.target.source,
        "policy": result.policy.digest,
        "commits": commits,
        "waivers": [waiver_document(*entry) for entry in result.waivers],
        "checks": [
            {"name": r.name, "exitCode": r.exit_code, "seconds": round(r.seconds, 2), "output": r.output}
            for r in result.checks
        ],
        "records": list(result.records),
    }


def gate_report(result: GateResult) -> str:
    code = markdown.code
    checks = (
        (code(run.name), "PASS" if run.exit_code == 0 else "FAIL", f"{run.seconds:.1f} s") for run in result.checks
    )
    lines = [
        f"# casan gate: {result.verdict.result}",
        "",
        f"{markdown.escaped(range_of(result))}: {_conclusion(result)}.",
        *markdown.findings_sections(result.verdict),
        *markdown.section("Commits", _HEADS, ((*row[:2], *map(code, row[2:])) for row in _rows(result))),
        *markdown.section("Checks", ("Check", "Result", "Time"), checks),
        *markdown.section("Waivers", WAIVER_HEADS, (list(map(code, waiver_row(*entry))) for entry in result.waivers)),
    ]
    return "\n".join(lines) + "\n"


def annotations(result: GateResult) -> Iterator[str]:
    """Workflow commands, as GitHub Actions and Gitea Actions read them."""

    def data(text: str) -> str:
        return plain(text).replace("%", "%25")

    def value(text: str) -> str:
        return data(text).replace(":", "%3A").replace(",", "%2C")

    names = {rule.id: rule.name for rule in result.verdict.rules}
    for gap in result.verdict.unchecked:
        yield f"::error file={value(gap.path)},title=casan could not check::{data(f'{gap.reason}. {gap.fix}')}"
    for f in result.verdict.findings:
        place = f"file={value(f.path)},line={f.line},title={value(f'casan {f.rule} {names[f.rule]}')}"
        text = f"{f.message.rstrip('.')}. {f.fix}" + (f" (commit {f.commit[:10]})" if f.commit else "")
        yield f"::{'error' if f.severity == 'FAIL' else 'warning'} {place}::{data(text)}"


def _rows(result: GateResult) -> Iterator[tuple[str, ...]]:
    audits = _audits(result)
    for row in result.commits:
        subject = redact(row.commit.subject, result.policy.scanner)
        evidence = f"{row.evidence}: {row.detail}"[:70] if row.detail else row.evidence
        yield row.commit.id[:10], audits[row.commit.id], ", ".join(row.agents) or "person", evidence, cut(subject, 60)


def _audits(result: GateResult) -> dict[str, str]:
    findings: dict[str, list[Finding]] = {row.commit.id: [] for row in result.commits}
    gaps: dict[str, list[Unread]] = {}
    for finding in result.verdict.findings:
        findings.setdefault(finding.commit, []).append(finding)
    for gap in result.verdict.unread:
        gaps.setdefault(gap.commit, []).append(gap)
    return {commit: result_of(found, gaps.get(commit, ())) for commit, found in findings.items()}


def range_of(result: GateResult) -> str:
    base, head = result.target.span
    return f"{base[:10] + '..' if base else ''}{head[:10]} ({result.target.source})"


def _conclusion(result: GateResult) -> str:
    signed = f"; {count(len(result.records), 'record')} signed" if result.records else ""
    return f"{count(len(result.commits), 'commit')} {'may not' if result.exit_code else 'may'} merge{signed}"
