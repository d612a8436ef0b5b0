"""Look at agents' turns.

trace   a turn's steps and its seven checks. Exit code: 0 certified; 2 not; 3 its chain is broken.
verify  whether each enabled client routes its prompts and tool calls through casan. Exit code 2 if one does not.
"""

from argparse import Namespace
from collections.abc import Sequence

from casan_git.agent.routing import Route, check_routes
from casan_git.cli.arguments import Parser
from casan_git.cli.render.terminal import print_json, print_table
from casan_git.cli.render.turns import print_turn, turn_document
from casan_git.git.plain_folders import open_folder
from casan_git.model.errors import EXIT_FAIL, EXIT_PASS
from casan_git.review.turns import review_turn

EXAMPLES = """
casan prompt trace         the newest turn
casan prompt trace HEAD    the turn that made the last commit
casan prompt verify
"""


def parser() -> Parser:
    parser = Parser("casan prompt", __doc__, EXAMPLES).with_json()
    parser.add_argument(
        "action", choices=("trace", "verify"), nargs="?", default="trace", help="what to do (default: trace)"
    )
    parser.add_argument("id", metavar="ID", nargs="?", help="a turn, or a commit that names one (default: the newest)")
    return parser


def run(args: Namespace) -> int:
    if args.action == "verify" and args.id:
        parser().error("verify takes no ID")
    with open_folder() as repo:
        if args.action == "verify":
            return _report_routes(check_routes(repo), args.json)
        reviewed = review_turn(repo, args.id)
    if args.json:
        print_json(turn_document(reviewed))
    else:
        print_turn(reviewed)
    return reviewed.exit_code


def _report_routes(client_routes: Sequence[Route], as_json: bool) -> int:
    has_failure = any(route.status == "FAIL" for route in client_routes)
    exit_code = EXIT_FAIL if has_failure else EXIT_PASS
    if as_json:
        verdict = "FAIL" if has_failure else "PASS"
        clients = [route._asdict() for route in client_routes]
        print_json({"exitCode": exit_code, "verdict": verdict, "clients": clients})
    else:
        print_table([(route.status, route.client, route.detail) for route in client_routes])
    return exit_code
