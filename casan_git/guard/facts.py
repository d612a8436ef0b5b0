"""Collect what the trace may say about a call. Traces are published, so the facts hold no free-form argument."""

import os
import posixpath
from collections.abc import Sequence

from casan_git.detect.shell.command import HOLE_OPEN, ShellCommand, holes_to_variables, make_absolute
from casan_git.guard.classify import ClassifiedCommand, FileAccess
from casan_git.guard.context import CallScope
from casan_git.guard.paths import PathResolver, base_name, expand_wildcards, has_wildcard, to_native
from casan_git.model.decisions import CallEffects, PlannedPush

_MAX_NAME_LENGTH = 32
_MAX_NAME_DIGITS = 3
_MAX_TARGETS = 4
_WRITING_OPTIONS = {"sort": ("-o", "--output"), "git": ("--output",), "sed": ("-i.", "--in-place="), "tree": ("-o",)}
"""With these options, a program that otherwise only prints makes a file."""


def collect_facts(
    commands: Sequence[ClassifiedCommand], tool_accesses: Sequence[FileAccess], reads_credential: bool, scope: CallScope
) -> CallEffects:
    commands = [classified for classified in commands if not classified.command.is_fallback]
    accesses = list(tool_accesses)
    summaries = []
    for classified in commands:
        for access in classified.accesses:
            reads_without_showing = access.kind == "read" and classified.has_trait("hides-values")
            if not reads_without_showing:
                accesses.append(access)
        command = classified.command
        if command.words and not command.wraps and not command.implied:
            summaries.append(_summarize_command(classified, scope))

    reads = []
    writes = []
    for access in accesses:
        if access.kind == "read":
            reads += [path for path in _list_repository_paths(access, scope.paths) if _is_file(path, scope.paths)]
        elif access.kind != "copy":
            writes += _list_repository_paths(access, scope.paths)
    return CallEffects(
        reads=tuple(dict.fromkeys(reads)),
        writes=tuple(dict.fromkeys(writes)),
        commands=tuple(dict.fromkeys(summaries)),
        reads_credential=reads_credential,
        commits=any(classified.has_trait("commits") for classified in commands),
        writes_unnamed_files=any(_writes_unnamed_files(classified) for classified in commands),
        push=_plan_push([*commands, *scope.script_commands], scope),
    )


def _plan_push(commands: Sequence[ClassifiedCommand], scope: CallScope) -> PlannedPush | None:
    git_commands = [classified for classified in commands if classified.command.program == "git"]
    if not any(map(_pushes, git_commands)):
        return None
    lines = []
    for classified in git_commands:
        command = classified.command
        folder = posixpath.relpath(command.cwd, scope.paths.cwd) if command.cwd.startswith("/") else command.cwd
        words = [f'"{word}"' if " " in word else word for word in command.words[1:]]
        lines.append(holes_to_variables(f'cd "{folder}"; git {" ".join(words)}'))
    return PlannedPush("\n".join(lines), commits=any(classified.has_trait("commits") for classified in git_commands))


def _pushes(git_command: ClassifiedCommand) -> bool:
    operands = git_command.arguments.operands
    return operands[:1] == ["push"] or operands[:2] == ["subtree", "push"]


def _writes_unnamed_files(classified: ClassifiedCommand) -> bool:
    for path in classified.written_paths():
        if HOLE_OPEN in path or has_wildcard(path):
            return True
    options = _WRITING_OPTIONS.get(classified.command.program)
    if options is None:
        return False
    return any(word.startswith(options) for word in classified.command.words)


def _list_repository_paths(access: FileAccess, paths: PathResolver) -> list[str]:
    """Returns the paths in the repository that an access names, relative to its root."""
    if HOLE_OPEN in access.path or "**" in access.path or not paths.is_in_repository(access.path):
        return []
    # `cp a b` may write `b/a`, but only if `b` is a folder.
    if access.kind == "write" and os.path.isfile(os.path.dirname(to_native(access.path))):
        return []
    relative_paths = []
    for match in expand_wildcards(access.path):
        relative = paths.relative_to_root(make_absolute(match, "/"))
        if relative:
            relative_paths.append(relative)
    return relative_paths


def _is_file(relative_path: str, paths: PathResolver) -> bool:
    return os.path.isfile(to_native(f"{paths.root}/{relative_path}"))


def _summarize_command(classified: ClassifiedCommand, scope: CallScope) -> tuple[str, ...]:
    """Returns the words that may be published: the program, its subcommands or script, and a few flags."""
    program = _name_program(classified.command, scope.paths)
    subcommands = [word for word in _find_subcommands(classified, scope) if _is_plain_name(word)]
    telling_flags = scope.command_rules.lists["telling-flags"]
    flags = [option for option, _ in classified.arguments.options if option in telling_flags]
    if classified.has_trait("rehearses"):
        flags.append("--dry-run")
    return (*classified.command.via, program, *subcommands, *dict.fromkeys(flags))


def _name_program(command: ShellCommand, paths: PathResolver) -> str:
    """A script of the repository keeps its path."""
    if not _is_plain_name(command.program) and command.program not in (".", ":"):
        return "?"
    is_run_directly = command.script == command.words[0]
    if is_run_directly and paths.relative_to_root(make_absolute(command.script, command.cwd)):
        return command.script
    return command.program


def _find_subcommands(classified: ClassifiedCommand, scope: CallScope) -> list[str]:
    command = classified.command
    lists = scope.command_rules.lists
    operands = []
    for index, word in enumerate(classified.arguments.operands):
        # A doubtful operand may be the value of an unknown option.
        if index not in classified.arguments.doubtful or word in lists["verbs"]:
            operands.append(word)

    # Bun and Deno take either a script or a subcommand.
    if command.script and command.script != command.words[0] and command.script not in lists["verbs"]:
        script = base_name(command.script)
        if script in lists["with-subcommands"]:
            return [script, *operands[1:2]]
        return [script]
    if command.program in lists["with-targets"]:
        return [word for word in operands[:_MAX_TARGETS] if "=" not in word]
    if command.program in lists["with-subcommands"]:
        if operands and operands[0] in lists["verbs"]:
            return operands[:2]
        return operands[:1]
    return []


def _is_plain_name(word: str) -> bool:
    """True for a short word with too few digits to be a token or an id."""
    if not word or len(word) > _MAX_NAME_LENGTH or not word.isascii():
        return False
    if not all(char.isalnum() or char in "-_.:+" for char in word):
        return False
    return sum(map(str.isdigit, word)) <= _MAX_NAME_DIGITS
