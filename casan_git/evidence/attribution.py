"""The part of a verdict that says who made a commit and its lines. It holds numbers, and no path or text.

A file is named by its place in the listing that is the verdict's subject.
"""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from casan_git.git import changes
from casan_git.git.changes import CommitRef
from casan_git.git.repo import Repo, split_nul
from casan_git.model.makers import PERSON, UNKNOWN, Attribution, KeptRange, LineRange, Maker

if TYPE_CHECKING:
    from casan_git.evidence.lookup import Evidence
    from casan_git.evidence.records import Statement

ATTRIBUTION = "attribution"
"""The field of a verdict's predicate."""
_NAME = r"[\w.:/@+\[\]-]{0,100}"
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError)

Fields = Mapping[str, Any]


def paths_in_listing(listing: bytes) -> list[str]:
    return split_nul(listing)[1::2]


def attribution_to_fields(attribution: Attribution, paths: Sequence[str]) -> Fields:
    places = {path: place for place, path in enumerate(paths)}
    numbers = {attribution.maker: 0}
    fields: dict[str, object] = {"commit": 0}
    if attribution.all_lines:
        fields["allLines"] = numbers.setdefault(attribution.all_lines, len(numbers))
    ranges = []
    for path, file_ranges in attribution.files.items():
        for lines in file_ranges:
            if path in places:
                ranges.append([places[path], lines.first, lines.last, numbers.setdefault(lines.maker, len(numbers))])
    kept = []
    for path, kept_ranges in attribution.kept.items():
        for run in kept_ranges:
            if path in places and run.old_path in places:
                kept.append([places[path], run.first, run.last, places[run.old_path], run.old_first, run.old_last])
    if ranges:
        fields["ranges"] = ranges
    if kept:
        fields["kept"] = kept
    fields["makers"] = [{name: value for name, value in maker._asdict().items() if value} for maker in numbers]
    return fields


def attribution_from_fields(fields: Fields, paths: Sequence[str]) -> Attribution | None:
    """Returns None if the fields make no sense."""
    try:
        makers = [_read_maker(stored) for stored in fields["makers"]]
        all_lines = makers[fields["allLines"]] if "allLines" in fields else None
        attribution = Attribution(makers[fields["commit"]], all_lines)
        files: dict[str, list[LineRange]] = {}
        for place, first, last, number in fields.get("ranges", ()):
            files.setdefault(paths[place], []).append(LineRange(int(first), int(last), makers[number]))
        kept: dict[str, list[KeptRange]] = {}
        for place, first, last, old_place, old_first, old_last in fields.get("kept", ()):
            run = KeptRange(int(first), int(last), paths[old_place], int(old_first), int(old_last))
            kept.setdefault(paths[place], []).append(run)
    except (*_MALFORMED, OverflowError):
        return None
    return attribution._replace(files=files, kept=kept)


def _read_maker(stored: Fields) -> Maker:
    if stored["by"] == "person":
        return PERSON
    if stored["by"] != "agent":
        return UNKNOWN
    names = [stored.get(name, "") for name in ("client", "model", "turn")]
    if not all(re.fullmatch(_NAME, name) for name in names):
        raise ValueError(names)
    return Maker("agent", *names)


def attributing_verdict(evidence: "Evidence") -> "Statement | None":
    """The newest trusted verdict that tells who made the commit. None that says "an agent" is ever overruled."""
    if evidence.problems:
        return None
    statements: list[Statement] = [verified.record.statement for verified in reversed(evidence.trusted_verdicts)]
    statements = [statement for statement in statements if isinstance(statement.predicate.get(ATTRIBUTION), dict)]
    for statement in statements:
        if maker_in(statement).by == "agent":
            return statement
    return statements[0] if statements else None


def maker_in(verdict: "Statement | None") -> Maker:
    """Of the commit as a whole."""
    if verdict is None:
        return UNKNOWN
    try:
        fields = verdict.predicate[ATTRIBUTION]
        return _read_maker(fields["makers"][fields["commit"]])
    except _MALFORMED:
        return UNKNOWN


def turns_in(verdict: "Statement | None") -> tuple[str, ...]:
    """The turns whose work the commit holds, whether or not its message names them."""
    if verdict is None:
        return ()
    from casan_git.evidence.traces import referenced_turns

    return tuple(reference.id for reference in referenced_turns(verdict))


def recorded_attribution(repo: Repo, commit: CommitRef, evidence: "Evidence") -> Attribution | None:
    verdict = attributing_verdict(evidence)
    if verdict is None:
        return None
    fields = verdict.predicate[ATTRIBUTION]
    paths = []
    if ("ranges" in fields or "kept" in fields) and commit.id not in repo.shallow_commits():
        paths = paths_in_listing(changes.raw_diffs(repo, [commit])[0])
    attribution = attribution_from_fields(fields, paths)
    if attribution is None or attribution.maker.by != "agent":
        return attribution
    return attribution._replace(turns=turns_in(verdict))
