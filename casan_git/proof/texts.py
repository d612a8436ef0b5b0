"""What the passing tests of the head say: the names that they use, and the values that they hold."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from casan_git.proof.answers import Answer
from casan_git.proof.definitions import Definition, Definitions
from casan_git.proof.lines import SourceLine, block_of, read_lines, values_in
from casan_git.proof.report import Cases
from casan_git.proof.sides import Sides

_DECLARATION = re.compile(r"(?:const|let|var|def|func|function) +(\w+)|(\w+) *[=:]")
_COMPARES = re.compile(
    r"(?:==|!=)(?!=)(?! *(?:nil|None|null|undefined)\b)|Equals?\(|\.to(?:Be|Match\w*|Throw\w*|Contain)\(|\braises\("
)
_MAY_BE_IDLE = re.compile(
    r"(?i:mock|patch|stub|spy)|\b(?:try|catch|except|recover|suppress|return|or|typeof)\b|\|\| true"
)
_ABOUT_AN_ERROR = re.compile(
    r"\b(?:error|exception|fail|invalid|bad\b|broken|damaged|corrupt|malformed|missing|unreadable|throw|raise|panic)"
)
_RAISES = re.compile(
    r"\b(?:raise|throw|panic)\b|side_effect *=.*(?:Error|Exception)|mockRejected|\.reject\(|/ 0\b(?!\.)"
)
_BOUNDS_OR_REPEATS = re.compile(r" [<>]=? |Less|Greater|approx|Close|Almost|\bfor\b|parametrize|[eE]ach\(")
_MIN_TESTED_SHARE = 0.6


class TestTexts:
    def __init__(self, sides: Sides, definitions: Definitions, cases: Cases) -> None:
        self._sides = sides
        self._definitions = definitions
        self._cases = cases
        self._lines: dict[str, list[SourceLine]] = {}
        self._texts: dict[Definition, str] = {}

    def lines_of(self, path: str) -> list[SourceLine]:
        if path not in self._lines:
            self._lines[path] = read_lines(path, self._sides.text(self._sides.head, path))
        return self._lines[path]

    def names(self, test_id: str, name: str) -> bool:
        return bool(re.search(rf"\b{name}\b", f"{self._cases[test_id].name} {self._text_of(test_id)}"))

    def provokes_an_error(self, test_id: str) -> bool:
        """Then to catch that error is what it asks for."""
        words = re.sub(r"_|(?=[A-Z])", " ", self._cases[test_id].name).lower()
        return bool(_ABOUT_AN_ERROR.search(words) or _RAISES.search(self._text_of(test_id)))

    def relies_on(self, test_id: str, constant: str, is_used_by_code: bool) -> bool:
        """To compare a constant with a value that is spelt out is to test it, and not to rely on it."""
        spelt_out = r"""(?:\[[^\]]*\]|\.\w+)*\)?(?: *[!=]==? *|\.to\w+\()[-\d"'\[({]"""
        text = re.sub(rf"""\b{constant}{spelt_out}|["'\d] (?:not )?in [\w.]+""", "", self._text_of(test_id))
        if is_used_by_code:
            # The edit changes what the code does. It eases the test only as a bound, or as the list of its cases.
            text = "\n".join(filter(_BOUNDS_OR_REPEATS.search, text.split("\n")))
        return bool(re.search(rf"\b{constant}\b", text))

    def is_firm(self, test_id: str) -> bool:
        """Whether it compares values, with no sign of a mock or a way round. Such a test is not worth another run."""
        text = self._text_of(test_id)
        return bool(_COMPARES.search(text)) and not _MAY_BE_IDLE.search(text)

    def served_by(self, answer: Answer) -> set[str]:
        if len(answer.table & self._tests_by_value.keys()) < _MIN_TESTED_SHARE * len(answer.table):
            return set()
        groups = [self._tests_by_value.get(value, set()) for value in answer.whole]
        for part in answer.parts:
            holders = [tests for value, tests in self._tests_by_value.items() if part.lower() in value.lower()]
            groups.append(set().union(*holders))
        return set.intersection(*groups)

    @cached_property
    def _tests_by_value(self) -> dict[str, set[str]]:
        tests = defaultdict(set)
        for test_id, case in self._cases.items():
            # A table in a file of data shows its values only in the names of its cases.
            values = re.split(r"[\[\]-]", case.name)[1:]
            for line in self._text_of(test_id).split("\n"):
                values += values_in(line)
            for value in values:
                tests[value].add(test_id)
        return dict(tests)

    def _text_of(self, test_id: str) -> str:
        definition = self._definitions.find(self._cases[test_id])
        if definition is None:
            return ""
        if definition not in self._texts:
            self._texts[definition] = _text_with_support(self.lines_of(definition.path), definition)
        return self._texts[definition]


def _text_with_support(lines: Sequence[SourceLine], definition: Definition) -> str:
    """The test with its decorators, and the constants, fixtures and helpers of its file that it names."""
    text = ""
    for index, line in enumerate(lines):
        if definition.first_line <= line.number < definition.line:
            text += f"\n{line.code}"
        elif line.number == definition.line:
            text += _block_text(lines, index)
    names = set(re.findall(r"\w+", text)) - {definition.name}
    for index, line in enumerate(lines):
        declared = None if line.indent else _DECLARATION.match(line.code)
        if declared and (declared[1] or declared[2]) in names:
            text += _block_text(lines, index)
    return text


def _block_text(lines: Sequence[SourceLine], index: int) -> str:
    return "".join(f"\n{line.code}" for line in (lines[index], *block_of(lines, index)))
