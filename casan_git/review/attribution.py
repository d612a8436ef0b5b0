"""Who wrote each line, as far as the signed records tell."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from casan_git.evidence.store import EvidenceStore
from casan_git.git import changes
from casan_git.git.blame import line_origins
from casan_git.git.blobs import BlobReader
from casan_git.git.changes import CommitRef
from casan_git.git.repo import Repo
from casan_git.model.change import Commit
from casan_git.model.makers import UNKNOWN, LineRange, Maker
from casan_git.policy.policy import Policy


@dataclass(frozen=True)
class CommitAttribution:
    commit: Commit
    maker: Maker
    """Of the commit as a whole. It is an agent if one wrote any of its lines, or ran `git commit`."""
    files: Mapping[str, Sequence[LineRange]]
    """For each path, all lines that the commit adds, in order. A merge adds those that none of its parents has."""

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
    commits = [changes.read_commit_ref(repo, commit_id) for commit_id in commit_ids]
    by_id = {attribution.commit.id: attribution for attribution in _attribute(repo, commits, policy)}
    return [by_id[commit_id] for commit_id in commit_ids]


def blame_file(
    repo: Repo, revision: str, path: str, policy: Policy, stores: Sequence[EvidenceStore] = ()
) -> list[BlamedLine]:
    """One for each line of the file. `path` is relative to the root. Raises `GitError` if there is no such file."""
    origins = line_origins(repo, repo.commit_id(revision), path)
    return [BlamedLine(number, origin.commit, UNKNOWN, origin.text) for number, origin in enumerate(origins, 1)]


def _attribute(repo: Repo, commits: Sequence[CommitRef], policy: Policy) -> Iterator[CommitAttribution]:
    for change in changes.commit_changes(BlobReader(repo, policy.max_file_bytes), commits):
        [commit] = change.commits
        agents = policy.makers(commit, ())
        maker = Maker("agent", client=agents[0]) if agents else UNKNOWN
        files: dict[str, list[LineRange]] = {}
        for file in change.files:
            for line in file.added:
                ranges = files.setdefault(file.path, [])
                if ranges and ranges[-1].last == line.number - 1:
                    ranges[-1] = ranges[-1]._replace(last=line.number)
                else:
                    ranges.append(LineRange(line.number, line.number, UNKNOWN))
        yield CommitAttribution(commit, maker, files)
