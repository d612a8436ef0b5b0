"""Sign the traces of commits that are leaving, or have left, into the evidence."""

from collections.abc import Iterator, Sequence

from casan_git.commits.attest import sign_and_store
from casan_git.commits.turns.linking import turns_named
from casan_git.evidence.chain import chain_fault
from casan_git.evidence.lookup import evidence_for
from casan_git.evidence.records import TRACE, VERDICT, Statement
from casan_git.evidence.signing import verdict_signer
from casan_git.evidence.store import Store
from casan_git.evidence.traces import references, trace_statement
from casan_git.git import changes
from casan_git.git.history import commits_saying
from casan_git.git.repo import Repo
from casan_git.git.trees import differences
from casan_git.model.change import Commit
from casan_git.model.trace import Turn
from casan_git.policy.policy import TURN_TRAILER, Policy


def publish_leaving(repo: Repo, tips: Sequence[str], remote: str, policy: Policy) -> int:
    """For the commits that a push is taking to the evidence remote. Returns how many traces were added."""
    return _publish(repo, [*tips, "--not", _branches(repo, remote)], policy) if tips else 0


def publish_pushed(repo: Repo, remote: str, policy: Policy) -> int:
    """For the commits that the evidence remote has."""
    return _publish(repo, [_branches(repo, remote)], policy)


def _branches(repo: Repo, remote: str) -> str:
    """Evidence that is kept at a bare URL has no branches beside it, so every remote's count."""
    return f"--remotes={remote}" if repo.config(f"remote.{remote}.url") else "--remotes"


def _publish(repo: Repo, revisions: Sequence[str], policy: Policy) -> int:
    named = commits_saying(repo, f"{TURN_TRAILER}:", revisions)
    if not named:
        return 0
    store = Store(repo)
    waiting = [commit for commit in named if _is_waiting(store.note(commit))]
    commits = changes.read_commits(repo, waiting) if waiting else []
    statements = [statement for commit in commits for statement in _statements(store, commit, policy)]
    return len(sign_and_store(repo, statements, verdict_signer(repo, policy))) if statements else 0


def _is_waiting(note: set[str]) -> bool:
    kinds = [line.partition(" ")[0] for line in note]
    return kinds.count(VERDICT) > 1 or (VERDICT in kinds and TRACE not in kinds)


def _statements(store: Store, commit: Commit, policy: Policy) -> Iterator[Statement]:
    said = [found.record.statement for found in evidence_for(commit, [store], policy).records]
    there = {statement.predicate["digest"] for statement in said if statement.kind == TRACE}
    wanted = {one for statement in said if statement.kind == VERDICT for one in references(statement)}
    for name, count, digest in sorted(one for one in wanted if one[2] not in there):
        for turn in (turn.first(count) for turn in turns_named(store.repo, [name], policy)):
            if turn.digest == digest and not chain_fault(turn):
                detailed = policy.config.evidence_detail == "full"
                yield trace_statement(turn, commit.id, _public_paths(store.repo, commit, turn), detailed)


def _public_paths(repo: Repo, commit: Commit, turn: Turn) -> set[str]:
    """Those that anyone with the commit can see already. The name of an untracked file stays here."""
    changed = {one.path for one in differences(repo, commit.parents[0] if commit.parents else None, commit.id)}
    return {path for path in turn.paths.values() if path in changed or repo.objects.info(f"{commit.id}:{path}")}
