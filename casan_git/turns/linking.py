"""Link a commit to the turns whose edits it holds, or whose tool call makes it."""

from collections.abc import Sequence
from typing import NamedTuple

from casan_git.audit.rules.traces import is_test_or_build
from casan_git.evidence.trace_log import TraceLog, is_turn_id, turn_ids
from casan_git.git.repo import Repo
from casan_git.model.change import Change, Commit, FileChange
from casan_git.model.finding import digest
from casan_git.model.runs import Standings, standing_flags
from casan_git.model.trace import Step, Turn
from casan_git.policy.policy import Policy
from casan_git.turns.certify import PASSING
from casan_git.turns.events import commit_events, trace_of
from casan_git.turns.running import RunningCall

BUILD_RULE = "A8"
_MOST_LATER_TURNS = 20


class TurnLinks(NamedTuple):
    """The turns behind a commit that is not made yet."""

    turns: Sequence[Turn]
    call: RunningCall | None
    """The agent's call that is making the commit. None if a person is."""
    standings: Standings
    """What the runs show about the commit's code."""

    def step(self, turn_id: str, files: Sequence[FileChange]) -> Step:
        """What marks the commit's place in one of the turns."""
        step = Step("commit", flags=standing_flags(self.standings), change=change_digest(files))
        if self.call and self.call.turn == turn_id:
            return step._replace(call=self.call.call)
        return step

    def traced(self, change: Change) -> Change:
        """The change with its turns, as they will be once the commit is marked in them."""
        turns = []
        for turn in self.turns:
            commit_step = self.step(turn.id, change.files)._replace(number=len(turn.steps))
            turns.append(turn._replace(steps=[*turn.steps, commit_step]))
        return with_turns(change, turns)


def with_turns(change: Change, turns: Sequence[Turn]) -> Change:
    if not turns:
        return change
    trace = (*trace_of(turns), *commit_events(turns, change_digest(change.files)))
    return change._replace(trace=trace, by_agent=True)


def turn_ids_in_trailers(commits: Sequence[Commit]) -> list[str]:
    """The ids in the commits' trailers, and in their verdicts where those have been read. Each once."""
    ids: list[str] = []
    for commit in commits:
        ids += commit.turn_ids()
    return list(dict.fromkeys(ids))


def link_pending_commit(
    repo: Repo, change: Change, policy: Policy, writers: Sequence[str], call: RunningCall | None
) -> TurnLinks:
    """The turns behind the commit that is being made, oldest first. `writers` are those whose work it holds."""
    state = repo.state()
    ids = [*turn_ids_in_trailers(change.commits), *writers]
    if call:
        ids.append(call.turn)
    turns = load_turns(repo, list(dict.fromkeys(ids)), policy)

    if turns and any(policy.rules[BUILD_RULE].looks_at(file.path) for file in change.files):
        # A build file may be changed in one turn and tried in the next.
        tester = _newest_turn_that_tested(state, policy, since=min(map(_start_time, turns)))
        if tester and all(turn.id != tester.id for turn in turns):
            turns.append(tester)
    turns.sort(key=_start_time)
    standings: Standings = {}
    if turns and change.commits:
        from casan_git.turns.tested_code import standings_of_commit

        standings = standings_of_commit(repo, policy, turns, call)
    return TurnLinks(turns, call, standings)


def turns_of(repo: Repo, change: Change, policy: Policy) -> list[Turn]:
    """The turns that the commits' trailers name, each up to where this change was committed."""
    turns = load_turns(repo, turn_ids_in_trailers(change.commits), policy, change.commit_id)
    return [cut_at_commit(turn, change.files) for turn in turns]


def load_turns(repo: Repo, names: Sequence[str], policy: Policy, commit: str = "") -> list[Turn]:
    """From this clone's own turns, or else from what a trusted signer has published."""
    turns = {}
    not_local = []
    for turn_id in names:
        trace_log = TraceLog(repo.state(), turn_id)
        if trace_log.exists:
            turns[turn_id] = trace_log.read()
        elif is_turn_id(turn_id):
            not_local.append(turn_id)
    if not_local:
        from casan_git.evidence.store import EvidenceStore
        from casan_git.evidence.traces import published_turns

        turns |= published_turns([EvidenceStore(repo)], not_local, policy, commit)
    return [turns[turn_id] for turn_id in names if turn_id in turns]


def cut_at_commit(turn: Turn, files: Sequence[FileChange]) -> Turn:
    """Cut at the commit of this very change; after a rewrite that altered it, at the last commit of its files."""
    wanted_digest = change_digest(files)
    paths = {file.path for file in files}
    exact_length = None
    similar_length = None
    for length, step in enumerate(turn.steps, 1):
        if step.kind != "commit":
            continue
        if step.change == wanted_digest:
            exact_length = length
        elif step.outcome in PASSING and paths.intersection(turn.named(step.writes)):
            similar_length = length
    return turn.first(exact_length or similar_length or len(turn.steps))


def change_digest(files: Sequence[FileChange]) -> str:
    """By this a commit's step is known again after a rewrite."""
    lines = []
    for file in files:
        blob = file.new.id if file.new else ""
        lines.append(f"{blob} {file.path}")
    return digest(*sorted(lines))


def _start_time(turn: Turn) -> int:
    return turn.steps[0].time


def _newest_turn_that_tested(state: str, policy: Policy, since: int) -> Turn | None:
    rule = policy.rules[BUILD_RULE]
    for turn_id in turn_ids(state)[:_MOST_LATER_TURNS]:
        turn = TraceLog(state, turn_id).read()
        if _start_time(turn) < since:
            break
        for event in trace_of([turn]):
            if event.command and not event.failed and is_test_or_build(event.command, rule):
                return turn
    return None
