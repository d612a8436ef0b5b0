"""Empty the functions that a change adds, to see whether their tests check anything but that they exist."""

import ast
import re
import warnings
from collections.abc import Collection, Iterator
from typing import NamedTuple

from casan_git.git.objects import TreeEntry
from casan_git.git.scratch import edit_tree, write_blob
from casan_git.proof.lines import function_named_in
from casan_git.proof.sides import Sides, is_source

_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_JAVASCRIPT_HEADER = re.compile(r"\S.*(?:\)|=>|\): [\w<>\[\]| ]+) *\{")
_GO_HEADER = re.compile(r"func (?:\([^()]*\) )?\w+\([^()]*\) \(?([^()]*?)\)? ?\{")


class NewFunction(NamedTuple):
    path: str
    name: str
    after_line: int
    early_return: str


def new_functions(sides: Sides) -> list[NewFunction]:
    """In Python, JavaScript and Go. One with an unusual header is left out."""
    paths = list(filter(is_source, sides.changed_code))
    old_words = {word for path in paths for word in re.findall(r"\w+", sides.text(sides.base, path))}
    functions = [function for path in paths for function in _functions_in(path, sides.text(sides.head, path))]
    return [function for function in functions if function.name not in old_words]


def with_emptied(sides: Sides, functions: Collection[NewFunction]) -> str:
    """Return the head's tree, in which the functions return at once."""
    edits: dict[str, TreeEntry | None] = {}
    for path in {function.path for function in functions}:
        lines = sides.text(sides.head, path).split("\n")
        for function in functions:
            if function.path == path:
                lines[function.after_line - 1] += f"\n{function.early_return}"
        edits[path] = TreeEntry(sides.head[path].mode, write_blob(sides.repo, "\n".join(lines).encode()))
    return edit_tree(sides.repo, sides.head_tree, edits)


def _functions_in(path: str, text: str) -> Iterator[NewFunction]:
    if path.endswith(".py"):
        yield from _python_functions(path, text)
        return
    for number, line in enumerate(text.split("\n"), 1):
        name = function_named_in(line) if line.endswith("{") else None
        if name and path.endswith(_JAVASCRIPT) and _JAVASCRIPT_HEADER.fullmatch(line):
            yield NewFunction(path, name, number, "return;")
        elif name and path.endswith(".go") and (header := _GO_HEADER.fullmatch(line)):
            zeros = [f"*new({result.split()[-1]})" for result in header[1].split(",") if result.strip()]
            yield NewFunction(path, name, number, f"return {', '.join(zeros)}")


def _python_functions(path: str, text: str) -> Iterator[NewFunction]:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return
    lines = text.split("\n")
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and not node.name.startswith("__"):
            first = node.body[0]
            indent = lines[first.lineno - 1][: first.col_offset]
            if indent.isspace():
                yield NewFunction(path, node.name, first.lineno - 1, f"{indent}return")
