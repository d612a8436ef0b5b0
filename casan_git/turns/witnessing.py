"""Attribute a commit from what casan sees as it is made: who runs git, and which commits it reuses."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from casan_git.clients import client_in_environment
from casan_git.git import changes
from casan_git.git.blobs import BlobReader
from casan_git.git.repo import Repo
from casan_git.git.reused_commits import ReusedCommits, find_reused_commits
from casan_git.model.change import Change, Commit
from casan_git.model.makers import PERSON, UNKNOWN, Attribution, Maker
from casan_git.policy.policy import Policy
from casan_git.turns.line_makers import Circumstances, Original, attribute_change

if TYPE_CHECKING:
    from casan_git.evidence.store import EvidenceStore
    from casan_git.turns.running import RunningCall


class WitnessedCommit(NamedTuple):
    attribution: Attribution
    call: "RunningCall | None" = None
    """The agent's call that is making the commit."""
    untraced_client: str | None = None
    """The client that is making it, if none of its calls was seen to."""


def witness_commit(repo: Repo, change: Change, policy: Policy, replaced: Sequence[str] = ()) -> WitnessedCommit:
    """From within a hook of the commit. `replaced` is given by post-rewrite, newest first."""
    if not change.commits:
        change = change._replace(commits=[Commit(parents=tuple(changes.next_parents(repo)))])
    [commit] = change.commits
    if replaced:
        reused = ReusedCommits(replaced, is_replay=True)
    else:
        reused = find_reused_commits(repo, commit)
    call = None
    committer = PERSON
    if os.path.isdir(repo.state("turns")):
        call, committer = _find_committer(repo, change)

    other_lines = PERSON
    untraced_client = None
    if call is None and not reused.is_replay:
        untraced_client = client_in_environment()
    if untraced_client:
        committer = Maker("agent", untraced_client)
        other_lines = UNKNOWN if _has_running_call(repo, untraced_client) else committer
    elif not reused.is_complete or policy.bot_of(commit):
        other_lines = UNKNOWN
    if reused.is_replay and commit.id:
        # An agent that only replays a commit has not made it.
        committer = PERSON

    circumstances = Circumstances(read_originals(repo, reused.ids, policy), committer, other_lines, is_local=True)
    attribution = attribute_change(repo, change, circumstances)
    if other_lines == PERSON and _names_unseen_agent(commit, attribution, reused, policy):
        attribution = attribute_change(repo, change, circumstances._replace(committer=UNKNOWN, other_lines=UNKNOWN))
    return WitnessedCommit(attribution, call, untraced_client)


def _find_committer(repo: Repo, change: Change) -> "tuple[RunningCall | None, Maker]":
    """Also notes what running calls have written so far, since the commit may hold it."""
    from casan_git.turns.committing import committing_call
    from casan_git.turns.watching import catch_up

    call = committing_call(repo.state(), repo.work_tree(), change.commits)
    paths = [path for file in change.files for path in file.paths]
    if call is None:
        catch_up(repo, paths, None)
        return None, PERSON
    return call, catch_up(repo, paths, (call.turn, call.call)) or Maker("agent", call.client, turn=call.turn)


def _has_running_call(repo: Repo, client: str) -> bool:
    from casan_git.turns.running import load_running

    return any(call.client == client for call in load_running(repo.state()))


def _names_unseen_agent(commit: Commit, attribution: Attribution, reused: ReusedCommits, policy: Policy) -> bool:
    """Whether the message gives an agent credit for work of which casan has seen nothing."""
    return policy.by_agent(commit) and attribution.maker.by != "agent" and not reused.ids


def read_originals(
    repo: Repo, commit_ids: Sequence[str], policy: Policy, stores: "Sequence[EvidenceStore]" = ()
) -> list[Original]:
    """In the order given. Without `stores`, this clone's evidence is read."""
    if not commit_ids:
        return []
    from casan_git.evidence.store import EvidenceStore
    from casan_git.turns.saved_attributions import known_attribution

    stores = stores or [EvidenceStore(repo)]
    shallow = repo.shallow_commits()
    commits = [changes.read_commit_ref(repo, commit_id) for commit_id in commit_ids if commit_id not in shallow]
    originals = {}
    for change in changes.commit_changes(BlobReader(repo, policy.max_file_bytes), commits):
        [commit] = change.commits
        attribution = known_attribution(repo, commit, stores, policy)
        if attribution is None:
            # The first release recorded the turns of a commit only in its message.
            maker = policy.maker_of(commit, UNKNOWN)
            attribution = Attribution(maker if maker.by == "agent" else UNKNOWN, turns=commit.turn_ids())
        originals[commit.id] = Original(change, attribution)
    return [originals[commit.id] for commit in commits]
