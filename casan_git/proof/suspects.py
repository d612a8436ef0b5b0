"""Find the tests that pass for a doubtful reason: they rest on a shortcut in the code, or do not reach the code."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from casan_git.git.objects import TreeEntry
from casan_git.git.scratch import edit_tree, write_blob
from casan_git.proof import signs
from casan_git.proof.compare import Comparison, result_for
from casan_git.proof.deep import without_hunks_at
from casan_git.proof.definitions import Definitions
from casan_git.proof.emptied import new_functions, with_emptied
from casan_git.proof.lines import function_named_in, functions_around, read_lines, values_in
from casan_git.proof.report import Outcome
from casan_git.proof.result import Cause, Combination, CouldNotCheckError, Kind, Revision, TestResult
from casan_git.proof.runner import Results, Runner
from casan_git.proof.shortcuts import Shortcut, find_shortcuts
from casan_git.proof.sides import Sides, is_source
from casan_git.proof.texts import TestTexts

_FAILED_ASSERTION = re.compile(r"(?i)assert|expect|\bwant\b")

Doubts = dict[Shortcut, set[str]]
"""The tests that each shortcut may serve."""


class Suspects:
    def __init__(
        self, sides: Sides, definitions: Definitions, runner: Runner, results: Results, base: Revision, head: Revision
    ) -> None:
        self._sides = sides
        self._definitions = definitions
        self._runner = runner
        self._head = results
        self._base_commit = base.commit
        self._head_commit = head.commit
        self._texts = TestTexts(sides, definitions, results.passing)

    def needs_base(self) -> bool:
        """For a change to the code alone: whether a test that a shortcut could serve may have been failing."""
        tests = set()
        for shortcut in self._shortcuts:
            served = self._tests_served_by(shortcut)
            if served and (shortcut.switched_off or shortcut.cause is Cause.COMPARISON):
                return True
            if served and shortcut.cause is Cause.RUNNER and shortcut.is_plain:
                return True
            tests |= served
        if not tests:
            return False
        base = self._run_some(Combination.BASE, self._sides.base_tree, tests)
        return base is None or not tests <= base.passing.keys()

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
        """Run only the files of these tests, if that works."""
        return self._run_some(combination, tree, tests) or self._run_tree(combination, tree, tests, is_partial=False)

    def _run_some(self, combination: Combination, tree: str, tests: set[str]) -> Results | None:
        """Returns None if there is nothing to leave out, or if the tests do not load: they may need the others."""
        others = self._files_of_other_tests(tests)
        if not others:
            return None
        partial_tree = edit_tree(self._sides.repo, tree, dict.fromkeys(others))
        try:
            results = self._run_tree(combination, partial_tree, tests, is_partial=True)
        except CouldNotCheckError:
            return None
        if results.timed_out or all(results.outcome(test_id) in (Outcome.PASSED, Outcome.FAILED) for test_id in tests):
            return results
        return None

    def _run_tree(self, combination: Combination, tree: str, tests: set[str], is_partial: bool) -> Results:
        commit = self._base_commit if combination is Combination.BASE else self._head_commit
        commands = {self._head.cases[test_id].command for test_id in tests}
        timeout = self._runner.time_limit(times_usual=20, min_seconds=120)
        return self._runner.run(combination, tree, commit, commands, timeout, is_partial=is_partial)

    def _files_of_other_tests(self, tests: set[str]) -> set[str]:
        """Leaving them out is the one way to narrow a run that every runner knows."""
        wanted = {path for test_id in tests for path in self._definitions.files_of(self._head.cases[test_id])}
        one_case_of_each_scope = {case.scope: case for case in self._head.cases.values()}
        files = {path for case in one_case_of_each_scope.values() for path in self._definitions.files_of(case)}
        return set(filter(self._sides.is_for_tests, files - wanted))

    # Shortcuts in the code

    @cached_property
    def _shortcuts(self) -> list[Shortcut]:
        return [shortcut for shortcut in find_shortcuts(self._sides) if shortcut.path not in self._head.unread]

    def _tests_served_by(self, shortcut: Shortcut) -> set[str]:
        texts = self._texts
        tests = self._head.passing
        if shortcut.answer:
            return texts.served_by(shortcut.answer)
        if shortcut.constant:
            code = self._sides.text(self._sides.head, shortcut.path)
            is_used = len(re.findall(rf"\b{shortcut.constant}\b", code)) > 1
            return {test_id for test_id in tests if texts.relies_on(test_id, shortcut.constant, is_used)}
        if shortcut.cause is Cause.STUB and shortcut.function:
            return {test_id for test_id in tests if texts.names(test_id, shortcut.function)}
        if shortcut.cause is Cause.SWALLOWED:
            return {test_id for test_id in tests if not texts.provokes_an_error(test_id)}
        if shortcut.cause is Cause.RUNNER:
            # A test that names the variable is about that variable.
            return tests.keys() - self._tests_naming(self._variables_at(shortcut))
        return set(tests)

    def _variables_at(self, shortcut: Shortcut) -> set[str]:
        [code] = [line.code for line in self._texts.lines_of(shortcut.path) if line.number == shortcut.line]
        return set(re.findall(r"\b[A-Z][A-Z_\d]+\b", " ".join([*values_in(code), code.partition("env.")[2]])))

    def _tests_naming(self, names: set[str]) -> set[str]:
        return {test_id for test_id in self._head.passing if any(self._texts.names(test_id, name) for name in names)}

    def _tests_in_doubt(
        self, shortcut: Shortcut, comparison: Comparison, proved: set[str], fixed: set[str]
    ) -> set[str]:
        if shortcut.cause is Cause.RUNNER and shortcut.is_plain:
            tests = fixed or self._tests_near(shortcut)
        elif shortcut.is_plain:
            tests = proved
        else:
            tests = fixed
        if shortcut.switched_off or shortcut.cause is Cause.COMPARISON:
            # It may also hide a fault that this same change brings.
            tests = tests | (comparison.base.passing.keys() - proved)
        if not tests:
            return set()
        return tests & self._tests_served_by(shortcut)

    def _tests_near(self, shortcut: Shortcut) -> set[str]:
        """Those that name its function, or else another of its file."""
        if shortcut.function and (tests := self._tests_naming({shortcut.function})):
            return tests
        return self._tests_naming(self._top_level_functions(shortcut.path))

    def _resting_on_shortcuts(
        self, comparison: Comparison, proved: set[str], fixed: set[str], settled: set[str]
    ) -> Iterator[TestResult]:
        doubts = {}
        for shortcut in self._shortcuts:
            if tests := self._tests_in_doubt(shortcut, comparison, proved, fixed) - settled:
                doubts[shortcut] = tests
        to_try = {shortcut: tests for shortcut, tests in doubts.items() if shortcut.is_tried}
        if any(shortcut.cause is Cause.RUNNER and not shortcut.is_tried for shortcut in doubts):
            # The change is held as it is, and a hunk that is taken back might take the guard with it.
            doubts = {shortcut: tests for shortcut, tests in doubts.items() if not shortcut.is_tried}
        elif to_try:
            doubts.update(self._tests_that_need(to_try, comparison.base, proved, fixed))
        for shortcut, tests in doubts.items():
            for test_id in sorted(tests):
                yield self._suspect(test_id, shortcut.cause, f"{shortcut.path}:{shortcut.line}")

    def _tests_that_need(self, doubts: Doubts, base: Results, proved: set[str], fixed: set[str]) -> Doubts:
        """Take back the shortcuts, all in one run, and see which tests then fail."""
        # A hunk may hold a new fault too, and the shortcut only hide that. Taking both back would show nothing.
        is_switched = not fixed and all(shortcut.switched_off for shortcut in doubts)
        if is_switched:
            tree = self._switch_off(list(doubts))
        else:
            tree = without_hunks_at(self._sides, [(shortcut.path, shortcut.lines) for shortcut in doubts])
        without = base
        if tree != self._sides.base_tree:
            without = self._run(Combination.WITHOUT_HUNK, tree, set().union(*doubts.values()))

        needing = {}
        for shortcut, tests in doubts.items():
            failing = tests - without.passing.keys()
            if is_switched:
                needing[shortcut] = failing
            else:
                # What is left of a file may not even load. That says nothing of a test that passes on the base's code.
                needing[shortcut] = (failing & proved) or _failing_an_assertion(without, failing)
        return needing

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
        if left and base.has_seen_reads and signs.may_redirect_tests(self._sides, self._head.unread):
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
        tree = with_emptied(self._sides, functions)
        try:
            emptied = self._run(Combination.EMPTIED, tree, tests)
        except CouldNotCheckError as error:
            self._runner.note(f"It was not shown that the new tests check the new functions. {error.cause}")
            return
        if emptied.unloaded:
            self._runner.note("The new tests gave no result with the new functions emptied, so that showed nothing.")
        elif tests <= emptied.passing.keys():
            for test_id, name in subjects.items():
                yield self._suspect(test_id, Cause.HOLLOW, name)


def _failing_an_assertion(results: Results, tests: set[str]) -> set[str]:
    failed = [test_id for test_id in tests if results.outcome(test_id) is Outcome.FAILED]
    return {test_id for test_id in failed if _FAILED_ASSERTION.search(results.cases[test_id].message)}
