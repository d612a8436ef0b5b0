"""List commits with who or what made them, and what their verified records say. Exit code 3 means tampering."""

import os
from argparse import Namespace
from collections.abc import Sequence

from casan_git.cli.arguments import Parser, positive
from casan_git.cli.render.log_entry import entry_document
from casan_git.cli.render.terminal import colour_status, print_json, print_table, printable, truncate
from casan_git.git.repo import Repo
from casan_git.model.times import iso, normalise
from casan_git.review.fetching import NOT_FETCHED
from casan_git.review.log import EVIDENCE_STATES, LogEntry, LogFilter, list_log_entries, log_exit_code

EXAMPLES = """
casan log main..HEAD
casan log --agents --since 2026-01-01 --path src/billing
casan log --evidence unattested -n 100
"""
_HEADINGS = ("Commit", "Date", "Verdict", "Evidence", "Made by", "Signer", "Subject")
_NAME_WIDTH = 28
_SUBJECT_WIDTH = 60


def date(text: str) -> str:
    """An argument type. argparse puts this function's name in its error, where `cli/usage.py` looks for it."""
    return normalise(text)


def parser() -> Parser:
    parser = Parser("casan log", __doc__, EXAMPLES).with_json()
    parser.add_argument("range", metavar="RANGE", nargs="?", help="a revision, or BASE..HEAD (default: HEAD)")
    parser.add_argument("-n", "--limit", metavar="N", type=positive, default=20, help="how many commits (default: 20)")
    parser.add_argument("--agents", action="store_true", help="only commits that an agent made")
    parser.add_argument(
        "--verdict", choices=("PASS", "WARN", "FAIL", "ERROR"), type=str.upper, help="only commits with this verdict"
    )
    parser.add_argument(
        "--evidence", choices=EVIDENCE_STATES, type=str.lower, help="only commits whose evidence stands so"
    )
    parser.add_argument(
        "--author", metavar="TEXT", default="", help="only commits with this in their author's name or address"
    )
    parser.add_argument("--grep", metavar="TEXT", default="", help="only commits with this in their message")
    parser.add_argument("--since", metavar="DATE", type=date, help="only commits since then, such as 2026-01-31")
    parser.add_argument(
        "--path",
        metavar="PATH",
        action="append",
        default=[],
        type=os.path.realpath,
        help="only commits that change this path",
    )
    return parser


def run(args: Namespace) -> int:
    commit_filter = LogFilter(
        author=args.author,
        message=args.grep,
        since=args.since or "",
        paths=args.path,
        agents=args.agents,
        verdict=args.verdict or "",
        state=args.evidence or "",
    )
    with Repo() as repo:
        entries, fetched = list_log_entries(repo, args.range, args.limit, commit_filter)
    code = log_exit_code(entries, fetched)
    if args.json:
        commits = [entry_document(entry) for entry in entries]
        print_json({"exitCode": code, "fetched": fetched, "commits": commits})
    else:
        _print_log(entries, fetched)
    return code


def _print_log(entries: Sequence[LogEntry], fetched: bool) -> None:
    if entries:
        print_table([_HEADINGS, *map(_row, entries)])
    else:
        print_table([["No commits match."]])
    for entry in entries:
        for problem in entry.evidence.problems:
            print(f"{colour_status('FAIL')}  {entry.commit.id[:10]} has tampered evidence: {printable(problem)}")
    if not fetched:
        print(NOT_FETCHED)


def _row(entry: LogEntry) -> list[str]:
    made_by = " + ".join([*entry.agents, entry.author_name])
    if not entry.agents:
        made_by = f"{entry.maker.label}: {entry.author_name}"
    subject = truncate(entry.subject, _SUBJECT_WIDTH)
    if entry.remarks:
        subject += f"  [{', '.join(entry.remarks)}]"
    return [
        entry.commit.id[:10],
        iso(entry.time)[:10],
        entry.verdict or "-",
        entry.state,
        truncate(made_by, _NAME_WIDTH),
        truncate(entry.signer or "-", _NAME_WIDTH),
        subject,
    ]
