"""Find the commands that Task (taskfile.dev) would run, dependencies first."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from casan_git.detect.formats import FormatError, LimitError, load_yaml
from casan_git.detect.shell.command import ShellCommand, make_absolute, make_hole
from casan_git.detect.shell.options import split_arguments
from casan_git.guard.scripts.script import (
    Script,
    UnreadError,
    as_list,
    as_mapping,
    find_in_folder,
    find_upwards,
    list_strings,
    parent_folder,
    quote_words,
    read_text,
)

_FILE_NAMES = (
    *("Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml"),
    *("Taskfile.dist.yml", "Taskfile.dist.yaml"),
)
_VALUE_OPTIONS = ("-d", "--dir", "-t", "--taskfile", "-o", "--output", "-C", "--concurrency")
_RUNS_NOTHING = ("-n", "--dry", "-l", "--list", "-a", "--list-all", "--summary", "--status", "-i", "--init")
_MAX_TASKS = 200
_MAX_VALUE_LENGTH = 2000


def find_tasks(command: ShellCommand) -> Iterator[Script]:
    words = [*command.words[1:], "--"]
    own_count = words.index("--")
    arguments = split_arguments(words[:own_count], _VALUE_OPTIONS)
    folder = make_absolute("".join(arguments.values("-d", "--dir")[-1:]), command.cwd)
    path = "".join(arguments.values("-t", "--taskfile")[-1:]) or find_upwards(folder, _FILE_NAMES)
    if not path or arguments.has(*_RUNS_NOTHING):
        return

    path = make_absolute(path, command.cwd)
    variables = {"CLI_ARGS": quote_words(words[own_count + 1 : -1]), "ROOT_DIR": parent_folder(path)}
    names = []
    for word in arguments.operands:
        name, is_setting, value = word.partition("=")
        if is_setting:
            variables[name] = value
        else:
            names.append(name)
    runner = _TaskRunner(path)
    for name in names or ["default"]:
        yield from runner.run(path, name, parent_folder(path), variables)


class _TaskRunner:
    def __init__(self, root_path: str) -> None:
        self._root_path = root_path
        self._files: dict[str, dict[str, Any]] = {}
        self._started: set[tuple[str, ...]] = set()

    def run(self, path: str, name: str, folder: str, given: Mapping[str, str]) -> Iterator[Script]:
        """`given` holds the caller's variables."""
        key = (path, name, folder, *given.values())
        if key in self._started:
            return
        self._started.add(key)
        if len(self._started) > _MAX_TASKS:
            raise UnreadError(path, f"more than {_MAX_TASKS} tasks would run")
        if name.startswith(":"):
            # An included file calls a task of the root file so.
            path, name, folder = self._root_path, name[1:], parent_folder(self._root_path)
        taskfile = self._load(path)
        task = _find_task(taskfile, name)
        if task is None:
            yield from self._run_included(path, name, folder, given)
            return

        variables = _add_variables({"TASKFILE_DIR": parent_folder(path), **given}, taskfile.get("vars")) | dict(given)
        variables = _add_variables(variables, task.get("vars"))
        cwd = make_absolute(_expand(str(task.get("dir", ".")), variables), folder)
        steps = [{"task": step} if isinstance(step, str) else step for step in as_list(task.get("deps"))]
        for step in [*steps, *as_list(task.get("cmds", task.get("cmd")))]:
            fields = as_mapping(step)
            if "task" in fields:
                called = _expand(str(fields["task"]), variables)
                yield from self.run(path, called, folder, _add_variables(variables, fields.get("vars")))
            for text in list_strings(fields.get("cmd") or fields.get("defer") or step):
                yield Script(path, _expand(text, variables), cwd, name=name)

    def _run_included(self, path: str, name: str, folder: str, given: Mapping[str, str]) -> Iterator[Script]:
        namespace, _, inner_name = name.partition(":")
        entry = as_mapping(self._load(path).get("includes")).get(namespace)
        fields = as_mapping(entry)
        for location in list_strings(fields.get("taskfile", entry)):
            included = make_absolute(location, parent_folder(path))
            if "dir" in fields:
                folder = make_absolute(str(fields["dir"]), parent_folder(path))
            included = find_in_folder(included, _FILE_NAMES) or included
            yield from self.run(included, inner_name or "default", folder, given)

    def _load(self, path: str) -> dict[str, Any]:
        if path not in self._files:
            try:
                documents = load_yaml(read_text(path) or "")
            except LimitError as error:
                raise UnreadError(path, error.reason) from error
            except FormatError:
                # Task refuses it too.
                documents = []
            self._files[path] = as_mapping(documents[0]) if documents else {}
        return self._files[path]


def _find_task(taskfile: Mapping[str, Any], name: str) -> dict[str, Any] | None:
    """A task may be only a command, or a list of them."""
    for task_name, task in as_mapping(taskfile.get("tasks")).items():
        fields = as_mapping(task) or {"cmds": task}
        if name == task_name or name in as_list(fields.get("aliases")):
            return fields
    return None


def _add_variables(variables: Mapping[str, str], definitions: object) -> dict[str, str]:
    combined = dict(variables)
    for name, value in as_mapping(definitions).items():
        combined[name] = make_hole(name)
        if isinstance(value, str | int):
            expanded = _expand(str(value), combined | dict(variables))
            if len(expanded) <= _MAX_VALUE_LENGTH:
                combined[name] = expanded
    return combined


def _expand(text: str, variables: Mapping[str, str]) -> str:
    """Follows `{{.NAME}}` and `{{.NAME | default "value"}}`. Any other template is unknown."""

    def evaluate(template: re.Match[str]) -> str:
        match = re.fullmatch(r'\.(\w+)(?:\s*\|\s*default\s+"([^"]*)")?', template[1].strip())
        if match is None:
            return make_hole("value")
        return variables.get(match[1], match[2] or make_hole(match[1]))

    return re.sub(r"\{\{([^{}]*)\}\}", evaluate, text)
