"""G2: compare what each client's config files would run, before and after a change."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from casan_git.audit.rules.auto_run import harm
from casan_git.audit.rules.auto_run.grants import Grant, report_grants, whole_file_finding
from casan_git.audit.rules.auto_run.structured import changed_settings
from casan_git.detect.formats import load_json
from casan_git.detect.globs import compile_globs
from casan_git.detect.regex import compile_regex
from casan_git.model.change import SYMLINK, Change, FileChange, Tree
from casan_git.model.finding import Finding, Unread, digest
from casan_git.model.paths import folder_of
from casan_git.policy.roles import Role, role_of, role_of_folder, without_chosen_folders
from casan_git.policy.rule import Rule


class AgentSettings(NamedTuple):
    """The files of one client, and how to read them. The fields are described in the rule's file."""

    paths: Sequence[str]
    settings: Sequence[str] = ()
    says: str = ""
    event: str = ""
    lines: str = ""
    unless: str = ""
    named_in: Sequence[str] = ()
    edits: str = ""

    def reads(self, path: str) -> bool:
        return compile_globs(tuple(self.paths)).match(path)


def auto_run_config(change: Change, rule: Rule) -> Iterator[Finding | Unread]:
    """G2: a file that a client reads gains something that runs by itself, or loses a protection."""
    clients = _known_clients(rule)
    hook_words = cache(partial(_list_hook_words, clients, change.tree))
    for changed_file in change.files:
        if not any(map(rule.looks_at, changed_file.paths)) or _is_casans_plugin(changed_file, rule):
            continue
        is_clients_own = any(client.reads(changed_file.path) for client in clients)
        if changed_file.added and not is_clients_own and _is_named(changed_file.path, hook_words()):
            yield from report_grants([_edit_of_hook_script(changed_file, rule)], rule)
        for client in clients:
            file = _as_seen_by(client, changed_file, rule)
            if file is None:
                continue
            if client.settings and file.partial:
                yield Unread(file.path, "the patch shows only part of this config file")
            grants = list(_grants(file, client, change, rule))
            if _is_sample(file.path, rule):
                grants = [grant._replace(is_routine=True) for grant in grants]
            yield from report_grants(grants, rule)


def _list_hook_words(clients: Sequence[AgentSettings], tree: Tree) -> set[str]:
    """The words and paths in the project's hooks. A file that cannot be parsed was reported when it changed."""
    words = set()
    for client in clients:
        for path in client.named_in:
            with suppress(ValueError, AttributeError):
                hooks = load_json(tree.read(path) or "{}", comments=True).get("hooks", "")
                words.update(compile_regex(r"[\w$./-]+").findall(str(hooks)))
    return words


def _is_named(path: str, words: set[str]) -> bool:
    return any(f"/{word}".endswith(f"/{path}") for word in words)


def _edit_of_hook_script(file: FileChange, rule: Rule) -> Grant:
    """People edit a project's own scripts every day, so only harm is reported."""
    finding = whole_file_finding(file, "An agent's hook runs this script", rule, file.added[0].number)
    added = [line.text for line in file.added]
    return Grant(finding, harm.describe_script(file.path, added, rule), is_routine=True)


def _is_casans_plugin(file: FileChange, rule: Rule) -> bool:
    if file.path not in rule.lists["plugins"] or not file.new or file.renamed or file.unread or file.partial:
        return False
    return digest(file.new_text().replace("\r\n", "\n")) in rule.lists["own_plugins"]


def _grants(file: FileChange, client: AgentSettings, change: Change, rule: Rule) -> Iterator[Grant]:
    if client.settings:
        yield from changed_settings(file, client.settings, partial(_was_judged, client=client, rule=rule), change, rule)
    elif file.new and client.lines:
        yield from _added_lines(file, client, rule)
    elif file.new and _is_reportable_change(file, client, change.tree, rule):
        line = file.added[0].number if file.added else 1
        finding = whole_file_finding(file, client.says, rule, line)
        added = [line.text for line in file.added]
        yield Grant(finding, harm.describe_script(file.path, added, rule), _is_routine_edit(file, client))


def _is_routine_edit(file: FileChange, client: AgentSettings) -> bool:
    if not client.edits or file.created or file.unread:
        return False
    return not any(compile_regex(client.edits).search(line.text) for line in file.added)


def _is_sample(path: str, rule: Rule) -> bool:
    """Whether the file is a template, or part of a test or an example. It then counts only for those who use it."""
    if rule.globs("sample_files").match(path):
        return True
    before_hidden_folder = folder_of("/" + without_chosen_folders(path)).partition("/.")[0].lstrip("/") + "/-"
    return role_of(before_hidden_folder) is Role.TEST or rule.globs("samples").match(before_hidden_folder)


def _known_clients(rule: Rule) -> list[AgentSettings]:
    """The rule's table, and a row for each registered client whose hooks the table does not cover."""
    clients = [AgentSettings(**row) for row in rule.tables["clients"]]
    for path in rule.lists["client_settings"]:
        if path in rule.lists["plugins"]:
            continue
        if not any("hooks" in client.settings and client.reads(path) for client in clients):
            clients.append(AgentSettings(paths=[f"**/{path}"], settings=["hooks"]))
    return clients


def _is_read(path: str, client: AgentSettings, rule: Rule) -> bool:
    return client.reads(path) and not rule.excludes(path) and role_of_folder(path) is not Role.FIXTURE


def _was_judged(path: str, client: AgentSettings, rule: Rule) -> bool:
    return _is_read(path, client, rule) and not _is_sample(path, rule)


def _as_seen_by(client: AgentSettings, file: FileChange, rule: Rule) -> FileChange | None:
    """To a client, a file renamed into its sight is new, and one renamed out of it is deleted."""
    was_read = file.old is not None and _is_read(file.old.path, client, rule)
    is_read = file.new is not None and _is_read(file.path, client, rule)
    if not was_read and not is_read:
        return None
    if file.old is None or file.new is None or not file.renamed:
        return file
    if not is_read:
        return FileChange.from_text(file.old.path, file.old_text(), None)
    stays_in_folder = folder_of(file.old.path) == folder_of(file.path)
    stays_shipped = all(map(rule.globs("shipped_plugins").match, file.paths))
    if file.unread or (_was_judged(file.old.path, client, rule) and (stays_in_folder or stays_shipped)):
        return file
    return FileChange.from_text(file.path, None, file.new_text(), file.new.mode)


def _added_lines(file: FileChange, client: AgentSettings, rule: Rule) -> Iterator[Grant]:
    """Checks a file that is read line by line."""
    known = {line.text.strip() for line in file.removed}
    for line in file.added:
        text = line.text.strip()
        if text in known:
            continue
        if client.unless and compile_regex(client.unless).search(text):
            continue
        if compile_regex(client.lines).search(text):
            known.add(text)
            finding = rule.finding(file.path, f"{client.says}: {text}", line=line.number)
            yield Grant(finding, harm.describe_command(text, rule))


def _is_reportable_change(file: FileChange, client: AgentSettings, tree: Tree, rule: Rule) -> bool:
    """Checks a file whose content is not parsed."""
    if client.event == "create":
        return file.created
    if client.event == "link":
        return file.new is not None and file.new.mode == SYMLINK
    if client.named_in:
        if file.created:
            return False
        configs = (tree.read(path) or "" for path in client.named_in)
        if not any(file.name in config for config in configs):
            return False
    added = "\n".join(line.text for line in file.added)
    return bool(file.unread or harm.without_comment_lines(file.path, added, rule).strip())
