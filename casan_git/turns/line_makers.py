"""Work out who wrote each line that a commit adds, from the commits that it reuses and from the agents' edits."""

import os
import re
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from casan_git.git.repo import Repo
from casan_git.model.change import SUBMODULE, Change, FileChange, FileVersion
from casan_git.model.hunks import added_numbers
from casan_git.model.makers import PERSON, UNKNOWN, Attribution, KeptRange, Maker, as_ranges
from casan_git.turns import edits
from casan_git.turns.drafts import Draft, find_in_drafts, find_makers, telling_indexes
from casan_git.turns.edits import Edit, FileHistory
from casan_git.turns.line_matching import Match, has_word, match_lines, split_lines

_SECONDS = 10
"""After this long, the lines of a huge commit's other files stay unknown."""
_MOST_MOVED_FILES = 20
_FARTHEST_TWIN = 300
_MAX_COMPARED_BYTES = 4 << 20


class Original(NamedTuple):
    """A commit whose changes the new one may hold."""

    change: Change
    attribution: Attribution

    def draft_of(self, file: FileChange) -> Draft:
        """Lines that the commit only reformatted are left to the commit that wrote them."""
        recorded = self.attribution.makers_in(file.path)
        lines = split_lines(file.new_text())
        added = {number - 1 for number in added_numbers(file.hunks) if number <= len(lines)}
        makers = {}
        for index, match in enumerate(_match_versions(file.old_text(), file.new_text())):
            if index in added:
                makers[index] = recorded.get(index + 1) or self.attribution.all_lines or UNKNOWN
            elif match is None:
                # git took it for an equal old line, so the record does not tell of it.
                makers[index] = UNKNOWN
        for run in self.attribution.kept.get(file.path, ()):
            for index in [index for index in makers if run.first <= index + 1 <= run.last]:
                del makers[index]
        return Draft(lines, makers)


@lru_cache(maxsize=4)
def _match_versions(old_text: str, new_text: str) -> Sequence[Match]:
    """A commit that is amended or made again leaves most of its files as its original did."""
    return match_lines(split_lines(old_text), split_lines(new_text))


class Circumstances(NamedTuple):
    """What is known of how a commit came about."""

    originals: Sequence[Original] = ()
    """Newest first."""
    committer: Maker = UNKNOWN
    """The commit is this maker's, unless it holds an agent's work."""
    other_lines: Maker = UNKNOWN
    """Who wrote the lines that neither an original nor an agent's edit explains."""
    is_local: bool = False
    """It was made in this clone just now, so the agents' edits here bear on it."""


def attribute_change(repo: Repo, change: Change, circumstances: Circumstances) -> Attribution:
    attributor = _Attributor(repo, change, circumstances)
    deadline = time.monotonic() + _SECONDS
    for file in change.files:
        if time.monotonic() < deadline:
            attributor.add_file(file)
        else:
            attributor.add_unknown_file(file)
    return attributor.result()


class _Attributor:
    def __init__(self, repo: Repo, change: Change, circumstances: Circumstances) -> None:
        self._repo = repo
        self._change = change
        self._circumstances = circumstances
        self._has_edits = circumstances.is_local and os.path.isdir(repo.state(edits.DRAFTS))
        self._makers: dict[str, dict[int, Maker]] = {}
        self._kept: dict[str, list[KeptRange]] = {}
        self._editors: list[Maker] = []
        """The agents whose work the commit holds, though they may have written none of its lines."""
        self._has_unknown_words = False

    def add_unknown_file(self, file: FileChange) -> None:
        self._makers[file.path] = dict.fromkeys(added_numbers(file.hunks), UNKNOWN)
        self._has_unknown_words = True

    def add_file(self, file: FileChange) -> None:
        histories = []
        if self._has_edits:
            histories = [edits.load_history(self._repo.state(), path) for path in reversed(file.paths)]
            self._editors += [edit.maker for edit in self._edits_held(file, histories)]
        added = added_numbers(file.hunks)
        if not added:
            return
        other_maker = self._other_maker(file)
        originals = list(self._original_drafts(file))
        edited = [history.drafts for history in histories if history.drafts]
        strays = self._stray_drafts if file.created or file.renamed else []
        if not (originals or edited or strays or _may_keep_lines(file)):
            self._makers[file.path] = dict.fromkeys(added, other_maker)
            self._has_unknown_words |= other_maker == UNKNOWN
            return

        lines = split_lines(file.new_text())
        indexes = [number - 1 for number in added if number <= len(lines)]
        inherited = _match_versions(file.old_text(), file.new_text())
        by_edits: dict[int, Maker] = {}
        for draft in reversed(strays):
            by_edits |= find_makers(draft, lines, is_close=False)
        for drafts in reversed(edited):
            by_edits |= find_in_drafts(drafts, lines)
        by_originals = _find_in_originals(originals, lines, indexes)

        makers = {}
        for index in indexes:
            match = inherited[index]
            maker = by_originals.get(index)
            if maker is None and match and file.old:
                self._keep(file.path, index + 1, file.old.path, match)
                continue
            if maker in (None, UNKNOWN):
                maker = by_edits.get(index) or maker
            if maker is None:
                maker = other_maker if match is None else UNKNOWN
            makers[index + 1] = maker
            self._has_unknown_words |= maker == UNKNOWN and has_word(lines[index])
        self._makers[file.path] = makers

    def _keep(self, path: str, number: int, old_path: str, old_indexes: Sequence[int]) -> None:
        runs = self._kept.setdefault(path, [])
        run = KeptRange(number, number, old_path, old_indexes[0] + 1, old_indexes[-1] + 1)
        if runs and len(old_indexes) == 1:
            last = runs[-1]
            is_line_for_line = last.last - last.first == last.old_last - last.old_first
            goes_on = is_line_for_line and run.old_first == last.old_last + 1
            is_same_line = last.old_first == last.old_last == run.old_first
            if last.last == number - 1 and (goes_on or is_same_line):
                runs[-1] = last._replace(last=number, old_last=run.old_last)
                return
        runs.append(run)

    def _other_maker(self, file: FileChange) -> Maker:
        maker = self._circumstances.other_lines
        if maker != PERSON or not self._last_unseen_write:
            return maker
        if self._last_unseen_write >= self._parent_time:
            return UNKNOWN
        path = os.path.join(self._repo.work_tree(), file.path)
        if os.path.lexists(path) and os.lstat(path).st_mtime <= self._last_unseen_write:
            return UNKNOWN
        return maker

    @cached_property
    def _last_unseen_write(self) -> float:
        return edits.last_unseen_write(self._repo.state())

    @cached_property
    def _parent_time(self) -> int:
        parents = self._change.commits[0].parents
        if not parents:
            return 0
        return int(self._repo.text("log", "-1", "--no-show-signature", "--format=%ct", parents[0], "--") or 0)

    @cached_property
    def _original_files(self) -> dict[str, list[tuple[Original, FileChange]]]:
        by_path: dict[str, list[tuple[Original, FileChange]]] = {}
        for original in self._circumstances.originals:
            for file in original.change.files:
                by_path.setdefault(file.path, []).append((original, file))
        return by_path

    @cached_property
    def _changed_paths(self) -> set[str]:
        """Without those that are deleted: git does not always see a rename."""
        return {path for file in self._change.files if not file.deleted for path in file.paths}

    def _original_drafts(self, file: FileChange) -> Iterator[Draft]:
        for path in reversed(file.paths):
            for original, original_file in self._original_files.get(path, ()):
                if original_file.new:
                    yield original.draft_of(original_file)

    @cached_property
    def _stray_drafts(self) -> list[Draft]:
        """Of files that were written and are now gone. They may have got another name."""
        drafts = []
        for path, versions in self._original_files.items():
            if path not in self._changed_paths:
                drafts += [original.draft_of(file) for original, file in versions if file.new]
        del drafts[_MOST_MOVED_FILES:]
        if self._has_edits:
            for history in edits.recent_histories(self._repo.state(), _MOST_MOVED_FILES):
                is_gone = not os.path.lexists(os.path.join(self._repo.work_tree(), history.path))
                if is_gone and history.path not in self._changed_paths:
                    drafts += history.drafts[:1]
        return drafts

    def _edits_held(self, file: FileChange, histories: Sequence[FileHistory]) -> Iterator[Edit]:
        """Those that the change holds, and that may have added no line: deletions, moves, formats and binary files."""
        old_path_edits = histories[-1].edits
        if (file.deleted or file.renamed) and old_path_edits and old_path_edits[-1].after is None:
            yield old_path_edits[-1]
        file_edits = histories[0].edits
        if not file_edits or file.deleted:
            return
        before = self._checksum(file.old)
        after = self._checksum(file.new)
        removed = set()
        if any(edit.deleted for edit in file_edits):
            removed = {line.text for line in file.removed}.difference(split_lines(file.new_text()))
        for edit in file_edits:
            is_whole_change = before != after == edit.after and (edit.before == before or bool(file.unread))
            is_mostly_deleted = 2 * len(removed.intersection(edit.deleted)) > len(set(edit.deleted))
            if is_whole_change or is_mostly_deleted:
                yield edit

    def _checksum(self, version: FileVersion | None) -> int | None:
        if version is None or version.mode == SUBMODULE:
            return None
        info = self._repo.objects.info(version.id)
        if info is None or info.size > _MAX_COMPARED_BYTES:
            return -1
        return edits.checksum(self._repo.objects.content(version.id))

    def result(self) -> Attribution:
        files = {path: as_ranges(makers) for path, makers in self._makers.items() if makers}
        line_counts: dict[Maker, int] = {}
        for ranges in files.values():
            for lines in ranges:
                line_counts[lines.maker] = line_counts.get(lines.maker, 0) + lines.line_count
        writers = sorted(line_counts, key=line_counts.__getitem__, reverse=True)
        committer = self._circumstances.committer
        agents = [maker for maker in (*writers, *self._editors, committer) if maker.by == "agent"]
        turns = [maker.turn for maker in agents]
        for original in self._originals_without_lines():
            agents.append(original.maker)
            turns += original.turns

        maker = committer
        if agents:
            maker = agents[0]
        elif self._has_unknown_words:
            maker = UNKNOWN
        all_lines = writers[0] if len(writers) == 1 else None
        if all_lines and all_lines.by != "agent":
            files = {}
        turns = [turn for turn in dict.fromkeys(turns) if turn]
        return Attribution(maker, all_lines, files, self._kept, turns, self._has_unknown_words)

    def _originals_without_lines(self) -> Iterator[Attribution]:
        """An agent's commit with no line known as the agent's counts while a file is still changed in the same way."""
        for original in self._circumstances.originals:
            attribution = original.attribution
            if attribution.maker.by != "agent" or _has_agents_lines(attribution):
                continue
            changes = {(file.path, _changed_text(file)) for file in original.change.files}
            if any((file.path, _changed_text(file)) in changes for file in self._change.files):
                yield attribution


def _has_agents_lines(attribution: Attribution) -> bool:
    return any(lines.maker.by == "agent" for ranges in attribution.files.values() for lines in ranges)


def _changed_text(file: FileChange) -> bytes:
    """A file's change, wherever in the file it lies."""
    return re.sub(rb"\n@@ [^\n]*", b"", file.hunks) or file.blob_id.encode()


def _may_keep_lines(file: FileChange) -> bool:
    """A quick test: whether an added line has only words that removed lines have."""
    hunks = file.hunks
    if b"\n-" not in hunks:
        return False
    lines = hunks.split(b"\n")
    removed_words = set(re.findall(rb"\w+", b"\n".join(line for line in lines if line.startswith(b"-"))))
    for line in lines:
        if line.startswith(b"+"):
            words = re.findall(rb"\w+", line)
            if words and removed_words.issuperset(words):
                return True
    return False


def _find_in_originals(drafts: Sequence[Draft], lines: Sequence[str], added: Collection[int]) -> dict[int, Maker]:
    """The newest original that has a line decides."""
    waiting = set(added)
    makers = {}
    misplaced = []
    counts = Counter(lines)
    for draft in drafts:
        found = find_makers(draft, lines, is_close=True)
        telling = [index for index in found if counts[lines[index]] == 1 and has_word(lines[index])]
        # Its work is committed already, or was dropped. Its blank lines must not be taken for the new ones.
        if waiting.isdisjoint(telling) and telling_indexes(draft):
            continue
        for index, maker in found.items():
            if index in waiting:
                waiting.remove(index)
                makers[index] = maker
            else:
                misplaced.append(index)
    # An original's line that seems to be an old one may be any equal line that is left.
    for index in misplaced:
        if not waiting:
            break
        twin = _nearest_twin(lines, index, waiting)
        if twin is not None:
            waiting.remove(twin)
            makers[twin] = UNKNOWN
    return makers


def _nearest_twin(lines: Sequence[str], index: int, among: Collection[int]) -> int | None:
    for distance in range(1, _FARTHEST_TWIN):
        for other in (index - distance, index + distance):
            if other in among and lines[other] == lines[index]:
                return other
    return None
