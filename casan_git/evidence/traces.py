"""The published form of a turn: a record in the note of a commit that refers to it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from casan_git.evidence.chain import fields_of
from casan_git.evidence.records import TRACE, Statement, canonical
from casan_git.evidence.store import Store, path_in_note
from casan_git.evidence.trust import Checked, check_file
from casan_git.git.repo import Repo
from casan_git.git.trees import lines_starting
from casan_git.model.errors import TamperedError
from casan_git.model.trace import Turn
from casan_git.policy.policy import Policy


def reference(turn: Turn) -> dict[str, object]:
    """How a verdict names the part of a turn on which it rests."""
    return {"id": turn.id, "steps": len(turn.steps), "digest": turn.digest}


def references(verdict: Statement) -> list[tuple[str, int, str]]:
    """The id, length and digest of each turn that a verdict names."""
    try:
        return [(str(one["id"]), int(one["steps"]), str(one["digest"])) for one in verdict.predicate.get("turns", ())]
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise TamperedError("its list of turns is malformed") from error


def trace_statement(turn: Turn, commit: str, public_paths: Collection[str], with_details: bool) -> Statement:
    steps = [fields_of(step) for step in turn.steps]
    used = {alias for step in turn.steps for alias in (*step.reads, *step.writes)}
    # The result stands in the commit's note, where the turn's id lets a rewritten commit find the trace.
    return Statement.about(
        TRACE,
        canonical(steps),
        commit=commit,
        result=turn.id,
        digest=turn.digest,
        steps=steps,
        paths={alias: path for alias, path in turn.paths.items() if alias in used and path in public_paths},
        details=list(turn.details) if with_details else [],
    )


def trusted_turns(records: Iterable[Checked]) -> list[Turn]:
    return [one.turn for one in records if one.turn and not one.distrust]


def published_turns(
    stores: Sequence[Store], turn_ids: Collection[str], policy: Policy, commit: str = ""
) -> dict[str, Turn]:
    """The longest trusted trace of each turn: as published for `commit`, or else for whichever commit."""

    def among(store: Store, listed: Mapping[str, list[str]], names: Iterable[str]) -> list[Turn]:
        return trusted_turns(_records(store, (line for name in names for line in listed.get(name, ())), policy))

    turns = [turn for store in stores if commit for turn in among(store, _by_turn(store.note(commit)), turn_ids)]
    if others := set(turn_ids) - {turn.id for turn in turns}:
        turns += (turn for s in stores for turn in among(s, _in_all_notes(s.repo, s.tips.notes), sorted(others)))
    found: dict[str, Turn] = {}
    for turn in sorted(turns, key=lambda turn: len(turn.steps)):
        paths = {**found[turn.id].paths, **turn.paths} if turn.id in found else turn.paths
        found[turn.id] = turn._replace(paths=paths)
    return {name: turn for name, turn in found.items() if name in turn_ids}


def _records(store: Store, lines: Iterable[str], policy: Policy) -> Iterator[Checked]:
    for path in map(path_in_note, lines):
        # A damaged record counts for nothing here, and is reported with its own commit.
        with suppress(TamperedError):
            if bundle := store.bundle(path):
                yield check_file(path, bundle, policy)


@lru_cache(maxsize=4)
def _in_all_notes(repo: Repo, notes: str | None) -> dict[str, list[str]]:
    return _by_turn(lines_starting(repo, notes, TRACE)) if notes else {}


def _by_turn(lines: Iterable[str]) -> dict[str, list[str]]:
    """Those lines of notes that stand for traces."""
    listed: dict[str, list[str]] = {}
    for line in lines:
        if line.startswith(f"{TRACE} "):
            listed.setdefault(line.split(" ")[1], []).append(line)
    return listed
