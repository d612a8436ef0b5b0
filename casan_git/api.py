"""The Python interface. Each function raises `CasanError` where the command would print an error."""

import os
from collections.abc import Sequence

from casan_git.audit.engine import AuditOptions
from casan_git.commits.audits import AuditRequest, run_audit
from casan_git.commits.verify import Verification as Verification
from casan_git.commits.verify import verify
from casan_git.gate.result import GateResult as GateResult
from casan_git.gate.run import GateRequest, run_gate
from casan_git.git.repo import Repo
from casan_git.guard.explain import explain
from casan_git.guard.judge import Explanation as Explanation
from casan_git.model.errors import CasanError as CasanError
from casan_git.model.finding import Finding as Finding
from casan_git.model.verdict import Verdict as Verdict
from casan_git.proof.request import ProofRequest, prove
from casan_git.proof.result import Proof as Proof
from casan_git.review.blame import BlameResult as BlameResult
from casan_git.review.blame import blame
from casan_git.review.brief.build import read_brief
from casan_git.review.brief.result import Brief as Brief
from casan_git.review.report.build import read_report
from casan_git.review.report.result import Report as Report

Path = str | os.PathLike[str]


def audit_change(
    repository: Path = ".",
    *,
    diff: str | None = None,
    each_commit: bool = False,
    staged: bool = False,
    patch: bytes | None = None,
    task: str = "",
    strict: bool = False,
    silent: bool = False,
) -> Verdict:
    """Check a change against the rules, as `casan audit` does. By default that is the last commit."""
    request = AuditRequest(
        diff=diff,
        each_commit=each_commit,
        staged=staged,
        patch=None if patch is None else ("the patch", patch),
        options=AuditOptions(task=task, strict=strict, silent=silent),
    )
    return run_audit(os.fspath(repository), request)


def explain_command(command: str, repository: Path = ".", *, powershell: bool = False) -> Explanation:
    """Say how the guard judges a shell command, as `casan explain` does. The command is never run."""
    return explain(command, os.fspath(repository), powershell)


def prove_change(
    repository: Path = ".",
    *,
    base: str | None = None,
    head: str | None = None,
    uncommitted: bool = False,
    run: str | Sequence[str] = (),
    full: bool = False,
    deep_seconds: float | None = None,
) -> Proof:
    """Run the tests across base and head, as `casan prove` does. This never signs a record."""
    commands = [run] if isinstance(run, str) else run
    request = ProofRequest(
        base=base, head=head, uncommitted=uncommitted, commands=commands, full=full, deep_seconds=deep_seconds
    )
    with Repo(os.fspath(repository)) as repo:
        return prove(repo, request)


def verify_evidence(repository: Path = ".", *, fetch: bool = True) -> Verification:
    """Check every stored record and note, as `casan verify` does."""
    with Repo(os.fspath(repository)) as repo:
        return verify(repo, fetch)


def gate_range(
    repository: Path = ".", *, base: str | None = None, head: str | None = None, fetch: bool = True, checks: bool = True
) -> GateResult:
    """Decide whether a range may merge, as `casan gate` does. This never signs a record."""
    request = GateRequest(base=base, head=head, fetch=fetch, checks=checks, sign=False)
    with Repo(os.fspath(repository)) as repo:
        return run_gate(repo, request)


def brief_branch(
    repository: Path = ".", *, base: str | None = None, head: str | None = None, fetch: bool = True, prove: bool = False
) -> Brief:
    """Say what a branch's reviewer should know, as `casan brief` does. The change's code runs only with `prove`."""
    with Repo(os.fspath(repository)) as repo:
        return read_brief(repo, base, head, fetch=fetch, prove=prove)


def report_range(repository: Path = ".", *, revisions: str, fetch: bool = True) -> Report:
    """Say who made a range such as `v1.0..v1.1`, and what its records hold, as `casan report` does."""
    with Repo(os.fspath(repository)) as repo:
        return read_report(repo, revisions, fetch=fetch)


def blame_file(file: Path, repository: Path = ".", *, revision: str = "HEAD") -> BlameResult:
    """Say who wrote each line of a committed file, as `casan blame` does. `file` is relative to `repository`."""
    with Repo(os.fspath(repository)) as repo:
        return blame(repo, os.fspath(file), revision, os.fspath(repository))
