"""Take back each changed hunk of the code in turn, and see whether any test notices."""

import ast
import time
import warnings
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import chain, zip_longest
from typing import NamedTuple

from casan_git.git.objects import TreeEntry
from casan_git.git.scratch import edit_tree, write_blob
from casan_git.proof.result import Combination, CouldNotCheckError, Hunk, HunkResults
from casan_git.proof.runner import Runner
from casan_git.proof.sides import Sides, is_source

_COMMENT = (b"# ", b"//", b"/*", b"* ", b"*/")


class _Reversal(NamedTuple):
    hunk: Hunk
    content: bytes | None
    """The head's file without the hunk. None if the hunk is a whole new file."""


def try_hunks(
    sides: Sides, runner: Runner, commit: str, passing: Set[str], unread: Set[str], budget: float
) -> HunkResults:
    """A hunk is noticed if one of the `passing` tests stops passing without it. `budget` is in seconds."""
    deadline = time.monotonic() + budget
    hang_seconds = runner.time_limit(times_usual=5, min_seconds=30)
    noticed = []
    unnoticed = []
    untried = []
    for reversal in _one_file_after_another(sides):
        hunk = reversal.hunk
        remaining = deadline - time.monotonic()
        if hunk.path in unread:
            unnoticed.append(hunk)
            continue
        if remaining < runner.usual_seconds:
            untried.append(hunk)
            continue
        timeout = min(remaining, hang_seconds)
        try:
            results = runner.run(Combination.WITHOUT_HUNK, _without(sides, reversal), commit, timeout=timeout)
        except CouldNotCheckError as error:
            # The proof itself still stands.
            runner.note(f"The hunk at {hunk.path}:{hunk.line} could not be checked. {error.cause}")
            continue
        if results.timed_out and timeout < hang_seconds:
            untried.append(hunk)
        elif passing <= results.passing.keys():
            unnoticed.append(hunk)
        else:
            noticed.append(hunk)
    return HunkResults(sorted(noticed), sorted(unnoticed), sorted(untried))


def without_hunks_at(sides: Sides, places: Sequence[tuple[str, range]]) -> str:
    """Return the head's tree without the hunks that touch these lines. Each place is a path and lines' numbers."""
    edits: dict[str, TreeEntry | None] = {}
    for path in {path for path, _ in places}:
        if path not in sides.base:
            edits[path] = None
            continue
        numbers = {number for other, lines in places if other == path for number in lines}
        old = sides.content(sides.base, path).splitlines(keepends=True)
        new = sides.content(sides.head, path).splitlines(keepends=True)
        kept = []
        for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            # A hunk that only deletes is known by the line above it.
            if not numbers.isdisjoint(range(new_start + 1, new_end + 1) or [new_start]):
                kept += old[old_start:old_end]
            else:
                kept += new[new_start:new_end]
        edits[path] = TreeEntry(sides.head[path].mode, write_blob(sides.repo, b"".join(kept)))
    return edit_tree(sides.repo, sides.head_tree, edits)


def _one_file_after_another(sides: Sides) -> Iterator[_Reversal]:
    """Each file gets a turn before any gets a second, so that a short budget is spread over the change."""
    by_file = [_reversals(sides, path) for path in sides.changed_code if is_source(path)]
    return filter(None, chain.from_iterable(zip_longest(*by_file)))


def _reversals(sides: Sides, path: str) -> Iterator[_Reversal]:
    if path not in sides.base:
        yield _Reversal(Hunk(path, 1), None)
        return
    old = sides.content(sides.base, path).splitlines(keepends=True)
    new = sides.content(sides.head, path).splitlines(keepends=True)
    new_code = _code_of(path, b"".join(new))
    for operation, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if operation == "equal":
            continue
        content = b"".join(new[:new_start] + old[old_start:old_end] + new[new_end:])
        if _code_of(path, content) != new_code:
            yield _Reversal(Hunk(path, new_start + 1), content)


def _code_of(path: str, content: bytes) -> str | list[bytes]:
    """What is left of a file without its comments, which no test could notice."""
    if path.endswith(".py"):
        with suppress(SyntaxError, ValueError, RecursionError):
            return _python_without_docstrings(content)
    lines = [line.rstrip() for line in content.splitlines() if line.strip()]
    return [line for line in lines if not (line.lstrip() + b" ").startswith(_COMMENT)]


def _python_without_docstrings(content: bytes) -> str:
    with warnings.catch_warnings(action="ignore"):
        module = ast.parse(content)
    for node in ast.walk(module):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
    return ast.dump(module)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _without(sides: Sides, reversal: _Reversal) -> str:
    path = reversal.hunk.path
    entry = None
    if reversal.content is not None:
        mode = (sides.head.get(path) or sides.base[path]).mode
        entry = TreeEntry(mode, write_blob(sides.repo, reversal.content))
    return edit_tree(sides.repo, sides.head_tree, {path: entry})
