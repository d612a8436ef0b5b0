"""A diff as a page shows it: secrets masked, each added line with its maker, and findings at their lines."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from casan_git.detect.redact import redact
from casan_git.model import hunks
from casan_git.model.change import SUBMODULE, SYMLINK, Change, FileChange, FileVersion
from casan_git.model.finding import BINARY
from casan_git.model.makers import UNKNOWN, LineRange, Maker
from casan_git.review.panel.findings import FindingRow
from casan_git.review.panel.masking import SecretMasker
from casan_git.review.panel.view import PanelView

MAX_FILES = 200
MAX_LINES_PER_FILE = 1000
MAX_LINES_PER_PAGE = 5000
MAX_LINE_LENGTH = 1000
MAX_FILE_MB = 2
_MAX_PAGE_MB = 20
_CONTEXT_LINES = 3
_MODE_NAMES = {SYMLINK: "symbolic link", SUBMODULE: "submodule", "100755": "executable"}

_PAGE_IS_FULL = f"Not shown: a page holds {MAX_LINES_PER_PAGE:,} lines, from up to {_MAX_PAGE_MB} MB of files."
_NEEDS_PRIVATE_ADDRESS = "Lines are shown only at the address that `casan panel` printed."


@dataclass(frozen=True)
class DiffLine:
    kind: Literal["added", "removed", "context"]
    old_number: int | None
    new_number: int | None
    text: str
    is_masked: bool
    maker: Maker | None = None
    """Of an added line."""
    cut_length: int = 0
    findings: Sequence[FindingRow] = ()


@dataclass
class FileDiff:
    number: int
    path: str
    old_path: str | None
    """Before a rename."""
    fate: str
    mode_change: str | None
    added_count: int
    removed_count: int
    findings: list[FindingRow]
    """Those that stand at no line on the page."""
    hunks: list[list[DiffLine]] = field(default_factory=list)
    omission: str | None = None
    """Why some or all of the lines are not shown."""


@dataclass(frozen=True)
class ChangeDiff:
    files: Sequence[FileDiff]
    unlisted_file_count: int
    hide_repeats: Callable[[str], str]
    """Hides the files' secrets in any other text of the page."""
    max_files: int = MAX_FILES


@dataclass(frozen=True)
class _MaskedSide:
    lines: Sequence[str]
    original: Sequence[str]

    def is_masked(self, number: int) -> bool:
        return self.lines[number - 1] != self.original[number - 1].removesuffix("\r")


def build_diff(
    view: PanelView,
    change: Change,
    read_makers: Callable[[FileChange], Sequence[LineRange]],
    findings: Sequence[FindingRow],
    is_merge: bool = False,
) -> ChangeDiff:
    findings_by_path: dict[str, list[FindingRow]] = {}
    for finding in findings:
        findings_by_path.setdefault(finding.path, []).append(finding)

    # Files with findings come first, so that the limits cut them last.
    files = sorted(change.files, key=lambda file: file.path not in findings_by_path)
    reader = _DiffReader(view, is_merge)
    for commit in change.commits:
        reader.masker.mask_text(commit.message)
    diffs = []
    for number, file in enumerate(files[:MAX_FILES], 1):
        diff = _describe_file(view, number, file)
        diff.findings += findings_by_path.get(diff.path, ())
        reader.add_lines(diff, file, read_makers)
        diffs.append(diff)

    hide_repeats = reader.masker.hide_repeats
    for diff in diffs:
        diff.findings = hide_in_findings(diff.findings, hide_repeats)
        for hunk in diff.hunks:
            hunk[:] = [_finish_line(line, hide_repeats) for line in hunk]
    return ChangeDiff(diffs, len(files) - len(diffs), hide_repeats)


def hide_in_findings(findings: Sequence[FindingRow], hide: Callable[[str], str]) -> list[FindingRow]:
    """A finding may quote its line."""
    return [replace(finding, message=hide(finding.message)) for finding in findings]


def _describe_file(view: PanelView, number: int, file: FileChange) -> FileDiff:
    old_path = None
    if file.created:
        fate = "added"
    elif file.deleted:
        fate = "deleted"
    elif file.renamed:
        fate = "renamed"
        old_path = redact(file.paths[0], view.policy.scanner)
    else:
        fate = "modified"
    return FileDiff(
        number=number,
        path=redact(file.path, view.policy.scanner),
        old_path=old_path,
        fate=fate,
        mode_change=_describe_mode(file),
        added_count=file.added_count,
        removed_count=file.removed_count,
        findings=[],
    )


def _describe_mode(file: FileChange) -> str | None:
    if file.new is None:
        return None
    if file.old and file.old.mode != file.new.mode:
        return "now " + _MODE_NAMES.get(file.new.mode, "a plain file")
    if file.created or file.new.mode == SYMLINK:
        return _MODE_NAMES.get(file.new.mode)
    return None


class _DiffReader:
    """Reads one file after another, until the page is full."""

    def __init__(self, view: PanelView, is_merge: bool) -> None:
        self.masker = SecretMasker(view.policy)
        self._view = view
        self._is_merge = is_merge
        self._lines_left = MAX_LINES_PER_PAGE
        self._bytes_left = _MAX_PAGE_MB << 20

    def add_lines(
        self, diff: FileDiff, file: FileChange, read_makers: Callable[[FileChange], Sequence[LineRange]]
    ) -> None:
        diff.omission = self._find_obstacle(file)
        if diff.omission:
            return
        old = self._mask(file.old, file.old_text())
        new = self._mask(file.new, file.new_text())
        if old is None or new is None:
            diff.omission = "Not shown: this file holds credentials."
            return

        if not self._lines_left and file.hunks:
            diff.omission = _PAGE_IS_FULL
            return

        # A finding about a whole file names its first line.
        marked = {finding.line for finding in diff.findings if finding.line > 1}
        pairs = list(_align(file, len(old.lines), len(new.lines), self._is_merge))
        changed = [index for index, pair in enumerate(pairs) if None in pair]
        at_findings = [index for index, (_, new_number) in enumerate(pairs) if new_number in marked]
        wanted = _with_context([*changed, *at_findings], len(pairs))
        room = min(MAX_LINES_PER_FILE, self._lines_left)
        shown = _choose(wanted, _with_context(at_findings, len(pairs)), room)
        self._lines_left -= len(shown)
        if len(shown) < len(wanted):
            limits = f"A page holds {MAX_LINES_PER_FILE:,} lines of a file, and {MAX_LINES_PER_PAGE:,} in all."
            diff.omission = f"{len(shown):,} of {len(wanted):,} lines are shown. {limits}"

        makers = read_makers(file) if shown else ()
        next_index = None
        for index in shown:
            if index != next_index:
                diff.hunks.append([])
            next_index = index + 1
            line = _make_line(*pairs[index], old, new, makers)
            diff.hunks[-1].append(_take_findings(line, diff))

    def _find_obstacle(self, file: FileChange) -> str | None:
        if not self._view.shows_code:
            return _NEEDS_PRIVATE_ADDRESS
        if file.new and file.new.mode == SUBMODULE:
            return f"A submodule, now at {file.new.id[:12]}."
        sizes = [self._measure(version) for version in (file.old, file.new) if version]
        if file.unread == BINARY:
            return f"A binary file of {sizes[-1]:,} bytes, which the rules do not read."
        if file.unread:
            return f"Not shown: {file.unread}."
        if max(sizes) > MAX_FILE_MB << 20:
            return f"Not shown: the file is over {MAX_FILE_MB} MB."
        if sum(sizes) > self._bytes_left:
            return _PAGE_IS_FULL
        self._bytes_left -= sum(sizes)
        return None

    def _measure(self, version: FileVersion) -> int:
        if version.mode == SUBMODULE:
            return 0
        info = self._view.repo.objects.info(version.id)
        return info.size if info else 0

    def _mask(self, version: FileVersion | None, text: str) -> _MaskedSide | None:
        if version is None:
            return _MaskedSide((), ())
        lines = self.masker.mask_file(version.path, text)
        if lines is None:
            return None
        return _MaskedSide(lines, hunks.split(text))


def _align(file: FileChange, old_count: int, new_count: int, is_merge: bool) -> Iterator[tuple[int | None, int | None]]:
    """Yields the old and the new number of every line. One that is removed or added has None on the other side.

    A merge is compared with all its parents at once, so its other lines have no one old number, and get 0.
    """
    removed = {line.number for line in file.removed if line.number <= old_count}
    added = {line.number for line in file.added if line.number <= new_count}
    if is_merge or old_count - len(removed) != new_count - len(added):
        for number in sorted(removed):
            yield number, None
        for number in range(1, new_count + 1):
            yield (None if number in added else 0), number
        return

    old_number = 1
    new_number = 1
    while old_number <= old_count or new_number <= new_count:
        if old_number in removed:
            yield old_number, None
            old_number += 1
        elif new_number in added:
            yield None, new_number
            new_number += 1
        else:
            yield old_number, new_number
            old_number += 1
            new_number += 1


def _with_context(indexes: Collection[int], count: int) -> list[int]:
    near: set[int] = set()
    for index in indexes:
        near.update(range(max(0, index - _CONTEXT_LINES), min(count, index + _CONTEXT_LINES + 1)))
    return sorted(near)


def _choose(wanted: Sequence[int], preferred: Sequence[int], room: int) -> list[int]:
    by_priority = list(dict.fromkeys([*preferred, *wanted]))
    return sorted(by_priority[:room])


def _make_line(
    old_number: int | None, new_number: int | None, old: _MaskedSide, new: _MaskedSide, makers: Sequence[LineRange]
) -> DiffLine:
    if new_number is None:
        assert old_number
        return DiffLine("removed", old_number, None, old.lines[old_number - 1], old.is_masked(old_number))
    text = new.lines[new_number - 1]
    if old_number is None:
        maker = next((lines.maker for lines in makers if lines.first <= new_number <= lines.last), UNKNOWN)
        return DiffLine("added", None, new_number, text, new.is_masked(new_number), maker)
    if old_number and old.is_masked(old_number) and not new.is_masked(new_number):
        # The commit took away what showed this line to be a secret.
        return DiffLine("context", old_number, new_number, old.lines[old_number - 1], is_masked=True)
    return DiffLine("context", old_number or None, new_number, text, new.is_masked(new_number))


def _take_findings(line: DiffLine, diff: FileDiff) -> DiffLine:
    """Moves the line's findings from the file to the line."""
    if line.new_number == 1 and line.kind != "added":
        return line
    findings = [finding for finding in diff.findings if finding.line == line.new_number]
    if not findings:
        return line
    diff.findings = [finding for finding in diff.findings if finding.line != line.new_number]
    return replace(line, findings=findings)


def _finish_line(line: DiffLine, hide_repeats: Callable[[str], str]) -> DiffLine:
    """A line is cut only once it is masked, so that no half of a secret is left."""
    text = hide_repeats(line.text)
    return replace(
        line,
        text=text[:MAX_LINE_LENGTH],
        is_masked=line.is_masked or text != line.text,
        findings=hide_in_findings(line.findings, hide_repeats),
        cut_length=max(0, len(text) - MAX_LINE_LENGTH),
    )
