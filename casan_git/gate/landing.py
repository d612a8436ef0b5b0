"""Trace commits that a forge squashed or rebased back to the pull request that they came from.

Nothing here trusts a message. A pull request's head is the origin of a run of landed commits only if merging it
where the run starts gives exactly the tree with which the run ends.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from casan_git.git import changes, remotes
from casan_git.git.changes import Listed, Range
from casan_git.git.repo import Repo
from casan_git.git.trees import differences, trial_merge
from casan_git.model.change import Commit

_REQUESTS = ("refs/pull/*/head", "refs/merge-requests/*/head")
_NEWEST = 50


class PullRequest(NamedTuple):
    number: int
    head: str
    paths: frozenset[bytes]
    """What those of its commits touch that the range lacks."""


class Landed(NamedTuple):
    commits: frozenset[str]
    originals: Sequence[Commit]
    request: PullRequest


def fetch_requests(repo: Repo, remote: str, span: Range, commits: Sequence[Commit]) -> list[PullRequest]:
    """Those that the messages mention, then the newest ones."""
    listed = remotes.list_remote(repo, remote, *_REQUESTS)
    refs = {int(number): ref for ref in listed if (number := ref.split("/")[2]).isdecimal()}
    wanted = [*(number for commit in commits for number in _mentioned(commit)), *sorted(refs, reverse=True)[:_NEWEST]]
    chosen = {number: refs[number] for number in wanted if number in refs}
    if chosen:
        remotes.fetch_commits(repo, remote, list(chosen.values()))

    def request(number: int, head: str) -> PullRequest:
        own = list(changes.list_commits(repo, Range(span.head, head).revisions))
        return PullRequest(number, head, frozenset().union(*_paths(repo, own)))

    return [request(number, listed[ref]) for number, ref in chosen.items() if repo.resolve(listed[ref])]


def find_landings(repo: Repo, commits: Sequence[Commit], requests: Sequence[PullRequest]) -> list[Landed]:
    """Among the commits, and among the originals in their turn: a stacked request lands on another."""
    outside = [request for request in requests if request.paths]
    landings, traced = list(_among(repo, commits, outside)), set[int]()
    for landed in landings:
        if landed.request.number not in traced:
            traced.add(landed.request.number)
            landings += _among(repo, landed.originals, [one for one in outside if one.number not in traced])
    return landings


def _among(repo: Repo, commits: Sequence[Commit], requests: Sequence[PullRequest]) -> Iterator[Landed]:
    oldest_first = [commit for commit in reversed(commits) if commit.parents and requests]
    touched = _paths(repo, [Listed(commit.id, commit.parents) for commit in oldest_first])
    covered: set[tuple[int, str]] = set()
    for first, paths in zip(oldest_first, touched, strict=True):
        mentioned = _mentioned(first)
        for request in requests:
            is_likely = request.number in mentioned or paths <= request.paths
            if not is_likely or (request.number, first.id) in covered:
                continue
            if landed := _landing(repo, first, oldest_first, request):
                covered.update((request.number, commit) for commit in landed.commits)
                yield landed


def _landing(repo: Repo, first: Commit, commits: Sequence[Commit], request: PullRequest) -> Landed | None:
    def added(head: str) -> list[str]:
        return [commit.id for commit in changes.list_commits(repo, Range(first.parents[0], head).revisions)]

    if not (originals := added(request.head)) or first.id in originals:
        return None
    tree = trial_merge(repo, first.parents[0], request.head).tree
    # A request that landed earlier changes nothing, and so would answer for any commit and its revert.
    if not any(differences(repo, first.parents[0], tree)):
        return None
    last = next((one for one in commits if one.tree == tree and repo.is_ancestor(first.id, one.id)), None)
    return last and Landed(frozenset(added(last.id)), changes.read_commits(repo, originals), request)


def _paths(repo: Repo, commits: Sequence[Listed]) -> list[set[bytes]]:
    return [set(listing.split(b"\0")[1::2]) for listing in changes.listings(repo, commits)]


def _mentioned(commit: Commit) -> list[int]:
    return [int(number) for number in re.findall(r"[#!](\d{1,9})\b", commit.message)]
