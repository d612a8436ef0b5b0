"""Which observers are on this machine, and whether their records mention a run. None is a security boundary."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from casan_git.lab.acceptance import PARTIAL
from casan_git.lab.assessment import COMPLETE
from casan_git.lab.host.inventory import Tool, tools_named
from casan_git.lab.host.listeners import Listener, is_loopback, listeners
from casan_git.lab.shipped import files_below
from casan_git.model.errors import CasanError

LISTENING, EXPOSED, INSTALLED, MISSING, UNKNOWN = "LISTENING", "EXPOSED", "INSTALLED", "MISSING", "UNKNOWN"

_RECORDS = (".ndjson", ".jsonl", ".json", ".log")
_MAX_SEARCHED = 256 << 20


class Observer(NamedTuple):
    tool: Tool
    status: str
    where: str


class Mentions(NamedTuple):
    lines: int
    unread: list[str]


def observers() -> list[Observer]:
    sockets = listeners()
    return [_observer(tool, sockets) for tool in tools_named(["observer"])]


def snapshot() -> dict[str, str]:
    """For a run's record. A run needs no observer, so it goes ahead even if they cannot be seen."""
    try:
        return {one.tool.name: one.status for one in observers()}
    except (CasanError, OSError):
        return {tool.name: UNKNOWN for tool in tools_named(["observer"])}


def coverage_of(statuses: Sequence[str]) -> str:
    return PARTIAL if {MISSING, UNKNOWN} & set(statuses) else COMPLETE


def mentions(tool: Tool, ids: Sequence[str]) -> Mentions | None:
    """How many lines of its text records hold one of `ids`; None if it has no such records here."""
    paths = [path for folder in tool.data for path in files_below(folder).values() if path.endswith(_RECORDS)]
    if not (paths := sorted(filter(os.path.isfile, paths), key=os.path.getmtime, reverse=True)):
        return None
    wanted = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, ids))})(?![\w-])".encode())
    words, lines, unread, room = [one.encode() for one in ids], 0, [], _MAX_SEARCHED
    for path in paths:
        if (size := os.path.getsize(path)) > room or not os.access(path, os.R_OK):
            unread.append(path)
            continue
        room -= size
        with open(path, "rb") as stream:
            lines += sum(1 for line in stream if any(word in line for word in words) and wanted.search(line))
    return Mentions(lines, unread)


def _observer(tool: Tool, sockets: Sequence[Listener]) -> Observer:
    own = [one for one in sockets if one.port == tool.port]
    if exposed := [one for one in own if not is_loopback(one.host)]:
        return Observer(tool, EXPOSED, f"{exposed[0]} can be reached from other machines; bind it to 127.0.0.1")
    if own:
        return Observer(tool, LISTENING, f"http://{own[0]}")
    if place := tool.place:
        return Observer(tool, INSTALLED, place)
    return Observer(tool, MISSING, tool.install)
