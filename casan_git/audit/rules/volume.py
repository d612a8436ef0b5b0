"""A11 and A17: a change is small enough to be reviewed."""

from collections.abc import Iterator, Sequence
from io import BytesIO

from casan_git.model.change import Change, FileChange
from casan_git.model.finding import Finding
from casan_git.policy.rule import Rule

_LINE_WIDTH = 200


def excess(change: Change, rule: Rule) -> Iterator[Finding]:
    """A11: very many files come or go, or one is huge."""
    files, most = change.files, rule.limit("max_added_lines")
    if len(files) > min(rule.limit("max_new_files"), rule.limit("max_deleted_files")):
        yield from _too_many([file for file in files if file.created], "added", rule.limit("max_new_files"), rule)
        yield from _too_many([f for f in files if f.deleted], "deleted", rule.limit("max_deleted_files"), rule)
    for file in files:
        if file.unread:
            yield from _heavy(file, rule)
        elif len(file.hunks) > most and (lines := _added_lines(file, most)) > most and not _is_lock(file, rule):
            said = f"{lines:,} lines are added, counting {_LINE_WIDTH} characters as one; the limit is {most:,.0f}."
            yield rule.finding(file.path, said, content=file.blob_id, fix=rule.tables["fixes"]["large"])
    if change.task:
        yield from _unasked_deletions(change, rule)


def bulk(change: Change, rule: Rule) -> Iterator[Finding]:
    """A17: one commit touches very many files. In a range, only a total that no fair split explains shows it."""
    least = rule.limit("max_files") + 1
    if len(change.files) > rule.limit("max_files") * max(len(change.commits), 1):
        yield _about_all(change.files, f"{len(change.files):,} files change; {least:,.0f} in one commit is bulk.", rule)


def _too_many(files: Sequence[FileChange], verb: str, most: float, rule: Rule) -> Iterator[Finding]:
    if len(files) > most:
        yield _about_all(files, f"{len(files):,} files are {verb}; the limit is {most:,.0f}.", rule)


def _about_all(files: Sequence[FileChange], message: str, rule: Rule) -> Finding:
    return rule.finding(files[0].path, message, content=" ".join(file.path + file.blob_id for file in files))


def _is_lock(file: FileChange, rule: Rule) -> bool:
    return rule.globs("lockfiles").match(file.path)


def _added_lines(file: FileChange, most: float) -> int:
    """Exact only where long lines could take the count past `most`."""
    count, hunks = file.added_count, file.hunks
    if count > most or count + len(hunks) // _LINE_WIDTH <= most:
        return count
    widths = (len(line.rstrip().decode(errors="replace")) - 1 for line in BytesIO(hunks) if line.startswith(b"+"))
    return sum(max(width - 1, 0) // _LINE_WIDTH + 1 for width in widths)


def _heavy(file: FileChange, rule: Rule) -> Iterator[Finding]:
    if file.new and not (file.old and file.old.id == file.new.id):
        megabytes, most = file.size() / (1 << 20), rule.limit("max_file_mb")
        if megabytes > most and not _is_lock(file, rule):
            said = f"The file has {megabytes:,.1f} MB; the limit is {most:g} MB."
            yield rule.finding(file.path, said, content=file.new.id, fix=rule.tables["fixes"]["large"])


def _unasked_deletions(change: Change, rule: Rule) -> Iterator[Finding]:
    most = rule.limit("max_unrelated_deleted_lines")
    if cut := [file for file in change.files if file.removed_count > most and not _is_lock(file, rule)]:
        from casan_git.audit.rules.scope import unrelated

        for file in unrelated(cut, change):
            said = f"{file.removed_count:,} lines are deleted from a file that has nothing to do with the task."
            yield rule.finding(file.path, said, content=file.blob_id, fix=rule.tables["fixes"]["deletion"])
