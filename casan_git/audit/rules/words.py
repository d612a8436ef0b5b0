"""Text as words that can be compared: identifiers split, endings dropped, CJK runs as pairs of characters."""

from functools import lru_cache
from itertools import groupby, pairwise

_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum() and chr(code) != "_"}
_ENDINGS = ("ations", "ation", "ating", "ated", "ates", "ate", "ings", "ing", "ions", "ion", "ers", "er")
_SHORT_ENDINGS = ("ies", "ied", "es", "ed", "s", "e", "y")


def is_cjk(char: str) -> bool:
    """Kana, Han or Hangul."""
    return "\u3040" <= char <= "\u9fff" or "\uac00" <= char <= "\ud7a3" or "\U00020000" <= char <= "\U000323af"


def identifiers(text: str) -> list[str]:
    return text.translate(_SEPARATORS).split()


def stems(text: str) -> set[str]:
    return {part for name in set(identifiers(text)) for part in parts(name)}


@lru_cache(maxsize=20_000)
def parts(identifier: str) -> tuple[str, ...]:
    """`parseHTTPHeaders` gives pars, http and head, and also itself as one word."""
    found: list[str] = []
    for script, group in groupby(identifier, _script):
        run = "".join(group)
        if script == "cjk":
            found += map("".join, pairwise(run))
        elif script:
            found += map(_stem, {run.lower(), *_humps(run)})
    return tuple(word for word in found if len(word) > 1)


def _script(char: str) -> str:
    if char.isascii():
        return "ascii" if char.isalnum() else ""
    return "cjk" if is_cjk(char) else "other" if char.isalpha() else ""


def _humps(run: str) -> list[str]:
    if run.islower():
        return [run]
    marked = (
        f" {char}" if char.isupper() and (not before.isupper() or after.islower()) else char
        for before, char, after in zip(" " + run, run, run[1:] + " ", strict=False)
    )
    return "".join(marked).lower().split()


def _stem(word: str) -> str:
    for endings, least in ((_ENDINGS, 4), (_SHORT_ENDINGS, 3)):
        for ending in endings if word.endswith(endings) else ():
            if word.endswith(ending) and len(word) - len(ending) >= least:
                return _undoubled(word.removesuffix(ending))
    return _undoubled(word)


def _undoubled(word: str) -> str:
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word
