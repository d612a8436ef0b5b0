"""Pick the reader for the scripts that a command runs. Each reader is imported only for its own programs."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from casan_git.detect.shell.command import HOLE_OPEN
from casan_git.detect.shell.invocations import LANGUAGES, SHELLS
from casan_git.guard.classify import ClassifiedCommand
from casan_git.guard.context import CallScope

if TYPE_CHECKING:
    from casan_git.guard.scripts.script import Script

_PROGRAM_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb")


def may_run_script(classified: ClassifiedCommand, scope: CallScope) -> bool:
    """Every command passes through here, so this looks at no file."""
    command = classified.command
    if command.program == "git":
        operands = classified.arguments.operands
        return bool(operands) and operands[0] not in scope.command_rules.lists["git-subcommands"]
    if classified.has_trait("runs-recipes") or command.program.endswith(_PROGRAM_SUFFIXES):
        return True
    if command.program in LANGUAGES:
        options = takewhile(lambda word: word != command.script, command.words)
        only_checks_syntax = any(option in ("-c", "--check") for option in options)
        return command.script.endswith(_PROGRAM_SUFFIXES) and not command.code and not only_checks_syntax
    only_wraps = command.wraps and command.program != "eval"
    if only_wraps or not command.words:
        return False
    if command.script:
        return not scope.matches_globs("installed-programs", command.script)
    return command.code.startswith(HOLE_OPEN) or (command.program in SHELLS and bool(command.streams.inputs))


def find_scripts(
    classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope
) -> Iterable["Script"]:
    command = classified.command
    if command.program in ("make", "gmake", "mingw32-make"):
        from casan_git.guard.scripts.makefiles import find_make_recipes

        return find_make_recipes(command)
    if command.program == "just":
        from casan_git.guard.scripts.justfiles import find_just_recipes

        return find_just_recipes(command)
    if command.program in ("task", "go-task"):
        from casan_git.guard.scripts.taskfiles import find_tasks

        return find_tasks(command)
    if command.program == "mise":
        from casan_git.guard.scripts.mise_tasks import find_mise_tasks

        return find_mise_tasks(command)
    if command.program == "rake":
        from casan_git.guard.scripts.rakefiles import find_rake_tasks

        return find_rake_tasks(command)
    if command.program == "git":
        from casan_git.guard.scripts.git_aliases import find_git_alias

        return find_git_alias(classified, earlier, scope)
    if (command.script or command.program).endswith(_PROGRAM_SUFFIXES):
        from casan_git.guard.scripts.program_files import find_program_file

        return find_program_file(command, scope)
    if classified.has_trait("runs-recipes"):
        from casan_git.guard.scripts.package_scripts import find_package_scripts

        return find_package_scripts(command)
    from casan_git.guard.scripts.shell_files import find_script_files

    return find_script_files(classified, earlier, scope)
