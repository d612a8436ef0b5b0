"""Prove one tree against another: choose the runs that can tell something, and say what they did not show."""

from collections.abc import Sequence
from dataclasses import dataclass

from casan_git.detect.patterns import Scanner
from casan_git.detect.redact import redact
from casan_git.git.repo import Repo
from casan_git.policy.config import TestSettings
from casan_git.proof import signs
from casan_git.proof.cache import ResultCache
from casan_git.proof.combinations import Combinations
from casan_git.proof.compare import Comparison
from casan_git.proof.deep import try_hunks
from casan_git.proof.definitions import Definitions
from casan_git.proof.flaky import find_flaky
from casan_git.proof.report import Outcome
from casan_git.proof.result import BrokenBaseError, Combination, CouldNotCheckError, Kind, Proof, Revision, TestResult
from casan_git.proof.runner import Progress, Results, Runner
from casan_git.proof.sides import Sides, is_source
from casan_git.proof.skips import is_old_skip
from casan_git.proof.suspects import Suspects
from casan_git.proof.wording import name_some
from casan_git.proof.workspace import open_workspace

_MAX_MESSAGE_CHARS = 200


@dataclass(frozen=True)
class ProofOptions:
    full: bool = False
    """Run the base even if no test has changed."""
    reuse: bool = True
    """Take the base's results from an earlier proof."""
    deep_seconds: float | None = None
    """How long to spend on taking back hunks."""


def prove_trees(
    repo: Repo,
    base: Revision,
    head: Revision,
    settings: TestSettings,
    scanner: Scanner,
    options: ProofOptions,
    progress: Progress = lambda _: None,
) -> Proof:
    """When it returns, every process that the tests started has ended."""
    proof = Proof(base, head, [redact(command, scanner) for command in settings.run])
    sides = Sides(repo, base.tree, head.tree, settings)
    with open_workspace(repo.name) as workspace:
        runner = Runner(sides, settings, workspace, scanner, progress)
        try:
            _Prover(proof, sides, runner, settings, options).prove()
        except CouldNotCheckError as error:
            proof.results = []
            proof.error = type(error)(redact(error.cause, scanner), error.fix, error.output)
    proof.runs = runner.runs
    proof.notes += runner.notes
    _redact(proof, scanner)
    return proof


class _Prover:
    def __init__(
        self, proof: Proof, sides: Sides, runner: Runner, settings: TestSettings, options: ProofOptions
    ) -> None:
        self._proof = proof
        self._sides = sides
        self._runner = runner
        self._options = options
        cache = ResultCache(sides.repo, settings, runner.installs.folders) if options.reuse else None
        self._combinations = Combinations(sides, runner, proof.base, proof.head, cache)
        self._old = Definitions(sides, sides.base)
        self._new = Definitions(sides, sides.head)

    def prove(self) -> None:
        proof = self._proof
        head = self._combinations.results(Combination.HEAD)
        self._runner.require_report(head, Combination.HEAD)
        proof.passing = len(head.passing)
        if not self._sides.changes_code(head.unread):
            self._combinations.treat_code_as_unchanged()
        may_redirect = signs.may_redirect_tests(self._sides, head.unread)
        # Kept results do not say which files the base read.
        if not may_redirect:
            self._combinations.reuse_base()

        suspects = Suspects(self._sides, self._new, self._runner, head, proof.base, proof.head)
        inline = self._files_with_inline_tests(head)
        if inline or may_redirect or self._needs_base(head) or suspects.needs_base():
            self._compare_with_base(inline, suspects)
        else:
            proof.notes.append(
                "No test changed and none fails, so the base's suite was not run. "
                "--full shows which tests the change fixes."
            )
        if proof.verdict == "PASS":
            self._require_a_passing_test(head)
        if not proof.of_kind(Kind.FAILED):
            self._require_explained_failures(head)
        self._note_what_was_not_shown(head, inline)
        if not proof.of_kind(Kind.FLAKY):
            self._combinations.store()
        if self._options.deep_seconds is not None and not proof.of_kind(Kind.FAILED):
            reliable = head.passing.keys() - proof.ids(Kind.FLAKY)
            budget = self._options.deep_seconds
            proof.hunks = try_hunks(self._sides, self._runner, proof.head.commit, reliable, head.unread, budget)

    def _needs_base(self, head: Results) -> bool:
        if self._options.full or self._combinations.changes_tests or self._combinations.has_results(Combination.BASE):
            return True
        # Only the base can say whether a failure or a skip is an old one.
        if head.unexplained or any(case.outcome.is_failure for case in head.cases.values()):
            return True
        skipped = [case for case in head.cases.values() if case.outcome is Outcome.SKIPPED]
        if not all(is_old_skip(self._sides, self._new, case) for case in skipped):
            return True
        return signs.may_hide_tests(self._sides)

    def _files_with_inline_tests(self, head: Results) -> list[str]:
        """Rust's modules, doctests, and tests whose files are not named like tests."""
        one_case_of_each_scope = {case.scope: case for case in head.cases.values()}
        reported = set()
        for case in one_case_of_each_scope.values():
            files = self._new.files_of(case)
            if len(files) == 1:
                reported.add(files[0])
        return sorted(reported.intersection(self._sides.changed_code).union(signs.with_inline_tests(self._sides)))

    def _compare_with_base(self, inline: Sequence[str], suspects: Suspects) -> None:
        comparison = self._compare()
        results = comparison.results()
        if self._combinations.is_base_reused and _blames_any(results):
            # Something outside the repository may have changed since, so the blame must not rest on old results.
            self._combinations.forget_reused_base()
            comparison = self._compare()
            results = comparison.results()
        flaky = find_flaky(self._combinations, self._runner, comparison, results)

        proof = self._proof
        proof.results = [result for result in results if result.id not in flaky]
        by_id = {result.id: result for result in results}
        for test_id in sorted(flaky):
            proof.results.append(by_id[test_id]._replace(kind=Kind.FLAKY, cause=None, message=None))
        if not proof.of_kind(Kind.FAILED):
            doubtful = suspects.find(comparison, proof.results)
            ids = {result.id for result in doubtful}
            proof.results = [
                result for result in proof.results if result.kind is not Kind.PROVED or result.id not in ids
            ]
            proof.results += doubtful
        proof.already_failing = [test_id for test_id in comparison.already_failing if test_id not in flaky]
        proof.renamed = comparison.renamed
        if inline:
            # These tests are missing from the base's code only because they are written in it.
            proof.results = [
                result for result in proof.results if not (result.kind is Kind.PROVED and result.path in inline)
            ]
        elif comparison.unknown:
            proof.notes.append(f"These new tests did not run on the base's code: {name_some(comparison.unknown)}.")

    def _compare(self) -> Comparison:
        head = self._combinations.results(Combination.HEAD)
        try:
            base = self._base_results()
        except CouldNotCheckError as error:
            raise _error_on_base(error, head) from error
        new_tests = self._new_tests_results()
        old_tests = Results()
        if base.cases:
            old_tests = self._combinations.results(Combination.OLD_TESTS)
            self._require_report_or_failure(old_tests, Combination.OLD_TESTS)
        for finished in old_tests.unloaded.values():
            # These tests have no message of their own.
            last_line = self._runner.output_of(finished).strip().rpartition("\n")[2][:_MAX_MESSAGE_CHARS]
            self._runner.note(f"The base's tests could not run on the head's code. The output ends: {last_line}")
        return Comparison(self._sides, self._old, self._new, head, base, new_tests, old_tests)

    def _base_results(self) -> Results:
        base = self._combinations.results(Combination.BASE)
        if not any(is_source(path) and self._sides.is_for_tests(path) for path in self._sides.base):
            # The change that brings a project's first tests has a base whose report is rightly empty.
            base.unloaded.clear()
        self._runner.require_report(base, Combination.BASE)
        return base

    def _new_tests_results(self) -> Results:
        results = self._combinations.results(Combination.NEW_TESTS)
        if results.timed_out:
            self._runner.note(
                "The head's tests did not end in time on the base's code. One may hang without the change."
            )
            return Results(results.cases)
        self._require_report_or_failure(results, Combination.NEW_TESTS)
        return results

    def _require_report_or_failure(self, results: Results, combination: Combination) -> None:
        """Without a report, only a failed command shows something: that its tests could not load."""
        if any(finished.exit_code in (None, 0) for finished in results.unloaded.values()):
            self._runner.require_report(results, combination)

    def _require_a_passing_test(self, head: Results) -> None:
        if not self._proof.passing and not self._proof.of_kind(Kind.FLAKY):
            failures = [case.message for case in head.cases.values() if case.outcome.is_failure]
            fix = "If the tests need a build, add it to the command. List untracked files in `copy` under [tests]."
            raise CouldNotCheckError("No test passes on the head.", fix, "".join(failures[:1]))

    def _require_explained_failures(self, head: Results) -> None:
        """Otherwise an approval of some other result would let a failing command through."""
        for number, finished in head.unexplained.items():
            cause = f"On the head, `{self._proof.commands[number]}` exited with {finished.exit_code}"
            if number in self._combinations.results(Combination.BASE).unexplained:
                self._proof.notes.append(f"{cause} though no test failed, as it did on the base.")
            else:
                fix = "Its output may say why: a file that cannot load, a crash, or too little coverage."
                raise CouldNotCheckError(
                    f"{cause}, but its report has no failure.", fix, self._runner.output_of(finished)
                )

    def _note_what_was_not_shown(self, head: Results, inline: Sequence[str]) -> None:
        notes = self._proof.notes
        if inline:
            notes.append(
                f"The tests inside {name_some(inline)} cannot be parted from the code. "
                "It was not shown whether they need the change, nor, doctests aside, whether they were changed to fit."
            )
        unloadable = [test_id for test_id in self._proof.already_failing if head.cases[test_id].is_whole_file]
        if unloadable:
            notes.append(f"These load on neither side, and may need a build or a package: {name_some(unloadable)}.")
        unread = sorted(path for path in head.unread if is_source(path))
        if unread:
            notes.append(f"No test read {name_some(unread)}.")
        aware = [path for path in signs.looking_for_the_runner(self._sides) if path not in head.unread]
        if aware:
            notes.append(f"New code in {name_some(aware)} mentions the test runner, and may act differently under it.")


def _error_on_base(error: CouldNotCheckError, head: Results) -> CouldNotCheckError:
    """Without the base's results, a failure on the head cannot be shown to be an old one."""
    has_failure = any(case.outcome.is_failure for case in head.cases.values())
    if has_failure or head.unexplained or not head.passing:
        way_out = "If this change repairs the base, make the tests pass on the head. A person can then approve it."
        return CouldNotCheckError(error.cause, f"{error.fix} {way_out}", error.output)
    way_out = "If this change repairs the base, the gate lets it merge once a person approves it."
    return BrokenBaseError(error.cause, f"{error.fix} {way_out}", error.output)


def _blames_any(results: Sequence[TestResult]) -> bool:
    return any(result.kind in (Kind.FAILED, Kind.BROKEN, Kind.VANISHED) for result in results)


def _redact(proof: Proof, scanner: Scanner) -> None:
    """A test's id may hold its parameters, and its message any value."""
    redacted: dict[str, str] = {}

    def clean(text: str) -> str:
        if text not in redacted:
            redacted[text] = redact(text, scanner)
        return redacted[text]

    for number, result in enumerate(proof.results):
        message = result.message
        if message:
            message = clean(message).strip().partition("\n")[0][:_MAX_MESSAGE_CHARS]
        proof.results[number] = result._replace(id=clean(result.id), message=message)
    proof.already_failing = list(map(clean, proof.already_failing))
    proof.renamed = {clean(old_id): clean(new_id) for old_id, new_id in proof.renamed.items()}
    proof.notes = list(map(clean, proof.notes))
    if proof.error:
        proof.error.output = clean(proof.error.output)
