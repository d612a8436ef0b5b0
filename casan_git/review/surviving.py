"""Who wrote the lines of a range that its head still has."""

from collections.abc import Iterable, Iterator, Sequence

from casan_git.git.blame import line_origins
from casan_git.git.changes import CommitRange
from casan_git.git.repo import Repo
from casan_git.model.change import FileChange
from casan_git.model.makers import UNKNOWN, LineRange, Maker
from casan_git.review.attribution import CommitAttribution


class SurvivingLines:
    def __init__(self, repo: Repo, span: CommitRange, attributions: Sequence[CommitAttribution]) -> None:
        self._repo = repo
        self._span = span
        self._attributions = {attribution.commit.id: attribution for attribution in attributions}
        self._known_paths = set()
        for attribution in attributions:
            for path, ranges in attribution.files.items():
                if any(lines.maker.by != "unknown" for lines in ranges):
                    self._known_paths.add(path)

    def in_file(self, file: FileChange) -> list[LineRange]:
        """For a file of the net diff, in the head's line numbers. It runs `git blame` if any record could matter."""
        if file.deleted or not file.added_count:
            return []
        if not self._known_paths or not (file.created or self._known_paths.intersection(file.paths)):
            return _join((line.number, UNKNOWN) for line in file.added)
        return _join(self._blame(file.path))

    def _blame(self, path: str) -> Iterator[tuple[int, Maker]]:
        base, head = self._span
        origins = line_origins(self._repo, f"{base}..{head}" if base else head, path)
        for number, origin in enumerate(origins, 1):
            if origin.commit in self._attributions:
                yield number, self._attributions[origin.commit].maker_of(origin.path, origin.number)


def _join(lines: Iterable[tuple[int, Maker]]) -> list[LineRange]:
    ranges: list[LineRange] = []
    for number, maker in lines:
        if ranges and ranges[-1].last == number - 1 and ranges[-1].maker == maker:
            ranges[-1] = ranges[-1]._replace(last=number)
        else:
            ranges.append(LineRange(number, number, maker))
    return ranges
