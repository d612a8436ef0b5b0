"""A commit's records: found through its note, and verified in the evidence ref."""

from collections.abc import Sequence
from typing import NamedTuple

from casan_git.evidence.records import PROOF, TRACE, VERDICT
from casan_git.evidence.store import EvidenceStore, path_in_note
from casan_git.evidence.trust import VerifiedRecord, verify_record_file
from casan_git.model.change import Commit
from casan_git.model.errors import TamperedError
from casan_git.policy.policy import Policy


class Evidence(NamedTuple):
    records: Sequence[VerifiedRecord]
    """Oldest first."""
    problems: Sequence[str]
    """Signs of tampering."""

    @property
    def trusted_verdicts(self) -> list[VerifiedRecord]:
        return [verified for verified in self.records if verified.record.statement.kind == VERDICT and verified.trusted]


def evidence_for(commit: Commit, stores: Sequence[EvidenceStore], policy: Policy, kind: str = "") -> Evidence:
    """What any of `stores` says of a commit. A good copy in one does not excuse a tampered copy in another.

    With a `kind`, other records are not read.
    """
    lines: set[str] = set()
    for store in stores:
        lines |= store.note(commit.id)
    records = []
    problems = []
    for line in sorted(lines):
        if kind and line.partition(" ")[0] != kind:
            continue
        try:
            records.append(_verify_listed_record(line, commit, stores, policy))
        except TamperedError as error:
            record_id = line.rpartition(" ")[2]
            problems.append(f"record {record_id[:12]}: {error.cause}")
    records.sort(key=lambda verified: verified.record.statement.created)
    return Evidence(records, problems)


def _verify_listed_record(line: str, commit: Commit, stores: Sequence[EvidenceStore], policy: Policy) -> VerifiedRecord:
    path = path_in_note(line)
    bundles = {store.bundle(path) for store in stores}
    copies = [verify_record_file(path, bundle, policy) for bundle in bundles if bundle is not None]
    if not copies:
        raise TamperedError("the note lists it, but the evidence ref does not hold it")
    mismatch = describe_mismatch(copies[0], line, commit)
    if mismatch:
        raise TamperedError(mismatch)
    return with_parts(copies[0], stores)


def with_parts(verified: VerifiedRecord, stores: Sequence[EvidenceStore]) -> VerifiedRecord:
    """A trace record with its steps. Raises `TamperedError` if one of its parts is missing or altered."""
    statement = verified.record.statement
    if statement.kind != TRACE or verified.turn:
        return verified
    from casan_git.evidence.trace_parts import part_reader

    reader = part_reader(stores)
    parts = [part.record for part in reader.chain(statement.predicate["part"])]
    return verified._replace(turn=reader.turn(statement), parts=parts)


def describe_mismatch(verified: VerifiedRecord, line: str, commit: Commit) -> str | None:
    """Say why a record does not belong on this line of this commit's note. Returns None if it belongs there."""
    statement = verified.record.statement
    if statement.commit != commit.id:
        return f"it was signed for another commit, {statement.commit[:12] or 'or for none'}"
    if statement.kind == VERDICT:
        tree = statement.predicate.get("tree")
        parents = tuple(statement.predicate.get("parents", ()))
        if tree != commit.tree or parents != commit.parents:
            return "it names another tree or other parents than the commit has"
    if statement.kind == PROOF and statement.predicate["tree"] != commit.tree:
        return "it names another tree than the commit has"
    if line != verified.record.note:
        return "the note misquotes it"
    return None
