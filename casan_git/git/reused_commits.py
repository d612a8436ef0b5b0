"""The earlier commits whose changes a new commit may hold: those that it amends, picks, squashes or redoes."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from casan_git.git.repo import Repo
from casan_git.model.change import Commit
from casan_git.model.files import read_file

_MOST_COMMITS = 200
_MOST_NAMESAKES = 5
_RECENT_MOVES = 10
_REFLOG_TAIL_BYTES = 8000
_PICKING_COMMANDS = ("pick", "p", "reword", "r", "edit", "e", "squash", "s", "fixup", "f")


class ReusedCommits(NamedTuple):
    ids: Sequence[str] = ()
    """Newest first."""
    is_complete: bool = True
    """False if the commit holds changes from somewhere that git does not name."""
    is_replay: bool = False
    """A rebase or a cherry-pick is making it."""


class _HeadMove(NamedTuple):
    old: str
    new: str
    action: str


def find_reused_commits(repo: Repo, commit: Commit) -> ReusedCommits:
    """From within a hook of the commit. For an ordinary commit this starts no program."""
    picked = _picked_commits(repo)
    squashed = _commits_listed(_read_state(repo, "SQUASH_MSG") + commit.message)
    moves = _recent_moves(repo)
    tips = [move.old for move in moves if move.action.startswith("reset")]
    if commit.id:
        tips += [move.old for move in moves if move.new == commit.id]
    elif head := repo.resolve("HEAD"):
        tips.append(head)
    tips = [tip for tip in tips if tip not in commit.parents and tip.strip("0")]

    named = [*picked, *squashed]
    present = [commit_id for commit_id in map(repo.resolve, named) if commit_id]
    undone = []
    if tips:
        options = ("--ignore-missing", "--topo-order", f"--max-count={_MOST_COMMITS + 1}")
        undone = repo.text("rev-list", *options, *tips, "--not", *commit.parents, "--").split()
    ids = [commit_id for commit_id in dict.fromkeys([*present, *undone]) if commit_id != commit.id]

    # `cherry-pick --no-commit` leaves only a message behind, and of several commits only the last one's.
    has_unnamed_source = not named and len(commit.parents) < 2 and _is_picking_without_commit(repo)
    if has_unnamed_source:
        ids = list(dict.fromkeys([*_commits_with_subject(repo, _read_state(repo, "MERGE_MSG"), commit.parents), *ids]))
    is_complete = len(present) == len(named) and len(ids) <= _MOST_COMMITS and not has_unnamed_source
    return ReusedCommits(ids[:_MOST_COMMITS], is_complete, is_replay=bool(picked))


def _picked_commits(repo: Repo) -> list[str]:
    picked = _read_state(repo, "CHERRY_PICK_HEAD").split() + _read_state(repo, "rebase-apply/original-commit").split()
    for line in reversed(_read_state(repo, "rebase-merge/done").splitlines()):
        # Such as `pick ID subject`, or `fixup -C ID subject`.
        words = [word for word in line.split() if not word.startswith("-")]
        if len(words) > 1 and words[0] in _PICKING_COMMANDS:
            picked.append(words[1])
        if words and not line.startswith("#"):
            break
    return picked


def _commits_listed(message: str) -> list[str]:
    """`git merge --squash` lists its commits as `git log` does."""
    if "Squashed commit of the following:" not in message:
        return []
    names = [line.removeprefix("commit ").strip() for line in message.split("\n") if line.startswith("commit ")]
    return [name for name in names if len(name) in (40, 64) and name.isalnum()]


def _is_picking_without_commit(repo: Repo) -> bool:
    return bool(_read_state(repo, "MERGE_MSG")) and not _read_state(repo, "REVERT_HEAD")


def _commits_with_subject(repo: Repo, message: str, excluded: Sequence[str]) -> list[str]:
    subject = message.partition("\n")[0].replace("\0", "")
    if not subject:
        return []
    options = ("--fixed-strings", f"--grep={subject}", f"--max-count={_MOST_NAMESAKES}", "--branches", "--remotes")
    return repo.text("rev-list", *options, "--not", *excluded, "--").split()


def _read_state(repo: Repo, name: str) -> str:
    try:
        return read_file(os.path.join(repo.git_dir, name)).decode(errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        if name.endswith("_HEAD") and _has_reftable(repo):
            return repo.resolve(name) or ""
        return ""


def _has_reftable(repo: Repo) -> bool:
    return os.path.isdir(os.path.join(repo.git_dir, "reftable"))


def _recent_moves(repo: Repo) -> list[_HeadMove]:
    if _has_reftable(repo):
        return _moves_from_git(repo)
    try:
        with open(os.path.join(repo.git_dir, "logs", "HEAD"), "rb") as reflog:
            start = max(reflog.seek(0, os.SEEK_END) - _REFLOG_TAIL_BYTES, 0)
            reflog.seek(start)
            lines = reflog.read().decode(errors="replace").split("\n")[:-1]
    except FileNotFoundError:
        return []
    if start:
        del lines[:1]
    moves = []
    for line in lines[-_RECENT_MOVES:]:
        header, _, action = line.partition("\t")
        ids = header.split(" ")[:2]
        if len(ids) == 2 and ids[0] != ids[1] and all(map(str.isalnum, ids)):
            moves.append(_HeadMove(ids[0], ids[1], action))
    return moves


def _moves_from_git(repo: Repo) -> list[_HeadMove]:
    options = ("--walk-reflogs", "--no-show-signature", f"--max-count={_RECENT_MOVES + 1}", "--format=%H %gs")
    lines = repo.call("log", *options, "HEAD", "--").stdout.decode(errors="replace").splitlines()
    moves = []
    for index, line in enumerate(lines[:-1]):
        new, _, action = line.partition(" ")
        old = lines[index + 1].partition(" ")[0]
        if old != new:
            moves.append(_HeadMove(old, new, action))
    return moves
