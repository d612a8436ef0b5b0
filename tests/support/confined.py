"""Run a command in one kind of sandbox: `confined.py landlock|seccomp COMMAND...`. It needs CAP_SYS_ADMIN.

That capability spares it no_new_privs, so the sandbox itself is all that sets the command apart.
"""

import ctypes
import os
import struct
import sys

LIBC = ctypes.CDLL(None, use_errno=True)
UNAVAILABLE = 77


def landlock():
    """Forbids making block devices, and nothing else."""
    ruleset = LIBC.syscall(444, struct.pack("Q", 1 << 11), 8, 0)
    return ruleset < 0 or LIBC.syscall(446, ruleset, 0)


def seccomp():
    """A filter that allows every call."""
    program = ctypes.create_string_buffer(struct.pack("HBBI", 0x06, 0, 0, 0x7FFF0000))
    return LIBC.prctl(22, 2, struct.pack("HP", 1, ctypes.addressof(program)))


if __name__ == "__main__":
    if {"landlock": landlock, "seccomp": seccomp}[sys.argv[1]]():
        sys.exit(UNAVAILABLE)
    os.execvp(sys.argv[2], sys.argv[2:])
