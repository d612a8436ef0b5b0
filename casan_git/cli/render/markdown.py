"""A verdict as a Markdown report."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from casan_git import __version__
from casan_git.cli.render.terminal import count, plain
from casan_git.detect.redact import redact
from casan_git.model.finding import worst_first
from casan_git.model.verdict import Verdict
from casan_git.policy.catalogue import built_in

_ROWS_SHOWN = 500
_SECTION_BYTES = 140_000
"""A gate's report has seven sections, and GitHub drops a job summary of more than 1 MiB whole."""


def verdict_report(verdict: Verdict) -> str:
    statuses = [rule.status for rule in verdict.rules]
    kinds = ("PASS", "WARN", "FAIL", "SKIPPED")
    rules = ((f"{rule.id} {escaped(rule.name)}", rule.rule_class, rule.status, rule.reason) for rule in verdict.rules)
    scanner = built_in().scanner()
    files = ((code(redact(path, scanner)), fate) for path, fate in verdict.files)
    lines = [
        f"# casan audit: {verdict.result}",
        "",
        f"Exit code {verdict.exit_code}. {count(verdict.file_count, 'file')} checked by casan-git {__version__}.",
        "",
        f"Rules: {', '.join(f'{statuses.count(kind)} {kind}' for kind in kinds)}.",  # type: ignore[arg-type]
        *findings_sections(verdict),
        *section("Rules", ("Rule", "Class", "Status", "Reason"), rules),
        *section("Changed files", ("File", "Change"), files),
    ]
    return "\n".join(lines)


def findings_sections(verdict: Verdict) -> Iterator[str]:
    yield from _as_many_as_fit([f"\n> {escaped(note)}" for note in verdict.notes])
    findings = (
        (
            f.severity,
            f.rule,
            f.commit[:10],
            code(f"{f.path}:{f.line}"),
            code(f.message),
            escaped(f.fix),
            f.fingerprint[:8],
        )
        for f in worst_first(verdict.findings)
    )
    yield from section("Findings", ("Severity", "Rule", "Commit", "Where", "What", "Fix", "Fingerprint"), findings)
    waived = (
        (w.finding.rule, code(f"{w.finding.path}:{w.finding.line}"), code(w.approver), w.expires[:10], code(w.reason))
        for w in verdict.waived
    )
    yield from section("Waived", ("Rule", "Where", "Approver", "Until", "Reason"), waived)
    unread = ((code(gap.path), code(gap.reason), escaped(gap.fix)) for gap in verdict.unread)
    yield from section("Not read", ("File", "Reason", "Fix"), unread)


def section(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """A titled table of cells that are already Markdown; nothing if there are no rows."""
    if table := [f"| {' | '.join(row)} |" for row in rows]:
        yield from ("", f"## {title}", "", f"| {' | '.join(heads)} |", f"|{' --- |' * len(heads)}")
        yield from _as_many_as_fit(table)


def _as_many_as_fit(lines: Sequence[str]) -> Iterator[str]:
    sizes = accumulate(len(line.encode()) + 1 for line in lines[:_ROWS_SHOWN])
    shown = sum(size <= _SECTION_BYTES for size in sizes)
    yield from lines[:shown]
    if shown < len(lines):
        yield from ("", f"And {len(lines) - shown:,} more; `--json` lists them all.")


def code(text: str) -> str:
    """Users' text as a code span, in which a forge makes no link, mention or markup."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    cell = re.sub(r"(\\*)\|", r"\1\1\\|", plain(text)).replace("<", "‹")
    return f"{fence} {cell} {fence}" if "`" in text else f"`{cell}`" if text else ""


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]|~#!@$]", r"\\\g<0>", plain(text).replace("&", "&amp;").replace("<", "&lt;"))
