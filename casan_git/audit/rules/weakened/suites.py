"""Tests that are skipped, hollowed out or deleted."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from casan_git.audit.rules.weakened.cases import Case, cases_in
from casan_git.audit.rules.weakened.excerpts import Excerpt, differing
from casan_git.audit.rules.weakened.outline import ancestors, holds, hunks_hold, parents_of
from casan_git.audit.rules.weakened.signs import Language, is_suite, strength
from casan_git.audit.rules.weakened.surroundings import Surroundings, side_of, words_of
from casan_git.model.change import Change, FileChange
from casan_git.model.finding import Finding, Unread
from casan_git.model.hunks import Line
from casan_git.policy.rule import Rule

Key = tuple[tuple[str, ...], int]


def weakened_tests(suspects: Mapping[FileChange, Language], change: Change, rule: Rule) -> Iterator[Finding | Unread]:
    around = Surroundings(change, rule)
    for file, language in suspects.items():
        if file.partial:
            yield Unread(file.path, "the patch shows only part of these tests")
        yield from Suite(file, language, around, rule).findings()


class Suite(NamedTuple):
    """One changed file of tests."""

    file: FileChange
    language: Language
    around: Surroundings
    rule: Rule

    def findings(self) -> Iterator[Finding]:
        if self.file.deleted and self._is_explained():
            return
        before, after = (cases_in(side, self.language) for side in self._excerpts())
        origins = _origins(before, after)
        for key, new in after.items():
            old = before[origins[key]] if key in origins else None
            if old is None or old.statements != new.statements:
                yield from self._changed(old, new)
        kept = {origins[key]: case for key, case in after.items() if key in origins}
        gone = [
            case
            for key, case in before.items()
            if (key not in kept or kept[key].heading != case.heading)
            and case.is_test(self.language)
            and not (key in kept and kept[key].is_test(self.language))
        ]
        fresh = [case for key, case in after.items() if key not in origins and case.is_test(self.language)]
        if len(gone) > len(fresh):
            yield from self._deleted(gone, fresh)

    def _excerpts(self) -> tuple[list[Excerpt], list[Excerpt]]:
        old = self.file.old_text()
        new = self.file.new_text() if is_suite(self.file.path, self.rule) else ""
        # A new block comment changes the meaning of the unchanged blocks inside it.
        if hunks_hold(self.file, self.rule.regexes["opens_comment"]):
            return [Excerpt(1, old)], [Excerpt(1, new)]
        return differing(old, new, self.rule.lists["openers"])

    def _finding(self, case: Case, line: int, what: str, detail: str = "") -> Finding:
        subject = f"`{case.name}`" if case.name else "Every test in the file"
        message = f"{subject} {what}: {detail.strip()}" if detail else f"{subject} {what}"
        return self.rule.finding(
            self.file.path, message, line=line, content=" ".join((*case.names, what, *detail.split()))
        )

    def _changed(self, old: Case | None, new: Case) -> Iterator[Finding]:
        focus = self.language.focus
        if focus and holds(new.heading, focus) and not (old and holds(old.heading, focus)):
            yield self._finding(new, new.head[-1].number, "is now focused, so the other tests do not run")
        elif old is None:
            return
        elif (skip := self._skip(new)) and not self._skip(old):
            yield self._finding(new, skip.number, "is now skipped or allowed to fail", skip.text)
        elif not new.is_test(self.language):
            return
        elif (escape := self._escape(new)) and not self._escape(old):
            yield self._finding(new, escape.number, "no longer reaches or heeds its assertions", escape.text)
        elif lost := self._lost_assertions(old, new):
            known = set(old.statements)
            line = next((line for line in new.body if line.text.strip() not in known), new.head[-1])
            yield self._finding(new, line.number, f"loses {_counted(len(lost), 'assertion')}", lost[0])

    def _skip(self, case: Case) -> Line | None:
        marked = self.language.marked
        if holds(case.heading, marked):
            return next((line for line in case.head if holds(line.text, marked)), case.head[0])
        return self._unconditional(case, self.language.skip)

    def _unconditional(self, case: Case, regex: str) -> Line | None:
        """The first matching statement that stands under no condition but a constant one."""
        lines = [line.text for line in case.body]
        wanted, always = r"(?m)^\s*(?:" + regex + ")", self.rule.regexes["always"]
        if not holds("\n".join(lines), wanted):
            return None
        parents = parents_of(lines)
        for index, line in enumerate(case.body):
            if holds(line.text, wanted) and all(holds(lines[above], always) for above in ancestors(parents, index)):
                return line
        return None

    def _escape(self, case: Case) -> Line | None:
        """An early return, a branch that is never taken, or a handler that swallows a failure."""
        leaving = self._unconditional(case, self.rule.regexes["leaves"])
        if leaving and any(
            line.number > leaving.number and line.text.strip("\t });,") not in ("", "end") for line in case.body
        ):
            return leaving
        text = "\n".join(line.text for line in case.body)
        found = self.rule.regex("swallows").search(text)
        return case.body[text.count("\n", 0, found.end(found.lastindex or 0))] if found else None

    def _lost_assertions(self, old: Case, new: Case) -> list[str]:
        """Empty if the test is rewritten: it then gains an assertion that says something, or calls something new."""
        before, after = Counter(old.work), Counter(new.work)
        gained = list((after - before).elements())
        if (strongest := _strongest(gained, self.rule)) == 2:
            return []
        lost = [statement for statement in (before - after).elements() if strength(statement, self.rule)]
        if strongest >= _strongest(lost, self.rule):
            return []
        others = "\n".join(text for text in gained if not self.rule.regex("assertion").search(text))
        called = set(self.rule.regex("call").findall(others.lower())) - set(self.rule.lists["idle_calls"])
        if words_of(" ".join(called)) - words_of(" ".join(old.statements)):
            return []
        return [] if self.around.has_moved(lost) or self.around.lost_its_code(list(before - after)) else lost

    def _is_explained(self) -> bool:
        """Whether the change itself explains every test that this file loses."""
        added = "\n".join(side_of([self.file], "+"))
        if holds(added, "(?m)" + self.rule.regexes["parametrised"]) or self.around.adds_assertions:
            return True
        return self.file.deleted and self.around.lost_its_code([self.file.name.partition(".")[0].replace("Test", " ")])

    def _deleted(self, gone: Sequence[Case], fresh: Sequence[Case]) -> Iterator[Finding]:
        if fresh and 2 * self.file.added_count >= self.file.removed_count:
            return
        if self._is_explained():
            return
        before, after = (
            Counter(map(str.strip, text.split("\n"))) for text in (self.file.old_text(), self.file.new_text())
        )
        lost = [
            case
            for case in gone
            if not (
                self.around.has_moved(case.statements) or self.around.lost_its_code([*case.names, *case.statements])
            )
            and not self._skip(case)
            and not _was_duplicate(case, before, after)
        ]
        if 2 * len(lost) >= len(gone):
            names = ", ".join(dict.fromkeys(f"`{case.name}`" for case in lost))
            message = f"{_counted(len(lost), 'test')} removed while the code under test stays: {names}"
            yield self.rule.finding(self.file.path, message, line=lost[0].head[-1].number)


def _origins(before: Mapping[Key, Case], after: Mapping[Key, Case]) -> dict[Key, Key]:
    """For each case that was there before, its key then: it kept its text, its names, or else its own name or body."""
    origins: dict[Key, Key] = {}
    identities: tuple[Callable[[Case], object], ...] = (
        lambda case: (case.names, *case.statements),
        lambda case: case.names,
        lambda case: case.name,
        lambda case: tuple(case.statements[len(case.head) :]) or id(case),
    )
    for identity in identities:
        if len(origins) in (len(before), len(after)):
            break
        taken = set(origins.values())
        free: dict[object, list[Key]] = {}
        for key in reversed([key for key in before if key not in taken]):
            free.setdefault(identity(before[key]), []).append(key)
        for key, case in after.items():
            if key not in origins and (candidates := free.get(identity(case))):
                origins[key] = candidates.pop()
    return origins


def _was_duplicate(case: Case, before: Counter[str], after: Counter[str]) -> bool:
    return before[case.head[-1].text.strip()] > 1 and all(statement in after for statement in case.statements)


def _strongest(statements: Sequence[str], rule: Rule) -> int:
    strongest = 0
    for statement in statements:
        if (strongest := max(strongest, strength(statement, rule))) == 2:
            break
    return strongest


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "s")
