"""Read the evidence ref and the notes ref.

A record lies at `KIND/ab/cd/ID.json`. Both trees fan out twice, so a look-up or a write touches a few small trees
however many records there are.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from casan_git.evidence.bundles import MAX_BYTES
from casan_git.git.objects import TREE_MODE
from casan_git.git.refs import settled_refs
from casan_git.git.repo import Repo
from casan_git.git.trees import list_tree

EVIDENCE, NOTES = "refs/casan/evidence", "refs/notes/casan"


class Tips(NamedTuple):
    """Where a pair of refs stands. None is a ref that does not exist."""

    evidence: str | None = None
    notes: str | None = None


def local_tips(repo: Repo) -> Tips:
    refs = settled_refs(repo, EVIDENCE, NOTES)
    return Tips(refs.get(EVIDENCE), refs.get(NOTES))


def record_path(kind: str, record_id: str) -> str:
    return f"{kind}/{record_id[:2]}/{record_id[2:4]}/{record_id}.json"


def path_in_note(line: str) -> str:
    """Where the record lies that a line of a note stands for."""
    return record_path(line.partition(" ")[0], line.rpartition(" ")[2])


def note_path(commit: str) -> str:
    return f"{commit[:2]}/{commit[2:4]}/{commit[4:]}"


def noted_commit(path: str) -> str:
    """The commit whose note lies at `path`; empty for any other file, which git passes over too."""
    *folders, name = path.split("/")
    commit = "".join((*folders, name))
    is_id = len(commit) in (40, 64) and not commit.strip("0123456789abcdef")
    return commit if is_id and all(len(folder) == 2 for folder in folders) else ""


def note_lines(content: bytes) -> set[str]:
    return {line.strip() for line in content.decode(errors="replace").split("\n")} - {""}


class Store:
    """The evidence as it stood at `tips`; by default, this repository's own."""

    def __init__(self, repo: Repo, tips: Tips | None = None) -> None:
        self.repo = repo
        self.tips = local_tips(repo) if tips is None else tips
        self._finder = lru_cache(maxsize=1024)(repo.objects.finder)

    def bundle(self, path: str) -> bytes | None:
        folder = f"{self.tips.evidence}^{{tree}}" if self.tips.evidence else ""
        for name in path.split("/"):
            if (entry := self._finder(folder)(name)) is None:
                return None
            folder = entry.id
        return self.blob(folder)

    def paths(self, *kinds: str) -> dict[str, str]:
        """The blob id of every record, or of every record of these kinds, by path."""
        return list_tree(self.repo, self.tips.evidence, *kinds)

    def blob(self, blob_id: str) -> bytes:
        """What cannot be a record or a note, such as a huge file or a submodule, reads as nonsense, unloaded."""
        info = self.repo.objects.info(blob_id)
        return self.repo.objects.content(blob_id) if info and info.kind == "blob" and info.size <= MAX_BYTES else b"?"

    def note(self, commit: str) -> set[str]:
        return {line for _, blob in self.note_files(commit) for line in note_lines(self.blob(blob))}

    def note_files(self, commit: str) -> Iterator[tuple[str, str]]:
        """The path and blob of a commit's note, at whatever depth git or casan has put it."""
        folder, depth = (f"{self.tips.notes}^{{tree}}" if self.tips.notes else ""), 0
        while folder:
            find = self._finder(folder)
            if (note := find(commit[depth:])) and note.mode != TREE_MODE:
                yield "/".join([*(commit[at : at + 2] for at in range(0, depth, 2)), commit[depth:]]), note.id
            below = find(commit[depth : depth + 2])
            folder, depth = (below.id if below else ""), depth + 2

    def all_notes(self) -> dict[str, set[str]]:
        notes: dict[str, set[str]] = {}
        for path, blob in list_tree(self.repo, self.tips.notes).items():
            if commit := noted_commit(path):
                notes.setdefault(commit, set()).update(note_lines(self.blob(blob)))
        return notes
