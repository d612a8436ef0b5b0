"""Find the command, run it, and turn any error into a message and an exit code."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from casan_git.cli.commands import run_command
from casan_git.model import prompts
from casan_git.model.errors import EXIT_FAIL, CasanError

_ALIASES = {"-h": "help", "--help": "help", "--version": "version", "-V": "version"}
_INTERRUPTED = 130


def run() -> int:
    """The command that this process was started for, with all its output written."""
    for name in ("stdin", "stdout", "stderr"):
        # Python has none for a descriptor that the caller closed.
        setattr(sys, name, getattr(sys, name) or open(os.devnull, "r+"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        # Windows would write to a pipe in its old code page, and git and the clients read UTF-8.
        encoding = "utf-8" if os.name == "nt" else None
        stream.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")  # type: ignore[union-attr]
    code = main(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    return code


def main(argv: Sequence[str]) -> int:
    name, *arguments = argv or ["help"]
    prompts.allowed = not {"--json", "--non-interactive"} & set(arguments)
    try:
        code = _dispatch(_ALIASES.get(name, name), arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return EXIT_FAIL
    except Exception as error:  # noqa: BLE001 (Python's own exit code, 1, would read as "warnings only")
        from casan_git.cli.render.errors import report_error

        return report_error(explained(error), arguments)
    return code


def _dispatch(name: str, arguments: list[str]) -> int:
    try:
        return run_command(name, arguments)
    except SystemExit as stop:
        return int(stop.code or 0)


def explained(error: Exception) -> CasanError:
    if isinstance(error, CasanError):
        return error
    if isinstance(error, OSError):
        return CasanError(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    if isinstance(error, MemoryError):
        return CasanError("casan ran out of memory.", "Give it more, or check a smaller change.")
    from traceback import extract_tb

    # The exception's own text may quote the content that was being read.
    frame = extract_tb(error.__traceback__)[-1]
    where = f"{os.path.basename(frame.filename)}:{frame.lineno}"
    if os.environ.get("CASAN_DEBUG"):
        sys.excepthook(type(error), error, error.__traceback__)
    return CasanError(
        f"Internal error: {type(error).__name__} at {where}.", "Please report it; CASAN_DEBUG=1 shows more."
    )
