"""argparse's complaints, reworded to say what was probably meant."""

import re
from argparse import ArgumentParser
from difflib import get_close_matches

from casan_git.model.errors import UsageError

_TYPES = {"int": "a whole number", "positive": "a whole number from 1 to 999999999", "date": "a date like 2026-01-31"}


def reworded(error: UsageError, parser: ArgumentParser) -> UsageError:
    cause = re.sub(
        r"invalid (\w+) value: (.*)", lambda found: f"{found[2]} is not {_TYPES.get(found[1], 'valid')}", error.cause
    )
    close = []
    if unknown := re.search(r"unrecognized arguments:.*? (--[\w-]+)", cause):
        close = get_close_matches(unknown[1], parser._option_string_actions, n=1, cutoff=0.7)
    elif stray := re.search(r"unrecognized arguments: (\S+\.\.\S+)$", cause):
        close = [f"--diff {stray[1]}"] if "--diff" in parser._option_string_actions else []
    elif refused := re.search(r"invalid choice: '(.*)' \(choose from (.*)\)", cause):
        close = get_close_matches(refused[1], re.findall(r"[\w-]+", refused[2]), n=1)
    return UsageError(cause, "".join(f"Did you mean `{word}`? " for word in close) + error.fix)
