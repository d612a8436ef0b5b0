"""Check the statements that a database's client takes from files."""

import os
import re
from collections.abc import Iterator, Sequence

from casan_git.detect.shell.command import HOLE_OPEN, REMOTE_CWD, make_absolute
from casan_git.guard.classify import ClassifiedCommand, find_upstream_commands
from casan_git.guard.context import CallScope
from casan_git.guard.objection import UNREAD_SCRIPT, Objection
from casan_git.guard.paths import expand_wildcards, path_exists, to_native
from casan_git.guard.statements import has_matching_statement
from casan_git.policy.commands import CommandRule

_MAX_FILES = 400
_MAX_BYTES = 2 << 20
"""For all files together."""
_FILE_OPTIONS = ("-f", "--file", "--filename", "-i", "-InputFile", "-init", "--queries-file")
_SUFFIXES = (".sql", ".cql", ".cypher", ".surql", ".js")
_INCLUDE = r"""(?im)(?:^|;)[ \t]*(?:\\ir?|\\\.|\.read|source)[ \t]+["']?([^\s;"']+)"""


def check_statement_files(
    rule: CommandRule, classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope
) -> Iterator[Objection]:
    if _has_nothing_to_lose(classified, scope):
        return
    paths = list(dict.fromkeys(_find_paths(classified, earlier, scope)))
    bytes_left = _MAX_BYTES
    is_cut_short = len(paths) > _MAX_FILES
    for path in paths[:_MAX_FILES]:
        content = _read_start(to_native(path), bytes_left + 1)
        is_cut_short |= len(content) > bytes_left
        bytes_left = max(bytes_left - len(content), 0)
        text = _after_earlier_writes(content.decode("utf-8-sig", errors="replace"), path, earlier)
        if has_matching_statement(rule, [text]):
            label = scope.paths.label(path)
            yield Objection(rule.id, detail=f"a statement in {label}", path=label)
    if is_cut_short:
        from casan_git.guard.scripts.established import EstablishedFiles

        if not EstablishedFiles(scope).include(make_absolute(path, "/") for path in paths):
            detail = f"its statements fill more than {_MAX_BYTES >> 20} MB or {_MAX_FILES} files"
            yield Objection(UNREAD_SCRIPT, detail=detail, path=scope.paths.label(paths[0]))


def _has_nothing_to_lose(classified: ClassifiedCommand, scope: CallScope) -> bool:
    """A schema often drops its tables first. That does no harm to the tests' database, or to a new one."""
    command = classified.command
    if any(scope.matches_list("test-targets", word.rpartition("/")[2]) for word in command.words):
        return True
    if command.program not in ("sqlite3", "sqlite", "duckdb") or command.cwd == REMOTE_CWD:
        return False
    operands = classified.arguments.operands
    databases = [make_absolute(word, command.cwd) for word in operands if not word.endswith(_SUFFIXES)]
    return not any(HOLE_OPEN in path or path_exists(path) for path in databases)


def _find_paths(classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope) -> Iterator[str]:
    command = classified.command
    names = classified.arguments.values(*_FILE_OPTIONS)
    names += [word.removeprefix("@") for word in classified.arguments.operands if word.endswith(_SUFFIXES)]
    for text in (*command.words, command.streams.stdin):
        names += re.findall(_INCLUDE, text)
    paths = [make_absolute(name, command.cwd) for name in names]

    # In `docker exec -i db psql < a.sql`, it is the local shell that opens the file.
    local_folder = scope.paths.cwd if command.cwd == REMOTE_CWD else command.cwd
    paths += [make_absolute(name, local_folder) for name in command.streams.inputs]
    for source in find_upstream_commands([*command.words, command.streams.stdin], earlier):
        if source.command.program in ("cat", "get-content", "envsubst"):
            paths += [access.path for access in source.accesses if access.kind == "read"]
    for path in paths:
        if HOLE_OPEN not in path:
            yield from expand_wildcards(path)


def _after_earlier_writes(text: str, path: str, earlier: Sequence[ClassifiedCommand]) -> str:
    """Returns what the file will hold once the earlier commands have run."""
    for previous in earlier:
        command = previous.command
        for target, appends in command.streams.outputs:
            if make_absolute(target, command.cwd) == path:
                text = text + command.output if appends else command.output
    return text


def _read_start(native_path: str, size: int) -> bytes:
    # Opening a pipe or a device could block.
    if not os.path.isfile(native_path):
        return b""
    try:
        with open(native_path, "rb") as stream:
            return stream.read(size)
    except OSError:
        return b""
