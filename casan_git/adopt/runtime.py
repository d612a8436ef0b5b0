"""Put the runtime that a pin names in its place, and say whether it is still there."""

import hashlib
import os
import shutil
import sys
from collections.abc import Mapping

import tomlkit

from casan_git import __version__, bootstrap
from casan_git.adopt.journal import Journal, read_if_there
from casan_git.adopt.templates import shell_path, template
from casan_git.audit.vendored import INDEX, PIN_PATH
from casan_git.bootstrap import DRIFT, PLATFORM, THIRD_PARTY, VENDORED
from casan_git.model.errors import CasanError, TamperedError
from casan_git.model.files import draft_of, read_file, write_file
from casan_git.model.places import POLICY_FOLDER, RUNTIME_FOLDER, home
from casan_git.policy.document import read_document
from casan_git.policy.pin import Pin, read_pin
from casan_git.policy.running import hook_script, running_bootstrap, running_digest, running_files

BOOTSTRAP_PATH = f"{POLICY_FOLDER}/casan-hook.py"
_HEADER = "# The casan that this project's hooks and CI run. Change it with `casan init --upgrade`, never by hand.\n"


def running_pin(source: str | None = None) -> Pin:
    from casan_git.adopt import installation

    return Pin(__version__, source or installation.source(), running_digest())


def pin_text(pin: Pin) -> bytes:
    fields = {key: value for key, value in pin._asdict().items() if value or key == "source"}
    return (_HEADER + tomlkit.dumps(fields)).encode()


def pin_at(path: str) -> Pin | None:
    return read_pin(read_document(PIN_PATH, read_file(path))) if os.path.isfile(path) else None


def project_pin(root: str) -> Pin | None:
    return pin_at(os.path.join(root, PIN_PATH))


def folder_of(pin: Pin, root: str) -> str:
    return os.path.join(root, VENDORED) if pin.vendored else bootstrap.managed_folder(pin.version, pin.sha256)


def kept_pin(version: str) -> Pin:
    """A release that this machine keeps, by its version or by the name of its folder."""
    names = sorted(os.listdir(home("runtimes"))) if os.path.isdir(home("runtimes")) else []
    kept = [name.removesuffix(".lock") for name in names if name.endswith(".lock")]
    matches = [name for name in kept if version in (name, name.rpartition("-")[0])]
    if len(matches) != 1 or (pin := pin_at(home("runtimes", matches[0] + ".lock"))) is None:
        raise CasanError(
            f"{version!r} is not exactly one of the releases that this machine keeps: {', '.join(kept) or 'none'}.",
            "Name one of them, or install that release and run `casan init --upgrade`.",
        )
    return pin


def drift(pin: Pin, root: str) -> str:
    """How the runtime differs from the pin, by reading all of it; empty if it does not."""
    folder = folder_of(pin, root)
    parts = {os.path.join(folder, THIRD_PARTY, name): sha256 for name, sha256 in pin.vendored.items()}
    try:
        for part, sha256 in {folder: pin.sha256, **parts}.items():
            bootstrap.compare(part, sha256)
    except bootstrap.DriftError as error:
        return str(error)
    return ""


def drift_error(pin: Pin, problem: str) -> TamperedError:
    return TamperedError(f"{DRIFT}: {problem}", bootstrap.repair(pin.source, bool(pin.vendored)))


def provide(journal: Journal, pin: Pin) -> None:
    """Make sure that this machine can run what the pin names. It changes nothing in the project."""
    problem = drift(pin, journal.root)
    if pin.vendored and not problem and PLATFORM not in pin.vendored:
        raise CasanError(
            f"The vendored runtime is for {', '.join(pin.vendored)}, and this Python is {PLATFORM}.",
            f"If this machine has one of those, run `python3 {BOOTSTRAP_PATH} init`.\n"
            f"Or add this one: install casan {pin.version}, run `casan init --runtime vendored`, and commit.",
        )
    if not pin.vendored and pin.sha256 == running_digest():
        _keep(journal, pin, replace=bool(problem))
    elif problem:
        error = drift_error(pin, problem)
        versions = f"The project pins casan {pin.version} ({pin.sha256[:12]}), and this is {__version__}"
        raise TamperedError(
            f"{error.cause}\n{versions} ({running_digest()[:12]}).",
            f"{error.fix}\nOr move the whole project to this casan, newer or older: `casan init --upgrade`.",
        )
    elif not pin.vendored and _has_lost_packages(folder := folder_of(pin, journal.root)):
        _lend_packages(folder)
    _link_python()


def vendor(journal: Journal, pin: Pin, before: Pin | None, object_format: str) -> Pin:
    """Copy this installation into the project. Other platforms' packages stay as long as the release does."""
    folder = journal.inside(VENDORED)
    is_same = before is not None and before.sha256 == pin.sha256
    platforms = dict(before.vendored) if before and is_same else {}
    files = running_files()
    for platform, sha256 in list(platforms.items()):
        part = os.path.join(folder, THIRD_PARTY, platform)
        try:
            bootstrap.compare(part, sha256)
            files |= {f"{THIRD_PARTY}/{platform}/{name}": path for name, path in bootstrap.files_in(part).items()}
        except bootstrap.DriftError:
            del platforms[platform]
    if PLATFORM not in platforms:
        from casan_git.adopt import installation

        packages = installation.dependency_files()
        platforms[PLATFORM] = bootstrap.digest(packages)
        files |= {f"{THIRD_PARTY}/{PLATFORM}/{name}": path for name, path in packages.items()}
    index = "".join(f"{_blob_id(files[name], object_format)} {VENDORED}/{name}\n" for name in sorted(files)).encode()
    pin = pin._replace(vendored=dict(sorted(platforms.items())), listing=hashlib.sha256(index).hexdigest())
    if pin != before or drift(pin, journal.root):
        _copy(journal, files, folder)
    journal.write(journal.inside(INDEX), index)
    return pin


def unvendor(journal: Journal, object_format: str) -> None:
    """A file that was edited or added there stays."""
    folder = os.path.join(journal.root, *RUNTIME_FOLDER.split("/"))
    if journal.inside(RUNTIME_FOLDER) != folder or not os.path.isfile(index := journal.inside(INDEX)):
        return
    listed = set(read_file(index).decode(errors="replace").splitlines())
    for parent, _, names in os.walk(folder):
        for path in (os.path.join(parent, name) for name in names):
            if os.path.isfile(path) and f"{_blob_id(path, object_format)} {journal.name_of(path)}" in listed:
                journal.remove(path, listed=False)
    journal.remove(index, listed=False)
    journal.removed.append(RUNTIME_FOLDER + "/")


def bootstrap_of(pin: Pin, root: str) -> bytes:
    """The pinned release's own. Check the runtime first."""
    path = os.path.join(folder_of(pin, root), "casan_git")
    return hook_script(path) if os.path.isfile(os.path.join(path, "preamble.py")) else running_bootstrap()


def python() -> str:
    """The interpreter behind a virtual environment, and behind our own link.

    Further links stay: Homebrew and uv point them at each new patch release, and delete the old one.
    """
    path = sys.executable
    while os.path.islink(path) and (_is_own_link(path) or _is_in_environment(path)):
        path = os.path.normpath(os.path.join(os.path.dirname(path), os.readlink(path)))
    return path


def _is_own_link(program: str) -> bool:
    return os.path.realpath(os.path.dirname(program)) == os.path.realpath(home())


def _is_in_environment(program: str) -> bool:
    return os.path.exists(os.path.join(os.path.dirname(program), os.pardir, "pyvenv.cfg"))


def _keep(journal: Journal, pin: Pin, replace: bool) -> None:
    folder = folder_of(pin, journal.root)
    if running_files()["casan_git/__init__.py"].startswith(folder + os.sep):
        return
    if replace:
        _copy(journal, running_files(), folder)
    _lend_packages(folder)
    write_file(folder + ".lock", pin_text(pin))


def _lend_packages(folder: str) -> None:
    from casan_git.adopt import installation

    lines = (PLATFORM, python(), *installation.library_folders())
    write_file(folder + ".installation", os.fsencode("\n".join(lines)))


def _has_lost_packages(folder: str) -> bool:
    """The installation that placed a kept release may have been removed since, or remade on another Python."""
    _, *paths = os.fsdecode(read_if_there(folder + ".installation") or b"").split("\n")
    return not paths or not all(map(os.path.exists, paths))


def _copy(journal: Journal, files: Mapping[str, str], folder: str) -> None:
    draft = draft_of(folder)
    journal.protect(draft)
    for parent in {os.path.dirname(name) for name in files}:
        os.makedirs(os.path.join(draft, parent), exist_ok=True)
    for name, path in files.items():
        shutil.copyfile(path, os.path.join(draft, name))
    journal.remove(folder, listed=False)
    journal.move(draft, folder)
    journal.written.append(journal.name_of(folder) + "/")


def _link_python() -> None:
    """Clients' hooks try this before whatever `python3` is."""
    if os.name == "nt":
        # Making a link takes a privilege there.
        write_file(home("python"), os.fsencode(template("python.sh", python=shell_path(python()))))
    else:
        os.makedirs(home(), exist_ok=True)
        os.symlink(python(), draft := draft_of(home("python")))
        os.replace(draft, home("python"))


def _blob_id(path: str, object_format: str) -> str:
    content = read_file(path)
    return hashlib.new(object_format, b"blob %d\0" % len(content) + content).hexdigest()
