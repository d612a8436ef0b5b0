"""Who wrote the lines of a range that its head still has."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from casan_git.git.blame import line_origins
from casan_git.git.changes import CommitRange
from casan_git.git.repo import Repo
from casan_git.model.change import SUBMODULE, FileChange
from casan_git.model.makers import UNKNOWN, LineRange, Maker
from casan_git.review.attribution import CommitAttribution


class AgentsLines(NamedTuple):
    """Line numbers in the head's file."""

    written: set[int]
    unrecorded: set[int]
    """They come from an agent's commit, and no record says who wrote them."""


class SurvivingLines:
    def __init__(self, repo: Repo, span: CommitRange, attributions: Sequence[CommitAttribution]) -> None:
        self._repo = repo
        self._span = span
        self._attributions = {attribution.commit.id: attribution for attribution in attributions}
        self._recorded_paths = set()
        self._agents_paths: set[str] = set()
        for attribution in attributions:
            if attribution.maker.by == "agent":
                self._agents_paths.update(attribution.files)
            for path, ranges in attribution.files.items():
                if any(lines.maker.by != "unknown" for lines in ranges):
                    self._recorded_paths.add(path)

    def in_file(self, file: FileChange) -> list[LineRange]:
        """For a file of the net diff, in the head's line numbers."""
        if not _may_come_from(file, self._recorded_paths):
            return _join((line.number, UNKNOWN) for line in file.added)
        return _join((number, maker) for number, maker, _ in self._blame(file.path))

    def by_agents(self, file: FileChange) -> AgentsLines:
        lines = AgentsLines(set(), set())
        if not _may_come_from(file, self._agents_paths):
            return lines
        for number, maker, commit_maker in self._blame(file.path):
            if maker.by == "agent":
                lines.written.add(number)
            elif maker.by == "unknown" and commit_maker.by == "agent":
                lines.unrecorded.add(number)
        return lines

    def _blame(self, path: str) -> Iterator[tuple[int, Maker, Maker]]:
        """Each line's number, its maker, and the maker of its commit."""
        base, head = self._span
        origins = line_origins(self._repo, f"{base}..{head}" if base else head, path)
        for run in sorted(origins, key=lambda run: run.first):
            attribution = self._attributions.get(run.commit.id)
            if attribution is None:
                continue
            for offset in range(run.line_count):
                yield run.first + offset, attribution.maker_of(run.path, run.original_first + offset), attribution.maker


def _may_come_from(file: FileChange, paths: set[str]) -> bool:
    """Whether `git blame` is worth running. A new file may have had any name in an earlier commit."""
    if not paths or file.new is None or file.new.mode == SUBMODULE or not file.added_count:
        return False
    return file.created or file.renamed or file.path in paths


def _join(lines: Iterable[tuple[int, Maker]]) -> list[LineRange]:
    ranges: list[LineRange] = []
    for number, maker in lines:
        if ranges and ranges[-1].last == number - 1 and ranges[-1].maker == maker:
            ranges[-1] = ranges[-1]._replace(last=number)
        else:
            ranges.append(LineRange(number, number, maker))
    return ranges
