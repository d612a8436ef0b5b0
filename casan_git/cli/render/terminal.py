"""Write to a terminal or a log, where what users wrote must stay text."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

_COLOURS = {"PASS": "32", "WARN": "33", "FAIL": "1;31", "ERROR": "1;31", "SKIPPED": "2", "WAIVED": "36"}


def plain(text: str) -> str:
    """One line with control and invisible characters spelt out, and no CI runner's command in it."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() or char in "\xa0\u3000" else ascii(char)[1:-1] for char in text)
    text = text.replace("##[", "## [").replace("##vso[", "## vso[")
    return "\\" + text if text.lstrip().startswith("::") else text


def label(word: str, stream: TextIO | None = None) -> str:
    """A result such as FAIL, in colour where that is wanted."""
    wanted = (stream or sys.stdout).isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{_COLOURS[word]}m{word}\x1b[0m" if wanted and word in _COLOURS else word


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def print_table(rows: Sequence[Sequence[str]]) -> None:
    cells = [[plain(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print(
            "  ".join(label(cell) + " " * (width - len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        )


def print_json(document: object) -> None:
    import json

    print(json.dumps(document, indent=2 if sys.stdout.isatty() else None))


@contextmanager
def progress(noun: str, doing: str = "") -> Iterator[Callable[[int], None]]:
    """A running count on a terminal, and nothing anywhere else. `doing` is shown at once, for work that may wait."""
    shown, due, width = sys.stderr.isatty(), 0.0, 0

    def write(text: str) -> None:
        nonlocal width
        print(f"\r{' ' * width}\r{text}", end="", file=sys.stderr, flush=True)
        width = len(text)

    def show(done: int) -> None:
        nonlocal due
        if shown and (now := time.monotonic()) >= due:
            due = now + 0.1
            write(f"{doing}: {count(done, noun)}" if doing else count(done, noun))

    if shown and doing:
        write(f"{doing}... ")
    try:
        yield show
    finally:
        if width:
            write("")
