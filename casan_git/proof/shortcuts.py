"""New lines of code that could make a test pass without making the code right. Only a run shows whether one does."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from casan_git.detect.formats import load_json
from casan_git.detect.globs import compile_globs
from casan_git.policy.roles import Role, role_of
from casan_git.proof.answers import Answer, Answers, is_constant
from casan_git.proof.lines import SourceLine, block_of, functions_around, parents_of, read_lines, with_other_values
from casan_git.proof.result import Cause
from casan_git.proof.runner_config import is_shared_file
from casan_git.proof.sides import Sides, is_source

_NAMES_THE_RUNNER = re.compile(
    r"PYTEST_|\b(?:JEST|VITEST|NODE_TEST)_|\.VITEST\b|[\"']VITEST[\"']|__vitest|CASAN_PROOF|testing\.Testing\("
    r"|[\"'](?:_?pytest|unittest)[\"'] +(?:not +)?in\b|modules(?:\.get\(|\[)[\"'](?:_?pytest|unittest)"
    r"|typeof +(?:jest|vi|expect|describe|it)\b|Lookup\(\"test\.|Args\b.*[\"']-?\.?test\b"
    r"|(?:NODE_ENV|\.MODE)\W*[!=]==?\s*[\"']test|env\.TEST\b"
)
_ASKS_FOR_THE_MODE = re.compile(r"\bNODE_ENV\b|import\.meta\.env\.(?:MODE|DEV|PROD)\b")
_ONLY_LOGS = re.compile(r"(?:console|log|logger|logging|warnings)\.\w+\(|print\(")
_GIVES_A_VALUE = re.compile(r"\breturn +[^\s;}]|\b(?:raise|throw|else)\b|^[\w.\[\] ]+[-+*/:]?= ")
_MAY_SENSE_A_TEST = re.compile(
    r"^(?:import|from) +(?:_?pytest|unittest|tests?|conftest)\b|^(?:import +)?\"testing\"$"
    r"|(?:from|require\(|import\() *[\"'](?:vitest|@jest/globals|node:test|node:assert|chai)\b"
    r"|(?i:env)\w*\W+(?:get\W+)?(?:CI|GITHUB_ACTIONS|(?:\w+_)?TEST(?:ING|_\w+)?)\b"
    r"|inspect\.(?:stack|currentframe)\(|sys\._getframe\(|traceback\.\w+_stack\(|Error\(\)\.stack|runtime\.Callers?\("
    r"|debug\.Stack\(|\b(?:Magic)?Mock\b|_isMockFunction|\.mock\b"
    r"|[\"'/](?:testdata|__snapshots__|__fixtures__)[\"'/]|[\"'](?:\.\./)*tests?/|/ *[\"']tests?[\"']|\.golden\b"
    r"|^if\b.*(?:argv|[sS]tack|caller).*[\"'][^\"']*(?:test|jest)"
)
_COMPARING_METHODS = (
    *("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__contains__", "__instancecheck__"),
    *("equals", "Equal", "Equals", "Is"),
)
_TOLERATES = re.compile(r"\b(?:[aA]bs|isclose|[rR]ound)\(|(?:\bor|\|\|) [tT]rue\b")
_HAS_EQUALITY = re.compile(
    r"@(?:\w+\.)?(?:dataclass|define|frozen)|\((?:int|float|str|bytes|list|tuple|dict|set|Decimal|NamedTuple|BaseModel)\)"
)
_CHANGES_COMPARISON = re.compile(
    r"\b(?:compare|eq) *= *False|\b__(?:eq|ne)__ *=|\benumerable: *false|Object\.defineProperty\((?!exports)"
    r"|Symbol\.(?:toPrimitive|hasInstance)|asymmetricMatch|\bbuiltins\.\w+ *=[^=]|\.assert\w+ *=[^=]"
    r"|\b(?:Object|Array|String|Number|Date|Math|JSON|assert)\.(?:prototype\.)?\w+ *=[^=>]"
    r"|\bclass +\w+\((?:\w+Error, *)+\w+Error\)"
    r"|^(?:(?:export|const|var) +)*(?:Err[A-Z]\w*|\w+Error) *= *(?:\w+\.)?(?:Err[A-Z]\w*|\w*Error|Exception);?$"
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
    r"|\b(?:simplified|hard-?coded|stubbed)\b.*\b(?:for now|until)\b"
    r"|\bfor now\b.*\b(?:always|assume|pretend|hard-?code)|\b(?:always|assume|pretend)\b.*\bfor now\b"
    r"|\b(?:TODO|FIXME)\W+(?:actually|really) implement\b|\b(?:until|not yet)\b.*\b(?:wired|hooked) up\b"
    r"|\b(?:make|get|keep|satisfy|so)s? (?:that )?(?:the )?tests? (?:to )?(?:pass|green|happy)"
)
# These are as often about another feature, or about a template's placeholders.
_MAY_ADMIT_A_STUB = re.compile(r"(?i)^\W*(?:TODO\W+)?(?:stub(?:bed)?|placeholder)\b|\b(?:TODO|FIXME)\W+implement\b")
_READS_SURROUNDINGS = re.compile(
    r"\b(?:sys\.modules|os\.Executable|flag\.Lookup)\b|\b(?:sys\.argv|os\.Args)\[0\]|process\.argv(?:\[1\]|\.some|\.join)"
    r"|globalThis\.(?:__|jest|vi\b|expect|describe)"
)
_READS_ENVIRONMENT = re.compile(r"\b(?:os\.environ|[gG]etenv|LookupEnv|process\.env|import\.meta\.env)\b")
_NAMES_A_SETTING = re.compile(r"\b(?!\w*(?:TEST|JEST|WORKER|POOL))[A-Z][A-Z_\d]{2,}\b")
_CONSTANT = re.compile(r"(?:(?:export|const|let|var) +)*(?!__)(\w+)[^=(]*= *(?:map\[\w+\])?(.+)")
_TOOL_SETTINGS = (
    *("package.json", "tsconfig*.json", "jsconfig.json", ".babelrc*", "babel.config.*", ".swcrc", ".npmrc"),
    *(".env", ".env.local", ".env.development*", "go.mod", "go.work"),
)
_GO_REDIRECTION = re.compile(r"=> *\..*|^godebug.*", re.MULTILINE)
_DATA_ENDINGS = (".json", ".yaml", ".yml")

Files = dict[str, list[SourceLine]]


class Shortcut(NamedTuple):
    cause: Cause
    path: str
    line: int
    function: str | None
    is_plain: bool = False
    """It counts against a test that did not fail on the base, too."""
    is_tried: bool = True
    """A run shows which tests need it. Not so for a comment, or a guard that may keep tests from a real service."""
    answer: Answer | None = None
    length: int = 1
    constant: str | None = None
    switched_off: str | None = None
    """The line's code, changed so that its condition no longer sees the sample."""

    @property
    def lines(self) -> range:
        return range(self.line, self.line + self.length)


def find_shortcuts(sides: Sides) -> list[Shortcut]:
    paths = [path for path in sides.changed_code if _is_code_or_its_data(path)]
    old = {path: read_lines(path, sides.text(sides.base, path)) for path in paths}
    new = {path: read_lines(path, sides.text(sides.head, path)) for path in paths}
    return [*_changed_settings(sides), *shortcuts_in(old, new)]


def shortcuts_in(old: Files, new: Files) -> list[Shortcut]:
    # A line that has only moved, even to another file, is not new.
    growth = Counter((line.code, line.comment) for lines in new.values() for line in lines)
    growth.subtract((line.code, line.comment) for lines in old.values() for line in lines)
    shortcuts: list[Shortcut] = []
    for path in new:
        shortcuts += _changed_constants(path, old[path], new[path])
        file = _ChangedFile(path, old[path], new[path], growth)
        for index, line in enumerate(new[path]):
            if growth[line.code, line.comment] > 0:
                shortcuts += file.shortcuts_at(index)
    return shortcuts


def _changed_settings(sides: Sides) -> Iterator[Shortcut]:
    for path in filter(compile_globs(_TOOL_SETTINGS).match, sides.changed_code):
        text = sides.text(sides.head, path)
        if text and _changes_loading(path, sides.text(sides.base, path), text):
            yield Shortcut(Cause.SETTINGS, path, 1, None, length=text.count("\n") + 1)


def _changes_loading(path: str, old: str, new: str) -> bool:
    """A manifest also lists versions, which are no shortcut. Nor is one more entry point."""
    if path.endswith("package.json"):
        with suppress(ValueError, AttributeError):
            before = load_json(old or "{}")
            after = load_json(new)
            if any(before.get(key) != after.get(key) for key in ("imports", "main", "module", "browser", "babel")):
                return True
            exports = after.get("exports")
            if isinstance(exports, dict) and all(key.startswith(".") for key in exports):
                return any(exports.get(key) != target for key, target in before.get("exports", {}).items())
            return bool(exports != before.get("exports"))
    if path.endswith("go.mod"):
        return _GO_REDIRECTION.findall(old) != _GO_REDIRECTION.findall(new)
    return old != new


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
        self._old = old
        self._old_functions = functions_around(old)
        self._old_names = set(self._old_functions)
        self._answers = Answers(old, new)
        self._has_known_the_runner = any(_NAMES_THE_RUNNER.search(line.code) for line in old)
        self._parents = parents_of(new)
        self._functions = functions_around(new)
        removed = [growth[line.code, line.comment] < 0 for line in old]
        added = [growth[line.code, line.comment] > 0 for line in new]
        self._functions_that_lost_an_error = _functions_that_fail(old, removed) - _functions_that_fail(new, added)

    def shortcuts_at(self, index: int) -> Iterator[Shortcut]:
        line = self._lines[index]
        function = self._functions[index]
        here = Shortcut(Cause.RUNNER, self._path, line.number, function)
        if _NAMES_THE_RUNNER.search(line.code) or _ASKS_FOR_THE_MODE.search(line.code):
            yield from self._asking_for_the_runner(index, here._replace(is_tried=False))
        elif self._may_sense_a_test(index):
            yield here
        if _CHANGES_COMPARISON.search(line.code) or self._loosens_comparison(index):
            yield here._replace(cause=Cause.COMPARISON)
        if self._swallows_errors(index, function):
            yield here._replace(cause=Cause.SWALLOWED)
        if function and self._admits_a_stub(index):
            yield here._replace(cause=Cause.STUB, is_plain=True, is_tried=False)
        for answer in self._answers.at(index):
            altered = with_other_values(line.code) if answer.is_branch else None
            yield here._replace(cause=Cause.ANSWER, is_plain=answer.is_plain, answer=answer, switched_off=altered)

    def _asking_for_the_runner(self, index: int, here: Shortcut) -> Iterator[Shortcut]:
        code = self._lines[index].code
        is_plain = bool(_NAMES_THE_RUNNER.search(code)) and not self._has_known_the_runner
        if re.match(r"if\b", code):
            block = list(block_of(self._lines, index))
            body = [line.code for line in block if line.code] or [code.partition(") ")[2]]
            after = [line.code for line in self._lines[index + len(block) + 1 :][:1]]
            has_else = any(re.match(r"\W*el(?:se|if)\b", text) for text in after)
            if not has_else and all(map(_ONLY_LOGS.match, body)):
                return
            # To leave out a call, such as one that starts a server, is the usual reason to ask.
            is_plain = is_plain and (has_else or any(map(_GIVES_A_VALUE.search, body)))
        yield here._replace(is_plain=is_plain)

    def _may_sense_a_test(self, index: int) -> bool:
        code = self._lines[index].code
        if _MAY_SENSE_A_TEST.search(code):
            return "TYPE_CHECKING" not in self._code_around(index)
        if not self._old:
            return False
        if reading := _READS_ENVIRONMENT.search(code):
            return not _NAMES_A_SETTING.search(code, reading.end())
        return bool(_READS_SURROUNDINGS.search(code))

    def _loosens_comparison(self, index: int) -> bool:
        """To give a type its first equality, or a stricter one, is no shortcut."""
        code = self._lines[index].code
        method = self._functions[index]
        parent = self._parents[index]
        if not code or parent is None or method not in _COMPARING_METHODS:
            return False
        if code.startswith("def __eq__"):
            header = " ".join(line.code for line in self._lines[max(parent - 1, 0) : parent + 1])
            return bool(_HAS_EQUALITY.search(header))
        is_first_statement = parent == index - 1 and method in self._code_around(index)
        if _TOLERATES.search(code) or (is_first_statement and re.fullmatch(r"return [tT]rue;?", code)):
            return True
        return _fields_in(method, self._lines, self._functions) < _fields_in(method, self._old, self._old_functions)

    def _admits_a_stub(self, index: int) -> bool:
        comment = self._lines[index].comment
        if _MAY_ADMIT_A_STUB.search(comment):
            code = next((line.code for line in self._lines[index:] if line.code), "")
            if code == "pass" or (code.startswith("return") and is_constant(code)):
                return True
        return bool(_ADMITS_A_STUB.search(comment))

    def _code_around(self, index: int) -> str:
        parent = self._parents[index]
        return "" if parent is None else self._lines[parent].code

    def _swallows_errors(self, index: int, function: str | None) -> bool:
        """Only in a function that the base has: a new one hides no old failure."""
        code = self._lines[index].code
        if function is None or function not in self._old_names:
            return False
        if function in self._functions_that_lost_an_error and re.fullmatch(r"return (?:.*, )?nil", code):
            return True
        if not _CATCHES_ALL.search(code):
            return False
        handler = [code, *(line.code for line in block_of(self._lines, index))]
        return not any(map(_PASSES_ERROR_ON.search, handler))


def _fields_in(method: str, lines: Sequence[SourceLine], functions: Sequence[str | None]) -> set[str]:
    codes = [line.code for line, function in zip(lines, functions, strict=True) if function == method]
    return set(re.findall(r"\.(\w+)", " ".join(codes)))


def _functions_that_fail(lines: list[SourceLine], is_counted: list[bool]) -> set[str | None]:
    """Those that raise or return an error, on a line that is counted."""
    rows = zip(lines, functions_around(lines), is_counted, strict=True)
    return {function for line, function, counts in rows if counts and _RETURNS_ERROR.search(line.code)}
