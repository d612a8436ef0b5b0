"""G8: compare what each changed workflow risks, before and after the change."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from casan_git.audit.rules.ci_workflows.forks import Start, fork_risks, local_calls, start_of
from casan_git.audit.rules.ci_workflows.leaks import leak_risks
from casan_git.audit.rules.ci_workflows.syntax import Risk, Workflow, read_workflow
from casan_git.audit.unparsed import report_unparsed
from casan_git.detect.formats import FormatError
from casan_git.model.change import Change, FileChange, Tree
from casan_git.model.finding import TOO_LARGE, Finding, Unread
from casan_git.model.paths import folder_of
from casan_git.policy.rule import Rule


def unsafe_workflows(change: Change, rule: Rule) -> Iterator[Finding | Unread]:
    """G8: a workflow newly runs a fork's code with the repository's rights, or gives a secret away."""
    folders: dict[str, _Folder] = {}
    for file in change.files:
        if file.deleted or file.unread == TOO_LARGE or not rule.looks_at(file.path):
            continue
        if file.unread:
            yield report_unparsed(file.path, "", FormatError(file.unread), rule)
        elif file.partial:
            yield Unread(file.path, f"{rule.id} needs the whole file, and the patch holds only a part")
        elif rule.regex("hint").search(file.new_text()):
            path = folder_of(file.path)
            folder = folders.setdefault(path, _Folder(path, change.tree, rule))
            yield from _check_workflow(file, folder, rule)


class _Folder:
    """The workflows that can start or call one another. They are read only if one does."""

    def __init__(self, path: str, tree: Tree, rule: Rule) -> None:
        self._path = path
        self._tree = tree
        self._rule = rule

    @cached_property
    def by_path(self) -> dict[str, Workflow]:
        workflows = {}
        for path in filter(self._rule.looks_at, self._tree.paths(self._path)):
            # A file that cannot be parsed does not run.
            with suppress(FormatError):
                workflows[path] = read_workflow(self._tree.read(path) or "")
        return workflows

    def __iter__(self) -> Iterator[Workflow]:
        return iter(self.by_path.values())

    def starts_through_callers(self, path: str) -> Iterator[Start]:
        for caller in self:
            for call in local_calls(caller, start_of(caller, self, self._rule), self._rule):
                if call.path == path:
                    yield call.start


def _check_workflow(file: FileChange, folder: _Folder, rule: Rule) -> Iterator[Finding | Unread]:
    try:
        after = _risks(read_workflow(file.new_text()), file.path, folder, rule)
    except FormatError as error:
        yield report_unparsed(file.path, file.new_text(), error, rule)
        return
    before: Sequence[Risk] = ()
    if after and file.old and rule.looks_at(file.old.path):
        with suppress(FormatError):
            before = _risks(read_workflow(file.old_text()), file.path, folder, rule)
    for risk in _new_risks(before, after):
        subject = f"The job {risk.job}" if risk.job else "The workflow"
        fix = rule.tables["fixes"][risk.fix]
        yield rule.finding(file.path, f"{subject} {risk.what}", line=_find_line(risk, file), weak=risk.weak, fix=fix)


def _risks(workflow: Workflow, path: str, folder: _Folder, rule: Rule) -> list[Risk]:
    risks = list(leak_risks(workflow, rule))
    start = start_of(workflow, folder, rule)
    risks += fork_risks(workflow, start, rule)
    for call in local_calls(workflow, start, rule):
        if call.path in folder.by_path:
            for risk in fork_risks(folder.by_path[call.path], call.start, rule):
                risks.append(risk._replace(job=call.job, words=(call.path, *risk.words)))
    if "workflow_call" in workflow.triggers:
        for caller_start in folder.starts_through_callers(path):
            risks += fork_risks(workflow, caller_start, rule)
    return list({(risk.job, risk.what): risk for risk in risks}.values())


def _new_risks(before: Sequence[Risk], after: Sequence[Risk]) -> Iterator[Risk]:
    """A job that is renamed brings nothing new, and nor does one that gains a check of its sender."""
    kept = {(risk.job, risk.what) for risk in before} & {(risk.job, risk.what) for risk in after}
    gone = [risk for risk in before if (risk.job, risk.what) not in kept]
    unclaimed = Counter(risk.what for risk in gone)
    for risk in after:
        if (risk.job, risk.what) in kept:
            continue
        if unclaimed[risk.what]:
            unclaimed[risk.what] -= 1
        elif not risk.weak or not any(old.job == risk.job and not old.weak for old in gone):
            yield risk


def _find_line(risk: Risk, file: FileChange) -> int:
    """The parser keeps no positions. An added line is preferred, since it may be either half of the risk."""
    added = [(line.number, line.text) for line in file.added]
    for lines in (added, list(enumerate(file.new_text().split("\n"), 1))):
        for word in risk.words:
            for number, text in lines:
                if word.lower() in text.lower() and not text.lstrip().startswith("#"):
                    return number
    return 1
