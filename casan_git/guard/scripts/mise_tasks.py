"""Find the tasks that mise would run, dependencies first. A task stands in a config file, or is a file of its own."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from casan_git.detect.formats import FormatError, load_toml
from casan_git.detect.shell.command import HOLE_OPEN, ShellCommand, make_absolute, make_hole
from casan_git.detect.shell.invocations import SHELLS
from casan_git.detect.shell.options import matches_wildcard
from casan_git.guard.paths import expand_wildcards
from casan_git.guard.scripts.script import (
    Script,
    UnreadError,
    as_list,
    as_mapping,
    list_strings,
    parent_folder,
    quote_words,
    read_start,
    read_text,
)
from casan_git.guard.scripts.shell_files import name_shebang_program

_CONFIG_NAMES = (
    *("mise.local.toml", ".mise.local.toml", "mise.toml", ".mise.toml", "mise/config.toml", ".mise/config.toml"),
    *(".config/mise.toml", ".config/mise/config.toml"),
)
_TASK_FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")
_FOLDER_OPTIONS = ("-C", "--cd")
_VALUE_OPTIONS = (*_FOLDER_OPTIONS, "-j", "--jobs", "-E", "--env", "-o", "--output", "-t", "--tool", "-s", "--shell")
_RUNS_NOTHING = ("-n", "--dry-run", "-h", "--help")
_OWN_COMMANDS = ("install", "i", "use", "u", "exec", "x", "env", "ls", "tasks", "trust", "upgrade", "fmt", "version")
"""A task of the same name needs `mise run`."""
_HEADER = r"(?m)^# ?\[?MISE\]? (\w+ ?=.*)"
_HEADER_BYTES = 2000
_MAX_TASKS = 200


class _Task(NamedTuple):
    path: str
    root: str
    """The folder that its config is for."""
    fields: Mapping[str, Any]


def find_mise_tasks(command: ShellCommand) -> Iterator[Script]:
    words = list(command.words[1:])
    folder = command.cwd
    has_verb = False
    while words and (words[0].startswith("-") or (words[0] in ("run", "r") and not has_verb)):
        option, _, value = words.pop(0).partition("=")
        has_verb |= not option.startswith("-")
        if option in _RUNS_NOTHING:
            return
        if option in _VALUE_OPTIONS and words and not value:
            value = words.pop(0)
        if option in _FOLDER_OPTIONS:
            folder = make_absolute(value, command.cwd)
    if not has_verb and (not words or words[0] in _OWN_COMMANDS):
        return

    runner = _TaskRunner(_load_tasks(folder))
    words = [*(words or ["default"]), ":::"]
    while words:
        end = words.index(":::")
        yield from runner.run([word for word in words[:end] if word != "--"])
        del words[: end + 1]


def _load_tasks(folder: str) -> dict[str, _Task]:
    """The nearest folder's task wins."""
    tasks: dict[str, _Task] = {}
    while folder.startswith("/") and HOLE_OPEN not in folder:
        includes = list(_TASK_FOLDERS)
        for name in _CONFIG_NAMES:
            config = _read_toml(f"{folder}/{name}")
            tasks = _read_tasks(config.get("tasks"), f"{folder}/{name}", folder) | tasks
            includes += list_strings(as_mapping(config.get("task_config")).get("includes"))
        for name in includes:
            path = make_absolute(name, folder)
            if path.endswith(".toml"):
                tasks = _read_tasks(_read_toml(path), path, folder) | tasks
            else:
                tasks = _read_file_tasks(path, folder) | tasks
        folder = parent_folder(folder)
    return tasks


def _read_toml(path: str) -> dict[str, Any]:
    try:
        return load_toml(read_text(path) or "")
    except FormatError as error:
        raise UnreadError(path, error.reason) from error


def _read_tasks(table: object, path: str, root: str) -> dict[str, _Task]:
    """A task may be only a command, or a list of them."""
    return {name: _Task(path, root, as_mapping(task) or {"run": task}) for name, task in as_mapping(table).items()}


def _read_file_tasks(folder: str, root: str) -> dict[str, _Task]:
    """The file `db/reset.sh` is the task `db:reset`. Its `#MISE` comments hold its settings."""
    tasks = {}
    for pattern in ("*", "*/*", "*/*/*"):
        for match in expand_wildcards(f"{folder}/{pattern}", limit=None):
            path = make_absolute(match, "/")
            start = read_start(path, _HEADER_BYTES)
            if start is None:
                continue
            try:
                fields = load_toml("\n".join(re.findall(_HEADER, start)))
            except FormatError:
                fields = {}
            name = path[len(folder) + 1 :].replace("/", ":").removesuffix(":_default")
            tasks[name] = tasks[name.partition(".")[0]] = _Task(path, root, fields | {"file": path})
    return tasks


class _TaskRunner:
    def __init__(self, tasks: Mapping[str, _Task]) -> None:
        self._tasks = tasks
        self._started: set[tuple[str, ...]] = set()

    def run(self, words: Sequence[str]) -> Iterator[Script]:
        """`words` holds a task's name, which may have wildcards, and its arguments."""
        pattern, *arguments = words or [""]
        for name, task in self._tasks.items():
            is_chosen = matches_wildcard(pattern, name) or pattern in as_list(task.fields.get("alias"))
            if not is_chosen or (name, *arguments) in self._started:
                continue
            self._started.add((name, *arguments))
            if len(self._started) > _MAX_TASKS:
                raise UnreadError(task.path, f"more than {_MAX_TASKS} tasks would run")
            yield from self._run_others(task.fields.get("depends"))
            yield from self._run_steps(name, task, arguments)
            yield from self._run_others(task.fields.get("depends_post"))

    def _run_others(self, entries: object) -> Iterator[Script]:
        for entry in as_list(entries):
            for text in list_strings(as_mapping(entry).get("task", entry)):
                yield from self.run(text.split())

    def _run_steps(self, name: str, task: _Task, arguments: Sequence[str]) -> Iterator[Script]:
        cwd = make_absolute(_expand(str(task.fields.get("dir", ".")), task.root), task.root)
        env = [f"MISE_PROJECT_ROOT={task.root}", f"MISE_CONFIG_ROOT={task.root}"]
        for file in list_strings(task.fields.get("file")):
            yield Script(task.path, quote_words([make_absolute(file, task.root), *arguments]), cwd, name, env=env)
        steps = as_list(task.fields.get("run"))
        for step in steps:
            if not isinstance(step, str):
                yield from self._run_others(as_mapping(step).get("tasks", step))
            elif not step.startswith("#!"):
                # The arguments go to the last command.
                text = f"{step.rstrip()} {quote_words(arguments)}" if arguments and step is steps[-1] else step
                yield Script(task.path, _expand(text, task.root), cwd, name, env=env)
            elif name_shebang_program(step.partition("\n")[0]) in SHELLS:
                yield Script(task.path, _expand(step, task.root), cwd, name, arguments, env)


def _expand(text: str, root: str) -> str:
    """Follows `{{config_root}}`. Any other template is unknown."""
    text = re.sub(r"\{\{ ?config_root ?\}\}", lambda _: root, text)
    text = re.sub(r"\{%[^{}]*%\}", "", text)
    return re.sub(r"\{\{[^{}]*\}\}", make_hole("value"), text)
