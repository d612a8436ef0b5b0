"""Save a real change as a case, without its secrets."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import yaml

from casan_git.audit.engine import Engine, Options
from casan_git.audit.samples import fill
from casan_git.audit.tally import audit_change
from casan_git.commits.in_force import working_files
from casan_git.commits.request import Request
from casan_git.commits.turns.events import trace_of
from casan_git.commits.turns.linking import pending_ties, turns_of
from casan_git.detect.redact import redact
from casan_git.git import changes
from casan_git.git.blobs import Blobs
from casan_git.git.repo import Repo
from casan_git.model.change import SYMLINK, Change, FileChange, Tree
from casan_git.model.errors import CasanError
from casan_git.model.files import write_file
from casan_git.policy.document import MAX_BYTES, parse
from casan_git.policy.policy import Policy
from casan_git.review.regression.replay import Replayer, fired
from casan_git.review.regression.stand_ins import StandIns, scrambled

_CREDENTIAL_RULE = "A1"
_SMALLER = "Save a smaller change: stage only the files that matter, and use --staged."


class Saved(NamedTuple):
    expect: Mapping[str, str]
    notes: Sequence[str]


class _Watched(NamedTuple):
    """A tree that remembers what the rules asked of it. A file that was only listed is remembered as empty."""

    tree: Tree
    seen: dict[str, str]

    def read(self, path: str) -> str | None:
        if (text := self.tree.read(path)) is not None:
            self.seen[path] = text
        return text

    def paths(self, folder: str) -> Sequence[str]:
        paths = self.tree.paths(folder)
        self.seen.update({path: "" for path in paths if path not in self.seen})
        return paths


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def save_case(repo: Repo, request: Request, name: str, path: str) -> Saved:
    """What the case expects is what the working tree's policy makes of it today."""
    policy = Policy(working_files(repo))
    change = _change(Blobs(repo, policy.max_file_bytes), request)._replace(task=request.options.task)
    turns = pending_ties(repo, change, policy).turns if request.staged else turns_of(repo, change, policy)
    if turns:
        # Not their prompts, which are private.
        change = change._replace(trace=trace_of(turns), by_agent=True)
    if not change.files:
        raise CasanError("The change has no file, so there is nothing to save.")
    if sum(len(file.old_text()) + len(file.new_text()) for file in change.files) > MAX_BYTES:
        raise CasanError(f"The changed files are larger than a case may be, {MAX_BYTES >> 20} MB.", _SMALLER)
    tree = _Watched(change.tree, {})
    real = audit_change(Engine(policy, Options()), change._replace(tree=tree))
    stores = {finding.path for finding in real.findings if finding.rule == _CREDENTIAL_RULE}
    untouched = {path: text for path, text in tree.seen.items() if all(path != file.path for file in change.files)}
    replayer = Replayer(policy.files)
    for context in ({}, untouched):
        case = {"name": redact(name, policy.scanner), "expect": {}, **_scene(change, context, stores, policy)}
        expect = fired(replayer.verdict(parse(path, _written(case))))
        if expect == fired(real):
            break
    write_file(path, content := _written(case | {"expect": expect}))
    notes = [
        f"{redact(file.path, policy.scanner)} is saved empty: {file.unread}." for file in change.files if file.unread
    ]
    for rule in sorted(fired(real) | expect):
        if (was := fired(real).get(rule, "PASS")) != (now := expect.get(rule, "PASS")):
            notes.append(f"{rule} gives {was} on the real change but {now} on the saved case, which expects {now}.")
    inside = os.path.relpath(path, repo.root).replace(os.sep, "/")
    if tripped := ", ".join(_fired_by(Engine(policy, Options()), inside, "", content.decode())):
        exclusion = f'`exclude = ["/{os.path.dirname(inside) or inside}"]` under [rules.ID] in .casan/config.toml'
        notes.append(f"The case's own text trips {tripped}. Before you commit it, commit {exclusion}.")
    return Saved(expect, notes)


def case_path(folder: str, name: str) -> str:
    stem = "-".join("".join(char if char.isalnum() else " " for char in name.lower()).split())[:80]
    return os.path.join(folder, f"{stem or 'case'}.yml")


def _change(blobs: Blobs, request: Request) -> Change:
    repo = blobs.repo
    if request.staged:
        return changes.staged_change(blobs, changes.next_parents(repo))
    span = changes.parse_range(repo, request.diff or "HEAD")
    if span.base:
        return changes.net_change(blobs, span)
    commits = [changes.listed(repo, span.head)]
    changes.require_parents(repo, commits)
    [change] = changes.each_commit(blobs, commits)
    return change


def _scene(change: Change, untouched: Mapping[str, str], stores: set[str], policy: Policy) -> dict[str, object]:
    messages = [commit.message for commit in change.commits]
    sides = [text for file in change.files for text in (file.old_text(), file.new_text())]
    stand_ins = StandIns(policy.scanner, [*sides, *messages, change.task, *untouched.values()])

    def entry(file: FileChange) -> object:
        texts: Sequence[str] = [stand_ins.template(file.old_text()), stand_ins.template(file.new_text())]
        if redact(file.path, policy.scanner) in stores:
            texts = scrambled(texts, partial(_result, Engine(policy, Options()), file.path))
        sides = zip(("old", "new"), (file.old, file.new), texts, strict=True)
        fields: dict[str, object] = {name: text for name, version, text in sides if version}
        if file.old and file.renamed:
            fields["was"] = redact(file.old.path, policy.scanner)
        if file.new and file.new.mode == SYMLINK:
            fields["symlink"] = True
        return fields["new"] if list(fields) == ["new"] else fields

    events = (
        {
            "kind": e.kind,
            "paths": [redact(path, policy.scanner) for path in e.paths],
            "command": " ".join(e.command),
            "outcome": e.outcome,
        }
        for e in change.trace or ()
    )
    scene = {
        "message": [stand_ins.template(text) for text in messages],
        "task": stand_ins.template(change.task),
        "agent": change.by_agent or any(map(policy.by_agent, change.commits)),
        "files": {redact(file.path, policy.scanner): entry(file) for file in change.files},
        "unchanged": {redact(path, policy.scanner): stand_ins.template(text) for path, text in untouched.items()},
    }
    return {key: value for key, value in scene.items() if value} | (
        {} if change.trace is None else {"trace": list(events)}
    )


def _result(engine: Engine, path: str, templates: Sequence[str]) -> Mapping[str, str]:
    return _fired_by(engine, path, *map(fill, templates))


def _fired_by(engine: Engine, path: str, old: str, new: str) -> Mapping[str, str]:
    return fired(audit_change(engine, Change([FileChange.from_text(path, old or None, new)])))


def _written(case: Mapping[str, object]) -> bytes:
    content = yaml.dump(case, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120).encode()
    if len(content) > MAX_BYTES:
        raise CasanError(f"The case would be larger than {MAX_BYTES >> 20} MB.", _SMALLER)
    return content
