"""List the files that an unpacker would write."""

import lzma
import os
import tarfile
import zipfile
import zlib

from casan_git.detect.shell.command import make_absolute
from casan_git.guard.classify import ClassifiedCommand
from casan_git.guard.paths import to_native

_MAX_MEMBERS = 5000
_MAX_TAR_BYTES = 20 << 20
"""A tar file has no index, so all of it has to be read."""


def list_unpacked_paths(classified: ClassifiedCommand, folder: str) -> list[str] | None:
    """Returns None if the archive cannot be read now, as when it is large or comes through a pipe."""
    arguments = classified.arguments
    command = classified.command
    candidates = [*arguments.values("-f", "--file", "-Path"), *arguments.operands, *command.streams.inputs]
    for candidate in candidates:
        names = _list_members(to_native(make_absolute(candidate, command.cwd)))
        if names is None:
            continue
        wanted = _list_wanted_members(classified, candidate)
        if wanted:
            names = [name for name in names if name.removeprefix("./").startswith(wanted)]
        depths = [value for value in arguments.values("--strip-components", "--strip") if value.isdecimal()]
        depth = int(depths[-1][:3]) if depths else 0
        return [make_absolute("/".join(name.lstrip("/").split("/")[depth:]) or ".", folder) for name in names]
    return None


def _list_wanted_members(classified: ClassifiedCommand, archive: str) -> tuple[str, ...]:
    """The operands after the archive choose among its files."""
    arguments = classified.arguments
    if archive not in arguments.operands:
        return ()
    wanted = []
    for index in range(arguments.operands.index(archive) + 1, len(arguments.operands)):
        if index not in arguments.doubtful:
            wanted.append(arguments.operands[index].partition("*")[0].removeprefix("./"))
    return tuple(wanted)


def _list_members(path: str) -> list[str] | None:
    if not os.path.isfile(path):
        return None
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as zip_archive:
                names = zip_archive.namelist()
            return names if len(names) <= _MAX_MEMBERS else None
        if os.path.getsize(path) > _MAX_TAR_BYTES:
            return None
        names = []
        with tarfile.open(path) as tar_archive:
            for member in tar_archive:
                if len(names) >= _MAX_MEMBERS or member.offset_data + member.size > 5 * _MAX_TAR_BYTES:
                    return None
                names.append(member.name)
    except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile):
        return None
    return names
