"""Refuse a processor on which Hyperscan would kill the process. Its x86 builds use SSE4.2 without checking."""

import os
from contextlib import suppress
from functools import cache

from casan_git.model.errors import CasanError
from casan_git.model.files import read_file, write_file
from casan_git.model.locations import casan_home, may_write_caches

_AT_HWCAP = 16


@cache
def require_supported_processor() -> None:
    """Tests the processor once after each boot, because a virtual machine may come back with another one."""
    if not hasattr(os, "fork") or os.uname().machine not in ("x86_64", "amd64"):
        return
    path = casan_home("cache", "processor")
    identity = _identity()
    with suppress(OSError):
        if read_file(path) == identity:
            return
    if _hyperscan_crashes():
        raise CasanError(
            "This processor lacks SSE4.2, which casan needs. Nothing was checked.",
            "In a virtual machine, choose the CPU type `host` or `x86-64-v2`, and start it again.",
        )
    if may_write_caches():
        with suppress(OSError):
            write_file(path, identity, 0o600)


def _identity() -> bytes:
    """Identifies this boot, and the processor features that the kernel or an emulator reports to this process."""
    try:
        boot = read_file("/proc/sys/kernel/random/boot_id")
        auxiliary_vector = memoryview(read_file("/proc/self/auxv")).cast("L")
    except (OSError, TypeError):
        return os.fsencode(os.uname().nodename)
    keys = auxiliary_vector[::2]
    values = auxiliary_vector[1::2]
    features = dict(zip(keys, values, strict=True)).get(_AT_HWCAP, 0)
    return b"%s%x" % (boot, features)


def _hyperscan_crashes() -> bool:
    """Runs Hyperscan in a forked copy: a newly started program might not run under the same emulator."""
    import resource
    import signal
    import warnings

    import hyperscan

    # Python warns of a fork beside threads. This child takes none of their locks.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child == 0:
        try:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            signal.signal(signal.SIGILL, signal.SIG_DFL)
            os.close(2)
            database = hyperscan.Database()
            database.compile([b"one", rb"t\w+o"], [0, 1], flags=hyperscan.HS_FLAG_CASELESS)
            database.scan(b"one two " * 100, lambda *_: None)
        finally:
            os._exit(0)
    try:
        status = os.waitpid(child, 0)[1]
    except ChildProcessError:
        # A caller that ignores SIGCHLD leaves no status to collect.
        return False
    return os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGILL
