"""Attribute commits that a forge or a tool without hooks has rewritten, from originals that this clone still has."""

from collections.abc import Mapping, Sequence

from casan_git.commits.attributing import attribute_rewrites
from casan_git.evidence.attribution import paths_in_listing
from casan_git.evidence.store import EvidenceStore
from casan_git.git import changes
from casan_git.git.changes import CommitRef
from casan_git.git.history import commits_beside
from casan_git.git.repo import Repo
from casan_git.model.makers import Attribution
from casan_git.policy.policy import Policy

_MOST_REWRITES = 30
_MOST_ORIGINALS = 50
_MOST_CANDIDATES = 300


def attribute_from_originals(
    repo: Repo, times: Mapping[str, int], history: Sequence[str], policy: Policy, stores: Sequence[EvidenceStore]
) -> dict[str, Attribution]:
    """`times` has the commits without a verdict, and when each was made. The originals are not in `history`.

    A commit is in the result only if attested commits had written every line that it adds.
    """
    if not times or not any(store.tips.notes for store in stores):
        return {}
    candidates = {}
    for commit_id, time in commits_beside(repo, history, _MOST_CANDIDATES).items():
        if any(store.note(commit_id) for store in stores):
            candidates[commit_id] = time
    if not candidates:
        return {}
    earliest = min(candidates.values())
    later_ids = [commit_id for commit_id, time in times.items() if time >= earliest]
    rewrite_ids = sorted(later_ids, key=times.__getitem__, reverse=True)[:_MOST_REWRITES]
    if not rewrite_ids:
        return {}

    paths = _changed_paths(repo, [*rewrite_ids, *candidates])
    originals = {}
    for rewrite in paths:
        if rewrite.id not in times or len(rewrite.parents) != 1:
            continue
        similar = []
        for candidate in paths:
            is_earlier = candidate.id in candidates and candidates[candidate.id] <= times[rewrite.id]
            if is_earlier and not paths[candidate].isdisjoint(paths[rewrite]):
                similar.append(candidate.id)
        if similar:
            originals[rewrite] = similar[:_MOST_ORIGINALS]
    attributions = attribute_rewrites(repo, originals, policy, stores)
    return {commit_id: found for commit_id, found in attributions.items() if _explains_all_lines(found)}


def _changed_paths(repo: Repo, commit_ids: Sequence[str]) -> dict[CommitRef, set[str]]:
    shallow = repo.shallow_commits()
    commits = [changes.read_commit_ref(repo, commit_id) for commit_id in commit_ids if commit_id not in shallow]
    listings = changes.raw_diffs(repo, commits)
    return {commit: set(paths_in_listing(listing)) for commit, listing in zip(commits, listings, strict=True)}


def _explains_all_lines(attribution: Attribution) -> bool:
    has_lines = attribution.all_lines is not None or bool(attribution.files)
    return has_lines and not attribution.has_unknown_words
