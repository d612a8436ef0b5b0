"""Keep a conversation from the model for as long as it holds a result that could not be masked.

Ending the turn holds the result back only once: the client sends the whole conversation with the next prompt.
"""

import json
import os
import time
from contextlib import suppress
from typing import NamedTuple

from casan_git.agent.context import HookContext
from casan_git.model.digests import quick_digest
from casan_git.model.files import read_file, write_file
from casan_git.model.times import DAY

RELEASE_WORDS = "send anyway"
WAYS_OUT = (
    "Use /clear, or /rewind to before that call and restore the conversation. "
    f'To let the model see it, begin a prompt with "{RELEASE_WORDS}".'
)

_FOLDER = "held-conversations"
_KEPT_SECONDS = 90 * DAY


class _Hold(NamedTuple):
    call_id: str
    session: str
    subagent: str
    """Empty if the call is in the session's own conversation."""
    forks: list[str]
    """Sessions that were forked since, from a conversation that the client does not name."""


def hold_conversation(context: HookContext) -> None:
    """For the call that this message reports."""
    message = context.message
    _save(context, _Hold(message.call_id, message.session, message.subagent, forks=[]))


def note_fork(context: HookContext) -> None:
    for hold in _load_holds(context):
        _save(context, hold._replace(forks=[*hold.forks, context.message.session]))


def is_held(context: HookContext) -> bool:
    return bool(_find_live_holds(context))


def names_held_subagent(context: HookContext, arguments: str) -> bool:
    return any(hold.subagent and hold.subagent in arguments for hold in _load_holds(context))


def release(context: HookContext) -> None:
    for hold in _find_live_holds(context):
        with suppress(FileNotFoundError):
            os.unlink(_path_of(context, hold))


def _find_live_holds(context: HookContext) -> list[_Hold]:
    holds = _list_possible_holds(context)
    if not holds:
        return []
    transcript = b""
    with suppress(OSError):
        transcript = read_file(context.message.transcript)
    is_live = {}
    if any(hold.call_id.encode(errors="replace") in transcript for hold in holds):
        is_live = dict(context.client.read_live_calls(transcript))

    session = context.message.session
    # The client writes its transcript late, or not at all.
    is_unwritten = b'"uuid"' not in transcript
    live_holds = []
    for hold in holds:
        may_have_call = hold.session == session or (is_unwritten and session in hold.forks)
        if is_live.get(hold.call_id, may_have_call):
            live_holds.append(hold)
    if not live_holds and not is_unwritten:
        # A conversation cannot regain a call, so its later prompts are spared the reading of the transcript.
        context.session.add_absent_calls([(context.message.transcript, hold.call_id) for hold in holds])
    return live_holds


def _list_possible_holds(context: HookContext) -> list[_Hold]:
    holds = [hold for hold in _load_holds(context) if not hold.subagent]
    if not holds:
        return []
    absent_calls = context.session.list_absent_calls()
    return [hold for hold in holds if (context.message.transcript, hold.call_id) not in absent_calls]


def _load_holds(context: HookContext) -> list[_Hold]:
    folder = os.path.join(context.layout.state, _FOLDER)
    if not os.path.isdir(folder):
        return []
    holds = []
    for entry in list(os.scandir(folder)):
        with suppress(FileNotFoundError):
            if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                os.unlink(entry.path)
            elif entry.name.endswith(".json"):
                holds.append(_Hold(**json.loads(read_file(entry.path))))
    return holds


def _save(context: HookContext, hold: _Hold) -> None:
    write_file(_path_of(context, hold), json.dumps(hold._asdict()).encode())


def _path_of(context: HookContext, hold: _Hold) -> str:
    name = quick_digest(hold.call_id.encode(errors="replace"))[:32]
    return os.path.join(context.layout.state, _FOLDER, f"{name}.json")
