"""Know a subagent of an editor by the call that started it, since its own messages name no parent.

One editor sends the subagent's task as a prompt of the parent's session. Another gives it a session without a prompt.
"""

import json
import os

from casan_git.agent.session import SESSIONS, OpenTurn, Session
from casan_git.clients.messages import HookMessage
from casan_git.evidence.trace_log import TraceLog
from casan_git.git.layout import RepoLayout
from casan_git.model.calls import ToolCall
from casan_git.model.files import read_file, write_file
from casan_git.model.finding import digest


def note_delegation(message: HookMessage, layout: RepoLayout, trace_log: TraceLog, call: ToolCall) -> None:
    task = str(json.loads(call.arguments).get("prompt"))
    write_file(_task_mark(trace_log, task), b"")
    write_file(_last_delegator_file(message, layout), message.session.encode())


def was_delegated(trace_log: TraceLog, prompt: str) -> bool:
    """Whether the prompt is a task that this turn gave to a subagent."""
    return os.path.exists(_task_mark(trace_log, prompt))


def delegating_turn(message: HookMessage, layout: RepoLayout, is_accepted: bool) -> OpenTurn | None:
    """The turn of this client that last started a subagent here, while it is open."""
    path = _last_delegator_file(message, layout)
    if not os.path.exists(path):
        return None
    parent_session = Session(layout.state, message._replace(session=read_file(path).decode()), is_accepted)
    turn = parent_session.load_turn()
    if turn is None:
        return None
    trace_log = TraceLog(layout.state, turn.id)
    if trace_log.exists and trace_log.read().state == "open":
        return turn
    return None


def _task_mark(trace_log: TraceLog, task: str) -> str:
    return trace_log.path(f"delegated-{digest(task.strip())}")


def _last_delegator_file(message: HookMessage, layout: RepoLayout) -> str:
    return os.path.join(layout.state, SESSIONS, f"delegator-{digest(message.client, layout.root)}")
