"""Replay saved cases against a policy."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from casan_git.audit.engine import Engine, Options
from casan_git.audit.examples import SCENE, read_scene, unmet
from casan_git.audit.tally import audit_change
from casan_git.model.errors import CasanError
from casan_git.model.files import unlinked
from casan_git.model.finding import Finding
from casan_git.model.verdict import Verdict
from casan_git.policy.document import Node, read_path
from casan_git.policy.files import PolicyFiles
from casan_git.policy.policy import Policy

_ENDINGS = (".yml", ".yaml", ".json")
WHOLE = "verdict"

_STATUSES = ("PASS", "WARN", "FAIL")


class Difference(NamedTuple):
    rule: str
    """`WHOLE` where the case expects a verdict, whichever rules give it."""
    expected: str
    actual: str
    detail: str = ""

    @property
    def kind(self) -> str:
        if self.expected == "PASS" and self.actual in ("WARN", "FAIL"):
            return "new"
        return "resolved" if self.actual == "PASS" and self.expected != "PASS" else "changed"


class Replayed(NamedTuple):
    file: str
    name: str
    differences: Sequence[Difference]


class Replayer:
    def __init__(self, files: PolicyFiles) -> None:
        self._engine = cache(lambda own: Engine(Policy({**files, **dict(own)}), Options()))

    def verdict(self, case: Node) -> Verdict:
        """A case's own `config` or `workflow` takes the place of the project's."""
        fields = _fields(case)
        if not any(fields[key].present for key in ("files", "message", "trace")):
            case.fail("a case has nothing to audit", "Give it `files`, a `message` or a `trace`.")
        change, own = read_scene(fields)
        return audit_change(self._engine(tuple(own.items())), change)


def replay(path: str, files: PolicyFiles, progress: Callable[[int], None]) -> list[Replayed]:
    """`path` is a file of cases, or a folder with such files at any depth."""
    replayer, replayed = Replayer(files), []
    for name in _case_files(path):
        for number, case in enumerate(_cases(read_path(name, name)), 1):
            title = _fields(case)["name"].text(f"case {number}")
            replayed.append(Replayed(name, title, list(_differences(case, replayer.verdict(case)))))
            progress(len(replayed))
    if not replayed:
        raise CasanError(f"{path} holds no case.", "Save an audit as one with `casan regression DIR --save NAME`.")
    return replayed


def fired(verdict: Verdict) -> dict[str, str]:
    return {rule.id: rule.status for rule in verdict.rules if rule.findings}


def _case_files(path: str) -> list[str]:
    def stop(error: OSError) -> None:
        raise error

    if not os.path.isdir(path):
        return [path] if os.path.exists(path) else []
    found = (os.path.join(folder, name) for folder, _, names in os.walk(path, onerror=stop) for name in names)
    files = sorted(name for name in found if name.lower().endswith(_ENDINGS))
    for name in files:
        unlinked(path, os.path.relpath(name, path))
    return files


def _cases(root: Node) -> list[Node]:
    """One case, a list of them, or a list under `cases`."""
    if isinstance(root.value, dict) and "cases" in root.lowered():
        root = root.table("cases", "description")["cases"]
    return root.items() or root.fail("the file holds no case", "Write one there, or remove the file.")


def _fields(case: Node) -> dict[str, Node]:
    return case.table("name", "description", "rule", "expect", "says", "line", *SCENE)


def _differences(case: Node, verdict: Verdict) -> Iterator[Difference]:
    fields = _fields(case)
    rule, expect = fields["rule"].text("").strip().upper(), fields["expect"]
    if isinstance(expect.value, dict) and not rule:
        named = {name.upper(): node.choice(_STATUSES) for name, node in expect.members().items()}
        expected = dict.fromkeys(fired(verdict), "PASS") | named
    else:
        expected = {rule or WHOLE: expect.choice(_STATUSES)}
    differences = [*_broken(verdict), *_compared(expected, verdict)]
    findings = _findings(verdict, rule or WHOLE)
    if not differences and (problem := unmet(findings, fields["says"].text(""), int(fields["line"].number(0)))):
        status = expected.get(rule or WHOLE, verdict.result)
        differences.append(Difference(rule or WHOLE, status, status, problem))
    yield from differences


def _compared(expected: Mapping[str, str], verdict: Verdict) -> Iterator[Difference]:
    results = {rule.id: rule for rule in verdict.rules}
    for name, status in expected.items():
        if name == WHOLE:
            actual, why = str(verdict.result), ""
        elif name in results:
            actual, why = results[name].status, results[name].reason
        else:
            actual, why = "SKIPPED", "the policy has no such rule, or does not turn it on"
        if actual != status:
            said = (f"{f.rule} {f.path}:{f.line} {f.message}" for f in _findings(verdict, name)[:3])
            yield Difference(name, status, actual, why or "; ".join(said))


def _broken(verdict: Verdict) -> Iterator[Difference]:
    return (Difference(WHOLE, "PASS", "ERROR", f"{gap.path}: {gap.reason}") for gap in verdict.unchecked)


def _findings(verdict: Verdict, rule: str) -> list[Finding]:
    return [finding for finding in verdict.findings if rule in (WHOLE, finding.rule)]
