"""Take one hook call from its payload to its answer. Whatever goes wrong, the client gets an answer that it obeys."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache

from casan_git.agent.context import HookContext
from casan_git.agent.liveness import note_call
from casan_git.agent.mode import is_drifted
from casan_git.agent.reservations import is_left_to_other_hook
from casan_git.agent.session import OpenTurn
from casan_git.clients import CLIENTS
from casan_git.clients.client import PROJECT, Client, HookLevel, Stage
from casan_git.clients.payloads import read_message
from casan_git.clients.replies import HookDecision, HookOutput
from casan_git.clients.tools import with_text
from casan_git.evidence.trace_log import TraceLog
from casan_git.git.layout import RepoLayout, find_layout
from casan_git.git.plain_folders import find_own_repository, layout_for_work
from casan_git.model.errors import CasanError, NotARepositoryError
from casan_git.model.locations import POLICY_FOLDER, casan_home

_WAYS_OUT: Mapping[HookLevel, str] = {
    "project": "Tell the user to run `casan doctor` in a terminal; `casan uninstall` there removes these hooks.",
    "user": "Tell the user to run `casan doctor` in a terminal; `casan uninstall --user` removes these hooks.",
    "managed": "Tell the user to run `casan doctor` in a terminal, or to ask their administrator.",
}
_LONGEST_PLAIN_WORD = 16


class HookCall:
    def __init__(self, via: str, event: str, level: HookLevel = PROJECT) -> None:
        """`via` is the client whose settings hold the hook."""
        self.level = level
        self._way_out = _WAYS_OUT[level]
        self._via = via
        self._event = event
        self.stage = CLIENTS[via].events[event]
        # Until the message says who really sent it.
        self._client = CLIENTS[via]
        self._context: HookContext | None = None

    def answer(self, raw: bytes, check_clone: Callable[[HookContext], str | None]) -> HookOutput:
        """`check_clone` runs between turns, and returns a notice for the user if it has one."""
        message = read_message(self._via, self._event, self.stage, raw)
        self._client = CLIENTS[message.client]
        if self.level == PROJECT:
            layout = _find_project(self._client, message.cwd)
            note_call(layout.state, message.client, self.stage)
        else:
            layout = _find_workplace(self._client, message.cwd)
            note_call(casan_home(self.level), message.client, self.stage)
        self._context = HookContext(message, layout, self.level)
        try:
            if is_left_to_other_hook(self._context, self.stage, raw):
                return self._client.reply(self._event, self.stage, HookDecision())
            decision = _run_stage(self.stage, self._context)
            if self.stage in ("prompt", "stop") and decision == HookDecision():
                notice = check_clone(self._context)
                if notice:
                    decision = HookDecision("notify", notice)
        finally:
            self._context.close()
        return self._client.reply(self._event, self.stage, decision)

    def answer_failure(self, error: CasanError, is_stuck: bool = False) -> HookOutput:
        """A call that was not judged is denied, and a result that was not checked is withheld. The trace shows the gap.

        When `is_stuck`, this process may hold any lock, and git may be what hangs.
        """
        cause = f"{error.cause} {error.fix}".strip()
        if self.stage == "before" and self._enforces(is_stuck):
            text = f"casan could not check this call, so it is denied. {cause} {self._way_out}"
            decision = HookDecision("block", text)
        else:
            decision = HookDecision("notify", f"casan's {self.stage} hook failed. {cause} Run `casan doctor`.")
            self._note_gap()
            if self._has_unchecked_result() and self._enforces(is_stuck):
                decision = self._withhold_result(decision)
        return self._client.reply(self._event, self.stage, decision)

    def _has_unchecked_result(self) -> bool:
        return self.stage == "after" and self._context is not None and not self._context.may_show_result

    def _withhold_result(self, notice: HookDecision) -> HookDecision:
        """A result that casan could not search for secrets stays from the model, as far as the client allows."""
        assert self._context and self._context.message.result
        result = self._context.message.result
        if result.replaceable is not None:
            # A plain word may be the name of a state, without which a client would ignore the replacement.
            lines = [line if _is_plain_word(line) else "" for line in result.output.split("\n")]
            text = f"{notice.text} The tool has run, but its output is withheld unchecked. {self._way_out}"
            return HookDecision("warn", text, with_text(result.replaceable, "\n".join(lines)))
        if self._client.can_hold_results:
            from casan_git.agent.held_results import hold_result

            with suppress(OSError):
                hold_result(self._context)
        return notice

    def _enforces(self, is_stuck: bool) -> bool:
        if is_drifted():
            return False
        # Unless observe mode can be shown, the answer is to enforce.
        with suppress(Exception):
            turn = self._existing_turn()
            if turn:
                return turn.enforcing
            if not is_stuck and self.level == PROJECT:
                from casan_git.git.repo import Repo
                from casan_git.policy.active import head_policy

                with Repo() as repo:
                    return head_policy(repo).config.enforcing
        return True

    def _note_gap(self) -> None:
        # The trace itself may be what failed. The user is told either way.
        with suppress(OSError):
            turn = self._existing_turn()
            if self._context and turn:
                TraceLog(self._context.layout.state, turn.id).note_gap()

    def _existing_turn(self) -> OpenTurn | None:
        if self._context is None:
            return None
        return self._context.existing_turn()


def _is_plain_word(line: str) -> bool:
    return len(line) <= _LONGEST_PLAIN_WORD and line.islower() and line.replace("_", "").isalpha()


def _run_stage(stage: Stage, context: HookContext) -> HookDecision:
    """The registry of stages. Each is imported only when its event arrives."""
    match stage:
        case "prompt":
            from casan_git.agent.stages.prompt import run
        case "before":
            from casan_git.agent.stages.before import run
        case "after":
            from casan_git.agent.stages.after import run
        case "send":
            from casan_git.agent.stages.send import run
        case "reuse":
            from casan_git.agent.stages.reuse import run
        case "stop":
            from casan_git.agent.stages.stop import run
        case "end":
            from casan_git.agent.stages.end import run
    return run(context)


def _find_workplace(client: Client, agents_folder: str) -> RepoLayout:
    """For a hook that is no project's: where the client was started, or the worktree of it in which the agent works."""
    start = None
    if client.project_variables:
        start = os.environ.get(client.project_variables[0])
    layout = layout_for_work(start or os.getcwd())
    agents_worktree = find_own_repository(agents_folder)
    if agents_worktree and agents_worktree.common_dir == layout.common_dir:
        return agents_worktree
    return layout


def _find_project(client: Client, agents_folder: str) -> RepoLayout:
    """The project whose settings called us, or the worktree of it in which the agent works.

    The agent may have moved into a submodule, or out of the project altogether.
    """
    folders = [os.getcwd(), agents_folder]
    if client.project_variables:
        named_root = os.environ.get(client.project_variables[0])
        if named_root:
            folders.insert(0, named_root)
    # As a rule they are all the same folder.
    layouts = [layout for layout in map(cache(find_layout), folders) if layout]
    if not layouts:
        raise NotARepositoryError(f"{agents_folder} is not in a git repository.")

    project = layouts[0]
    for layout in layouts:
        if os.path.isdir(os.path.join(layout.root, POLICY_FOLDER)):
            project = layout
            break
    agents_worktree = layouts[-1]
    if agents_worktree.common_dir == project.common_dir:
        return agents_worktree
    return project
