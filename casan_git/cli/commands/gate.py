"""Decide whether a range may merge, by the policy and signers of its base.

On GitHub, Gitea and GitLab the range comes from the CI job; elsewhere, from the remote's default branch.
Exit code: 0 it may merge, warnings or not; 2 it may not, or could not be checked; 3 tampered evidence.
"""

import os
import sys
from argparse import Namespace

from casan_git.cli.arguments import Parser
from casan_git.cli.render import gate as render
from casan_git.cli.render.terminal import print_json, progress
from casan_git.gate.result import GateResult
from casan_git.gate.run import GateRequest, run_gate
from casan_git.git.repo import Repo

EXAMPLES = """
casan gate
casan gate --base origin/main --head my-branch
casan gate --format sarif > casan.sarif
"""


def parser() -> Parser:
    parser = Parser("casan gate", __doc__, EXAMPLES).with_format().with_webhook()
    add = parser.add_argument
    add("--base", metavar="REF", help="what the range would merge into")
    add("--head", metavar="REF", help="what would be merged (default: HEAD)")
    add("--fork", metavar="URL", action="append", default=[], help="also read this remote's evidence")
    add("--no-fetch", action="store_true", help="use only the evidence that this clone has")
    add("--no-checks", action="store_true", help="run none of the checks that the policy declares")
    return parser


def run(args: Namespace) -> int:
    with Repo() as repo, progress("commit", "Checking") as show:
        result = run_gate(
            repo, GateRequest(args.base, args.head, args.fork, not args.no_fetch, not args.no_checks), show
        )
    _tell_runner(result, args.format == "text")
    if args.format == "text":
        render.print_gate(result)
    elif args.format == "markdown":
        sys.stdout.write(render.gate_report(result))
    elif args.format == "json":
        print_json(render.gate_document(result))
    else:
        from casan_git.cli.render.sarif import sarif_document

        print_json(sarif_document(result.verdict))
    if args.webhook or args.webhook_url:
        from casan_git.cli.alerts import send_alert

        send_alert(args, "gate", render.range_of(result), result.verdict, result.exit_code)
    return result.exit_code


def _tell_runner(result: GateResult, on_stdout: bool) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "a", encoding="utf-8") as summary:
            summary.write(render.gate_report(result))
    if os.environ.get("GITHUB_ACTIONS"):
        for line in render.annotations(result):
            print(line, file=sys.stdout if on_stdout else sys.stderr)
