"""Check every record's name and signature, every note, and each verdict against its commit and policy.

It fetches first, and says if the remote's evidence was rewritten. Records of signers whom the policy does not trust
are counted, and are no fault. Exit code: 0 intact; 2 some records could not be checked; 3 tampering.
"""

from argparse import Namespace

from casan_git.cli.arguments import Parser
from casan_git.cli.render.terminal import count, label, plain, print_json, progress, say
from casan_git.commits.verify import Verification, verify
from casan_git.git.repo import Repo

EXAMPLES = """
casan verify
casan verify --repair
"""
_PROBLEMS_SHOWN = 50


def parser() -> Parser:
    parser = Parser("casan verify", __doc__, EXAMPLES).with_json()
    parser.add_argument("--no-fetch", action="store_true", help="check only what this clone has")
    repair = "restore lost records, drop broken ones, rebuild the notes"
    parser.add_argument("--repair", action="store_true", help=repair)
    return parser


def run(args: Namespace) -> int:
    with Repo() as repo, progress("record", "Verifying") as show:
        found = verify(repo, not args.no_fetch, args.repair, show)
    if args.json:
        problems = [problem._asdict() for problem in found.problems]
        print_json({"exitCode": found.exit_code, "verdict": _result(found), **found._asdict(), "problems": problems})
    else:
        _print(found)
    return found.exit_code


def _print(found: Verification) -> None:
    for problem in found.problems[:_PROBLEMS_SHOWN]:
        print(f"{label('FAIL')}  {plain(problem.subject)}: {plain(problem.what)}")
    if len(found.problems) > _PROBLEMS_SHOWN:
        print(f"      and {len(found.problems) - _PROBLEMS_SHOWN:,} more; --json lists them all")
    for fix in dict.fromkeys(problem.fix for problem in found.problems):
        say(fix, " " * 6)
    for who, number in found.untrusted.items():
        print(f"Not trusted: {count(number, 'record')} by {plain(who)}")
    for note in found.notes:
        print(f"Note: {plain(note)}")
    intact = ", ".join(count(number, f"{kind} record") for kind, number in found.records.items())
    problems = f"; {count(len(found.problems), 'problem')}" if found.problems else ""
    print(f"{label(_result(found))}  {intact + ' intact' if intact else 'no records'}{problems}")


def _result(found: Verification) -> str:
    return "FAIL" if found.problems else "ERROR" if found.exit_code else "PASS"
