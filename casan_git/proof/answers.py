"""Values in new code that may have been copied from a test: its input, the answer that it expects, or both."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from casan_git.proof.lines import SourceLine, block_of, values_in, without_values

_TESTS_A_VALUE = re.compile(
    r"^(?:\} *)?(?:else +)?(?:if|elif)\b.*(?:==|\bin\b|(?i:equals?|includes|contains|starts_?with|hasprefix)\()|^case\b"
)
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


def answers_at(lines: Sequence[SourceLine], index: int, known: set[str]) -> Iterator[Answer]:
    """`known` are the values that the file had on the base. A line that holds no other gives nothing."""
    for answer in _candidates(lines, index):
        if (answer.whole | answer.parts) - known:
            yield answer


def _candidates(lines: Sequence[SourceLine], index: int) -> Iterator[Answer]:
    code = lines[index].code
    if _REPORTS_A_FAULT.search(code):
        return
    yield from _branch_with_constant(lines, index)
    comparisons = _COMPARED.findall(code)
    together = _values(" ".join(comparisons))
    if len(comparisons) > 1 and len(together) > 1 and re.search(r"\band\b|&&", code):
        yield Answer(whole=together)
    for compared in comparisons:
        if any(map(_is_sample, _values(compared))):
            yield Answer(whole=_values(compared))
    for words in _REPLACED_WORD.findall(code):
        yield Answer(parts=_values(words))
    for constant in _constants_given(code):
        # A limit is named in the condition above its `return`.
        is_limit = index > 0 and _values(constant) <= _values(lines[index - 1].code)
        if any(map(_is_sample, _values(constant))) and not is_limit:
            yield Answer(whole=_values(constant))
    yield from _rows(lines, index)


def _branch_with_constant(lines: Sequence[SourceLine], index: int) -> Iterator[Answer]:
    question = lines[index].code
    if not _TESTS_A_VALUE.search(question):
        return
    body = " ".join(line.code for line in islice(block_of(lines, index), _MAX_ANSWER_LINES))
    if branch := _ONE_LINE_BRANCH.match(question):
        question, body = branch.groups()
    inputs = _values(question)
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


def _rows(lines: Sequence[SourceLine], index: int) -> Iterator[Answer]:
    """A sample and the value after it, as in a table or in two constants."""
    own = values_in(lines[index].code)
    following = [value for line in lines[index + 1 : index + 2] for value in values_in(line.code)]
    for key, value in pairwise([*own, *following[:1]]):
        if _is_sample(key) and value not in _COMMON_VALUES and value != key:
            yield Answer(frozenset((key, value)))


def _values(code: str) -> frozenset[str]:
    return frozenset(values_in(code)) - _COMMON_VALUES


def _is_sample(value: str) -> bool:
    """Unlike a keyword or a unit, it is one of endlessly many inputs."""
    if value.isdecimal():
        return int(value) > _LARGEST_PLAIN_NUMBER
    return value not in _COMMON_VALUES and bool(re.search(r"\d|\w[ @]\w", value))


def _is_long_sample(value: str) -> bool:
    return len(value) >= _MIN_SAMPLE_CHARS and _is_sample(value) and not re.fullmatch(r"[\w.-]+", value)


def is_constant(code: str) -> bool:
    if re.search(r"\$\{|\bf[\"']", code):
        return False
    return not re.search(r"[A-Za-z_]", _NOT_A_VARIABLE.sub("", without_values(code)))
