"""Start the private repository from what the real one has stored, so that a first snapshot need not read every file.

Git's index already says which files are unchanged, and their blobs are already compressed. Both are copied, never
shared. A blob counts only if it must be the file's very bytes.
"""

import os
import shutil
from collections.abc import Callable, Iterable, Mapping

from casan_git.git.repo import Repo

_WORTHWHILE = 16 << 10
"""The size of an index of about 200 files."""
_WHOLE_AND_PLAIN = (
    *("-c", "core.splitIndex=false", "-c", "index.sparse=false", "-c", "core.untrackedCache=false"),
    *("-c", f"core.hooksPath={os.devnull}"),
)
# A change of line endings always alters the size. These need not.
_UNFILTERED = ":(attr:!filter !ident !working-tree-encoding)"


def seed(repo: Repo, shadow: Repo, index: str, look: Callable[[str], os.stat_result | None]) -> dict[str, int]:
    """Write the private `index`, with those tracked files that `look` admits. Returns their modes."""
    source, draft = os.path.join(repo.git_dir, "index"), index + ".draft"
    if not os.path.exists(source) or os.path.getsize(source) < _WORTHWHILE:
        return {}
    # git tells by an index's own time which of its entries are too fresh to trust.
    shutil.copy2(source, draft)

    def on_draft(*args: str, stdin: bytes = b"") -> list[str]:
        return repo.names(*_WHOLE_AND_PLAIN, *args, stdin=stdin, env={"GIT_INDEX_FILE": draft})

    entries = (line.split("\t", 1) for line in on_draft("ls-files", "-z", "-v", "--stage", "--", _UNFILTERED))
    # Any other tag marks a conflict, or a file whose changes git is told to overlook.
    blobs = {path: facts.split()[2] for facts, path in entries if facts.startswith("H 100")}
    lent = _lending(repo)
    sizes = _sizes(shadow, blobs.values(), lent)
    seen = {path: info.st_mode for path in blobs if (info := look(path)) and 0 < info.st_size == sizes.get(blobs[path])}
    _copy(shadow, {blobs[path] for path in seen}, lent)
    # From the end, git has the fewest entries to move up.
    others = b"".join(os.fsencode(path) + b"\0" for path in reversed(on_draft("ls-files", "-z")) if path not in seen)
    on_draft("update-index", "--force-remove", "-z", "--stdin", stdin=others)
    on_draft("update-index", "--no-split-index", "--clear-resolve-undo", "--force-write-index")
    os.replace(draft, index)
    return seen


def _lending(repo: Repo) -> dict[str, str]:
    """For one command. Read from this side, a partial clone never asks its remote for a blob."""
    folder = os.path.join(repo.common_dir, "objects").replace("\\", "\\\\").replace('"', '\\"')
    return {"GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{folder}"'}


def _sizes(shadow: Repo, blobs: Iterable[str], env: Mapping[str, str]) -> dict[str, int]:
    """Of those that exist."""
    said = shadow.run("cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)", stdin=_lines(blobs), env=env)
    return {blob: int(size) for blob, size in map(str.split, said.decode().splitlines()) if size.isdigit()}


def _copy(shadow: Repo, blobs: set[str], lent: Mapping[str, str]) -> None:
    """Another working tree may have brought most of them."""
    held = shadow.text("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)").split()
    if lacking := blobs.difference(held):
        pack = os.path.join(shadow.git_dir, "objects", "pack", "pack")
        shadow.run(
            "pack-objects", "--quiet", "--window=0", "--delta-base-offset", pack, stdin=_lines(lacking), env=lent
        )


def _lines(blobs: Iterable[str]) -> bytes:
    return "".join(blob + "\n" for blob in blobs).encode()
