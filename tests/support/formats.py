"""The schemas in `docs/schemas/`."""

import json

from jsonschema import Draft202012Validator

from casan_git.evidence.records import _REQUIRED
from tests.support.scratch import ROOT, Scratch

KINDS = set(_REQUIRED)


def schema(name):
    return json.loads((ROOT / f"docs/schemas/{name}.schema.json").read_text())


def faults(name, document, definition=""):
    whole = schema(name)
    chosen = {"$defs": whole["$defs"], "$ref": f"#/$defs/{definition}"} if definition else whole
    return [f"{error.json_path}: {error.message[:200]}" for error in Draft202012Validator(chosen).iter_errors(document)]


def unbundled(folder, name="v1"):
    """A repository that format 1 was first written to. It was made once, and is never made again."""
    repo = Scratch.create(folder)
    repo.git("fetch", "-q", "--update-head-ok", ROOT / f"tests/formats/{name}.bundle", "refs/*:refs/*")
    repo.git("checkout", "-qf", "topic")
    return repo
