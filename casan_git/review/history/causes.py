"""Which rules, files and agents recur in a history."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from casan_git.model.change import MESSAGE_PATH
from casan_git.policy.policy import Policy
from casan_git.review.history.occasions import Occasion

_PERSON = "people"

_FOR_A_TREND, _FOR_QUIET = 6, 20


class RuleCount(NamedTuple):
    """Each number counts occasions, however many findings one had."""

    id: str
    name: str
    warned: int
    failed: int
    waived: int
    blocked: int
    earlier: int
    recent: int
    """In the two halves of the history."""
    trend: str


class FileCount(NamedTuple):
    path: str
    flagged: int
    blocked: int
    rules: Mapping[str, int]


class AgentCount(NamedTuple):
    name: str
    commits: int
    flagged: int
    """Of those commits."""
    blocked: int
    denied: int
    rules: Mapping[str, int]


def rule_counts(occasions: Sequence[Occasion], policy: Policy) -> list[RuleCount]:
    half = len(occasions) // 2
    places = defaultdict[str, list[int]](list)
    for place, occasion in enumerate(occasions):
        for rule in occasion.fired:
            places[rule].append(place)
    counts = []
    for rule, found in places.items():
        own = [occasions[place] for place in found]
        landed = Counter(one.statuses[rule] for one in own if one.kind == "commit")
        waived = sum(any(finding.rule == rule for finding in one.waived) for one in own)
        blocked = sum(one.kind != "commit" and one.statuses[rule] == "FAIL" for one in own)
        warned = sum(one.statuses[rule] == "WARN" for one in own)
        earlier, recent = sum(place < half for place in found), sum(place >= half for place in found)
        trend = _trend(earlier, recent) if len(occasions) >= _FOR_A_TREND else "unknown"
        name = policy.rules[rule].name if rule in policy.rules else ""
        counts.append(RuleCount(rule, name, warned, landed["FAIL"], waived, blocked, earlier, recent, trend))
    return sorted(counts, key=lambda count: (-count.earlier - count.recent, count.id))


def _trend(earlier: int, recent: int) -> str:
    """One occasion more or fewer is chance."""
    if abs(recent - earlier) < 2 or max(earlier, recent) < 1.5 * min(earlier, recent):
        return "steady"
    return "up" if recent > earlier else "down"


def file_counts(occasions: Sequence[Occasion]) -> list[FileCount]:
    """The files that were flagged on two occasions or more."""
    flagged, blocked, rules = Counter[str](), Counter[str](), defaultdict[str, Counter[str]](Counter)
    for occasion in occasions:
        paths = {path for _, path in occasion.flagged} - {MESSAGE_PATH}
        flagged.update(paths)
        blocked.update(paths if occasion.kind != "commit" else ())
        for rule, path in occasion.flagged:
            rules[path][rule] += 1
    counts = (
        FileCount(path, n, blocked[path], dict(rules[path].most_common())) for path, n in flagged.items() if n > 1
    )
    return sorted(counts, key=lambda count: (-count.flagged, count.path))


def agent_counts(occasions: Sequence[Occasion]) -> list[AgentCount]:
    """People are counted together."""
    by_agent = defaultdict[str, list[Occasion]](list)
    for occasion in occasions:
        for agent in occasion.agents or [_PERSON]:
            by_agent[agent].append(occasion)
    counts = []
    for agent, own in by_agent.items():
        kinds, rules = Counter(one.kind for one in own), Counter(rule for one in own for rule in one.fired)
        flagged = sum(one.kind == "commit" and bool(one.fired) for one in own)
        counts.append(
            AgentCount(agent, kinds["commit"], flagged, kinds["blocked"], kinds["denied"], dict(rules.most_common()))
        )
    return sorted(counts, key=lambda count: (-count.flagged - count.blocked - count.denied, count.name))


def quiet_rules(occasions: Sequence[Occasion]) -> list[str]:
    """Those that ran often and never fired."""
    ran = Counter(rule for occasion in occasions for rule in occasion.statuses)
    fired = {rule for occasion in occasions for rule in occasion.fired}
    return [rule for rule, number in ran.items() if number >= _FOR_QUIET and rule not in fired]
