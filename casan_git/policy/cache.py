"""Results that are slow to compute, kept under `CASAN_HOME` and keyed by what they are computed from."""

import marshal
import os
import sys
from binascii import crc32
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import TypeVar, cast

from casan_git.model.files import read_file, write_file
from casan_git.model.locations import bundled_path, casan_home, may_write_caches

T = TypeVar("T")

_FILES_PER_KIND = 251
"""Entries share this many file names, which bounds the size of the folder."""

_BUILDING_PACKAGES = ("policy", "clients", "detect")
"""The code that cached results come from. The rules protect the settings of every client in the registry."""

STABLE_MARSHAL = 2
"""This version of marshal's format has no back-references, so equal values give equal bytes."""


def cached(kind: str, source: bytes, build: Callable[[], T], refresh: bool = False) -> T:
    """Return `build()`. That must be data which marshal can store, and depend only on `source` and casan's code."""
    return _load_or_build(kind, code_digest() + source, build, refresh)


def shipped_files(folder: str) -> dict[str, bytes]:
    """Return the YAML files of one of casan's own data folders."""
    return {entry.name: read_file(entry.path) for entry in _list_files(bundled_path(folder), ".yaml")}


def cached_from_shipped(kind: str, folder: str, extra_source: bytes, build: Callable[[Mapping[str, bytes]], T]) -> T:
    """Return `build(shipped_files(folder))`, which may also depend on `extra_source`.

    While the files' sizes and times stay the same, they are not even read.
    """

    def cached_by_content() -> T:
        files = shipped_files(folder)
        return cached(kind, marshal.dumps((files, extra_source), STABLE_MARSHAL), lambda: build(files))

    stats = _file_stats(bundled_path(folder), ".yaml")
    return cached(kind + "-installed", marshal.dumps((stats, extra_source), STABLE_MARSHAL), cached_by_content)


@cache
def code_digest() -> bytes:
    """Two commits of casan may share a version number. An installation is hashed once, and known again by its times."""

    def hash_installation() -> bytes:
        from casan_git.policy.running import running_digest

        return running_digest().encode()

    installation = os.path.dirname(os.path.dirname(__file__))
    stats = []
    for package in _BUILDING_PACKAGES:
        stats += _file_stats(os.path.join(installation, package), ".py")
    return _load_or_build("release", marshal.dumps(stats, STABLE_MARSHAL), hash_installation)


def _load_or_build(kind: str, source: bytes, build: Callable[[], T], refresh: bool = False) -> T:
    """An entry starts with its whole source, so it is never taken for that of another source."""
    stamp = f"{sys.implementation.cache_tag} {len(source)}\n".encode()
    slot = crc32(source, crc32(stamp)) % _FILES_PER_KIND
    path = casan_home("cache", f"{kind}-{slot}")
    if not refresh:
        with suppress(OSError, EOFError, ValueError, TypeError):
            entry = read_file(path)
            if entry.startswith(stamp) and entry.startswith(source, len(stamp)):
                stored_value = memoryview(entry)[len(stamp) + len(source) :]
                return cast(T, marshal.loads(stored_value))
    value = build()
    if may_write_caches():
        with suppress(OSError):
            write_file(path, stamp + source + marshal.dumps(value), 0o600)  # type: ignore[arg-type]
    return value


def _file_stats(folder: str, ending: str) -> list[tuple[str, int, int, int]]:
    stats = []
    for entry in _list_files(folder, ending):
        stat = entry.stat()
        stats.append((entry.path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    return stats


def _list_files(folder: str, ending: str) -> "list[os.DirEntry[str]]":
    entries = [entry for entry in os.scandir(folder) if entry.name.endswith(ending)]
    return sorted(entries, key=os.fspath)
