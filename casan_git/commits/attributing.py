"""Find the attribution that goes into each commit's verdict."""

import os
from collections.abc import Mapping, Sequence

from casan_git.evidence.store import EvidenceStore
from casan_git.git import changes
from casan_git.git.blobs import BlobReader
from casan_git.git.changes import CommitRef
from casan_git.git.repo import Repo
from casan_git.model.change import Commit
from casan_git.model.files import write_file
from casan_git.model.makers import UNKNOWN, Attribution
from casan_git.policy.policy import Policy
from casan_git.turns.saved_attributions import load_attribution, take_pending_attribution

UNNAMED_TURNS = "unnamed-turns"
"""A folder with a file for each commit that holds the work of a turn which its message does not name."""


def attribute_new_commit(
    repo: Repo, commit: CommitRef, listing: bytes, policy: Policy, replaced: Sequence[str] = ()
) -> Attribution | None:
    """From within post-commit or post-rewrite. None at the edge of a shallow clone."""
    attribution = take_pending_attribution(repo, listing) or load_attribution(repo, commit.id)
    if attribution or commit.id in repo.shallow_commits():
        return attribution
    from casan_git.turns.witnessing import witness_commit

    [change] = changes.commit_changes(BlobReader(repo, policy.max_file_bytes), [commit])
    return witness_commit(repo, change, policy, replaced).attribution


def attribute_rewrites(
    repo: Repo, originals: Mapping[CommitRef, Sequence[str]], policy: Policy, stores: Sequence[EvidenceStore] = ()
) -> dict[str, Attribution]:
    """For commits that were made elsewhere from these originals, newest first. A line that none has is unknown."""
    from casan_git.turns.line_makers import Circumstances, attribute_change
    from casan_git.turns.witnessing import read_originals

    read = {}
    attributions = {}
    for change in changes.commit_changes(BlobReader(repo, policy.max_file_bytes), list(originals)):
        [commit] = change.commits
        original_ids = tuple(originals[CommitRef(commit.id, commit.parents)])
        if original_ids not in read:
            read[original_ids] = read_originals(repo, original_ids, policy, stores)
        makers = [original.attribution.maker for original in read[original_ids]]
        committer = next((maker for maker in makers if maker.by == "person"), UNKNOWN)
        attribution = attribute_change(repo, change, Circumstances(read[original_ids], committer))
        attributions[commit.id] = attribution._replace(turns=())
    return attributions


def note_unnamed_turns(repo: Repo, commit: Commit) -> None:
    """A push finds the other commits that need a trace by their messages."""
    if len(commit.turn_ids()) > len(commit._replace(recorded_turns=()).turn_ids()):
        write_file(repo.state(UNNAMED_TURNS, commit.id), b"")


def commits_with_unnamed_turns(repo: Repo, revisions: Sequence[str]) -> list[str]:
    folder = repo.state(UNNAMED_TURNS)
    noted = set(os.listdir(folder)) if os.path.isdir(folder) else set()
    if not noted:
        return []
    return [commit.id for commit in changes.list_commits(repo, revisions) if commit.id in noted]
