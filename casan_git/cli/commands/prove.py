"""Run the tests across base and head, to show that a change works and that no test was bent to fit it.

The tests run in a temporary checkout: the head, the base, the head's tests on the base's code, and the base's tests
on the head's code. Exit code: 0 a pass; 2 a test failed or needs approval, or it could not be checked.
"""

from argparse import Namespace

from casan_git.cli.arguments import Parser, positive
from casan_git.cli.render.proof import print_proof, print_step
from casan_git.cli.render.terminal import print_json
from casan_git.git.repo import Repo
from casan_git.proof.request import DEEP_SECONDS, ProofRequest, prove

EXAMPLES = """
casan prove
casan prove --uncommitted
casan prove --base origin/main --run "pytest --junitxml={report}"
casan prove --deep --budget 600
"""


def parser() -> Parser:
    parser = Parser("casan prove", __doc__, EXAMPLES).with_json()
    parser.add_argument("--base", metavar="REF", help="what the change starts from (default: the default branch)")
    parser.add_argument("--head", metavar="REF", help="the change (default: HEAD)")
    parser.add_argument("--uncommitted", action="store_true", help="take the working tree as the head")
    parser.add_argument(
        "--run",
        metavar="COMMAND",
        action="append",
        default=[],
        help="a test command that writes JUnit XML to {report} (default: `run` under [tests])",
    )
    parser.add_argument("--full", action="store_true", help="run the base even if no test changed, and reuse nothing")
    parser.add_argument("--deep", action="store_true", help="also list the changed hunks that no test notices")
    parser.add_argument(
        "--budget", metavar="SECONDS", type=positive, help=f"the time for --deep (default: {DEEP_SECONDS})"
    )
    return parser


def run(args: Namespace) -> int:
    deep_seconds = args.budget
    if args.deep and deep_seconds is None:
        deep_seconds = DEEP_SECONDS
    request = ProofRequest(
        base=args.base,
        head=args.head,
        uncommitted=args.uncommitted,
        commands=args.run,
        full=args.full,
        deep_seconds=deep_seconds,
        sign=True,
    )
    with Repo() as repo:
        proof = prove(repo, request, print_step)
    if args.json:
        print_json(proof.to_json())
    else:
        print_proof(proof)
    return proof.exit_code
