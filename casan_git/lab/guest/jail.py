"""The world that a workload sees: the image under an overlay in RAM, and a network with nothing but loopback."""

import os
import shutil
import stat
import subprocess
from collections.abc import Iterator

from .journal import Journal
from .kernel import call, mount, put
from .wire import CAPS, HOME, TRACE, USER_ID, WORK

PRIVATE = "/.lab"
"""Root's own folder in the jail."""

_BASE = "/run/casan-jail"
_NEW_MOUNTS, _NEW_NETWORK, _NEW_NAME, _NEW_IPC = 0x20000, 0x40000000, 0x4000000, 0x8000000
_PRIVATE_TREE = 0x44000
_DEVICES = {"null": (1, 3), "zero": (1, 5), "full": (1, 7), "random": (1, 8), "urandom": (1, 9), "tty": (5, 0)}
_LINKS = {"fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"}

Stamp = tuple[int, int, int]


class Jail:
    """Making one moves this process into it, for good."""

    def __init__(self, disk_mb: int) -> None:
        call("unshare", _NEW_MOUNTS | _NEW_NETWORK | _NEW_NAME | _NEW_IPC)
        call("mount", None, "/", None, _PRIVATE_TREE, None)
        root = _mount_tree(disk_mb)
        shutil.copy(os.path.join(os.path.dirname(__file__), "launch.sh"), root + PRIVATE)
        self._upper = f"/proc/self/fd/{os.open(_BASE + '/upper', os.O_RDONLY)}"
        # The kernel refuses a chrooted process a user namespace, in which it could disguise paths.
        os.chroot(root)
        os.chdir("/")
        subprocess.run(["busybox", "ip", "link", "set", "lo", "up"], check=True)
        _settle_in()
        self._before: dict[str, Stamp] = {}

    def place(self, path: str, content: bytes, mode: int) -> None:
        _make_own_folder(os.path.dirname(path))
        with open(path, "wb") as stream:
            stream.write(content)
        if path.startswith(HOME + "/"):
            os.chown(path, USER_ID, USER_ID)
        os.chmod(path, mode)

    def is_full(self) -> bool:
        space = os.statvfs(self._upper)
        return space.f_bavail < 256 or space.f_favail < 16

    def mark(self) -> None:
        self._before = dict(self._stamps())

    def list_changes(self, journal: Journal) -> None:
        after = dict(self._stamps())
        # What lies outside the work folder comes first, so that the cap cuts it last.
        for path in sorted({*after, *self._before}, key=lambda path: (path.startswith(WORK + "/"), path)):
            stamp = after.get(path)
            # An overlay marks a deleted file of the image with a character device.
            if stamp is None or stat.S_ISCHR(stamp[0]):
                journal.note(path=path, change="deleted", size=0)
            elif stamp != self._before.get(path):
                journal.note(path=path, change="changed" if path in self._before else "added", size=stamp[1])

    def _stamps(self) -> Iterator[tuple[str, Stamp]]:
        folders = [""]
        while folders:
            folder = folders.pop()
            for entry in os.scandir(self._upper + folder):
                path, facts = f"{folder}/{entry.name}", entry.stat(follow_symlinks=False)
                if stat.S_ISDIR(facts.st_mode):
                    folders.append(path)
                else:
                    yield path, (facts.st_mode, facts.st_size, facts.st_ctime_ns)


def _mount_tree(disk_mb: int) -> str:
    root = _BASE + "/root"
    mount("tmpfs", _BASE, f"size={disk_mb}m,nr_inodes=100000,mode=700")
    for name in ("upper", "work"):
        os.mkdir(f"{_BASE}/{name}")
    mount("overlay", root, f"lowerdir=/,upperdir={_BASE}/upper,workdir={_BASE}/work")
    mount("proc", root + "/proc", "hidepid=2")
    mount("sysfs", root + "/sys")
    mount("cgroup2", root + "/sys/fs/cgroup")
    mount("tmpfs", root + PRIVATE, f"size={CAPS[TRACE] * 3},mode=700")
    mount("tmpfs", root + "/dev", "size=1m,mode=755")
    mount("tmpfs", root + "/dev/shm", "size=16m,mode=1777")
    for name, numbers in _DEVICES.items():
        os.mknod(f"{root}/dev/{name}", stat.S_IFCHR, os.makedev(*numbers))
        os.chmod(f"{root}/dev/{name}", 0o666)
    for name, target in _LINKS.items():
        os.symlink(target, f"{root}/dev/{name}")
    return root


def _settle_in() -> None:
    call("sethostname", "workstation", len("workstation"))
    # No process id comes round again within a trace.
    put("/proc/sys/kernel/pid_max", "4194304")
    # Or a script could write into the memory of the handler's shell, whose deeds count as the lab's.
    put("/proc/sys/kernel/yama/ptrace_scope", "2")
    for path, line in (
        ("/etc/passwd", f"dev:x:{USER_ID}:{USER_ID}::{HOME}:/bin/bash"),
        ("/etc/group", f"dev:x:{USER_ID}:"),
    ):
        with open(path, "a") as accounts:
            accounts.write(line + "\n")
    for path, text in (("/etc/resolv.conf", "nameserver 127.0.0.1"), ("/etc/hosts", "127.0.0.1 localhost workstation")):
        put(path + ".new", text + "\n")
        os.replace(path + ".new", path)
    _make_own_folder(WORK + "/tmp")


def _make_own_folder(path: str) -> None:
    if not os.path.isdir(path):
        _make_own_folder(os.path.dirname(path))
        os.mkdir(path)
        os.chown(path, USER_ID, USER_ID)
