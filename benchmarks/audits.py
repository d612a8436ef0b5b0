"""A staged audit, a commit with hooks, and a whole history, each on a throw-away clone."""

from pathlib import Path
from statistics import median
from uuid import uuid4

from benchmarks.peers import Peers
from benchmarks.timing import CASAN, Contender, Timing, against, medians, race, report, run, run_once

_FILES, _COMMITS = 6, 7
_AUDITED = (0, 1, 2)


def staged(source: Path, folder: Path, peers: Peers) -> None:
    repo = _clone(source, folder / "staged")
    races = [_race_staged(repo, _stage(repo, commit_id), peers) for commit_id in _real_changes(repo)]
    ratios = [timings["casan"].seconds / timings["betterleaks"].seconds for timings in races]
    _report_medians(f"Staged audit of {_FILES} files", source, races, "casan / betterleaks", ratios, 0.7)


def _race_staged(repo: Path, names: list[str], peers: Peers) -> dict[str, Timing]:
    return race(
        [
            Contender("casan", [CASAN, "audit", "--staged"], repo, codes=_AUDITED),
            Contender("betterleaks", [peers.betterleaks, "git", "--staged", "--no-banner"], repo, codes=(0, 1)),
            Contender("detect-secrets", [peers.detect_secrets, "--no-verify", *names], repo, codes=(0, 1)),
            _sofagent("sofagent", peers, repo, "--cached"),
            _kingfisher(peers, repo, "--staged"),
        ],
        rounds=5,
    )


def commit(source: Path, folder: Path, peers: Peers) -> None:
    repos = [_clone(source, folder / name) for name in ("hooked", "plain")]
    races = [_race_commit(*repos, commit_id, peers) for commit_id in _real_changes(repos[1])]
    added = [(hooked.seconds - plain.seconds) / peer.seconds for hooked, plain, peer in map(dict.values, races)]
    _report_medians(f"git commit of {_FILES} files", source, races, "time that the hooks add / sofagent", added, 0.6)


def _race_commit(hooked: Path, plain: Path, commit_id: str, peers: Peers) -> dict[str, Timing]:
    def committing(name: str, repo: Path) -> Contender:
        start, message = run(repo, "git", "rev-parse", "HEAD"), repo.with_suffix(".message")

        def rewind() -> None:
            run(repo, "git", "reset", "--soft", start)
            # A commit that came out the same would already have its verdict.
            message.write_text(f"Measure the hooks\n\n{uuid4()}\n")

        return Contender(name, ["git", "commit", "--file", str(message)], repo, before=rewind)

    for repo in (hooked, plain):
        _stage(repo, commit_id)
    run(hooked, CASAN, "init", "--non-interactive")
    run(hooked, "git", "add", ".casan")
    run(hooked, "git", "commit", "--message", "Adopt casan", ".casan")
    without = committing("without hooks", plain)
    peer = _sofagent("sofagent's audit alone", peers, plain, "--cached")._replace(before=without.before)
    return race([committing("with casan", hooked), without, peer], rounds=5)


def _report_medians(
    title: str, source: Path, races: list[dict[str, Timing]], what: str, ratios: list[float], target: float
) -> None:
    report(f"{title}, median over {len(races)} commits: {source.name}", medians(races))
    against(what, median(ratios), target)
    print(f"- for each commit: {', '.join(f'{ratio:.2f}' for ratio in ratios)}")


def history(source: Path, folder: Path, peers: Peers) -> None:
    repo = _clone(source, folder / "history")
    root = run(repo, "git", "rev-list", "--max-parents=0", "HEAD").split()[-1]
    timings = race(
        [
            Contender("casan", [CASAN, "audit", "--diff", "HEAD", "--each-commit"], repo, codes=_AUDITED),
            Contender("betterleaks", [peers.betterleaks, "git", "--no-banner"], repo, codes=(0, 1)),
            _kingfisher(peers, repo),
            _sofagent("sofagent, net diff only", peers, _clone(source, folder / "peer"), f"{root}..HEAD"),
            Contender("git log -p", ["git", "log", "-p"], repo),
        ],
        rounds=3,
    )
    report(f"Each of {int(run(repo, 'git', 'rev-list', '--count', 'HEAD')):,} commits: {source.name}", timings)
    against("casan / betterleaks", timings["casan"].seconds / timings["betterleaks"].seconds, 1)
    against("peak memory, MB", timings["casan"].peak_mb, 200)


def huge_change(folder: Path) -> None:
    repo = folder / "huge"
    run(folder, "git", "init", repo)
    for number in range(100):
        lines = (f"{number} {line} the quick brown fox jumps over the lazy dog {'z' * 47}\n" for line in range(100_000))
        (repo / f"part-{number}.txt").write_text("".join(lines))
    run(repo, "git", "add", "--all")
    staged = run_once(Contender("casan", [CASAN, "audit", "--staged"], repo, codes=(0, 1)))
    run(repo, "git", "commit", "--message", "Add a hundred large files")
    run(repo, "git", "repack", "-a", "-d", "--window=0")
    packed = run_once(Contender("casan", [CASAN, "audit"], repo, codes=(0, 1)))
    report("A change of 1 GB in 100 files", {"casan, staged": staged, "casan, committed and packed": packed})
    against("peak memory, MB", max(staged.peak_mb, packed.peak_mb), 200)


def _sofagent(name: str, peers: Peers, repo: Path, what: str) -> Contender:
    return Contender(name, [peers.sofagent, "--diff", what, "--silent"], repo, codes=_AUDITED)


def _kingfisher(peers: Peers, repo: Path, *options: str) -> Contender:
    command = [peers.kingfisher, "scan", ".", *options, "--no-validate", "--no-update-check", "--quiet"]
    return Contender("Kingfisher", command, repo, codes=(0, 200))


def _clone(source: Path, path: Path) -> Path:
    run(path.parent, "git", "clone", "--single-branch", "--no-tags", source, path)
    return path


def _real_changes(repo: Path) -> list[str]:
    """The newest commits that only edit files, six of them."""
    found = []
    for entry in run(repo, "git", "log", "--no-merges", "--name-status", "--format=%x00%H").split("\0")[1:]:
        commit_id, *lines = filter(None, entry.split("\n"))
        if len(lines) == _FILES and all(line.startswith("M\t") for line in lines):
            found.append(commit_id)
    if not found:
        raise SystemExit(f"No commit there edits exactly {_FILES} files.")
    return found[:_COMMITS]


def _stage(repo: Path, commit_id: str) -> list[str]:
    """Stage a commit on top of its parent, and name its files."""
    run(repo, "git", "reset", "--hard", commit_id)
    run(repo, "git", "reset", "--soft", "HEAD~1")
    return run(repo, "git", "diff", "--cached", "--name-only", "-z").split("\0")[:-1]
