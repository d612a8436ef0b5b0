"""Drop snapshots, or take one file or folder out of all of them, and erase the content from the disk.

Use it to free space, or when a snapshot holds a secret. The working tree and git's own history stay as they are.
"""

import os
import sys
from argparse import Namespace

from casan_git.cli.arguments import Parser
from casan_git.cli.render.terminal import counted, print_json, printable
from casan_git.git.plain_folders import open_folder
from casan_git.git.repo import Repo
from casan_git.model.errors import CasanError, UsageError
from casan_git.model.omissions import summarise_names
from casan_git.model.prompts import confirm
from casan_git.turns.edits import forget_histories, holds_text
from casan_git.turns.snapshot_cleanup import Forgotten, forget_path, forget_snapshots, snapshots_holding
from casan_git.turns.snapshots import Snapshot, bytes_used, find_snapshot, only_copies

EXAMPLES = """
casan forget --path secrets.json    take one file out of every snapshot
casan forget 3fa9c1d2    drop one snapshot
casan forget --all --yes
"""


def parser() -> Parser:
    parser = Parser("casan forget", __doc__, EXAMPLES).with_json()
    parser.add_argument("snapshots", metavar="SNAPSHOT", nargs="*", help="ids from `casan timeline`")
    parser.add_argument("--all", action="store_true", help="every snapshot, of every working tree")
    parser.add_argument("--path", metavar="PATH", help="a file or folder to take out of every snapshot")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask")
    return parser


def run(args: Namespace) -> int:
    selectors = [bool(args.snapshots), args.all, args.path is not None]
    if selectors.count(True) != 1:
        raise UsageError("casan forget takes snapshots, --all or --path, and only one.", "See `casan forget --help`.")
    with open_folder() as repo:
        if args.path is None:
            forgotten = _forget_snapshots(repo, args)
        else:
            forgotten = _forget_path(repo, args)
        store_bytes = bytes_used(repo)
    if args.json:
        print_json(
            {
                "exitCode": 0,
                "snapshots": forgotten.snapshots,
                "sameContent": forgotten.same_content,
                "bytesUsed": store_bytes,
            }
        )
    else:
        _print_result(forgotten, args.path, store_bytes)
    return 0


def _print_result(forgotten: Forgotten, path: str | None, store_bytes: int) -> None:
    snapshots = counted(len(forgotten.snapshots), "snapshot")
    if path is None:
        print(f"Dropped {snapshots}.")
    else:
        print(f"Took {printable(path)} out of {snapshots}.")
        if os.path.lexists(path):
            print("It is still in the working tree, so the next snapshot may copy it again.")
    if forgotten.same_content:
        print(f"Snapshots still hold the same content as {printable(summarise_names(forgotten.same_content))}.")
    print(f"Snapshots now take {store_bytes / (1 << 20):,.1f} MB.")


def _forget_snapshots(repo: Repo, args: Namespace) -> Forgotten:
    if args.all:
        _require_confirmation(args, "Drop every snapshot?", only_copies(repo))
        forget_histories(repo.state(), "")
        return forget_snapshots(repo, None)
    chosen = [find_snapshot(repo, name) for name in args.snapshots]
    _require_confirmation(args, f"Drop {counted(len(chosen), 'snapshot')}?", chosen)
    return forget_snapshots(repo, {snapshot.id for snapshot in chosen})


def _forget_path(repo: Repo, args: Namespace) -> Forgotten:
    path = _path_in_work_tree(repo, args.path)
    snapshots = snapshots_holding(repo, path)
    if not snapshots and not holds_text(repo.state(), path):
        raise CasanError(f"No snapshot holds {path!r}.", "Give one file or folder, without wildcards.")
    _require_confirmation(args, f"Take {printable(path)} out of {counted(len(snapshots), 'snapshot')}?", snapshots)
    forget_histories(repo.state(), path)
    return forget_path(repo, path)


def _path_in_work_tree(repo: Repo, given: str) -> str:
    # Only the folder is resolved, because the file itself may be a link.
    folder, name = os.path.split(os.path.abspath(given))
    absolute = os.path.join(os.path.realpath(folder), name)
    path = os.path.relpath(absolute, repo.work_tree()).replace(os.sep, "/")
    first_part, _, _ = path.partition("/")
    if first_part in (os.curdir, os.pardir):
        raise UsageError(f"{given!r} is not inside this working tree.", "Name a file or folder, or give --all.")
    return path


def _require_confirmation(args: Namespace, question: str, snapshots: list[Snapshot]) -> None:
    if args.yes:
        return
    at_stake = [snapshot.id[:10] for snapshot in snapshots if snapshot.may_be_only_copy]
    if at_stake:
        print(
            f"The only copy of deleted or reverted work may be in {summarise_names(at_stake)}.",
            file=sys.stderr,
            flush=True,
        )
    if not confirm(question):
        raise CasanError("Nothing was dropped.", "Answer yes in a terminal, or give --yes.")
