"""After a tool has run: record the result, mask its secrets, and warn the agent of what was planted in it."""

import os

from casan_git.agent.context import HOLDS_CREDENTIAL, HookContext
from casan_git.agent.run_words import may_be_run
from casan_git.agent.screening import mask_secrets, note_exposure, screen_result
from casan_git.agent.session import PendingCall
from casan_git.agent.unhooked_output import screen_unhooked_output
from casan_git.clients.messages import ToolResult
from casan_git.clients.replies import HookDecision
from casan_git.clients.tools import with_text
from casan_git.evidence.trace_log import TraceLog
from casan_git.model import handover
from casan_git.model.calls import SECRET_MASK, ToolCall
from casan_git.model.files import write_file
from casan_git.model.trace import MASKED, SECRET, Step, runs_git
from casan_git.turns.running import note_ended, running_since

_MASKED = (
    f"casan: each secret in this output is shown as {SECRET_MASK}. The real value is still where it was. "
    "Edit around it, and never write the mask or a guess in its place. "
    "To use the value, hand it to a program through its variable or file, without printing it."
)


def run(context: HookContext) -> HookDecision:
    call = context.message.call
    result = context.message.result
    assert call and result
    if not context.owns_turn:
        return _mask_only(context, call, result)
    masked = _withhold_secrets(context, call, result)
    context.may_show_result = masked is None or result.replaceable is None
    warnings = screen_unhooked_output(context)
    pending = _take_pending(context, call)

    trace_log = context.trace_log
    if pending:
        # A result may arrive after the next prompt, and still belongs to the turn of its call.
        trace_log = TraceLog(context.layout.state, pending.turn_id)
        # A commit takes its lines from the call's watch, so that ends only afterwards.
        warnings += _stand_in_for_git_hooks(context, call, pending)
        _note_writes(context, call, result, pending)
        # A command that was sent to the background has yet to make its commit.
        may_still_commit = pending.commits and result.outcome == "unknown"
        if not may_still_commit:
            note_ended(context.layout.state, pending.turn_id, pending.step_number)

    flags = list(context.mode_flags)
    replacement = None
    if masked is not None and result.replaceable is not None:
        result = result._replace(output=masked)
        replacement = with_text(result.replaceable, masked)
        flags.append(MASKED)
        warnings.append(_MASKED)

    screened = screen_result(context, call, result)
    warnings += screened.warnings
    if SECRET in screened.flags and not context.client.can_hold_results:
        warnings += note_exposure(context, call, screened.text)
    step = Step("result", flags=(*flags, *screened.flags), tool=call.kind, outcome=result.outcome)
    detail = context.call_detail(call, output=masked or result.output)
    if pending:
        if pending.reads_credential and result.outcome != "failed":
            write_file(context.trace_log.path(HOLDS_CREDENTIAL), b"")
        step = step._replace(call=pending.step_number)
        if call.kind == "shell" and may_be_run(context.turn.test_words, pending.commands, result.output):
            from casan_git.agent.runs import warn_of_late_failure, with_runs

            step, runs_detail = with_runs(context, call, result, step, pending.turn_id)
            detail |= runs_detail
            if pending.commits:
                warnings += warn_of_late_failure(trace_log, step)
    if context.is_recording:
        trace_log.append(step, detail)
    if warnings:
        return HookDecision("warn", "\n".join(warnings), replacement)
    return HookDecision()


def _take_pending(context: HookContext, call: ToolCall) -> PendingCall | None:
    """It is left for the hook that records the result."""
    if not context.is_recording:
        return None
    with context.session.lock():
        return context.session.take_pending(call, context.message.call_id)


def _mask_only(context: HookContext, call: ToolCall, result: ToolResult) -> HookDecision:
    """The hook that records the turn has not reserved this result, and may be gone."""
    if context.origin.is_projects:
        return HookDecision()
    masked = _withhold_secrets(context, call, result)
    if masked is None or result.replaceable is None:
        return HookDecision()
    return HookDecision("warn", _MASKED, with_text(result.replaceable, masked))


def _withhold_secrets(context: HookContext, call: ToolCall, result: ToolResult) -> str | None:
    """Returns the masked output, and holds back a result that cannot be replaced.

    None if the output may be shown as it is, or if the client gives no way to keep it from the model.
    """
    can_withhold = result.replaceable is not None or context.client.can_hold_results
    if not context.enforces or not can_withhold:
        return None
    masked = mask_secrets(context, call, result.output)
    if masked is None:
        return None
    # That ends the turn, which a guess is not worth.
    if result.replaceable is None and masked.is_certain:
        from casan_git.agent.held_results import hold_result

        hold_result(context)
    return masked.text


def _note_writes(context: HookContext, call: ToolCall, result: ToolResult, pending: PendingCall) -> None:
    state = context.layout.state
    if pending.marks_before:
        from casan_git.turns.edits import note_unseen_writes

        note_unseen_writes(state)
    if call.kind != "read":
        from casan_git.turns.watching import end_watch

        # An edit fails if someone else has changed the file meanwhile.
        has_run = call.kind != "write" or result.outcome != "failed"
        end_watch(state, pending.turn_id, pending.step_number, has_run=has_run, goes_on=result.is_unfinished)


def _stand_in_for_git_hooks(context: HookContext, call: ToolCall, pending: PendingCall) -> list[str]:
    """Returns what the agent should know."""
    if not context.origin.is_accepted:
        return []
    pushes = any(runs_git(command, "push") for command in pending.commands)
    commits = pending.commits
    # In a clone without hooks, a person's commit in the meantime would look like a script's.
    if not commits and not context.client.runs_git_hooks:
        commits = handover.decide_once("script committed", lambda: _may_have_committed_in_script(context, pending))
    if not (pushes or commits) or not context.stands_in_for_git_hooks:
        return []
    from casan_git.agent.unhooked_git import complete_evidence, is_dry_run

    if is_dry_run(call.command):
        pushes = False
    # git's hooks would have inherited the variable that marks the client's commands.
    if context.client.marker_variables:
        os.environ[context.client.marker_variables[0]] = "1"
    return complete_evidence(context.repo(), call.command, pending, commits=commits, pushes=pushes)


def _may_have_committed_in_script(context: HookContext, pending: PendingCall) -> bool:
    """A person's commit in the meantime has run git's hooks, and is known by its verdict. Keyless ones come later."""
    since = running_since(context.layout.state, pending.turn_id, pending.step_number)
    if since is None or not context.layout.has_head_moved_since(since):
        return False
    from casan_git.evidence.signing import signs_in_public

    return not signs_in_public(context.repo(), context.policy)
