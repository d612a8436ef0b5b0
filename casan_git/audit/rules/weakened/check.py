"""Send each changed file to the part of the rule that reads its kind. A part is imported only when it has work."""

from collections.abc import Iterator

from casan_git.audit.rules.weakened.signs import Language, language_of, may_weaken
from casan_git.detect.hits import Hit
from casan_git.model.change import Change, FileChange
from casan_git.model.finding import Finding, Unread
from casan_git.policy.rule import Rule


def weakened_checks(change: Change, rule: Rule) -> Iterator[Finding | Unread]:
    if suspects := dict(_suspect_tests(change, rule)):
        from casan_git.audit.rules.weakened.suites import weakened_tests

        yield from weakened_tests(suspects, change, rule)
    config = rule.globs("config")
    if files := [file for file in change.files if config.match(file.path)]:
        from casan_git.audit.rules.weakened.floors import lowered_floors
        from casan_git.audit.rules.weakened.steps import weakened_steps

        yield from lowered_floors(files, rule)
        yield from weakened_steps(files, change.tree, rule)


def silenced_file(hit: Hit, rule: Rule) -> Iterator[Finding]:
    """A file that is born unchecked, as generated code is, weakens nothing."""
    if not hit.file.created:
        yield rule.finding_at(hit)


def _suspect_tests(change: Change, rule: Rule) -> Iterator[tuple[FileChange, Language]]:
    suites = rule.globs("suites")
    for file in change.files:
        language = language_of(file.old.path, rule) if file.old and suites.match(file.old.path) else None
        if language and may_weaken(file, language, rule):
            yield file, language
