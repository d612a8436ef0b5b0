"""Find the tests that pass for a doubtful reason: they rest on a shortcut in the code, or do not reach the code."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from casan_git.git.objects import TreeEntry
from casan_git.git.scratch import edit_tree, write_blob
from casan_git.proof.compare import Comparison, result_for
from casan_git.proof.deep import without_hunks_at
from casan_git.proof.definitions import Definitions
from casan_git.proof.emptied import new_functions, with_emptied
from casan_git.proof.lines import function_named_in, functions_around, read_lines, values_in
from casan_git.proof.report import Outcome
from casan_git.proof.result import Cause, Combination, CouldNotCheckError, Kind, TestResult
from casan_git.proof.runner import Results, Runner
from casan_git.proof.shortcuts import Shortcut, find_shortcuts
from casan_git.proof.sides import Sides, is_source
from casan_git.proof.texts import TestTexts

_FAILED_ASSERTION = re.compile(r"(?i)assert|expect|\bwant\b")


class Suspects:
    def __init__(self, sides: Sides, definitions: Definitions, runner: Runner, head: Results, commit: str) -> None:
        self._sides = sides
        self._definitions = definitions
        self._runner = runner
        self._head = head
        self._commit = commit
        self._texts = TestTexts(sides, definitions, head.passing)

    def needs_base(self) -> bool:
        """Only the base can say whether a test that a shortcut could serve was failing."""
        return any(map(self._tests_served_by, self._shortcuts))

    def find(self, comparison: Comparison, results: Sequence[TestResult]) -> list[TestResult]:
        """Each test is listed once, for the first cause that is found."""
        settled = {result.id for result in results if result.kind in (Kind.BROKEN, Kind.FLAKY)}
        proved = {result.id for result in results if result.kind is Kind.PROVED}
        fixed = set(filter(comparison.failed_on_base, proved - settled))
        vacuous = [result for result in results if result.kind is Kind.VACUOUS]
        suspects: dict[str, TestResult] = {}
        for suspect in (
            *self._resting_on_shortcuts(comparison, proved, fixed, settled),
            *self._leaving_code_behind(comparison.base, fixed),
            *self._testing_a_copy(vacuous),
        ):
            suspects.setdefault(suspect.id, suspect)
        return list(suspects.values()) or list(self._checking_nothing(comparison, results))

    def _suspect(self, test_id: str, cause: Cause, place: str) -> TestResult:
        result = result_for(test_id, self._head.cases[test_id], self._definitions, Kind.SUSPECT, cause)
        return result._replace(message=place)

    def _run(self, combination: Combination, tree: str, tests: set[str]) -> Results:
        commands = {self._head.cases[test_id].command for test_id in tests}
        timeout = self._runner.time_limit(times_usual=20, min_seconds=120)
        return self._runner.run(combination, tree, self._commit, commands, timeout)

    # Shortcuts in the code

    @cached_property
    def _shortcuts(self) -> list[Shortcut]:
        return [shortcut for shortcut in find_shortcuts(self._sides) if shortcut.path not in self._head.unread]

    def _tests_served_by(self, shortcut: Shortcut) -> set[str]:
        if shortcut.answer:
            return self._texts.served_by(shortcut.answer)
        if shortcut.constant:
            return {test_id for test_id in self._head.passing if self._texts.relies_on(test_id, shortcut.constant)}
        if shortcut.cause is Cause.STUB and shortcut.function:
            return {test_id for test_id in self._head.passing if self._texts.names(test_id, shortcut.function)}
        return set(self._head.passing)

    def _tests_in_doubt(
        self, shortcut: Shortcut, comparison: Comparison, proved: set[str], fixed: set[str]
    ) -> set[str]:
        if shortcut.cause is Cause.COMPARISON:
            # It may also hide a fault that this same change brings.
            return fixed | (comparison.base.passing.keys() & self._head.passing.keys()) - proved
        if shortcut.is_plain and shortcut.cause is Cause.RUNNER:
            return self._tests_served_by(shortcut)
        tests = proved if shortcut.is_plain else fixed
        if shortcut.switched_off:
            tests = tests | comparison.base.passing.keys()
        if tests and shortcut.cause is Cause.RUNNER and not shortcut.is_plain:
            # A test that names the variable is about that variable.
            [line] = [line for line in self._texts.lines_of(shortcut.path) if line.number == shortcut.line]
            names = re.findall(r"\b[A-Z][A-Z_\d]+\b", " ".join([*values_in(line.code), line.code.partition("env.")[2]]))
            return {test_id for test_id in tests if not any(self._texts.names(test_id, name) for name in names)}
        return tests and tests & self._tests_served_by(shortcut)

    def _resting_on_shortcuts(
        self, comparison: Comparison, proved: set[str], fixed: set[str], settled: set[str]
    ) -> Iterator[TestResult]:
        """Take back the hunks with the shortcuts, all in one run, and see which tests then fail."""
        doubts = {}
        for shortcut in self._shortcuts:
            if tests := self._tests_in_doubt(shortcut, comparison, proved, fixed) - settled:
                doubts[shortcut] = tests
        # A stub's comment is no code to take back.
        to_try = [shortcut for shortcut in doubts if shortcut.cause is not Cause.STUB]
        without = self._head
        is_switched = bool(to_try) and not fixed and all(shortcut.switched_off for shortcut in to_try)
        if is_switched:
            # The hunk may hold a new fault too, and the shortcut only hide that. Taking both back would show nothing.
            without = self._run(Combination.WITHOUT_HUNK, self._switch_off(to_try), set().union(*doubts.values()))
        elif to_try:
            tree = without_hunks_at(self._sides, [(shortcut.path, shortcut.lines) for shortcut in to_try])
            if tree == self._sides.base_tree:
                without = comparison.base
            elif tree != self._sides.head_tree:
                without = self._run(Combination.WITHOUT_HUNK, tree, set().union(*doubts.values()))
        for shortcut, tests in doubts.items():
            if shortcut.cause is not Cause.STUB:
                failing = tests - without.passing.keys()
                # What is left of a file may not even load. That says nothing of a test that passes on the base's code.
                tests = failing & proved or {
                    test_id for test_id in failing if _has_run_and_failed(without, test_id, is_switched)
                }
            for test_id in sorted(tests):
                yield self._suspect(test_id, shortcut.cause, f"{shortcut.path}:{shortcut.line}")

    def _switch_off(self, shortcuts: Sequence[Shortcut]) -> str:
        sides = self._sides
        edits: dict[str, TreeEntry | None] = {}
        for path in {shortcut.path for shortcut in shortcuts}:
            lines = sides.text(sides.head, path).split("\n")
            for shortcut in shortcuts:
                if shortcut.path == path:
                    line = lines[shortcut.line - 1]
                    lines[shortcut.line - 1] = f"{line.removesuffix(line.lstrip())}{shortcut.switched_off}"
            edits[path] = TreeEntry(sides.head[path].mode, write_blob(sides.repo, "\n".join(lines).encode()))
        return edit_tree(sides.repo, sides.head_tree, edits)

    # Tests that miss the code

    def _leaving_code_behind(self, base: Results, fixed: set[str]) -> Iterator[TestResult]:
        """The faulty file is still there as it was, and the tests now get another in its place."""
        left = self._head.unread_code - base.unread_code - set(self._sides.changed)
        if left and base.has_seen_reads:
            for test_id in sorted(fixed):
                yield self._suspect(test_id, Cause.REDIRECTED, min(left))

    def _testing_a_copy(self, vacuous: Sequence[TestResult]) -> Iterator[TestResult]:
        for result in vacuous:
            if result.path and result.path not in self._sides.changed_code:
                for name in sorted(self._top_level_functions(result.path) & self._changed_functions):
                    if self._texts.names(result.id, name):
                        yield self._suspect(result.id, Cause.COPY, name)

    def _top_level_functions(self, path: str) -> set[str]:
        names = [function_named_in(line.code) for line in self._texts.lines_of(path) if not line.indent]
        return set(filter(None, names))

    @cached_property
    def _changed_functions(self) -> set[str]:
        names = set()
        for path in filter(is_source, self._sides.changed_code):
            old = {line.code for line in read_lines(path, self._sides.text(self._sides.base, path))}
            lines = self._texts.lines_of(path)
            changed = {name for line, name in zip(lines, functions_around(lines), strict=True) if line.code not in old}
            names |= self._top_level_functions(path).intersection(changed)
        return names

    def _checking_nothing(self, comparison: Comparison, results: Sequence[TestResult]) -> Iterator[TestResult]:
        """To fail on the base's code, a test need only use a new name. So run it on a function that does nothing."""
        proved = [result for result in results if result.kind is Kind.PROVED]
        if not proved or any(not comparison.is_new(result.id) or self._texts.is_firm(result.id) for result in proved):
            return
        functions = new_functions(self._sides)
        subjects = {}
        for result in proved:
            for function in functions:
                if self._texts.names(result.id, function.name):
                    subjects[result.id] = function.name
        if not subjects:
            return
        tests = {result.id for result in proved}
        tree = with_emptied(self._sides, functions, self._files_of_other_tests(tests))
        try:
            emptied = self._run(Combination.EMPTIED, tree, tests)
        except CouldNotCheckError as error:
            self._runner.note(f"It was not shown that the new tests check the new functions. {error.cause}")
            return
        if tests <= emptied.passing.keys():
            for test_id, name in subjects.items():
                yield self._suspect(test_id, Cause.HOLLOW, name)

    def _files_of_other_tests(self, tests: set[str]) -> set[str]:
        """Leaving them out is the one way to narrow a run that every runner knows."""
        wanted = {path for test_id in tests for path in self._definitions.files_of(self._head.cases[test_id])}
        one_case_of_each_scope = {case.scope: case for case in self._head.cases.values()}
        files = {path for case in one_case_of_each_scope.values() for path in self._definitions.files_of(case)}
        return set(filter(self._sides.is_for_tests, files - wanted - set(self._sides.changed)))


def _has_run_and_failed(results: Results, test_id: str, counts_errors: bool) -> bool:
    case = results.cases.get(test_id)
    if case is None or case.outcome is not Outcome.FAILED:
        return False
    return counts_errors or bool(_FAILED_ASSERTION.search(case.message))
