"""The one place where an error becomes a message."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from casan_git.cli.render.terminal import plain, print_json, wrapped
from casan_git.model.errors import CasanError, UsageError

_INDENT = " " * len("casan: ")


def report_error(error: CasanError, arguments: Sequence[str]) -> int:
    cause, fix = redacted(error.cause), redacted(error.fix)
    shown = cause.removeprefix("casan ") if isinstance(error, UsageError) else cause
    lines = (wrapped(plain(line), len(_INDENT), sys.stderr) for line in f"{shown}\n{fix}".strip().split("\n"))
    print("casan: " + f"\n{_INDENT}".join(lines), file=sys.stderr)
    words = [word.lower() for word in arguments]
    if {"--json", "--format=json"} & set(words) or ("--format", "json") in pairwise(words):
        # The error may be that standard output is on a full disk.
        with suppress(OSError):
            print_json({"exitCode": error.exit_code, "verdict": "ERROR", "error": cause, "fix": fix, "rules": []})
            sys.stdout.flush()
    return error.exit_code


def redacted(text: str) -> str:
    """An error may quote a config value or a remote's URL."""
    # When the catalogue itself cannot be loaded, that is the error being reported.
    with suppress(Exception):
        from casan_git.detect.redact import redact
        from casan_git.policy.catalogue import built_in

        return redact(text, built_in().scanner())
    return text
