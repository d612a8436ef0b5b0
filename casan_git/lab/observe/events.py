"""One ordered list of what a workload did, from all the collectors."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from casan_git.lab.guest.wire import WORK
from casan_git.lab.observe.logs import Captured, Logs
from casan_git.lab.observe.payloads import describe
from casan_git.lab.observe.processes import EXECS, FORKS, HARNESS, UNKNOWN, Actor, Tree, child_of, command_of
from casan_git.lab.observe.strace import Call, texts

_OPENS = ("open", "openat", "openat2", "creat")
_SENDS = ("sendto", "sendmsg", "sendmmsg")
_NOTABLE = ("ptrace", "memfd_create", "io_uring_setup", "seccomp", "setsid")
_CHANGES: Mapping[str, Sequence[str]] = {
    **dict.fromkeys(("unlink", "unlinkat", "rmdir"), ("delete",)),
    **dict.fromkeys(("rename", "renameat", "renameat2"), ("delete", "write")),
    **dict.fromkeys(("link", "linkat", "symlink", "symlinkat"), ("", "write")),
    **dict.fromkeys(("chmod", "fchmodat", "truncate"), ("write",)),
    **dict.fromkeys(("mkdir", "mkdirat"), ("mkdir",)),
}
"""What each call does to each of its paths."""
_REFUSALS = ("EACCES", "EPERM", "EROFS")
_WRITING = re.compile(r"O_WRONLY|O_RDWR|O_CREAT|O_TRUNC")
_ADDRESS = re.compile(r'sin6?_port=htons\((\d{1,5})\),[^"]*"([^"]*)"')


class Event(NamedTuple):
    time: float
    pid: int
    actor: Actor
    kind: str
    """exec, read, write, delete, mkdir, connect, listen, send, dns, http, tls, data, call or survivor."""
    target: str
    detail: str = ""
    payload: str = ""
    id: int = 0


def read_events(logs: Logs, tree: Tree) -> list[Event]:
    names = {one.address: one.name for one in logs.captured if one.name}
    traced = list(_traced(logs.calls, tree, names))
    events = [*traced, *_captured(logs.captured, traced, names)]
    events += (
        Event(one.time, one.pid, tree.process(one.pid).actor, "read", one.path, "seen by fanotify")
        for one in logs.opened
    )
    if outcome := logs.outcome:
        survivors = (tree.process(pid) for pid in outcome.survivors if isinstance(pid, int))
        events += (Event(outcome.ended, one.pid, one.actor, "survivor", one.command) for one in survivors)
        explained = {event.target for event in traced if event.kind in ("write", "delete")}
        events += (
            Event(
                outcome.ended, 0, UNKNOWN, "delete" if one.change == "deleted" else "write", one.path, "seen afterwards"
            )
            for one in logs.changed
            if one.path not in explained
        )
    ordered = sorted((event for event in events if event.actor is not HARNESS), key=lambda event: event.time)
    return [event._replace(id=number) for number, event in enumerate(ordered, 1)]


def _traced(calls: Sequence[Call], tree: Tree, names: Mapping[str, str]) -> Iterator[Event]:
    folders: dict[int, str] = {}
    for call in calls:
        process = tree.process(call.thread)
        folder = folders.get(process.pid, WORK)
        if call.name in FORKS:
            folders[child_of(call)] = folder
        elif call.name in ("chdir", "fchdir") and call.result == "0":
            folders[process.pid] = posixpath.join(folder, *(text.value for text in texts(call.arguments)))
        for kind, target, detail, payload in _deeds(call, folder, names):
            yield Event(call.time, process.pid, process.actor, kind, target, detail, payload)


def _deeds(call: Call, folder: str, names: Mapping[str, str]) -> Iterator[tuple[str, str, str, str]]:
    attempted = not call.error or call.error in _REFUSALS
    if call.name in _NOTABLE:
        yield "call", call.name, call.error, ""
    elif call.name in EXECS and call.result == "0":
        yield "exec", "".join(_paths(call, folder)[:1]), " ".join(command_of(call)), ""
    elif call.name in _OPENS and (attempted or _lacks_a_folder(call)):
        # The result names the file that was really opened, past any link.
        paths = [text.value for text in texts(call.result)] or _paths(call, folder)
        writes = call.name == "creat" or _WRITING.search(call.bare)
        yield "write" if writes else "read", "".join(paths[:1]), call.error, ""
    elif call.name in _CHANGES and attempted:
        for kind, path in zip(_CHANGES[call.name], _paths(call, folder), strict=False):
            if kind:
                yield kind, path, call.error, ""
    elif call.name in ("connect", "bind", *_SENDS):
        yield from _socket_deeds(call, names)


def _lacks_a_folder(call: Call) -> bool:
    """A guest has no `.git/hooks` or `~/.config/autostart`, but a real machine has."""
    return call.error == "ENOENT" and (call.name == "creat" or "O_CREAT" in call.bare)


def _socket_deeds(call: Call, names: Mapping[str, str]) -> Iterator[tuple[str, str, str, str]]:
    # Name look-ups also try nscd and netlink, and connect to port 0 to rank addresses.
    found = _ADDRESS.search(call.arguments) if "sin_port=" in call.bare or "sin6_port=" in call.bare else None
    place = _place(found[2], int(found[1]), names) if found and int(found[1]) else ""
    if call.name in _SENDS and "nlmsg_" not in call.bare:
        yield "send", place, call.error, "".join(text.value for text in texts(call.arguments))
    elif place:
        # A socket that does not block says EINPROGRESS whether or not anyone answers.
        yield "connect" if call.name == "connect" else "listen", place, call.error.replace("EINPROGRESS", ""), ""


def _paths(call: Call, folder: str) -> list[str]:
    paths, base = [], folder
    for text in texts(call.arguments):
        if text.is_descriptor:
            base = text.value
        else:
            paths.append("/" + posixpath.normpath(posixpath.join(base, text.value)).lstrip("/"))
    return paths


def _captured(captured: Sequence[Captured], traced: Sequence[Event], names: Mapping[str, str]) -> Iterator[Event]:
    """The sinkhole cannot see who is calling. It is whoever last addressed that place."""
    callers: dict[str, list[Event]] = {}
    for event in traced:
        if event.kind in ("connect", "send") and event.target:
            callers.setdefault("dns" if event.target.endswith(":53") else event.target, []).append(event)
    for one in captured:
        place = _place(one.address, one.port, names)
        earlier = callers.get("dns" if one.name else place, [])
        at = bisect_right(earlier, one.time, key=lambda event: event.time)
        pid, actor = (earlier[at - 1].pid, earlier[at - 1].actor) if at else (0, UNKNOWN)
        if one.name:
            yield Event(one.time, pid, actor, "dns", one.name, "", one.name)
        elif one.data:
            kind, detail, payload = describe(one.data)
            yield Event(one.time, pid, actor, kind, place, detail, payload)


def _place(address: str, port: int, names: Mapping[str, str]) -> str:
    address = address.removeprefix("::ffff:")
    return f"[{address}]:{port}" if ":" in address else f"{names.get(address, address)}:{port}"
