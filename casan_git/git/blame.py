"""Which commit added each line of a file."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from casan_git.git.repo import Repo
from casan_git.git.status import unquote_path

# Skipping a commit would make git guess, and a text filter would change the numbers.
_BLAME = ("-c", "core.quotePath=false", "blame", "--incremental", "--no-textconv", "--ignore-revs-file=")


class BlamedCommit(NamedTuple):
    id: str
    author: str
    """`Name <address>`."""
    time: int
    """When it was committed."""


class LineOrigins(NamedTuple):
    """Consecutive lines that one commit added."""

    commit: BlamedCommit
    path: str
    """The file's name in that commit."""
    original_first: int
    """The first line's number in that commit."""
    first: int
    line_count: int


def start_blame(repo: Repo, commit_id: str, path: str) -> None:
    """Let git work in the background, for a later `line_origins` of the whole file."""
    repo.start_ahead(*_BLAME, commit_id, "--", path)


def line_origins(repo: Repo, commit_id: str, path: str, options: Sequence[str] = ()) -> Iterator[LineOrigins]:
    """As git finds them, in no order. `path` is relative to the root."""
    commits: dict[str, BlamedCommit] = {}
    header: list[str] = []
    fields = {}
    with repo.stream(*_BLAME, *options, commit_id, "--", path) as output:
        for line in output:
            if not header:
                header = line.decode().split()
                continue
            name, _, value = line.removesuffix(b"\n").partition(b" ")
            fields[name] = value
            # This field ends an entry. Only a commit's first entry describes it.
            if name != b"filename":
                continue
            commit, original_first, first, count = header
            if commit not in commits:
                author = b"%s %s" % (fields[b"author"], fields[b"author-mail"])
                commits[commit] = BlamedCommit(commit, author.decode(errors="replace"), int(fields[b"committer-time"]))
            original_path = unquote_path(os.fsdecode(value))
            yield LineOrigins(commits[commit], original_path, int(original_first), int(first), int(count))
            header = []
