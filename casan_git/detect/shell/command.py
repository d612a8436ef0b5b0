"""A simple command as it would run.

What cannot be known beforehand stands in the text as a hole: `⟦NAME⟧` for a variable, `⟦3⟧` for the output of the
fourth command. Holes travel through variables, pipes and nested shells, so they show where a value came from.
"""

import posixpath
from typing import NamedTuple

OPEN, CLOSE = "⟦", "⟧"
ELSEWHERE = "⟦elsewhere⟧"
"""The working folder of a command that runs on another machine or in a container."""

_ENDINGS = (".exe", ".cmd", ".bat", ".com")
_VERSIONED = ("python", "pip", "pypy", "php", "ruby", "perl", "node", "lua", "pytest")


class Streams(NamedTuple):
    stdin: str = ""
    inputs: tuple[str, ...] = ()
    outputs: tuple[tuple[str, bool], ...] = ()
    """Each file that standard output goes to, and whether it is appended to."""
    logs: tuple[str, ...] = ()
    """Files that other descriptors go to."""
    captured: bool = False
    """A pipe or a substitution takes the output."""


class Command(NamedTuple):
    program: str
    """In lower case, without folder, version or `.exe`."""
    words: tuple[str, ...]
    cwd: str
    streams: Streams
    env: tuple[str, ...] = ()
    """`NAME=value`, as set in this command line."""
    output: str = ""
    code: str = ""
    """The program text that it runs."""
    script: str = ""
    """The file that it runs."""
    via: tuple[str, ...] = ()
    """What starts it, such as `("uv", "run")`."""
    wraps: bool = False
    """It only starts the command that follows."""
    implied: bool = False
    """It stands for what an interpreter's code does."""


def hole(name: object) -> str:
    return f"{OPEN}{name}{CLOSE}"


def holes(text: str) -> list[str]:
    return [piece.partition(CLOSE)[0] for piece in text.split(OPEN)[1:]]


def as_template(text: str) -> str:
    """With each hole as `${NAME}`, which the audit's rules know for a reference."""
    return text.replace(OPEN, "${").replace(CLOSE, "}")


def program_name(word: str) -> str:
    """`.venv/bin/python3.12` and `Python.exe` are both python."""
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    name = name[:-4] if name.endswith(_ENDINGS) else name.partition("@")[0] or name
    bare = name.rstrip("0123456789.-")
    return bare if bare in _VERSIONED else name


def located(path: str, cwd: str) -> str:
    """An absolute path with forward slashes, or one that starts with a hole."""
    path = path.replace("\\", "/")
    if path[1:2] == ":" and path[2:3] in ("", "/") and path[0].isalpha():
        path = f"/{path[0].lower()}:{path[2:]}"
    whole = path if path.startswith(("/", OPEN)) else f"{cwd}/{path}"
    if whole.startswith(OPEN):
        start, slash, rest = whole.partition("/")
        return start + slash + (posixpath.normpath(rest) if rest else "")
    return posixpath.normpath("/" + whole.lstrip("/"))
