"""A report as text and as Markdown. Both show the same tables."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from casan_git.cli.render.makers import describe_credit
from casan_git.cli.render.markdown import code_span, table_section
from casan_git.cli.render.terminal import counted, print_table, print_wrapped
from casan_git.model.times import now
from casan_git.proof.wording import name_some
from casan_git.review.fetching import NOT_FETCHED
from casan_git.review.report.result import Accepted, Gap, Report, ReportedGate, ReportedWaiver

Quote = Callable[[str], str]
"""Makes a user's text safe in the format at hand."""

_MAX_ROWS = 50
_GAPS = {
    Gap.TAMPERED: "Commits whose evidence was TAMPERED with; `casan verify` says how",
    Gap.MAKER: "Lines whose maker is unknown",
    Gap.MODEL: "Agents' lines whose model is unknown",
    Gap.UNATTESTED: "Commits with no trusted verdict",
    Gap.PROOF: "Commits that no passing proof covers",
    Gap.GATE: "Commits that no gate is recorded to have passed",
    Gap.UNTRUSTED: "Records that were left out, since their signer is not trusted",
    Gap.WAIVER: "Waivers that were relied on, but are missing or not trusted",
}


class _Table(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    if_empty: str


def print_report(report: Report) -> None:
    print(f"Report on {_span(report.span.base, report.span.head)}")
    for sentence in _summary(report):
        print_wrapped(sentence)
    for table in _tables(report, str):
        print()
        if not table.rows:
            print_wrapped(f"{table.title}: {table.if_empty}")
            continue
        print(f"{table.title}:")
        print_table([table.headings, *table.rows[:_MAX_ROWS]])
        if len(table.rows) > _MAX_ROWS:
            print(f"and {len(table.rows) - _MAX_ROWS:,} more; --json lists them all")


def report_markdown(report: Report) -> str:
    lines = [f"# casan report: {_span(report.span.base, report.span.head)}", "", *_summary(report)]
    for table in _tables(report, code_span):
        if table.rows:
            lines += table_section(table.title, table.headings, table.rows)
        else:
            lines += ["", f"## {table.title}", "", table.if_empty]
    return "\n".join(lines) + "\n"


def _summary(report: Report) -> list[str]:
    states = Counter(commit.evidence.value for commit in report.commits)
    evidence = ", ".join(f"{count:,} {state}" for state, count in states.most_common())
    sentences = [f"{counted(len(report.commits), 'commit')} ({evidence}), adding {counted(report.lines, 'line')}."]
    if report.policy_commit:
        sentences.append(f"Only records of the signers that {report.policy_commit[:10]} trusts are counted.")
    else:
        sentences.append("HEAD has no policy, so no signer is trusted.")
    if not report.fetched:
        sentences.append(NOT_FETCHED)
    return sentences


def _tables(report: Report, quote: Quote) -> list[_Table]:
    makers = []
    for share in report.shares:
        percent = f"{share.lines / report.lines:.1%}" if report.lines else ""
        makers.append((f"{share.commits:,}", f"{share.lines:,}", percent, describe_credit(share.credit, quote)))
    failed = []
    for commit in report.commits:
        if commit.verdict in ("FAIL", "ERROR"):
            failed.append((commit.id[:10], commit.verdict, quote(commit.subject)))
    proofs = []
    for proof in report.proofs:
        proofs.append((_span(proof.base, proof.head), quote(proof.summary.signer or ""), proof.summary.description))
    gates = [(_span(gate.base, gate.head), quote(_outcome(gate)), quote(gate.signer)) for gate in report.gates]
    approvals = []
    for approval in report.approvals:
        review = (quote(approval.reviewer), str(approval.request), quote(approval.submitted[:10]))
        approvals.append((*review, quote(approval.signer), _findings(approval.findings, quote)))
    waivers = []
    for waiver in report.waivers:
        term = (quote(waiver.approver), waiver.granted[:10], quote(_end_of(waiver)))
        waivers.append((*term, _findings(waiver.findings, quote), quote(waiver.reason)))
    unknown = [(f"{report.unknown[gap]:,}", text) for gap, text in _GAPS.items() if report.unknown[gap]]

    no_approval = "None is recorded. A review is recorded only if it settled a finding."
    return [
        _Table("Makers", ("Commits", "Lines", "Share", "By"), makers, "None."),
        _Table("Failed audits", ("Commit", "Verdict", "Subject"), failed, "None is recorded."),
        _Table("Proofs", ("Range", "Signer", "Result"), proofs, "None is recorded."),
        _Table("Gates", ("Range", "Result", "Signer"), gates, "None is recorded."),
        _Table("Approvals", ("Reviewer", "Request", "Date", "Signer", "Findings"), approvals, no_approval),
        _Table("Waivers", ("Approver", "Granted", "Until", "Findings", "Reason"), waivers, "None is recorded."),
        _Table("Unknown", ("Count", "What"), unknown, "Nothing."),
    ]


def _span(base: str | None, head: str) -> str:
    if base is None:
        return head[:10]
    return f"{base[:10]}..{head[:10]}"


def _outcome(gate: ReportedGate) -> str:
    if gate.held and gate.result == "WARN":
        return "HELD"
    return gate.result


def _end_of(waiver: ReportedWaiver) -> str:
    if waiver.withdrawn:
        return "withdrawn"
    if waiver.expires <= now():
        return f"{waiver.expires[:10]}, expired"
    return waiver.expires[:10]


def _findings(findings: Sequence[Accepted], quote: Quote) -> str:
    return name_some([quote(f"{finding.rule} {finding.path}") for finding in findings])
