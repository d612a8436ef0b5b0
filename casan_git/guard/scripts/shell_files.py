"""Find the script file that a command runs, sources or pipes into a shell."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from casan_git.detect.shell.command import HOLE_OPEN, ShellCommand, make_absolute, program_name
from casan_git.detect.shell.invocations import SHELLS, find_code_source
from casan_git.guard.classify import ClassifiedCommand, find_upstream_commands
from casan_git.guard.context import CallScope
from casan_git.guard.paths import to_native
from casan_git.guard.scripts.script import Script, UnreadError, read_start, read_text

_POWERSHELLS = ("pwsh", "powershell", "iex", "invoke-expression")
_OTHER_GRAMMARS = ("fish", "csh", "tcsh")


def find_script_files(
    classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope
) -> Iterator[Script]:
    command = classified.command
    is_run_directly = command.script == command.words[0]
    is_shell = command.program in (*SHELLS, *_POWERSHELLS, "eval")
    if not (is_shell or is_run_directly) or command.program in _OTHER_GRAMMARS:
        return
    if is_shell and _only_checks_syntax(command):
        return
    paths = _list_code_files(command, earlier)
    for path in paths:
        if _is_overwritten(path, earlier) or is_installed(path, scope):
            continue
        start = read_start(path)
        if start is None:
            continue
        shell = _choose_grammar(path, command.program if is_shell else _name_interpreter(path, start))
        if shell is None:
            continue
        try:
            text = read_text(path) or ""
        except UnreadError as error:
            raise UnreadError(path, error.reason, files=paths) from error
        yield Script(path, text, command.cwd, arguments=_list_arguments(command), shell=shell)


def _choose_grammar(path: str, interpreter: str | None) -> str | None:
    if interpreter in _POWERSHELLS or path.lower().endswith(".ps1"):
        return "pwsh"
    if path.lower().endswith((".bat", ".cmd")):
        return "cmd"
    if interpreter in (*SHELLS, "eval"):
        return "sh"
    return None


def is_installed(path: str, scope: CallScope) -> bool:
    """An installed program is long, and its effects are not the project's doing."""
    label = scope.paths.label(path)
    if scope.matches_globs("installed-programs", label):
        return True
    if not scope.matches_globs("build-launchers", label):
        return False
    if not scope.context.has_changed(to_native(path)):
        return True
    from casan_git.guard.scripts.established import EstablishedFiles

    return EstablishedFiles(scope).include([path])


def _only_checks_syntax(command: ShellCommand) -> bool:
    options = takewhile(lambda word: word.startswith("-"), command.words[1:])
    return command.program in SHELLS and any(option[1:].isalpha() and "n" in option for option in options)


def _list_code_files(command: ShellCommand, earlier: Sequence[ClassifiedCommand]) -> list[str]:
    if command.script and not command.script.startswith("<"):
        return [make_absolute(command.script, command.cwd)]
    if not command.code:
        return [make_absolute(path, command.cwd) for path in command.streams.inputs]
    paths = []
    if command.code.startswith(HOLE_OPEN):
        for source in find_upstream_commands([command.code], earlier):
            if source.command.program in ("cat", "get-content"):
                paths += [access.path for access in source.accesses if access.kind == "read"]
    return paths


def _is_overwritten(path: str, earlier: Sequence[ClassifiedCommand]) -> bool:
    """The reader has already followed what the command line itself writes there."""
    for previous in earlier:
        for target, appends in previous.command.streams.outputs:
            if not appends and make_absolute(target, previous.command.cwd) == path:
                return True
    return False


def _name_interpreter(path: str, text: str) -> str | None:
    """A shell runs a file that has no `#!` line itself."""
    if text.startswith("#!"):
        return name_shebang_program(text.partition("\n")[0])
    name = path.rpartition("/")[2]
    if "." not in name or name.endswith((".sh", ".bash", ".zsh")):
        return "sh"
    return None


def name_shebang_program(line: str) -> str | None:
    for word in line.removeprefix("#!").split():
        if not word.startswith("-") and program_name(word) != "env":
            return program_name(word)
    return None


def _list_arguments(command: ShellCommand) -> Sequence[str]:
    source = find_code_source(command.program, command.words[1:])
    if source is None:
        return command.words[1:]
    return source.arguments
