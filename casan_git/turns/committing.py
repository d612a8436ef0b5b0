"""Tell which of the running shell calls is making the present commit or push."""

import os
from collections.abc import Sequence
from itertools import dropwhile, takewhile
from typing import TYPE_CHECKING, NamedTuple

from casan_git.git import processes
from casan_git.git.processes import Process
from casan_git.turns.running import WRAPPER_PROCESSES, RunningCall, fingerprint_command, load_running

if TYPE_CHECKING:
    from casan_git.clients.client import Client
    from casan_git.model.change import Commit


class _CommitFit(NamedTuple):
    """How well a call fits the commit. Of two, the greater is the better."""

    is_from_its_process: bool
    is_by_its_command: bool
    has_its_message: bool
    is_in_its_worktree: bool
    visibly_commits: bool


def committing_call(state: str, root: str, pending: Sequence["Commit"]) -> RunningCall | None:
    """From within a git hook. A call that the user declined never ends, so being listed is not enough.

    `pending` is the commit that is being made, once its message is known.
    """
    begun_at = load_running(state)
    if not begun_at:
        return None
    ancestors = list(processes.ancestors())
    message = pending[0].message if pending else ""
    fits = {}
    for call in begun_at:
        fit = _fit_to_commit(call, ancestors, root, message)
        if fit is not None:
            fits[call] = fit
    return max(fits, key=lambda call: (fits[call], begun_at[call]), default=None)


def _fit_to_commit(call: RunningCall, ancestors: Sequence[Process], root: str, message: str) -> _CommitFit | None:
    """None unless git came from the call's client, and by the call's command line, as far as either can be seen."""
    from casan_git.clients import CLIENTS

    client = CLIENTS[call.client]
    below_client = list(takewhile(lambda process: process.identity != call.process, ancestors))
    from_git_up = list(dropwhile(lambda process: process.name != "git", below_client))
    fit = _CommitFit(
        is_from_its_process=len(below_client) < len(ancestors),
        is_by_its_command=any(_runs_command(process, call) for process in from_git_up),
        has_its_message=_quotes_subject(call, message),
        is_in_its_worktree=call.root == root,
        visibly_commits=call.commits,
    )
    is_git_visible = bool(from_git_up) and processes.command_line(from_git_up[0]) is not None
    if fit.is_from_its_process or _has_marker(client, call):
        may_be_expanded_beyond_recognition = call.commits and not call.is_literal
        is_making = fit.is_by_its_command or not is_git_visible or may_be_expanded_beyond_recognition
    elif client.uses_editor_terminal and call.commits:
        # An older editor sets no variable, so the command itself must do.
        is_making = fit.is_by_its_command if is_git_visible else fit.has_its_message
    else:
        is_making = False
    if not is_making:
        return None
    return fit


def _has_marker(client: "Client", call: RunningCall) -> bool:
    """Whether the client's variable is set, and may stand in for its process."""
    if not any(name in os.environ for name in client.marker_variables):
        return False
    if client.uses_editor_terminal or not call.process:
        return True
    # A client that can be seen, and is no ancestor, is another session of it.
    return not processes.is_alive(call.process)


def _quotes_subject(call: RunningCall, message: str) -> bool:
    subject = fingerprint_command(message.partition("\n")[0])
    return bool(subject.strip()) and subject in call.words


def _runs_command(process: Process, call: RunningCall) -> bool:
    """Whether the process is one of the call's commands, or a shell that was handed all of them."""
    words = processes.command_line(process)
    if words is None:
        return False
    program, *arguments = words
    whole = fingerprint_command(" ".join([os.path.basename(program), *arguments]))
    script = fingerprint_command(" ".join(arguments))
    for command in (whole, script):
        if command.strip() and command + "; " in call.words + "; ":
            return True
    return process.name in WRAPPER_PROCESSES and bool(call.words.strip()) and call.words in script
