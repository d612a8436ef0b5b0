"""Run the test commands on one tree, in a fresh checkout, and make sure that they used its code."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from casan_git.detect.patterns import Scanner
from casan_git.git.repo import Repo
from casan_git.git.scratch import export_tree, working_trees
from casan_git.git.trees import list_entries
from casan_git.git.uncommitted import is_repository
from casan_git.policy.config import REPORT, TestSettings
from casan_git.proof import reads
from casan_git.proof.environment import Redirection, command_line, run_environment
from casan_git.proof.installs import Installs
from casan_git.proof.process import Finished
from casan_git.proof.python_imports import foreign_modules, install_probe
from casan_git.proof.report import Case, Cases, Outcome, UnreadableReportError, by_id, read_report
from casan_git.proof.result import Combination, CouldNotCheckError, Run
from casan_git.proof.sides import Sides, is_source
from casan_git.proof.workspace import Workspace

_SUBMODULE = "160000"
_WRONG_CODE_FIX = "Make the command build and load the code from the folder in which it starts."

Progress = Callable[[str], None]


@dataclass
class Results:
    """Of one tree."""

    cases: Cases = field(default_factory=dict)
    unloaded: dict[int, Finished] = field(default_factory=dict)
    """The commands that reported no test, or crashed part way."""
    unexplained: dict[int, Finished] = field(default_factory=dict)
    """The commands that failed though no test in their report did."""
    unread: set[str] = field(default_factory=set)
    """The changed files that nothing opened."""
    unread_code: set[str] = field(default_factory=set)
    """The source files that nothing opened, changed or not."""
    has_seen_reads: bool = False

    def outcome(self, test_id: str) -> Outcome | None:
        case = self.cases.get(test_id)
        return case.outcome if case else None

    @property
    def timed_out(self) -> bool:
        return any(finished.exit_code is None for finished in self.unloaded.values())

    @cached_property
    def passing(self) -> Cases:
        return {test_id: case for test_id, case in self.cases.items() if case.outcome is Outcome.PASSED}

    def whole_files(self, command: int) -> list[Case]:
        """The entries for files that the command could not load."""
        return [case for case in self._whole_files if case.command == command]

    @cached_property
    def _whole_files(self) -> list[Case]:
        return [case for case in self.cases.values() if case.is_whole_file]


class Runner:
    def __init__(
        self, sides: Sides, settings: TestSettings, workspace: Workspace, scanner: Scanner, progress: Progress
    ) -> None:
        self.runs: list[Run] = []
        self.notes: list[str] = []
        self.installs = Installs(sides.repo.root, sides, settings.copy)
        self._repo = sides.repo
        self._sides = sides
        self._settings = settings
        self._workspace = workspace
        self._scanner = scanner
        self._progress = progress
        self._originals = working_trees(self._repo)
        self._sees_reads = reads.can_see_reads(workspace.folder)
        tracked = sides.base.keys() | sides.head.keys()
        self._redirection = Redirection(self._repo.root, workspace.checkout, tracked)
        self._code = [path for path in tracked if is_source(path) and not sides.is_for_tests(path)]

    def run(
        self,
        combination: Combination,
        tree: str,
        commit: str,
        commands: Collection[int] | None = None,
        timeout: float | None = None,
        is_partial: bool = False,
    ) -> Results:
        """Run all commands, or those with the given numbers. The checkout has `commit` at HEAD.

        A partial tree lacks the files of the tests that are of no interest.
        """
        earlier = [run.combination for run in self.runs if run.tree == tree and not run.is_reused]
        is_rerun = bool(earlier)
        number = 1 + sum(not run.is_reused for run in self.runs)
        title = f"{earlier[0].value}, again" if is_rerun else combination.value
        if is_partial:
            title += ", for some of the tests"
        self._progress(f"Run {number}: {title}")
        checkout = self._check_out(tree, commit)
        watched = {*self._code, *self._sides.changed_code}
        never_read = set(watched)
        results = Results(has_seen_reads=self._sees_reads)
        seconds = 0.0
        for command in range(len(self._settings.run)):
            if commands is not None and command not in commands:
                continue
            probe = self._workspace.empty(self._workspace.folder / "python")
            install_probe(probe, checkout, self._sides, self._originals, self.installs.folders)
            reads.mark_unread(checkout, watched)
            seconds += self._run_command(command, probe, results, combination, timeout or self._settings.timeout)
            unread = reads.still_unread(checkout, watched) if self._sees_reads else set()
            never_read &= unread
            self._check_origin(combination, command, probe, unread, results)
        self.runs.append(Run(combination, tree, seconds, is_rerun or is_partial))
        results.unread = never_read.intersection(self._sides.changed_code)
        results.unread_code = never_read.intersection(self._code)
        return results

    @property
    def usual_seconds(self) -> float:
        """How long the head took, which always runs first."""
        return self.runs[0].seconds

    def time_limit(self, times_usual: int, min_seconds: int) -> float:
        """For a run that may well hang, and is not worth the whole `timeout`."""
        return min(max(times_usual * self.usual_seconds, min_seconds), self._settings.timeout)

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def require_report(self, results: Results, combination: Combination) -> None:
        for number in results.unloaded:
            raise self._no_report_error(number, results, combination)

    def output_of(self, finished: Finished) -> str:
        return finished.output(self._scanner).replace(f"{self._workspace.checkout}{os.sep}", "")

    def _check_out(self, tree: str, commit: str) -> Path:
        checkout = self._workspace.empty(self._workspace.checkout)
        export_tree(self._repo, tree, checkout, commit)
        if (checkout / ".gitmodules").exists():
            self._check_out_submodules(self._repo, tree, checkout)
        self.installs.lend_to(checkout)
        return checkout

    def _check_out_submodules(self, repo: Repo, tree: str, checkout: Path) -> None:
        for path, entry in list_entries(repo, tree).items():
            if entry.mode != _SUBMODULE:
                continue
            if not repo.root or not is_repository(os.path.join(repo.root, path)):
                self.note(f"The submodule {path} is not checked out here, so the tests ran without it.")
                continue
            env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
            with Repo(os.path.join(repo.root, path), env) as submodule:
                if not submodule.resolve(entry.id):
                    cause = f"The submodule {path} lacks the commit {entry.id[:12]}."
                    raise CouldNotCheckError(cause, "Fetch it: `git submodule foreach git fetch`.")
                export_tree(submodule, entry.id, checkout / path, entry.id)
                self._check_out_submodules(submodule, entry.id, checkout / path)

    def _run_command(
        self, number: int, probe: Path, results: Results, combination: Combination, timeout: float
    ) -> float:
        """Add its results, and return how long it took."""
        workspace = self._workspace
        report = workspace.empty(workspace.folder / "report") / "junit.xml"
        has_venv = any((folder / "pyvenv.cfg").exists() for folder in self.installs.folders)
        env = run_environment(self._redirection, probe, workspace.folder / "cargo", has_venv)
        line = command_line(self._settings.run[number], self._redirection, probe, report)
        finished = workspace.run(line, env, timeout)
        if finished.exit_code is None:
            results.unloaded[number] = finished
            return finished.seconds
        try:
            cases = read_report(report, workspace.checkout)
        except UnreadableReportError as error:
            cause = f"On {combination.value}, `{self._settings.run[number]}` wrote a report that is not JUnit XML."
            fix = f"Make it write only JUnit XML to {REPORT}."
            raise CouldNotCheckError(cause, fix, self.output_of(finished)) from error

        if not cases or any(case.is_crash for case in cases):
            results.unloaded[number] = finished
        elif finished.exit_code and not any(case.outcome.is_failure for case in cases):
            results.unexplained[number] = finished
        prefix = f"[{number + 1}] " if len(self._settings.run) > 1 else ""
        tests = [case._replace(command=number) for case in cases if not case.is_crash]
        results.cases.update(by_id(tests, prefix))
        return finished.seconds

    def _no_report_error(self, number: int, results: Results, combination: Combination) -> CouldNotCheckError:
        finished = results.unloaded[number]
        subject = f"On {combination.value}, `{self._settings.run[number]}`"
        if finished.exit_code is None:
            cause = f"{subject} ran out of time after {finished.seconds:.0f} s."
            fix = "Look for a test that hangs, or raise `timeout` under [tests]."
        elif any(case.command == number for case in results.cases.values()):
            cause = f"{subject} crashed before it had run all tests."
            fix = "Its output may say why. If only the base crashes, choose an earlier one with --base."
        else:
            cause = f"{subject} exited with {finished.exit_code} and reported no test."
            fix = (
                f"It must write JUnit XML to {REPORT}, in a fresh checkout that has only the installed packages. "
                "Add a build step to the command, or list untracked files that it needs in `copy` under [tests]."
            )
        return CouldNotCheckError(cause, fix, self.output_of(finished))

    def _check_origin(
        self, combination: Combination, command: int, probe: Path, unread: set[str], results: Results
    ) -> None:
        """Python says what it imported. Any other command must at least have opened some of the checkout's code."""
        foreign = foreign_modules(probe, self._sides, self._originals)
        if foreign:
            cause = f"On {combination.value}, Python imported {foreign[0]}, which is not that tree's code."
            raise CouldNotCheckError(cause, _WRONG_CODE_FIX)
        if foreign is not None or not any(map(is_source, self._sides.changed_code)):
            return
        if not self._sees_reads:
            self.note("The temporary folder keeps no access times, so casan did not see which files the tests read.")
            return
        present = [path for path in self._code if (self._workspace.checkout / path).exists()]
        has_passed = any(case.command == command and case.outcome is Outcome.PASSED for case in results.cases.values())
        if has_passed and present and unread.issuperset(present):
            tests = f"the tests of command {command + 1}" if len(self._settings.run) > 1 else "the tests"
            cause = f"On {combination.value}, {tests} read none of that tree's code, so they must use another copy."
            raise CouldNotCheckError(cause, _WRONG_CODE_FIX)
