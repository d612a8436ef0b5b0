"""Remember what was made of a line: most lines of a file are the same in its next version."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from collections.abc import Callable

    Reader = TypeVar("Reader", bound=Callable[..., Any])

_LINES, _LONGEST = 4096, 400


def recalled(read: Reader) -> Reader:
    """For a function whose first argument is a line. Only short lines are kept, which bounds the memory."""
    remembered = lru_cache(_LINES)(read)
    return cast("Reader", lambda line, *rest: (remembered if len(line) < _LONGEST else read)(line, *rest))
