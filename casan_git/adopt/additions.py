"""casan's lines in a file that belongs to the project: put them in, and take them out without a trace."""

import os
from codecs import BOM_UTF8
from collections.abc import Callable
from dataclasses import dataclass

from casan_git.adopt.journal import Journal, read_if_exists
from casan_git.detect.formats import FormatError
from casan_git.model.errors import CasanError
from casan_git.model.files import read_file
from casan_git.policy.document import MAX_BYTES

_FIX = "It was left as it is. Correct it, and try again."


@dataclass(frozen=True)
class Addition:
    """`add` and `strip` get text with Unix line endings, and raise `FormatError` if they cannot make sense of it."""

    name: str
    """The file's path in the project."""
    add: Callable[[str], str]
    strip: Callable[[str], str]
    executable: bool = False
    allows_bom: bool = True
    """False if the program that reads the file would skip one with a byte order mark, and casan's lines with it."""
    is_whole_file: bool = False
    """The file has no use without casan's lines."""

    def added_to(self, content: bytes) -> bytes:
        if not self.allows_bom:
            content = content.removeprefix(BOM_UTF8)
        return self._apply(self.add, content)

    def stripped_from(self, content: bytes) -> bytes:
        return self._apply(self.strip, content)

    def is_in(self, content: bytes | None) -> bool:
        return content is not None and self.added_to(content) == content

    def _apply(self, change: Callable[[str], str], content: bytes) -> bytes:
        """The file keeps its line endings and its byte order mark."""
        if len(content) > MAX_BYTES:
            raise CasanError(f"{self.name} is larger than {MAX_BYTES >> 20} MB.", _FIX)
        try:
            text = content.decode("utf-8-sig")
            if _has_only_crlf(text):
                text = change(text.replace("\r\n", "\n")).replace("\n", "\r\n")
            else:
                text = change(text)
        except UnicodeDecodeError as error:
            raise CasanError(f"{self.name} is not UTF-8.", _FIX) from error
        except FormatError as error:
            raise CasanError(f"{self.name}:{error.line}: {error.reason.removesuffix('.')}.", _FIX) from error
        if content.startswith(BOM_UTF8):
            return BOM_UTF8 + text.encode()
        return text.encode()


def _has_only_crlf(text: str) -> bool:
    return "\n" in text and text.count("\n") == text.count("\r\n")


def put_in(journal: Journal, addition: Addition, created: bool) -> bool:
    """`created` says whether casan made the file, which then needs no backup. Returns whether it has by now."""
    path = journal.inside(addition.name)
    content = read_if_exists(path)
    if content is None or created:
        journal.write(path, addition.added_to(content or b""), addition.executable)
        return True
    journal.edit(path, addition.added_to(content))
    return False


def take_out(journal: Journal, addition: Addition, created: bool) -> None:
    """A file that casan made is removed, unless someone has added to it."""
    path = journal.inside(addition.name)
    if not os.path.isfile(path):
        return
    content = read_file(path)
    stripped = addition.stripped_from(content)
    if created or addition.is_whole_file:
        empty_file = addition.stripped_from(addition.added_to(b""))
        if stripped.split() == empty_file.split():
            journal.remove(path)
            return
    if stripped != content:
        original = _original_from_backup(addition, journal.backup_of(path), content)
        if original is not None:
            stripped = original
    journal.write(path, stripped)


def _original_from_backup(addition: Addition, backup_path: str, content: bytes) -> bytes | None:
    """Only the backup knows whether a list or a table that is now empty was there before.

    Returns None if there is no usable backup, or if anyone but casan has changed the file since it was made.
    """
    backup = read_if_exists(backup_path)
    try:
        if backup is not None and addition.added_to(backup) == content:
            return addition.stripped_from(backup)
    except CasanError:
        pass
    return None
