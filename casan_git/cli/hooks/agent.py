"""The hook that coding clients call. Most of them run the tool if it crashes, hangs or prints anything stray."""

import _thread
import faulthandler
import os
import sys
from contextlib import redirect_stdout
from typing import TextIO

from casan_git.agent.context import HookContext
from casan_git.agent.lifecycle import HookCall
from casan_git.clients import CLIENTS
from casan_git.clients.client import PROJECT, TIMEOUT_SECONDS, HookLevel
from casan_git.clients.payloads import MAX_BYTES
from casan_git.clients.replies import HookDecision, HookOutput
from casan_git.git.layout import find_layout
from casan_git.model import handover
from casan_git.model.errors import CasanError, UsageError
from casan_git.model.locations import FALLBACK, POLICY_FOLDER

_SHARE_OF_TIMEOUT = 2 / 3
_LEVEL_OPTIONS: dict[str, HookLevel] = {"--user": "user", "--managed": "managed"}


def agent(arguments: list[str]) -> int:
    call = _parse_arguments(arguments)
    stdout = sys.stdout
    seconds = TIMEOUT_SECONDS[call.stage] * _SHARE_OF_TIMEOUT
    seconds_left = max(seconds - handover.current.seconds_lost, 0)

    # A second thread answers if this one overruns. Windows has no alarm signal, and `threading` is slow to import.
    working = _thread.allocate_lock()
    right_to_answer = _thread.allocate_lock()

    def answer_on_timeout() -> None:
        has_finished = working.acquire(timeout=seconds_left)
        if not has_finished and right_to_answer.acquire(blocking=False):
            output = call.answer_failure(CasanError(f"It took longer than {seconds:.0f} seconds."), is_stuck=True)
            _print_output(output, stdout)
            # Unwinding would wait for a git that hangs.
            handover.current.exit(output.code)

    # A parser's C code keeps that thread waiting. This ends the process regardless, and the settings' command denies.
    faulthandler.dump_traceback_later(seconds_left + seconds * 0.2, exit=True, file=2)
    try:
        with working, redirect_stdout(sys.stderr):
            _thread.start_new_thread(answer_on_timeout, ())
            output = _answer(call)
            right_to_answer.acquire()
    finally:
        faulthandler.cancel_dump_traceback_later()
    _print_output(output, stdout)
    return output.code


def answer_unjudged(arguments: list[str], notice: str) -> int:
    """Let the client go on as if there were no hook. The user sees the notice at each prompt."""
    stage = _parse_arguments(arguments).stage
    client_name, event = arguments
    sys.stdin.buffer.read(MAX_BYTES)
    decision = HookDecision("notify", notice) if stage == "prompt" else HookDecision()
    output = CLIENTS[client_name].reply(event, stage, decision)
    _print_output(output, sys.stdout)
    return output.code


def _parse_arguments(arguments: list[str]) -> HookCall:
    level = PROJECT
    if arguments and arguments[-1] in _LEVEL_OPTIONS:
        level = _LEVEL_OPTIONS[arguments[-1]]
        arguments = arguments[:-1]
    if len(arguments) != 2 or arguments[0] not in CLIENTS:
        raise UsageError("casan hook agent takes a client and an event.", f"The clients are: {', '.join(CLIENTS)}.")
    client_name, event = arguments
    events = CLIENTS[client_name].events
    if event not in events:
        raise UsageError(f"casan hook agent: {event!r} is not an event.", f"Use one of: {', '.join(events)}.")
    return HookCall(client_name, event, level)


def _answer(call: HookCall) -> HookOutput:
    try:
        if call.stage == "prompt" and call.level == PROJECT:
            _ensure_fallback()
        return call.answer(sys.stdin.buffer.read(MAX_BYTES + 1), _check_git_hooks)
    except Exception as error:  # noqa: BLE001
        from casan_git.cli.render.errors import redact_error_text, to_casan_error

        explanation = to_casan_error(error)
        return call.answer_failure(CasanError(redact_error_text(explanation.cause), redact_error_text(explanation.fix)))


def _ensure_fallback() -> None:
    """In this turn, the agent may switch to a branch that lacks casan."""
    if not os.path.exists(os.path.join(POLICY_FOLDER, "casan-hook.py")):
        return
    layout = find_layout(".")
    if layout is not None and not os.path.exists(os.path.join(layout.state, FALLBACK, "hook")):
        from casan_git.adopt.hooks.launcher import add_fallback

        add_fallback(layout.root)


def _check_git_hooks(context: HookContext) -> str | None:
    if not context.origin.is_accepted:
        return None
    from casan_git.adopt.hooks.displacement import check_hooks

    return check_hooks(context.layout, context.repo)


def _print_output(output: HookOutput, stdout: TextIO) -> None:
    if output.stderr:
        from casan_git.cli.render.terminal import printable

        lines = [printable(line) for line in output.stderr.split("\n")]
        print("\n".join(lines), file=sys.stderr, flush=True)
    if output.stdout:
        print(output.stdout, file=stdout, flush=True)
