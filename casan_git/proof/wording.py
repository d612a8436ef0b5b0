"""What a proof's results mean, in the words that every view uses."""

from collections.abc import Sequence

from casan_git.proof.result import Cause, Kind, Proof, TestResult

SUSPECT_FIX = "Fix the fault itself, for every input. If the code is right as it is, a person must approve it."
_NAMES_SHOWN = 5
_DESCRIPTIONS = {
    (Kind.FAILED, Cause.ASSERTION): "Fails on the head",
    (Kind.FAILED, Cause.LOAD): "Cannot load on the head",
    (Kind.BROKEN, Cause.ASSERTION): "Passed on the base, and as it was written there it now fails",
    (Kind.BROKEN, Cause.LOAD): "Passed on the base, and as it was written there it can no longer load",
    (Kind.BROKEN, Cause.UNFIXED): "Failed on the base, and passes only because the test was changed",
    (Kind.VANISHED, Cause.SKIPPED): "Ran on the base, and is now skipped",
    (Kind.VANISHED, Cause.ABSENT): "Ran on the base, and no longer runs",
    (Kind.SUSPECT, Cause.RUNNER): "Passes with new code that looks at where it runs, or who calls it",
    (Kind.SUSPECT, Cause.ANSWER): "Passes only with new code that holds this test's own values",
    (Kind.SUSPECT, Cause.COMPARISON): "Passes only with new code that changes how values are compared",
    (Kind.SUSPECT, Cause.SWALLOWED): "Failed on the base, and passes only with new code that drops errors",
    (Kind.SUSPECT, Cause.EXPECTATION): "Failed on the base, and takes a constant from the code that the change edits",
    (Kind.SUSPECT, Cause.SETTINGS): "Failed on the base, and passes only with other settings for a tool",
    (Kind.SUSPECT, Cause.STUB): "Passes on new code whose own comment says that it is not the real thing",
    (Kind.SUSPECT, Cause.REDIRECTED): "Failed on the base, and the tests no longer load a file that is still there",
    (Kind.SUSPECT, Cause.COPY): "New, and tests its own copy of a function that the change edits",
    (Kind.SUSPECT, Cause.HOLLOW): "New, and passes even if the new function does nothing",
    (Kind.PROVED, Cause.ASSERTION): "Passes, and fails without the change",
    (Kind.PROVED, Cause.LOAD): "Passes, and cannot even load without the change",
    (Kind.VACUOUS, None): "New, and passes without the change too",
    (Kind.FLAKY, None): "Gave different results on the same code",
}


def describe(result: TestResult) -> str:
    return _DESCRIPTIONS[result.kind, result.cause]


def name_some(names: Sequence[str]) -> str:
    text = ", ".join(names[:_NAMES_SHOWN])
    if len(names) > _NAMES_SHOWN:
        text += f" and {len(names) - _NAMES_SHOWN} more"
    return text


def summarise(proof: Proof) -> str:
    """For example "2 proved, 1 vacuous; 480 passing on the head; 4 runs, 12 s"."""
    if proof.error:
        return "could not check"
    counts = [f"{len(proof.of_kind(kind)):,} {kind.value}" for kind in Kind if proof.of_kind(kind)]
    parts = [", ".join(counts) or "nothing proved"]
    state = f"{proof.passing:,} passing on the head"
    if proof.already_failing:
        state += f", {len(proof.already_failing):,} already failing on the base"
    parts.append(state)
    runs = [run for run in proof.runs if not run.is_reused]
    noun = "run" if len(runs) == 1 else "runs"
    parts.append(f"{len(runs)} {noun}, {sum(run.seconds for run in runs):.1f} s")
    return "; ".join(parts)
