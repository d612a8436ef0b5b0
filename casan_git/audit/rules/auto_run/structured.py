"""Compare the settings of a JSON, TOML or YAML config file, before and after a change."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from casan_git.audit.limits import MAX_PER_FILE
from casan_git.audit.rules.auto_run import harm
from casan_git.audit.rules.auto_run.grants import Grant, whole_file_finding
from casan_git.audit.rules.auto_run.moves import hooks_moved_to
from casan_git.audit.rules.auto_run.routine import RoutineSettings
from casan_git.audit.rules.auto_run.settings import Selector, Setting, find_line, read_settings
from casan_git.detect.formats import FormatError
from casan_git.model.change import Change, FileChange
from casan_git.model.finding import Finding
from casan_git.policy.rule import Rule


def changed_settings(
    file: FileChange, groups: Sequence[str], reads: Callable[[str], bool], change: Change, rule: Rule
) -> Iterator[Grant]:
    """The file gains a setting that runs something, or loses one that protects. `reads` tells its client's files."""
    if file.partial:
        if _seems_to_add_command(file, rule):
            message = "The patch seems to add a command to this config file"
            yield Grant(_as_unsure(whole_file_finding(file, message, rule, file.added[0].number)))
        return
    selectors = _selectors(groups, rule)
    try:
        after = read_settings(file.path, file.new_text(), selectors)
        if file.unread and file.new:
            raise FormatError(file.unread)
    except FormatError as error:
        if file.hunks or file.unread:
            yield _unparsed_grant(file, error, rule)
        return
    try:
        before = read_settings(file.path, file.old_text(), selectors)
    except FormatError:
        before = _settings_already_written(file, after)

    changed = [setting for setting in after.values() if _is_new(setting, before) and not setting.selector.protects]
    changed += [setting for key, setting in before.items() if key not in after and setting.selector.protects]
    replaced = {(setting.key_path, setting.is_prompt) for key, setting in before.items() if key not in after}
    routine = RoutineSettings(file.path, before, change, rule)
    scripts = harm.ProjectScripts(file.path, change.tree, rule)
    moved: set[str] = set()
    if any(setting.is_hook for setting in changed):
        moved = hooks_moved_to(file.path, change.files, reads, selectors, rule)
    for number, setting in enumerate(changed):
        if _is_casan_command(setting, rule):
            continue
        is_replacement = (setting.key_path, setting.is_prompt) in replaced
        is_reworded = is_replacement and (setting.is_prompt or routine.is_shipped_hook(setting))
        is_known = is_reworded or (setting.key in moved and not setting.selector.protects)
        yield Grant(
            finding=_setting_finding(file, setting, rule, locate=number < MAX_PER_FILE),
            harm=_harm_in_setting(setting, scripts, rule),
            is_routine=is_known or routine.includes(setting),
        )


def _is_new(setting: Setting, before: Mapping[str, Setting]) -> bool:
    old = before.get(setting.key)
    return old is None or (old.is_prompt and not setting.is_prompt)


def _selectors(groups: Sequence[str], rule: Rule) -> list[Selector]:
    selectors = []
    if "hooks" in groups:
        for key in rule.lists["command_keys"]:
            selectors.append(Selector(at=f"hooks/**/{key}", says="A hook runs by itself"))
    for group in groups:
        selectors += [Selector(**row) for row in rule.tables["settings"][group]]
    return selectors


def _harm_in_setting(setting: Setting, scripts: harm.ProjectScripts, rule: Rule) -> str | None:
    selector = setting.selector
    if selector.protects or selector.permits or setting.is_prompt:
        return None
    if selector.gets_key:
        return harm.describe_address(setting.value, rule)
    return harm.describe_command(setting.value, rule) or scripts.describe(setting.value)


def _unparsed_grant(file: FileChange, error: FormatError, rule: Rule) -> Grant:
    message = f"This config cannot be parsed ({error.reason}), but a client may still run what it says"
    finding = whole_file_finding(file, message, rule, error.line)
    if file.unread or _seems_to_add_command(file, rule):
        return Grant(finding, harm.describe_script(file.path, [line.text for line in file.added], rule))
    return Grant(_as_unsure(finding))


def _as_unsure(finding: Finding) -> Finding:
    """A guess holds no merge, unless the config makes the whole rule fail."""
    if finding.needs_approval:
        return finding.at_level("WARN")
    return finding


def _seems_to_add_command(file: FileChange, rule: Rule) -> bool:
    return any(rule.regex("telltale").search(line.text) for line in file.added)


def _settings_already_written(file: FileChange, settings: dict[str, Setting]) -> dict[str, Setting]:
    """For the repair of a file that could not be parsed: returns the settings whose keys and words it held already."""
    old_text = file.old_text()
    added = "\n".join(line.text for line in file.added)
    removed = "\n".join(line.text for line in file.removed)
    written = {}
    for key, setting in settings.items():
        was_present = all(word in old_text for word in (*setting.key_path, *setting.words))
        if was_present and all(added.count(word) <= removed.count(word) for word in setting.words):
            written[key] = setting
    return written


def _is_casan_command(setting: Setting, rule: Rule) -> bool:
    if not setting.value.isascii():
        return False
    command = rule.regex("own_arguments").sub("", setting.value)
    return command in rule.lists["own_commands"]


def _setting_finding(file: FileChange, setting: Setting, rule: Rule, *, locate: bool) -> Finding:
    """Finding the line is slow, so it is left out for a finding that will only be counted."""
    line = 1
    if locate and setting.selector.protects:
        line = find_line(setting, file.old_text(), file.removed)
    elif locate:
        line = find_line(setting, file.new_text(), file.added)
    message = f"{setting.selector.says} ({'.'.join(setting.key_path)}): {' '.join(setting.value.split())}"
    return rule.finding(file.path, message.encode(errors="replace").decode(), line=line, content=setting.key)
