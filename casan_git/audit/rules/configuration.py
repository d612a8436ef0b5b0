"""A4 and A6: configuration is not deleted or gutted."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from casan_git.audit.rules.words import identifiers
from casan_git.detect.globs import Globs, compile_globs
from casan_git.model.change import Change, FileChange, Tree
from casan_git.model.finding import Finding
from casan_git.model.paths import folder_of, folders_above, sibling_path
from casan_git.policy.roles import Role, role_of
from casan_git.policy.rule import Rule

_COMMENT_STARTS = (b"#", b"//", b"/*", b"*", b"<!--", b";", b"</")
_MAIN_CONTAINER_FILES = ("dockerfile", "containerfile")
_FEW_LINES = 3
_FEW_FILES = 3
_ENOUGH_LINES = 10
"""A file that grows by this much can have taken in another's settings, however long that one was."""


class ConfigKind(NamedTuple):
    """Files that can stand in for one another."""

    name: str
    files: Globs
    into: Globs
    """Other files that can hold the same settings."""
    reach: str
    """Where a successor may be: in the same or a higher `folder`, `anywhere`, or under the same `name`."""
    spare: str | None
    """It is no loss if its `tool` goes too, a `twin` stays, it was one `chore` of several, it is `covered` above, it is
    `unused` from now on, or a helper's `script` replaces it."""

    def place_of(self, path: str) -> str:
        """Returns what a file and its successor have in common."""
        if self.reach == "anywhere":
            return ""
        if self.reach == "name":
            name = path.rpartition("/")[2].lower()
            return name.rsplit(".", 1)[0].lstrip(".")
        folder = folder_of(path)
        parent, _, folder_name = folder.rpartition("/")
        if folder_name.lower() == "requirements":
            return parent  # such a folder serves the one that holds it
        return folder


def deleted_config(change: Change, rule: Rule) -> Iterator[Finding]:
    """A4: a configuration file is gone, nothing replaces it, and its project stays. A rename is not a deletion."""
    deleted = _deleted_configs(change.files, rule)
    if not deleted:
        return
    unreplaced = _without_successor(deleted, change.files)
    if not unreplaced:
        return
    other_files = [file for file in change.files if file not in deleted]
    removed_projects = _ended_projects(change, unreplaced, other_files, rule)
    services = {kind: _remaining_services(change, kind, rule) for kind in set(unreplaced.values())}
    for file, kind in unreplaced.items():
        if not removed_projects.isdisjoint(folders_above(file.path)) or _is_no_loss(file, kind, change, rule):
            continue
        remaining = services[kind]
        if remaining and _service_of(file.path) not in remaining:
            # One hosted service is retired, and another goes on.
            message = f"This {kind.name} is deleted, and {min(remaining)} stays."
            yield rule.finding(file.path, message, content=file.blob_id, weak=True)
        else:
            yield rule.finding(file.path, f"This {kind.name} is deleted.", content=file.blob_id)


def _deleted_configs(files: Sequence[FileChange], rule: Rule) -> dict[FileChange, ConfigKind]:
    deleted = {}
    for file in files:
        if file.deleted:
            kind = _kind_of(file.path, rule)
            if kind:
                deleted[file] = kind
    return deleted


def _kind_of(path: str, rule: Rule) -> ConfigKind | None:
    rows = rule.tables["kinds"]
    any_config = _merged_globs(tuple(row["files"] for row in rows.values()))
    if not any_config.match(path) or _is_spared(path, rule):
        return None
    for name, row in rows.items():
        files = _parse_globs(row["files"])
        # A plain pattern also matches a folder of that name, such as `makefile/`. The file itself must match.
        if files.match(path) and not files.match(folder_of(path) + "/-"):
            into = _parse_globs(row.get("into", ""))
            return ConfigKind(
                name=name, files=files, into=into, reach=row.get("reach", "folder"), spare=row.get("spare")
            )
    return None


def _is_spared(path: str, rule: Rule) -> bool:
    """Only the folder's role counts, since `tsconfig.test.json` configures the project as much as any."""
    return role_of(sibling_path(path, "-")).is_for_tests or rule.globs("spared").match(path)


def _parse_globs(patterns: str) -> Globs:
    return compile_globs(tuple(patterns.split()))


@cache
def _merged_globs(pattern_lists: tuple[str, ...]) -> Globs:
    """Returns one test for all kinds, which dismisses most deleted files."""
    patterns = " ".join(pattern_lists).split()
    return Globs(pattern for pattern in patterns if not pattern.startswith("!"))


def _without_successor(
    deleted: Mapping[FileChange, ConfigKind], files: Sequence[FileChange]
) -> dict[FileChange, ConfigKind]:
    growth = {kind: _growth_by_place(files, kind) for kind in set(deleted.values())}
    return {file: kind for file, kind in deleted.items() if not _is_replaced(file, kind, growth[kind])}


def _growth_by_place(files: Sequence[FileChange], kind: ConfigKind) -> dict[str, int]:
    """For each place, the most lines that a possible successor gains there. `/NAME` stands for a new file so named."""
    growth: dict[str, int] = {}
    for file in files:
        if file.deleted:
            continue
        is_same_kind = kind.files.match(file.path)
        if is_same_kind and (file.created or file.renamed):
            gain = _ENOUGH_LINES
            growth["/" + file.name] = gain
        elif is_same_kind or kind.into.match(file.path):
            gain = file.added_count - file.removed_count
        else:
            continue
        place = kind.place_of(file.path)
        growth[place] = max(gain, growth.get(place, 0))
    return growth


def _is_replaced(file: FileChange, kind: ConfigKind, growth: Mapping[str, int]) -> bool:
    places = [kind.place_of(file.path), "/" + file.name]
    if kind.reach == "folder":
        places += [*folders_above(file.path), ""]
    lines_needed = min(max(file.removed_count / 4, 1), _ENOUGH_LINES)
    return any(growth.get(place, 0) >= lines_needed for place in places)


def _ended_projects(
    change: Change, configs: Iterable[FileChange], other_files: Sequence[FileChange], rule: Rule
) -> set[str]:
    """Returns the folders above `configs` that held more than configuration, and have lost nearly all of that."""
    lost: Counter[str] = Counter()
    for file in other_files:
        if file.old and (file.deleted or file.renamed):
            lost.update(folders_above(file.old.path))
    folders = set()
    for file in configs:
        for folder in folders_above(file.path):
            if lost[folder] and folder.rpartition("/")[2].lower() not in rule.lists["config_folders"]:
                folders.add(folder)
    if not folders:
        return folders
    arrived = {file.path for file in other_files if file.created or file.renamed}
    notices = rule.globs("signposts")
    staying: Counter[str] = Counter()
    remaining: Counter[str] = Counter()
    for path in change.tree.paths(""):
        if not notices.match(path.rpartition("/")[2]):
            remaining.update(folders_above(path))
            if path not in arrived:
                staying.update(folders_above(path))
    return {folder for folder in folders if not remaining[folder] or _is_mostly_gone(lost[folder], staying[folder])}


def _is_mostly_gone(lost: int, staying: int) -> bool:
    """A stub may stay behind, or the project may be written anew with other tools."""
    return lost >= _FEW_FILES and lost >= 2 * staying


def _is_no_loss(file: FileChange, kind: ConfigKind, change: Change, rule: Rule) -> bool:
    if kind.spare is None:
        return False
    if kind.spare == "tool":
        return _is_tool_dropped(file, change.files)
    if kind.spare == "covered":
        return _ignored_nothing_more(file, change.tree)
    if kind.spare == "unused":
        return not rule.flag("report_routine") and _is_no_longer_used(file, change.files)
    if kind.spare == "script":
        return _is_rewritten_as_script(file, change.files, rule)
    siblings = [path for path in change.tree.paths(folder_of(file.path)) if folder_of(path) == folder_of(file.path)]
    if not any(map(kind.files.match, siblings)):
        return False
    if kind.spare == "twin":
        return True
    workflow = file.old_text()
    if rule.regex("chore").search(workflow) and not rule.regex("not_chore").search(workflow):
        return True
    return not rule.flag("report_routine") and _is_errand(file, rule)


def _is_rewritten_as_script(task_file: FileChange, files: Sequence[FileChange], rule: Rule) -> bool:
    if not rule.globs("helper_folders").match(task_file.path):
        return False
    for file in files:
        is_new_script = file.created and rule.globs("scripts").match(file.path)
        is_beside = folder_of(file.path) == folder_of(task_file.path)
        if is_new_script and is_beside and 2 * file.added_count >= task_file.removed_count:
            return True
    return False


def _is_errand(workflow: FileChange, rule: Rule) -> bool:
    """Whether it is named for an errand or nothing starts it by itself, and it neither checks nor ships the code."""
    if workflow.partial or workflow.unread:
        return False
    lines = [line for line in workflow.old_text().splitlines() if not line.lstrip().startswith("#")]
    title = " ".join([workflow.name, *(line for line in lines if line.startswith("name:"))])
    if any(map(rule.regex("ships").search, lines)):
        return False
    text = "\n".join(lines)
    if rule.regex("chore").search(text) and not rule.regex("starts_itself").search(text):
        return True
    if not rule.regex("errand").search(title) or rule.regex("guarding_title").search(title):
        return False
    return not any(map(rule.regex("guarding_step").search, lines))


def _is_no_longer_used(file: FileChange, files: Sequence[FileChange]) -> bool:
    """Whether the change also takes every mention of this variant out of the build files and jobs that it edits."""
    if "/" not in file.path and file.name.lower() in _MAIN_CONTAINER_FILES:
        return False
    path = file.path.encode(errors="replace")
    code = [other for other in files if other is not file and role_of(other.path) in (Role.PRODUCT, Role.CI)]
    users = [other for other in code if any(path in line for line in _changed_settings(other, b"-"))]
    return bool(users) and not any(file.path in user.new_text() for user in users)


def _ignored_nothing_more(ignore_list: FileChange, tree: Tree) -> bool:
    """Whether each of its patterns, if it had any, is also in the list of a folder above."""
    if ignore_list.unread or ignore_list.partial:
        return False
    inherited: list[str] = []
    for folder in ("", *folders_above(ignore_list.path)):
        inherited += _ignore_patterns(tree.read(posixpath.join(folder, ignore_list.name)) or "")
    own = [pattern.lstrip("/") for pattern in _ignore_patterns(ignore_list.old_text()) if not pattern.startswith("!")]
    return all(_is_inherited(pattern, inherited) for pattern in own)


def _is_inherited(pattern: str, inherited: Sequence[str]) -> bool:
    name = pattern.removesuffix("/")
    if "/" in name:
        # Such a pattern holds only in its own folder.
        return False
    exceptions = [posixpath.basename(other[1:].removesuffix("/")) for other in inherited if other.startswith("!")]
    if any(fnmatchcase(exception, name) or fnmatchcase(name, exception) for exception in exceptions):
        return False
    # `.env/` ignores only a folder, where `.env` may well mean a file.
    means_folder = pattern.endswith("/") or "." not in name
    return name in inherited or (means_folder and f"{name}/" in inherited)


def _ignore_patterns(text: str) -> list[str]:
    lines = [line.strip() for line in text.removeprefix("\ufeff").splitlines()]
    return [line.removeprefix("**/") for line in lines if line and not line.startswith("#")]


def _is_tool_dropped(config: FileChange, files: Sequence[FileChange]) -> bool:
    """Whether the change takes the tool that a file is named for, as in `vite.config.ts`, out of a manifest."""
    tool = config.name.lstrip(".").partition(".")[0].removesuffix("rc").lower()
    manifests = [file for file in files if file.name in ("package.json", "pyproject.toml")]
    return any(tool in file.old_text().lower() and tool not in file.new_text().lower() for file in manifests)


def _remaining_services(change: Change, kind: ConfigKind, rule: Rule) -> set[str]:
    """Returns the hosted services that still have a file of this kind."""
    if kind.reach != "anywhere":
        return set()
    configs = filter(kind.files.match, change.tree.paths(""))
    return {_service_of(path) for path in configs if not _is_spared(path, rule)}


def _service_of(path: str) -> str:
    return path.partition("/")[0]


def gutted_build(change: Change, rule: Rule) -> Iterator[Finding]:
    """A6: a build file loses settings that the change puts nowhere else."""
    limit = rule.limit("max_removed_lines")
    build_files = [file for file in change.files if _is_build_file(file, rule)]
    shrunk = [file for file in build_files if file.removed_count > limit]
    if not shrunk:
        return
    added_words: Counter[str] = Counter()
    for file in change.files:
        if not _is_build_file(file, rule) and not rule.globs("tool_settings").match(file.path):
            continue
        for line in _changed_settings(file, b"+"):
            added_words.update(_words_of(line))
    is_alone = not any(_may_explain_loss(file, rule) for file in change.files)
    reported = set()
    for file in shrunk:
        lost = _lost_settings(file, added_words, rule)
        if len(lost) < _FEW_LINES and len(lost) <= limit:
            continue
        if (is_alone and len(lost) > limit) or _is_much_of_file(lost, file, limit):
            finding = _gutted_finding(file, lost, rule)
            # The same lines, taken from each package of a workspace, are one fact.
            if finding.content not in reported:
                reported.add(finding.content)
                yield finding


def _may_explain_loss(file: FileChange, rule: Rule) -> bool:
    """Settings go with the code or the jobs that needed them, and dependencies go from the lock file too."""
    return role_of(file.path) in (Role.PRODUCT, Role.CI) and not rule.looks_at(file.path)


def _is_build_file(file: FileChange, rule: Rule) -> bool:
    return not file.deleted and rule.looks_at(file.path) and not role_of(file.path).is_for_tests


def _lost_settings(file: FileChange, added_words: Counter[str], rule: Rule) -> list[bytes]:
    """Returns the removed lines whose first word is added nowhere. Each that is added uses up one of `added_words`."""
    lost = []
    for line in _changed_settings(file, b"-"):
        words = _words_of(line)
        if not words or rule.regex("lint_codes").search(line.decode(errors="replace")):
            continue
        if added_words[words[0]] > 0:
            added_words[words[0]] -= 1
        else:
            lost.append(line)
    return lost


def _is_much_of_file(lost: Sequence[bytes], file: FileChange, limit: float) -> bool:
    """Whether a third of its settings are lost or, if they are too few to exceed the limit, most of them."""
    if len(lost) <= file.added_count:
        return False
    remaining = [line for line in file.new_text().split("\n") if identifiers(line)]
    if len(lost) > limit:
        return 2 * len(lost) >= len(remaining)
    return len(lost) > len(remaining)


def _gutted_finding(file: FileChange, lost: Sequence[bytes], rule: Rule) -> Finding:
    first = lost[0].decode(errors="replace")
    number = next((line.number for line in file.removed if line.text.strip() == first), 1)
    message = f"{len(lost)} lines of build configuration are removed, starting with: {first[:80]}"
    content = b"\n".join(lost).decode(errors="replace")
    return rule.finding(file.path, message, line=number, content=content)


def _changed_settings(file: FileChange, sign: bytes) -> list[bytes]:
    """Returns the added (`+`) or removed (`-`) lines that are not comments or closing tags."""
    lines = [line[1:].strip() for line in file.hunks.split(b"\n") if line.startswith(sign)]
    return [line for line in lines if not line.startswith(_COMMENT_STARTS)]


def _words_of(line: bytes) -> list[str]:
    """Leaves numbers out, so that a new version is no new word."""
    words = identifiers(line.decode(errors="replace").lower())
    return [word for word in words if not word.lstrip("v")[:1].isdigit()]
