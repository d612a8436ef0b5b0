"""Whether the log and the panel's first page stay as quick when the evidence grows."""

import json
import statistics
import subprocess
import time
from pathlib import Path
from urllib.request import urlopen

from benchmarks.evidence import adopted, commit_unseen, fill
from benchmarks.timing import CASAN, Contender, against, race, report, run

_COMMITS, _ROUNDS = 100, 9


def reading(folder: Path) -> None:
    """Both repositories show the same number of attested commits. One has nothing else; the other, 99,900 more."""
    repos = {f"{size:,} records": _project(folder / f"review-{size}", size) for size in (_COMMITS, 100_000)}
    timings = race([Contender(name, [CASAN, "log", "-n", "20"], repo) for name, repo in repos.items()], _ROUNDS)
    report("casan log -n 20", timings)
    few, many = timings.values()
    against("100,000 / 100", many.seconds / few.seconds, 2)
    rounds = [{name: _first_page(repo) for name, repo in repos.items()} for _ in range(_ROUNDS)]
    cold = {name: statistics.median(one[name][0] for one in rounds) for name in repos}
    warm = {name: statistics.median(one[name][1] for one in rounds) for name in repos}
    print("\n### The panel's first page\n\n| | From the command, ms | A reload, ms |\n|---|---:|---:|")
    for name in repos:
        print(f"| {name} | {cold[name] * 1e3:,.0f} | {warm[name] * 1e3:,.0f} |")
    print()
    for what, seconds in (("from the command", cold), ("a reload", warm)):
        small, large = seconds.values()
        against(f"100,000 / 100, {what}", large / small, 2)


def _project(repo: Path, size: int) -> Path:
    adopted(repo)
    if size > _COMMITS:
        fill(repo, size - _COMMITS)
    for _ in range(_COMMITS):
        commit_unseen(repo)
    run(repo, CASAN, "attest", f"HEAD~{_COMMITS}..HEAD")
    run(repo, "git", "gc", "--quiet")
    listed = json.loads(run(repo, CASAN, "log", "--json", f"-n{_COMMITS}"))["commits"]
    assert {commit["evidence"] for commit in listed} == {"attested"}
    return repo


def _first_page(repo: Path) -> tuple[float, float]:
    moments = [time.perf_counter()]
    with subprocess.Popen([CASAN, "panel", "--json"], cwd=repo, stdout=subprocess.PIPE) as panel:
        try:
            url = json.loads(panel.stdout.readline())["url"]
            for _ in range(2):
                with urlopen(url) as page:
                    assert f"<strong>{_COMMITS}</strong>".encode() in page.read()
                moments.append(time.perf_counter())
        finally:
            panel.kill()
    return moments[1] - moments[0], moments[2] - moments[1]
