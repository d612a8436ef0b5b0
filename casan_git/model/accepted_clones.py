"""Which clones this user has set up. The fact is kept under `CASAN_HOME`, since an archive can bring its own `.git`."""

import os

from casan_git.model.digests import quick_digest
from casan_git.model.files import read_file
from casan_git.model.locations import casan_home

ACCEPTED_PIN = "launch/version.lock"
"""In the clone's state: the release that `casan init` has accepted."""


def receipt_path(state: str) -> str:
    return casan_home("clones", quick_digest(os.fsencode(os.path.realpath(state)))[:32])


def receipt_for(state: str) -> bytes:
    """It differs for another clone that is later put in the same place."""
    return str(os.stat(os.path.join(state, ACCEPTED_PIN)).st_mtime_ns).encode()


def is_accepted_clone(state: str) -> bool:
    try:
        return read_file(receipt_path(state)) == receipt_for(state)
    except OSError:
        return False
