"""What the pages are made from: which commits, whose policy, and whether this clone's private turns are seen."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from casan_git.evidence.records import LAB_RUN, WAIVER
from casan_git.evidence.store import EvidenceStore
from casan_git.evidence.trace_log import turn_ids
from casan_git.evidence.traces import pushing_turns
from casan_git.gate.decide import base_policy
from casan_git.git.changes import CommitRange
from casan_git.git.repo import Repo
from casan_git.lab.ledger import Ledger, read_ledger
from casan_git.model.change import first_parent
from casan_git.model.trace import Turn
from casan_git.policy.active import ActivePolicy, LocalPolicies, head_policy
from casan_git.policy.catalogue import gate_rules
from casan_git.review.actions import longest_traces
from casan_git.review.log import LogEntry, LogFilter, read_log
from casan_git.review.panel.pages import awaits_trace, count_noun
from casan_git.review.show import CommitDetails, load_commit_details
from casan_git.review.turns import with_redacted_paths
from casan_git.turns.linking import load_turns
from casan_git.waivers.records import Waiver, WaiverTarget, read_waivers
from casan_git.waivers.renames import Renames
from casan_git.waivers.states import WaiverState, targets_in_commit, waiver_states


class PanelScope(NamedTuple):
    head: str
    base: str | None
    limit: int
    """The most commits, turns or runs that a list shows."""
    fetched: bool = True


class PublicRepo(Repo):
    """The repository as any other clone has it. Whatever reads through it finds no private state."""

    def state(self, *names: str) -> str:
        return super().state("nothing-private", *names)


class PanelView:
    """Reads each part of the evidence when a page first needs it, and keeps it for the other pages."""

    def __init__(self, repo: Repo, scope: PanelScope, served: bool = False) -> None:
        self.repo = repo
        self.scope = scope
        self.served = served
        self.private = not isinstance(repo, PublicRepo)
        self.shows_code = self.private or not served
        """Another user of the machine can reach the server, but perhaps not read the repository."""
        self._local_policies = LocalPolicies(repo)
        self._details: dict[str, CommitDetails] = {}
        self.head = repo.resolve(scope.head)
        self.base = None
        self.base_policy = None
        if scope.base:
            # The base's policy decides, so that a change cannot enrol the signer who vouches for it.
            self.base = repo.commit_id(scope.base)
            self.base_policy = base_policy(repo, self.base)
            self.policy = self.base_policy.policy
        else:
            self.policy = head_policy(repo)

    @cached_property
    def entries(self) -> list[LogEntry]:
        return self.search("")

    @property
    def is_truncated(self) -> bool:
        return len(self.entries) == self.scope.limit

    @cached_property
    def runs(self) -> Ledger:
        return read_ledger(self.repo, LAB_RUN, self.policy)

    @cached_property
    def waivers(self) -> list[Waiver]:
        return read_waivers([EvidenceStore(self.repo)], self.policy)

    @cached_property
    def waiver_states(self) -> list[tuple[Waiver, WaiverState]]:
        return waiver_states(self.waivers, (), self._renames)

    @cached_property
    def standing_targets(self) -> set[WaiverTarget]:
        """What expired waivers accepted, and the files still hold."""
        expired = {waiver.target for waiver, state in self.waiver_states if state is WaiverState.EXPIRED}
        return set(targets_in_commit(expired, self._renames))

    @cached_property
    def waiver_problems(self) -> Sequence[str]:
        return read_ledger(self.repo, WAIVER, self.policy).problems

    @cached_property
    def _renames(self) -> Renames:
        return Renames(self.repo, self.policy, [self.head])

    @cached_property
    def own_turns(self) -> list[str]:
        return turn_ids(self.repo.state())

    @cached_property
    def turns(self) -> list[Turn]:
        """This clone's newest turns, and those that made or pushed the commits in view. Newest first."""
        traces: list[Turn] = []
        for entry in self.entries:
            traces += [*entry.turns, *pushing_turns(entry.evidence.records)]
        ids = {*self.own_turns[: self.scope.limit], *(turn.id for turn in traces)}
        turns = longest_traces([*traces, *load_turns(self.repo, sorted(ids), self.policy)])
        return [with_redacted_paths(turn, self.policy) for turn in reversed(turns)]

    @property
    def unpublished_trace_advice(self) -> str:
        then = "run `casan fetch` here" if self.served else "build this site again"
        return (
            "An agent's trace is published when its commit is pushed. Until then its calls and tests are unknown here, "
            "and only the clone where the agent worked can show the commit as certified. "
            f"Run `git push` there, or `casan push` if the commit is pushed already, and then {then}."
        )

    def describe_unpublished(self) -> str | None:
        """None unless the clone where the agents worked knows more of some commits than this view does."""
        count = sum(1 for entry in self.entries if awaits_trace(entry) and not entry.turns)
        if not count:
            return None
        return f"No trace is published for {count_noun(count, 'commit')}. {self.unpublished_trace_advice}"

    def label_rule(self, rule_id: str) -> str:
        """Such as `A2 no-secrets`. The id of a guard's rule is its name."""
        rule = self.policy.rules.get(rule_id) or gate_rules().get(rule_id)
        if rule is None or rule.name == rule_id:
            return rule_id
        return f"{rule_id} {rule.name}"

    def audit_policy(self, entry: LogEntry) -> ActivePolicy:
        return self.base_policy or self._local_policies.at(first_parent(entry.commit.parents))

    def load_details(self, entry: LogEntry) -> CommitDetails:
        if entry.commit.id not in self._details:
            self._details[entry.commit.id] = load_commit_details(
                self.repo, entry, self.policy, self.audit_policy(entry)
            )
        return self._details[entry.commit.id]

    def search(self, message: str) -> list[LogEntry]:
        if not self.head:
            return []
        return read_log(
            self.repo, CommitRange(self.base, self.head), self.policy, self.scope.limit, LogFilter(message=message)
        )
