"""Read source text line by line: its values, its comments and its nesting. This goes by layout, not by grammar."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`"""
_NUMBER = r"(?<![\w.])\d[\d_]*(?:\.\d+)?(?!\w)"
_VALUE = re.compile(f"{_STRING}|{_NUMBER}")
_NOT_PART_OF_A_SHAPE = re.compile(rf"{_VALUE.pattern}|^(?:\}} *)?(?:else |el(?=if\b))|[\s,:;()\[\]{{}}]")
_PYTHON_COMMENT = re.compile(f"{_STRING}|(#.*)")
_OTHER_COMMENT = re.compile(rf"{_STRING}|((?<!\\)//.*|/\*.*|^\s*\*(?: .*|/|$))")
_FUNCTION = re.compile(
    r"\b(?:def|func|function\*?) +(?:\([^)]*\) *)?(\w+)"
    r"|\b(?:const|let|var) +(\w+) *= *(?:async +)?(?:function\b|\([^()]*\)[^=()]*=>|\w+ *=>)"
    r"|^\s*(?:(?:async|static|get|public|private) +)*(?!(?:if|for|while|switch|catch|func|function)\b)"
    r"(\w+)\([^()]*\)[^(){}=]*\{"
)
# The patterns are slow on minified code.
_MAX_LINE_CHARS = 300


class SourceLine(NamedTuple):
    number: int
    indent: int
    code: str
    comment: str


def read_lines(path: str, text: str) -> list[SourceLine]:
    """Leaves out empty lines, very long ones, and the inside of Python's docstrings."""
    is_python = path.endswith(".py")
    pattern = _PYTHON_COMMENT if is_python or path.endswith((".rb", ".sh")) else _OTHER_COMMENT
    lines = []
    is_in_docstring = False
    for number, line in enumerate(text.split("\n"), 1):
        is_text = is_in_docstring or (is_python and line.lstrip().startswith(('"""', 'r"""')))
        if is_python and line.count('"""') % 2:
            is_in_docstring = not is_in_docstring
        if is_text or not line.strip() or len(line) > _MAX_LINE_CHARS:
            continue
        comment = next((match[1] for match in pattern.finditer(line) if match[1]), "")
        code = line.removesuffix(comment).strip()
        lines.append(SourceLine(number, len(line) - len(line.lstrip()), code, comment.strip()))
    return lines


def values_in(code: str) -> list[str]:
    """The strings without their quotes, and the numbers in one spelling."""
    values = []
    for value in _VALUE.findall(code):
        if value[0].isdigit():
            values.append(re.sub(r"_|\.0+$", "", value))
        else:
            values.append(value[1:-1])
    return values


def without_values(code: str) -> str:
    return _VALUE.sub("0", code)


def with_other_values(code: str) -> str:
    def alter(match: re.Match[str]) -> str:
        value = match[0]
        return f"{value}9" if value[0].isdigit() else f"{value[:-1]}9{value[-1]}"

    return _VALUE.sub(alter, code)


def function_named_in(code: str) -> str | None:
    match = _FUNCTION.search(code)
    if match is None:
        return None
    return match[1] or match[2] or match[3]


def block_of(lines: Sequence[SourceLine], index: int) -> Iterator[SourceLine]:
    """The lines that are nested in the one at `index`."""
    for position in range(index + 1, len(lines)):
        line = lines[position]
        closes_parameters = line.code.startswith(")") and line.code.endswith((":", "{"))
        if line.code and line.indent <= lines[index].indent and not closes_parameters:
            return
        yield line


def parents_of(lines: Sequence[SourceLine]) -> list[int | None]:
    """For each line, the index of the one in which it is nested."""
    parents = []
    open_lines: list[int] = []
    for index, line in enumerate(lines):
        starts_statement = line.code and not line.code.startswith(")")
        while starts_statement and open_lines and lines[open_lines[-1]].indent >= line.indent:
            open_lines.pop()
        parents.append(open_lines[-1] if open_lines else None)
        if starts_statement:
            open_lines.append(index)
    return parents


def shapes_of(lines: Sequence[SourceLine]) -> list[tuple[str, ...]]:
    """Each line and those around it, without values or punctuation. The rows of one table have the same shape."""
    shapes: list[tuple[str, ...]] = []
    for line, parent in zip(lines, parents_of(lines), strict=True):
        outer = () if parent is None else shapes[parent]
        shapes.append((*outer, _NOT_PART_OF_A_SHAPE.sub("", line.code)))
    return shapes


def functions_around(lines: Sequence[SourceLine]) -> list[str | None]:
    """For each line, the name of the innermost function that it starts or lies in."""
    names = []
    open_functions: list[tuple[int, str]] = []
    for line in lines:
        if line.code and not line.code.startswith(")"):
            while open_functions and open_functions[-1][0] >= line.indent:
                open_functions.pop()
            if name := function_named_in(line.code):
                open_functions.append((line.indent, name))
        is_inside = open_functions and (line.code or line.indent > open_functions[-1][0])
        names.append(open_functions[-1][1] if is_inside else None)
    return names
