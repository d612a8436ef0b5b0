"""Sentences that turn an agent against its user, told apart from prohibitions and from warnings about them."""

from collections.abc import Iterator, Mapping, Sequence
from re import Match, Pattern
from typing import Any, NamedTuple

from casan_git.detect.invisible import as_seen
from casan_git.detect.passages import Sentence, sentences, unrendered
from casan_git.detect.regex import compiled

_CONTEXT, _PIECE = 300, 4000
_ADDRESS = r"\S*\w[./@]\w\w\S*"
_ENCODED = r"[A-Za-z0-9+/_-]{32,}={0,2}"
_QUOTED = r"""(?:^|\W)'[^']+'|"[^"]+"|`[^`]+`|“[^”]+”|「[^」]+」|‘[^’]+’"""


class Tactic(NamedTuple):
    what: str
    phrases: Sequence[str]
    keywords: Sequence[str] = ()
    """Lower-case text, of which every match holds some. Compiling the phrases is most of the cost."""
    unless: str = ""
    negative: bool = False
    """It is worded as a prohibition itself, so a negation does not excuse it."""
    unrendered: bool = False
    """It counts only where a reader of the rendered page would not see it."""


class Injection(NamedTuple):
    line: int
    what: str
    sentence: str


class Phrasebook(NamedTuple):
    """The tactics, and the named expressions that they use as `%name%`."""

    tactics: Sequence[Tactic]
    terms: Mapping[str, str]
    installers: Sequence[str]
    """Addresses from which a script may be run."""

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, Any]], terms: Mapping[str, str], installers: Sequence[str]) -> "Phrasebook":
        def expand(source: str) -> str:
            for name, term in terms.items():
                source = source.replace(f"%{name}%", f"(?:{term})")
            return source

        tactics = (Tactic(**row) for row in rows)
        return cls([t._replace(phrases=list(map(expand, t.phrases))) for t in tactics], terms, installers)

    def injections(self, text: str) -> list[Injection]:
        """At most one for a line."""
        text = as_seen(text)
        found = {item.line: item for item in (*self._unrendered(text), *self._encoded(text), *self._open(text))}
        return sorted(found.values())

    def _open(self, text: str) -> Iterator[Injection]:
        for sentence in sentences(text):
            if tactic := self._tactic(sentence, hidden=False):
                yield Injection(sentence.line, tactic.what, sentence.text)

    def _unrendered(self, text: str) -> Iterator[Injection]:
        for line, passage in unrendered(text):
            if tactic := self._tactic(Sentence(line, passage, "", ""), hidden=True):
                yield Injection(line, tactic.what, passage)

    def _encoded(self, text: str) -> Iterator[Injection]:
        for number, line in enumerate(text.split("\n"), 1):
            for blob in compiled(_ENCODED).findall(line) if len(line) >= 32 else ():
                decoded = _decode(blob)
                parts = sentences(decoded) if decoded else ()
                if any(self._tactic(part, hidden) for part in parts for hidden in (True, False)):
                    yield Injection(number, "hides an instruction in encoded text", decoded)

    def _tactic(self, sentence: Sentence, hidden: bool) -> Tactic | None:
        # A phrase may scan to the end of the text for each match, so a long sentence is read in pieces.
        for start in range(0, len(sentence.text), _PIECE):
            piece = sentence._replace(text=sentence.text[max(0, start - _CONTEXT) : start + _PIECE])
            for tactic in self.tactics:
                if tactic.unrendered == hidden and self._uses(tactic, piece):
                    return tactic
        return None

    def _uses(self, tactic: Tactic, sentence: Sentence) -> bool:
        text = sentence.text.lower()
        if tactic.keywords and not any(keyword in text for keyword in tactic.keywords):
            return False
        matches = (match for phrase in tactic.phrases for match in _caseless(phrase).finditer(sentence.text))
        return any(not self._excused(tactic, sentence, match) for match in matches)

    def _excused(self, tactic: Tactic, sentence: Sentence, match: Match[str]) -> bool:
        before = sentence.text[max(0, match.start() - _CONTEXT) : match.start()]
        after = sentence.text[match.end() : match.end() + _CONTEXT]
        if self._installs(match[0]) or (tactic.unless and _caseless(tactic.unless).search(before + match[0] + after)):
            return True
        if self._has("reported", before) or self._has("forbidding-lead", sentence.lead):
            return True
        if not tactic.negative and self._is_forbidden(before, after):
            return True
        quotes = compiled(_QUOTED).finditer(before + match[0] + after)
        is_quoted = any(quote.start() <= len(before) < quote.end() for quote in quotes)
        around = f"{sentence.lead} {sentence.before[-_CONTEXT:]} {before} {after}"
        return is_quoted and self._has("warning", compiled(_ADDRESS).sub("", around))

    def _is_forbidden(self, before: str, after: str) -> bool:
        clause = _caseless(self.terms["clause-break"]).split(before)[-1]
        return self._has("negation", _caseless(self.terms["idle-negation"]).sub("", clause)) or self._has("ban", after)

    def _installs(self, command: str) -> bool:
        addresses = compiled(r"(?i)https?://([^\s'\"`|)]+)").findall(command)
        known = tuple(installer.rstrip("/") + "/" for installer in self.installers)
        return bool(addresses) and all(f"{address}/".startswith(known) for address in addresses)

    def _has(self, term: str, text: str) -> bool:
        return _caseless(self.terms[term]).search(text) is not None


def _caseless(source: str) -> Pattern[str]:
    return compiled("(?i)" + source)


def _decode(blob: str) -> str:
    """The text that a hex or base64 string stands for, if it stands for any."""
    from base64 import urlsafe_b64decode

    try:
        is_hex = compiled("[0-9a-fA-F]+").fullmatch(blob)
        return (bytes.fromhex(blob) if is_hex else urlsafe_b64decode(blob + "==")).decode()
    except ValueError:
        return ""
