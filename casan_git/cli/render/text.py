"""A verdict for people: what, where and what next."""

import sys
from collections.abc import Iterator, Sequence
from typing import TextIO

from casan_git.cli.render.terminal import count, label, plain, wrapped
from casan_git.model.finding import UNWAIVABLE, Finding, Unread
from casan_git.model.verdict import Verdict

_INDENT = " " * 6
_UNREAD_SHOWN = 10


def print_verdict(verdict: Verdict, compact: bool) -> None:
    print("\n".join([*details(verdict, sys.stdout, compact), _summary(verdict)]))


def details(verdict: Verdict, stream: TextIO, compact: bool = False) -> Iterator[str]:
    names = {rule.id: rule.name for rule in verdict.rules}
    gravest = {rule.id for rule in verdict.rules if rule.rule_class == "bottom-line"}
    # The worst come last, next to the prompt.
    for finding in sorted(verdict.findings, key=lambda finding: (finding.severity == "FAIL", finding.rule in gravest)):
        head = f"{label(finding.severity, stream)}  {finding.rule} {plain(names[finding.rule])}  {place(finding)}"
        if compact:
            yield f"{head}  {plain(finding.message)}  {plain(finding.fix)}  [{finding.fingerprint[:8]}]"
            continue
        yield from (head, _under(finding.message, stream), _under(finding.fix, stream))
        if finding.severity == "FAIL" and finding.rule not in UNWAIVABLE:
            yield _under(f'A false alarm?  casan waive {finding.fingerprint[:8]} --reason "…"', stream)
        yield ""
    for waived in verdict.waived:
        terms = plain(f"by {waived.approver} until {waived.expires[:10]}: {waived.reason}")
        yield f"{label('WAIVED', stream)}  {waived.finding.rule}  {place(waived.finding)}  {terms}"
    yield from _unread(verdict.unread, stream)
    yield from (f"Note: {wrapped(plain(note), len('Note: '), stream)}" for note in verdict.notes)


def _summary(verdict: Verdict) -> str:
    statuses = [rule.status for rule in verdict.rules]
    scope = count(verdict.file_count, "file")
    if verdict.commit_count > 1:
        scope += f" in {count(verdict.commit_count, 'commit')}"
    words = {"PASS": "passed", "WARN": "warned", "FAIL": "failed", "SKIPPED": "skipped"}
    tally = ", ".join(f"{statuses.count(status)} {word}" for status, word in words.items() if status in statuses)
    return f"{label(verdict.result)}  {scope}; rules: {tally}"


def place(finding: Finding) -> str:
    return f"{plain(finding.path)}:{finding.line}{_in(finding.commit)}"


def _unread(gaps: Sequence[Unread], stream: TextIO) -> Iterator[str]:
    minor = [gap for gap in gaps if not gap.fix]
    for gap in minor[:_UNREAD_SHOWN]:
        yield f"Not read: {plain(gap.path)}{_in(gap.commit)} ({plain(gap.reason)})"
    if len(minor) > _UNREAD_SHOWN:
        yield f"Not read: {len(minor) - _UNREAD_SHOWN:,} more; --json lists them all"
    for gap in gaps:
        if gap.fix:
            yield f"{label('ERROR', stream)} could not check {plain(gap.path)}{_in(gap.commit)}"
            yield from (_under(gap.reason, stream), _under(gap.fix, stream), "")


def _under(text: str, stream: TextIO) -> str:
    return _INDENT + wrapped(plain(text), len(_INDENT), stream)


def _in(commit: str) -> str:
    return f"  in {commit[:10]}" if commit else ""
