"""casan's lines in a file that is the project's: put in, and taken out without a trace."""

import os
from codecs import BOM_UTF8
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from casan_git.adopt.journal import BACKUP, Journal, read_if_there
from casan_git.detect.formats import FormatError
from casan_git.model.errors import CasanError
from casan_git.policy.document import MAX_BYTES


class Addition(NamedTuple):
    """Its two functions see text with plain line ends, and raise `FormatError` if they cannot make sense of it."""

    name: str
    add: Callable[[str], str]
    strip: Callable[[str], str]
    executable: bool = False
    allows_bom: bool = True
    """Otherwise the file's reader would skip it, and casan's lines with it."""

    def added_to(self, content: bytes) -> bytes:
        return self._apply(self.add, content if self.allows_bom else content.removeprefix(BOM_UTF8))

    def stripped_from(self, content: bytes) -> bytes:
        return self._apply(self.strip, content)

    def is_in(self, content: bytes | None) -> bool:
        return content is not None and self.added_to(content) == content

    def _apply(self, change: Callable[[str], str], content: bytes) -> bytes:
        fix = "It was left as it is. Correct it, and try again."
        if len(content) > MAX_BYTES:
            raise CasanError(f"{self.name} is larger than {MAX_BYTES >> 20} MB.", fix)
        try:
            text = content.decode("utf-8-sig")
            crlf = 0 < text.count("\n") == text.count("\r\n")
            changed = change(text.replace("\r\n", "\n")).replace("\n", "\r\n") if crlf else change(text)
        except UnicodeDecodeError as error:
            raise CasanError(f"{self.name} is not UTF-8.", fix) from error
        except FormatError as error:
            raise CasanError(f"{self.name}:{error.line}: {error.reason}", fix) from error
        return changed.encode("utf-8-sig" if content.startswith(BOM_UTF8) else "utf-8")


def put_in(journal: Journal, addition: Addition, created: bool) -> bool:
    """`created` says whether casan made the file, which then needs no backup. Returns the same, as of now."""
    path = journal.inside(addition.name)
    content = read_if_there(path)
    if content is None or created:
        journal.write(path, addition.added_to(content or b""), addition.executable)
    else:
        journal.edit(path, addition.added_to(content))
    return content is None or created


def take_out(journal: Journal, addition: Addition, created: bool) -> None:
    path = journal.inside(addition.name)
    if not os.path.isfile(path) or (content := read_if_there(path)) is None:
        return
    stripped = addition.stripped_from(content)
    if created and stripped.split() == addition.stripped_from(addition.added_to(b"")).split():
        journal.remove(path)
        return
    # Only the backup knows whether a list or a table that is now empty was there before.
    with suppress(CasanError):
        if stripped != content and (backup := read_if_there(path + BACKUP)) is not None:
            stripped = addition.stripped_from(backup) if addition.added_to(backup) == content else stripped
    journal.write(path, stripped)
