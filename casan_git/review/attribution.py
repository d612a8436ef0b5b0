"""Who wrote each line, as far as the signed records tell."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from casan_git.evidence.attribution import (
    ATTRIBUTION,
    attributing_verdict,
    attribution_from_fields,
    paths_in_listing,
)
from casan_git.evidence.lookup import evidence_for
from casan_git.evidence.records import VERDICT
from casan_git.evidence.store import EvidenceStore
from casan_git.git import changes
from casan_git.git.blame import BlamedCommit, LineOrigins, line_origins
from casan_git.git.blobs import BlobReader
from casan_git.git.history import commit_times
from casan_git.git.partial_blame import PartialBlamer
from casan_git.git.repo import Repo
from casan_git.model.change import Change, Commit
from casan_git.model.errors import GitError
from casan_git.model.hunks import added_numbers
from casan_git.model.makers import UNKNOWN, Attribution, LineRange, Maker, as_ranges, common_maker
from casan_git.policy.policy import Policy
from casan_git.review.repeated_lines import Credit, find_doubtful_lines
from casan_git.review.unattested_rewrites import attribute_from_originals

_MOST_REFORMATS = 50
"""Through how many commits that only reformat or move it a line is followed."""


@dataclass(frozen=True)
class CommitAttribution:
    commit: Commit
    maker: Maker
    """Of the commit as a whole. It is an agent if one wrote any of its lines, or ran `git commit`."""
    files: Mapping[str, Sequence[LineRange]]
    """For each path, all lines that the commit adds, in order. A merge adds those that none of its parents has.

    A line that the commit only reformats or moves has the maker who first wrote it.
    """

    def maker_of(self, path: str, line: int) -> Maker:
        for lines in self.files.get(path, ()):
            if lines.first <= line <= lines.last:
                return lines.maker
        return UNKNOWN


@dataclass(frozen=True)
class BlamedLine:
    number: int
    commit: str
    """The commit that added the line."""
    maker: Maker
    text: str
    """As the file has it: not redacted."""


def attribute_commits(
    repo: Repo, commit_ids: Sequence[str], policy: Policy, stores: Sequence[EvidenceStore] = ()
) -> list[CommitAttribution]:
    """In the order given. `policy` says whose records count. Without `stores`, this clone's evidence is read."""
    reader = _Reader(repo, policy, stores, history=commit_ids)
    for commit_id in commit_ids:
        reader.read_verdict(commit_id)
    reader.complete(commit_times(repo, commit_ids))
    commits = [changes.read_commit_ref(repo, commit_id) for commit_id in dict.fromkeys(commit_ids)]
    by_id = {}
    for change in changes.commit_changes(BlobReader(repo, policy.max_file_bytes), commits):
        by_id[change.commit_id] = reader.attribute(change)
    return [by_id[commit_id] for commit_id in commit_ids]


def blame_file(
    repo: Repo, revision: str, path: str, policy: Policy, stores: Sequence[EvidenceStore] = ()
) -> list[BlamedLine]:
    """One for each line of the file. `path` is relative to the root. Raises `GitError` if there is no such file."""
    lines, _ = read_blame(repo, repo.commit_id(revision), path, policy, stores)
    return lines


def read_blame(
    repo: Repo, commit_id: str, path: str, policy: Policy, stores: Sequence[EvidenceStore] = ()
) -> tuple[list[BlamedLine], list[str]]:
    """As `blame_file`. It also returns the commits whose verdicts were tampered with."""
    texts = _read_lines(repo, commit_id, path, policy)
    reader = _Reader(repo, policy, stores, history=[commit_id])
    by_number = reader.blame(line_origins(repo, commit_id, path))
    credits = [by_number[index + 1] for index in range(len(texts))]
    doubtful = find_doubtful_lines(texts, credits)
    lines = []
    for index, credit in enumerate(credits):
        maker = UNKNOWN if index in doubtful else credit.maker
        lines.append(BlamedLine(index + 1, credit.commit, maker, texts[index]))
    return lines, sorted(reader.tampered)


def _read_lines(repo: Repo, commit_id: str, path: str, policy: Policy) -> list[str]:
    info = None
    # git dies on a relative path that leaves the repository.
    if not path.startswith(("./", "../")):
        info = repo.objects.info(f"{commit_id}:{path}")
    if info is None or info.kind != "blob":
        raise GitError(f"Commit {commit_id[:10]} has no file {path!r}.", "Name a file that is committed.")
    if info.size > policy.max_file_bytes:
        raise GitError(f"{path!r} is larger than casan reads.", "The limit is `max_file_mb` in .casan/config.toml.")
    content = repo.objects.content(info.id)
    if not content:
        return []
    lines = content.decode(errors="replace").removesuffix("\n").split("\n")
    return [line.removesuffix("\r") for line in lines]


class _Reader:
    """Reads each commit's verdict once."""

    def __init__(self, repo: Repo, policy: Policy, stores: Sequence[EvidenceStore], history: Sequence[str]) -> None:
        self.tampered: set[str] = set()
        self._repo = repo
        self._policy = policy
        self._stores = stores or [EvidenceStore(repo)]
        self._history = history
        self._blamer = PartialBlamer(repo, history)
        self._fields: dict[str, Mapping[str, Any] | None] = {}
        self._attributions: dict[str, Attribution] = {}
        self._depth = 0

    def read_verdict(self, commit_id: str) -> None:
        if commit_id in self._fields:
            return
        self._fields[commit_id] = None
        if not any(store.note(commit_id) for store in self._stores):
            return
        evidence = evidence_for(changes.read_commit_head(self._repo, commit_id), self._stores, self._policy, VERDICT)
        if evidence.problems:
            self.tampered.add(commit_id)
        verdict = attributing_verdict(evidence)
        if verdict:
            self._fields[commit_id] = verdict.predicate[ATTRIBUTION]

    def complete(self, times: Mapping[str, int]) -> None:
        """Turn the verdicts of these commits into attributions, with as few calls of git as may be."""
        recorded = {}
        unrecorded = {}
        for commit_id, time in times.items():
            fields = self._fields[commit_id]
            if commit_id in self._attributions:
                continue
            self._attributions[commit_id] = Attribution(UNKNOWN)
            if fields is None:
                unrecorded[commit_id] = time
            elif "allLines" in fields:
                # Its ranges say no more, and would need the names of its files.
                recorded[commit_id] = {name: value for name, value in fields.items() if name != "ranges"}
            else:
                recorded[commit_id] = dict(fields)

        shallow = self._repo.shallow_commits()
        naming_files = [name for name, fields in recorded.items() if "ranges" in fields or "kept" in fields]
        commits = [changes.read_commit_ref(self._repo, name) for name in naming_files if name not in shallow]
        listings = dict(zip([commit.id for commit in commits], changes.raw_diffs(self._repo, commits), strict=True))
        for commit_id, fields in recorded.items():
            # At the edge of a shallow clone, git gives the commit every line that is older too.
            if commit_id in shallow and changes.read_commit_ref(self._repo, commit_id).parents:
                continue
            attribution = attribution_from_fields(fields, paths_in_listing(listings.get(commit_id, b"")))
            if attribution:
                self._attributions[commit_id] = attribution
        for commit_id in self.tampered:
            unrecorded.pop(commit_id, None)
        if self._depth == 0:
            self._attributions |= attribute_from_originals(
                self._repo, unrecorded, self._history, self._policy, self._stores
            )

    def attribute(self, change: Change) -> CommitAttribution:
        [commit] = change.commits
        maker = self._policy.maker_of(commit, self._attributions[commit.id].maker)
        files = {}
        for file in change.files:
            makers = self._makers_of(commit, file.path, added_numbers(file.hunks))
            if makers:
                files[file.path] = as_ranges(makers)
        return CommitAttribution(commit, maker, files)

    def blame(self, all_origins: Iterable[LineOrigins]) -> dict[int, Credit]:
        """By line number."""
        by_file: dict[tuple[BlamedCommit, str], list[LineOrigins]] = {}
        # The signatures are checked while git goes on.
        for origins in all_origins:
            self.read_verdict(origins.commit.id)
            by_file.setdefault((origins.commit, origins.path), []).append(origins)
        self.complete({commit.id: commit.time for commit, _ in by_file})

        found = {}
        for (commit, original_path), runs in by_file.items():
            numbers = {}
            for run in runs:
                for offset in range(run.line_count):
                    numbers[run.first + offset] = run.original_first + offset
            makers = self._makers_of(Commit(commit.id, author=commit.author), original_path, numbers.values())
            for number, original_number in numbers.items():
                found[number] = Credit(commit.id, commit.time, makers[original_number])
        return found

    def _makers_of(self, commit: Commit, path: str, numbers: Collection[int]) -> dict[int, Maker]:
        """Of lines that the commit adds."""
        attribution = self._attributions[commit.id]
        makers = dict.fromkeys(numbers, attribution.all_lines or UNKNOWN)
        for lines in attribution.files.get(path, ()):
            for number in _within(makers, lines.first, lines.last):
                makers[number] = lines.maker
        bot = self._policy.bot_of(commit)
        if bot:
            makers |= {number: Maker("unknown", bot=bot) for number, maker in makers.items() if maker.by != "agent"}

        old_lines: dict[str, dict[int, range]] = {}
        for run in attribution.kept.get(path, ()):
            for number in _within(makers, run.first, run.last):
                old_lines.setdefault(run.old_path, {})[number] = run.old_lines(number)
        for old_path, by_number in old_lines.items():
            old_makers = self._makers_in_parent(commit.id, old_path, by_number.values())
            for number, lines_before in by_number.items():
                makers[number] = common_maker(old_makers.get(old, UNKNOWN) for old in lines_before[:1000])
        return makers

    def _makers_in_parent(self, commit_id: str, path: str, wanted: Iterable[range]) -> dict[int, Maker]:
        parent = changes.read_commit_ref(self._repo, commit_id).first_parent
        if parent is None or self._depth >= _MOST_REFORMATS:
            return {}
        self._depth += 1
        try:
            found = self.blame(self._blamer.line_origins(parent, path, _merged(wanted)))
        except GitError:
            # The record names lines that the parent does not have.
            return {}
        finally:
            self._depth -= 1
        return {number: credit.maker for number, credit in found.items()}


def _within(numbers: Collection[int], first: int, last: int) -> list[int]:
    if last - first > len(numbers):
        return [number for number in numbers if first <= number <= last]
    return [number for number in range(first, last + 1) if number in numbers]


def _merged(ranges: Iterable[range]) -> list[range]:
    merged: list[range] = []
    for lines in sorted(ranges, key=lambda lines: lines.start):
        if merged and lines.start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, lines.stop))
        else:
            merged.append(lines)
    return merged
