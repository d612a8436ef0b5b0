"""Read a shell call as runs of the tests, the build or a linter, and record them in its steps."""

import os
from collections.abc import Sequence

from casan_git.agent.context import HookContext
from casan_git.clients.messages import ToolResult
from casan_git.detect.runs.reader import CommandLine, ShellResult
from casan_git.evidence.trace_log import TraceLog
from casan_git.git.layout import find_layout
from casan_git.git.plain_folders import is_private
from casan_git.model.calls import ToolCall
from casan_git.model.decisions import Decision
from casan_git.model.runs import Run
from casan_git.model.trace import Step
from casan_git.turns.runs import runs_detail

_COMMITTED_TOO_SOON = (
    "casan: the tests failed in the call that made the commit, so the commit does not record that. "
    "Fix them, or run `git commit --amend --no-edit` to record the failure. Take back any claim that they pass."
)


def with_runs(
    context: HookContext, call: ToolCall, result: ToolResult, step: Step, turn_id: str
) -> tuple[Step, dict[str, str]]:
    """Returns the result's step with its runs and their tree, and what to add to its detail."""
    runs = _command_line(context, call).runs(ShellResult(result.outcome, result.output, result.is_unfinished))
    tree = None
    if any(run.is_in_place and run.outcome != "not_started" for run in runs):
        from casan_git.turns.tested_tree import snapshot_tested_tree

        tree = snapshot_tested_tree(context.repo(), context.policy, f"{runs[-1].kind} run, {runs[-1].outcome}", turn_id)
    flags = (*step.flags, *(run.flag for run in runs))
    return step._replace(flags=flags, tree=tree or ""), _detail(context, runs)


def runs_before_commit(context: HookContext, call: ToolCall) -> dict[str, str]:
    """For the call's detail. In `pytest && git commit`, the commit hook runs before the call's result is in."""
    return _detail(context, _command_line(context, call).runs_before_commit())


def judge_commit_after_tests(context: HookContext, call: ToolCall, decision: Decision) -> Decision:
    """For `pytest | tail && git commit`. The commit would be certified before casan could see the tests fail."""
    rule = context.policy.rules["G7"]
    if rule.off or rule.agent_severity != "FAIL" or not _command_line(context, call).commits_whatever_tests_say():
        return decision
    return Decision(
        "deny",
        rule="unseen-test-result",
        reason="This command commits even if its tests fail, and before casan can see their result.",
        alternative="Run the tests in one call and commit in the next, or join the two with `&&` and no pipe.",
        facts=decision.facts,
    )


def warn_of_late_failure(trace_log: TraceLog, result: Step) -> list[str]:
    """For a script that turns out to have run tests. A commit is judged on the trace up to it, which lacks this."""
    if not any(run.kind == "test" and run.outcome == "failed" and run.is_in_place for run in result.runs):
        return []
    for step in trace_log.read().steps:
        if step.kind == "commit" and step.call == result.call and step.outcome in ("PASS", "WARN"):
            return [_COMMITTED_TOO_SOON]
    return []


def _detail(context: HookContext, runs: Sequence[Run]) -> dict[str, str]:
    if not runs:
        return {}
    return runs_detail(runs, context.scanner.redact_for_trace)


def _command_line(context: HookContext, call: ToolCall) -> CommandLine:
    root = context.layout.root

    def is_own_folder(folder: str) -> bool:
        # The reader's form of a path on Windows is not the system's.
        if os.name == "nt":
            return True
        layout = find_layout(folder)
        if layout is None:
            return is_private(context.layout)
        return layout.root == root

    allowed = context.policy.rules["A8"].names("allow_commands")
    return CommandLine(call.command, os.path.realpath(call.cwd), root, allowed, is_own_folder)
