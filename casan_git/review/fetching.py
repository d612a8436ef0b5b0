"""Bring in the evidence before it is read."""

from casan_git.evidence import sync
from casan_git.git import remotes
from casan_git.git.repo import Repo
from casan_git.policy.policy import Policy

NOT_FETCHED = "The evidence is not fetched: its remote did not answer. Try `casan fetch`."


def fetch_once(repo: Repo, policy: Policy) -> bool:
    """As `fetch_evidence`, but only in a clone that has never fetched it."""
    return sync.ever_fetched(repo, sync.evidence_remote(repo, policy)) or fetch_evidence(repo, policy)


def fetch_evidence(repo: Repo, policy: Policy) -> bool:
    """Returns False if there is an evidence remote and it did not answer."""
    remote = sync.evidence_remote(repo, policy)
    if not remotes.url_of(repo, remote):
        return True
    try:
        sync.fetch(repo, remote, policy)
    except remotes.RemoteError:
        return False
    return True
