"""Results that are slow to compute, kept under `CASAN_HOME` and keyed by what they come from."""

import marshal
import os
import sys
from binascii import crc32
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeVar, cast

from casan_git import __version__
from casan_git.model.files import read_file, write_file
from casan_git.model.places import bundled, home

T = TypeVar("T")

_FORMAT = 3
_SLOTS = 251


def cached(kind: str, source: bytes, build: Callable[[], T], refresh: bool = False) -> T:
    """`build()`, which returns plain data that depends on `source` alone.

    An entry holds its whole source, so no other content can stand in for it. Slots bound the folder's size.
    """
    stamp = f"{__version__} {_FORMAT} {sys.implementation.cache_tag} {len(source)}\n".encode()
    path = home("cache", f"{kind}-{crc32(source, crc32(stamp)) % _SLOTS}")
    with suppress(OSError, EOFError, ValueError, TypeError):
        entry = b"" if refresh else read_file(path)
        if entry.startswith(stamp) and entry.startswith(source, len(stamp)):
            return cast(T, marshal.loads(memoryview(entry)[len(stamp) + len(source) :]))
    value = build()
    with suppress(OSError):
        write_file(path, stamp + source + marshal.dumps(value), 0o600)  # type: ignore[arg-type]
    return value


def shipped_files(folder: str) -> dict[str, bytes]:
    """The YAML files of one of casan's own data folders."""
    return {entry.name: read_file(entry.path) for entry in _shipped(folder)}


def cached_from_shipped(kind: str, folder: str, more: bytes, build: Callable[[Mapping[str, bytes]], T]) -> T:
    """`build(shipped_files(folder))`, which may also depend on `more`. Files that are untouched are not read again."""

    def by_content() -> T:
        files = shipped_files(folder)
        return cached(kind, marshal.dumps((files, more), 2), lambda: build(files))

    found = {entry.path: entry.stat() for entry in _shipped(folder)}
    states = [(path, one.st_size, one.st_mtime_ns, one.st_ctime_ns) for path, one in found.items()]
    # Version 2 writes no back-references, so equal values give equal bytes.
    return cached(kind + "-installed", marshal.dumps((states, more), 2), by_content)


def _shipped(folder: str) -> "list[os.DirEntry[str]]":
    return sorted((entry for entry in os.scandir(bundled(folder)) if entry.name.endswith(".yaml")), key=os.fspath)
