"""Regular expressions that run in linear time on any input (RE2 syntax), compiled on first use."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from re import Pattern


@lru_cache(maxsize=4096)
def compiled(source: str) -> "Pattern[str]":
    """RE2's objects have the interface of `re`'s. Raises ValueError for an invalid expression."""
    import re2

    # A file name that is not UTF-8, or JSON's `\ud800`, holds a lone surrogate, on which RE2's wrapper would raise.
    re2._encode = lambda text: text.encode(errors="replace")
    options = re2.Options()
    options.log_errors = False
    try:
        return cast("Pattern[str]", re2.compile(source, options))
    except re2.error as error:
        reason = error.args[0]
        raise ValueError(reason.decode(errors="replace") if isinstance(reason, bytes) else reason) from error


def spans(source: str, text: str) -> Iterator[tuple[int, int]]:
    """Where an expression that names only ASCII characters, and no `?`, matches. RE2 is twice as quick with bytes."""
    return (match.span() for match in on_bytes(source).finditer(text.encode("ascii", "replace")))


def on_bytes(source: str) -> "Pattern[bytes]":
    return cast("Pattern[bytes]", compiled(source))


def escape(text: str) -> str:
    """`text` as an expression that matches only itself, in RE2 and in Hyperscan."""
    return "".join(char if char.isalnum() or not char.isascii() else f"\\x{ord(char):02x}" for char in text)
