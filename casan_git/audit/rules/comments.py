"""E2 and E4: what the comments in new code admit, and whether there are any."""

from collections import Counter
from collections.abc import Iterator, Sequence
from os.path import splitext

from casan_git.model.change import Change, FileChange
from casan_git.model.finding import Finding
from casan_git.model.hunks import Line, split
from casan_git.policy.rule import Rule

_BLOCKS = {
    "//": (("/*", "*/"), ("{/*", "*/"), ("<!--", "-->")),
    "#": (('"""', '"""'), ("'''", "'''"), ("=begin", "=end")),
}


def undeclared_todo(change: Change, rule: Rule) -> Iterator[Finding]:
    """E2: unfinished work is marked in the code, and neither task nor message owns up to it."""
    files = [file for file in change.files if b"todo" in (text := file.hunks.lower()) or b"fixme" in text]
    stated = " ".join((change.task, *(commit.message for commit in change.commits))).lower() if files else ""
    if any(word in stated for word in rule.lists["declarations"]):
        return
    moved = Counter(note for file in files for _, note in _notes(file.removed, rule))
    for file in files:
        for number, note in _notes(file.added, rule):
            moved[note] -= 1
            if moved[note] < 0:
                yield rule.finding(file.path, f"Undeclared: {note}", line=number, content=note)


def _notes(lines: Sequence[Line], rule: Rule) -> Iterator[tuple[int, str]]:
    for number, text in lines:
        if ("todo" in text.lower() or "fixme" in text.lower()) and (match := rule.regex("note").search(text)):
            yield number, " ".join(text[match.start(match.lastindex or 0) :].split())


def few_comments(change: Change, rule: Rule) -> Iterator[Finding]:
    """E4: much code is added with next to no comments."""
    most = rule.limit("max_uncommented_lines")
    if sum(file.added_count for file in change.files) <= most:
        return
    markers = {ending: marker for marker, endings in rule.tables["markers"].items() for ending in endings.split()}
    counts = {
        file: _count(file, marker, rule)
        for file in change.files
        if file.added_count and (marker := markers.get(splitext(file.name)[1][1:].lower()))
    }
    total, comments = (sum(count[side] for count in counts.values()) for side in (0, 1))
    if total > most and comments * 100 < total * rule.limit("min_comment_percent"):
        largest = max(counts, key=counts.__getitem__)
        said = f"{total:,} lines of code are added and {comments:,} of them ({comments / total:.1%}) have a comment."
        yield rule.finding(
            largest.path, said, line=largest.added[0].number, content=" ".join(file.blob_id for file in counts)
        )


def _count(file: FileChange, marker: str, rule: Rule) -> tuple[int, int]:
    """The added lines that are not blank, and how many of them are or have a comment."""
    text = file.new_text()
    if any(mark in text[:1000].lower() for mark in rule.lists["generated_marks"]):
        return 0, 0
    added = {line.number for line in file.added if line.text.strip()}
    return len(added), sum(flag for number, flag in enumerate(_commented(text, marker), 1) if number in added)


def _commented(text: str, marker: str) -> Iterator[bool]:
    """For each line of a file, whether it is part of a comment or a docstring."""
    closer, is_comment = "", False
    for line in map(str.strip, split(text)):
        if closer:
            closer = "" if closer in line else closer
            yield is_comment
            continue
        is_comment = line.startswith(marker) or f" {marker} " in line
        for opener, end in () if line.startswith(marker) else _BLOCKS.get(marker, ()):
            if line.removeprefix("r").startswith(opener):
                closer, is_comment = "" if end in line.partition(opener)[2] else end, True
            elif opener == end and line.count(opener) % 2:
                closer, is_comment = end, False
        yield is_comment
