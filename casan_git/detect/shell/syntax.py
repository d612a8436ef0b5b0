"""Parse with tree-sitter's bash grammar, and repair the places where it reads a line differently from bash."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.machinery import PathFinder
from itertools import pairwise

from tree_sitter import Language, Node, Parser

_MAX_REPAIR_ROUNDS = 40
_SINGLE_LINE_NODES = ("command", "file_redirect", "declaration_command", "unset_command")
_LINE_CONTINUATION = b"\\\n"
_VARIABLE_NAME = rb"[A-Za-z_]\w*|\d"

_Repair = tuple[int, int, bytes]
"""The start and end of a range of bytes, and their replacement."""


@cache
def load_parser(grammar: str) -> Parser:
    # Load only the extension module. The package's __init__ imports importlib.resources, which costs more than the
    # rest of a hook.
    package = PathFinder.find_spec(grammar)
    if package is None:
        raise ModuleNotFoundError(grammar)
    spec = PathFinder.find_spec(f"{grammar}._binding", package.submodule_search_locations)
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError(grammar)
    binding = spec.loader.create_module(spec)
    if binding is None:
        raise ModuleNotFoundError(grammar)
    spec.loader.exec_module(binding)
    return Parser(Language(binding.language()))


def parse(text: str) -> tuple[Node, bool]:
    """Returns the root of the syntax tree, and whether the text parsed without errors."""
    source = text.encode(errors="replace") + b"\n"
    for _ in range(_MAX_REPAIR_ROUNDS):
        root = load_parser("tree_sitter_bash").parse(source).root_node
        if not root.has_error and "\n" not in text and "$" not in text:
            return root, True
        repairs = set(_find_repairs(root, source))
        if not repairs:
            return root, not root.has_error
        for start, end, replacement in sorted(repairs, reverse=True):
            source = source[:start] + replacement + source[end:]
    return root, False


def has_error_across_commands(root: Node) -> bool:
    """True if a part that did not parse reaches over the end of a command, and so may hide another."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error and re.search(r"\S\s*(?:[\n;]|&&|\|\|)\s*\w", text_of(node)):
            return True
        pending += [child for child in node.children if child.has_error]
    return False


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _find_repairs(root: Node, source: bytes) -> Iterator[_Repair]:
    pending = [root]
    while pending:
        node = pending.pop()
        children = node.children
        pending += children
        if node.type in _SINGLE_LINE_NODES:
            yield from _repair_line_ends(children, source)
        elif node.type == "concatenation" and children[-1].type == "$":
            yield from _repair_split_variable(node.end_byte, source)
        elif node.type == "redirected_statement":
            yield from _repair_dropped_dash(children, source)
        elif node.is_error and node.text == b";":
            # The grammar allows no `;` on the line that opens a here-document.
            line_so_far = source[: node.start_byte].rpartition(b"\n")[2]
            if b"<<" in line_so_far:
                yield node.start_byte, node.end_byte, b"&&"


def _repair_split_variable(name_start: int, source: bytes) -> Iterator[_Repair]:
    """The grammar ends the word `a/$X/b/$Y/c` at its second `$`. It reads `${Y}` rightly."""
    name = re.compile(_VARIABLE_NAME).match(source, name_start)
    if name:
        yield name_start, name.end(), b"{" + name[0] + b"}"


def _repair_dropped_dash(children: list[Node], source: bytes) -> Iterator[_Repair]:
    """The grammar drops a lone `-` before a here-document."""
    for before, after in pairwise(children):
        gap = source[before.end_byte : after.start_byte]
        if gap.replace(_LINE_CONTINUATION, b"").strip() == b"-":
            yield before.end_byte, after.start_byte, b" '-' "


def _repair_line_ends(children: list[Node], source: bytes) -> Iterator[_Repair]:
    for before, after in pairwise(children):
        gap = source[before.end_byte : after.start_byte]
        if gap == _LINE_CONTINUATION:
            # The grammar splits a word at a backslash and a newline.
            yield before.end_byte, after.start_byte, b""
        elif b"\n" in gap.replace(_LINE_CONTINUATION, b"") or source.startswith(b"\n", after.start_byte):
            # After a long pipeline, the grammar reads the next line as more arguments.
            command_end = before.end_byte
            if before.type == "comment":
                command_end = before.start_byte
            yield command_end, command_end, b" ;"
            return
