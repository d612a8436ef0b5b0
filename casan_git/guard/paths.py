"""Work out where a path leads, and how the rules' path patterns spell it.

Paths in the guard are absolute and have forward slashes on every system, as `make_absolute` returns them. A part that
is only known at run time is a hole (see `detect.shell.command`). `to_native` converts a path for the operating system.
"""

import os
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from casan_git.detect.shell.command import HOLE_OPEN, make_absolute
from casan_git.model.files import read_file
from casan_git.model.locations import GUARDED_SETTINGS, USER_FOLDER, casan_home

MAX_GLOB_MATCHES = 500


class PathResolver:
    """Relates paths to the folders that the guard knows: the repository, the home, the temporary folder and casan's."""

    def __init__(self, root: str, cwd: str) -> None:
        self.root = make_absolute(root, "/") if root else ""
        self.cwd = real_path(cwd)
        self.home = real_path(os.path.expanduser("~"))
        self.temporary = real_path(os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp")
        self.casan_home = real_path(casan_home())

    def resolve(self, path: str, follow_last_link: bool = False) -> str:
        """Follows the links that lead to a known folder, and no others.

        A client may know these folders by way of a link, such as /tmp on macOS, or in another letter case.
        """
        return self._list_spellings(path, follow_last_link)[-1]

    def relative_to_root(self, path: str) -> str | None:
        """Returns None for a path outside the repository, and the empty string for its root."""
        return self._strip_root(self.resolve(path))

    def is_in_repository(self, path: str) -> bool:
        return self.relative_to_root(path) is not None

    def label(self, path: str) -> str:
        """Returns what path patterns see: `src/a` in the repository, `~/a` in anyone's home, `/etc/a` elsewhere."""
        return self._label_as_written(self.resolve(path))

    def _usual_labels(self, path: str) -> Iterator[str]:
        """For a client's settings that a variable or a link has moved: yields the labels of their usual place."""
        if not self._moved_settings:
            return
        for target in map(real_path, expand_wildcards(path)):
            for real_place, usual_place in self._moved_settings:
                if is_within(target, real_place):
                    yield usual_place + target[len(real_place) :]

    def holds_moved_settings(self, folder: str) -> bool:
        return any(is_within(real_place, self.resolve(folder)) for real_place, _ in self._moved_settings)

    @cached_property
    def _moved_settings(self) -> list[tuple[str, str]]:
        try:
            fields = os.fsdecode(read_file(casan_home(USER_FOLDER, GUARDED_SETTINGS))).split("\0")
        except (FileNotFoundError, NotADirectoryError):
            return []
        moved = []
        for native_place, usual_place in zip(fields[::2], fields[1::2], strict=False):
            real_place = make_absolute(native_place, "/")
            if self._label_as_written(real_place) != usual_place:
                moved.append((real_place, usual_place))
        return moved

    def all_labels(self, path: str) -> Iterator[str]:
        """Yields a label for each spelling of the path, each file that its wildcards match, and each link's target."""
        spellings = reversed(self._list_spellings(path))
        yield from dict.fromkeys(map(self._label_as_written, spellings))
        if HOLE_OPEN in path:
            return
        yield from self._usual_labels(path)
        for match in expand_wildcards(path):
            target = real_path(match)
            if target == path:
                continue
            match_label = self.label(make_absolute(match, "/"))
            yield match_label
            target_label = self._label_as_written(target)
            if target_label != match_label:
                yield target_label

    def _list_spellings(self, path: str, follow_last_link: bool = False) -> list[str]:
        """Returns the path, and then the path again for each of its folders that leads to a known folder."""
        spellings = [path]
        if self._strip_root(path) is not None:
            return spellings
        # What lies under /proc and /dev depends on the process that looks.
        if path.startswith((HOLE_OPEN, "/proc/", "/dev/")):
            return spellings
        folder = ""
        for name in path.split("/")[1:]:
            folder = f"{folder}/{name}"
            native_folder = to_native(folder)
            if not os.path.isdir(native_folder):
                break
            if folder == path and not follow_last_link and os.path.islink(native_folder):
                break
            target = self._real_folder(native_folder)
            is_in_repository = self._strip_root(target) is not None
            if is_in_repository or self._holds_known_folder(target):
                spellings.append(make_absolute(target + path[len(folder) :], "/"))
            if is_in_repository:
                break
        return spellings

    def _real_folder(self, native_folder: str) -> str:
        native_root = to_native(self.root)
        if os.path.isdir(native_root) and os.path.samefile(native_folder, native_root):
            return self.root
        return real_path(native_folder)

    def _holds_known_folder(self, folder: str) -> bool:
        known_folders = (self.root, self.home, self.temporary, self.casan_home)
        return any(is_within(known, folder) for known in known_folders)

    def _strip_root(self, path: str) -> str | None:
        if self.root and is_within(path, self.root):
            return path[len(self.root) + 1 :]
        return None

    def _label_as_written(self, path: str) -> str:
        if is_within(path, self.casan_home):
            return "~/.casan" + path[len(self.casan_home) :]
        relative = self._strip_root(path)
        if relative is not None and self.root != self.home:
            return relative
        if is_within(path, self.home):
            return "~" + path[len(self.home) :]
        depth = _measure_home_depth(path)
        if depth is None:
            return path
        return "/".join(["~", *path.split("/")[1 + depth :]])


def _measure_home_depth(path: str) -> int | None:
    """Returns how many folders at the start of the path make up somebody's home, or None if it is in no home."""
    if is_within(path, "/root"):
        return 1
    if is_within(path, "/home") or is_within(path, "/Users"):
        return 2
    is_windows_home = not path.startswith(HOLE_OPEN) and path[3:10].lower() == "/users/"
    if is_windows_home:
        return 3
    return None


def real_path(native_path: str) -> str:
    """Follows every link."""
    return make_absolute(os.path.realpath(native_path), "/")


def is_within(path: str, folder: str) -> bool:
    """True for the folder itself too."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def has_wildcard(path: str) -> bool:
    return "*" in path or "?" in path


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def to_native(path: str) -> str:
    """Spells a path as this operating system does. A file's name cannot hold a NUL, so the path ends at one."""
    path = path.partition("\0")[0]
    if os.name != "nt":
        return path
    drive, _, rest = path[1:].partition("/")
    # Git Bash writes /c/ for C:\.
    if drive[:1].isalpha() and drive[1:] in ("", ":"):
        return f"{drive[0]}:/{rest}"
    return path


def path_exists(path: str) -> bool:
    """True for a broken link too."""
    return os.path.lexists(to_native(path))


def is_folder(path: str) -> bool:
    return os.path.isdir(to_native(path))


def expand_wildcards(path: str, limit: int | None = MAX_GLOB_MATCHES) -> list[str]:
    """Returns native paths. `**` is not expanded."""
    if not has_wildcard(path) or "**" in path:
        return [to_native(path)]
    from glob import iglob

    return list(islice(iglob(to_native(path)), limit))
