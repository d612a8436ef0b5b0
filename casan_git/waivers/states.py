"""Which waivers still serve a purpose."""

from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum

from casan_git.audit.engine import AuditOptions, Engine
from casan_git.git.blobs import BlobReader
from casan_git.git.renames import later_paths, working_tree_renames
from casan_git.git.whole_files import read_working_files
from casan_git.model.change import MESSAGE_PATH
from casan_git.model.finding import Finding
from casan_git.waivers.records import Waiver, WaiverTarget, matching_targets
from casan_git.waivers.renames import Renames, findings_in_committed_files, is_file_path


class WaiverState(StrEnum):
    UNTRUSTED = "untrusted"
    """Its signer is no approver, or it was given for another repository."""
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"
    SEALED = "sealed"
    """Its salt is not at hand, so nobody here can tell what it is for."""
    USED = "used"
    """It matches a finding of the change at hand."""
    ACTIVE = "active"
    """It matches something that is still in the files, or it is for a commit, which no later change takes back."""
    STALE = "stale"
    """What it accepted is gone."""


def waiver_states(
    waivers: Sequence[Waiver], findings: Iterable[Finding], renames: Renames, *, in_working_tree: bool = False
) -> list[tuple[Waiver, WaiverState]]:
    """`findings` are those of the change at hand. The files are those of the first tip, and maybe the working tree."""
    in_change = _matched_paths({waiver.target for waiver in waivers}, findings, renames)
    unused = {waiver.target for waiver in waivers if waiver.counts and not waiver.sealed} - in_change.keys()
    in_files = targets_in_commit(unused, renames)
    if in_working_tree:
        in_files = _paths_in_working_tree(unused, renames) | in_files
    states = []
    for waiver in waivers:
        target = waiver.target
        waiver = waiver._replace(matches_change=target in in_change)
        path = in_change.get(target) or in_files.get(target)
        if path != target.path:
            waiver = waiver._replace(renamed_to=path)
        states.append((waiver, _state_of(waiver, is_in_files=target in in_files)))
    return states


def for_sharing(states: Iterable[tuple[Waiver, WaiverState]]) -> list[tuple[Waiver, WaiverState]]:
    """For a report that may be handed on, replace each fingerprint that only this clone knows by its seal."""
    shared = []
    for waiver, state in states:
        target = waiver.target._replace(fingerprint=waiver.public_name)
        shared.append((waiver._replace(target=target), state))
    return shared


def _matched_paths(
    targets: Collection[WaiverTarget], findings: Iterable[Finding], renames: Renames
) -> dict[WaiverTarget, str]:
    """Return the targets that match a finding, each with that finding's path."""
    paths = {}
    for finding, matches in matching_targets(targets, findings, renames).items():
        for target in matches:
            paths[target] = finding.path
    return paths


def targets_in_commit(targets: set[WaiverTarget], renames: Renames) -> dict[WaiverTarget, str]:
    """Return the targets that match a finding in the files of the first tip, each with that finding's path."""
    if not renames.tips:
        return {}

    def search(paths: Collection[str]) -> dict[WaiverTarget, str]:
        findings = findings_in_committed_files(renames.repo, renames.policy, renames.tips[0], sorted(paths))
        return _matched_paths(targets, findings, renames)

    in_place = search(_file_paths(targets))
    # The history is read only for what is not where it was.
    moved_to = later_paths(renames.repo, renames.tips[:1], _file_paths(targets - in_place.keys()))
    return search(moved_to) | in_place


def _paths_in_working_tree(targets: set[WaiverTarget], renames: Renames) -> dict[WaiverTarget, str]:
    paths = _file_paths(targets)
    if not paths or not renames.repo.root:
        return {}
    paths.update(working_tree_renames(renames.repo))
    files = read_working_files(BlobReader(renames.repo, renames.policy.max_file_bytes), sorted(paths))
    outcome = Engine(renames.policy, AuditOptions(whole_files=True)).judge(files)
    return _matched_paths(targets, outcome.findings, renames)


def _file_paths(targets: Iterable[WaiverTarget]) -> set[str]:
    return {target.path for target in targets if is_file_path(target.path)}


def _state_of(waiver: Waiver, *, is_in_files: bool) -> WaiverState:
    if not waiver.trusted or waiver.foreign:
        return WaiverState.UNTRUSTED
    if waiver.withdrawn:
        return WaiverState.WITHDRAWN
    if waiver.expired:
        return WaiverState.EXPIRED
    if waiver.sealed:
        return WaiverState.SEALED
    if waiver.matches_change:
        return WaiverState.USED
    if is_in_files or waiver.target.path == MESSAGE_PATH:
        return WaiverState.ACTIVE
    return WaiverState.STALE
