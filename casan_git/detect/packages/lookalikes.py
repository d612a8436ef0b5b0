"""Tell which popular package a name could be mistaken for."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from casan_git.detect.packages.go import without_major
from casan_git.detect.packages.values import Ecosystem, normalised

_SHORTEST = 5
"""Among shorter names, nearly every neighbour is a real package."""
_LONG = 8
_SEPARATORS = str.maketrans("-_./@", "     ")
_SAME_LOOK = str.maketrans("01i5\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0456\u0455\u03bf", "ollsaeopcyxlso", " ")
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SAME_SOUND = ("aeiouy", "ckq", "csz", "bdp", "gqj", "vw")


def _words(name: str) -> list[str]:
    return name.translate(_SEPARATORS).split()


def _look(name: str) -> str:
    """Equal for names that differ only in separators, or in characters that look alike."""
    return name.translate(_SEPARATORS).translate(_SAME_LOOK).replace("rn", "m").replace("vv", "w")


def _owner(ecosystem: Ecosystem, name: str) -> str:
    """The part of a name under which only one party can publish."""
    if ecosystem == "go":
        return "/".join(name.split("/")[: 2 if name.startswith(("github.com/", "gitlab.com/")) else 1])
    return name.partition("/")[0] if name.startswith("@") else ""


class Popular:
    """An ecosystem's popular names, real names that lie close to them, and the affixes that squatters add."""

    def __init__(self, ecosystem: Ecosystem, names: Iterable[str], neighbours: Iterable[str], affixes: Sequence[str]):
        self._ecosystem: Ecosystem = ecosystem
        self._affixes = affixes
        self.names = dict.fromkeys(normalised(ecosystem, name) for name in names)
        self._known = {*self.names, *(normalised(ecosystem, name) for name in neighbours)}
        self._owners = {_owner(ecosystem, name) for name in self._known} - {""}

    @cached_property
    def _by_look(self) -> dict[str, str]:
        return {_look(name): name for name in self.names}

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], str]:
        return {tuple(sorted(_words(name))): name for name in self.names}

    def knows(self, name: str) -> bool:
        name = normalised(self._ecosystem, name)
        return name in self._known or _owner(self._ecosystem, name) in self._owners

    def imitated_by(self, name: str) -> str:
        """The popular name, or nothing."""
        if self.knows(name) or len(name) > 214:
            return ""
        name = normalised(self._ecosystem, name)
        if self._ecosystem == "go":
            return self._imitated_module(without_major(name))
        if owner := _owner(self._ecosystem, name):
            return self._imitated_scope(owner, name.partition("/")[2])
        if len(name) >= _SHORTEST or not name.isascii():
            stems = (stem for affix in self._affixes for stem in (name.removesuffix(affix), name.removeprefix(affix)))
            affixed = next((stem for stem in stems if stem in self.names and len(stem) >= _SHORTEST), "")
            if same := self._by_look.get(_look(name)) or self._by_words.get(tuple(sorted(_words(name)))) or affixed:
                return same
        return next((near for near in _near(name, self.names) if _is_slip(name, near)), "")

    def _imitated_scope(self, scope: str, rest: str) -> str:
        for owner in sorted(self._owners):
            same = _look(scope) == _look(owner)
            if f"{owner}/{rest}" in self.names:
                same = same or _is_slip(scope, owner) or any(scope == owner + affix for affix in self._affixes)
            if same or (len(owner) > _SHORTEST and len(scope) >= len(owner) and sorted(scope) == sorted(owner)):
                return f"{owner}/{rest}"
        return ""

    def _imitated_module(self, module: str) -> str:
        """The same repository under an owner or a host that only looks the same."""
        steps = module.split("/")
        for name in self.names:
            *above, last = name.split("/")
            if steps[len(above) : len(above) + 1] == [last]:
                own, real = "/".join(steps[: len(above)]), "/".join(above)
                affixed = any(_look(own) == _look(real + affix) for affix in self._affixes)
                if affixed or _look(own) == _look(real) or _near(own, [real], 1 + (len(above[-1]) >= _LONG)):
                    return name
        return ""


def _near(name: str, names: Iterable[str], edits: int = 2) -> list[str]:
    """Most names are told from all others by their lengths and letters, which spares a slow import."""
    letters, lengths = set(name), range(len(name) - edits, len(name) + edits + 1)
    likely = [
        other
        for other in names
        if len(other) in lengths and len(letters.difference(other)) <= edits and len(set(other) - letters) <= edits
    ]
    if not likely:
        return []
    from rapidfuzz.distance import OSA

    distances = ((OSA.distance(name, other, score_cutoff=edits), other) for other in likely)
    return [other for distance, other in sorted(pair for pair in distances if pair[0] <= edits)]


def _is_slip(name: str, real: str) -> bool:
    """Whether the difference is of the kind that fingers or eyes make, and not a word of its own."""
    if len(real) >= _SHORTEST - 1 and any(name == real[: at + 1] + real[at:] for at in range(len(real))):
        return True
    if len(real) < _SHORTEST or name.rstrip("0123456789-") == real.rstrip("0123456789-") or not _near(name, [real]):
        return False
    start = _shared_start(name, real)
    end = _shared_start(name[start:][::-1], real[start:][::-1])
    wrote, meant = name[start : len(name) - end], real[start : len(real) - end]
    if len(wrote) == 2 and wrote == meant[::-1]:
        return True
    # Siblings differ in a short word: `pytest-cov` and `pytest-csv`, `msgpack-c` and `msgpack-d`.
    own_word = min((len(word) for word in set(_words(real)) - set(_words(name))), default=_SHORTEST)
    if len(wrote) > 1 or len(meant) > 1:
        return len(real) >= _LONG and own_word >= _SHORTEST and set(name) == set(real)
    if wrote and meant:
        alike = any(wrote in group and meant in group for group in _SAME_SOUND) or _adjacent(wrote, meant)
        return own_word >= 4 and (not wrote.isascii() or len(real) >= _LONG or (alike and start > 0))
    return len(real) >= _LONG or start > 0


def _shared_start(one: str, other: str) -> int:
    shorter = min(len(one), len(other))
    return next((at for at in range(shorter) if one[at] != other[at]), shorter)


def _adjacent(one: str, other: str) -> bool:
    return any(one + other in row or other + one in row for row in _KEYBOARD)
