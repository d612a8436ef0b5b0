"""Find the recipes that `make` would run for its goals, prerequisites first."""

import os
from collections.abc import Iterator, Sequence

from casan_git.detect.shell.command import HOLE_CLOSE, HOLE_OPEN, ShellCommand, make_absolute
from casan_git.detect.shell.options import split_arguments
from casan_git.guard.paths import to_native
from casan_git.guard.scripts.make_syntax import Makefile
from casan_git.guard.scripts.script import Script, UnreadError, find_in_folder

_FILE_NAMES = ("GNUmakefile", "makefile", "Makefile")
_FOLDER_OPTIONS = ("-C", "--directory")
_FILE_OPTIONS = ("-f", "--file", "--makefile")
_VALUE_OPTIONS = (*_FOLDER_OPTIONS, *_FILE_OPTIONS, "-I", "-o", "-W", "-j?", "-l?", "-O?")
_RUNS_NOTHING = ("-n", "--just-print", "--dry-run", "--recon", "-q", "--question", "-t", "--touch", "-v")
_MAX_TARGETS = 5000
_MAX_LEVELS = 100


def find_make_recipes(command: ShellCommand) -> Iterator[Script]:
    arguments = split_arguments(command.words[1:], _VALUE_OPTIONS)
    if arguments.has(*_RUNS_NOTHING):
        return
    folder = command.cwd
    for name in arguments.values(*_FOLDER_OPTIONS):
        folder = make_absolute(name, folder)
    paths = [make_absolute(name, folder) for name in arguments.values(*_FILE_OPTIONS)]
    if not paths:
        default_path = find_in_folder(folder, _FILE_NAMES)
        if default_path is None:
            return
        paths = [default_path]

    settings = [word for word in arguments.operands if "=" in word]
    # The number is that of `-j 4`.
    goals = [word for word in arguments.operands if "=" not in word and not word.isdigit()]
    makefile = Makefile(folder, goals, environment=command.env, overrides=settings)
    for path in paths:
        makefile.read(path)
    plan = _Plan(makefile, folder, settings, makes_all=arguments.has("-B", "--always-make"))
    for goal in goals or makefile.list_default_goals():
        plan.add(goal)
    yield from plan.scripts
    problem = makefile.problem or plan.problem
    if problem:
        raise UnreadError(paths[0], problem, makefile.files)


class _Plan:
    def __init__(self, makefile: Makefile, folder: str, settings: Sequence[str], makes_all: bool) -> None:
        self.scripts: list[Script] = []
        self.problem: str | None = None
        self._makefile = makefile
        self._folder = folder
        self._settings = settings
        self._makes_all = makes_all
        self._is_remade: dict[str, bool] = {}

    def add(self, target: str, level: int = 0) -> bool:
        """Adds what it takes to bring the target up to date. Returns whether the target is made again."""
        if target in self._is_remade:
            return self._is_remade[target]
        if len(self._is_remade) >= _MAX_TARGETS or level > _MAX_LEVELS:
            self.problem = "its goals depend on too many targets"
            return False
        self._is_remade[target] = False
        rule, stem = self._makefile.find_rule(target)
        if rule is None:
            return False
        prerequisites = [name.replace("%", stem, 1) for name in rule.prerequisites]
        remade = [name for name in prerequisites if self.add(name, level + 1)]
        for name in rule.order_only:
            self.add(name, level + 1)
        if not remade and self._is_up_to_date(target, prerequisites):
            return False

        self._is_remade[target] = True
        automatic = {"@": target, "*": stem, "<": " ".join(prerequisites[:1]), "^": " ".join(prerequisites)}
        lines = []
        for line in rule.recipe:
            lines.append(_strip_prefix(self._makefile.expand(line, rule.variables | automatic)))
        if lines:
            self.scripts.append(Script(rule.path, self._join(lines), self._folder, name=target, env=self._settings))
        return True

    def _join(self, lines: Sequence[str]) -> str:
        """Each line has a shell of its own."""
        if ".ONESHELL" in self._makefile.rules:
            return "\n".join(lines)
        return "\n".join([f"( {line}\n)" for line in lines if line and not line.startswith("#")])

    def _is_up_to_date(self, target: str, prerequisites: Sequence[str]) -> bool:
        if self._makes_all or self._makefile.is_phony(target):
            return False
        changed = self._read_change_time(target)
        if changed is None:
            return False
        return all((self._read_change_time(name) or 0) <= changed for name in prerequisites)

    def _read_change_time(self, name: str) -> float | None:
        try:
            return os.stat(to_native(make_absolute(name, self._folder))).st_mtime
        except OSError:
            return None


def _strip_prefix(line: str) -> str:
    """In `$(Q)rm`, the variable holds `@` or nothing."""
    line = line.lstrip("@-+ \t")
    rest = line.partition(HOLE_CLOSE)[2]
    if line.startswith(HOLE_OPEN) and rest[:1].isalpha():
        return rest
    return line
