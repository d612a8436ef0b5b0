"""What the last blocked commit leaves behind: its message for the retry, and its findings for `casan waive`."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress

from casan_git.git.caller import message_encoding
from casan_git.git.repo import Repo
from casan_git.model.files import read_file, write_file
from casan_git.model.finding import Finding


def message_path(repo: Repo) -> str:
    return os.path.join(repo.git_dir, "CASAN_EDITMSG")


def keep_message(repo: Repo, message: str) -> str:
    """Returns where it is. git's own copy is overwritten by the next attempt."""
    path = message_path(repo)
    write_file(path, f"{message}\n".encode(message_encoding(repo), "replace"), 0o600)
    return path


def keep_findings(repo: Repo, findings: Sequence[Finding]) -> None:
    write_file(repo.state("blocked.json"), json.dumps([finding._asdict() for finding in findings]).encode(), 0o600)


def last_findings(repo: Repo) -> list[Finding]:
    # It only saves time: `casan waive` looks further if the file is missing or damaged.
    with suppress(FileNotFoundError, ValueError, TypeError):
        return [Finding(**fields) for fields in json.loads(read_file(repo.state("blocked.json")))]
    return []
