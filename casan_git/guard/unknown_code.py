"""Ask about text that a shell would run as a command, and that is only known at run time."""

from collections.abc import Iterator, Sequence

from casan_git.detect.shell.command import ShellCommand
from casan_git.guard.classify import ClassifiedCommand, find_upstream_commands
from casan_git.guard.context import CallScope
from casan_git.guard.objection import Objection
from casan_git.guard.scripts.script import read_start
from casan_git.guard.scripts.shell_files import is_installed

_IN_THE_SAME_SHELL = ("eval", "source", ".")
# The guard reads the files that `cat` hands to these.
_READ_FROM_FILES = (*_IN_THE_SAME_SHELL, "sh", "bash", "zsh", "dash", "ksh", "ash")


def check_unknown_code(
    command: ShellCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope
) -> Iterator[Objection]:
    """`command` stands for the unknown text."""
    sources = find_upstream_commands([command.code], earlier)
    if any(source.has_trait("downloads") or source.has_trait("decodes") for source in sources):
        # These have rules of their own.
        return
    if command.evaluated_by in _IN_THE_SAME_SHELL and any(_prints_settings(source, scope) for source in sources):
        return
    if command.evaluated_by in _READ_FROM_FILES and sources and _prints_readable_files(sources[0], scope):
        return
    if len(sources) == 1 and _copies_script(sources[0]):
        return
    yield Objection("unknown-code", detail=_describe_origin(command, sources))


def _prints_settings(classified: ClassifiedCommand, scope: CallScope) -> bool:
    """True for `pyenv init -`, `brew shellenv` and the like, which print variables and functions."""
    command = classified.command
    return any(scope.matches_list("shell-set-up-words", word) for word in (command.program, *command.words[1:]))


def _prints_readable_files(classified: ClassifiedCommand, scope: CallScope) -> bool:
    paths = [access.path for access in classified.accesses if access.kind == "read"]
    if classified.command.program != "cat" or not paths:
        return False
    return all(not is_installed(path, scope) and read_start(path) is not None for path in paths)


def _copies_script(classified: ClassifiedCommand) -> bool:
    """True for `tr -d '\\r' < a.sh > b.sh`. Running the copy is like running any script that the guard cannot read."""
    passes_text_on = classified.has_trait("reads") or classified.has_trait("filters")
    return passes_text_on and bool(classified.command.streams.outputs)


def _describe_origin(command: ShellCommand, sources: Sequence[ClassifiedCommand]) -> str:
    if sources:
        return f"the output of `{sources[0].command.program}`"
    return f"${command.code[1:-1]}"
