"""Read a package's manifest, and those of the workspaces that it belongs with."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from casan_git.detect.shell.command import make_absolute
from casan_git.detect.shell.options import matches_wildcard
from casan_git.guard.paths import expand_wildcards, is_within, to_native
from casan_git.guard.scripts.script import UnreadError, as_mapping, find_upwards, list_strings, parent_folder, read_text


class Manifest(NamedTuple):
    path: str
    name: str
    scripts: Mapping[str, Any]
    workspace_patterns: Sequence[str]

    @property
    def folder(self) -> str:
        return parent_folder(self.path)


def find_manifest(folder: str, names: Sequence[str]) -> Manifest | None:
    path = find_upwards(folder, names)
    if path is None:
        return None
    return _read_manifest(path)


def _read_manifest(path: str) -> Manifest | None:
    text = read_text(path)
    if text is None:
        return None
    fields = as_mapping(_parse_json(path, text))
    workspaces = fields.get("workspaces")
    return Manifest(
        path=path,
        name=str(fields.get("name", "")),
        scripts=as_mapping(fields.get("scripts") or fields.get("tasks")),
        workspace_patterns=list(list_strings(as_mapping(workspaces).get("packages", workspaces))),
    )


def _parse_json(path: str, text: str) -> object:
    """Returns None for a broken file, from which no manager runs a script."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        from casan_git.detect.formats import FormatError, LimitError, load_json

    try:
        # Bun and Deno allow comments and trailing commas.
        return load_json(text, comments=True)
    except LimitError as error:
        raise UnreadError(path, error.reason) from error
    except FormatError:
        return None


def list_workspaces(manifest: Manifest) -> list[Manifest]:
    """Returns the root package of the monorepo that holds this package, and then its workspaces."""
    root: Manifest | None = manifest
    while root is not None:
        patterns = root.workspace_patterns or _read_pnpm_patterns(root.folder)
        if patterns:
            return [root, *_find_members(root.folder, patterns)]
        root = find_manifest(parent_folder(root.folder), ("package.json",))
    return [manifest]


def _read_pnpm_patterns(folder: str) -> list[str]:
    """Loading a YAML parser takes longer than the rest of the call, so only the list under `packages:` is read."""
    text = read_text(f"{folder}/pnpm-workspace.yaml") or ""
    first_line, *lines = f"\n{text}".partition("\npackages:")[2].split("\n")
    entries = first_line.partition("#")[0].strip(" []").split(",")
    for line in lines:
        entry = line.partition("#")[0].strip()
        if entry and not entry.startswith("-"):
            break
        entries.append(entry.removeprefix("-"))
    return [entry.strip(" '\"") for entry in entries if entry.strip()]


def _find_members(root: str, patterns: Sequence[str]) -> list[Manifest]:
    paths = []
    for pattern in patterns:
        # `**` is taken for one or two levels.
        for levels in dict.fromkeys((pattern.replace("**", "*"), pattern.replace("**", "*/*"))):
            for path in expand_wildcards(make_absolute(f"{levels}/package.json", root), limit=None):
                if "node_modules" not in path and os.path.isfile(to_native(path)):
                    paths.append(make_absolute(path, "/"))
    manifests = map(_read_manifest, sorted(set(paths)))
    return [manifest for manifest in manifests if manifest is not None]


def select_workspaces(manifest: Manifest, filters: Sequence[str]) -> list[Manifest]:
    """A filter is a package's name or folder, and `!` excludes. pnpm's `...` for related packages is not followed."""
    root, *members = list_workspaces(manifest)
    wanted = [text for text in filters if not text.startswith("!")] or ["*"]
    excluded = [text[1:] for text in filters if text.startswith("!")]
    selected = []
    for member in members:
        is_wanted = any(_matches_filter(member, text, root.folder) for text in wanted)
        if is_wanted and not any(_matches_filter(member, text, root.folder) for text in excluded):
            selected.append(member)
    return selected


def _matches_filter(member: Manifest, text: str, root: str) -> bool:
    text = text.replace("...", "").strip("^{}")
    name_without_scope = member.name.rpartition("/")[2]
    if matches_wildcard(text, member.name) or text == name_without_scope:
        return True
    folder = make_absolute(text, root)
    return bool(text) and (is_within(member.folder, folder) or matches_wildcard(folder, member.folder))
