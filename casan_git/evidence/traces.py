"""The published form of a turn: a record in the note of a commit that refers to it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from casan_git.evidence.chain import fields_of, turn_in
from casan_git.evidence.records import TRACE, Statement, canonical
from casan_git.evidence.store import Store, path_in_note
from casan_git.evidence.trust import Checked, check_file
from casan_git.git.repo import Repo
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
    return [
        turn_in(one.record.statement.predicate)
        for one in records
        if one.record.statement.kind == TRACE and not one.distrust
    ]


def published_turns(stores: Sequence[Store], turn_ids: Collection[str], policy: Policy) -> dict[str, Turn]:
    """The longest trusted trace of each turn, whichever commit it was published for."""
    found: dict[str, Turn] = {}
    for turn in sorted(trusted_turns(_records(stores, turn_ids, policy)), key=lambda turn: len(turn.steps)):
        paths = {**found[turn.id].paths, **turn.paths} if turn.id in found else turn.paths
        found[turn.id] = turn._replace(paths=paths)
    return {name: turn for name, turn in found.items() if name in turn_ids}


def _records(stores: Sequence[Store], turn_ids: Collection[str], policy: Policy) -> Iterator[Checked]:
    for store in stores:
        listed = _listed(store.repo, store.tips.notes) if store.tips.notes and turn_ids else {}
        for path in (path for name in turn_ids for path in listed.get(name, ())):
            # A damaged record counts for nothing here, and is reported with its own commit.
            with suppress(TamperedError):
                if bundle := store.bundle(path):
                    yield check_file(path, bundle, policy)


@lru_cache(maxsize=4)
def _listed(repo: Repo, notes: str) -> dict[str, list[str]]:
    """Where the traces of each turn lie, by all the notes."""
    form = ("--text", "-h", "--no-color", "--no-line-number", "--no-column")
    lines = repo.maybe("grep", *form, "-G", f"^{TRACE} ", notes) or ""
    listed: dict[str, list[str]] = {}
    for line in lines.splitlines():
        listed.setdefault(line.split(" ")[1], []).append(path_in_note(line))
    return listed
