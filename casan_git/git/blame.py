"""Which commit added each line of a file."""

import os
from typing import NamedTuple

from casan_git.git.repo import Repo
from casan_git.git.status import unquote_path


class LineOrigin(NamedTuple):
    commit: str
    path: str
    """The file's name in that commit."""
    number: int
    """The line's number in that commit."""
    text: str


def line_origins(repo: Repo, commit_id: str, path: str) -> list[LineOrigin]:
    """One for each line. `path` is relative to the root."""
    # Skipping a commit would make git guess, and a text filter would change the numbers.
    options = ("--porcelain", "--no-textconv", "--ignore-revs-file=")
    output = repo.run("-c", "core.quotePath=false", "blame", *options, commit_id, "--", path)
    origins = []
    paths: dict[str, str] = {}
    header: list[bytes] = []
    for line in output.split(b"\n"):
        if line.startswith(b"\t"):
            commit = header[0].decode()
            text = line[1:].decode(errors="replace").removesuffix("\r")
            origins.append(LineOrigin(commit, paths[commit], int(header[1]), text))
            header = []
        elif not header:
            header = line.split()
        elif line.startswith(b"filename "):
            paths[header[0].decode()] = unquote_path(os.fsdecode(line.removeprefix(b"filename ")))
    return origins
