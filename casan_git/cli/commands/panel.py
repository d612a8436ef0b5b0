"""Browse the evidence: read-only on loopback, or with --output as a static site of the published evidence."""

import sys
from argparse import Namespace
from contextlib import suppress

from casan_git.cli.arguments import Parser, positive
from casan_git.cli.render.terminal import colour_status, counted, print_json, printable, progress, wrap_to_terminal
from casan_git.git.repo import Repo
from casan_git.model.errors import EXIT_PASS
from casan_git.review.fetching import NOT_FETCHED, fetch_evidence
from casan_git.review.panel.server import PanelServer
from casan_git.review.panel.site import write_site
from casan_git.review.panel.view import PanelScope, PanelView, PublicRepo

EXAMPLES = """
casan panel
casan panel --base origin/main --output site
"""


def parser() -> Parser:
    parser = Parser("casan panel", __doc__, EXAMPLES).with_json()
    destination = parser.add_mutually_exclusive_group()
    destination.add_argument("--port", type=int, default=0, help="the port to listen on (default: a free one)")
    destination.add_argument("--output", metavar="DIR", help="write a static site there, and serve nothing")
    parser.add_argument("--head", metavar="REF", help="whose history to show (default: HEAD)")
    parser.add_argument("--base", metavar="REF", help="show only what is added to REF, and trust only REF's signers")
    parser.add_argument(
        "-n", "--limit", metavar="N", type=positive, default=100, help="how many commits and runs (default: 100)"
    )
    parser.add_argument("--no-fetch", action="store_true", help="do not fetch the evidence first")
    return parser


def run(args: Namespace) -> int:
    if args.output == "":
        parser().error("--output needs a folder")
    scope = PanelScope(args.head or "HEAD", args.base, args.limit)
    with Repo() as repo, progress("record", "Reading"):
        if args.head:
            # This refuses a name that is no commit.
            repo.commit_id(args.head)
        policy = PanelView(repo, scope).policy
        is_up_to_date = args.no_fetch or fetch_evidence(repo, policy)
    scope = scope._replace(fetched=is_up_to_date)
    if args.output:
        return _write_static_site(scope, args.output, args.json)
    return _serve(scope, args.port, args.json)


def _write_static_site(scope: PanelScope, folder: str, as_json: bool) -> int:
    with PublicRepo() as repo, progress("page", "Writing") as show_progress:
        pages, problems, code, advice = write_site(PanelView(repo, scope), folder, show_progress)
    if as_json:
        document = {"exitCode": code, "folder": folder, "pages": pages, "fetched": scope.fetched}
        print_json({**document, "problems": problems, "advice": advice})
        return code
    for problem in problems:
        print(f"{colour_status('FAIL')}  {printable(problem)}")
    if not scope.fetched:
        print(NOT_FETCHED)
    if advice:
        print(wrap_to_terminal(advice, 0))
    print(f"Wrote {counted(pages, 'page')} to {printable(folder)}. Open index.html there.")
    return code


def _serve(scope: PanelScope, port: int, as_json: bool) -> int:
    with PanelServer(".", scope, port) as panel, suppress(KeyboardInterrupt):
        if as_json:
            print_json({"exitCode": EXIT_PASS, "url": panel.url})
        else:
            print(f"The panel is at {panel.url}\nThat address shows this clone's prompts too. Ctrl-C stops it.")
        sys.stdout.flush()
        panel.serve_forever()
    return EXIT_PASS
