"""Commits with what their verified records say. Nothing is audited again, and only these commits' records are read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from casan_git.detect.redact import redact
from casan_git.evidence.lookup import Evidence
from casan_git.evidence.records import VERDICT
from casan_git.evidence.store import EvidenceStore
from casan_git.gate.attestation import attestation_of
from casan_git.git import changes
from casan_git.git.changes import CommitRange
from casan_git.git.commit_search import search_options
from casan_git.git.history import dated_commits
from casan_git.git.repo import Repo
from casan_git.model.change import Commit
from casan_git.model.errors import EXIT_FAIL, EXIT_PASS, EXIT_TAMPERED
from casan_git.model.makers import UNKNOWN, Maker
from casan_git.model.trace import Turn, clients_of
from casan_git.policy.active import head_policy
from casan_git.policy.policy import Policy
from casan_git.review.actions import ReviewedCall, list_denials
from casan_git.review.fetching import fetch_once
from casan_git.review.results import summarize_tests
from casan_git.review.turns import with_redacted_paths
from casan_git.turns.linking import BUILD_RULE
from casan_git.turns.runs import RecordedRun, list_runs

EVIDENCE_STATES = ("certified", "attested", "unattested", "tampered")

_MAX_BATCH_SIZE = 200


@dataclass(frozen=True)
class LogEntry:
    commit: Commit
    time: int
    subject: str
    author: str
    agents: Sequence[str]
    """Empty unless an agent made it."""
    evidence: Evidence
    state: str
    """One of `EVIDENCE_STATES`, as the gate would decide it."""
    lacks: str
    """What the gate would require and not find, if anything."""
    uncertified: str
    """Why an agent's commit is not certified."""
    turns: Sequence[Turn]
    """Each turn's steps up to this commit."""
    trials: Sequence[RecordedRun]
    """The runs of tests, builds and linters in those turns."""
    verdict: str = ""
    """This field and the rest come from the newest trusted verdict. Empty without one, or after any tampering."""
    signer: str = ""
    fired: Sequence[str] = ()
    waivers: int = 0
    maker: Maker = UNKNOWN

    @property
    def author_name(self) -> str:
        return self.author.rpartition(" <")[0]

    @property
    def denied(self) -> list[ReviewedCall]:
        return list_denials(self.turns)

    @property
    def tests(self) -> str:
        """How the tests went. Empty if none ran."""
        return summarize_tests(self.turns, self.trials, self.commit.tree) or ""

    @property
    def remarks(self) -> list[str]:
        remarks = list(self.fired)
        denials = self.denied
        if denials:
            remarks.append(f"{len(denials)} denied")
        if self.waivers:
            remarks.append(f"{self.waivers} waived")
        if self.tests:
            remarks.append(f"tests {self.tests}")
        return remarks


@dataclass(frozen=True)
class LogFilter:
    """Which commits to list. An empty field sets no condition."""

    author: str = ""
    message: str = ""
    since: str = ""
    paths: Sequence[str] = ()
    agents: bool = False
    verdict: str = ""
    state: str = ""

    def may_match(self, store: EvidenceStore, commit_id: str) -> bool:
        """A quick test by the commit's note. A verdict that the note misquotes is tampered with, and counts as none."""
        if not self.verdict:
            return True
        return any(line.startswith(f"{VERDICT} {self.verdict} ") for line in store.note(commit_id))

    def matches(self, entry: LogEntry) -> bool:
        if self.agents and not entry.agents:
            return False
        if self.verdict and entry.verdict != self.verdict:
            return False
        return not self.state or entry.state == self.state


def list_log_entries(repo: Repo, revisions: str | None, limit: int, wanted: LogFilter) -> tuple[list[LogEntry], bool]:
    """Returns the entries, and whether the evidence has been fetched. A clone that has never fetched it tries now."""
    policy = head_policy(repo)
    commit_range = None
    if revisions or repo.resolve("HEAD"):
        commit_range = changes.parse_range(repo, revisions or "HEAD")
    fetched = fetch_once(repo, policy)
    if commit_range is None:
        return [], fetched
    return read_log(repo, commit_range, policy, limit, wanted), fetched


def read_log(repo: Repo, commit_range: CommitRange, policy: Policy, limit: int, wanted: LogFilter) -> list[LogEntry]:
    """Newest first."""
    entries = _read_entries(EvidenceStore(repo), commit_range, policy, wanted, batch_size=min(limit, _MAX_BATCH_SIZE))
    return list(islice(filter(wanted.matches, entries), limit))


def read_entry(repo: Repo, commit_id: str, policy: Policy) -> LogEntry:
    return read_log(repo, CommitRange(None, commit_id), policy, 1, LogFilter())[0]


def log_exit_code(entries: Sequence[LogEntry], fetched: bool) -> int:
    if any(entry.evidence.problems for entry in entries):
        return EXIT_TAMPERED
    may_miss_records = not fetched and not all(entry.evidence.records for entry in entries)
    if may_miss_records:
        return EXIT_FAIL
    return EXIT_PASS


def with_turns(entry: LogEntry, turns: Sequence[Turn], policy: Policy) -> LogEntry:
    return replace(
        entry,
        agents=clients_of(turns) or entry.agents,
        turns=[with_redacted_paths(turn, policy) for turn in turns],
        trials=list_runs(turns, policy.rules[BUILD_RULE].names("allow_commands")),
    )


def _read_entries(
    store: EvidenceStore, commit_range: CommitRange, policy: Policy, wanted: LogFilter, batch_size: int
) -> Iterator[LogEntry]:
    repo = store.repo
    shallow_commits = repo.shallow_commits()
    options = search_options(wanted.author, wanted.message, wanted.since)
    commits = dated_commits(repo, [*options, *commit_range.revisions], wanted.paths)
    candidates = ((commit_id, time) for commit_id, time in commits if wanted.may_match(store, commit_id))
    while time_by_commit := dict(islice(candidates, batch_size)):
        for commit in changes.read_commits(repo, list(time_by_commit)):
            if commit.id in shallow_commits:
                # At the edge of a shallow clone git hides the parents, which a verdict is bound to.
                commit = commit._replace(parents=changes.read_commit_ref(repo, commit.id).parents)
            yield _make_entry(store, commit, time_by_commit[commit.id], policy)


def _make_entry(store: EvidenceStore, commit: Commit, time: int, policy: Policy) -> LogEntry:
    attestation = attestation_of(store.repo, commit, [store], policy)
    row = attestation.row
    evidence = attestation.evidence
    certification = attestation.certification
    uncertified = certification.failure if row.agents else None
    entry = LogEntry(
        commit=row.commit,
        maker=row.maker._replace(bot=redact(row.maker.bot, policy.scanner)),
        time=time,
        subject=redact(commit.subject, policy.scanner),
        author=redact(commit.author, policy.scanner),
        agents=row.agents,
        evidence=evidence,
        state=row.evidence,
        lacks=attestation.describe_missing() or "",
        uncertified=uncertified or "",
        turns=(),
        trials=(),
    )
    entry = with_turns(entry, certification.turns, policy)
    if evidence.problems or not evidence.trusted_verdicts:
        return entry
    newest = evidence.trusted_verdicts[-1]
    statement = newest.record.statement
    return replace(
        entry,
        verdict=statement.result,
        signer=newest.signer,
        fired=[rule for rule, status in statement.predicate["rules"].items() if status in ("WARN", "FAIL")],
        waivers=len(statement.predicate.get("waivers", ())),
    )
