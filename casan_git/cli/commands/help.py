"""List the commands, or explain one."""

from argparse import Namespace

from casan_git.cli.arguments import Parser
from casan_git.cli.commands import GROUPS, run_command
from casan_git.cli.render.help import overview

EXAMPLES = """
casan help audit
casan help lab run
"""


def parser() -> Parser:
    parser = Parser("casan help", __doc__, EXAMPLES)
    parser.add_argument("words", metavar="COMMAND", nargs="*", help="the one to explain")
    return parser


def run(args: Namespace) -> int:
    if args.words:
        return run_command(args.words[0], [*args.words[1:2], "--help"] if args.words[0] == "lab" else ["--help"])
    print(overview(GROUPS))
    return 0
