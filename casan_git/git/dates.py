"""When commits were made."""

from collections.abc import Iterator, Sequence

from casan_git.git.repo import Repo

_LAST_MOMENT = 253_402_300_799
"""The end of the year 9999. git takes dates that no calendar can show."""


def dated_commits(repo: Repo, revisions: Sequence[str], paths: Sequence[str] = ()) -> Iterator[tuple[str, int]]:
    """Ids with seconds since the epoch, newest first. `revisions` are as for `list_commits`."""
    with repo.stream("rev-list", "--timestamp", *revisions, "--", *paths) as lines:
        for line in lines:
            moment, commit = line.decode().split()
            yield commit, min(int(moment), _LAST_MOMENT)
