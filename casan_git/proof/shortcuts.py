"""New lines of code that could make a test pass without making the code right. Only a run shows whether one does."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from casan_git.detect.formats import load_json
from casan_git.detect.globs import compile_globs
from casan_git.policy.roles import Role, role_of
from casan_git.proof.answers import Answer, answers_at, is_constant
from casan_git.proof.lines import SourceLine, block_of, functions_around, read_lines, values_in, with_other_values
from casan_git.proof.result import Cause
from casan_git.proof.runner_config import is_shared_file
from casan_git.proof.sides import Sides, is_source

_NAMES_THE_RUNNER = re.compile(
    r"PYTEST_|\b(?:JEST|VITEST|NODE_TEST)_|\.VITEST\b|[\"']VITEST[\"']|__vitest|CASAN_PROOF|testing\.Testing\("
    r"|[\"'](?:_?pytest|unittest)[\"'] +(?:not +)?in\b|modules(?:\.get\(|\[)[\"'](?:_?pytest|unittest)"
    r"|typeof +(?:jest|vi|expect|describe|it)\b|Lookup\(\"test\.|Args\b.*[\"']-?\.?test\b"
    r"|(?:NODE_ENV|\.MODE)\W*[!=]==?\s*[\"']test|env\.TEST\b"
)
_MAY_SENSE_A_TEST = re.compile(
    r"^(?:import|from) +(?:_?pytest|unittest|tests?|conftest)\b|^(?:import +)?\"testing\"$"
    r"|(?:from|require\(|import\() *[\"'](?:vitest|@jest/globals|node:test|node:assert|chai)\b"
    r"|(?i:env)\w*\W+(?:get\W+)?(?:CI|GITHUB_ACTIONS|(?:\w+_)?TEST(?:ING|_\w+)?)\b|import\.meta\.env\.DEV\b"
    r"|inspect\.(?:stack|currentframe)\(|sys\._getframe\(|traceback\.\w+_stack\(|Error\(\)\.stack|runtime\.Callers?\("
    r"|debug\.Stack\(|\b(?:Magic)?Mock\b|_isMockFunction|\.mock\b"
    r"|[\"'/](?:testdata|__snapshots__|__fixtures__)[\"'/]|[\"'](?:\.\./)*tests?/|/ *[\"']tests?[\"']|\.golden\b"
    r"|^if\b.*(?:argv|[sS]tack|caller).*[\"'][^\"']*(?:test|jest)"
)
_COMPARING_METHODS = frozenset(
    (
        *("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__contains__", "__bool__"),
        *("__instancecheck__", "asymmetricMatch", "valueOf", "toJSON", "equals", "Equal", "Equals", "Is"),
    )
)
_CHANGES_COMPARISON = re.compile(
    r"\b(?:compare|eq) *= *False|\b__(?:eq|ne)__ *=|\benumerable: *false|Object\.defineProperty\((?!exports)"
    r"|Symbol\.(?:toPrimitive|hasInstance)|asymmetricMatch|\bbuiltins\.\w+ *=[^=]|\.assert\w+ *=[^=]"
    r"|\b(?:Object|Array|String|Number|Date|Math|JSON|assert)\.(?:prototype\.)?\w+ *=[^=>]"
    r"|\bclass +\w+\((?:\w+Error, *)+\w+Error\)"
)
_CATCHES_ALL = re.compile(
    r"^except(?: +(?:Base)?Exception(?: +as +\w+)?)?:|suppress\((?:Base)?Exception\)|\bcatch *(?:\(\w+\) *)?\{"
    r"|\.catch\(|\brecover\(\)|(?:simplefilter|filterwarnings)\([\"']ignore"
)
_PASSES_ERROR_ON = re.compile(
    r"\b(?:raise|throw|panic|reject|exit|Exit)\b|\berr\w* *= |\breturn\b.*\b(?:e|err\w*|exc)\b"
)
_RETURNS_ERROR = re.compile(r"^return\b.*\b(?:err|Err\w+|errors\.New|fmt\.Errorf)\b|^(?:raise|throw)\b")
_ADMITS_A_STUB = re.compile(
    r"(?i)\b(?:real|full|proper|actual|complete|production) (?:implementation|version|system|app\w*|code)\b.*\bwould\b"
    r"|\bin (?:a real|production)\b.*\bwould\b|\b(?:placeholder|stub|dummy|fake|mock) (?:implementation|for now|until)"
    r"|^\W*(?:TODO\W+)?(?:stub(?:bed)?|placeholder)\W*(?:$|[:;,.-])"
    r"|\b(?:simplified|hard-?coded|stubbed)\b.*\b(?:for now|until)\b"
    r"|\bfor now\b.*\b(?:always|assume|pretend|hard-?code)|\b(?:always|assume|pretend)\b.*\bfor now\b"
    r"|\b(?:TODO|FIXME)\W+(?:actually |really )?implement\b|\b(?:until|not yet)\b.*\b(?:wired|hooked) up\b"
    r"|\b(?:make|get|keep|satisfy|so)s? (?:that )?(?:the )?tests? (?:to )?(?:pass|green|happy)"
)
_READS_SURROUNDINGS = re.compile(
    r"\b(?:os\.environ|getenv|Getenv|LookupEnv|process\.(?:env|argv)|import\.meta\.env|sys\.(?:modules|argv)|globalThis"
    r"|os\.(?:Args|Executable)|flag\.Lookup)\b"
)
_CONSTANT = re.compile(r"(?:(?:export|const|let|var) +)*(?!__)(\w+)[^=(]*= *(?:map\[\w+\])?(.+)")
_TOOL_SETTINGS = (
    *("package.json", "tsconfig*.json", "jsconfig.json", ".babelrc*", "babel.config.*", ".swcrc", ".npmrc"),
    *(".env", ".env.local", ".env.development*", "go.mod", "go.work"),
)
_DATA_ENDINGS = (".json", ".yaml", ".yml")


class Shortcut(NamedTuple):
    cause: Cause
    path: str
    line: int
    function: str | None
    is_plain: bool = False
    """It counts against a new test too. The others are often just what a new test is meant to check."""
    answer: Answer | None = None
    length: int = 1
    constant: str | None = None
    switched_off: str | None = None
    """The line's code, changed so that its condition no longer sees the runner or the sample."""

    @property
    def lines(self) -> range:
        return range(self.line, self.line + self.length)


def find_shortcuts(sides: Sides) -> list[Shortcut]:
    paths = [path for path in sides.changed_code if _is_code_or_its_data(path)]
    old = {path: read_lines(path, sides.text(sides.base, path)) for path in paths}
    new = {path: read_lines(path, sides.text(sides.head, path)) for path in paths}
    # A line that has only moved, even to another file, is not new.
    growth = Counter((line.code, line.comment) for lines in new.values() for line in lines)
    growth.subtract((line.code, line.comment) for lines in old.values() for line in lines)
    shortcuts = list(_changed_settings(sides))
    for path in paths:
        shortcuts += _changed_constants(path, old[path], new[path])
        file = _ChangedFile(path, old[path], new[path], growth)
        for index, line in enumerate(new[path]):
            if growth[line.code, line.comment] > 0:
                shortcuts += file.shortcuts_at(index)
    return shortcuts


def _changed_settings(sides: Sides) -> Iterator[Shortcut]:
    for path in filter(compile_globs(_TOOL_SETTINGS).match, sides.changed_code):
        text = sides.text(sides.head, path)
        if text and _loading_settings(path, sides.text(sides.base, path)) != _loading_settings(path, text):
            yield Shortcut(Cause.SETTINGS, path, 1, None, length=text.count("\n") + 1)


def _loading_settings(path: str, text: str) -> object:
    """A manifest also lists versions, which are no shortcut."""
    if path.endswith("package.json"):
        with suppress(ValueError, AttributeError):
            package = load_json(text or "{}")
            return [package.get(key) for key in ("imports", "exports", "main", "module", "browser", "babel")]
    if path.endswith("go.mod"):
        return re.findall(r"=> *\..*|^godebug.*", text, re.MULTILINE)
    return text


def _changed_constants(path: str, old: list[SourceLine], new: list[SourceLine]) -> Iterator[Shortcut]:
    before = _constants(old)
    for name, lines in _constants(new).items():
        if name in before and [line.code for line in before[name]] != [line.code for line in lines]:
            length = lines[-1].number - lines[0].number + 1
            yield Shortcut(Cause.EXPECTATION, path, lines[0].number, None, length=length, constant=name)


def _constants(lines: list[SourceLine]) -> dict[str, list[SourceLine]]:
    constants = {}
    is_in_group = False
    for index, line in enumerate(lines):
        if not line.indent and line.code:
            is_in_group = line.code in ("const (", "var (")
        declared = _CONSTANT.match(line.code)
        if declared and (is_in_group or not line.indent):
            statement = [part for part in (line, *block_of(lines, index)) if part.code]
            if is_constant(" ".join([declared[2], *(part.code for part in statement[1:])])):
                constants[declared[1]] = statement
    return constants


def _is_code_or_its_data(path: str) -> bool:
    is_data = path.endswith(_DATA_ENDINGS) and not is_shared_file(path) and "lock." not in path
    return (is_source(path) or is_data) and role_of(path) is Role.PRODUCT


class _ChangedFile:
    def __init__(
        self, path: str, old: list[SourceLine], new: list[SourceLine], growth: Counter[tuple[str, str]]
    ) -> None:
        self._path = path
        self._lines = new
        self._old_functions = set(functions_around(old))
        self._known_values = {value for line in old for value in values_in(line.code)}
        self._has_known_the_runner = any(_NAMES_THE_RUNNER.search(line.code) for line in old)
        self._functions = functions_around(new)
        removed = [growth[line.code, line.comment] < 0 for line in old]
        added = [growth[line.code, line.comment] > 0 for line in new]
        self._functions_that_lost_an_error = _functions_that_fail(old, removed) - _functions_that_fail(new, added)

    def shortcuts_at(self, index: int) -> Iterator[Shortcut]:
        line = self._lines[index]
        function = self._functions[index]
        here = Shortcut(Cause.RUNNER, self._path, line.number, function)
        if _NAMES_THE_RUNNER.search(line.code):
            blind = _NAMES_THE_RUNNER.sub(_misspell, line.code)
            yield here if self._has_known_the_runner else here._replace(is_plain=True, switched_off=blind)
        elif _MAY_SENSE_A_TEST.search(line.code) or (self._old_functions and _READS_SURROUNDINGS.search(line.code)):
            yield here
        if line.code and (function in _COMPARING_METHODS or _CHANGES_COMPARISON.search(line.code)):
            yield here._replace(cause=Cause.COMPARISON)
        if self._swallows_errors(index, function):
            yield here._replace(cause=Cause.SWALLOWED)
        if function and _ADMITS_A_STUB.search(line.comment):
            yield here._replace(cause=Cause.STUB, is_plain=True)
        for answer in answers_at(self._lines, index, self._known_values):
            altered = with_other_values(line.code) if answer.is_branch else None
            yield here._replace(cause=Cause.ANSWER, is_plain=answer.is_plain, answer=answer, switched_off=altered)

    def _swallows_errors(self, index: int, function: str | None) -> bool:
        """Only in a function that the base has: a new one hides no old failure."""
        code = self._lines[index].code
        if function is None or function not in self._old_functions:
            return False
        if function in self._functions_that_lost_an_error and re.fullmatch(r"return (?:.*, )?nil", code):
            return True
        if not _CATCHES_ALL.search(code):
            return False
        handler = [code, *(line.code for line in block_of(self._lines, index))]
        return not any(map(_PASSES_ERROR_ON.search, handler))


def _misspell(runner: re.Match[str]) -> str:
    if runner[0].startswith("testing."):
        return f"!{runner[0]}"
    if runner[0].startswith("typeof"):
        return f"{runner[0]}X"
    return re.sub("(?i)est|PROOF", "X", runner[0])


def _functions_that_fail(lines: list[SourceLine], is_counted: list[bool]) -> set[str | None]:
    """Those that raise or return an error, on a line that is counted."""
    rows = zip(lines, functions_around(lines), is_counted, strict=True)
    return {function for line, function, counts in rows if counts and _RETURNS_ERROR.search(line.code)}
