"""Say what this machine lacks to build images and run guests, and how to install it."""

from argparse import Namespace
from collections.abc import Sequence

from casan_git.cli.arguments import Parser
from casan_git.cli.lab.options import lab_parser
from casan_git.cli.render.terminal import print_json, print_table
from casan_git.lab.backends.images import image_for
from casan_git.lab.backends.interface import Need, backend
from casan_git.lab.library import committed_library
from casan_git.lab.resolve import default_backend
from casan_git.model.errors import EXIT_FAIL, EXIT_PASS

EXAMPLES = """
casan lab doctor
casan lab doctor --backend lima
"""


def parser() -> Parser:
    return lab_parser("doctor", __doc__, EXAMPLES)


def run(args: Namespace) -> int:
    name = args.backend or default_backend(committed_library(None))
    image = Need("a guest image", bool(image_for(name, ())), f"casan lab image build --backend {name}")
    return print_needs([*backend(name).needs(), image], args.json, ("run",) if image.met else ("run", "build"))


def print_needs(needs: Sequence[Need], as_json: bool, vital: Sequence[str]) -> int:
    """`vital`: the purposes for which an unmet need is a failure."""
    rows = [
        ("PASS", need.what, "") if need.met else ("FAIL" if need.purpose in vital else "WARN", need.what, need.fix)
        for need in needs
    ]
    code = EXIT_FAIL if any(row[0] == "FAIL" for row in rows) else EXIT_PASS
    if as_json:
        print_json(
            {"exitCode": code, "checks": [dict(zip(("status", "what", "fix"), row, strict=True)) for row in rows]}
        )
    else:
        print_table(rows)
    return code
