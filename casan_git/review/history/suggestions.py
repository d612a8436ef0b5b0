"""Changes that a history argues for. None loosens a rule merely because it keeps blocking something."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from casan_git.detect.globs import globs
from casan_git.git.index import ignored
from casan_git.git.repo import Repo
from casan_git.model.change import MESSAGE_PATH
from casan_git.model.places import POLICY_FOLDER
from casan_git.policy.files import CONFIG
from casan_git.policy.policy import POLICY_RULE, Policy
from casan_git.policy.rule import Rule
from casan_git.review.history.occasions import Occasion

_CONFIG = f"{POLICY_FOLDER}/{CONFIG}"
_STRAY_FILE_RULES = ("A1", "A18")
_REPEATS, _MANY, _QUIET_RUN = 3, 5, 20


class Suggestion(NamedTuple):
    reason: str
    file: str
    text: str
    """What to put there."""


def suggest(repo: Repo, occasions: Sequence[Occasion], policy: Policy) -> list[Suggestion]:
    commits = [one for one in occasions if one.kind == "commit"]
    rules = [rule for rule in policy.rules.values() if policy.turns_on(rule) and rule.id != POLICY_RULE]

    return [
        *_enforce(commits, policy),
        *_ignore(repo, occasions),
        *_instruct(occasions, policy),
        *(found for rule in rules if (found := _turn_off(rule, commits) or _exclude(rule, commits, policy))),
    ]


def _enforce(commits: Sequence[Occasion], policy: Policy) -> Iterator[Suggestion]:
    last = commits[-_QUIET_RUN:]
    if not policy.config.enforcing and len(last) == _QUIET_RUN and all("FAIL" not in c.fired.values() for c in last):
        yield Suggestion(f"None of the last {_QUIET_RUN} commits would have been blocked.", _CONFIG, 'mode = "enforce"')


def _ignore(repo: Repo, occasions: Sequence[Occasion]) -> Iterator[Suggestion]:
    blocked = (one for one in occasions if one.kind == "blocked")
    flags = Counter(path for one in blocked for path in {p for rule, p in one.flagged if rule in _STRAY_FILE_RULES})
    paths = [path for path, number in flags.items() if number > 1 and _is_literal(path)]
    covered = ignored(repo, paths, even_if_tracked=True) if paths and repo.root else paths
    if left := [path for path in paths if path not in covered]:
        reason = "Files that belong in no commit were staged more than once."
        yield Suggestion(reason, ".gitignore", "\n".join(f"/{path}" for path in left))


def _instruct(occasions: Sequence[Occasion], policy: Policy) -> Iterator[Suggestion]:
    stopped = (one for one in occasions if one.kind != "commit")
    stops = Counter((a, rule) for one in stopped for a in one.agents for rule in one.fired if one.fired[rule] == "FAIL")
    for (agent, name), number in stops.most_common():
        if number >= _REPEATS:
            rule = policy.rules.get(name)
            lesson = (
                f"{rule.summary} {rule.fix}" if rule else f"casan denies calls under `{name}`. Ask the user instead."
            )
            file = {"claude": "CLAUDE.md", "gemini": "GEMINI.md"}.get(agent, "AGENTS.md")
            yield Suggestion(f"{name} stopped {agent} {number} times. Tell it beforehand.", file, f"- {lesson}")


def _turn_off(rule: Rule, commits: Sequence[Occasion]) -> Suggestion | None:
    statuses = Counter(one.statuses.get(rule.id) for one in commits)
    paths = {path for one in commits for name, path in one.flagged if name == rule.id}
    is_noise = statuses["WARN"] >= max(_MANY, len(commits) / 4) and not statuses["FAIL"] and len(paths) >= _REPEATS
    if not is_noise or rule.rule_class == "bottom-line":
        return None
    reason = (
        f"{rule.id} warned on {statuses['WARN']} of {len(commits)} commits, which all went in. If nobody acts on it:"
    )
    return Suggestion(reason, _CONFIG, f'[rules.{rule.id}]\nseverity = "off"')


def _exclude(rule: Rule, commits: Sequence[Occasion], policy: Policy) -> Suggestion | None:
    """For files whose findings people keep accepting: by a waiver, or by committing over a lesser rule's warning."""
    accepted = Counter[str]()
    for commit in commits:
        paths = {finding.path for finding in commit.waived if finding.rule == rule.id}
        if rule.rule_class != "bottom-line" and commit.statuses.get(rule.id) == "WARN":
            paths |= {path for name, path in commit.flagged if name == rule.id}
        accepted.update(paths - {MESSAGE_PATH})
    often = sorted(
        path for path, n in accepted.items() if n >= _REPEATS and _is_literal(path) and not rule.excludes(path)
    )
    if not often:
        return None
    own = rule.exclude[len(policy.catalogue.rules[rule.id].exclude) :]
    patterns = json.dumps([*own, *(f"/{path}" for path in often)], ensure_ascii=False)
    reason = f"{rule.id} {rule.name} was accepted {_REPEATS} times or more in {', '.join(often)}. If it is wrong there:"
    return Suggestion(reason, _CONFIG, f"[rules.{rule.id}]\nexclude = {patterns}")


def _is_literal(path: str) -> bool:
    """Whether, as a pattern, it would name itself alone."""
    return path.isprintable() and set(path).isdisjoint("*?[\\…") and globs((f"/{path}",)).match(path)
