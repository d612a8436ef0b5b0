"""What a working tree holds that no commit does. A `folder` is where git runs, as with `git -C`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from casan_git.git.repo import Repo

UNTRACKED, IGNORED = "??", "!!"


class Status(NamedTuple):
    state: str
    """git's two letters."""
    path: str


def statuses(
    repo: "Repo", pathspecs: Sequence[str] = (), *, folder: str = ".", untracked: bool = True, ignored: bool = False
) -> list[Status]:
    options = ["--porcelain", "-z", "--no-renames", f"--untracked-files={'all' if untracked else 'no'}"]
    if ignored:
        options.append("--ignored=matching")
    entries = repo.names("--no-optional-locks", "-C", folder, "status", *options, "--", *pathspecs)
    return [Status(entry[:2], entry[3:].rstrip("/")) for entry in entries]


def tracked(repo: "Repo", pathspecs: Sequence[str], *, folder: str = ".", must_match: bool = False) -> list[str]:
    options = ["--error-unmatch"] if must_match else []
    return repo.names("-C", folder, "ls-files", "-z", *options, "--", *pathspecs)


def cleanable(repo: "Repo", options: Sequence[str], pathspecs: Sequence[str], *, folder: str) -> list[str]:
    """What `git clean` would remove. A folder ends in a slash."""
    said = repo.text("-C", folder, "-c", "core.quotePath=false", "clean", "--dry-run", *options, "--", *pathspecs)
    return [line.removeprefix("Would remove ") for line in said.splitlines()]
