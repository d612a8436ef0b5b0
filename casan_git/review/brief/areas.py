"""Which of a branch's files decide what is run, trusted or checked, and which dependencies it changes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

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
_WRITE_SCOPE = re.compile(
    r"(?<![\w-])(actions|attestations|checks|contents|deployments|discussions|id-token|issues|packages|pages"
    r"|pull-requests|security-events|statuses):\s*[\"']?write\b"
)
_RELEASE_WORDS = ("release", "publish", "deploy")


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
    area_changes: list[AreaChange] = []
    for file in files:
        area_changes += _changes_in(file, commit_counts[file.path])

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
        else:
            count += _count_inline_test_lines(file, old=False)
    return count


def _changes_in(file: FileChange, commit_count: int) -> Iterator[AreaChange]:
    """A file that is moved out of an area counts there."""
    area = area_of(file.path) or area_of(file.paths[0])
    if any(side and side.mode == SUBMODULE for side in (file.old, file.new)):
        area = Area.DEPENDENCIES
    whole = AreaChange(area or Area.TESTS, file.path, file.added_count, file.removed_count, commit_count, _fate(file))
    if area is None:
        removed = _count_inline_test_lines(file, old=True)
        if removed:
            yield replace(whole, added=_count_inline_test_lines(file, old=False), removed=removed)
    elif area is not Area.TESTS or _alters_test_file(file):
        yield whole

    if area is Area.CI and (widening := _describe_wider_token(file)):
        yield replace(whole, area=Area.PERMISSIONS, note=widening)
    if file.old and file.new and (file.old.mode, file.new.mode) == (REGULAR, _EXECUTABLE):
        yield replace(whole, area=Area.PERMISSIONS, note="now executable")


def _describe_wider_token(file: FileChange) -> str | None:
    """By the workflow's changed lines. A right that only moves to another job is not seen."""
    if file.deleted:
        return None
    added = [line.text.partition("#")[0] for line in file.added]
    removed = [line.text.partition("#")[0] for line in file.removed]
    gained = _write_scopes(added) - _write_scopes(removed)
    if gained:
        return f"its token gains write access to {', '.join(sorted(gained))}"
    if sum(map(_sets_permissions, removed)) > sum(map(_sets_permissions, added)):
        return "its token loses a limit"
    return None


def _write_scopes(lines: Sequence[str]) -> Counter[str]:
    scopes = Counter[str]()
    for line in lines:
        scopes.update(_WRITE_SCOPE.findall(line))
        if _sets_permissions(line) and "write-all" in line:
            scopes["everything"] += 1
    return scopes


def _sets_permissions(line: str) -> bool:
    return line.lstrip().startswith("permissions:")


def _count_inline_test_lines(file: FileChange, *, old: bool) -> int:
    """Of the removed lines if `old`, and otherwise of the added ones. Only Rust keeps tests beside the code."""
    if not file.path.endswith(".rs"):
        return 0
    lines = file.removed if old else file.added
    return sum(role_at(file, line.number, old=old) is Role.TEST for line in lines)


def _alters_test_file(file: FileChange) -> bool:
    if file.created:
        return False
    return file.deleted or file.removed_count > 0 or bool(file.unread) or area_of(file.path) is not Area.TESTS


def _fate(file: FileChange) -> str:
    if file.created:
        return "new"
    if file.deleted:
        return "deleted"
    if file.renamed:
        return "moved"
    return ""


def _rank(change: AreaChange) -> tuple[int, int, int, str]:
    """A workflow that ships the project leads its area, and lock files end theirs."""
    precedence = 1
    if change.area is not Area.TESTS and any(word in change.path.lower() for word in _RELEASE_WORDS):
        precedence = 0
    if is_listed(change.path, "lockfiles"):
        precedence = 2
    size = change.removed if change.area is Area.TESTS else change.added + change.removed
    return list(Area).index(change.area), precedence, -size, change.path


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
