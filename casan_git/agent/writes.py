"""Decide which files a call may write, and have them compared around it."""

import os
import re
import time

from casan_git.agent.context import HookContext
from casan_git.model.calls import ToolCall
from casan_git.model.decisions import CallEffects
from casan_git.model.makers import Maker
from casan_git.policy.commands import command_rules

_MOST_NAMED_FILES = 500


def watch_call(context: HookContext, call: ToolCall, facts: CallEffects, step_number: int, settings: bytes) -> None:
    """`settings` is the content of `guard.yml`. A call that cannot write is not watched."""
    root = context.layout.root
    named = facts.writes[:_MOST_NAMED_FILES]
    may_write_any = call.kind == "mcp" or facts.writes_unnamed_files or len(facts.writes) > len(named)
    covers_tree = may_write_any or any(os.path.isdir(os.path.join(root, path)) for path in named)
    restores = False
    runs_tests = False
    if call.kind == "shell":
        lists = command_rules(settings).lists
        harmless = lists["transparent-commands"] + lists["reading-commands"]
        others = [command for command in facts.commands if not _is_among(command, harmless)]
        writers = [command for command in others if not _is_among(command, lists["history-commands"])]
        restores = any(_restores_work(command, call.command, lists["restoring-commands"]) for command in others)
        runs_tests = any("test" in word for command in writers for word in command)
        if restores and _takes_files_from_commit(call.command):
            covers_tree = True
        elif restores and not writers and not _may_write_named_files(facts, others):
            return
        restores |= _relays_text(facts, call.command, lists["relaying-commands"])
        covers_tree |= bool(writers)
        may_write_any |= any(not _is_among(command, lists["targeted-commands"]) for command in writers)
    if not named and not covers_tree:
        return

    from casan_git.turns.watching import Watch, begin_watch

    watch = Watch(
        root=root,
        maker=Maker("agent", context.client.name, _find_model(context), context.turn.id),
        begun=time.time(),
        named=named,
        covers_tree=covers_tree,
        owns_named=not restores,
        owns_unnamed=not restores and not runs_tests,
        is_targeted=not may_write_any,
    )
    begin_watch(context.layout.state, step_number, watch, context.repo)


def _is_among(command: tuple[str, ...], names: tuple[str, ...]) -> bool:
    return command[0] in names or " ".join(command[:2]) in names


def _restores_work(command: tuple[str, ...], command_line: str, names: tuple[str, ...]) -> bool:
    """Whether it may bring back lines that someone else wrote, and leave them uncommitted."""
    if command[:2] != ("git", "checkout"):
        return _is_among(command, names)
    for arguments in re.findall(r"\bcheckout\b([^;&|\n]*)", command_line):
        makes_branch = any(re.fullmatch(r"-q?[bB]", word) for word in arguments.split())
        if len(_operands(arguments)) > 1 and not makes_branch:
            return True
    return False


def _takes_files_from_commit(command_line: str) -> bool:
    """Their lines are new to the next commit, and would otherwise pass for a person's."""
    if re.search(r"\brestore\b[^;&|\n]* (?:-s|--source)", command_line):
        return True
    for arguments in re.findall(r"\bcheckout\b([^;&|\n]*)", command_line):
        operands = _operands(arguments)
        if len(operands) > 1 and operands[0] not in ("--", "HEAD"):
            return True
    return False


def _operands(arguments: str) -> list[str]:
    return [word for word in arguments.split() if word == "--" or not word.startswith("-")]


def _relays_text(facts: CallEffects, command_line: str, names: tuple[str, ...]) -> bool:
    """Whether what the call writes may come from a patch or from history. A here-document is the agent's own text."""
    return "<<" not in command_line and any(_is_among(command, names) for command in facts.commands)


def _may_write_named_files(facts: CallEffects, git_commands: list[tuple[str, ...]]) -> bool:
    """Whether something other than git may be what writes the files that the call names."""
    return bool(facts.writes or facts.writes_unnamed_files) and len(facts.commands) > len(git_commands)


def _find_model(context: HookContext) -> str:
    from casan_git.clients.models import model_in_transcript, publishable_model

    return publishable_model(context.message.model or model_in_transcript(context.message.transcript))
