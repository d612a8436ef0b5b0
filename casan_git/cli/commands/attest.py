"""Audit commits, each under its parent's policy, and sign their verdicts, passing or not.

The hooks do this by themselves. Exit code: 0, or 2 if a verdict is FAIL or ERROR.
"""

from argparse import Namespace

from casan_git.cli.arguments import Parser
from casan_git.cli.render.terminal import print_json, print_table, progress
from casan_git.commits.attest import attest
from casan_git.evidence.bundles import Record
from casan_git.git import changes
from casan_git.git.repo import Repo
from casan_git.model.errors import EXIT_FAIL, EXIT_PASS

EXAMPLES = """
casan attest                      the last commit
casan attest origin/main..HEAD    every commit of this branch
"""


def parser() -> Parser:
    parser = Parser("casan attest", __doc__, EXAMPLES).with_json()
    parser.add_argument("range", metavar="RANGE", nargs="?", default="HEAD", help="a commit, or A..B")
    return parser


def run(args: Namespace) -> int:
    with Repo() as repo, progress("commit") as show:
        span = changes.parse_range(repo, args.range)
        commits = list(changes.list_commits(repo, span.revisions)) if span.base else [changes.listed(repo, span.head)]
        results = attest(repo, commits, show)
    code = EXIT_FAIL if any(item.verdict.exit_code == EXIT_FAIL for item, _ in results) else EXIT_PASS
    if args.json:
        rows = [
            {"commit": item.commit.id, "verdict": item.verdict.result, "record": record and record.id}
            for item, record in results
        ]
        print_json({"exitCode": code, "commits": rows})
    elif results:
        print_table([(item.commit.id[:10], item.verdict.result, _signing(record)) for item, record in results])
    else:
        print("The range holds no commit.")
    return code


def _signing(record: Record | None) -> str:
    return f"signed, record {record.id[:12]}" if record else "already signed"
