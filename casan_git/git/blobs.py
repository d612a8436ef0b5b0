"""Blobs as text, whatever git or its attributes take them for."""

from collections.abc import Sequence
from typing import NamedTuple

from casan_git.git.repo import Repo
from casan_git.model.change import SUBMODULE, Version
from casan_git.model.finding import BINARY, TOO_LARGE

SAMPLE = 8000
_WORTH_SAMPLING = 1 << 20
_CONTROLS = bytes([*range(8), *range(14, 27), *range(28, 32)])


def decode(data: bytes) -> str | None:
    """The text of UTF-8, UTF-16 or UTF-32 content, or None for binary content. A stray NUL hides nothing."""
    if data.find(0, 0, SAMPLE) < 0:
        return data.decode(errors="replace")
    from json import detect_encoding

    # UTF-16 has a byte order mark, or a NUL in about every other byte.
    halves = (data[:SAMPLE:2], data[1:SAMPLE:2])
    wide = data.startswith((b"\xff\xfe", b"\xfe\xff")) or any(half.count(0) * 2 > len(half) for half in halves)
    encoding = detect_encoding(data) if wide else "utf-8"
    # No character takes more than four bytes.
    sample = data[: 4 * SAMPLE + 4].decode(encoding, "replace")[:SAMPLE]
    narrow = sample.encode("ascii", "ignore")
    legible = len(sample) - sample.count("\ufffd") - len(narrow) + len(narrow.translate(None, _CONTROLS))
    return data.decode(encoding, "replace").replace("\0", "") if legible >= 0.9 * len(sample) - 1 and legible else None


class Blobs(NamedTuple):
    repo: Repo
    limit: int
    """The size in bytes past which a file is not read."""

    def load(self, name: str) -> tuple[str, str]:
        """A blob's text and an empty string, or an empty string and why it was not read."""
        info = self.repo.objects.info(name)
        if info and info.size > min(_WORTH_SAMPLING, self.limit):
            if decode(self._start_of(info.id)) is None:
                return "", BINARY
            if info.size > self.limit:
                return "", TOO_LARGE
        text = decode(self.repo.objects.content(name))
        return ("", BINARY) if text is None else (text, "")

    def text(self, version: Version) -> str:
        return "" if version.mode == SUBMODULE else self.load(version.id)[0]

    def _start_of(self, blob_id: str) -> bytes:
        with self.repo.spawn("cat-file", "blob", blob_id) as process:
            assert process.stdout
            start = process.stdout.read(SAMPLE)
            process.kill()
        return start


class GitTree(NamedTuple):
    """A commit's tree, or with an empty `commit` the index."""

    blobs: Blobs
    commit: str = ""

    def read(self, path: str) -> str | None:
        # git dies on a relative path that leaves the repository.
        if path.startswith(("./", "../")):
            return None
        info = self.blobs.repo.objects.info(f"{self.commit or ':0'}:{path}")
        return self.blobs.load(info.id)[0].removeprefix("\ufeff") if info and info.kind == "blob" else None

    def paths(self, folder: str) -> Sequence[str]:
        listing = ("ls-tree", "-r", "--name-only", "-z", self.commit) if self.commit else ("ls-files", "-z")
        return self.blobs.repo.names("--literal-pathspecs", *listing, "--", *([folder + "/"] if folder else []))
