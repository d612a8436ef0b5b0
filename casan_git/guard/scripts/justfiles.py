"""Find the recipes that `just` would run, dependencies first."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from casan_git.detect.shell.command import ShellCommand, make_absolute, make_hole
from casan_git.detect.shell.invocations import SHELLS
from casan_git.guard.scripts.script import Script, UnreadError, find_upwards, parent_folder, read_text
from casan_git.guard.scripts.shell_files import name_shebang_program

_FILE_NAMES = ("justfile", "Justfile", ".justfile", "JUSTFILE")
_RUNS_NOTHING = (
    *("-n", "--dry-run", "-l", "--list", "-s", "--show", "--summary", "--dump", "--evaluate", "--variables"),
    *("--fmt", "--init", "-e", "--edit", "--choose", "--groups", "--completions"),
)
_VALUE_OPTIONS = ("-f", "--justfile", "-d", "--working-directory", "-E", "--dotenv-path", "--shell", "--color")
_SYSTEMS = {"linux": {"linux", "unix"}, "darwin": {"macos", "unix"}, "win32": {"windows"}}
_MAX_FILES = 100
_MAX_RECIPES = 200
_MAX_VALUE_LENGTH = 2000

_STRING = r"""'[^']*'|"[^"]*\""""
_ASSIGNMENT = r"(export\s+|alias\s+)?([\w-]+)\s*:=\s*(.*)"
_IMPORT = rf"import\??\s+({_STRING})"
_HEADER = rf"""@?([\w-]++)((?:{_STRING}|[^:'"])*+):(?!=)([^#]*)"""
_PARAMETER = rf"([+*]?)\$?([\w-]+)(?:=({_STRING}|\S+))?"
_DEPENDENCY = r"\(([\w-]+)([^)]*)\)|([\w-]+)"
_TERM = rf"{_STRING}|[\w-]+(?:\(\))?|\S"


class _Recipe(NamedTuple):
    path: str
    parameters: list[tuple[str, str, str]]
    """For each, its `+` or `*` if it takes several values, its name and its default."""
    dependencies: str
    attributes: str
    body: list[str]


def find_just_recipes(command: ShellCommand) -> Iterator[Script]:
    words = list(command.words[1:])
    options = {}
    overrides = {}
    while words and (words[0].startswith("-") or "=" in words[0]):
        name, _, value = words.pop(0).partition("=")
        if name == "--set" and len(words) > 1:
            overrides[words[0]] = words[1]
            del words[:2]
        elif not name.startswith("-"):
            overrides[name] = value
        elif name in _VALUE_OPTIONS and words and not value:
            options[name] = words.pop(0)
        else:
            options[name] = value
    path = options.get("-f") or options.get("--justfile") or find_upwards(command.cwd, _FILE_NAMES)
    if not path or any(name in _RUNS_NOTHING for name in options):
        return

    path = make_absolute(path, command.cwd)
    folder = options.get("-d") or options.get("--working-directory") or parent_folder(path)
    justfile = _Justfile(make_absolute(folder, command.cwd), command.cwd, overrides)
    justfile.read(path)
    words = words or justfile.list_default_recipes(path)
    while words:
        words = justfile.run(words[0], words[1:])
    yield from justfile.scripts


class _Justfile:
    def __init__(self, folder: str, callers_folder: str, overrides: Mapping[str, str]) -> None:
        self.recipes: dict[str, _Recipe] = {}
        self.scripts: list[Script] = []
        self._folder = folder
        self._callers_folder = callers_folder
        self._overrides = overrides
        self._variables = {"justfile_directory()": folder, "just_executable()": "just", **overrides}
        self._aliases: dict[str, str] = {}
        self._files: set[str] = set()
        self._started: set[tuple[str, ...]] = set()

    def read(self, path: str) -> None:
        body: list[str] = []
        attributes = ""
        for line in self._read_lines(path):
            if line.startswith((" ", "\t")):
                body.append(line.strip())
            elif len(line) > _MAX_VALUE_LENGTH:
                body = []
            elif line.startswith("["):
                attributes += line
            elif match := re.match(_ASSIGNMENT, line):
                if (match[1] or "").startswith("alias"):
                    self._aliases[match[2]] = match[3].partition("#")[0].strip()
                elif match[2] not in self._overrides:
                    self._variables[match[2]] = _evaluate(match[3], self._variables)
            elif match := re.match(_IMPORT, line):
                self.read(make_absolute(match[1][1:-1], parent_folder(path)))
            elif match := re.match(_HEADER, line):
                body = []
                recipe = _Recipe(path, re.findall(_PARAMETER, match[2]), match[3], attributes, body)
                if _is_for_this_system(attributes):
                    self.recipes.setdefault(match[1], recipe)
                attributes = ""

    def _read_lines(self, path: str) -> list[str]:
        if path in self._files:
            return []
        self._files.add(path)
        if len(self._files) > _MAX_FILES:
            raise UnreadError(path, f"the justfile imports more than {_MAX_FILES} files")
        lines = (read_text(path) or "").replace("\\\n", " ").split("\n")
        for line in lines:
            may_open_recipe = not line.startswith((" ", "\t", "#")) and not re.match(_ASSIGNMENT, line)
            if may_open_recipe and len(line) > _MAX_VALUE_LENGTH:
                raise UnreadError(path, f"a line has more than {_MAX_VALUE_LENGTH:,} characters")
        return lines

    def list_default_recipes(self, path: str) -> list[str]:
        """The one that is marked so, or else the first that is not imported."""
        marked = [name for name, recipe in self.recipes.items() if "default" in _name_attributes(recipe.attributes)]
        own = [name for name, recipe in self.recipes.items() if recipe.path == path]
        return (marked or own or list(self.recipes))[:1]

    def run(self, name: str, words: Sequence[str]) -> list[str]:
        """Adds the recipe's scripts. Returns the words that it does not take as arguments."""
        name = self._aliases.get(name, name)
        recipe = self.recipes.get(name)
        if recipe is None:
            return []
        variables = dict(self._variables)
        remaining = list(words)
        for repeats, parameter, default in recipe.parameters:
            count = len(remaining) if repeats else 1
            variables[parameter] = " ".join(remaining[:count]) or _evaluate(default, variables)
            del remaining[:count]
        arguments = words[: len(words) - len(remaining)]
        if (name, *arguments) in self._started:
            return remaining
        if len(self._started) >= _MAX_RECIPES:
            raise UnreadError(recipe.path, f"more than {_MAX_RECIPES} recipes would run")
        self._started.add((name, *arguments))

        before, _, after = recipe.dependencies.partition("&&")
        self._run_dependencies(before, variables)
        text = re.sub(r"\{\{([^{}]*)\}\}", lambda match: _evaluate(match[1], variables), _join_body(recipe))
        env = [f"{parameter}={variables[parameter]}" for _, parameter, _ in recipe.parameters]
        self.scripts.append(Script(recipe.path, text, self._find_folder(recipe), name, arguments, env))
        self._run_dependencies(after, variables)
        return remaining

    def _run_dependencies(self, text: str, variables: Mapping[str, str]) -> None:
        for called, arguments, plain in re.findall(_DEPENDENCY, text):
            self.run(called or plain, [_evaluate(term, variables) for term in re.findall(_TERM, arguments)])

    def _find_folder(self, recipe: _Recipe) -> str:
        if "no-cd" in recipe.attributes:
            return self._callers_folder
        match = re.search(rf"working-directory[:(]\s*({_STRING})", recipe.attributes)
        if match:
            return make_absolute(match[1][1:-1], self._folder)
        return self._folder


def _name_attributes(attributes: str) -> set[str]:
    return set(re.findall(r"[\w-]+", re.sub(rf"{_STRING}|#[^\[]*", "", attributes)))


def _is_for_this_system(attributes: str) -> bool:
    """A recipe may be written once for each system."""
    systems = _name_attributes(attributes) & {"linux", "macos", "unix", "windows"}
    return not systems or bool(systems & _SYSTEMS.get(sys.platform, {"unix"}))


def _join_body(recipe: _Recipe) -> str:
    """Each line has a shell of its own, unless the recipe starts with `#!`."""
    if recipe.body and recipe.body[0].startswith("#!"):
        if name_shebang_program(recipe.body[0]) in SHELLS:
            return "\n".join(recipe.body)
        return ""
    lines = [line.lstrip("@-") for line in recipe.body]
    return "\n".join([f"( {line}\n)" for line in lines if line and not line.startswith("#")])


def _evaluate(expression: str, variables: Mapping[str, str]) -> str:
    """Follows strings, variables, `+` and `/`. Anything else is unknown."""
    value = ""
    for term in re.findall(_TERM, expression):
        if term == "#":
            break
        if term.startswith(("'", '"')):
            value += term[1:-1]
        elif term == "/":
            value += "/"
        elif term in variables and len(value + variables[term]) <= _MAX_VALUE_LENGTH:
            value += variables[term]
        elif term != "+":
            return make_hole("value")
    return value
