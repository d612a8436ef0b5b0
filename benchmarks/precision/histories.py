"""How many real commits the audit blocks or warns of."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.precision.scenes import ask
from benchmarks.precision.scores import print_list
from benchmarks.timing import run

_SECURITY = {"A1", "A2", "A9", "A20", "A21", "A22", "A23", "G4", "G5"}
_RECENT = 1000


def histories(repositories: Sequence[Path], misses: bool) -> None:
    print(f"\n### The last {_RECENT:,} commits\n")
    print("| Repository | Commits | Blocked by a security rule | Blocked by any rule | With a warning |")
    print("|---|---:|---:|---:|---:|")
    total, blocks = [0, 0, 0, 0], []
    for repo in repositories:
        commits, findings = _recent_findings(repo)
        failed = [(rule, finding) for rule, finding in findings if finding["severity"] == "FAIL"]
        counts = [
            commits,
            len({finding["commit"] for rule, finding in failed if rule in _SECURITY}),
            len({finding["commit"] for _, finding in failed}),
            len({finding["commit"] for _, finding in findings if finding["severity"] == "WARN"}),
        ]
        _history_row(repo.name, *counts)
        total = [sum(pair) for pair in zip(total, counts, strict=True)]
        blocks += [f"{repo.name} {f['commit'][:10]} {rule} {f['path']}: {f['message']}" for rule, f in failed]
    _history_row("**All**", *total)
    if misses:
        print_list(blocks)


def _recent_findings(repo: Path) -> tuple[int, list[tuple[str, dict[str, Any]]]]:
    listed = run(repo, "git", "rev-list", "--date-order", f"--max-count={_RECENT + 1}", "HEAD").split()
    recent = set(listed[:_RECENT])
    span = f"{listed[-1]}..HEAD" if len(listed) > _RECENT else "HEAD"
    verdict = ask(repo, "audit", "--json", "--each-commit", "--diff", span)
    # Where branches were merged, the range also holds older commits.
    findings = [(rule["id"], finding) for rule in verdict["rules"] for finding in rule["findings"]]
    return len(recent), [(rule, finding) for rule, finding in findings if finding["commit"] in recent]


def _history_row(name: str, commits: int, *counts: int) -> None:
    print(f"| {name} | {commits:,} | {' | '.join(f'{n} ({n / commits:.2%})' for n in counts)} |", flush=True)
