"""Path patterns in the style of .gitignore, matched without regard to case.

`name` and `*.ext` match at any depth, `folder/` matches everything below such a folder, a pattern with any other `/`
starts at the root, `**` crosses folders, and `!pattern` makes an exception wherever it stands in the list.
"""

from collections.abc import Iterable
from functools import cache

from casan_git.detect.regex import compiled, escape

_REMEMBERED = 20_000
_SPECIAL = frozenset("!*?[/")


class Globs:
    """Most patterns are plain names, endings or folders; those cost no regex."""

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self.patterns = tuple(patterns)
        self._known: dict[str, bool] = {}
        self._sorted = False

    def __bool__(self) -> bool:
        return bool(self.patterns)

    def match(self, path: str) -> bool:
        known = self._known.get(path)
        if known is None:
            if len(self._known) > _REMEMBERED:
                self._known.clear()
            known = self._known[path] = bool(self.patterns) and self._match(path.lower())
        return known

    def _match(self, path: str) -> bool:
        if not self._sorted:
            self._sort()
        parts = path.split("/")
        found = (
            not self._names.isdisjoint(parts)
            or not self._folders.isdisjoint(parts[:-1])
            or parts[-1].endswith(self._endings)
            or (any(map(path.__contains__, self._others)) and self._matches_other(path))
        )
        return found and not self._exceptions.match(path)

    def _matches_other(self, path: str) -> bool:
        likely = (glob for piece, group in self._others.items() if piece in path for glob in group)
        return any(_regex_matches(glob, path) for glob in likely)

    def _sort(self) -> None:
        names, folders, endings, exceptions = set(), set(), [], []
        others: dict[str, list[str]] = {}
        for glob in map(str.lower, self.patterns):
            if _SPECIAL.isdisjoint(glob):
                names.add(glob)
            elif glob[0] == "!":
                exceptions.append(glob[1:])
            elif glob[0] == "*" and _SPECIAL.isdisjoint(glob[1:]):
                endings.append(glob[1:])
            elif glob[-1] == "/" and _SPECIAL.isdisjoint(glob[:-1]):
                folders.add(glob[:-1])
            else:
                outside = "*".join(part.rpartition("]")[2] for part in glob.split("[")) if "[" in glob else glob
                pieces = outside.replace("?", "*").split("*")
                others.setdefault(max(pieces, key=len).removeprefix("./").strip("/"), []).append(glob)
        self._names, self._folders, self._endings, self._others = names, folders, tuple(endings), others
        self._exceptions = Globs(exceptions)
        self._sorted = True


@cache
def globs(patterns: tuple[str, ...]) -> Globs:
    return Globs(patterns)


def _regex_matches(glob: str, path: str) -> bool:
    return compiled(_translate(glob)).fullmatch(path.encode(errors="replace").decode()) is not None


@cache
def _translate(glob: str) -> str:
    body = glob.rstrip("/")
    parts = ["(?s)" if "/" in body else "(?s)(?:.*/)?"]
    body = body.removeprefix("./").removeprefix("/")
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    for token in compiled(r"(?s)\*\*/|\*\*|\[!?[\w.-]+\]|.").findall(body):
        is_class = token.startswith("[") and len(token) > 1
        parts.append(wildcards.get(token) or (token.replace("[!", "[^") if is_class else escape(token)))
    return "".join(parts) + ("/.*" if glob.endswith("/") else "(?:/.*)?")
