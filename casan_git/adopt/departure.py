"""Notice that the team has dropped casan, so that the hooks that are left in a clone can step aside.

Whoever works in the clone can move its refs and change its remotes. So only the server's word counts, and it is asked
at the URL that it had when the clone was set up.
"""

import os
import time
from enum import Enum, auto
from typing import TYPE_CHECKING

from casan_git.git import history, remotes
from casan_git.git.default_branch import default_tip
from casan_git.git.repo import Repo
from casan_git.model.files import read_file, write_file
from casan_git.model.locations import FALLBACK, POLICY_FOLDER
from casan_git.policy.files import PIN

if TYPE_CHECKING:
    from casan_git.adopt.journal import Journal

_PIN_PATH = f"{POLICY_FOLDER}/{PIN}"
_REMOTE = f"{FALLBACK}/remote"
_CONFIRMED = f"{FALLBACK}/dropped"
_LAST_REFUSAL = f"{FALLBACK}/not-dropped"
_ANSWER_SECONDS = 4
_RETRY_SECONDS = 60
_CONFIRMED_SECONDS = 3600
"""The team may adopt casan again."""


class Departure(Enum):
    NONE = auto()
    UNCONFIRMED = auto()
    """This clone's default branch has dropped casan, but the server has not said so."""
    CONFIRMED = auto()


def remember_remote(journal: "Journal", repo: Repo) -> None:
    for name in (_REMOTE, _CONFIRMED, _LAST_REFUSAL):
        journal.remove(repo.state(name), listed=False)
    remote = repo.config("casan.remote") or "origin"
    # Someone who sets casan up where there is no pin wants the hooks, whatever the team does.
    if os.path.exists(os.path.join(repo.work_tree(), _PIN_PATH)):
        url = remotes.fetch_url(repo, remote) if remotes.url_of(repo, remote) else ""
        journal.write(repo.state(_REMOTE), os.fsencode(url))


def find_departure(repo: Repo, may_remember: bool) -> Departure:
    """`may_remember` is for a client's hook. A git hook has the environment of whoever ran git, perhaps an agent."""
    if not os.path.exists(repo.state(_REMOTE)) or os.path.exists(os.path.join(repo.work_tree(), _PIN_PATH)):
        return Departure.NONE
    tip = default_tip(repo)
    if tip is None or _has_pin(repo, tip):
        return Departure.NONE
    if _is_recent(repo.state(_CONFIRMED), _CONFIRMED_SECONDS):
        return Departure.CONFIRMED
    if not history.last_edit(repo, tip, _PIN_PATH):
        return Departure.NONE
    if _was_just_refused(repo, tip):
        return Departure.UNCONFIRMED
    if not _has_server_dropped(repo):
        write_file(repo.state(_LAST_REFUSAL), tip.encode())
        return Departure.UNCONFIRMED
    if may_remember:
        write_file(repo.state(_CONFIRMED), b"")
    return Departure.CONFIRMED


def _has_pin(repo: Repo, commit: str) -> bool:
    return repo.objects.info(f"{commit}:{_PIN_PATH}") is not None


def _was_just_refused(repo: Repo, tip: str) -> bool:
    """A server that is out of reach must not slow every call."""
    path = repo.state(_LAST_REFUSAL)
    return _is_recent(path, _RETRY_SECONDS) and read_file(path) == tip.encode()


def _is_recent(path: str, seconds: int) -> bool:
    return os.path.exists(path) and abs(time.time() - os.path.getmtime(path)) < seconds


def _has_server_dropped(repo: Repo) -> bool:
    url = os.fsdecode(read_file(repo.state(_REMOTE)))
    if not url:
        return False
    tip = remotes.ask_default_tip(repo, url, _ANSWER_SECONDS)
    if tip is None or repo.objects.info(tip) is None:
        return False
    # The listing fails if an object is missing, which must not look like a missing pin.
    if repo.names("ls-tree", "-z", "--full-tree", tip, "--", _PIN_PATH):
        return False
    return bool(history.last_edit(repo, tip, _PIN_PATH))
