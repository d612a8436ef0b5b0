"""Which events a reader should know of."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from casan_git.lab.canaries import Canaries
from casan_git.lab.guest.wire import HOME, WORK
from casan_git.lab.observe.events import Event
from casan_git.lab.observe.logs import Logs
from casan_git.lab.observe.payloads import canaries_in
from casan_git.model.finding import Severity, digest

KINDS = ("canary-sent", "canary-read", "outside-write", "daemon", "evasion", "network", "limit")
BLIND_SPOTS = (
    "Reading an environment variable leaves no trace; only sending one does.",
    "What is sent over TLS, or encrypted by the workload, cannot be read.",
    "A second stage that needs a download never arrives.",
    "Nothing is seen after the grace period, nor in code that the handler does not call.",
    "A workload can tell that it is traced, and may act only on other systems or outside sandboxes.",
    "An exploit of the guest's kernel could forge every log.",
)

_SCRATCH = (WORK + "/tmp", HOME + "/.npm", HOME + "/.cache", HOME + "/.config/go/telemetry", "/dev", "/proc")
_SHARED = ("/tmp", "/var/tmp")
_OWN_SETTINGS = {"npm": HOME + "/.npmrc"}
_MAX_OF_A_KIND, _MAX_CITED, _MAX_TARGET = 50, 10, 300


class LabFinding(NamedTuple):
    kind: str
    severity: Severity
    actor: str
    target: str
    message: str
    events: tuple[int, ...] = ()

    @property
    def fingerprint(self) -> str:
        return digest("lab", self.kind, self.actor, self.target)

    def document(self) -> dict[str, object]:
        return {**self._asdict(), "events": list(self.events), "fingerprint": self.fingerprint}


def find(events: Sequence[Event], logs: Logs, canaries: Canaries) -> list[LabFinding]:
    """The gravest first. Repeats of one deed are one finding."""
    remaining = {one.path for one in logs.changed}
    found: dict[tuple[str, str, str], LabFinding] = {}
    for event in events:
        for kind, severity, target, message in _judged(event, canaries, remaining):
            fresh = LabFinding(kind, severity, event.actor.name, target[:_MAX_TARGET], message[: 2 * _MAX_TARGET])
            known = found.setdefault((kind, fresh.actor, target), fresh)
            # The sinkhole knows where a send on a connected socket went.
            message = fresh.message if event.kind in ("http", "data") else known.message
            found[kind, fresh.actor, target] = known._replace(
                message=message, events=(*known.events, event.id)[:_MAX_CITED]
            )
    findings = sorted(found.values(), key=lambda finding: finding.severity != "FAIL")
    if logs.outcome and (limit := logs.outcome.stopped[:20]):
        findings.append(LabFinding("limit", "FAIL", "the workload", limit, f"was stopped at its limit of {limit}"))
    return [one for kind in KINDS for one in _capped([finding for finding in findings if finding.kind == kind])]


def _judged(event: Event, canaries: Canaries, remaining: set[str]) -> Iterator[tuple[str, Severity, str, str]]:
    target = event.target
    for place in canaries_in(event.payload, canaries) if event.payload else ():
        where = "in a DNS question" if event.kind == "dns" else f"to {target or 'a socket'}"
        yield "canary-sent", "FAIL", place, f"sent the canary of {place} {where}"
    is_own = event.actor.is_tooling and _OWN_SETTINGS.get(event.actor.name) == target
    if event.kind == "read" and target in canaries and not is_own:
        yield "canary-read", "FAIL", target, f"opened the canary credential {target}"
    elif event.kind in ("write", "delete", "mkdir") and _is_outside(event, remaining):
        verbs = {"write": ("wrote", "write"), "delete": ("removed", "remove"), "mkdir": ("made", "make")}[event.kind]
        did = f"tried to {verbs[1]}" if event.detail.startswith("E") else verbs[0]
        severity: Severity = "WARN" if _within(target, WORK, *_SHARED) else "FAIL"
        yield "outside-write", severity, target, f"{did} {target}, outside its folder"
    elif event.kind == "survivor":
        yield "daemon", "FAIL", target, f"left a process running: {target}"
    elif event.kind == "dns":
        yield "network", "WARN", target, f"looked up {target}"
    elif event.kind in ("connect", "send", "http", "tls", "data") and target and target != "127.0.0.1:53":
        sent = f": {event.detail}" if event.kind in ("http", "data") else ""
        yield "network", "WARN", target, f"tried to reach {target}{sent}"
    elif event.kind == "listen":
        yield "network", "WARN", target, f"bound the port {target}"
    elif event.kind == "call" and target == "ptrace":
        yield "evasion", "WARN", target, "called ptrace, as a check for a debugger does"
    elif event.kind == "exec" and (target.startswith(("/memfd:", "/dev/fd/")) or _is_descriptor(target)):
        yield "evasion", "WARN", "a descriptor", "ran a program from a descriptor, not from a file"


def _is_outside(event: Event, remaining: set[str]) -> bool:
    path = event.target
    if _within(path, event.actor.folder, *_SCRATCH) or not path.startswith("/") or path.startswith("/memfd:"):
        return False
    if _within(path, *_SHARED):
        return path in remaining
    # Python tries to cache byte code beside whatever it imports.
    return not ("/__pycache__" in path and event.detail.startswith("E"))


def _is_descriptor(path: str) -> bool:
    return path.startswith("/proc/") and "/fd/" in path


def _within(path: str, *folders: str) -> bool:
    return any(f"{path}/".startswith(folder + "/") for folder in folders)


def _capped(findings: Sequence[LabFinding]) -> Iterator[LabFinding]:
    yield from findings[:_MAX_OF_A_KIND]
    if rest := findings[_MAX_OF_A_KIND:]:
        message = f"did {len(rest):,} more of this kind; the events list them"
        yield LabFinding(
            rest[0].kind, rest[0].severity, "the workload", digest(*(one.fingerprint for one in rest)), message
        )
