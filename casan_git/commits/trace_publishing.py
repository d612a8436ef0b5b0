"""Sign the traces that the verdicts of pushed commits refer to, and add them to the evidence."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from casan_git.commits.attest import AuditedCommit
from casan_git.commits.attributing import commits_with_unnamed_turns
from casan_git.commits.deferred_signing import sign_deferred
from casan_git.evidence import sync
from casan_git.evidence.bundles import Record, SigningIdentity
from casan_git.evidence.chain import describe_chain_break
from casan_git.evidence.lookup import evidence_for
from casan_git.evidence.records import TRACE, VERDICT, Statement
from casan_git.evidence.remote_commits import known_commits, own_branches
from casan_git.evidence.signing import verdict_signer
from casan_git.evidence.store import EvidenceStore
from casan_git.evidence.trace_log import TraceLog
from casan_git.evidence.trace_parts import part_statement
from casan_git.evidence.traces import TurnReference, published_parts, referenced_turns, trace_statement
from casan_git.evidence.trust import VerifiedRecord
from casan_git.evidence.writing import add_records
from casan_git.git import changes
from casan_git.git.history import commits_with_message
from casan_git.git.repo import Repo
from casan_git.model.change import Commit, first_parent
from casan_git.model.trace import Step, Turn
from casan_git.policy.active import LocalPolicies
from casan_git.policy.policy import TURN_TRAILER, Policy
from casan_git.turns.disclosure import Disclosure
from casan_git.turns.linking import load_turns
from casan_git.turns.masking import Vocabulary, masked_steps

_LONGEST_PART = 200
"""Steps. With their full text, that many still fit in a record."""
_COMMITS_LOOKED_BACK = 20


class _PartKey(NamedTuple):
    """What tells one part of a turn from another."""

    earlier_part: str | None
    last_step: Step
    has_text: bool


def sign_outgoing_traces(
    repo: Repo, tips: Sequence[str], audited_commits: Sequence[AuditedCommit], remote: str, policy: Policy
) -> int:
    """For the commits that a push is taking to the evidence remote. Returns how many records were added."""
    branches = own_branches(repo, remote)
    sign_deferred(repo, [*tips, *branches], audited_commits, policy)
    if not tips:
        return 0
    return _sign_traces(repo, [*tips, "--not", *branches], remote, policy)


def sign_pushed_traces(repo: Repo, remote: str, policy: Policy) -> int:
    """For the commits that the evidence remote has. A push by URL, or from a single-branch clone, is not tracked."""
    tips = sorted(set(known_commits(repo, remote, policy)))
    sign_deferred(repo, tips, (), policy)
    if not tips:
        return 0
    return _sign_traces(repo, tips, remote, policy)


def sign_push_trace(repo: Repo, tips: Sequence[str], turn_id: str, call: int, policy: Policy) -> None:
    """Note a turn on the commits that its call pushes, if the guard objected to a call that their traces lack."""
    trace_log = TraceLog(repo.state(), turn_id)
    if not tips or not trace_log.exists:
        return
    turn = trace_log.read().first(call + 1)
    if not any(map(_is_objected_call, turn.steps)) or describe_chain_break(turn):
        return
    signer = _TraceSigner(repo, sync.evidence_remote(repo, policy), policy)
    try:
        for commit in changes.read_commits(repo, list(dict.fromkeys(tips))):
            signer.sign_push_trace(commit, turn)
    finally:
        add_records(repo, signer.records)


def _is_objected_call(step: Step) -> bool:
    return step.kind == "call" and step.decision in ("ask", "deny")


def _sign_traces(repo: Repo, revisions: Sequence[str], remote: str, policy: Policy) -> int:
    agents_commits = commits_with_message(repo, f"{TURN_TRAILER}:", revisions)
    agents_commits += [commit for commit in commits_with_unnamed_turns(repo, revisions) if commit not in agents_commits]
    if not agents_commits:
        return 0
    signer = _TraceSigner(repo, remote, policy)
    waiting = [commit for commit in agents_commits if signer.may_lack_trace(commit)]
    if not waiting:
        return 0
    try:
        for commit in changes.read_commits(repo, waiting):
            signer.sign_traces(commit)
    finally:
        add_records(repo, signer.records)
    return len(signer.records)


class _TraceSigner:
    """Signs traces and their parts, and collects them in `records` for the caller to store."""

    def __init__(self, repo: Repo, remote: str, policy: Policy) -> None:
        self.records: list[Record] = []
        self._repo = repo
        self._store = EvidenceStore(repo)
        self._remote_store = EvidenceStore(repo, sync.tracked_tips(repo, remote))
        self._policy = policy
        self._policies = LocalPolicies(repo)
        self._masked: dict[tuple[str, frozenset[str]], Sequence[Step]] = {}
        self._parts: dict[str, dict[_PartKey, str]] = {}
        """For each turn, the record id of each part that is signed already."""

    def may_lack_trace(self, commit: str) -> bool:
        """A quick test that reads only the commit's note."""
        note = self._store.note(commit)
        verdicts = [line for line in note if line.startswith(f"{VERDICT} ")]
        traces = {line for line in note if line.startswith(f"{TRACE} ")}
        if not verdicts:
            return False
        return len(verdicts) > 1 or not traces or not traces <= self._remote_store.note(commit)

    def sign_traces(self, commit: Commit) -> None:
        for turn_id, step_count, digest in sorted(self._missing_traces(commit)):
            for whole_turn in load_turns(self._repo, [turn_id], self._policy):
                turn = whole_turn.first(step_count)
                if turn.is_assembled and len(turn.steps) == step_count:
                    # The verdict was signed from a published trace, and a longer one may have arrived since.
                    turn = turn._replace(digest=digest)
                if step_count > 0 and turn.digest == digest and not describe_chain_break(turn):
                    self._sign(self._trace_statement(commit, turn, whole_turn))

    def sign_push_trace(self, commit: Commit, turn: Turn) -> None:
        """`turn` ends at the call that pushes the commit."""
        step_counts = [reference.step_count for reference in self._turns_of(commit) if reference.id == turn.id]
        later_steps = turn.steps[max(step_counts, default=0) :]
        if not any(map(_is_objected_call, later_steps)):
            return
        # Once its note lists any trace, `may_lack_trace` takes the commit for done.
        self.sign_traces(commit)
        # The text of these steps may be about work that is not being pushed.
        turn = turn._replace(details=())
        self._sign(self._trace_statement(commit, turn, turn).with_fields(push=True))

    def _missing_traces(self, commit: Commit) -> set[TurnReference]:
        """The turns that the commit's verdicts name, and that have no usable trace record."""
        records = evidence_for(commit, [self._store], self._policy).records
        missing = set()
        for verdict in records:
            if verdict.record.statement.kind != VERDICT:
                continue
            present = {trace.turn.digest for trace in records if trace.turn and self._is_usable(trace, verdict)}
            for reference in referenced_turns(verdict.record.statement):
                if reference.digest not in present:
                    missing.add(reference)
        return missing

    def _is_usable(self, trace: VerifiedRecord, verdict: VerifiedRecord) -> bool:
        statement = trace.record.statement
        if not trace.trusted and trace.identity != verdict.identity:
            return False
        if statement.version is not None:
            return True
        # One in the first format shows digests of uncommitted work. If it is ours and has not left, it never will.
        is_ours = TraceLog(self._repo.state(), statement.result).exists
        return not is_ours or trace.record.note in self._remote_store.note(statement.commit)

    def _trace_statement(self, commit: Commit, turn: Turn, whole_turn: Turn) -> Statement:
        """`turn` is the start of `whole_turn`, up to the commit or its push."""
        vocabulary = Vocabulary(self._policies.at(first_parent(commit.parents)).policy)
        key = (turn.id, vocabulary.words)
        if len(self._masked.get(key, ())) < len(turn.steps):
            self._masked[key] = masked_steps(whole_turn, vocabulary)
        last_part = self._sign_parts(turn, self._masked[key][: len(turn.steps)])
        own_steps = turn.steps[self._first_own_step(commit, turn) :]
        disclosure = Disclosure(self._repo, commit, vocabulary, self._policy)
        paths = disclosure.paths(turn, own_steps)
        shown = list(disclosure.values(turn, own_steps))
        return trace_statement(turn, commit.id, last_part, paths, shown)

    def _sign_parts(self, turn: Turn, steps: Sequence[Step]) -> str:
        """Sign the parts that no record of the turn has yet, and return the id of the last."""
        part_ids = self._signed_parts(turn.id)
        earlier = None
        for start, end in _part_bounds(steps):
            details = self._details(turn, start, end)
            key = _PartKey(earlier, steps[end - 1], has_text=bool(details))
            if key not in part_ids:
                statement = part_statement(steps[start:end], details, earlier)
                part_ids[key] = self._sign(statement).id
            earlier = part_ids[key]
        assert earlier
        return earlier

    def _signed_parts(self, turn_id: str) -> dict[_PartKey, str]:
        if turn_id not in self._parts:
            self._parts[turn_id] = {}
            for part in published_parts(self._store, turn_id, self._policy):
                key = _PartKey(part.earlier, part.steps[-1], has_text=bool(part.details))
                self._parts[turn_id][key] = part.record.id
        return self._parts[turn_id]

    def _details(self, turn: Turn, start: int, end: int) -> list[Mapping[str, str]]:
        if self._policy.config.evidence_detail != "full":
            return []
        return [{name: text for name, text in detail.items() if name != "salt"} for detail in turn.details[start:end]]

    def _first_own_step(self, commit: Commit, turn: Turn) -> int:
        """Where the record of the commit's parent ends. Without one, far enough back to cover a squash."""
        for reference in self._turns_of_parent(commit):
            if reference.id == turn.id and reference.step_count <= len(turn.steps):
                return reference.step_count
        commit_steps = [number for number, step in enumerate(turn.steps, 1) if step.kind == "commit"]
        if len(commit_steps) > _COMMITS_LOOKED_BACK:
            return commit_steps[-_COMMITS_LOOKED_BACK]
        return 0

    def _turns_of_parent(self, commit: Commit) -> Iterator[TurnReference]:
        if not commit.parents:
            return
        # A shallow clone may lack the parent.
        parent_ids = self._repo.present(commit.parents[:1])
        for parent in changes.read_commits(self._repo, parent_ids):
            yield from self._turns_of(parent)

    def _turns_of(self, commit: Commit) -> Iterator[TurnReference]:
        for verified in evidence_for(commit, [self._store], self._policy).records:
            yield from referenced_turns(verified.record.statement)

    def _sign(self, statement: Statement) -> Record:
        self.records.append(self._identity.sign(statement))
        return self.records[-1]

    @cached_property
    def _identity(self) -> SigningIdentity:
        return verdict_signer(self._repo, self._policy)


def _part_bounds(steps: Sequence[Step]) -> Iterator[tuple[int, int]]:
    """A part ends at each commit, so that any commit of the turn can go without the steps that came after it."""
    start = 0
    for end, step in enumerate(steps, 1):
        if step.kind == "commit" or end - start == _LONGEST_PART or end == len(steps):
            yield start, end
            start = end
