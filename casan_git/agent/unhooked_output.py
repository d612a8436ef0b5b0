"""Screen what a client showed its model of a running command. No hook fires for that, but the transcript has it."""

import json
import os
import time
from contextlib import suppress

from casan_git.agent.context import HookContext
from casan_git.model import handover
from casan_git.model.calls import ToolCall
from casan_git.model.files import read_file, write_file
from casan_git.model.trace import UNSCANNED, Step
from casan_git.turns.running import load_running

_OFFSET = "screened-offset"
"""A file in a turn's folder: how much of one transcript has been looked through."""
_MOST_BYTES_READ_AGAIN = 1 << 16
_USUAL_WAIT_SECONDS = 10
"""After this long, unless the agent asks otherwise, the client reports what a command has printed so far."""


def screen_unhooked_output(context: HookContext) -> list[str]:
    """Records a step if there was such output. Returns warnings for the agent."""
    if not context.client.unhooked_output_signs:
        return []
    offset_file = context.trace_log.path(f"{_OFFSET}-{os.path.basename(context.message.transcript)}")
    try:
        with context.session.lock():
            output = _take_new_output(context, offset_file)
    except OSError:
        _note_unseen_output(context)
        return []
    if not output:
        return []
    from casan_git.agent.screening import note_exposure, screen_output
    from casan_git.turns.certify import REREAD

    screened = screen_output(context, output)
    context.trace_log.append(Step("prompt", flags=(*context.mode_flags, REREAD, *screened.flags)))
    return screened.warnings + note_exposure(context, ToolCall("other", "", context.message.cwd), output)


def list_running_calls(context: HookContext) -> list[float]:
    """When each of the turn's shell calls began that has not ended."""
    running = load_running(context.layout.state)
    return [begun for call, begun in running.items() if call.turn == context.calls_turn.id]


def _read_offset(context: HookContext, offset_file: str) -> int:
    with suppress(FileNotFoundError):
        return int(read_file(offset_file))
    # A subagent has a transcript of its own.
    return 0 if context.message.is_from_subagent else context.turn.transcript_offset


def _take_new_output(context: HookContext, offset_file: str) -> str:
    offset = handover.decide_once("screened offset", lambda: _read_offset(context, offset_file))
    with open(context.message.transcript, "rb") as stream:
        stream.seek(offset)
        whole_lines, newline, _ = stream.read().rpartition(b"\n")

    outputs = []
    for line in whole_lines.split(b"\n"):
        if any(sign in line for sign in context.client.unhooked_output_signs):
            with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
                outputs.append(context.client.read_unhooked_output(json.loads(line)))
    if outputs or len(whole_lines) > _MOST_BYTES_READ_AGAIN:
        write_file(offset_file, str(offset + len(whole_lines + newline)).encode())
    return "\n".join(filter(None, outputs))


def _note_unseen_output(context: HookContext) -> None:
    """Without a transcript, a command that has run for long has shown output that nobody can screen."""
    marker = context.trace_log.path("unseen-output")
    has_waited = any(time.time() - begun > _USUAL_WAIT_SECONDS for begun in list_running_calls(context))
    if has_waited and not os.path.exists(marker):
        from casan_git.turns.certify import WITHHELD

        context.trace_log.append(Step("prompt", flags=(*context.mode_flags, WITHHELD, UNSCANNED)))
        write_file(marker, b"")
