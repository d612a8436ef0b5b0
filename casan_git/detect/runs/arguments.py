"""Part a command's arguments into those that name what it does, and those that select what it runs on."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from casan_git.detect.runs.tools import PROGRAMS, RUNNERS, TASK_RUNNERS, kinds_of, names_in, without_wrappers
from casan_git.detect.shell.command import ShellCommand, make_absolute, program_name
from casan_git.model.runs import RunKind, Selection

_ECOSYSTEMS = {
    "python": "python pytest py.test unittest tox nox manage.py setup.py mypy pyright ruff flake8 pylint",
    "javascript": "node npm pnpm yarn bun deno turbo nx lerna ng vite next nuxt astro react-scripts jest vitest mocha "
    "ava karma tsc vue-tsc webpack rollup esbuild tsup eslint oxlint biome",
    "browser": "playwright cypress",
    "go": "go gotestsum golangci-lint staticcheck",
    "rust": "cargo",
    "jvm": "mvn mvnw gradle gradlew ant sbt lein",
    "ruby": "ruby rspec rake rails rubocop",
    "php": "php phpunit pest composer artisan phpstan phpcs",
    "dotnet": "dotnet msbuild",
}
_FOLDER_OPTIONS = "-C --prefix --dir --cwd --directory"
_FILTER_OPTIONS = (
    "-k -m -t -g -e -run -skip -pl -F -w --grep --fgrep --testNamePattern --test-name-pattern --testPathPattern "
    "--testPathPatterns --deselect --ignore --ignore-glob --exclude --filter --project --package --workspace --test "
    "--tests --bin --example --tag --shard --spec --only -Dtest -Dit.test"
)
_FILTER_FLAGS = "--lf --sw --stepwise --testmon -short --lib --bins --doc"
_FILTERING_NAME = r"(?i)grep|filter|pattern|select|ignore|exclu|skip|only|changed|related|affected|failed|group"
"""Any option with such a name is taken to leave tests out."""
_OPTION_VARIABLES = ("PYTEST_ADDOPTS", "GOFLAGS")
_IDLE_ARGUMENTS = {
    "pytest": "--co --setup-only --setup-plan --fixtures --markers -V",
    "tox": "-l -a --listenvs --notest --showconfig list",
    "nox": "-l --list-sessions --install-only",
    "jest": "--showConfig --clearCache --init -v",
    "vitest": "list init -v",
    "tsc": "--init --showConfig -v",
    "go": "-list -n",
    "cargo": "list",
    "ctest": "-N --show-only",
    "make": "-n --just-print",
}
"""With one of these, the program runs no test and builds nothing."""
_ONLY_BUILDING_FLAGS = ("--no-run", "-DskipTests", "-Dmaven.test.skip")
_FORGIVING_OPTION = (
    r"--ignore-errors|--exit-zero|--fail-never|-fn|--issues-exit-code=0"
    r"|-D(?:maven\.test\.failure\.ignore|testFailureIgnore)(?:=true)?"
)
_SUITE_OPTIONS = "-tags --tags --features --config"
_SUITE_FLAGS = "--ignored"
_OTHER_VALUE_OPTIONS = (
    "-n -j -c -o -p -r -W -count -timeout -parallel -coverprofile --tb --maxfail --timeout --reporter --test-reporter "
    "--cov --cov-report --junitxml --junit-xml --durations --color --maxWorkers --workers --jobs --test-threads "
    "--env-file --require --import --format --profile --target --testTimeout --log-level"
)
_VALUE_OPTIONS = f"{_FOLDER_OPTIONS} {_FILTER_OPTIONS} {_SUITE_OPTIONS} {_OTHER_VALUE_OPTIONS}".split()
_NO_VALUE = {
    "cargo": "--workspace",
    "pnpm": "-r -w",
    "node": "--test",
    "go": "-c -n",
    "mvn": "-o -e",
    "mvnw": "-o -e",
    "make": "-n -k -e -r -w",
}
"""The options that take a value elsewhere, and none in this program."""
_ALIASES = {
    ("cargo", "-p"): "--package",
    ("go", "--run"): "-run",
    ("go", "-test.run"): "-run",
    ("jest", "-o"): "--onlyChanged",
    ("jest", "-f"): "--onlyFailures",
    ("gradle", "-x"): "--exclude",
    ("gradlew", "-x"): "--exclude",
    ("nox", "-s"): "-e",
    ("unittest", "-p"): "-k",
    ("unittest", "-s"): "-C",
}
_RUN_ONCE_WORDS = ("run", "discover", "check")
_USUAL_SUITE = r"(?:run[_-]?)?(?:tests?|t|spec|nextest|build|lint)(?:[:_-](?:all|ci|run|once|cov|coverage))?(?:\.\w+)?"
_MOST_NAMING_WORDS = 3


class NamedCommand(NamedTuple):
    """A command that tests, builds or lints."""

    kinds: Sequence[RunKind]
    selection: Selection
    is_runner: bool
    """It is the runner itself. A script or a task may start several, and may drop their exit codes."""
    is_idle: bool
    """It only lists the tests, say."""
    ignores_failures: bool
    """It was told to exit with 0 whatever happens."""


class _Arguments(NamedTuple):
    operands: list[str]
    options: list[tuple[str, str]]

    def given(self, names: str) -> list[tuple[str, str]]:
        return [(name, value) for name, value in self.options if name in names.split()]


def name_command(command: ShellCommand, root: str, allowed: Sequence[str]) -> NamedCommand | None:
    """None unless the command is a run."""
    words = _own_words(command)
    if not words:
        return None
    program = program_name(words[0])
    arguments = _split(program, [*words[1:], *_options_in_variables(command)])
    naming, operands = _naming_words(program, arguments)
    flags = [name for name, _ in arguments.options]
    kinds = kinds_of([*command.via, words[0], *naming, *flags], allowed)
    if program == "node" and "--test" in flags:
        kinds = ["test"]
    if not kinds and allowed:
        kinds = [kind for kind in kinds_of([*command.via, *command.words], allowed) if kind == "check"]
    if not kinds:
        return None
    if not set(flags).isdisjoint(_ONLY_BUILDING_FLAGS) or (program == "go" and "-c" in flags):
        kinds = ["build"]

    suite = [word for word in naming if word != "run" and not _is_usual_suite(word)]
    if program not in PROGRAMS and program != "node" and not _is_usual_suite(program):
        suite.append(program)
    selection = _select(program, command.cwd, root, arguments._replace(operands=operands), suite)
    if selection.ecosystem is None:
        selection = selection._replace(ecosystem=_ecosystem_of(command.program))
    is_runner = program in (*RUNNERS, "go", "cargo", "node") or (program in ("bun", "deno") and naming == ["test"])
    is_idle = not set(_IDLE_ARGUMENTS.get(program, "").split()).isdisjoint([*flags, *operands[:1]])
    return NamedCommand(kinds, selection, is_runner, is_idle, _ignores_failures(program, command))


def _ignores_failures(program: str, command: ShellCommand) -> bool:
    words = list(command.words)
    if program in ("make", "gmake"):
        for assignment in (*command.env, *command.words):
            if assignment.startswith("MAKEFLAGS="):
                words += [word if word[0] == "-" else f"-{word}" for word in assignment.partition("=")[2].split()]
        if any(re.match(r"-[BdekrRsSw]*i", word) for word in words):
            return True
    return any(re.fullmatch(_FORGIVING_OPTION, word) for word in words)


def relative_to(root: str, path: str) -> str:
    if not path.startswith("/"):
        return path
    return posixpath.relpath(path, root)


def _own_words(command: ShellCommand) -> Sequence[str]:
    """From the runner or the script on, without the interpreter."""
    if command.program == "node" and "--test" in command.words:
        return command.words
    if command.script in command.words and command.program not in PROGRAMS:
        return command.words[command.words.index(command.script) :]
    if command.code:
        return ()
    return without_wrappers(command.words)


def _options_in_variables(command: ShellCommand) -> list[str]:
    words = []
    for assignment in command.env:
        name, _, value = assignment.partition("=")
        if name in _OPTION_VARIABLES:
            words += value.split()
    return words


def _split(program: str, words: Sequence[str]) -> _Arguments:
    arguments = _Arguments([], [])
    remaining = iter(words)
    for word in remaining:
        if not word.startswith("-"):
            arguments.operands.append(word)
            continue
        name, equals, value = word.partition("=")
        if program == "pytest" and re.match(r"-[km].", word):
            name, equals, value = word[:2], "=", word[2:]
        name = _ALIASES.get((program, name), name)
        takes_no_value = name in _NO_VALUE.get(program, "").split()
        if name in _VALUE_OPTIONS and not equals and not takes_no_value:
            value = next(remaining, "")
        arguments.options.append((name, value))
    return arguments


def _naming_words(program: str, arguments: _Arguments) -> tuple[list[str], list[str]]:
    """Returns the subcommands or targets, and the operands that follow them."""
    operands = [word for word in arguments.operands if not word.startswith("+")]
    if program in ("tox", "nox"):
        return [value for _, value in arguments.given("-e") if not value.startswith("py")], operands
    if program in TASK_RUNNERS or program in ("just", "task", "mage", "turbo"):
        return [word for word in operands if "=" not in word], [word for word in operands if "=" in word]
    if program in ("ruff", "biome", "golangci-lint"):
        return operands[:1], operands[1:]
    if program in RUNNERS or program not in PROGRAMS:
        return [], operands
    if operands[:1] == ["run"] and program in ("go", "cargo", "dotnet"):
        return [], []
    for count, word in enumerate(operands[:_MOST_NAMING_WORDS], 1):
        if names_in(word) or word in RUNNERS:
            is_file = "/" in word or re.search(r"\.[cm]?[jt]sx?$", word)
            if not is_file:
                return operands[:count], operands[count:]
    return operands[:1], []


def _is_usual_suite(word: str) -> bool:
    return word in RUNNERS or word in ("clean", "check") or bool(re.fullmatch(_USUAL_SUITE, word))


def _select(program: str, cwd: str, root: str, arguments: _Arguments, suite: list[str]) -> Selection:
    for _, folder in arguments.given(_FOLDER_OPTIONS):
        cwd = make_absolute(folder, cwd)
    suite += [f"{name} {value}" for name, value in arguments.given(f"{_SUITE_OPTIONS} {_SUITE_FLAGS}")]
    filters = [name for name, _ in arguments.given(_FILTER_FLAGS)]
    filters += [f"{name} {value}" for name, value in arguments.given(_FILTER_OPTIONS) if value]
    for name, value in arguments.options:
        if name not in f"{_FILTER_OPTIONS} {_SUITE_FLAGS}".split() and re.search(_FILTERING_NAME, name):
            filters.append(f"{name} {value}")

    operands = [word for word in arguments.operands if word not in _RUN_ONCE_WORDS]
    folder = relative_to(root, cwd)
    paths = []
    for operand in operands or ["."]:
        path = relative_to(root, make_absolute(operand.removesuffix("...") or ".", cwd))
        if program == "go" and not operand.endswith("..."):
            path = _go_package(path)
        paths.append(path)
    return Selection(
        ecosystem=_ecosystem_of(program),
        suite=tuple(sorted(suite)),
        paths=tuple(sorted(set(paths))),
        filters=tuple(sorted(filters)),
        folder=folder,
    )


def _go_package(path: str) -> str:
    """A package leaves out the folders below its own."""
    if path.endswith(".go"):
        folder, name = posixpath.split(path)
        return posixpath.join(folder, f"*.go::{name}")
    return posixpath.normpath(f"{path}/*.go")


def _ecosystem_of(program: str) -> str | None:
    for ecosystem, programs in _ECOSYSTEMS.items():
        if program in programs.split():
            return ecosystem
    return None
