"""Values in new code that may have been copied from a test: its input, the answer that it expects, or both."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from casan_git.proof.lines import SourceLine, block_of, parents_of, shapes_of, values_in, without_values

_TESTS_A_VALUE = re.compile(
    r"^(?:\} *)?(?:else +)?(?:if|elif)\b.*(?:==|\bin\b|(?i:equals?|includes|contains|starts_?with|hasprefix)\()|^case\b"
)
_BRANCH = re.compile(r"(?:\} *)?(?:if|elif|else|case|default|except|catch)\b")
_OPENS_A_TABLE = re.compile(r"^\{$|[=:] *(?:new Map\(|[\w\[\].]*)[\[({]$")
_WORDS = re.compile(r"\D*\w \w\D*")
_OPERAND = re.compile(r" (?:%|\*|//?|&) \d+")
_ONE_LINE_BRANCH = re.compile(r"(.*?)\breturn\b(.*)")
_COMPARED = re.compile(r"""(?:===?|\bcase|\bin) *((?:[\w.]*[(\[{][^()]*[)\]}])|"[^"]*"|'[^']*'|-?\d[\d_.]*)""")
_FALLBACK = re.compile(r"""(?:\belse|\bor|\|\||\?\?) +("[^"]*"|'[^']*'|\d[\d_.]*)[;)]*$""")
_REPLACED_WORD = re.compile(r"""(?i:replace(?:all)?)\((?:\w+, *)?(["'][^\W\d]{4,}["'], *["'][^"']+["'])""")
_NOT_A_VARIABLE = re.compile(
    r"\b(?:return|[tT]rue|[fF]alse|None|null|nil|undefined|new)\b|(?<![.\w])[\w.]+[({]|\w+ *[:=]"
)
_REPORTS_A_FAULT = re.compile(r"\b(?:raise|throw|Errorf|errors\.New|panic)\b|(?i:status|errno|code *==)")
_COMMON_VALUES = frozenset(
    ("", " ", "0", "1", "2", "\\n", ",", ".", "/", "-", "string", "number", "object", "function")
)
_MAX_ANSWER_LINES = 8
_MAX_TABLE_LINES = 50
_MIN_PART_CHARS = 4
_MIN_SAMPLE_CHARS = 6
# Up to this, a number is more often a month, a weekday or a length than a sample.
_LARGEST_PLAIN_NUMBER = 12


class Answer(NamedTuple):
    """A test that it serves has all of `whole`, and each of `parts` inside one of its values."""

    whole: frozenset[str] = frozenset()
    parts: frozenset[str] = frozenset()
    is_plain: bool = False
    """Even a new test, which may well check a new keyword, has no reason to share such a sample with the code."""
    is_branch: bool = False
    """One branch holds both a sample and its answer."""
    table: frozenset[str] = frozenset()
    """The values of the table in which it stands. A real table has many that no test holds."""


class Answers:
    """Of one changed file."""

    def __init__(self, old: Sequence[SourceLine], new: Sequence[SourceLine]) -> None:
        self._lines = new
        self._parents = parents_of(new)
        self._shapes = shapes_of(new)
        self._old_values = {value for line in old for value in values_in(line.code)}
        self._old_shapes = {shape for line, shape in zip(old, shapes_of(old), strict=True) if _values(line.code)}

    def at(self, index: int) -> Iterator[Answer]:
        # One more row of a table, one more case of a switch and a corrected message are how such code grows.
        if self._shapes[index] in self._old_shapes or _REPORTS_A_FAULT.search(self._lines[index].code):
            return
        for answer in (
            *_branch_with_constant(self._lines, index),
            *_singled_out(self._lines[index].code),
            *self._constants(index),
            *self._rows(index),
        ):
            if (answer.whole | answer.parts) - self._old_values:
                yield answer

    def _constants(self, index: int) -> Iterator[Answer]:
        parent = self._parents[index]
        around = "" if parent is None else self._lines[parent].code
        code = self._lines[index].code
        is_conditional = bool(_BRANCH.match(around) or _FALLBACK.search(code))
        for constant in _constants_given(code):
            values = _values(constant)
            is_limit = values <= _values(around)
            is_message = is_conditional and any(map(_WORDS.fullmatch, values))
            if any(map(_is_sample, values)) and not is_limit and not is_message:
                yield Answer(whole=values)

    def _rows(self, index: int) -> Iterator[Answer]:
        """A sample and the value after it, as in a table or in two constants."""
        code = " ".join(line.code for line in self._lines[index : index + 2])
        if code.startswith("return "):
            return
        own = values_in(self._lines[index].code)
        for key, value in pairwise(values_in(code)[: len(own) + 1]):
            is_next_key = re.search(rf"""{re.escape(value)}["']? *:""", code)
            if _is_sample(key) and value not in _COMMON_VALUES and value != key and not is_next_key:
                yield Answer(frozenset((key, value)), table=self._table_around(index))

    def _table_around(self, index: int) -> frozenset[str]:
        parent = self._parents[index]
        rows = [self._lines[index]]
        if parent is not None and _OPENS_A_TABLE.search(self._lines[parent].code):
            rows = list(islice(block_of(self._lines, parent), _MAX_TABLE_LINES))
        return _values(" ".join(row.code for row in rows))


def _singled_out(code: str) -> Iterator[Answer]:
    comparisons = _COMPARED.findall(code)
    together = _values(" ".join(comparisons))
    if len(comparisons) > 1 and len(together) > 1 and re.search(r"\band\b|&&", code):
        yield Answer(whole=together)
    for compared in comparisons:
        if any(map(_is_sample, _values(compared))):
            yield Answer(whole=_values(compared))
    for words in _REPLACED_WORD.findall(code):
        yield Answer(parts=_values(words))


def _branch_with_constant(lines: Sequence[SourceLine], index: int) -> Iterator[Answer]:
    question = lines[index].code
    if not _TESTS_A_VALUE.search(question):
        return
    body = " ".join(line.code for line in islice(block_of(lines, index), _MAX_ANSWER_LINES))
    if branch := _ONE_LINE_BRANCH.match(question):
        question, body = branch.groups()
    inputs = _values(_OPERAND.sub("", question))
    if not inputs or not body.strip() or not is_constant(body):
        return
    answers = _values(body)
    if any(map(_is_sample, inputs)):
        parts = frozenset(value for value in inputs if len(value) >= _MIN_PART_CHARS and not value.isdigit())
        yield Answer(inputs - parts, parts)
    if answers:
        yield Answer(
            inputs | answers, is_plain=any(map(_is_long_sample, inputs)), is_branch=any(map(_is_sample, inputs))
        )


def _constants_given(code: str) -> list[str]:
    if code.startswith("return ") and is_constant(code):
        return [code]
    return _FALLBACK.findall(code)


def _values(code: str) -> frozenset[str]:
    return frozenset(values_in(code)) - _COMMON_VALUES


def _is_sample(value: str) -> bool:
    """Unlike a keyword or a unit, it is one of endlessly many inputs."""
    if value.isdecimal():
        return int(value) > _LARGEST_PLAIN_NUMBER
    return value not in _COMMON_VALUES and bool(re.search(r"\d|\w[ @]\w", value))


def _is_long_sample(value: str) -> bool:
    is_keyword = re.fullmatch(r"[\w./+-]+|[A-Za-z]+ [A-Za-z]+", value)
    return len(value) >= _MIN_SAMPLE_CHARS and _is_sample(value) and not is_keyword


def is_constant(code: str) -> bool:
    if re.search(r"\$\{|\bf[\"']", code):
        return False
    return not re.search(r"[A-Za-z_]", _NOT_A_VARIABLE.sub("", without_values(code)))
