"""Blame a few lines in each of many old versions of a file, without walking the whole history each time."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from casan_git.git.blame import BlamedCommit, LineOrigins, line_origins
from casan_git.git.repo import Repo
from casan_git.model.digests import quick_digest
from casan_git.model.files import read_file, write_file

BLAMES = "blames"
_MOST_RANGES = 200
_FIRST_WITH_SHORTCUTS = 2
_LIST_EDITS = ("--parents", "--no-merges", "--no-follow", "--no-renames", "--no-show-signature", "--diff-filter=M")


class PartialBlamer:
    """A line's origin never changes, so the answers are kept in the clone's private folder."""

    def __init__(self, repo: Repo, tips: Sequence[str]) -> None:
        """The versions lie in the history of `tips`."""
        self._repo = repo
        self._tips = tips
        self._is_shallow = bool(repo.shallow_commits())
        self._counts = Counter[str]()
        self._shortcuts: dict[str, list[str]] = {}

    def line_origins(self, commit_id: str, path: str, ranges: Sequence[range]) -> list[LineOrigins]:
        options = [f"-L{lines.start},{lines.stop - 1}" for lines in ranges]
        if len(options) > _MOST_RANGES:
            options = []
        if self._is_shallow:
            return list(line_origins(self._repo, commit_id, path, options))

        file = self._file_for(commit_id, path, *options)
        with suppress(OSError, ValueError, TypeError, LookupError):
            stored = json.loads(read_file(file))
            return [LineOrigins(**{**run, "commit": BlamedCommit(**run["commit"])}) for run in stored]
        origins = list(line_origins(self._repo, commit_id, path, [*options, *self._shortcut_options(path)]))
        stored = [{**run._asdict(), "commit": run.commit._asdict()} for run in origins]
        with suppress(OSError):
            write_file(file, json.dumps(stored).encode())
        return origins

    def _shortcut_options(self, path: str) -> list[str]:
        """Tell git to go from each edit of the file straight to the one before. That costs as much as one blame."""
        self._counts[path] += 1
        if self._counts[path] == _FIRST_WITH_SHORTCUTS:
            command = ("--literal-pathspecs", "log", *_LIST_EDITS, "--format=%H %P", "-s", "--stdin", "--", path)
            edits = self._repo.run(*command, stdin="\n".join(self._tips).encode()).splitlines()
            file = self._file_for("shortcuts", path)
            with suppress(OSError):
                write_file(file, b"".join(line + b"\n" for line in edits if line.count(b" ") == 1))
                self._shortcuts[path] = ["-S", file]
        return self._shortcuts.get(path, [])

    def _file_for(self, *key: str) -> str:
        return self._repo.state(BLAMES, quick_digest(os.fsencode("\0".join(key)))[:32])
