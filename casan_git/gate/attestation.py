"""Who must bring a record, and whether they did."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from casan_git.evidence.lookup import Evidence, evidence_for
from casan_git.evidence.records import VERDICT
from casan_git.evidence.store import Store
from casan_git.gate.backing import backing
from casan_git.gate.enrolment import enrols_its_signer
from casan_git.gate.result import ATTESTED, INTACT, GatedCommit
from casan_git.git import changes
from casan_git.git.changes import Listed, Range
from casan_git.git.repo import Repo
from casan_git.git.trees import TrialMerge, trial_merge
from casan_git.model.change import MESSAGE_PATH, Commit
from casan_git.model.finding import Finding, Severity
from casan_git.model.trace import Turn
from casan_git.policy.policy import TURN_TRAILER, Policy


class Standing(NamedTuple):
    row: GatedCommit
    evidence: Evidence
    lacks: str
    """What the policy demands of the commit and it does not have; empty if nothing."""
    turns: Sequence[Turn]
    uncertified: str
    """Why; empty if it is certified."""


def standing(repo: Repo, commit: Commit, stores: Sequence[Store], policy: Policy) -> Standing:
    evidence = evidence_for(commit, stores, policy)
    turns, fault = backing(repo, commit, evidence, stores, policy)
    row = GatedCommit(commit, policy.makers(commit, turns), *_state(evidence, not fault, policy))
    lacks = _lack(repo, row, evidence, not fault, policy)
    return Standing(row, evidence, "" if lacks and _is_clean_merge(repo, commit) else lacks, turns, fault)


def _state(evidence: Evidence, certified: bool, policy: Policy) -> tuple[str, str]:
    """A `GatedCommit`'s evidence and detail."""
    if evidence.problems:
        return "tampered", evidence.problems[0]
    if trusted := evidence.trusted_verdicts:
        return "certified" if certified else "attested", trusted[-1].signer
    strangers = [found for found in evidence.records if found.record.statement.kind == VERDICT]
    if not strangers:
        return "unattested", ""
    if not policy.files:
        return "unattested", "the base has no policy, and so no signers"
    return "unattested", f"{strangers[-1].signer} is {strangers[-1].distrust}"


def _lack(repo: Repo, row: GatedCommit, evidence: Evidence, certified: bool, policy: Policy) -> str:
    commit, config = row.commit, policy.config
    if policy.by_agent(commit):
        # An exemption is for an agent that runs where our hooks cannot; a traced turn shows that they did.
        exempt = set(policy.agents_of(commit)) <= set(config.unattested_agents) and not commit.trailers(TURN_TRAILER)
        if certified or exempt or not policy.files:
            return ""
        return f"a certified verdict from a trusted signer, since {' and '.join(row.agents)} made it"
    if config.require_verdict != "all" or evidence.trusted_verdicts:
        return ""
    return "" if enrols_its_signer(repo, commit, evidence, policy) else "a verdict from a trusted signer"


def record_findings(repo: Repo, standings: Sequence[Standing], policy: Policy, span: Range) -> Iterator[Finding]:
    for row, evidence, *_ in standings:
        for problem in evidence.problems:
            yield INTACT.finding(MESSAGE_PATH, f"Tampered evidence: {problem}", row.commit.id + problem, row.commit.id)
    lacking = [item for item in standings if item.lacks]
    listings = changes.listings(repo, [Listed(item.row.commit.id, item.row.commit.parents) for item in lacking])
    for item, listing in zip(lacking, listings, strict=True):
        row, _, lacks, _, uncertified = item
        has = (
            f"Its verdict, from {row.detail}, is not certified: {uncertified}"
            if row.evidence == "attested"
            else row.detail or "It has none"
        )
        # Keyed on the change, so that an approver's acceptance outlives a rewording or a rebase over other files.
        key = sha256(listing).hexdigest()
        severity: Severity = "FAIL" if policy.config.enforcing else "WARN"
        finding = ATTESTED.finding(MESSAGE_PATH, f"The commit needs {lacks}. {has}.", key, row.commit.id, severity)
        yield finding._replace(fix=_next_step(item, policy, span))


def _next_step(item: Standing, policy: Policy, span: Range) -> str:
    commits, row = f"{span.base[:10]}..{span.head[:10]}" if span.base else span.head[:10], item.row
    approver = "an approver" if policy.has_approver else "land an approver (`casan signers add --role approver`), who"
    accept = f'{approver} runs `casan waive --range {commits} --reason "…" && casan push`'
    if row.agents and not row.commit.trailers(TURN_TRAILER):
        first = "No hook traced the agent. If it runs where none can, list it under gate.unattested_agents on the base"
    elif row.evidence == "unattested" and row.detail.endswith(" not enrolled"):
        first = "Its signer runs `casan signers add`, and lands that commit by itself"
    else:
        first = f"An enrolled signer, best its author, runs `casan fetch && casan attest {commits} && casan push`"
    return f"{first}; or {accept}. Then run the gate again."


def _is_clean_merge(repo: Repo, commit: Commit) -> bool:
    """A merge that is exactly what git makes of its parents adds nothing to vouch for. Forges make these."""
    return len(commit.parents) == 2 and trial_merge(repo, *commit.parents) == TrialMerge(commit.tree, frozenset())
