"""Write to a terminal or a log, where what users wrote must stay text."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

_COLOURS = {"PASS": "32", "WARN": "33", "FAIL": "1;31", "ERROR": "1;31", "SKIPPED": "2", "WAIVED": "36"}
_COLOURS |= {"ALLOW": _COLOURS["PASS"], "ASK": _COLOURS["WARN"], "DENY": _COLOURS["FAIL"]}
_NARROWEST_COLUMN = 24
_WIDE = "\u2e80-\ua4cf\uf900-\ufaff"
_WORD = rf"\s*(?:`[^`]*`\S*|(?:(?<=: )|(?<=[:?]  ))(?:casan|git) .*|[{_WIDE}]|[^\s{_WIDE}]+)"


def plain(text: str) -> str:
    """One line with control and invisible characters spelt out, and no CI runner's command in it."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() or char in "\xa0\u3000" else ascii(char)[1:-1] for char in text)
    if "…" in text and not (sys.stdout.encoding or "utf").lower().startswith("utf"):
        text = text.replace("…", "...")
    text = text.replace("##[", "## [").replace("##vso[", "## vso[")
    return "\\" + text if text.lstrip().startswith("::") else text


def label(word: str, stream: TextIO | None = None) -> str:
    """A result such as FAIL, in colour where that is wanted."""
    wanted = _draws(stream or sys.stdout) and not os.environ.get("NO_COLOR")
    return f"\x1b[{_COLOURS[word]}m{word}\x1b[0m" if wanted and word in _COLOURS else word


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def cut(text: str, width: int) -> str:
    """On one line, and in at most `width` characters."""
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"


def say(text: str, indent: str = "") -> None:
    print(indent + wrapped(plain(text), len(indent)))


def wrapped(text: str, start: int, stream: TextIO | None = None) -> str:
    """A line that begins at column `start`, folded under itself to fit a terminal. A command stays whole."""
    room = _columns(stream or sys.stdout) - start
    if room >= 2 * len(text):
        return text
    import re

    lines = [""]
    for word in re.findall(_WORD, text):
        if lines[-1] and _width(lines[-1] + word) > room:
            lines.append(word.lstrip())
        else:
            lines[-1] += word
    return ("\n" + " " * start).join(map(plain, lines))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """On a terminal that is too narrow, the last columns are folded, or go under their row. Nothing is dropped."""
    cells = [[plain(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    room, aligned = _columns(sys.stdout), len(widths) - 1
    while aligned > 1 and sum(widths[:aligned]) + 2 * (aligned - 1) > room:
        aligned -= 1
    start = sum(widths[:aligned]) + 2 * aligned
    for row in cells:
        head = "".join(label(row[at]) + " " * (widths[at] + 2 - _width(row[at])) for at in range(aligned))
        rest = "  ".join(filter(None, row[aligned:]))
        if not rest or (aligned == len(row) - 1 and room - start >= min(widths[-1], _NARROWEST_COLUMN)):
            print((head + label(wrapped(rest, start))).rstrip())
        else:
            print(f"{head.rstrip()}\n    {wrapped(rest, 4)}")


def _draws(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def _columns(stream: TextIO) -> int:
    return (stream.isatty() and os.get_terminal_size(stream.fileno()).columns) or sys.maxsize


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def print_json(document: object) -> None:
    import json

    text = json.dumps(document, indent=2 if sys.stdout.isatty() else None)
    # CI runners obey these commands anywhere in a line.
    print(text.replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b"))


@contextmanager
def progress(noun: str, doing: str = "") -> Iterator[Callable[..., None]]:
    """A running count on a terminal, and nothing anywhere else. `doing` is shown at once, for work that may wait."""
    shown, due, width = _draws(sys.stderr), 0.0, 0

    def write(text: str) -> None:
        nonlocal width
        print(f"\r{' ' * width}\r{text}", end="", file=sys.stderr, flush=True)
        width = len(text)

    def show(done: int, total: int = 0) -> None:
        nonlocal due
        if shown and (now := time.monotonic()) >= due:
            due = now + 0.1
            state = f"{done:,} of {count(total, noun)}" if total else count(done, noun)
            write(f"{doing}: {state}" if doing else state)

    if shown and doing:
        write(f"{doing}... ")
    try:
        yield show
    finally:
        if width:
            write("")
