"""Put the working tree back as a snapshot has it. HEAD, the index and ignored files stay as they are."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from casan_git.commits.in_force import head_policy
from casan_git.commits.snapshots import Snapshot, history, list_snapshots, snapshot_into
from casan_git.git.repo import Repo
from casan_git.git.shadow import ignored_among, ignored_at, write_files
from casan_git.git.trees import differences
from casan_git.model.errors import CasanError
from casan_git.model.paths import folders_above


class Plan(NamedTuple):
    target: Snapshot
    safety: Snapshot
    """The working tree as it is now, by which the revert is undone."""
    restored: Sequence[str]
    removed: Sequence[str]
    kept: Sequence[str]
    """Paths that differ, and hold something that is ignored or that `safety` lacks."""


def find_snapshot(repo: Repo, name: str) -> Snapshot:
    found = [one for one in list_snapshots(repo) if len(name) >= 4 and one.id.startswith(name.lower())]
    if len(found) != 1:
        cause = f"{name!r} names {'several snapshots' if found else 'no snapshot of this working tree'}."
        raise CasanError(cause, "`casan timeline` lists them.")
    return found[0]


def plan_revert(repo: Repo, target: Snapshot) -> Plan:
    with history(repo) as shadow:
        safety = snapshot_into(shadow, repo, head_policy(repo), f"before a revert to {target.id[:10]}")
        changed = list(differences(shadow, safety.tree, target.tree))
        moded = {path for path, _ in safety.modes.items() ^ target.modes.items()} - {one.path for one in changed}
        ignored = ignored_among(repo, [one.path for one in changed])
        # What was ignored then is absent from the snapshot, though it may well have been there.
        if any(os.path.basename(one.path) == ".gitignore" for one in changed):
            ignored |= ignored_at(repo, shadow, target.tree, [one.path for one in changed if not one.new])
    removed = {one.path for one in changed if not one.new} - ignored
    kept = ignored | {one.path for one in changed if not one.old and _is_taken(repo.work_tree(), one.path, removed)}
    restored = {one.path for one in changed if one.new} - kept
    return Plan(target, safety, sorted(restored | moded), sorted(removed), sorted(kept))


def revert(repo: Repo, plan: Plan) -> None:
    try:
        _apply(repo, plan)
    except (OSError, CasanError) as error:
        fix = f"Remove the cause and run it again, or undo it:  casan revert {plan.safety.id[:10]}"
        raise CasanError(f"The revert stopped halfway: {error}", fix) from error


def _apply(repo: Repo, plan: Plan) -> None:
    root = repo.work_tree()
    with history(repo):
        for path in plan.removed:
            with suppress(FileNotFoundError):
                os.unlink(os.path.join(root, path))
            _drop_empty_folders(root, os.path.dirname(path))
        write_files(repo, plan.target.tree, plan.restored)
    for path in set(plan.restored).intersection(plan.target.modes):
        os.chmod(os.path.join(root, path), plan.target.modes[path])


def _is_taken(root: str, path: str, removed: set[str]) -> bool:
    """Whether writing a new file here would destroy something that is not about to be removed anyway."""
    for folder in reversed([*folders_above(path)]):
        whole = os.path.join(root, folder)
        if os.path.islink(whole) or os.path.isfile(whole):
            return folder not in removed
    whole = os.path.join(root, path)
    if os.path.islink(whole) or not os.path.isdir(whole):
        return os.path.lexists(whole)
    inside = (os.path.join(folder, name) for folder, folders, names in os.walk(whole) for name in (*folders, *names))
    files = (one for one in inside if os.path.islink(one) or not os.path.isdir(one))
    return any(os.path.relpath(one, root).replace(os.sep, "/") not in removed for one in files)


def _drop_empty_folders(root: str, folder: str) -> None:
    with suppress(OSError):
        while folder and os.path.normpath(os.path.join(root, folder)) != os.getcwd():
            os.rmdir(os.path.join(root, folder))
            folder = os.path.dirname(folder)
