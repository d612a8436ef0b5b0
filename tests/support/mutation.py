"""Seeded damage to input that was valid. `CASAN_FUZZ=N` makes a run N times as long. `-s` shows the counts."""

import copy
import random
import re
import time
import traceback

from tests.conftest import OUTSIDE

_SCALE = int(OUTSIDE.get("CASAN_FUZZ", "1"))
_HANG_SECONDS = 10
ODD = (
    *(None, True, False, 0, -1, 1.5, 10**30, float("inf"), float("nan")),
    *("", " ", "x", "\0", "a\0b", "\ud800", "\n", "--help", "../..", "/", "\x1b[2J", "é" * 5000, "0" * 40, "{"),
    *([], [None], [[]], [1], [{}], ["\0"], ["\ud800"], {}, {"": None}, {"a": {"b": []}}),
)
_PIECES = (*(bytes([byte]) for byte in b"\0\n\r\t \"'`\\/(){}[]<>|&;$#*=:-+@\xff\x1b"), b"9" * 30, b"9" * 5000)


def fuzz(attempt, rounds):
    """Call `attempt` with one generator of random numbers for each seed. Fails with a seed for each kind of failure."""
    failures = {}
    for seed in range(rounds * _SCALE):
        started = time.process_time()
        try:
            attempt(random.Random(seed))
            assert time.process_time() - started < _HANG_SECONDS
        except Exception as error:  # noqa: BLE001
            place = traceback.extract_tb(error.__traceback__)[-1]
            cause = re.search(r"Internal error: .*?:\d+", str(error))
            failures.setdefault(cause[0] if cause else place[:2], f"seed {seed}, {place[:2]}: {ascii(error)[-500:]}")
    print(f"\nfuzzed inputs: {rounds * _SCALE} ({attempt.__qualname__.partition('.')[0]})")
    assert not failures, "\n\n".join(failures.values())


def damaged(data, rng, pieces=()):
    for _ in range(rng.randint(1, 3)):
        start, other = rng.randint(0, len(data)), rng.randint(0, len(data))
        end = start + rng.choice((0, 0, 1, 1, 5, 40, len(data) * (rng.random() < 0.2)))
        piece = rng.choice((b"", rng.choice(_PIECES), rng.choice(pieces or _PIECES), data[other : other + 60]))
        data = data[:start] + piece + data[end:]
    return data


def reshaped(document, rng):
    """With one value, at any depth, removed or replaced."""
    document = copy.deepcopy(document)
    holder, key = document, rng.choice(list(document))
    while isinstance(inner := holder[key], dict | list) and inner and rng.random() < 0.6:
        holder, key = inner, rng.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))
    if rng.random() < 0.15:
        del holder[key]
    else:
        holder[key] = rng.choice(ODD)
    return document


def assert_handled(ran):
    assert "Internal error" not in ran.text and "Traceback" not in ran.text, ran.text
    assert "\x1b" not in ran.text
