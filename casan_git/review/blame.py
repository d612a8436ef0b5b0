"""`casan blame`: a file's lines with their makers, under HEAD's policy."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from casan_git.detect.redact import redact
from casan_git.git.blame import start_blame
from casan_git.git.repo import Repo
from casan_git.model.errors import EXIT_PASS, EXIT_TAMPERED, UsageError
from casan_git.model.makers import Maker
from casan_git.policy.active import head_policy
from casan_git.policy.policy import Policy
from casan_git.review.attribution import BlamedLine, read_blame
from casan_git.review.documents import Document, maker_document
from casan_git.review.fetching import fetch_once


@dataclass(frozen=True)
class BlameResult:
    path: str
    commit: str
    lines: Sequence[BlamedLine]
    tampered: Sequence[str]
    """The commits whose verdicts were tampered with. Their lines are unknown."""
    policy: Policy
    is_fetched: bool
    """False if the evidence has never been fetched, and its remote did not answer now."""

    @property
    def exit_code(self) -> int:
        if self.tampered:
            return EXIT_TAMPERED
        return EXIT_PASS

    def shown_maker(self, maker: Maker) -> Maker:
        """A bot's name is its commit's own text."""
        if not maker.bot:
            return maker
        return maker._replace(bot=redact(maker.bot, self.policy.scanner))

    def to_json(self) -> Document:
        """It holds none of the file's text."""
        documents = {}
        lines = []
        for line in self.lines:
            if line.maker not in documents:
                documents[line.maker] = maker_document(self.shown_maker(line.maker))
            lines.append({"line": line.number, "commit": line.commit, **documents[line.maker]})
        return {
            "exitCode": self.exit_code,
            "path": self.path,
            "commit": self.commit,
            "fetched": self.is_fetched,
            "tampered": list(self.tampered),
            "lines": lines,
        }


def blame(repo: Repo, file: str, revision: str = "HEAD", folder: str = ".", *, may_fetch: bool = True) -> BlameResult:
    """`file` is relative to `folder`. A clone that has never fetched the evidence tries now."""
    path = _path_from_root(repo, folder, file)
    commit_id = repo.commit_id(revision)
    start_blame(repo, commit_id, path)
    policy = head_policy(repo)
    is_fetched = not policy.files or not may_fetch or fetch_once(repo, policy)
    lines, tampered = read_blame(repo, commit_id, path, policy)
    return BlameResult(path, commit_id, lines, tampered, policy, is_fetched)


def _path_from_root(repo: Repo, folder: str, file: str) -> str:
    if repo.root is None:
        return os.path.normpath(file).replace(os.sep, "/")
    # Only the folder is resolved, because the file itself may be a link.
    parent, name = os.path.split(os.path.abspath(os.path.join(folder, file)))
    path = os.path.relpath(os.path.join(os.path.realpath(parent), name), repo.root).replace(os.sep, "/")
    if path.partition("/")[0] == os.pardir:
        raise UsageError(f"{file!r} is not inside this repository.", "Name one of its committed files.")
    return path
