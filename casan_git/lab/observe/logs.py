"""A guest's raw logs as typed values. They may be cut short, or be nonsense."""

import json
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeVar, get_type_hints

from casan_git.lab.guest import wire
from casan_git.lab.observe.strace import Call, read_trace


class Captured(NamedTuple):
    """What reached the sinkhole: a question for a `name`, or the `data` of a connection."""

    time: float
    name: str
    address: str
    port: int
    data: str
    cut: bool = False


class Opened(NamedTuple):
    time: float
    pid: int
    path: str


class Changed(NamedTuple):
    path: str
    change: str
    size: int


class Outcome(NamedTuple):
    exit_code: int | None
    stopped: str
    """The limit that ended the workload, if one did."""
    seconds: float
    ended: float
    survivors: list  # type: ignore[type-arg]
    collectors: dict  # type: ignore[type-arg]
    truncated: list  # type: ignore[type-arg]


class Logs(NamedTuple):
    outcome: Outcome | None
    calls: list[Call]
    captured: list[Captured]
    opened: list[Opened]
    changed: list[Changed]
    output: str
    gaps: list[str]
    """Why the logs may not show everything."""


Entry = TypeVar("Entry", Captured, Opened, Changed, Outcome)


def read_logs(raw: Mapping[str, bytes]) -> Logs:
    gaps = [f"the guest did not return {name}" for name in wire.CAPS if name not in raw]

    def entries(name: str, kind: type[Entry]) -> list[Entry]:
        hints = get_type_hints(kind)
        parsed = [_entry(line, kind, hints) for line in raw.get(name, b"").splitlines()]
        if unread := parsed.count(None):
            gaps.append(f"{name} has unreadable lines: {unread:,}")
        return [entry for entry in parsed if entry is not None]

    trace = read_trace(raw.get(wire.TRACE, b""))
    outcome = next(iter(entries(wire.OUTCOME, Outcome)), None)
    captured, opened = entries(wire.NETWORK, Captured), entries(wire.OPENS, Opened)
    changed, output = entries(wire.FILES, Changed), raw.get(wire.OUTPUT, b"").decode(errors="replace")
    if trace.unread:
        gaps.append(f"{wire.TRACE} has unreadable lines: {trace.unread:,}")
    if any(one.cut for one in captured):
        gaps.append("the sinkhole did not keep all of an upload")
    gaps += _gaps(outcome, bool(trace.calls)) if outcome else ["the guest did not say how the workload ended"]
    return Logs(outcome, trace.calls, captured, opened, changed, output, gaps)


def _entry(line: bytes, kind: type[Entry], hints: Mapping[str, type]) -> Entry | None:
    try:
        entry = kind(**json.loads(line))
    except (ValueError, TypeError, RecursionError):
        return None
    numbers_fit = all(abs(value) < 1e12 for value in entry if isinstance(value, int | float))
    return entry if numbers_fit and all(map(isinstance, entry, hints.values())) else None


def _gaps(outcome: Outcome, traced: bool) -> Iterator[str]:
    for name in wire.COLLECTORS:
        if (state := outcome.collectors.get(name, "not started")) != wire.WORKING:
            yield f"the {name} collector was missing: {str(state)[:200]}"
    if not traced:
        yield "the trace is empty"
    # No finding rests on the workload's output.
    yield from (f"{name} reached its cap" for name in wire.COLLECTORS.values() if name in outcome.truncated)
    if outcome.stopped:
        yield f"the workload was stopped at its limit of {outcome.stopped[:20]}"
    elif outcome.exit_code is None:
        yield "the workload's exit code is unknown"
