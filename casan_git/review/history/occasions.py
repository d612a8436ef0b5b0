"""Every occasion on which the rules spoke: commits, blocked commits, and what agents were denied."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from casan_git.commits.attempts import blocked_attempts
from casan_git.commits.attest import Judged, judge_commits
from casan_git.detect.redact import redact
from casan_git.evidence.lookup import Evidence, evidence_for
from casan_git.evidence.store import Store
from casan_git.git import changes
from casan_git.git.history import dated_commits
from casan_git.git.repo import Repo
from casan_git.model.finding import Finding
from casan_git.model.trace import Step, Turn
from casan_git.model.verdict import Verdict
from casan_git.policy.policy import Policy
from casan_git.review.turns import active_since

Kind = Literal["commit", "blocked", "denied"]


class Occasion(NamedTuple):
    time: float
    kind: Kind
    agents: Sequence[str]
    """Empty for a person."""
    statuses: Mapping[str, str]
    """Of each rule that ran. A waived finding counts here."""
    flagged: Sequence[tuple[str, str]]
    """Each rule with each path that it named."""
    waived: Sequence[Finding] = ()
    title: str = ""
    signed: bool = False

    @property
    def fired(self) -> dict[str, str]:
        return {rule: status for rule, status in self.statuses.items() if status in ("WARN", "FAIL")}


class History(NamedTuple):
    occasions: Sequence[Occasion]
    """Oldest first."""
    turns: Sequence[Turn]
    """This clone's."""
    tampered: Sequence[str]
    notes: Sequence[str]


def read_history(
    repo: Repo, policy: Policy, since: float, limit: int, progress: Callable[[int], None] = lambda _: None
) -> History:
    """Of HEAD's newest `limit` commits, and of this clone. Records hold no paths, so commits are audited again."""
    times, notes = commit_times(repo, since, limit + 1), []
    if len(times) > limit:
        times.popitem()
        notes.append(f"Only the newest {limit:,} commits were read; --limit raises that.")
    if edge := times.keys() & repo.shallow_commits():
        notes.append("This clone is shallow: its oldest commit and those before it were not read.")
    commits = [changes.listed(repo, commit) for commit in reversed(times) if commit not in edge]
    occasions, tampered, unchecked, store = [], list[str](), 0, Store(repo)
    for judged in judge_commits(repo, commits, progress):
        evidence = evidence_for(judged.commit, [store], policy)
        tampered += (f"commit {judged.commit.id[:10]}, {problem}" for problem in evidence.problems)
        occasions.append(_of_commit(judged, evidence, times[judged.commit.id], policy))
        unchecked += bool(judged.verdict.unchecked)
    if unchecked:
        notes.append(
            f"{unchecked:,} of the commits could not be checked in full; `casan audit --each-commit` says why."
        )
    occasions += (_of_verdict(one.time, "blocked", one.agents, one.verdict) for one in blocked_attempts(repo, since))
    turns = [spool.read() for spool in active_since(repo, since)]
    occasions += (one for turn in turns for one in _denials(turn, policy) if one.time >= since)
    return History(sorted(occasions, key=lambda occasion: int(occasion.time)), turns, tampered, notes)


def commit_times(repo: Repo, since: float, limit: int) -> dict[str, int]:
    """Newest first."""
    if not (head := repo.resolve("HEAD")):
        return {}
    return dict(dated_commits(repo, [f"--max-count={limit}", f"--max-age={max(0, int(since))}", head]))


def _of_commit(judged: Judged, evidence: Evidence, moment: float, policy: Policy) -> Occasion:
    commit, verdict = judged.commit, judged.verdict
    occasion = _of_verdict(moment, "commit", policy.makers(commit, verdict.turns), verdict)
    # Its signer may have seen what cannot be seen here, such as a trace.
    signed = [found.record.statement.predicate["rules"] for found in evidence.trusted_verdicts]
    said = {rule: status for rule, status in signed[-1].items() if status != "SKIPPED"} if signed else {}
    return occasion._replace(
        statuses={**occasion.statuses, **said, **occasion.fired},
        title=f"{commit.id[:10]} {redact(commit.subject, policy.scanner)}",
        signed=bool(signed),
    )


def _of_verdict(moment: float, kind: Kind, agents: Sequence[str], verdict: Verdict) -> Occasion:
    waived = [one.finding for one in verdict.waived]
    statuses: dict[str, str] = {rule.id: rule.status for rule in verdict.rules if rule.status != "SKIPPED"}
    statuses |= {finding.rule: finding.severity for finding in waived if statuses.get(finding.rule) != "FAIL"}
    flagged = list(dict.fromkeys((finding.rule, finding.path) for finding in verdict.waived_or_not))
    return Occasion(moment, kind, agents, statuses, flagged, waived, " ".join(dict.fromkeys(p for _, p in flagged)))


def _denials(turn: Turn, policy: Policy) -> Iterator[Occasion]:
    """A denied prompt or call, or a turn that was handed back. A blocked commit is an attempt of its own."""

    def denial(step: Step) -> Occasion:
        named = turn.named(step.writes or step.reads) if step.kind == "call" else ()
        paths, rules = [redact(path, policy.scanner) for path in named], step.rules or (step.kind,)
        what = step.command_line or " ".join(paths) or step.kind
        flagged = [(rule, path) for rule in rules for path in paths]
        statuses = dict.fromkeys(rules, "FAIL")
        return Occasion(step.time / 1000, "denied", [turn.client], statuses, flagged, title=what)

    return (denial(step) for step in turn.steps if step.decision == "deny" and step.kind != "commit")
