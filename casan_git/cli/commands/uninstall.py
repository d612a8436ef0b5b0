"""Take casan out of this repository: what init wrote and nobody has edited.

Backups stay, and so do this machine's keys and runtimes, which other projects may use.
"""

from argparse import Namespace

from casan_git.adopt.uninstall import uninstall
from casan_git.audit.vendored import PIN_PATH
from casan_git.cli.arguments import Parser
from casan_git.cli.render.adoption import print_lists
from casan_git.cli.render.terminal import print_json
from casan_git.git.repo import Repo

EXAMPLES = """
casan uninstall    keep the evidence
casan uninstall --purge
"""
_COMMIT = "To remove it for the team too, commit this. A gate that is still required will want waivers for that."


def parser() -> Parser:
    parser = Parser("casan uninstall", __doc__, EXAMPLES).with_json()
    parser.add_argument("--purge", action="store_true", help="also delete this clone's evidence, published or not")
    return parser


def run(args: Namespace) -> int:
    with Repo() as repo:
        removed, restored, kept = uninstall(repo, args.purge)
    if args.json:
        print_json({"exitCode": 0, "removed": removed, "restored": restored, "kept": [one._asdict() for one in kept]})
        return 0
    print("casan is removed. Restart any coding client that is open." if removed or restored else "Nothing to remove.")
    print_lists({"Removed": removed, "Restored": restored, "Kept": [f"{path} ({reason})" for path, reason in kept]})
    if PIN_PATH in removed:
        print_lists({"Next": [_COMMIT]})
    return 0
