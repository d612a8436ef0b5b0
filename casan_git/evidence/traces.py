"""The published form of a turn: a record in the note of a commit that refers to it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from casan_git.evidence.bundles import parse_record
from casan_git.evidence.lookup import with_parts
from casan_git.evidence.records import TRACE, TRACE_PART, NewerFormatError, Statement
from casan_git.evidence.store import EvidenceStore, EvidenceTips, path_in_note, record_path
from casan_git.evidence.trace_parts import TracePart, part_reader, with_disclosed_values
from casan_git.evidence.trust import VerifiedRecord, verify_record_file
from casan_git.git.repo import Repo
from casan_git.git.trees import grep_line_starts
from casan_git.model.errors import TamperedError
from casan_git.model.trace import Turn
from casan_git.policy.policy import Policy


class TurnReference(NamedTuple):
    """The first steps of a turn, on which a verdict rests."""

    id: str
    step_count: int
    digest: str


def turn_reference(turn: Turn) -> dict[str, object]:
    """How a verdict names the part of a turn on which it rests."""
    return {"id": turn.id, "steps": len(turn.steps), "digest": turn.digest}


def referenced_turns(verdict: Statement) -> list[TurnReference]:
    """The turns that a verdict names."""
    turns = []
    try:
        for entry in verdict.predicate.get("turns", ()):
            turns.append(TurnReference(str(entry["id"]), int(entry["steps"]), str(entry["digest"])))
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise TamperedError("its list of turns is malformed") from error
    return turns


def trace_statement(
    turn: Turn, commit: str, part: str, paths: Mapping[str, str], shown: Sequence[Mapping[str, object]]
) -> Statement:
    """Its subject is the last `part` of the turn's steps, up to the commit."""
    # The result stands in the commit's note, where the turn's id lets a rewritten commit find the trace.
    statement = Statement.about(
        TRACE, b"", commit=commit, result=turn.id, digest=turn.digest, part=part, paths=dict(paths), shown=list(shown)
    )
    return statement._replace(subject=part, version=2)


def trusted_turns(records: Iterable[VerifiedRecord]) -> list[Turn]:
    """Those that end at the commit."""
    turns = [verified.turn for verified in records if verified.turn and verified.trusted]
    return [turn for turn in turns if turn.pushing_call is None]


def pushing_turns(records: Iterable[VerifiedRecord]) -> list[Turn]:
    """The trusted traces that end at a call which pushed the commit. Their turns need not have made it."""
    turns = [verified.turn for verified in records if verified.turn and verified.trusted]
    return [turn for turn in turns if turn.pushing_call is not None]


def published_turns(
    stores: Sequence[EvidenceStore], turn_ids: Collection[str], policy: Policy, commit: str = ""
) -> dict[str, Turn]:
    """The longest trusted trace of each turn: as published for `commit`, or else for any commit."""
    turns = {}
    for turn_id in turn_ids:
        own_lines = []
        if commit:
            for store in stores:
                own_lines += _trace_lines_by_turn(store.note(commit)).get(turn_id, [])
        turn = _longest_trace(stores, own_lines, policy)
        if turn is None and stores:
            all_tips = tuple(store.tips for store in stores)
            turn = _longest_trace_of_any_commit(stores[0].repo, all_tips, turn_id, policy)
        if turn:
            turns[turn_id] = turn
    return turns


def published_parts(store: EvidenceStore, turn_id: str, policy: Policy) -> Iterable[TracePart]:
    """The intact parts on which the records of a turn rest."""
    parts: dict[str, TracePart] = {}
    reader = part_reader([store])
    for line in _all_trace_lines(store.repo, store.tips.notes).get(turn_id, ()):
        with suppress(TamperedError, NewerFormatError):
            trace = parse_record(store.bundle(path_in_note(line)) or b"")
            last_part = trace.statement.predicate.get("part")
            if not isinstance(last_part, str) or last_part in parts:
                continue
            for part in reader.chain(last_part):
                if part.record.id not in parts:
                    verify_record_file(record_path(TRACE_PART, part.record.id), part.record.bundle, policy)
                    parts[part.record.id] = part
    return parts.values()


def _longest_trace(stores: Sequence[EvidenceStore], lines: Iterable[str], policy: Policy) -> Turn | None:
    """The longest trusted trace among these lines of notes, with all the paths and values that any of them shows."""
    longest = None
    statements = []
    details: Sequence[Mapping[str, str]] = ()
    for verified in _records(stores, set(lines), policy):
        if verified.turn and verified.trusted:
            statements.append(verified.record.statement)
            details = max(details, verified.turn.details, key=len)
            if longest is None or len(verified.turn.steps) > len(longest.steps):
                longest = verified.turn
    if longest is None:
        return None
    if not longest.is_assembled:
        # Its chain is verified again, so its steps must stay as they are.
        return longest._replace(paths=with_disclosed_values(longest, statements).paths)
    if longest.pushing_call is not None:
        # It holds no text, where a commit's trace may.
        longest = longest._replace(details=details)
    return with_disclosed_values(longest, statements)


@lru_cache(maxsize=16)
def _longest_trace_of_any_commit(
    repo: Repo, all_tips: tuple[EvidenceTips, ...], turn_id: str, policy: Policy
) -> Turn | None:
    """Cached, since each rewritten commit of a turn asks for it."""
    lines = []
    for tips in all_tips:
        lines += _all_trace_lines(repo, tips.notes).get(turn_id, [])
    return _longest_trace([EvidenceStore(repo, tips) for tips in all_tips], lines, policy)


def _records(stores: Sequence[EvidenceStore], lines: Iterable[str], policy: Policy) -> Iterator[VerifiedRecord]:
    for path in sorted(map(path_in_note, lines)):
        for bundle in {store.bundle(path) for store in stores}:
            # A damaged record counts for nothing here, and is reported with its own commit.
            with suppress(TamperedError):
                if bundle:
                    yield with_parts(verify_record_file(path, bundle, policy), stores)


@lru_cache(maxsize=4)
def _all_trace_lines(repo: Repo, notes_tip: str | None) -> dict[str, list[str]]:
    if not notes_tip:
        return {}
    return _trace_lines_by_turn(grep_line_starts(repo, notes_tip, TRACE))


def _trace_lines_by_turn(lines: Iterable[str]) -> dict[str, list[str]]:
    """Group the lines of notes that stand for traces by their turn's id, which is their second word."""
    listed: dict[str, list[str]] = {}
    for line in lines:
        if line.startswith(f"{TRACE} "):
            listed.setdefault(line.split(" ")[1], []).append(line)
    return listed
