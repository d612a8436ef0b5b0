"""Take casan out of this repository: what init wrote and nobody has edited.

Snapshots of your work and the evidence stay too, unless you give --purge, which first names what exists nowhere else.
Backups stay, and so do this machine's keys and runtimes, which other projects may use.
"""

from argparse import Namespace
from collections.abc import Sequence

from casan_git.adopt.purge_preview import purge_losses
from casan_git.adopt.uninstall import uninstall
from casan_git.adopt.user_hooks import folders_with_snapshots, uninstall_user
from casan_git.audit.vendored import PIN_PATH
from casan_git.cli.arguments import Parser
from casan_git.cli.render.adoption import print_lists
from casan_git.cli.render.terminal import print_json, printable
from casan_git.git.repo import Repo
from casan_git.model.errors import CasanError
from casan_git.model.prompts import confirm

EXAMPLES = """
casan uninstall                  keep the evidence and the snapshots
casan uninstall --purge          delete them too, but ask if that loses anything for good
casan uninstall --purge --yes
casan uninstall --user           take the hooks out of your own client settings
"""
_KEEP_OR_DELETE = (
    "To keep it, run `casan uninstall` without --purge. `casan revert ID` restores a snapshot, and `casan push` "
    "publishes records.\nTo delete it, run `casan uninstall --purge --yes`."
)
_KEEP_OR_DELETE_USERS = "To keep it, leave out --purge. To delete it, run `casan uninstall --user --purge --yes`."
_NEXT_STEP = "To remove it for the team too, commit this. A gate that is still required will want waivers for that."


def parser() -> Parser:
    parser = Parser("casan uninstall", __doc__, EXAMPLES).with_json()
    parser.add_argument("--user", action="store_true", help="undo `casan init --user`, and leave projects as they are")
    parser.add_argument("--purge", action="store_true", help="also delete this clone's evidence, traces and snapshots")
    parser.add_argument("--yes", action="store_true", help="with --purge, delete even what exists nowhere else")
    return parser


def run(args: Namespace) -> int:
    losses = []
    if args.user:
        if args.purge:
            losses = [f"the snapshots of {folder}" for folder in folders_with_snapshots()]
        _ask_before_losing(losses, args)
        removed, restored, kept = uninstall_user(args.purge)
    else:
        with Repo() as repo:
            if args.purge:
                losses = purge_losses(repo)
            _ask_before_losing(losses, args)
            removed, restored, kept = uninstall(repo, args.purge)
    if args.json:
        kept_documents = [kept_file._asdict() for kept_file in kept]
        print_json({"exitCode": 0, "removed": removed, "restored": restored, "kept": kept_documents})
        return 0
    if removed or restored:
        print("casan is removed. Restart any coding client that is open.")
    else:
        print("Nothing to remove.")
    kept_lines = [f"{path} ({reason})" for path, reason in kept]
    print_lists({"Removed": removed, "Restored": restored, "Kept": kept_lines, "Deleted for good": losses})
    if PIN_PATH in removed:
        print_lists({"Next": [_NEXT_STEP]})
    return 0


def _ask_before_losing(losses: Sequence[str], args: Namespace) -> None:
    if not losses or args.yes:
        return
    listing = "\n".join(f"  {printable(loss)}" for loss in losses)
    warning = f"--purge would delete what may exist nowhere else:\n{listing}"
    if not confirm(f"{warning}\nDelete it for good?", default=False):
        raise CasanError(f"Nothing was removed. {warning}", _KEEP_OR_DELETE_USERS if args.user else _KEEP_OR_DELETE)
