"""Results that are slow to compute, kept under `CASAN_HOME` and keyed by what they come from."""

import marshal
import os
import sys
from binascii import crc32
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import TypeVar, cast

from casan_git.model.files import read_file, write_file
from casan_git.model.places import bundled, home

T = TypeVar("T")

_SLOTS = 251


def cached(kind: str, source: bytes, build: Callable[[], T], refresh: bool = False) -> T:
    """`build()`, which returns plain data that depends on `source` and casan's own code alone."""
    return _kept(kind, _release() + source, build, refresh)


@cache
def _release() -> bytes:
    """Two commits of casan may share a version number. An installation is hashed once, and known again by its times."""

    def digest() -> bytes:
        from casan_git.policy.running import running_digest

        return running_digest().encode()

    return _kept("release", marshal.dumps(_states(os.path.dirname(__file__), ".py"), 2), digest)


def _kept(kind: str, source: bytes, build: Callable[[], T], refresh: bool = False) -> T:
    """An entry holds its whole source, so no other content can stand in for it. Slots bound the folder's size."""
    stamp = f"{sys.implementation.cache_tag} {len(source)}\n".encode()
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
    return {entry.name: read_file(entry.path) for entry in _entries(bundled(folder), ".yaml")}


def cached_from_shipped(kind: str, folder: str, more: bytes, build: Callable[[Mapping[str, bytes]], T]) -> T:
    """`build(shipped_files(folder))`, which may also depend on `more`. Files that are untouched are not read again."""

    def by_content() -> T:
        files = shipped_files(folder)
        return cached(kind, marshal.dumps((files, more), 2), lambda: build(files))

    # Version 2 writes no back-references, so equal values give equal bytes.
    return cached(kind + "-installed", marshal.dumps((_states(bundled(folder), ".yaml"), more), 2), by_content)


def _states(folder: str, ending: str) -> list[tuple[str, int, int, int]]:
    found = {entry.path: entry.stat() for entry in _entries(folder, ending)}
    return [(path, one.st_size, one.st_mtime_ns, one.st_ctime_ns) for path, one in found.items()]


def _entries(folder: str, ending: str) -> "list[os.DirEntry[str]]":
    return sorted((entry for entry in os.scandir(folder) if entry.name.endswith(ending)), key=os.fspath)
