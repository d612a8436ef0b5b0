"""Keep backups out of commits, without touching the project's `.gitignore`."""

import os
from collections.abc import Iterable

from casan_git.adopt.journal import BACKUP, Journal, read_if_there
from casan_git.git.index import ignored
from casan_git.git.repo import Repo

_LINE = f"*{BACKUP}\n".encode()


def ignore(repo: Repo, journal: Journal) -> None:
    content = read_if_there(_exclude(repo)) or b""
    if journal.backed_up and _LINE not in content:
        journal.write(_exclude(repo), _LINE + content)


def stop_ignoring(repo: Repo, journal: Journal, edited: Iterable[str]) -> None:
    """Unless that would offer for a commit the copy of a file that the project keeps out of git."""
    private = ignored(repo, (name for name in edited if os.path.lexists(os.path.join(journal.root, name + BACKUP))))
    # A longer ending shows whether the project's own patterns cover the backup.
    if len(ignored(repo, (f"{name}{BACKUP}2" for name in private))) < len(private):
        return
    content = read_if_there(_exclude(repo)) or b""
    if content == _LINE:
        journal.remove(_exclude(repo))
    elif content.startswith(_LINE):
        journal.write(_exclude(repo), content.removeprefix(_LINE))


def _exclude(repo: Repo) -> str:
    return os.path.realpath(os.path.join(repo.common_dir, "info", "exclude"))
