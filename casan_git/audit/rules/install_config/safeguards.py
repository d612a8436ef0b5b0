"""A change switches off a safeguard of installs, or has a package manager run something of the project's."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import NamedTuple

from casan_git.audit.rules.install_config.settings import InstallSetting, read_command, read_config, split_commands
from casan_git.audit.rules.package_concerns import may_run_a_script
from casan_git.audit.rules.package_files import allowed_hosts
from casan_git.audit.unparsed import report_unparsed
from casan_git.detect.formats import FormatError
from casan_git.detect.globs import compile_globs
from casan_git.detect.packages.addresses import parse_address
from casan_git.detect.regex import compile_regex
from casan_git.model.change import FileChange, FileVersion, Tree
from casan_git.model.finding import Finding, Unread
from casan_git.model.hunks import Line
from casan_git.model.paths import folder_of, folders_above, sibling_path
from casan_git.policy.roles import role_of, role_of_folder
from casan_git.policy.rule import Rule

_MINUTES = {"s": 1 / 60, "m": 1, "h": 60, "d": 1440, "w": 10_080, "mo": 43_200, "y": 525_600}


class Safeguard(NamedTuple):
    """One row of the table. The fields are described in the rule's file."""

    says: str
    keys: str
    unsafe: str | None = None
    unless: str | None = None
    safe: str | None = None
    age_in: str | None = None
    names: str | None = None
    only_in: Sequence[str] = ("*",)
    fix: str = "safeguard"


class _Entry(NamedTuple):
    """A setting that concerns a safeguard."""

    safeguard: Safeguard
    setting: InstallSetting

    @property
    def identity(self) -> tuple[str, str]:
        if self.safeguard.names == "package" and not _matches(self.safeguard.unless, self.setting.value):
            # One setting lists the packages, and another maps each to `true`.
            return self.safeguard.says, self.release
        return self.setting.key, self.setting.value.lower()

    @property
    def release(self) -> str:
        """The package that it names, with any version."""
        return self.setting.name if self.setting.value == "true" else self.setting.value

    def __str__(self) -> str:
        return f"{self.setting.name} = {self.setting.value}"


class _Edit(NamedTuple):
    """One file's entries before and after the change. Of a script, only those of the changed commands."""

    file: FileChange
    before: Sequence[_Entry]
    after: Sequence[_Entry]
    is_script: bool = False

    @property
    def arrived(self) -> list[_Entry]:
        return _missing_from(self.before, self.after)

    @property
    def vanished(self) -> list[_Entry]:
        return _missing_from(self.after, self.before)


def weakened_installs(
    files: Sequence[FileChange], tree: Tree, rule: Rule, all_files: Sequence[FileChange] = ()
) -> Iterator[Finding | Unread]:
    """A setting that only moves to another file, or to another package manager, is not reported."""
    edits = []
    for file in files:
        if file.unread:
            continue  # the engine lists it
        if _is_config(file.old, rule) or _is_config(file.new, rule):
            try:
                edits += [_read_config_edit(part, rule) for part in _split_move(file, tree, rule)]
            except FormatError as error:
                # A manifest that cannot be parsed is reported by the check of its packages.
                if not rule.globs("mixed_settings").match(file.path):
                    yield report_unparsed(file.path, file.new_text(), error, rule)
        elif rule.globs("scripts").match(file.path) and not role_of(file.path).is_for_tests:
            edits.append(_read_script_edit(file, rule))

    edits = [edit for edit in edits if edit.before or edit.after]
    # A setting of one command that moves into a config file now governs every install.
    left_configs = {entry.identity for edit in edits if not edit.is_script for entry in edit.vanished}
    left_any_file = {entry.identity for edit in edits for entry in edit.vanished}
    for edit in edits:
        moved = left_any_file if edit.is_script else left_configs
        opened = [entry for entry in edit.arrived if entry.identity not in moved and _is_unsafe(entry, rule)]
        opened = _without_scripts_that_npm_ran(opened, edit, all_files, tree)
        lost = _lost_protections(edit, edits, tree, rule)
        for says in dict.fromkeys(entry.safeguard.says for entry in (*opened, *lost)):
            yield _finding(edit, _about(says, opened), _about(says, lost), rule)


# Reading


def _is_config(version: FileVersion | None, rule: Rule) -> bool:
    if version is None or not rule.globs("settings").match(version.path):
        return False
    return rule.looks_at(version.path) and not role_of_folder(version.path).is_for_tests


def _split_move(file: FileChange, tree: Tree, rule: Rule) -> list[FileChange]:
    """A config file that moves away from a project which stays is lost to that project."""
    if file.old is None or not file.renamed or file.partial or not _has_manifest(file.old.path, tree, rule):
        return [file]
    return [
        FileChange.from_text(file.old.path, file.old_text(), None),
        FileChange.from_text(file.path, None, file.new_text()),
    ]


def _read_config_edit(file: FileChange, rule: Rule) -> _Edit:
    if file.partial:
        raise FormatError("the patch holds only a part of it")
    after: list[_Entry] = []
    if _is_config(file.new, rule):
        after = _config_entries(file.path, file.new_text(), rule)
    before: list[_Entry] = []
    if file.old and _is_config(file.old, rule):
        try:
            before = _config_entries(file.old.path, file.old_text(), rule)
        except FormatError:
            # The file is being repaired, so only what its new lines say is new.
            added = "\n".join(line.text for line in file.added)
            before = [entry for entry in after if entry.setting.name not in added]
    return _Edit(file, before, after)


def _config_entries(path: str, text: str, rule: Rule) -> list[_Entry]:
    if rule.globs("mixed_settings").match(path) and not rule.regex("settings_hint").search(text):
        return []
    return _entries(read_config(path, text, rule), path, rule)


def _read_script_edit(file: FileChange, rule: Rule) -> _Edit:
    """A protection that goes with its whole command is not lost."""
    old_commands = Counter(split_commands(file.old_text(), rule))
    new_commands = Counter(split_commands(file.new_text(), rule))
    after = []
    installers = set()
    for command in new_commands - old_commands:
        after += _entries(read_command(command, rule), file.path, rule)
        installers.update(rule.regex("installer").findall(command))
    before = []
    for command in old_commands - new_commands:
        command_stays = not file.deleted and installers.issuperset(rule.regex("installer").findall(command))
        for entry in _entries(read_command(command, rule), file.path, rule):
            if command_stays or _is_unsafe(entry, rule):
                before.append(entry)
    return _Edit(file, before, after, is_script=True)


def _entries(settings: Iterable[InstallSetting], path: str, rule: Rule) -> list[_Entry]:
    rows = rule.tables["safeguards"]
    any_key = "|".join(row["keys"] for row in rows)
    entries = []
    for setting in settings:
        if not compile_regex(any_key).fullmatch(setting.key):
            continue
        for row in rows:
            safeguard = Safeguard(**row)
            is_in_file = compile_globs(tuple(safeguard.only_in)).match(path)
            if is_in_file and compile_regex(safeguard.keys).fullmatch(setting.key):
                entries.append(_Entry(safeguard, setting))
                break
    return entries


# Judging


def _is_unsafe(entry: _Entry, rule: Rule) -> bool:
    safeguard, setting = entry
    if not _matches(safeguard.unsafe, setting.value) or _matches(safeguard.unless, setting.value):
        return False
    if safeguard.names == "host":
        return not parse_address(f"https://{setting.value.rpartition('://')[2]}").among(allowed_hosts(rule))
    if safeguard.names == "package":
        release = entry.release
        # The first character is set aside, since a scoped name starts with `@`.
        return not may_run_a_script(rule, "npm", release[:1] + release[1:].partition("@")[0])
    return True


def _without_scripts_that_npm_ran(
    opened: list[_Entry], edit: _Edit, files: Sequence[FileChange], tree: Tree
) -> list[_Entry]:
    """npm ran the script of every package in its lock file, so the allow list of its successor opens none of those."""
    if not any(entry.safeguard.names == "package" for entry in opened):
        return opened
    beside = {file.name: file for file in files if folder_of(file.path) == folder_of(edit.file.path)}
    npm_lock = beside.get("package-lock.json")
    has_successor = any(name in beside and beside[name].created for name in ("pnpm-lock.yaml", "bun.lock"))
    if npm_lock is None or not npm_lock.deleted or not has_successor:
        return opened
    npmrc = tree.read(sibling_path(edit.file.path, ".npmrc")) or ""
    if ".npmrc" in beside:
        npmrc = beside[".npmrc"].old_text()
    if "ignore-scripts" in npmrc:
        return opened
    locked = npm_lock.old_text()
    return [
        entry
        for entry in opened
        if entry.safeguard.names != "package" or f'node_modules/{entry.release}":' not in locked
    ]


def _lost_protections(edit: _Edit, edits: Sequence[_Edit], tree: Tree, rule: Rule) -> list[_Entry]:
    if not edit.vanished:
        return []
    successors = list(edit.after)
    for other in edits:
        if _may_stand_in(other, edit, tree, rule):
            successors += other.arrived
    kept: dict[str, float] = {}
    for successor in successors:
        says = successor.safeguard.says
        kept[says] = max(kept.get(says, 0), _strength(successor, rule, unknown=inf))
    lost = []
    for entry in edit.vanished:
        if kept.get(entry.safeguard.says, 0) < _strength(entry, rule, unknown=_MINUTES["s"]):
            lost.append(entry)
    if lost and edit.file.deleted and not tree.paths(_project_of(edit.file.path)):
        return []
    return lost


def _may_stand_in(other: _Edit, edit: _Edit, tree: Tree, rule: Rule) -> bool:
    """A setting that governed every install is not made up for by one command's flag, or by another project's."""
    if edit.is_script:
        return True
    if other.is_script:
        return False
    if _project_of(other.file.path) in ("", *folders_above(edit.file.path)):
        return True
    # The project may have moved, and its settings with it.
    return edit.file.deleted and not _has_manifest(edit.file.path, tree, rule)


def _has_manifest(config_path: str, tree: Tree, rule: Rule) -> bool:
    """Whether the folder that a config file governs holds a project after the change."""
    paths = [posixpath.join(_project_of(config_path), name) for name in rule.lists["project_files"]]
    return any(tree.read(path) is not None for path in paths)


def _project_of(path: str) -> str:
    """Returns the folder that a config file governs."""
    folder = folder_of(path)
    if folder.rpartition("/")[2].startswith("."):
        return folder_of(folder)
    return folder


def _strength(entry: _Entry, rule: Rule, *, unknown: float) -> float:
    """How much an entry protects: 0 or 1, or an age in minutes. A date or a variable is `unknown`."""
    safeguard, setting = entry
    if safeguard.age_in is None:
        return float(_matches(safeguard.safe, setting.value))
    if _matches(safeguard.unsafe, setting.value):
        return 0
    age = rule.regex("age").fullmatch(setting.value.lower())
    if age is None:
        return unknown
    return float(age["number"]) * _MINUTES[age["unit"] or safeguard.age_in]


def _matches(regex: str | None, value: str) -> bool:
    return regex is not None and compile_regex("(?i)" + regex).search(value) is not None


def _missing_from(known: Sequence[_Entry], entries: Sequence[_Entry]) -> list[_Entry]:
    identities = {entry.identity for entry in known}
    return [entry for entry in entries if entry.identity not in identities]


def _about(says: str, entries: Sequence[_Entry]) -> list[_Entry]:
    return [entry for entry in entries if entry.safeguard.says == says]


# Reporting


def _finding(edit: _Edit, opened: Sequence[_Entry], lost: Sequence[_Entry], rule: Rule) -> Finding:
    """One finding for all that a file does to one safeguard."""
    safeguard = (opened or lost)[0].safeguard
    now = opened or _about(safeguard.says, edit.arrived)
    if now and lost:
        detail = f"{_listed(now)}, in place of {_listed(lost)}"
    elif now:
        detail = _listed(now)
    else:
        detail = f"{_listed(lost)} is removed"
    if now:
        line = _find_line(now[0].setting, edit.file.added)
    else:
        line = _find_line(lost[0].setting, edit.file.removed)
    fix = rule.tables["fixes"][safeguard.fix]
    return rule.finding(edit.file.path, f"{safeguard.says}: {detail}", line=line, fix=fix)


def _listed(entries: Sequence[_Entry]) -> str:
    return ", ".join(sorted(set(map(str, entries))))


def _find_line(setting: InstallSetting, changed: Sequence[Line]) -> int:
    """The parsers keep no positions. An item of a list stands on a line without its key."""
    for word in (setting.name, setting.value):
        for line in changed:
            if word in line.text:
                return line.number
    return 1
