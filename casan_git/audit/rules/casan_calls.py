"""For G3: a hook or a CI job that called casan no longer does, or calls it differently."""

from collections import Counter
from collections.abc import Iterator, Sequence

from casan_git.model.change import FileChange
from casan_git.model.finding import Finding
from casan_git.model.paths import folder_of
from casan_git.policy.rule import Rule

PlacedCall = tuple[str, str]
"""The file or folder in which a call counts, and the call."""


def dropped_calls(files: Sequence[FileChange], rule: Rule) -> Iterator[Finding]:
    """A call to casan is gone or changed, and has not moved unchanged to another workflow of the same folder."""
    callers = list(filter(_mentions_casan, files))
    calls_after: Counter[PlacedCall] = Counter()
    for file in callers:
        if file.new:
            calls_after.update(_placed_calls(file.path, file.new_text(), rule))
    for file in callers:
        if file.old and _loses_a_call(file, file.old.path, calls_after, rule):
            line = file.added[0].number if file.added else 1
            caller = "CI gate" if rule.globs("ci").match(file.old.path) else "hook"
            message = f"casan's {caller} is removed or altered here"
            content = f"{file.old.id} {file.new and file.new.id}"
            yield rule.finding(file.old.path, message, line=line, content=content)


def _mentions_casan(file: FileChange) -> bool:
    if file.created:
        return b"casan" in file.hunks
    return "casan" in file.old_text()


def _loses_a_call(file: FileChange, old_path: str, calls_after: Counter[PlacedCall], rule: Rule) -> bool:
    old_text = file.old_text()
    was_broken = _is_structured(old_path) and _parsed_calls(old_path, old_text, rule) is None
    if not was_broken:
        calls_before = Counter(_placed_calls(old_path, old_text, rule))
        return bool(calls_before - calls_after)

    lines_before = {line.rstrip(",") for line in _calling_lines(old_text, rule)}
    if not file.new or file.renamed or _parsed_calls(file.path, file.new_text(), rule) is None:
        # Whatever runs this file may read what casan cannot, so any edit may have switched a call off.
        return bool(lines_before)
    # A repair only has to keep the lines.
    lines_after = {line.rstrip(",") for line in _calling_lines(file.new_text(), rule)}
    return not lines_before <= lines_after


def _placed_calls(path: str, text: str, rule: Rule) -> list[PlacedCall]:
    """Every file of a workflows folder runs, whatever its name. Elsewhere the name matters."""
    if path in rule.lists["plugins"]:
        # Any line of a program may decide whether its call counts.
        return [(path, text.replace("\r\n", "\n"))]
    place = path
    if folder_of(path).endswith("/workflows") and path.endswith((".yml", ".yaml")):
        place = folder_of(path)
    calls = _parsed_calls(path, text, rule)
    if calls is None:
        calls = _calling_lines(text, rule)
    return [(place, call) for call in calls]


def _is_structured(path: str) -> bool:
    return path.endswith((".json", ".yml", ".yaml"))


def _parsed_calls(path: str, text: str, rule: Rule) -> list[str] | None:
    """Returns each call with the settings that decide whether it runs and counts. None if the file cannot be parsed."""
    from casan_git.detect.formats import FormatError, load_json, load_yaml

    if not _is_structured(path):
        return None
    try:
        if path.endswith(".json"):
            return list(_calling_entries(load_json(text, comments=True), "", rule))
        calls: list[str] = []
        for document in load_yaml(text):
            if rule.globs("ci").match(path):
                calls += _calling_jobs(document, rule)
            else:
                calls += _calling_entries(document, "", rule)
        return calls
    except FormatError:
        return None


def _calling_lines(text: str, rule: Rule) -> list[str]:
    """Returns a script's lines that call casan, up to the first plain `exit`."""
    calls = []
    for line in map(str.strip, text.split("\n")):
        if line in ("exit", "exit 0"):
            break
        if not line.startswith("#") and rule.regex("call").search(line):
            calls.append(line)
    return calls


def _calling_jobs(document: object, rule: Rule) -> Iterator[str]:
    """Yields each CI job that calls casan, with its workflow's settings and without the versions of its actions."""
    if not isinstance(document, dict):
        return
    # YAML reads the key `on` as true.
    workflow_settings = [document.get(key) for key in (True, *rule.lists["workflow_keys"])]
    jobs = document.get("jobs")
    if not isinstance(jobs, dict):
        jobs = document
    for name, job in jobs.items():
        if rule.regex("call").search(repr(job)):
            yield rule.regex("action_version").sub(r"\1", repr((workflow_settings, name, job)))


def _calling_entries(node: object, context: str, rule: Rule) -> Iterator[str]:
    """Yields each entry of a hook configuration that calls casan. `context` is the keys and conditions above it."""
    if isinstance(node, str):
        if _is_call(node, rule):
            yield context + node
    elif isinstance(node, list):
        for child in node:
            yield from _calling_entries(child, context, rule)
    elif isinstance(node, dict):
        if any(_is_call(child, rule) for child in node.values()):
            yield context + repr(sorted(node.items(), key=repr))
            return
        conditions = [(key, node[key]) for key in rule.lists["deciding_keys"] if node.get(key)]
        context += repr(conditions)
        for key, child in node.items():
            yield from _calling_entries(child, f"{context}/{key}", rule)


def _is_call(node: object, rule: Rule) -> bool:
    return isinstance(node, str) and rule.regex("call").search(node) is not None
