"""Log each opening of a canary file. The kernel reports it whatever path, link or call was used."""

import ctypes
import os
import struct
import time
from collections.abc import Sequence

from .journal import Journal
from .kernel import call
from .sources import Sources

_CLOSE_ON_EXEC_UNLIMITED, _ADD, _OPEN, _HERE = 0x11, 0x1, 0x20, -100
_EVENT = struct.Struct("IBBHQii")


def watch_canaries(paths: Sequence[str], journal: Journal, sources: Sources) -> None:
    group = call("fanotify_init", _CLOSE_ON_EXEC_UNLIMITED, os.O_RDONLY | os.O_CLOEXEC)
    # A canary that is renamed or linked keeps its inode.
    names = {os.stat(path).st_ino: path for path in paths}
    for path in paths:
        call("fanotify_mark", group, _ADD, ctypes.c_uint64(_OPEN), _HERE, path)
    sources.add("fanotify", group, lambda: _note(group, names, journal))


def _note(group: int, names: dict[int, str], journal: Journal) -> None:
    for *_, opened, pid in _EVENT.iter_unpack(os.read(group, _EVENT.size * 128)):
        journal.note(time=time.time(), pid=pid, path=names[os.fstat(opened).st_ino])
        os.close(opened)
