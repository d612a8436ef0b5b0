"""Run a pinned runtime that has passed the check of `.casan/casan-hook.py`.

That script imports this module with whichever Python started it, so the top of this file must work on Python 3.9.
"""

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, FileFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_RESTARTED = "casan-restarted"
_WORKER_CLIENT = "casan_worker_client"


class UnusableRuntimeError(ValueError):
    """This machine lacks the Python or the packages that the runtime needs. The script reports it as drift."""


class PinnedRuntime:
    """Finds the runtime's third-party packages. If they are for another Python, it restarts the process with that."""

    def __init__(self, folder: str, pin: dict[str, str], platform: str, restart: "Callable[..., None]") -> None:
        self.vendored_packages: str | None = None
        """The folder of this platform's vendored packages, which the caller has yet to check against the pin."""
        self._folder = folder
        self._pin = pin
        self._libraries: list[str] = []

        vendored_platforms = [key.removeprefix("vendored.") for key in pin if key.startswith("vendored.")]
        if platform in vendored_platforms:
            self.vendored_packages = os.path.join(folder, "third-party", platform)
            self._libraries = [self.vendored_packages]
            return
        if vendored_platforms:
            python = _find_python(vendored_platforms, platform)
        else:
            installed_platform, python, libraries = _read_installation(folder)
            if installed_platform == platform:
                _require_paths(libraries)
                self._libraries = libraries
                return
            _require_paths([python])
        if _RESTARTED in sys._xoptions:
            raise UnusableRuntimeError(f"{python} is not the Python that the runtime needs.")
        if _WORKER_CLIENT in sys.modules:
            sys.modules[_WORKER_CLIENT].restore_input()
        restart(python, "-X", _RESTARTED)

    def run(self, arguments: list[str]) -> None:
        """Does not return."""
        from casan_git.launch.start import start
        from casan_git.model.locations import WORKER_OPTION

        self._prepare_imports()
        if arguments[:1] == [WORKER_OPTION]:
            from casan_git.launch.worker import LoadedRuntime, serve

            serve(LoadedRuntime(self._folder, self._pin, self._libraries), socket_path=arguments[1])
        _resume_unfinished_call()
        script = os.path.abspath(sys.argv[0])

        def start_worker() -> None:
            if sys.platform == "linux" and arguments[:1] == ["hook"]:
                from casan_git.launch import worker_start

                worker_start.start_worker(script, self._folder, self._pin, arguments)

        sys.argv[1:] = arguments
        start(afterwards=start_worker)

    def run_despite_drift(self, arguments: list[str], reason: str) -> int:
        """In observe mode, an agent's hook still runs, and records the drift."""
        os.environ["CASAN_DRIFT"] = reason
        self._prepare_imports()
        _resume_unfinished_call()
        from casan_git.cli.main import main

        return main(arguments)

    def _prepare_imports(self) -> None:
        """From now on, no import reads bytecode from inside the runtime. Other libraries may use theirs again."""
        from casan_git.launch.source_loader import CachingSourceLoader

        def make_finder(path: str) -> FileFinder:
            if not self._contains(path):
                raise ImportError
            return FileFinder(path, (ExtensionFileLoader, EXTENSION_SUFFIXES), (CachingSourceLoader, [".py"]))

        sys.path_hooks.insert(0, make_finder)
        # The imports that led here have left ordinary finders behind.
        for path in list(sys.path_importer_cache):
            if self._contains(path):
                del sys.path_importer_cache[path]
        sys.pycache_prefix = None
        sys.path += self._libraries

    def _contains(self, path: str) -> bool:
        return (path + os.sep).startswith(self._folder + os.sep)


def _resume_unfinished_call() -> None:
    """If the script has asked a worker in vain, take over the time that has passed, and its child's notes."""
    client = sys.modules.get(_WORKER_CLIENT)
    if client is not None:
        from time import monotonic

        from casan_git.model import handover

        handover.current = handover.Run(client.notes, seconds_lost=monotonic() - client.started)


def _read_installation(folder: str) -> tuple[str, str, list[str]]:
    """The platform, the Python and the library folders of the installation that lends a managed runtime packages."""
    with open(folder + ".installation", "rb", buffering=0) as stream:
        platform, python, *libraries = os.fsdecode(stream.read()).split("\n")
    return platform, python, libraries


def _require_paths(paths: list[str]) -> None:
    if not all(map(os.path.exists, paths)):
        raise UnusableRuntimeError("The installation whose packages the runtime uses is gone.")


def _find_python(vendored_platforms: list[str], own_platform: str) -> str:
    """A Python on the PATH that fits one of the platforms, which look like `cpython-312-x86_64-linux-gnu`."""
    from shutil import which

    system = own_platform.split("-", 2)[-1]
    for platform in vendored_platforms:
        if platform.endswith(system):
            minor_version = platform.split("-")[1][1:]
            python = which(f"python3.{minor_version}")
            if python:
                return python
    raise UnusableRuntimeError(
        f"The vendored runtime is for {', '.join(vendored_platforms)}, and this Python is {own_platform}."
    )
