"""Say what the runs show about each test."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from casan_git.proof.definitions import Definition, Definitions
from casan_git.proof.renames import find_renames
from casan_git.proof.report import Case, Cases, Outcome
from casan_git.proof.result import Cause, Kind, TestResult
from casan_git.proof.runner import Results
from casan_git.proof.sides import Sides, is_source

_RAN = (Outcome.PASSED, Outcome.FAILED, Outcome.NOT_LOADED)
# pytest spells the escape character out, because XML cannot hold it.
_COLOUR_CODE = re.compile(r"(?:\x1b|#x1B)\[[\d;]*m")


@dataclass
class Comparison:
    sides: Sides
    old: Definitions
    new: Definitions
    head: Results
    base: Results
    new_tests: Results
    """The head's tests on the base's code."""
    old_tests: Results
    """The base's tests on the head's code."""

    def results(self) -> list[TestResult]:
        return [*self._failed(), *self._broken(), *self._vanished(), *self._proved(), *self._vacuous()]

    @cached_property
    def renamed(self) -> dict[str, str]:
        gone = {test_id: case for test_id, case in _that_ran(self.base).items() if test_id not in self.head.cases}
        added = {test_id: case for test_id, case in _that_ran(self.head).items() if test_id not in self.base.cases}
        kept = {test_id: case for test_id, case in self.base.cases.items() if test_id in self.head.cases}
        return find_renames(gone, added, kept, self.old, self.new)

    @cached_property
    def already_failing(self) -> list[str]:
        failures = [test_id for test_id, case in self.head.cases.items() if case.outcome.is_failure]
        return [test_id for test_id in failures if _is_failure(self.base.outcome(self._old_id(test_id)))]

    @cached_property
    def unknown(self) -> list[str]:
        """The new tests that pass, and that neither ran nor failed to load on the base's code."""
        unknown = []
        for test_id, case in self.head.passing.items():
            did_not_run = self.new_tests.outcome(test_id) in (None, Outcome.SKIPPED)
            if did_not_run and self.is_new(test_id) and not self._failure_cause(self.new_tests, test_id, case):
                unknown.append(test_id)
        return unknown

    def is_new_or_changed(self, test_id: str) -> bool:
        if self.is_new(test_id):
            return True
        before, after = self._both_definitions(test_id)
        return bool(before and after and before.text != after.text)

    def failed_on_base(self, test_id: str) -> bool:
        """By itself, or because its file could not load."""
        if not self.is_new(test_id):
            return _is_failure(self.base.outcome(self._old_id(test_id)))
        case = self.head.cases[test_id]
        before = self.old.find(case)
        after = self.new.find(case)
        return bool(before and after and before.text == after.text and self._failure_cause(self.base, test_id, case))

    def is_still_written(self, old_id: str) -> bool:
        """Whether the head has the text of a base's test, as it was."""
        case = self.base.cases[old_id]
        before = self.old.find(case)
        after = self.new.find(case)
        if before and after:
            return before.text == after.text
        files = self.old.files_of(case)
        return bool(files) and set(files).isdisjoint(self.sides.changed)

    def _failed(self) -> Iterator[TestResult]:
        already_failing = set(self.already_failing)
        for test_id, case in self.head.cases.items():
            if case.outcome.is_failure and test_id not in already_failing:
                yield result_for(
                    test_id, case, self.new, Kind.FAILED, self._failure_cause(self.head, test_id, case), case
                )

    def _broken(self) -> Iterator[TestResult]:
        for test_id, case in _that_ran(self.base).items():
            cause = self._failure_cause(self.old_tests, test_id, case)
            on_head = self.head.outcome(self.renamed.get(test_id, test_id))
            if cause is None or _is_failure(on_head) or self._cannot_load_on_head(test_id, case):
                continue
            if case.outcome.is_failure:
                if on_head is not Outcome.PASSED:
                    continue
                cause = Cause.UNFIXED
            yield result_for(
                test_id, case, self.old, Kind.BROKEN, cause, self._failure_in(self.old_tests, test_id, case)
            )
        for test_id, case in self._files_that_no_longer_fail.items():
            if test_id in self.old_tests.cases and self._runs_on_head(case):
                yield result_for(test_id, case, self.old, Kind.BROKEN, Cause.UNFIXED, self.old_tests.cases[test_id])

    def _vanished(self) -> Iterator[TestResult]:
        for test_id, case in _that_ran(self.base).items():
            on_head = self.head.outcome(self.renamed.get(test_id, test_id))
            if on_head is Outcome.SKIPPED:
                yield result_for(test_id, case, self.old, Kind.VANISHED, Cause.SKIPPED)
            elif on_head is None and not self._cannot_load_on_head(test_id, case):
                yield result_for(test_id, case, self.old, Kind.VANISHED, Cause.ABSENT)
        for test_id, case in self._files_that_no_longer_fail.items():
            if not self._runs_on_head(case):
                yield result_for(test_id, case, self.old, Kind.VANISHED, Cause.ABSENT)
        for test_id, case in self.base.cases.items():
            if case.is_whole_file and self.head.outcome(test_id) is Outcome.SKIPPED:
                yield result_for(test_id, case, self.old, Kind.VANISHED, Cause.SKIPPED)

    def _proved(self) -> Iterator[TestResult]:
        for test_id, case in self.head.passing.items():
            cause = self._failure_cause(self.new_tests, test_id, case)
            if cause is None or self._is_bystander(test_id, case, cause):
                continue
            yield result_for(
                test_id, case, self.new, Kind.PROVED, cause, self._failure_in(self.new_tests, test_id, case)
            )

    def _is_bystander(self, test_id: str, case: Case, cause: Cause) -> bool:
        """Whether an old test fails on the base's code only because an import has, or another test before it."""
        old_id = self._old_id(test_id)
        if self.base.outcome(old_id) is not Outcome.PASSED:
            return False
        if self.old_tests.outcome(old_id) is Outcome.FAILED:
            return cause is Cause.LOAD and not self.is_new_or_changed(test_id)
        if self._fails_like_unchanged_tests(test_id):
            return True
        if cause is Cause.LOAD:
            # A new mark or another row of its table does not make it need the change.
            before, after = self._both_definitions(test_id)
            return not before or not after or before.body == after.body
        if self.is_new_or_changed(test_id):
            return False
        if self._has_changed_test_that_fails:
            return True
        # What it expects may stand elsewhere in its file, or in a file of data.
        own_files = self.new.files_of(case)
        return bool(own_files) and not any(
            path in own_files or not is_source(path) for path in self.sides.changed_tests
        )

    def _fails_like_unchanged_tests(self, test_id: str) -> bool:
        failure = self._failures_without_change.get(test_id)
        return failure is not None and failure.message in self._messages_of_dragged_tests

    @cached_property
    def _messages_of_dragged_tests(self) -> set[str]:
        """A new test that fails may leave a lock or a context behind, on which the old ones then fail."""
        messages = set()
        if any(map(self.is_new, self._failures_without_change)):
            for test_id, failure in self._failures_without_change.items():
                old_id = self._old_id(test_id)
                passes_as_it_was = old_id in self.base.passing and old_id in self.old_tests.passing
                if passes_as_it_was and not self.is_new_or_changed(test_id):
                    messages.add(failure.message)
        return messages

    @cached_property
    def _has_changed_test_that_fails(self) -> bool:
        return any(map(self.is_new_or_changed, self._failures_without_change))

    @cached_property
    def _failures_without_change(self) -> Cases:
        """Of the tests that pass on the head, those that fail on the base's code."""
        cases = self.new_tests.cases.items()
        return {test_id: case for test_id, case in cases if case.outcome.is_failure and test_id in self.head.passing}

    def _vacuous(self) -> Iterator[TestResult]:
        for test_id, case in self.head.passing.items():
            if self.is_new(test_id) and self.new_tests.outcome(test_id) is Outcome.PASSED:
                yield result_for(test_id, case, self.new, Kind.VACUOUS)

    @cached_property
    def _files_that_no_longer_fail(self) -> Cases:
        whole_files = {test_id: case for test_id, case in self.base.cases.items() if case.is_whole_file}
        return {test_id: case for test_id, case in whole_files.items() if test_id not in self.head.cases}

    @cached_property
    def _old_ids(self) -> dict[str, str]:
        return {new_id: old_id for old_id, new_id in self.renamed.items()}

    def _old_id(self, test_id: str) -> str:
        return self._old_ids.get(test_id, test_id)

    def _both_definitions(self, test_id: str) -> tuple[Definition | None, Definition | None]:
        """Of a test that is on both sides: the base's, and the head's."""
        return self.old.find(self.base.cases[self._old_id(test_id)]), self.new.find(self.head.cases[test_id])

    def is_new(self, test_id: str) -> bool:
        return self._old_id(test_id) not in self.base.cases

    def _cannot_load_on_head(self, test_id: str, case: Case) -> bool:
        """Then its file is reported as failed, which says it all."""
        if self.renamed.get(test_id, test_id) in self.head.cases:
            return False
        return not self._newly_unloadable_files.isdisjoint(self.old.files_of(case))

    @cached_property
    def _newly_unloadable_files(self) -> set[str]:
        files = set()
        for test_id, case in self.head.cases.items():
            if case.is_whole_file and test_id not in self.base.cases:
                files.update(self.new.files_of(case))
        return files

    def _runs_on_head(self, whole_file: Case) -> bool:
        """Whether a file that could not load on the base now gives tests. Without file names, any new test does."""
        files = set(self.old.files_of(whole_file))
        for test_id, case in _that_ran(self.head).items():
            if self.is_new(test_id):
                own_files = self.new.files_of(case)
                if not files or not own_files or files.intersection(own_files):
                    return True
        return False

    def _failure_cause(self, results: Results, test_id: str, case: Case) -> Cause | None:
        """Returns None for a test that passed, was skipped, or simply is not there."""
        if test_id not in results.cases and (case.command in results.unloaded or case.command in results.unexplained):
            return Cause.LOAD
        failure = self._failure_in(results, test_id, case)
        if failure and failure.outcome is Outcome.FAILED:
            return Cause.ASSERTION
        if failure and failure.outcome is Outcome.NOT_LOADED:
            return Cause.LOAD
        return None

    def _failure_in(self, results: Results, test_id: str, case: Case) -> Case | None:
        """The test's own failure, or that of its file."""
        if test_id in results.cases:
            return results.cases[test_id]
        if case.is_whole_file:
            return None
        files = self._files_of(case)
        for whole_file in results.whole_files(case.command):
            other_files = self._files_of(whole_file)
            if not files or not other_files or files & other_files:
                return whole_file
        return None

    def _files_of(self, case: Case) -> set[str]:
        return {*self.new.files_of(case), *self.old.files_of(case)}


def _that_ran(results: Results) -> Cases:
    return {test_id: case for test_id, case in results.cases.items() if case.outcome in _RAN and not case.is_whole_file}


def _is_failure(outcome: Outcome | None) -> bool:
    return outcome is not None and outcome.is_failure


def result_for(
    test_id: str,
    case: Case,
    definitions: Definitions,
    kind: Kind,
    cause: Cause | None = None,
    failure: Case | None = None,
) -> TestResult:
    result = TestResult(test_id, kind, cause)
    if failure and failure.message:
        result = result._replace(message=_COLOUR_CODE.sub("", failure.message))
    definition = definitions.find(case)
    if definition:
        return result._replace(path=definition.path, line=definition.line)
    files = definitions.files_of(case)
    if len(files) == 1:
        return result._replace(path=files[0])
    return result
