"""Recognise the files in which tools keep credentials, by name and by structure, and find the credentials in them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

from casan_git.detect.globs import Globs
from casan_git.detect.regex import compiled, escape, on_bytes

_WORTH_ONE_PASS = 50_000
_COPY_ENDINGS = (".bak", ".backup", ".old", ".orig", ".save", ".copy", ".symlink", " copy", "~", ".", " ")


class Format(NamedTuple):
    """One kind of file. The fields are described above the table in the A1 rule file."""

    what: str
    kind: Literal["store", "key", "personal", "shared"] = "personal"
    names: Sequence[str] = ()
    signs: Sequence[str] = ()
    requires: str = ""
    unless: str = ""
    within: str = ""
    finds: Sequence[str] = ("setting",)
    keys: str = "%credential%"
    encoded: bool = False
    doubtful: bool = False


class Credential(NamedTuple):
    format: Format
    line: int = 1
    key: str = ""
    value: str = ""
    """Empty if the file as a whole is the credential."""
    weak: bool = False


class CredentialFiles:
    """A table of formats, with the named expressions that they use."""

    def __init__(self, rows: Sequence[Mapping[str, Any]], regexes: Mapping[str, str]) -> None:
        self.formats = [Format(**row) for row in rows]
        self._regexes = regexes
        self._any_name = _Names([name for form in self.formats for name in form.names if not name.startswith("!")])
        self._signs = [(sign.encode(), form) for form in self.formats for sign in form.signs]
        self.named = lru_cache(maxsize=20_000)(self._named)

    def _named(self, path: str) -> list[Format]:
        """The formats that go by this path."""
        path = plain_path(path)
        if not self._any_name.match(path):
            return []
        return [form for form, names in zip(self.formats, self._names, strict=True) if names.match(path)]

    @cached_property
    def _names(self) -> list["_Names"]:
        return [_Names(form.names) for form in self.formats]

    def signed(self, data: bytes) -> list[Format]:
        """The formats of which this content, or piece of content, shows a sign."""
        if len(data) > _WORTH_ONE_PASS and not on_bytes(self._any_sign).search(data):
            return []
        return [form for sign, form in self._signs if sign in data]

    @cached_property
    def _any_sign(self) -> str:
        return "|".join(escape(sign) for form in self.formats for sign in form.signs)

    def credentials(self, formats: Sequence[Format], text: str | None) -> list[Credential]:
        """What the first of the formats to find anything finds. Binary content is None."""
        if text is None:
            return [Credential(form, weak=form.doubtful) for form in formats if form.kind == "store"][:1]
        if not text.strip() or self._has("encrypted-file", text):
            return []
        text = text.replace("\r\n", "\n")
        for form in formats:
            if compiled(form.requires).search(text) and not (form.unless and compiled(form.unless).search(text)):
                found = [Credential(form)] if form.kind == "store" else list(self._literals(form, text))
                if found:
                    return found
        return []

    def _literals(self, form: Format, text: str) -> Iterator[Credential]:
        from casan_git.detect.placeholders import is_placeholder

        line, offset = 1, 0
        for start, key, written in sorted(set(self._settings(form, text))):
            line, offset = line + text.count("\n", offset, start), start
            value = written.strip().strip("\"'")
            meant = _decoded(value) if form.encoded else value
            if not (self._has("no-credential", written) or self._has("idle-key", key) or is_placeholder(meant)):
                weak = form.kind == "shared" and self._has("development-value", meant)
                yield Credential(form, line, key, value, weak)

    def _settings(self, form: Format, text: str) -> Iterator[tuple[int, str, str]]:
        """The offset, key and value of each match outside a comment."""
        text = compiled(self._regexes["comment"]).sub(lambda match: " " * len(match[0]), text)
        keys = f"(?P<key>{form.keys})".replace("%credential%", self._regexes["credential-key"])
        parts = [(m.start(), m[0]) for m in compiled(form.within).finditer(text)] if form.within else [(0, text)]
        for finder in form.finds:
            source = self._regexes.get(finder, finder).replace("%key%", keys).replace("%value%", self._regexes["value"])
            for start, part in parts:
                for match in compiled("(?im)" + source).finditer(part):
                    groups = match.groupdict()
                    yield start + match.start(match.re.groupindex["value"]), groups.get("key") or "", groups["value"]

    def _has(self, name: str, text: str) -> bool:
        return compiled(self._regexes[name]).search(text) is not None


class _Names:
    """Globs in which a pattern without a slash is for the file's own name: a folder called `.env` is not that file."""

    def __init__(self, patterns: Sequence[str]) -> None:
        exceptions = (pattern for pattern in patterns if pattern.startswith("!"))
        self._names = Globs(pattern for pattern in patterns if "/" not in pattern)
        self._paths = Globs([*("**/" + pattern for pattern in patterns if "/" in pattern), *exceptions])

    def match(self, path: str) -> bool:
        return self._names.match(path.rpartition("/")[2]) or self._paths.match(path)


def plain_path(path: str) -> str:
    """The path as a reader takes it, without lookalike letters or the ending of a backup copy."""
    if not path.isascii():
        from casan_git.detect.invisible import as_seen

        path = as_seen(path.lower())
    path = path.lower()
    while path.endswith(_COPY_ENDINGS):
        path = next(path.removesuffix(ending) for ending in _COPY_ENDINGS if path.endswith(ending))
    return path


def _decoded(value: str) -> str:
    """The text behind a base64 value, or else the value. Of `user:password`, the password."""
    from casan_git.detect.secret_values import unwrapped

    return text.strip().split(":", 1)[-1] if (text := unwrapped(value)) else value
