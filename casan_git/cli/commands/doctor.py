"""Check that this clone is ready: config, pin, key, git's hooks, each client, and unpublished evidence.

Exits 2 if it is not, or 3 on drift. Warnings do not count.
"""

from argparse import Namespace

from casan_git.adopt.doctor import examine
from casan_git.cli.arguments import Parser
from casan_git.cli.render.terminal import print_json, print_table
from casan_git.git.repo import Repo

EXAMPLES = """
casan doctor
casan doctor --json
"""


def parser() -> Parser:
    return Parser("casan doctor", __doc__, EXAMPLES).with_json()


def run(args: Namespace) -> int:
    with Repo() as repo:
        results = examine(repo)
    code = max(result.exit_code for result in results)
    if args.json:
        checks = [{"check": r.check, "status": r.status, "message": r.message, "fix": r.fix} for r in results]
        print_json({"exitCode": code, "ready": not code, "checks": checks})
        return code
    rows = []
    for result in results:
        rows += [(result.status, result.check, result.message), *(("", "", line) for line in result.fix.splitlines())]
    print_table(rows)
    print("\nNot ready." if code else "\nReady.")
    return code
