"""Have a call judged once, although the client runs the project's hook for it, the user's and an administrator's.

A turn is recorded by the hook that opened it. That hook reserves each call as it begins on it. Another hook stands back
only once it has seen that very call reserved, so a hook that is missing, switched off or broken silences nothing.
"""

import os
import time
from contextlib import suppress

from casan_git.agent.context import HookContext
from casan_git.clients.client import Stage
from casan_git.model.accepted_clones import ACCEPTED_PIN
from casan_git.model.digests import quick_digest
from casan_git.model.files import read_file

_FOLDER = "reservations"
"""In a session's folder, once a hook from outside the project has been called in it."""
_UNACCEPTED_FOLDER = "unaccepted-reservations"
"""For the hooks that have not accepted the project's policy. They and the project's never stand back for each other."""
_MISSED = "missed"
"""Among the reservations: one did not come, so none is waited for again. casan 0.1.0 makes none."""
_PATIENCE_SECONDS = 2
_POLL_SECONDS = 0.002
_VALID_SECONDS = 120


def is_left_to_other_hook(context: HookContext, stage: Stage, raw: bytes) -> bool:
    """`raw` is the client's message, which is the same for each of its hooks."""
    folder = context.session.path(_FOLDER if context.origin.is_accepted else _UNACCEPTED_FOLDER)
    has_folder = os.path.isdir(folder)
    if not has_folder:
        if context.origin.is_projects:
            return False
        os.makedirs(folder, exist_ok=True)
    if stage == "prompt":
        _remove_old_reservations(folder)
    reservation = os.path.join(folder, quick_digest(stage.encode() + raw)[:32])

    turn = context.existing_turn()
    if turn is not None and turn.via != context.origin.via:
        # A hook that ran before there was a folder has left no reservation.
        return has_folder and context.origin.is_beside_recorder(turn) and _await_reservation(reservation, stage)
    is_first_prompt = turn is None and stage == "prompt"
    if is_first_prompt and _prefers_pinned_runtime(context) and _await_reservation(reservation, stage):
        return True
    with open(reservation, "wb"):
        return False


def _prefers_pinned_runtime(context: HookContext) -> bool:
    """A session is the project's to record, if its hooks run, and run another release than this."""
    if context.origin.is_projects or not context.origin.is_accepted:
        return False
    from casan_git.policy.cache import code_digest

    # This release may be unable to read the policy of a newer one.
    return code_digest() not in read_file(os.path.join(context.layout.state, ACCEPTED_PIN))


def _await_reservation(reservation: str, stage: Stage) -> bool:
    missed = os.path.join(os.path.dirname(reservation), _MISSED)
    # A client gives the last hook of a session only a moment.
    if stage == "end" or os.path.exists(missed):
        return _is_reserved(reservation)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not _is_reserved(reservation):
        if time.monotonic() > deadline:
            with open(missed, "wb"):
                return False
        time.sleep(_POLL_SECONDS)
    return True


def _is_reserved(reservation: str) -> bool:
    try:
        return abs(time.time() - os.path.getmtime(reservation)) < _VALID_SECONDS
    except FileNotFoundError:
        return False


def _remove_old_reservations(folder: str) -> None:
    for entry in list(os.scandir(folder)):
        if entry.name != _MISSED and not _is_reserved(entry.path):
            with suppress(FileNotFoundError):
                os.unlink(entry.path)
