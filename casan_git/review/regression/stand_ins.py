"""Put a slot in the place of each secret, which a replay fills with a made-up secret of the same kind."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, product

from casan_git.audit.samples import ALPHABETS, fill
from casan_git.detect.patterns import Scanner
from casan_git.detect.secret_values import Grade, looks_random
from casan_git.detect.secrets import Secret, secrets_in
from casan_git.model.errors import CasanError

_NARROW_FIRST = ("digits", "hex", "base32", "upper", "lower", "alnum")
_MAX_PREFIX, _DRAWS = 16, 3
_MAX_SECRETS = 200
_MAX_NAMES = 150
_NEARBY = 300
_LOGIN_URL, _PEM = "postgres://user:{}@db.example.com/app", "-----{} PRIVATE KEY-----"
_WORD = re.compile(r"(?:AKIA)?<<\w+:(?:[^<>]|<<[^<>]*>>)*>>|\\[nr]|([^\W_]+)")


class StandIns:
    """One secret gets one stand-in throughout a case, so that a line that was left alone still is."""

    def __init__(self, scanner: Scanner, texts: Iterable[str]) -> None:
        self._scanner = scanner
        self._tags = count(1)
        self._known: dict[str, str] = {}
        self._echoes: dict[str, str] = {}
        for text in texts:
            for secret in self._secrets(text):
                written = text[secret.start : secret.end]
                if len(self._known) > _MAX_SECRETS:
                    raise CasanError(f"The change holds more than {_MAX_SECRETS} secrets.", "Save a smaller one.")
                if written not in self._known:
                    self._known[written] = self._stand_in(text, secret)
                if secret.grade >= Grade.CHOSEN:
                    self._echoes |= dict.fromkeys(filter(None, (written, secret.value)), self._known[written])

    def template(self, text: str) -> str:
        """`text` is one of those given at the start."""
        pieces: list[str] = []
        done = 0
        for secret in self._secrets(text):
            pieces += (self._without_echoes(text[done : secret.start]), self._known[text[secret.start : secret.end]])
            done = secret.end
        return "".join([*pieces, self._without_echoes(text[done:])])

    def _without_echoes(self, text: str) -> str:
        for value in sorted(self._echoes, key=len, reverse=True):
            text = text.replace(value, self._echoes[value])
        return text

    def _secrets(self, text: str) -> list[Secret]:
        """In order, with those that overlap joined."""
        joined: list[Secret] = []
        for secret in sorted(secrets_in(text, self._scanner), key=lambda one: (one.start, -one.end, -one.grade)):
            if joined and secret.start < joined[-1].end:
                surest = max(joined[-1], secret, key=lambda one: one.grade)
                joined[-1] = surest._replace(start=joined[-1].start, end=max(joined[-1].end, secret.end))
            else:
                joined.append(secret)
        return joined

    def _stand_in(self, text: str, secret: Secret) -> str:
        """The first candidate that is taken for the same kind of secret, else the first that is as sure a one."""
        before, after = text[max(0, secret.start - _NEARBY) : secret.start], text[secret.end : secret.end + _NEARBY]
        fallback = ""
        for candidate in self._candidates(text[secret.start : secret.end], secret):
            found = secrets_in(before + (filled := fill(candidate)) + after, self._scanner)
            own = [one for one in found if one.start < len(before) + len(filled) and one.end > len(before)]
            if max((one.grade for one in own), default=Grade.NONE) == secret.grade:
                if any(one.label == secret.label for one in own):
                    return candidate
                fallback = fallback or candidate
        return fallback or "…"

    def _candidates(self, written: str, secret: Secret) -> Iterator[str]:
        tag = next(self._tags)
        if secret.grade >= Grade.KEY or looks_random(written):
            # The shortest start that still gives the kind away is the provider's public prefix.
            for size, draw in product(range(min(_MAX_PREFIX, len(written) // 3) + 1), range(_DRAWS)):
                yield written[:size] + _shape(written[size:], f"{tag}.{draw}")
        yield from ("changeme", "secret", "hunter22", f"<<password:14#{tag}>>", f"<<alnum:40#{tag}>>")
        key = f"AKIA<<base32:16#{tag}>>"
        yield from ('<<jwt:{"sub":"casan"}>>', key)
        # What is encoded may hold more than the secret that was recognised in it, so none of it is kept.
        passwords = (f"<<alnum:20#{tag}>>", f"<<password:14#{tag}>>")
        logins = (form.format(password) for form in ("user:{}", _LOGIN_URL) for password in passwords)
        pem = "\n".join((_PEM.format("BEGIN"), *(f"<<base64:64#{tag}.{line}>>" for line in "12"), _PEM.format("END")))
        yield from (f"<<encoded:{text}>>" for text in (*logins, f"key: {key}", pem))


def scrambled(templates: Sequence[str], result: Callable[[Sequence[str]], object]) -> Sequence[str]:
    """A credential file may hold secrets that nothing recognises, so only words that `result` depends on stay."""
    words = dict.fromkeys(word for text in templates for word in _WORD.findall(text) if word)
    shapes = {word: _shape(word, f"w{number}") for number, word in enumerate(words)}

    def keeping(kept: set[str]) -> list[str]:
        return [_WORD.sub(lambda m: m[0] if not m[1] or m[1] in kept else shapes[m[1]], text) for text in templates]

    names = [word for word in words if (word.isalpha() and len(word) <= 24) or len(word) <= 6][:_MAX_NAMES]
    kept, wanted = set(names), result(keeping(set(names)))
    for name in names:
        if result(keeping(kept - {name})) == wanted:
            kept.remove(name)
    return keeping(kept)


def _shape(text: str, tag: str) -> str:
    """Its lengths, alphabets and punctuation."""
    places = count()

    def slot(run: re.Match[str]) -> str:
        alphabet = next((name for name in _NARROW_FIRST if set(run[0]) <= set(ALPHABETS[name])), "alnum")
        return run[1] or f"<<{alphabet}:{len(run[0])}#{tag}.{next(places)}>>"

    return re.sub(r"(\\[nr])|[^\W_](?:[^\W_]|[+/]){0,999}", slot, text)
