"""From a command line, its exit status and its output to the runs that it made."""

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from casan_git.detect.runs.arguments import NamedCommand, name_command, relative_to
from casan_git.detect.runs.exits import VARIABLES, background_commands, commands_before_commit, deciding_commands
from casan_git.detect.runs.file_changes import changes_code, is_fixer, runs_unseen_code
from casan_git.detect.runs.summaries import Output, Summary
from casan_git.detect.shell.command import HOLE_OPEN, ShellCommand, make_absolute
from casan_git.detect.shell.reader import read_commands
from casan_git.model.runs import Run, RunKind, RunOutcome, Selection, is_within

_MOST_RUNS = 20
_SPARE_LINES = 3
_PREPARING = ("cd", "pushd", "export", "unset", "set", "source", ".", "echo", "printf", "true", "exit")
"""If a line of these and one run fails, the run has failed."""
_PASSING_ON = ("tail", "tee", "cat")
"""These leave the end of their input as it is."""


class ShellResult(NamedTuple):
    status: Literal["ok", "failed", "unknown"]
    output: str
    is_unfinished: bool = False
    """The command is still running, or was stopped."""


class CommandLine:
    """`is_own_folder` says whether a folder belongs to the working tree at `root`."""

    def __init__(
        self, text: str, cwd: str, root: str, allowed: Sequence[str], is_own_folder: Callable[[str], bool]
    ) -> None:
        self._text = text
        self._root = make_absolute(root, "/")
        self._is_own_folder = is_own_folder
        parsed = read_commands(text, make_absolute(cwd, "/"), {**VARIABLES, "-root": self._root})
        self._commands = [command for command in parsed.commands if not command.wraps and not command.implied]
        self._named: dict[int, NamedCommand] = {}
        for position, command in enumerate(self._commands):
            named = name_command(command, self._root, allowed)
            if named and len(self._named) < _MOST_RUNS:
                self._named[position] = named

    def runs(self, result: ShellResult) -> list[Run]:
        output = Output(result.output)
        deciding = self._positions_of(deciding_commands(self._text))
        if result.status == "ok":
            deciding = [position for position in deciding if not self._ignores_failures(position)]
        is_unfinished = result.is_unfinished or output.says_interrupted()
        in_background = background_commands(self._text)
        runs = []
        for position, named in self._named.items():
            for kind in named.kinds:
                by_exit = self._outcome_by_exit(position, result, position in deciding)
                outcome = self._outcome(position, kind, by_exit, output)
                if is_unfinished or self._commands[position].words in in_background:
                    outcome = "unknown"
                if named.is_idle:
                    outcome = "not_started"
                runs.append(self._run(position, kind, outcome, named.selection))
        if not is_unfinished and not in_background and all(run.kind != "test" for run in runs):
            runs += self._tests_within_task(output, has_succeeded=result.status == "ok", deciding=deciding)
        return runs

    def runs_before_commit(self) -> list[Run]:
        """Those that have passed if the line gets as far as `git commit`."""
        runs = []
        for position in self._positions_of(commands_before_commit(self._text) or []):
            named = self._named.get(position)
            if named and not named.is_idle and not named.ignores_failures:
                runs += [self._run(position, kind, "passed", named.selection) for kind in named.kinds]
        return runs

    def commits_whatever_tests_say(self) -> bool:
        """Whether the line tests the code, and goes on to `git commit` even if that fails."""
        required = commands_before_commit(self._text)
        if required is None:
            return False
        for position, command in enumerate(self._commands):
            if command.program == "git" and "commit" in command.words:
                break
            named = self._named.get(position)
            if named is None or named.is_idle or "test" not in named.kinds:
                continue
            if command.words in required and not named.ignores_failures:
                continue
            if self._is_in_place(position, named.selection):
                return True
        return False

    def _ignores_failures(self, position: int) -> bool:
        return position in self._named and self._named[position].ignores_failures

    def _positions_of(self, commands: Sequence[tuple[str, ...]]) -> list[int]:
        """Commands with the same words cannot be told apart, so none of them counts unless all are given."""
        written = [command.words for command in self._commands]
        return [
            position
            for position, words in enumerate(written)
            if words in commands and commands.count(words) >= written.count(words)
        ]

    def _run(self, position: int, kind: RunKind, outcome: RunOutcome, selection: Selection) -> Run:
        is_in_place = self._is_in_place(position, selection)
        if outcome == "passed" and self._may_be_changed_after(position):
            is_in_place = False
        return Run(kind, outcome, selection.is_whole, is_in_place, selection)

    # The outcome

    def _outcome_by_exit(self, position: int, result: ShellResult, is_deciding: bool) -> RunOutcome:
        if not is_deciding or result.status == "unknown":
            return "unknown"
        if result.status == "ok":
            return "passed"
        has_one_kind = len(self._named[position].kinds) == 1
        others = self._commands[:position] + self._commands[position + 1 :]
        if has_one_kind and all(_cannot_be_the_failure(command) for command in others):
            return "failed"
        return "unknown"

    def _outcome(self, position: int, kind: RunKind, by_exit: RunOutcome, output: Output) -> RunOutcome:
        summaries = self._own_summaries(position, kind, output)
        if by_exit == "passed":
            if kind == "test" and not summaries and self._tested_nothing(position, output):
                return "unknown"
            return _outcome_after_success(summaries, self._named[position].is_runner)
        if any(summary.outcome == "failed" for summary in summaries):
            return "failed"
        is_only_run = len(self._named) == 1
        if not summaries and is_only_run and output.says_not_started():
            return "not_started"
        if by_exit == "failed":
            return "failed"
        if is_only_run and len(self._named[position].kinds) == 1 and output.says_task_failed():
            return "failed"
        if summaries and self._shows_whole_result(position, summaries, output):
            return "passed"
        return "unknown"

    def _tested_nothing(self, position: int, output: Output) -> bool:
        """Some runners succeed when they find no test."""
        is_all_shown = not self._commands[position].streams.captured and not output.is_truncated()
        return is_all_shown and output.says_no_tests()

    def _own_summaries(self, position: int, kind: RunKind, output: Output) -> list[Summary]:
        """Of several runs, each takes its own summary if they can be paired. If not, they share any failure."""
        summaries = output.summaries(kind)
        if kind == "test" and not summaries and self._commands[position].program in ("gradle", "gradlew"):
            # Gradle says nothing of tests that pass.
            summaries = output.summaries("build")
        alike = [other for other, named in self._named.items() if kind in named.kinds]
        if len(alike) == 1:
            return summaries
        totals = [summary for summary in summaries if summary.is_total]
        if len(totals) == len(alike):
            return [totals[alike.index(position)]]
        return [summary for summary in summaries if summary.outcome == "failed"]

    def _shows_whole_result(self, position: int, summaries: Sequence[Summary], output: Output) -> bool:
        """False if a failure may be in a part of the output that was cut off or filtered out."""
        if self._is_output_replaced(position):
            return False
        named = self._named.get(position)
        if named and named.is_runner and summaries[-1].is_total:
            return True
        if output.is_truncated():
            return False
        for later in self._commands[position + 1 :]:
            is_filter = HOLE_OPEN in later.streams.stdin or later.program in ("head", "grep", "rg", "sed", "awk")
            if is_filter and not _passes_on_the_end(later, output):
                return False
        return True

    def _is_output_replaced(self, position: int) -> bool:
        """Whether a summary may be a piece of the run's own, or come from somewhere else, such as an old log."""
        later = self._commands[position + 1 :]
        if any(_cuts_lines(command) for command in later):
            return True
        files = {path for path, _ in self._commands[position].streams.outputs}
        return bool(files) and all(files.isdisjoint((*command.words, *command.streams.inputs)) for command in later)

    def _tests_within_task(self, output: Output, has_succeeded: bool, deciding: Sequence[int]) -> list[Run]:
        """`make check`, `mvn install` or a script of the project shows by its output that it has run tests."""
        tasks = [position for position, named in self._named.items() if not named.is_runner]
        tasks = tasks or [position for position, command in enumerate(self._commands) if _is_task(command)]
        summaries = output.summaries("test")
        if len(tasks) != 1 or not summaries:
            return []
        position = tasks[0]
        command = self._commands[position]
        outcome: RunOutcome = "unknown"
        if has_succeeded and position in deciding:
            outcome = _outcome_after_success(summaries, is_runner=False)
        elif any(summary.outcome == "failed" for summary in summaries):
            outcome = "failed"
        elif self._shows_whole_result(position, summaries, output):
            outcome = "passed"
        selection = Selection(None, suite=command.words, folder=relative_to(self._root, command.cwd))
        if position in self._named:
            selection = self._named[position].selection
        return [self._run(position, "test", outcome, selection)]

    # The place

    def _is_in_place(self, position: int, selection: Selection) -> bool:
        command = self._commands[position]
        places = [selection.folder, *selection.paths]
        is_runner = position in self._named and self._named[position].is_runner
        if command.script and not is_runner:
            places.append(relative_to(self._root, make_absolute(command.script, command.cwd)))
        if any(is_within(place, "..") or place.startswith(HOLE_OPEN) for place in places):
            return False
        if not self._is_own_folder(make_absolute(selection.folder, self._root)):
            return False
        return not any(changes_code(later, self._root) for later in self._commands[position + 1 :])

    def _may_be_changed_after(self, position: int) -> bool:
        """Such a doubt is enough to set a pass aside, and not a failure."""
        for later, command in enumerate(self._commands[position + 1 :], position + 1):
            if is_fixer(command) or (runs_unseen_code(command) and later not in self._named):
                return True
        return False


def _outcome_after_success(summaries: Sequence[Summary], is_runner: bool) -> RunOutcome:
    """A script may drop its runners' exit codes. After a failure, it may have tried again or gone on to other tests."""
    if not summaries:
        return "passed"
    has_failed_run = any(summary.is_total and summary.outcome == "failed" for summary in summaries)
    if has_failed_run and summaries[-1].outcome == "passed" and not is_runner:
        return "unknown"
    return summaries[-1].outcome


def _cuts_lines(command: ShellCommand) -> bool:
    if command.program in ("grep", "rg"):
        return any(re.fullmatch(r"-[a-zA-Z]*o[a-zA-Z]*|--only-matching", word) for word in command.words)
    return command.program == "cut" and "-c1-" not in "".join(command.words)


def _cannot_be_the_failure(command: ShellCommand) -> bool:
    is_viewer = command.program in _PASSING_ON and HOLE_OPEN in command.streams.stdin
    is_shell = bool(command.code) and command.program.endswith("sh")
    return command.program in _PREPARING or is_viewer or is_shell


def _passes_on_the_end(command: ShellCommand, output: Output) -> bool:
    if command.program != "head" or any(word.startswith(("-c", "--bytes")) for word in command.words):
        return command.program in _PASSING_ON
    limits = re.findall(r"\d{1,9}", " ".join(command.words)) or ["10"]
    # A client may drop empty lines at either end.
    return output.line_count + _SPARE_LINES < int(limits[0])


def _is_task(command: ShellCommand) -> bool:
    """A script, or a task whose name does not say what it does."""
    if command.program in ("source", "."):
        return False
    return bool(command.script) or command.program in ("npm", "pnpm", "yarn", "bun", "just", "task", "mise")
