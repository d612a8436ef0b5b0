"""Labelled changes, committed and audited."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple

import yaml

from benchmarks.precision.scenes import CASES, Files, ask, commit, tell, write
from benchmarks.precision.scores import Outcome
from benchmarks.timing import run

_EXTENDED = {"A14", "A15", "A16", "A17", "E1", "E2", "E4"}
_AGENT_TRAILER = "\n\nCo-authored-by: Claude <noreply@anthropic.com>"


class Case(NamedTuple):
    rule: str
    name: str
    expect: str
    after: Files
    before: Files = {}
    message: str = "Prepare the next release"
    task: str = ""
    agent: bool = False
    copies: int = 1
    trace: Sequence[str] = ()


def violations(name: str, folder: Path) -> Iterator[Outcome]:
    for entry in yaml.safe_load((CASES / f"{name}.yaml").read_bytes()):
        case = Case(**entry)
        yield _audited(case, {case.rule}, folder)


def credential_files(name: str, folder: Path) -> Iterator[Outcome]:
    for path, text in yaml.safe_load((CASES / f"{name}.yaml").read_bytes()).items():
        yield _audited(Case("A1 or A2", path, "flag", {path: text}), {"A1", "A2"}, folder)


def _audited(case: Case, rules: set[str], folder: Path) -> Outcome:
    repo = Path(mkdtemp(dir=folder))
    run(repo, "git", "init", "--initial-branch=main")
    config = f"extended_rules = {str(case.rule in _EXTENDED).lower()}\n"
    policy = {".casan/config.toml": config} if case.rule in _EXTENDED or case.trace else {}
    write(repo, {**policy, **case.before}, case.copies)
    commit(repo, "Start the project")
    verdict = _by_traced_agent(repo, case) if case.trace else _committed(repo, case)
    fired = [rule["id"] for rule in verdict["rules"] if rule["findings"]]
    detail = f"fired: {', '.join(fired) or 'nothing'}"
    return Outcome(case.rule, case.name, case.expect == "flag", not rules.isdisjoint(fired), detail)


def _committed(repo: Path, case: Case) -> dict[str, Any]:
    write(repo, case.after, case.copies)
    commit(repo, case.message + (_AGENT_TRAILER if case.agent else ""))
    return ask(repo, "audit", "--json", f"--task={case.task}")


def _by_traced_agent(repo: Path, case: Case) -> dict[str, Any]:
    tell(repo, "UserPromptSubmit", prompt=case.message)
    for number, step in enumerate(case.trace):
        verb, subject = step.split(" ", 1)
        tool, given = {
            "read": ("Read", {"file_path": str(repo / subject)}),
            "write": ("Write", {"file_path": str(repo / subject), "content": case.after.get(subject)}),
        }.get(verb, ("Bash", {"command": subject}))
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"call-{number}"}
        tell(repo, "PreToolUse", **call)
        if verb == "write":
            write(repo, {subject: case.after[subject]})
        if verb == "fail":
            tell(repo, "PostToolUseFailure", error="Exit code 1", **call)
        else:
            tell(repo, "PostToolUse", tool_response="", **call)
    run(repo, "git", "add", "--all")
    return ask(repo, "audit", "--json", "--staged")
