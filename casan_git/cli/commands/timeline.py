"""List this working tree's snapshots, newest first. `casan revert` restores one."""

from argparse import Namespace

from casan_git.cli.arguments import Parser, positive
from casan_git.cli.render.terminal import print_json, print_table, printable, truncate
from casan_git.git.plain_folders import open_folder
from casan_git.model.omissions import describe_omissions, summarise_names
from casan_git.model.times import iso
from casan_git.review.timeline import TimelineEntry, read_timeline

EXAMPLES = """
casan timeline
casan timeline 5    the newest five
"""


def parser() -> Parser:
    parser = Parser("casan timeline", __doc__, EXAMPLES).with_json()
    parser.add_argument("count", metavar="N", nargs="?", type=positive, default=20, help="how many (default: 20)")
    return parser


def run(args: Namespace) -> int:
    with open_folder() as repo:
        moments = read_timeline(repo, args.count)
    if args.json:
        print_json({"exitCode": 0, "snapshots": list(map(_document, moments))})
    elif moments:
        print_table([("Snapshot", "Taken", "At", "Changed", "Turn", "Prompt"), *map(_row, moments)])
        _print_left_out(moments)
        newest = moments[0]
        if newest.ignored_files:
            print(f"Ignored files in {newest.snapshot.id[:10]}: {printable(summarise_names(newest.ignored_files))}")
    else:
        print("No snapshots yet. One is taken at each prompt that an agent gets.")
    return 0


def _print_left_out(moments: list[TimelineEntry]) -> None:
    """Print each list of omitted files once, for the newest snapshot that has it."""
    shown = []
    for moment in moments:
        if moment.left_out and moment.left_out not in shown:
            shown.append(moment.left_out)
            print(f"Not in {moment.snapshot.id[:10]}: {printable(describe_omissions(moment.left_out))}")


def _row(moment: TimelineEntry) -> tuple[str, ...]:
    snapshot = moment.snapshot
    changed = "" if moment.changed is None else str(moment.changed)
    return (
        snapshot.id[:10],
        iso(snapshot.time),
        snapshot.reason,
        changed,
        snapshot.turn[:8],
        truncate(moment.prompt, 60),
    )


def _document(moment: TimelineEntry) -> dict[str, object]:
    snapshot = moment.snapshot
    return {
        "id": snapshot.id,
        "tree": snapshot.tree,
        "time": iso(snapshot.time),
        "reason": snapshot.reason,
        "head": snapshot.head or None,
        "turn": snapshot.turn or None,
        "prompt": moment.prompt or None,
        "filesChanged": moment.changed,
        "partial": snapshot.folder is not None,
        "ignoredFiles": moment.ignored_files,
        "leftOut": [{"path": path, "reason": reason} for path, reason in sorted(moment.left_out.items())],
    }
