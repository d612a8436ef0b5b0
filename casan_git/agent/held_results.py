"""Marks for the results that hold a secret, and that the client did not let casan replace.

The folder exists only while it has a mark: the client's command for the "send" stage starts casan only then.
"""

import os
import time
from collections.abc import Iterable
from contextlib import suppress

from casan_git.agent.context import HookContext
from casan_git.agent.held_conversations import hold_conversation
from casan_git.model import handover
from casan_git.model.digests import quick_digest
from casan_git.model.files import locked, write_file
from casan_git.model.times import DAY

_FOLDER = "held-results"
_LOCK = "held-results.lock"


def hold_result(context: HookContext) -> None:
    """For the call that this message reports."""
    state = context.layout.state
    with locked(os.path.join(state, _LOCK)):
        write_file(os.path.join(state, _FOLDER, _mark_name(context.message.call_id)), b"")
    hold_conversation(context)


def take_held(state: str, call_ids: Iterable[str]) -> bool:
    """Whether the result of one of these calls is held. Removes their marks, and those that no session came for."""
    folder = os.path.join(state, _FOLDER)
    wanted = set(map(_mark_name, call_ids))
    is_held = handover.decide_once("held", lambda: any(os.path.exists(os.path.join(folder, name)) for name in wanted))
    with locked(os.path.join(state, _LOCK)), suppress(FileNotFoundError):
        for mark in list(os.scandir(folder)):
            if mark.name in wanted or time.time() - mark.stat().st_mtime > DAY:
                os.unlink(mark.path)
        if not os.listdir(folder):
            os.rmdir(folder)
    return is_held


def _mark_name(call_id: str) -> str:
    return quick_digest(call_id.encode(errors="replace"))[:32]
