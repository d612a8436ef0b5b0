"""Load a large YAML mapping member by member, so that its next version costs only what differs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from casan_git.detect.formats import FormatError, load_yaml
from casan_git.detect.recall import read_each

# RE2 cannot look ahead. Neither of these goes back over what it has read.
_SECTION = r"\n(?=[^\s#])"
_MEMBER = r"""\n\n(?=  [\w'"/])"""


def documents(source: str, unneeded: str) -> list[Any]:
    """As `load_yaml`, less the top-level key `unneeded`."""
    sections = re.split(_SECTION, source.replace("\r\n", "\n").replace("\r", "\n"))
    sections = [section for section in sections if not section.startswith(unneeded + ":\n")]
    # A merge key takes part in the mapping around it. A quote, bracket or alias that spans parts fails in one of them.
    if "<<" not in source:
        with suppress(FormatError):
            return _assembled(sections)
    return load_yaml("\n".join(sections))


def _assembled(sections: list[str]) -> list[Any]:
    parts = [part for section in sections for part in _parts(section)]
    roots: list[dict[str, Any]] = [{}]
    for (text, continues), (key, value) in zip(parts, read_each(_member, parts), strict=True):
        if not text:
            roots.append({})
        elif not continues:
            roots[-1][key] = dict(value) if isinstance(value, dict) else value
        elif isinstance(value, dict) and isinstance(roots[-1][key], dict):
            roots[-1][key].update(value)
        else:
            raise FormatError("it is no mapping")
    return roots


def _parts(section: str) -> Iterator[tuple[str, bool]]:
    """Texts that each give a top-level key, and whether they add to the one before. An empty one starts a document."""
    if section.rstrip() == "---":
        yield "", False
    elif opening := re.match(r"(\w+:\n)\n?(?=  \S)", section):
        for number, member in enumerate(re.split(_MEMBER, section[opening.end() :])):
            yield f"{opening[1]}{member}\n", number > 0
    elif re.match(r"\w+:\s", section):
        yield section + "\n", False
    else:
        raise FormatError("it is laid out by hand")


def _member(text: str, _: bool) -> tuple[str, Any]:
    if "&" in text and "*" in text:
        raise FormatError("the limit on aliases holds for the whole file")
    match load_yaml(text):
        case [] if not text:
            return "", None
        case [dict(root)] if len(root) == 1:
            return root.popitem()
    raise FormatError("it is no mapping")
