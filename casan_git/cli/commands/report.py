"""Say who made a range's commits and lines, what was proved, approved and waived, and what is unknown.

Only intact records of the signers that HEAD's policy trusts are counted. Nothing is audited again.
Exit code: 0 it was made; 2 the evidence could not be fetched; 3 tampered evidence.
"""

import sys
from argparse import Namespace

from casan_git.cli.arguments import Parser
from casan_git.cli.render.report import print_report, report_markdown
from casan_git.cli.render.terminal import print_json, progress
from casan_git.git.repo import Repo
from casan_git.review.report.agent_trace import agent_trace_document
from casan_git.review.report.build import attribute_range, report_of
from casan_git.review.report.document import report_document

EXAMPLES = """
casan report v1.0..v1.1
casan report v1.0.. --format markdown > provenance.md
casan report v1.0..v1.1 --format agent-trace > trace.json
"""
_FORMATS = ("text", "markdown", "json", "agent-trace")


def parser() -> Parser:
    parser = Parser("casan report", __doc__, EXAMPLES).with_format(_FORMATS)
    parser.add_argument("range", metavar="RANGE", help="such as v1.0..v1.1; one revision stands for all its history")
    parser.add_argument("--no-fetch", action="store_true", help="use only the evidence that this clone has")
    return parser


def run(args: Namespace) -> int:
    trace = None
    with Repo() as repo, progress("commit", "Reading"):
        attributed = attribute_range(repo, args.range, fetch=not args.no_fetch)
        report = report_of(repo, attributed)
        if args.format == "agent-trace":
            trace = agent_trace_document(repo, attributed)

    if trace:
        print_json(trace)
        if report.exit_code:
            print("Some evidence is altered or was not fetched. The text report says more.", file=sys.stderr)
    elif args.format == "json":
        print_json(report_document(report))
    elif args.format == "markdown":
        sys.stdout.write(report_markdown(report))
    else:
        print_report(report)
    return report.exit_code
