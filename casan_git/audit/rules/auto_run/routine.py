"""New settings that give nobody more on the machines of those who open the project."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from casan_git.audit.rules.auto_run.settings import Selector, Setting, read_settings
from casan_git.detect.formats import FormatError
from casan_git.detect.regex import compile_regex
from casan_git.model.change import Change
from casan_git.policy.rule import Rule


class RoutineSettings:
    """Judges the new settings of one config file. `before` holds its old ones."""

    def __init__(self, path: str, before: Mapping[str, Setting], change: Change, rule: Rule) -> None:
        self._path = path
        self._old_settings = list(before.values())
        self._old_servers = {old.key_path: old for old in before.values() if old.selector.server}
        self._change = change
        self._rule = rule

    def includes(self, setting: Setting) -> bool:
        if self._is_same_server(setting):
            return True
        if self._rule.flag("report_routine"):
            return False
        if setting.selector.server:
            return self._is_local_server(setting) or self._is_known_server(setting)
        if setting.selector.in_container:
            return self._only_installs_tools(setting)
        return self.is_shipped_hook(setting) and not self._rule.regex("reaches_out").search(setting.value)

    def is_shipped_hook(self, setting: Setting) -> bool:
        """A plugin's hooks are the project's product. They run for those who install it, not for those who open it."""
        if not setting.is_hook or not self._rule.globs("shipped_plugins").match(self._path):
            return False
        return not self._may_load_own_plugins

    def _is_same_server(self, setting: Setting) -> bool:
        """Whether its address only gains a path below the old endpoint. A query can switch on other tools."""
        old = self._old_servers.get(setting.key_path)
        if old is None or not old.is_address or not setting.selector.server or not setting.is_address:
            return False
        stem = old.value.rstrip("/")
        extension = setting.value.removeprefix(stem)
        if "?" in stem or not self._rule.regex("address_extension").fullmatch(extension):
            return False
        old_path = stem.partition("://")[2].partition("/")[2]
        return not extension.strip("/") or bool(self._rule.regex("server_endpoint").search(old_path))

    def _is_local_server(self, setting: Setting) -> bool:
        """An address on the user's own machine starts nothing, and sends nothing away."""
        is_new = setting.key_path not in self._old_servers
        return is_new and bool(self._rule.regex("local_address").fullmatch(setting.value))

    def _is_known_server(self, setting: Setting) -> bool:
        """Whether another client has the very same server. Elsewhere than in the root, a command may mean another."""
        if not setting.is_address and self._path not in self._rule.lists["server_files"]:
            return False
        return setting.value in self._project_servers

    def _only_installs_tools(self, setting: Setting) -> bool:
        """Whether each of its new steps does."""
        installs_project = compile_regex(setting.selector.unless)
        installs_tool = self._rule.regex("container_step")
        steps = set(setting.value.split(" && "))
        for old in self._old_settings:
            if old.key_path == setting.key_path:
                steps.difference_update(old.value.split(" && "))
        return all(installs_project.search(step) or installs_tool.fullmatch(step) for step in steps)

    @cached_property
    def _project_servers(self) -> set[str]:
        selectors = [Selector(**row) for row in self._rule.tables["settings"]["mcp"] if row.get("server")]
        servers: set[str] = set()
        for path in self._rule.lists["server_files"]:
            if path == self._path:
                continue
            with suppress(FormatError):
                settings = read_settings(path, self._text_before(path), selectors)
                servers.update(setting.value for setting in settings.values())
        return servers

    def _text_before(self, path: str) -> str:
        for file in self._change.files:
            if path in file.paths:
                was_there = file.old is not None and file.old.path == path and not file.partial
                return file.old_text() if was_there else ""
        return self._change.tree.read(path) or ""

    @cached_property
    def _may_load_own_plugins(self) -> bool:
        """A project's settings can add a marketplace, and that may be the project itself."""
        configs = (self._change.tree.read(path) or "" for path in self._rule.lists["plugin_settings"])
        return any(map(self._rule.regex("adds_marketplace").search, configs))
