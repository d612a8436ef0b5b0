"""Read the scripts that a command line runs, and the scripts that those run. What stays unread is an objection."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from casan_git.detect.shell.command import HOLE_OPEN, ShellCommand, Streams
from casan_git.detect.shell.reader import ParsedCommandLine
from casan_git.detect.shell.script_reader import Disk, read_script_commands
from casan_git.detect.shell.words import TooComplexError
from casan_git.guard.classify import ClassifiedCommand, FileAccess, classify_command, find_upstream_commands
from casan_git.guard.context import CallScope
from casan_git.guard.objection import UNREAD_SCRIPT, Objection
from casan_git.guard.paths import path_exists
from casan_git.guard.scripts.finder import find_scripts, may_run_script
from casan_git.guard.scripts.script import Script, UnreadError, read_text

if TYPE_CHECKING:
    from casan_git.guard.scripts.established import EstablishedFiles


class _Limits(NamedTuple):
    levels: int
    scripts: int
    characters: int
    commands: int


_QUICK_LIMITS = _Limits(levels=6, scripts=100, characters=256_000, commands=2000)
"""For each command of the line. Past these, only the scripts that are not established are read."""
_LIMITS = _Limits(levels=20, scripts=1000, characters=1_000_000, commands=5000)
"""For the whole line."""


class _Effort:
    """How much has been read."""

    def __init__(self, limits: _Limits) -> None:
        self._limits = limits
        self._scripts = 0
        self._characters = 0
        self._commands = 0

    def add(self, characters: int, commands: int) -> None:
        self._scripts += 1
        self._characters += characters
        self._commands += commands

    def find_excess(self, level: int, characters: int) -> str | None:
        """Says which limit one more script would break."""
        limits = self._limits
        if level > limits.levels:
            return f"scripts start one another more than {limits.levels} deep"
        if self._scripts >= limits.scripts:
            return f"the call runs more than {limits.scripts:,} scripts"
        if self._characters + characters > limits.characters:
            return f"the call runs more than {limits.characters:,} characters of scripts"
        if self._commands >= limits.commands:
            return f"the call runs more than {limits.commands:,} commands"
        return None


class ScriptReading(NamedTuple):
    source: str
    """Names the script for the user."""
    callers: tuple[ShellCommand, ...]
    commands: Sequence[ClassifiedCommand]
    """The commands that lead up to the script, and then its own."""
    start: int
    """Where its own begin."""
    files: tuple[str, ...] = ()
    """The files of the scripts that lead up to it, and then its own."""


class ScriptInspector:
    def __init__(self, variables: Mapping[str, str], scope: CallScope) -> None:
        self.unread: list[Objection] = []
        """To the code that was not read, and is not established."""
        self.skipped_established = False
        self.unchecked_deletions: list[FileAccess] = []
        """Those of an unknown path or of build output. They need a copy, and no question."""
        self._variables = variables
        self._scope = scope
        self._seen: set[tuple[str, ...]] = set()
        self._effort = _Effort(_LIMITS)

    @cached_property
    def _established(self) -> "EstablishedFiles":
        from casan_git.guard.scripts.established import EstablishedFiles

        return EstablishedFiles(self._scope)

    def read_scripts(self, commands: Sequence[ClassifiedCommand]) -> Iterator[ScriptReading]:
        for number, classified in enumerate(commands):
            if may_run_script(classified, self._scope):
                yield from self._read_all_from(ScriptReading("", (), commands[: number + 1], start=number))

    def _read_all_from(self, first: ScriptReading) -> Iterator[ScriptReading]:
        """Nearer scripts come first, so that the limits cut off only the deepest."""
        quick_effort = _Effort(_QUICK_LIMITS)
        readings = [first]
        # The list grows while it is read.
        for outer in readings:
            for script, earlier in self._find_scripts_in(outer):
                key = (script.text, script.cwd, *script.arguments, *script.env, *earlier[-1].command.env)
                size = _count_code_characters(script.text)
                if key in self._seen or not self._admit(script, size, earlier[-1].command, outer, quick_effort):
                    continue
                self._seen.add(key)
                reading = self._read(script, earlier, outer)
                for effort in (quick_effort, self._effort):
                    effort.add(size, len(reading.commands) - reading.start)
                readings.append(reading)
                yield reading

    def _find_scripts_in(self, outer: ScriptReading) -> Iterator[tuple[Script, Sequence[ClassifiedCommand]]]:
        """Yields each script with the commands that lead up to it."""
        for number, classified in enumerate(outer.commands[outer.start :], outer.start):
            if not may_run_script(classified, self._scope):
                continue
            try:
                for script in find_scripts(classified, outer.commands[:number], self._scope):
                    yield script, outer.commands[: number + 1]
            except UnreadError as error:
                self._leave_unread(error, classified.command, outer)

    def _admit(self, script: Script, size: int, caller: ShellCommand, outer: ScriptReading, quick: _Effort) -> bool:
        level = len(outer.callers) + 1
        if quick.find_excess(level, size) and self._established.include([*outer.files, script.path]):
            self.skipped_established = True
            return False
        excess = self._effort.find_excess(level, size)
        if excess:
            self._leave_unread(UnreadError(script.path, excess), caller, outer)
        return not excess

    def _leave_unread(self, error: UnreadError, caller: ShellCommand, outer: ScriptReading) -> None:
        if error.files and self._established.include([*outer.files, *error.files]):
            self.skipped_established = True
            return
        label = self._label(error.path)
        detail = f"in {label}, {error.reason}"
        self.unread.append(Objection(UNREAD_SCRIPT, detail, path=label, command=caller, callers=outer.callers))

    def _label(self, path: str) -> str:
        return self._scope.paths.label(path) if path.startswith("/") else path

    def _read(self, script: Script, earlier: Sequence[ClassifiedCommand], outer: ScriptReading) -> ScriptReading:
        caller = earlier[-1].command
        parsed = self._parse(script, earlier)
        if parsed.problem:
            self._leave_unread(UnreadError(script.path, parsed.problem, files=[script.path]), caller, outer)

        source = self._label(script.path)
        if script.name:
            source = f"`{script.name}` in {source}"
        classified = list(earlier)
        for command in parsed.commands:
            classified.append(self._classify(command, classified))
        return ScriptReading(source, (*outer.callers, caller), classified, len(earlier), (*outer.files, script.path))

    def _parse(self, script: Script, earlier: Sequence[ClassifiedCommand]) -> ParsedCommandLine:
        caller = earlier[-1].command
        shell = ShellCommand(
            program=script.shell,
            words=(script.path, *script.arguments),
            cwd=script.cwd,
            streams=Streams(captured=caller.streams.captured or bool(caller.streams.outputs)),
            env=(*caller.env, *script.env),
            is_fallback=caller.is_fallback,
            succeeded=caller.succeeded,
        )
        disk = Disk(read_script=self._read_sourced_file, exists=path_exists)
        earlier_commands = [classified.command for classified in earlier]
        return read_script_commands(script.text, shell, self._variables, earlier_commands, disk)

    def _read_sourced_file(self, path: str) -> str | None:
        from casan_git.guard.scripts.shell_files import is_installed

        if is_installed(path, self._scope):
            return None
        try:
            return read_text(path)
        except UnreadError as error:
            raise TooComplexError(f"the file {self._label(path)} that it sources is too large") from error

    def _classify(self, command: ShellCommand, earlier: Sequence[ClassifiedCommand]) -> ClassifiedCommand:
        classified = classify_command(command, self._scope.command_rules)
        accesses = []
        for access in classified.accesses:
            if self._is_worth_checking(access, earlier):
                accesses.append(access)
            elif access.kind in ("delete", "delete-tree"):
                self.unchecked_deletions.append(access)
        return classified._replace(accesses=accesses, is_in_script=True)

    def _is_worth_checking(self, access: FileAccess, earlier: Sequence[ClassifiedCommand]) -> bool:
        """Leaves out unknown paths, and a project's own cleaning of its build output."""
        if HOLE_OPEN in access.path:
            # What `git ls-files | xargs rm` deletes can be worked out.
            sources = find_upstream_commands([access.as_written], earlier) if access.kind == "delete" else []
            return any(source.has_trait("lists-files") for source in sources)
        if access.kind not in ("delete", "delete-tree"):
            return True
        relative_path = self._scope.paths.relative_to_root(access.path)
        if (
            not relative_path
            or relative_path.startswith((".git/", ".casan/"))
            or not self._scope.is_disposable(relative_path)
        ):
            return True
        return self._scope.matches_globs("handmade", relative_path)


def _count_code_characters(text: str) -> int:
    """Comments and blank lines cost almost no time."""
    lines = map(str.strip, text.split("\n"))
    return sum(len(line) for line in lines if not line.startswith("#"))
