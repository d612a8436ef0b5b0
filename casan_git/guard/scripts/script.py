"""A piece of shell code from a file, and the ways to get at such files."""

import os
import stat
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from casan_git.detect.shell.command import HOLE_OPEN
from casan_git.guard.paths import to_native

_MAX_FILE_BYTES = 2 << 20
_FIRST_LINE_BYTES = 128


class UnreadError(Exception):
    """A reader has stopped at one of its limits, so more may run than it has found."""

    def __init__(self, path: str, reason: str, files: Sequence[str] = ()) -> None:
        """`files` are all those on which the unread part depends, if the reader knows them."""
        super().__init__(path, reason)
        self.path = path
        self.reason = reason
        self.files = files


class Script(NamedTuple):
    path: str
    """The file that holds it."""
    text: str
    cwd: str
    name: str | None = None
    """Its name within the file, such as a Makefile's target."""
    arguments: Sequence[str] = ()
    env: Sequence[str] = ()
    """`NAME=value`, as set by the program that runs it."""
    shell: str = "sh"
    """`sh`, `pwsh`, `cmd`, or the interpreter of another language."""


def read_text(path: str) -> str | None:
    """Returns None for anything but a text file. Raises `UnreadError` for one that is too large."""
    text = read_start(path, _MAX_FILE_BYTES)
    if text is not None and os.path.getsize(to_native(path)) > _MAX_FILE_BYTES:
        raise UnreadError(path, f"it is over {_MAX_FILE_BYTES >> 20} MB")
    return text


def read_start(path: str, size: int = _FIRST_LINE_BYTES) -> str | None:
    """Returns None for anything but a text file. Opening a pipe or a device could block."""
    if HOLE_OPEN in path:
        return None
    try:
        if not stat.S_ISREG(os.stat(to_native(path)).st_mode):
            return None
        with open(to_native(path), "rb") as stream:
            content = stream.read(size)
    except (OSError, ValueError):
        return None
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        # Windows PowerShell saves files so.
        return content.decode("utf-16", errors="replace").replace("\r\n", "\n")
    # A shell refuses a file with a NUL in its first line, and skips any later one.
    if b"\0" in content[:_FIRST_LINE_BYTES].partition(b"\n")[0]:
        return None
    return content.replace(b"\0", b"").decode(errors="replace").removeprefix("\ufeff").replace("\r\n", "\n")


def find_in_folder(folder: str, names: Sequence[str]) -> str | None:
    for name in names:
        path = f"{folder}/{name}"
        if os.path.isfile(to_native(path)):
            return path
    return None


def find_upwards(folder: str, names: Sequence[str]) -> str | None:
    """Returns the nearest file with one of these names, in the folder or above it."""
    while folder.startswith("/") and HOLE_OPEN not in folder:
        path = find_in_folder(folder, names)
        if path:
            return path
        folder = parent_folder(folder)
    return None


def parent_folder(path: str) -> str:
    return path.rpartition("/")[0]


def quote_words(words: Sequence[str]) -> str:
    return " ".join(["'" + word.replace("'", "'\\''") + "'" for word in words])


def as_mapping(value: object) -> dict[str, Any]:
    """A project's file may hold any type where a mapping belongs."""
    if isinstance(value, dict):
        return {str(key): item for key, item in value.items()}
    return {}


def as_list(value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    if value is None:
        return []
    return [value]


def list_strings(value: object) -> Iterator[str]:
    for item in as_list(value):
        if isinstance(item, str):
            yield item
