"""Which of a branch's files decide what is run, trusted or checked, and which dependencies it changes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from casan_git.detect.formats import FormatError
from casan_git.detect.globs import compile_globs
from casan_git.detect.packages.kinds import PackageFileKind, lock_kind, manifest_kind
from casan_git.git import changes
from casan_git.git.changes import CommitRef
from casan_git.git.repo import Repo
from casan_git.model.change import REGULAR, SUBMODULE, FileChange
from casan_git.model.locations import POLICY_FOLDER
from casan_git.policy.catalogue import built_in
from casan_git.policy.roles import Role, role_at, role_of
from casan_git.review.brief.result import Area, AreaChange, PackageChange

_EXECUTABLE = "100755"
_TOKEN_PERMISSION = re.compile(r"\s*(?:permissions:.*|[a-z-]+:\s*(?:read|write)\s*(?:#.*)?)")


def area_of(path: str) -> Area | None:
    role = role_of(path)
    if role is Role.FIXTURE:
        return Area.TESTS
    if path.startswith(POLICY_FOLDER + "/"):
        return Area.POLICY
    if is_listed(path, "access"):
        return Area.PERMISSIONS
    if role is Role.CI:
        return Area.CI
    if role is Role.INSTRUCTIONS or is_listed(path, "agent-files") or is_listed(path, "client-settings"):
        return Area.AGENTS
    if manifest_kind(path) or lock_kind(path) or is_listed(path, "lockfiles"):
        return Area.DEPENDENCIES
    if role is Role.TEST:
        return Area.TESTS
    return None


def is_listed(path: str, list_name: str) -> bool:
    return compile_globs(built_in().lists[list_name]).match(path)


def list_area_changes(repo: Repo, files: Sequence[FileChange], commits: Sequence[CommitRef]) -> list[AreaChange]:
    """By area, and within it the most changed first."""
    commit_counts = _count_commits_by_path(repo, commits)
    area_changes = []
    for file in files:
        for area, note in _areas_touched(file):
            count = commit_counts[file.path]
            area_changes.append(AreaChange(area, file.path, file.added_count, file.removed_count, count, note))

    # CI has run what an earlier commit held, with the project's secrets.
    in_net_diff = {path for file in files for path in file.paths}
    for path, count in commit_counts.items():
        if path not in in_net_diff and count > 1 and area_of(path) is Area.CI:
            area_changes.append(AreaChange(Area.CI, path, 0, 0, count, "changed back"))
    return sorted(area_changes, key=_rank)


def list_package_changes(files: Sequence[FileChange]) -> list[PackageChange]:
    """New packages first. A manifest that cannot be parsed gives none, and the audit reports it."""
    old: dict[str, set[str]] = {}
    new: dict[str, set[str]] = {}
    for file in files:
        kind = manifest_kind(file.path)
        if kind is None or file.unread or area_of(file.path) is not Area.DEPENDENCIES:
            continue
        try:
            before = _requests(kind, file.old_text())
            after = _requests(kind, file.new_text())
        except FormatError:
            continue
        for name in before.keys() | after.keys():
            if before.get(name) != after.get(name):
                _merge_into(old, name, before)
                _merge_into(new, name, after)

    packages = []
    for name in sorted(old.keys() | new.keys()):
        if old.get(name) != new.get(name):
            packages.append(PackageChange(name, _joined(old.get(name)), _joined(new.get(name))))
    return sorted(packages, key=lambda package: (package.old is not None, package.new is None))


def count_test_lines(files: Sequence[FileChange]) -> int:
    """The lines of tests that are added."""
    count = 0
    for file in files:
        if role_of(file.path) is Role.TEST:
            count += file.added_count
        elif _may_hold_tests(file):
            count += sum(role_at(file, line.number) is Role.TEST for line in file.added)
    return count


def _areas_touched(file: FileChange) -> Iterator[tuple[Area, str]]:
    """Each area with a note. A file that is moved out of an area counts there."""
    area = area_of(file.path) or area_of(file.paths[0])
    if any(side and side.mode == SUBMODULE for side in (file.old, file.new)):
        area = Area.DEPENDENCIES
    if area is Area.TESTS:
        if _alters_test_file(file):
            yield area, _describe_fate(file)
    elif area:
        yield area, _describe_fate(file)
    elif _may_hold_tests(file) and any(role_at(file, line.number, old=True) is Role.TEST for line in file.removed):
        yield Area.TESTS, _describe_fate(file)

    if area is Area.CI and any(_TOKEN_PERMISSION.fullmatch(line.text) for line in (*file.added, *file.removed)):
        yield Area.PERMISSIONS, "its token"
    if file.old and file.new and (file.old.mode, file.new.mode) == (REGULAR, _EXECUTABLE):
        yield Area.PERMISSIONS, "now executable"


def _may_hold_tests(file: FileChange) -> bool:
    return file.path.endswith(".rs")


def _alters_test_file(file: FileChange) -> bool:
    if file.created:
        return False
    return file.deleted or file.removed_count > 0 or bool(file.unread) or area_of(file.path) is not Area.TESTS


def _describe_fate(file: FileChange) -> str:
    if file.created:
        return "new"
    if file.deleted:
        return "deleted"
    if file.renamed:
        return "moved"
    return ""


def _rank(change: AreaChange) -> tuple[int, bool, int, int, str]:
    size = change.removed if change.area is Area.TESTS else change.added + change.removed
    return list(Area).index(change.area), is_listed(change.path, "lockfiles"), -change.commits, -size, change.path


def _count_commits_by_path(repo: Repo, commits: Sequence[CommitRef]) -> Counter[str]:
    """A merge repeats what other commits did, and is left out."""
    counts = Counter[str]()
    for listing in changes.raw_diffs(repo, [commit for commit in commits if len(commit.parents) < 2]):
        old_versions, new_versions = changes.versions_in_raw_diff(listing)
        counts.update({version.path for version in (*old_versions, *new_versions)})
    return counts


def _requests(kind: PackageFileKind, text: str) -> dict[str, set[str]]:
    requests: dict[str, set[str]] = {}
    for dependency in kind.manifest(text).dependencies:
        if dependency.name and not dependency.local:
            requests.setdefault(dependency.name, set()).add(dependency.url or dependency.wanted)
    return requests


def _merge_into(total: dict[str, set[str]], name: str, requests: dict[str, set[str]]) -> None:
    if name in requests:
        total.setdefault(name, set()).update(requests[name])


def _joined(wanted: set[str] | None) -> str | None:
    if wanted is None:
        return None
    return ", ".join(sorted(wanted))
