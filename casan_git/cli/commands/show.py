"""Say who or what made a commit, what was denied, tested and waived, and who signed. Exit code 3 means tampering."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from casan_git.cli.arguments import Parser
from casan_git.cli.render.log_entry import entry_document
from casan_git.cli.render.terminal import colour_status, counted, print_json, printable, truncate, wrap_to_terminal
from casan_git.cli.render.text import verdict_lines
from casan_git.evidence.records import APPROVAL, PROOF
from casan_git.evidence.trust import VerifiedRecord
from casan_git.git.repo import Repo
from casan_git.model.times import iso
from casan_git.review.documents import Document, verdict_document
from casan_git.review.fetching import NOT_FETCHED
from casan_git.review.log import LogEntry, log_exit_code
from casan_git.review.show import CommitDetails, show_commit

EXAMPLES = """
casan show    the last commit
casan show origin/main~3
"""
_LINES_PER_SECTION = 10
_PROMPT_WIDTH = 70
_MAX_PATH_WIDTH = 50


def parser() -> Parser:
    parser = Parser("casan show", __doc__, EXAMPLES).with_json()
    parser.add_argument(
        "commit", metavar="COMMIT", nargs="?", default="HEAD", help="the commit to show (default: HEAD)"
    )
    return parser


def run(args: Namespace) -> int:
    with Repo() as repo:
        shown = show_commit(repo, args.commit)
    code = log_exit_code([shown.entry], shown.fetched)
    if args.json:
        print_json({"exitCode": code, **_document(shown)})
    else:
        _print_commit(shown.entry)
        _print_work(shown)
        _print_evidence(shown)
        _print_audit(shown)
    return code


def _print_commit(entry: LogEntry) -> None:
    author = entry.author
    if entry.agents:
        author += f", with {' and '.join(entry.agents)}"
        if entry.maker.model:
            author += f" ({entry.maker.model})"
    else:
        author += f" ({entry.maker.label})"
    _print_section("commit", [f"{entry.commit.id}  {iso(entry.time)}"])
    _print_section("author", [author])
    _print_section("subject", [entry.subject])
    _print_section("evidence", _evidence_lines(entry))
    print()


def _print_work(shown: CommitDetails) -> None:
    entry = shown.entry
    _print_section("turns", _turn_lines(shown))
    _print_section("files", _file_lines(shown))
    if entry.turns:
        _print_section("denied", _denial_lines(entry))
    if shown.tests:
        _print_section("tests", reversed(shown.tests))
    elif entry.turns:
        _print_section("tests", ["none ran in its turns"])
    else:
        _print_section("tests", ["none on record"])
    print()


def _print_section(title: str, all_lines: Iterable[str]) -> None:
    lines = list(all_lines)
    omitted = len(lines) - _LINES_PER_SECTION
    # A line that says "and 1 more" would save nothing.
    if omitted > 1:
        lines = lines[:_LINES_PER_SECTION]
        lines.append(f"and {omitted:,} more; --json lists them all")
    margin = title
    for line in lines:
        print(f"{margin:<8} {wrap_to_terminal(printable(line), 9)}")
        margin = ""


def _evidence_lines(entry: LogEntry) -> Iterator[str]:
    if entry.uncertified:
        yield f"{entry.state}; not certified: {entry.uncertified}"
    else:
        yield entry.state
    if entry.lacks:
        yield f"The gate needs {entry.lacks}, or an approval."


def _turn_lines(shown: CommitDetails) -> Iterator[str]:
    for turn in shown.entry.turns:
        calls = counted(turn.call_count, "call")
        yield f"{turn.id[:8]}  {turn.client}  {calls}  {truncate(turn.prompt, _PROMPT_WIDTH)}".rstrip()
    for turn_id in shown.missing_turns:
        yield f"{turn_id[:8]}  no trusted trace is at hand"


def _file_lines(shown: CommitDetails) -> Iterator[str]:
    longest_path = max((len(file.path) for file in shown.files), default=0)
    width = min(longest_path, _MAX_PATH_WIDTH)
    for file in shown.files:
        origin = ", ".join(f"turn {turn_id[:8]}" for turn_id in file.turns)
        if shown.entry.turns and not file.turns:
            origin = "no traced edit"
        yield f"{file.fate:<8}  {file.path:<{width}}  {origin}".rstrip()


def _denial_lines(entry: LogEntry) -> Iterator[str]:
    if not entry.denied:
        yield "nothing"
    for denial in entry.denied:
        rules = ", ".join(denial.step.rules) or "refused"
        yield f"{denial.name}  {denial.what}  ({rules})"


def _print_evidence(shown: CommitDetails) -> None:
    evidence = shown.entry.evidence
    for verified in evidence.records:
        _print_record(verified)
    for problem in evidence.problems:
        print(f"{colour_status('FAIL')}  tampered {printable(problem)}")
    if evidence.records or evidence.problems:
        return
    if shown.fetched:
        print("No verdict. `casan attest` signs one.")
    else:
        print(NOT_FETCHED)


def _print_record(verified: VerifiedRecord) -> None:
    statement = verified.record.statement
    if verified.trusted:
        result = colour_status(printable(statement.result))
    else:
        result = printable(statement.result) + " (claimed)"
    print(f"{statement.kind:<8} {result}  {printable(statement.created)}  record {verified.record.id[:12]}")
    status = printable(verified.status.description)
    print(f"         signed by {printable(verified.signer)} ({status})  {printable(verified.identity.label)}")
    if statement.kind == PROOF:
        counts = [f"{number} {kind}" for kind, number in statement.predicate["tests"].items() if number]
        print(
            f"         {printable(', '.join(counts) or 'nothing proved')}, against {statement.predicate['base'][:12]}"
        )
    if statement.predicate.get("held"):
        print("         held until a person approves")
    if statement.kind == APPROVAL:
        print(f"         {printable(_describe_approval(statement.predicate))}")
    origins = statement.predicate.get("origins")
    if origins:
        short_ids = ", ".join(str(origin)[:12] for origin in origins)
        print(f"         landed from the records {printable(short_ids)}")


def _describe_approval(predicate: Mapping[str, Any]) -> str:
    findings = counted(len(predicate["findings"]), "finding")
    request = f"#{predicate['request']} at {predicate['reviewed'][:10]}"
    return f"{predicate['reviewer']} approved {findings}, by a review of {request}"


def _print_audit(shown: CommitDetails) -> None:
    if shown.audit is None:
        print("\nThis clone is shallow and lacks the commit's parent, so its files and findings are unknown.")
        return
    lines = list(verdict_lines(shown.audit, sys.stdout))
    if lines:
        print("\n" + "\n".join(lines).rstrip())


def _document(shown: CommitDetails) -> Document:
    return {
        **entry_document(shown.entry),
        "fetched": shown.fetched,
        "missingTurns": shown.missing_turns,
        "files": [{"path": file.path, "change": file.fate, "turns": file.turns} for file in shown.files],
        "records": [_record_document(verified) for verified in shown.entry.evidence.records],
        "audit": verdict_document(shown.audit) if shown.audit else None,
    }


def _record_document(verified: VerifiedRecord) -> Document:
    statement = verified.record.statement
    return {
        "id": verified.record.id,
        "kind": statement.kind,
        "result": statement.result,
        "signer": verified.signer,
        "identity": verified.identity.label,
        "trusted": verified.trusted,
        "distrust": None if verified.trusted else verified.status.description,
        "subject": statement.subject,
        "predicateType": statement.predicate_type,
        "predicate": statement.predicate,
    }
