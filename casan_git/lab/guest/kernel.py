"""The system calls that Python 3.11 does not wrap."""

import ctypes
import fcntl
import os
import struct

_ADD_ENTROPY, _RESEED = 0x40085203, 0x5207
_libc = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: object) -> int:
    result: int = getattr(_libc, name)(*(word.encode() if isinstance(word, str) else word for word in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
    return result


def mount(kind: str, target: str, options: str = "") -> None:
    os.makedirs(target, exist_ok=True)
    call("mount", kind, target, kind, 0, options)


def reseed(entropy: bytes) -> None:
    with open("/dev/urandom", "wb", buffering=0) as device:
        fcntl.ioctl(device, _ADD_ENTROPY, struct.pack("ii", len(entropy) * 8, len(entropy)) + entropy)
        fcntl.ioctl(device, _RESEED)


def put(path: str, text: str) -> None:
    with open(path, "w") as stream:
        stream.write(text)


def get(path: str) -> str:
    with open(path, errors="replace") as stream:
        return stream.read()
