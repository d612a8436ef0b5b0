"""Print the version."""

from argparse import Namespace

from casan_git import __version__
from casan_git.cli.arguments import Parser
from casan_git.cli.render.terminal import print_json

EXAMPLES = """
casan version
"""


def parser() -> Parser:
    return Parser("casan version", __doc__, EXAMPLES).with_json()


def run(args: Namespace) -> int:
    if args.json:
        print_json({"exitCode": 0, "version": __version__})
    else:
        print(f"casan-git {__version__}")
    return 0
