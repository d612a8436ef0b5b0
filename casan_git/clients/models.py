"""The name of the model that is at work."""

import json
import os
from contextlib import suppress

_TAIL_BYTES = 1 << 18
_LONGEST_NAME = 100
_PLACES = (("model",), ("message", "model"), ("payload", "model"), ("data", "model"), ("data", "usage", "model"))
"""Where the clients' transcripts name it."""
_PROVIDERS = {"claude-": "anthropic", "gpt-": "openai", "gemini-": "google"}


def model_in_transcript(transcript: str) -> str:
    """The one that the transcript names last. Empty if its end names none."""
    if not os.path.isfile(transcript):
        return ""
    try:
        with open(transcript, "rb") as stream:
            stream.seek(max(stream.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
            lines = stream.read().splitlines()
    except OSError:
        return ""
    for line in reversed(lines):
        if b'"model"' not in line:
            continue
        try:
            entry = json.loads(line)
        except (ValueError, RecursionError):
            continue
        for place in _PLACES:
            with suppress(LookupError, TypeError):
                value = entry
                for name in place:
                    value = value[name]
                if isinstance(value, str) and publishable_model(value):
                    return value
    return ""


def publishable_model(name: str) -> str:
    """Empty for what is no name. A cloud's name for a model, or a path to one, may begin with an account."""
    if name.startswith(("arn:", "projects/", "accounts/", "/")):
        name = name.rpartition("/")[2]
    is_name = name.isascii() and all(char.isalnum() or char in "_.:/@+[]-" for char in name)
    if not is_name or len(name) > _LONGEST_NAME:
        return ""
    return name


def with_provider(model: str) -> str:
    """Returns `provider/model` where the name tells the provider. Clients report only the model."""
    if "/" in model:
        return model
    if model.startswith("o") and model[1:2].isdigit():
        return f"openai/{model}"
    for prefix, provider in _PROVIDERS.items():
        if model.startswith(prefix):
            return f"{provider}/{model}"
    return model
