"""Fetch the casan that this project pins. `casan-hook.py` runs this script when that release is not on the machine.

`casan init` writes it, and it uses only the standard library of Python 3.9. Nothing is built: casan's files are copied
from the pin's source and compared with the pin. They include a lock, by which pip installs wheels of known hashes.
"""

import os
import re
import runpy
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit
from urllib.request import urlopen

if __package__:
    from casan_git.launch import hook_script
else:
    # An import would read bytecode from the checkout.
    hook_script = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("casan-hook.py"))))  # type: ignore[assignment]

LOCK = "casan_git/requirements.lock"
DATA_FOLDERS = ("ci_templates", "hook_templates", "rules")
OLDEST_PYTHON = (3, 11)

# The endings of the files beside a managed runtime's folder.
INSTALLED_PIN = ".lock"
"""Only a release that this user installed has it. One that was fetched, on some project's word, does not."""
INSTALLATION = ".installation"
_PACKAGES = ".packages"
_FETCHING = ".fetching"
_FAILED = ".failed"

_MAX_BYTES = 200_000_000
_MAX_SECONDS = 600
_RETRY_SECONDS = 300
# A client ends a prompt's hook after 120 seconds, and others after 30. The call itself has yet to be judged.
_PROMPT_WAIT_SECONDS = 90
_OTHER_WAIT_SECONDS = 5
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


class FetchError(ValueError):
    """The pinned release could not be put on this machine."""


def obtain(pin: dict[str, str], folder: str, arguments: Sequence[str]) -> tuple[dict[str, str], str]:
    """The pin and the folder of the runtime to run: the pinned one, or else a stand-in."""
    if is_usable(folder, pin["sha256"]):
        return pin, folder
    # A runtime that is there but altered gets no stand-in.
    stand_in = None if os.path.isdir(folder) else find_stand_in(pin.get("version", ""))
    try:
        if not pin.get("source"):
            raise FetchError("The pin names no source.")
        if arguments[:2] == ["hook", "agent"]:
            seconds = _seconds_to_wait(arguments)
            if stand_in is not None and _has_been_tried(folder):
                seconds = 0  # A source that never answers must not slow every call.
            _fetch_in_background(folder, seconds)
        else:
            print(f"casan: fetching {pin['source']!a}", file=sys.stderr)
            _run(_fetch_command())
    except FetchError as error:
        if stand_in is None:
            raise FetchError(f"The pinned runtime, casan {pin.get('version')}, is not in {folder}. {error}") from error
        # A worker serves only the runtime that the project pins.
        os.environ["CASAN_WORKER"] = "off"
        return stand_in, hook_script.managed_folder(stand_in["version"], stand_in["sha256"])
    return pin, folder


def is_usable(folder: str, sha256: str) -> bool:
    try:
        hook_script.compare(folder, sha256)
    except (OSError, ValueError):
        return False
    return has_packages(folder)


def has_packages(folder: str) -> bool:
    """The installation that lent them may have been removed since, or remade on another Python."""
    try:
        _platform, *paths = os.fsdecode(Path(folder + INSTALLATION).read_bytes()).split("\n")
    except OSError:
        return False
    return bool(paths) and all(map(os.path.exists, paths))


def find_stand_in(pinned_version: str) -> "dict[str, str] | None":
    """The pin of the newest casan that this user has installed, if it is newer than the pinned one."""
    candidates = []
    for path in Path(hook_script.home("runtimes")).glob("*" + INSTALLED_PIN):
        pin = hook_script.parse_toml(path.read_bytes())
        if is_newer(pin.get("version", ""), pinned_version) and "sha256" in pin:
            candidates.append(pin)
    candidates.sort(key=lambda pin: _release_numbers(pin["version"]), reverse=True)
    for pin in candidates:
        folder = hook_script.managed_folder(pin["version"], pin["sha256"])
        if os.path.isdir(folder) and has_packages(folder):
            return pin
    return None


def is_newer(version: str, other: str) -> bool:
    return _release_numbers(version) > _release_numbers(other)


def _release_numbers(version: str) -> list[int]:
    release = re.split(r"[^0-9.]", version)[0]
    return [int(number) for number in release.split(".") if number]


# In a client's hook


def _seconds_to_wait(arguments: Sequence[str]) -> int:
    client, event = [*arguments, "", ""][2:4]
    prompt_events = hook_script.CLIENT_REPLIES.get(client, {}).get("prompts", "")
    if event.lower() in prompt_events.split():
        return _PROMPT_WAIT_SECONDS
    return _OTHER_WAIT_SECONDS


def _has_been_tried(folder: str) -> bool:
    return os.path.exists(folder + _FETCHING) or os.path.exists(folder + _FAILED)


def _fetch_in_background(folder: str, seconds: int) -> None:
    """One hook of many starts the fetch, which goes on after that hook has ended. Each hook waits a while for it."""
    fetching = Path(folder + _FETCHING)
    failed = Path(folder + _FAILED)
    _remove_if_older(fetching, _MAX_SECONDS)
    _remove_if_older(failed, _RETRY_SECONDS)
    if not failed.exists():
        command = _fetch_command()
        fetching.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            fetching.touch(exist_ok=False)
            nowhere = subprocess.DEVNULL
            subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
    deadline = time.monotonic() + seconds
    while fetching.exists() and time.monotonic() < deadline:
        time.sleep(0.1)
    if os.path.isdir(folder):
        return
    if failed.exists():
        raise FetchError(failed.read_text(errors="replace"))
    raise FetchError("It is being fetched, so try again in a minute.")


def _remove_if_older(path: Path, seconds: int) -> None:
    with suppress(FileNotFoundError):
        if abs(time.time() - path.stat().st_mtime) > seconds:
            path.unlink()


def _fetch_command() -> list[str]:
    """This script, on a Python that can run casan."""
    python: str | None = sys.executable
    if sys.version_info < OLDEST_PYTHON:
        names = [f"python3.{minor}" for minor in range(OLDEST_PYTHON[1], 20)]
        python = next(filter(None, map(shutil.which, names)), None)
    if not python:
        raise FetchError("It needs Python 3.11 or newer, and none is on the PATH.")
    return [python, "-IS", os.path.abspath(__file__)]


def main() -> int:
    pin = hook_script.read_pin(os.path.dirname(os.path.abspath(__file__)))
    folder = hook_script.managed_folder(pin.get("version", ""), pin["sha256"])
    try:
        fetch(pin["source"], pin["sha256"], folder, sys.executable)
    except FetchError as error:
        print(error, file=sys.stderr)
        Path(folder + _FAILED).write_text(str(error), errors="replace")
        return 3
    finally:
        Path(folder + _FETCHING).unlink(missing_ok=True)
    return 0


# The fetch


def fetch(source: str, sha256: str, folder: str, python: str) -> None:
    """Put the release in its folder, which appears only once all is there. casan 0.1.0 has no lock, so no packages."""
    os.makedirs(os.path.dirname(folder), exist_ok=True)
    if os.environ.get("CASAN_OFFLINE"):
        raise FetchError("CASAN_OFFLINE is set.")
    try:
        with tempfile.TemporaryDirectory(prefix="fetch-", dir=os.path.dirname(folder)) as scratch_name:
            scratch = Path(scratch_name)
            release = scratch / "release"
            _unpack(_download(source, scratch), release)
            if hook_script.digest(hook_script.files_in(str(release))) != sha256:
                raise FetchError("The pin's source does not give the pinned sha256.")
            if (release / LOCK).exists():
                options = ["--require-hashes", "--no-compile", "--target", "packages", "-r", str(release / LOCK)]
                _run_pip("install", options, scratch)
                _replace_folder(scratch / "packages", folder + _PACKAGES)
                lines = [hook_script.PLATFORM, python, folder + _PACKAGES]
                Path(folder + INSTALLATION).write_bytes(os.fsencode("\n".join(lines)))
            _replace_folder(release, folder)
    except FetchError:
        raise
    except Exception as error:  # Each kind of download and of archive has errors of its own.
        raise FetchError(f"The pin's source cannot be read: {error}.") from error
    Path(folder + _FAILED).unlink(missing_ok=True)


def _download(source: str, scratch: Path) -> Path:
    """An archive of the source: a wheel, or casan's source tree."""
    if re.fullmatch(r"\w[\w.-]*(\[[\w, -]*\])? *([=<>~!][\w.*+!=<>~, ]+)?", source):
        _run_pip("download", ["--dest", "wheel", "--", source], scratch)
        [wheel] = (scratch / "wheel").iterdir()
        return wheel
    url, _, fragment = source.partition("@")[2].strip().partition("#")
    archive = scratch / "archive"
    if url.startswith("git+"):
        subdirectory = parse_qs(fragment).get("subdirectory", [""])[0]
        _archive_commit(url.removeprefix("git+"), subdirectory, archive)
    elif url.startswith(("https://", "http://", "file://")):
        with urlopen(url, timeout=60) as response:
            content = response.read(_MAX_BYTES + 1)
        _require_small(len(content))
        archive.write_bytes(content)
    else:
        raise FetchError("The pin's source is not a package's name, a git URL or the URL of an archive.")
    return archive


def _archive_commit(link: str, subdirectory: str, archive: Path) -> None:
    url = link
    revision = "HEAD"
    if "@" in urlsplit(link).path:
        url, _, revision = link.rpartition("@")
    if not re.fullmatch(r"\w[\w./+-]*", revision):
        raise FetchError("The pin's source names no valid commit, tag or branch.")
    clone = str(archive.with_name("clone"))
    git = ["git", "-c", "core.autocrlf=false", "-c", "core.eol=lf", "--git-dir", clone]
    _run(["git", "init", "--quiet", "--bare", "--template=", clone], archive.parent)
    try:
        _run([*git, "fetch", "--quiet", "--depth=1", "--", url, revision], archive.parent)
        revision = "FETCH_HEAD"
    except FetchError:
        # No server gives out a commit by a short id.
        _run([*git, "fetch", "--quiet", "--tags", "--", url, "refs/heads/*:refs/heads/*"], archive.parent)
    _run([*git, "archive", "--format=tar", f"--output={archive}", f"{revision}:{subdirectory}"], archive.parent)


def _unpack(archive: Path, release: Path) -> None:
    """Copy casan's files, and nothing else, to where a wheel has them."""
    if tarfile.is_tarfile(archive):
        members = dict(_tar_members(archive))
    else:
        members = dict(_zip_members(archive))
    marker = "casan_git/__init__.py"
    roots = [name.removesuffix(marker) for name in members if name.endswith(marker)]
    if not roots:
        raise FetchError("The pin's source does not hold casan.")
    root = min(roots, key=len)
    for name, content in members.items():
        parts = name.removeprefix(root).split("/")
        if not name.startswith(root) or ".." in parts or re.search(r"[\\:]", name):
            continue
        if parts[0] in DATA_FOLDERS:
            parts = ["casan_git", "_data", *parts]
        if parts[0] == "casan_git" and "__pycache__" not in parts:
            path = release.joinpath(*parts)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def _tar_members(archive: Path) -> Iterator[tuple[str, bytes]]:
    size = 0
    with tarfile.open(archive) as tar:
        for member in tar:
            size += member.size
            _require_small(size)
            stream = tar.extractfile(member) if member.isfile() else None
            if stream is not None:
                yield member.name, stream.read()


def _zip_members(archive: Path) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(archive) as zipped:
        _require_small(sum(member.file_size for member in zipped.infolist()))
        for member in zipped.infolist():
            if not member.is_dir():
                yield member.filename, zipped.read(member)


def _require_small(size: int) -> None:
    if size > _MAX_BYTES:
        raise FetchError(f"The pin's source is larger than {_MAX_BYTES // 1_000_000} MB.")


def _run_pip(command: str, options: Sequence[str], scratch: Path) -> None:
    """Only for wheels, so that no package's code runs."""
    python = sys.executable
    try:
        _run([python, "-I", "-c", "import pip"], scratch)
    except FetchError:
        _run([python, "-I", "-m", "venv", "installer"], scratch)
        python = str(scratch / "installer" / ("Scripts" if os.name == "nt" else "bin") / "python")
    pip = [python, "-I", "-m", "pip", command, "--quiet", "--no-input", "--disable-pip-version-check"]
    _run([*pip, "--no-deps", "--only-binary", ":all:", *options], scratch)


def _run(command: Sequence[str], folder: "Path | None" = None) -> None:
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    environment.update(GIT_ALLOW_PROTOCOL="https:http:ssh:git:file", PIP_REQUIRE_VIRTUALENV="0", PIP_USER="0")
    environment["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"  # Windows would run a `git.exe` of the checkout.
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=_MAX_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise FetchError(f"{command[0]} did not finish: {type(error).__name__}.") from error
    if done.returncode:
        words = " ".join((done.stderr or done.stdout).decode(errors="replace").split())
        words = "".join(filter(str.isprintable, words))  # A server's words must not steer the terminal.
        # An index's URL may hold a password.
        raise FetchError(re.sub(r"://[^/ ]*@", "://", words)[:600])


def _replace_folder(draft: Path, folder: str) -> None:
    with suppress(FileNotFoundError):
        os.rename(folder, f"{draft}-before")
    os.rename(draft, folder)


if __name__ == "__main__":
    sys.exit(main())
