"""One commit in full: its records, its files with the turns that wrote them, and its findings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from casan_git.audit.engine import AuditOptions
from casan_git.commits.audits import audit_commits
from casan_git.detect.redact import redact
from casan_git.evidence.chain import describe_chain_break
from casan_git.evidence.records import GATE
from casan_git.evidence.store import EvidenceStore
from casan_git.gate.rules import GateRule
from casan_git.git.changes import CommitRef
from casan_git.git.repo import Repo
from casan_git.model.trace import Turn
from casan_git.model.verdict import Verdict
from casan_git.policy.active import ActivePolicy, head_policy, local_policy
from casan_git.policy.policy import TURN_TRAILER, Policy
from casan_git.review.fetching import fetch_evidence
from casan_git.review.log import LogEntry, read_entry, with_turns
from casan_git.review.results import describe_on_tree
from casan_git.turns.events import trace_of

_CHECK_OUTCOMES = {"PASS": "passed", "FAIL": "failed"}


@dataclass(frozen=True)
class ChangedFile:
    path: str
    fate: str
    turns: Sequence[str]
    """The turns whose traced calls wrote the file."""


@dataclass(frozen=True)
class CommitDetails:
    entry: LogEntry
    audit: Verdict | None
    """Recomputed from the commit, since records hold no paths or text. None at the edge of a shallow clone."""
    files: Sequence[ChangedFile]
    fetched: bool = True
    """False if the evidence remote could not be asked, so that a record may exist unseen."""

    @property
    def missing_turns(self) -> list[str]:
        """The turns that the commit message names, but of which there is no trusted trace here."""
        known_ids = {turn.id for turn in self.entry.turns}
        return [turn_id[:24] for turn_id in self.entry.commit.trailers(TURN_TRAILER) if turn_id not in known_ids]

    @property
    def tests(self) -> list[str]:
        """One line for each test run, and for the gate's checks. A line that repeats keeps its last place."""
        entry = self.entry
        lines = [f"{run.call.command_line}: {describe_on_tree(run, entry.commit.tree)}" for run in entry.trials]
        for verified in entry.evidence.records:
            statement = verified.record.statement
            if not verified.trusted or statement.kind != GATE:
                continue
            status = statement.predicate.get("rules", {}).get(GateRule.DECLARED_CHECKS.id)
            if status in _CHECK_OUTCOMES:
                lines.append(f"the gate's declared checks: {_CHECK_OUTCOMES[status]}")
        newest_first = dict.fromkeys(reversed(lines))
        return list(reversed(newest_first))


def show_commit(repo: Repo, revision: str) -> CommitDetails:
    policy = head_policy(repo)
    entry, fetched = fetch_entry(repo, revision, policy)
    return replace(load_commit_details(repo, entry, policy), fetched=fetched)


def fetch_entry(repo: Repo, revision: str, policy: Policy) -> tuple[LogEntry, bool]:
    """Fetches the evidence first if the commit has no record here. The flag is False if that fetch failed."""
    commit_id = repo.commit_id(revision)
    fetched = True
    if not EvidenceStore(repo).note(commit_id):
        fetched = fetch_evidence(repo, policy)
    return read_entry(repo, commit_id, policy), fetched


def load_commit_details(
    repo: Repo, entry: LogEntry, policy: Policy, audit_policy: ActivePolicy | None = None
) -> CommitDetails:
    """Audits the commit again. By default that is under its parent's policy, as in the commit hook."""
    commit = CommitRef(entry.commit.id, entry.commit.parents)
    if commit.id in repo.shallow_commits():
        return CommitDetails(entry=entry, audit=None, files=())
    if audit_policy is None:
        audit_policy = local_policy(repo, commit.first_parent)
    [(_, audit)] = audit_commits(repo, AuditOptions(), audit_policy, [commit])
    entry = with_turns(entry, _prefer_local_copies(entry.turns, audit.turns), policy)

    paths_by_turn = {turn.id: _list_written_paths(turn) for turn in entry.turns}
    files = []
    for path, fate in audit.files:
        shown_path = redact(path, policy.scanner)
        turn_ids = [turn_id for turn_id, paths in paths_by_turn.items() if shown_path in paths]
        files.append(ChangedFile(shown_path, fate, turn_ids))
    return CommitDetails(entry=entry, audit=audit, files=files)


def _prefer_local_copies(published_turns: Sequence[Turn], local_turns: Sequence[Turn]) -> list[Turn]:
    """This clone's copy of a published turn also has its text."""
    local_by_digest = {turn.digest: turn for turn in local_turns if not describe_chain_break(turn)}
    if not published_turns:
        return list(local_by_digest.values())
    return [local_by_digest.get(turn.digest, turn) for turn in published_turns]


def _list_written_paths(turn: Turn) -> set[str]:
    paths: set[str] = set()
    for event in trace_of([turn]):
        if event.kind == "write" and not event.failed:
            paths.update(event.paths)
    return paths
