"""Attributions on their way into a verdict: from commit-msg to post-commit, and from there to a later signing."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from casan_git.evidence.attribution import attribution_from_fields, attribution_to_fields, recorded_attribution
from casan_git.git.changes import CommitRef, versions_in_raw_diff
from casan_git.git.repo import Repo
from casan_git.model.change import Commit, FileChange, FileVersion
from casan_git.model.digests import quick_digest
from casan_git.model.files import read_file, write_file
from casan_git.model.makers import Attribution
from casan_git.policy.policy import Policy

if TYPE_CHECKING:
    from casan_git.evidence.store import EvidenceStore

ATTRIBUTIONS = "attributions"
_PENDING = "pending-"


def save_pending_attribution(repo: Repo, files: Sequence[FileChange], attribution: Attribution) -> None:
    """It counts for the next commit that makes this very change."""
    name = _pending_name([file.old for file in files], [file.new for file in files])
    with suppress(OSError):
        save_attribution(repo, name, attribution)


def take_pending_attribution(repo: Repo, listing: bytes) -> Attribution | None:
    name = _pending_name(*versions_in_raw_diff(listing))
    attribution = load_attribution(repo, name)
    with suppress(FileNotFoundError):
        os.unlink(repo.state(ATTRIBUTIONS, name))
    return attribution


def _pending_name(old: Iterable[FileVersion | None], new: Iterable[FileVersion | None]) -> str:
    sides = [sorted(filter(None, old)), sorted(filter(None, new))]
    return _PENDING + quick_digest(json.dumps(sides).encode())[:32]


def save_attribution(repo: Repo, commit_id: str, attribution: Attribution) -> None:
    paths = [*attribution.files, *attribution.kept]
    for runs in attribution.kept.values():
        paths += [run.old_path for run in runs]
    paths = list(dict.fromkeys(paths))
    fields = attribution_to_fields(attribution, paths)
    stored = {"paths": paths, "attribution": fields, "turns": list(attribution.turns)}
    write_file(repo.state(ATTRIBUTIONS, commit_id), json.dumps(stored).encode(), 0o600)


def load_attribution(repo: Repo, commit_id: str) -> Attribution | None:
    try:
        stored = json.loads(read_file(repo.state(ATTRIBUTIONS, commit_id)))
        attribution = attribution_from_fields(stored["attribution"], stored["paths"])
        return attribution and attribution._replace(turns=tuple(stored["turns"]))
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return None


def has_saved_attribution(repo: Repo, commit_id: str) -> bool:
    return os.path.exists(repo.state(ATTRIBUTIONS, commit_id))


def known_attribution(
    repo: Repo, commit: Commit, stores: "Sequence[EvidenceStore]", policy: Policy
) -> Attribution | None:
    """What this clone saw when the commit was made, or else what a trusted verdict says."""
    saved = load_attribution(repo, commit.id)
    if saved or not any(store.note(commit.id) for store in stores):
        return saved
    from casan_git.evidence.lookup import evidence_for

    return recorded_attribution(repo, CommitRef(commit.id, commit.parents), evidence_for(commit, stores, policy))
