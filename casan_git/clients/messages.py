"""What a client sends to a hook: its JSON as it arrives, and the one message into which every client's is read."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from casan_git.model.calls import ToolCall

Outcome = Literal["ok", "failed", "unknown"]
"""Unknown where the client hides a command's exit code, or the command is still running."""

Withheld = Literal["file", "search", "outside", "other"]
"""What a client showed to its model and kept from the hooks.

A file's text; the lines that a search found; text from the web or another server; or anything else.
"""

FieldName = Literal[
    "session_id",
    "cwd",
    "prompt",
    "tool_name",
    "tool_input",
    "tool_use_id",
    "tool_response",
    "error",
    "transcript_path",
    "stop_hook_active",
    "last_assistant_message",
    "agent_id",
    "parent_agent_id",
]
"""The fields of a message that a client may have its own names for."""


class Payload:
    """The JSON object that a hook receives. `tool_name` also finds `toolName`, since one client spells it both ways."""

    def __init__(self, document: Mapping[str, Any]) -> None:
        self._fields = {_normalize(name): value for name, value in document.items()}

    def with_common_names(self, names: Mapping[str, FieldName]) -> "Payload":
        """A copy in which each of a client's own fields is also found under its common name."""
        fields = dict(self._fields)
        for own_name, common_name in names.items():
            if self.has(own_name):
                fields[_normalize(common_name)] = self.get(own_name)
        return Payload(fields)

    def has(self, name: str) -> bool:
        return _normalize(name) in self._fields

    def get(self, *names: str, default: object = None) -> Any:
        """The value of the first of these fields that is present."""
        for name in map(_normalize, names):
            if name in self._fields:
                return self._fields[name]
        return default

    def text(self, name: str) -> str:
        """Empty unless the field is a string."""
        value = self.get(name)
        return value if isinstance(value, str) else ""


def _normalize(name: str) -> str:
    return name.replace("_", "").lower()


class ToolResult(NamedTuple):
    outcome: Outcome
    output: str
    withheld: Withheld | None = None
    """What the model was shown that `output` lacks."""
    is_unfinished: bool = False
    """The command is still running, or was stopped."""
    replaceable: object = None
    """The JSON value that `output` was read from, if the client lets the hook replace it."""


class HookMessage(NamedTuple):
    client: str
    """The client that really sent it."""
    via: str
    """The client whose settings hold the hook. Some clients also run the hooks in another's settings."""
    session: str
    parent_session: str
    """The session that started this one, where a subagent has a session of its own."""
    is_from_subagent: bool
    cwd: str
    """Where the agent works. For a file tool that is where its files are, which may be another worktree."""
    transcript: str
    prompt: str
    is_repeated_stop: bool
    """A stop that follows a refused one."""
    is_aborted: bool
    """A stop that the user or an error forced."""
    is_premature_end: bool
    """The session ends, though subagents work on. Without a terminal, Copilot CLI does so at each stop."""
    attachments: tuple[str, ...] = ()
    """The files that are sent along with a prompt."""
    tokens: tuple[int, int] | None = None
    """In and out, where a stop reports them."""
    last_message: str | None = None
    """The agent's closing text, where a stop holds it."""
    answered_calls: tuple[str, ...] = ()
    """The ids of the calls whose results are about to be sent to the model."""
    model: str = ""
    subagent: str = ""
    """Its id, where the client lets the agent resume a subagent."""
    is_session_start: bool = False
    is_fork: bool = False
    """The session that starts is a copy of another."""
    call: ToolCall | None = None
    call_id: str = ""
    result: ToolResult | None = None
