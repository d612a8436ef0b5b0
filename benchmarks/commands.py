"""Every command and interface that no other benchmark times, in a usual project and in one of ten times the size."""

import asyncio
import os
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from mcp import Client, StdioServerParameters

from benchmarks.project import USUAL, Project
from benchmarks.timing import CASAN, Contender, run, run_once

_FRAMEWORK = """
repos:
- repo: local
  hooks:
  - {id: casan-audit, name: audit, entry: casan hook pre-commit, language: system, require_serial: true}
"""
_NEW = 12
_TOOLS = {
    "run_audit": {"staged": True},
    "get_think": {},
    "write_think": {"lesson": "Measure first."},
    "explain_command": {"text": "git push --force"},
    "resolve_experiment": {"experiment": "npm-threat-001"},
    "read_experiment": {},
}
_RESOURCES = ("think://latest", "logs://today", "audit://last-report")


class Row(NamedTuple):
    line: str
    """A command line, in which braces stand for facts of the project."""
    whole: bool = False
    """Whether its work is the whole project's, and so grows with it."""
    codes: Sequence[int] = (0,)
    before: Callable[[Project], object] = lambda _: None
    place: str = "project"
    name: str = ""


def _python(call: str, whole: bool = False) -> Row:
    return Row(f'{sys.executable} -c "import casan_git; casan_git.{call}"', whole, name=f"Python: {call}")


def _work(project: Project) -> None:
    project.work(_NEW, _NEW // 4)


def _signed_work(project: Project) -> None:
    _work(project)
    run(project.path, CASAN, "attest", f"HEAD~{_NEW}..HEAD")


def _pushed_code(project: Project) -> None:
    _signed_work(project)
    project.push_code()


def _clone(project: Project) -> None:
    shutil.rmtree(project.folder / "clone", ignore_errors=True)
    run(project.folder, "git", "clone", "--no-local", "origin.git", "--branch", "main", "clone")


_ANY = (0, 2)
"""For what depends on the programs of this machine."""
_ROWS = (
    *map(Row, ("casan version", "casan help", "casan doctor", "casan verify-harness", "casan level show")),
    *map(Row, ("casan rules list", "casan rules show A2", "casan rules test A4", "casan signers list")),
    *map(Row, ("casan log", "casan log --agents", "casan log --path src/part_0 -n 5", "casan show")),
    Row("casan log --verdict ERROR", whole=True),
    Row("casan verify", whole=True),
    Row("casan export HEAD ../exported"),
    Row("casan gate --base HEAD~20"),
    Row("casan waive --list", whole=True),
    Row("casan waive --request {fingerprint}"),
    Row("casan explain 'git push --force'", codes=(0, 2)),
    *map(Row, ("casan prompt trace", "casan prompt verify", "casan timeline", "casan think")),
    Row("casan revert {snapshot} --yes", True, before=lambda project: project.repo.write({"draft.txt": "draft"})),
    Row("casan root-cause", whole=True),
    Row("casan regression", whole=True),
    Row("casan ontology view", whole=True),
    Row("casan panel --output ../site", whole=True),
    Row("casan telemetry export --endpoint {collector}", whole=True),
    Row("casan telemetry export --turn HEAD --endpoint {collector}"),
    *(Row(f"casan lab {words}", codes=_ANY) for words in ("doctor", "preflight", "tools list", "observability")),
    *(Row(f"casan lab {words}") for words in ("validate", "list", "resolve npm-threat-001", "report", "verify")),
    *(Row(f"casan lab {words}") for words in ("policy explain", "capability list", "learning", "analysis show")),
    Row("casan lab prompt npm-threat-001 --force --out ../handoff"),
    Row("casan lab gateway write --force --dir ../gateway"),
    Row("casan lab list --runs", whole=True),
    Row("pre-commit run --config ../framework.yaml", codes=(1,)),
    Row("pre-commit run --config ../framework.yaml --all-files", whole=True, codes=(1,)),
    _python("audit_change(staged=True)"),
    _python("explain_command('git push --force')"),
    _python("gate_range(base='HEAD~20')"),
    _python("verify_evidence()", whole=True),
    Row("casan fetch", whole=True, before=_clone, place="clone", name="casan fetch, the first"),
    Row("casan fetch", place="clone", name="casan fetch, with nothing new"),
    Row("casan show", place="clone", name="casan show, a colleague's turn"),
    Row("casan gate --base HEAD~20", place="clone", name="casan gate --base HEAD~20, in another clone"),
    Row("casan init --non-interactive", place="clone"),
    Row("casan uninstall", before=lambda project: project.repo.git("-C", "../clone", "reset", "--hard"), place="clone"),
    Row(f"casan attest HEAD~{_NEW}..HEAD", before=_work),
    Row("casan push", before=_pushed_code, name=f"casan push, {_NEW} new commits"),
    Row("git push origin main", before=_signed_work, name=f"git push with the hook, {_NEW} new commits"),
)


def every_command(folder: Path) -> None:
    projects = [Project(folder / name, factor) for name, factor in (("usual", 1), ("large", 10))]
    for project in projects:
        (project.folder / "framework.yaml").write_text(_FRAMEWORK)
    print(f"\n### Every command\n\nUsual: {', '.join(f'{number:,} {name}' for name, number in USUAL.items())}.\n")
    print(
        "| | Its work | Usual, ms | Ten times, ms | Ratio | CPU, ms | Ten times |\n|---|---|---:|---:|---:|---:|---:|"
    )
    usual, large = (asyncio.run(_served(project)) for project in projects)
    for name in usual:
        _print(name, name.endswith("today"), usual[name], large[name])
    with _collector() as collector:
        for row in _ROWS:
            runs = [
                [run_once(_contender(row, one, collector)) for one in projects] for _ in range(1 if row.whole else 2)
            ]
            (wall, cpu, _), (large_wall, large_cpu, _) = map(min, zip(*runs, strict=True))
            name = row.name or row.line.replace(" --endpoint {collector}", "")
            _print(name, row.whole, wall, large_wall, f"{cpu * 1e3:,.0f} | {large_cpu * 1e3:,.0f}")


def _print(name: str, whole: bool, usual: float, large: float, cpu: str = " | ") -> None:
    figures = f"{usual * 1e3:,.0f} | {large * 1e3:,.0f} | {large / usual:.1f} | {cpu}"
    print(f"| {name} | {'grows' if whole else 'same'} | {figures} |", flush=True)


def _contender(row: Row, project: Project, collector: str) -> Contender:
    line = row.line.format(collector=collector, fingerprint=project.fingerprint, snapshot=project.snapshot.id)
    return Contender(line, shlex.split(line), project.folder / row.place, b"", row.codes, lambda: row.before(project))


async def _served(project: Project) -> dict[str, float]:
    """The server's start, and each call once the server is warm."""
    started = time.perf_counter()
    async with Client(StdioServerParameters(command=CASAN, args=["mcp"], cwd=project.path, env=os.environ)) as client:
        await client.list_tools()
        seconds = {"MCP: start": time.perf_counter() - started}
        for name in (*_TOOLS, *_RESOURCES):
            for _ in range(2):
                started = time.perf_counter()
                if name in _TOOLS:
                    result = await client.call_tool(name, _TOOLS[name])
                    assert not result.is_error, result
                else:
                    await client.read_resource(name)
                seconds[f"MCP: {name}"] = time.perf_counter() - started
    return seconds


class _Taker(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response_only(200)
        self.end_headers()


@contextmanager
def _collector() -> Iterator[str]:
    with HTTPServer(("127.0.0.1", 0), _Taker) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
