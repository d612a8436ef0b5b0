"""What agents have done to each file in this clone. It holds their text, and never leaves the machine."""

import marshal
import os
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from casan_git.model.digests import quick_digest
from casan_git.model.files import locked, read_file, write_file
from casan_git.model.makers import UNKNOWN, Maker
from casan_git.turns.drafts import Draft, find_in_drafts, follow_edit, lost_part
from casan_git.turns.line_matching import has_word, split_lines

DRAFTS = "drafts"
_UNSEEN = "unseen-edits"
_FIRST_RELEASES_LOGS = "edits"
_MOST_DRAFTS = 40
_MOST_EDITS = 100
_MOST_DELETED_LINES = 200


class Edit(NamedTuple):
    """What one call did to one file."""

    maker: Maker
    time: float
    is_named: bool
    """The call named the file."""
    before: int | None
    """The `checksum` of the file. None if there was none."""
    after: int | None
    deleted: Sequence[str]
    """The lines that it deleted, if it wrote none."""


class FileHistory(NamedTuple):
    path: str
    drafts: Sequence[Draft] = ()
    """The file as an agent last left it, and then what earlier versions have lost."""
    edits: Sequence[Edit] = ()
    """Oldest first."""


def checksum(content: bytes | None) -> int | None:
    if content is None:
        return None
    return zlib.crc32(content.replace(b"\r\n", b"\n"))


def lines_of(content: bytes | None) -> list[str]:
    """A binary file has none."""
    if not content or b"\0" in content[:8000]:
        return []
    return split_lines(content.decode(errors="replace"))


class Write(NamedTuple):
    path: str
    before: bytes | None
    """None if there is no file."""
    after: bytes | None
    is_named: bool = False
    source: str = ""
    """The file from which this new one was copied or moved."""
    source_content: bytes | None = None


def note_write(state: str, write: Write, writer: Maker, begun: float) -> None:
    """`begun` is when the call began."""
    if write.before == write.after:
        return
    os.makedirs(os.path.join(state, DRAFTS), 0o700, exist_ok=True)
    with locked(os.path.join(state, DRAFTS + ".lock")):
        history = load_history(state, write.path)
        is_overtaken = bool(history.drafts) and history.edits[-1].time > begun
        if is_overtaken and history.edits[-1].after == checksum(write.after):
            return
        drafts = history.drafts
        old_lines = lines_of(write.before)
        new_lines = lines_of(write.after)
        if write.source:
            drafts = load_history(state, write.source).drafts
            old_lines = lines_of(write.source_content)
        elif is_overtaken:
            # Another call has written the file since this one began.
            old_lines = list(drafts[0].lines)
        lines_maker = UNKNOWN if _puts_back(write, history) else writer
        latest = follow_edit(Draft(old_lines, find_in_drafts(drafts, old_lines)), new_lines, lines_maker)
        lost_parts = [lost_part(draft, latest) for draft in history.drafts]
        edit = Edit(
            maker=writer,
            time=time.time(),
            is_named=write.is_named,
            before=checksum(write.before),
            after=checksum(write.after),
            deleted=_deleted_lines(old_lines, new_lines),
        )
        drafts = [latest, *filter(None, lost_parts)]
        _save(state, FileHistory(write.path, drafts[:_MOST_DRAFTS], [*history.edits, edit][-_MOST_EDITS:]))


def _puts_back(write: Write, history: FileHistory) -> bool:
    """Whether the call returns the file to a state in which an agent once found it, and which no agent had left."""
    restored = checksum(write.after)
    for edit in history.edits:
        if edit.after == restored:
            return False
        if edit.before == restored:
            return write.is_named
    return False


def _deleted_lines(old_lines: Sequence[str], new_lines: Sequence[str]) -> list[str]:
    remaining = set(new_lines)
    if not remaining.issubset(old_lines):
        return []
    return [line for line in old_lines if line not in remaining and has_word(line)][:_MOST_DELETED_LINES]


def note_unseen_writes(state: str) -> None:
    """An agent may have written files, and casan cannot tell which."""
    write_file(os.path.join(state, _UNSEEN), b"")


def last_unseen_write(state: str) -> float:
    """In seconds since the epoch, or 0. The first release's logs of edits do not tell lines apart, and count too."""
    times = [0.0]
    with suppress(FileNotFoundError):
        times.append(os.path.getmtime(os.path.join(state, _UNSEEN)))
    with suppress(FileNotFoundError):
        times += [entry.stat().st_mtime for entry in os.scandir(os.path.join(state, _FIRST_RELEASES_LOGS))]
    return max(times)


def load_history(state: str, path: str) -> FileHistory:
    return _load(_file_of(state, path), path)


def recent_histories(state: str, count: int) -> Iterator[FileHistory]:
    """Of the files that agents wrote last."""
    times = {}
    with suppress(FileNotFoundError):
        for entry in os.scandir(os.path.join(state, DRAFTS)):
            if "." not in entry.name:
                times[entry.path] = entry.stat().st_mtime
    for file in sorted(times, key=times.__getitem__, reverse=True)[:count]:
        yield _load(file, "")


def holds_text(state: str, folder: str) -> bool:
    """Whether there are drafts of a file, or of any below a folder."""
    return bool(_files_below(state, folder))


def forget_histories(state: str, folder: str) -> None:
    """Drop the text of a file, or of all below a folder. The root is the empty string."""
    for file in _files_below(state, folder):
        os.unlink(file)
        note_unseen_writes(state)


def _files_below(state: str, folder: str) -> list[str]:
    files = []
    with suppress(FileNotFoundError):
        for entry in os.scandir(os.path.join(state, DRAFTS)):
            path = _load(entry.path, "").path
            if not folder or path == folder or path.startswith(folder + "/"):
                files.append(entry.path)
    return files


def _load(file: str, path: str) -> FileHistory:
    try:
        stored = marshal.loads(zlib.decompress(read_file(file)))
        makers = [Maker(**fields) for fields in stored["makers"]]
        drafts = []
        for draft in stored["drafts"]:
            drafts.append(Draft(draft["lines"], {index: makers[number] for index, number in draft["makers"].items()}))
        edits = [Edit(**{**fields, "maker": makers[fields["maker"]]}) for fields in stored["edits"]]
        return FileHistory(stored["path"], drafts, edits)
    except FileNotFoundError:
        return FileHistory(path)
    except (zlib.error, EOFError, ValueError, TypeError, LookupError):
        note_unseen_writes(os.path.dirname(os.path.dirname(file)))
        return FileHistory(path)


def _save(state: str, history: FileHistory) -> None:
    numbers = {UNKNOWN: 0}

    def number_of(maker: Maker) -> int:
        return numbers.setdefault(maker, len(numbers))

    drafts = []
    for draft in history.drafts:
        makers = {index: number_of(maker) for index, maker in draft.makers.items()}
        drafts.append({"lines": draft.lines, "makers": makers})
    edits = [{**edit._asdict(), "maker": number_of(edit.maker)} for edit in history.edits]
    stored = {"path": history.path, "drafts": drafts, "edits": edits, "makers": [maker._asdict() for maker in numbers]}
    write_file(_file_of(state, history.path), zlib.compress(marshal.dumps(stored), 1), 0o600)


def _file_of(state: str, path: str) -> str:
    return os.path.join(state, DRAFTS, quick_digest(os.fsencode(path))[:32])
