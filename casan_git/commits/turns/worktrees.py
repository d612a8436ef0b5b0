"""How each further working tree stood when a turn first worked in it. Clients make worktrees in mid-turn."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from casan_git.evidence.spool import Spool
from casan_git.model.errors import CasanError
from casan_git.model.files import read_file, write_file

if TYPE_CHECKING:
    from casan_git.git.repo import Repo
    from casan_git.policy.policy import Policy

_FILE = "worktrees"


class Baseline(NamedTuple):
    root: str
    time: float
    """Seconds since the epoch."""
    tree: str = ""
    """Empty if no snapshot could be taken."""
    head: str = ""


def baselines(spool: Spool) -> list[Baseline]:
    path = spool.path(_FILE)
    return [Baseline(*one) for one in json.loads(read_file(path))] if os.path.exists(path) else []


def enter(spool: Spool, root: str, repo: Callable[[], "Repo"], policy: Callable[[], "Policy"]) -> Baseline:
    """Hold the session's lock."""
    known = baselines(spool)
    if found := next((one for one in known if one.root == root), None):
        return found
    from casan_git.commits.snapshots import take_snapshot

    # Noted first, so that a snapshot which outlasts the hook is not begun again at every call. The stop reports it.
    new = Baseline(root, time.time())
    write_file(spool.path(_FILE), json.dumps([*known, new]).encode())
    with suppress(CasanError):
        snapshot = take_snapshot(repo(), policy(), "first call in this worktree", spool.id)
        new = Baseline(root, snapshot.time, snapshot.tree, snapshot.head)
        write_file(spool.path(_FILE), json.dumps([*known, new]).encode())
    return new
