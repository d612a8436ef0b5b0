"""How the tests went for a commit, in the words that every view uses."""

from collections.abc import Sequence
from typing import NamedTuple

from casan_git.model.runs import RED, Run, RunOutcome
from casan_git.model.trace import Step, Turn, last_commit_step
from casan_git.turns.runs import RecordedRun

_OUTCOMES = {"passed": "passed", "failed": "failed", "unknown": "ran", "not_started": "did not start"}


class SummaryOfTests(NamedTuple):
    outcome: RunOutcome
    text: str
    """Completes "tests …"."""


def outcome_word(run: Run) -> str:
    """A run whose result is unknown merely ran."""
    return _OUTCOMES[run.outcome]


def describe_run(run: Run) -> str:
    """Such as `tests passed in part`, or `build failed`."""
    subject = "tests" if run.kind == "test" else run.kind
    return f"{subject} {_outcome_and_extent(run)}"


def describe_on_tree(entry: RecordedRun, tree: str) -> str:
    """For a list under the heading "tests", in which only another kind needs its name."""
    result = _outcome_and_extent(entry.run) if entry.run.kind == "test" else describe_run(entry.run)
    if entry.run.outcome == "not_started":
        return result
    return f"{result} {_where(entry.tree, tree)}"


def summarize_tests(turns: Sequence[Turn], runs: Sequence[RecordedRun], tree: str) -> str | None:
    summary = judge_tests(turns, runs, tree)
    return summary.text if summary else None


def judge_tests(turns: Sequence[Turn], runs: Sequence[RecordedRun], tree: str) -> SummaryOfTests | None:
    """None if none ran. A build says nothing of the tests, and a pass hides no failure."""
    step = last_commit_step(turns)
    if step and step.tree:
        outcome: RunOutcome = "failed" if step.standings.get("test") in RED else "passed"
        return SummaryOfTests(outcome, f"{_describe_standing(step)} {_where(step.tree, tree)}")

    tests = [entry for entry in runs if entry.run.kind == "test" and entry.run.outcome != "not_started"]
    if not tests:
        return None
    candidates = [entry for entry in tests if entry.tree == tree] or tests
    last = candidates[-1]
    for entry in reversed(candidates):
        if entry.tree != last.tree or (entry.run.outcome == "passed" and entry.run.is_whole):
            break
        if entry.run.outcome == "failed":
            return SummaryOfTests("failed", describe_on_tree(entry, tree))
    return SummaryOfTests(last.run.outcome, describe_on_tree(last, tree))


def _describe_standing(step: Step) -> str:
    standing = step.standings.get("test")
    if standing in RED:
        return "failed"
    return "passed" if standing == "passed" else "passed in part"


def _outcome_and_extent(run: Run) -> str:
    if run.outcome == "passed" and not run.is_whole:
        return "passed in part"
    return outcome_word(run)


def _where(tested_tree: str | None, tree: str) -> str:
    if tested_tree == tree:
        return "on this tree"
    return "on another tree" if tested_tree else "on an unknown tree"
