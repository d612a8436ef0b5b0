"""Exchange evidence with a remote: fetch into tracking refs, merge as a union, push, and retry."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import NamedTuple

from casan_git.evidence.store import EVIDENCE, NOTES, Store, Tips, local_tips
from casan_git.evidence.trust import holds_record
from casan_git.git import remotes
from casan_git.git.refs import exchanging, set_refs
from casan_git.git.remotes import RemoteError
from casan_git.git.repo import Repo
from casan_git.git.trees import differences
from casan_git.model.errors import CasanError
from casan_git.model.files import read_file, write_file
from casan_git.policy.policy import Policy

TRACKING = "refs/casan/remotes"

_ATTEMPTS = 60
_ATTEMPTS_WHILE_STUCK = 3
_UNREACHABLE = ("Could not read from remote", "could not read Username", "unable to access", "Authentication failed")


class Exchange(NamedTuple):
    remote: str
    received: int
    sent: int
    damage: str
    """How the remote's evidence had been rewritten since this clone last saw it whole; empty if it had not."""


def evidence_remote(repo: Repo, policy: Policy) -> str:
    """The one remote that evidence goes to. A clone that calls it something else says so in `casan.remote`."""
    if chosen := repo.config("casan.remote"):
        return chosen
    remote = policy.config.evidence_remote
    # A checkout can bring a bare repository along, whose hooks a push would run.
    if remotes.is_path(repo, remote):
        raise CasanError(
            f"The policy's evidence.remote is a path on this machine, {remote!r}.",
            "Name a remote or a server's URL there. Or, if you trust that path: `git config casan.remote PATH`.",
        )
    return remote


def tracked_tips(repo: Repo, remote: str) -> Tips:
    """The remote's refs as last fetched or pushed."""
    names = _tracking(remote)
    refs = repo.refs(*names.values())
    return Tips(refs.get(names[EVIDENCE]), refs.get(names[NOTES]))


def download(repo: Repo, remote: str) -> Tips:
    """Update the tracking refs, and nothing else."""
    with _exchanging(repo, remote):
        remotes.fetch_refs(repo, remote, _tracking(remote))
        return tracked_tips(repo, remote)


def fetch(repo: Repo, remote: str, policy: Policy) -> Exchange:
    with _exchanging(repo, remote):
        return _take(repo, remote, remote, policy)


def push(repo: Repo, remote: str, policy: Policy) -> Exchange:
    """To each URL that git pushes to for this remote. One that fails does not keep the evidence from the others."""
    done, causes = list[Exchange](), []
    with _exchanging(repo, remote):
        for place in remotes.push_places(repo, remote):
            try:
                done.append(_push_to(repo, remote, place, policy))
            except RemoteError as error:
                causes.append(error.cause)
    if causes:
        raise RemoteError(
            f"The evidence could not be pushed to {remotes.without_credentials(remote)}:\n{causes[0]}",
            f"It is kept here. Once {EVIDENCE} and {NOTES} can be pushed there, run `casan push`.",
        )
    _, received, sent, damage = zip(*done, strict=True)
    return Exchange(remote, sum(received), max(sent), max(damage))


def ever_fetched(repo: Repo, remote: str) -> bool:
    return os.path.exists(_known_path(repo, remote))


def remote_damage(repo: Repo, remote: str, policy: Policy) -> str:
    return _damage(repo, _known_path(repo, remote), tracked_tips(repo, remote), policy)


def damage_between(repo: Repo, old: str, new: str | None, policy: Policy) -> str:
    """How moving the evidence ref from `old` to `new` does more than add to it; empty if it does not."""
    if new is None:
        return "the evidence ref was deleted"
    if not repo.is_ancestor(old, new):
        return "the history of the evidence ref was rewritten"
    store, changed = Store(repo, Tips()), differences(repo, old, new) if old != new else ()
    lost = sum(holds_record(store, difference.path, difference.old, policy) for difference in changed)
    return f"{lost:,} of its records were removed or altered" if lost else ""


@contextmanager
def _exchanging(repo: Repo, remote: str) -> Iterator[None]:
    if remotes.url_of(repo, remote) is None:
        raise CasanError(f"There is no remote {remote!r}.", "Add it, or name another: `git config casan.remote NAME`.")
    try:
        with exchanging(repo, _tracking(remote).values()):
            yield
    except OSError as error:
        # A gate or a reader goes on with what it has, as when git itself cannot write.
        raise RemoteError(str(error), "Try again once this clone can be written to.") from error


def _take(repo: Repo, remote: str, place: str, policy: Policy) -> Exchange:
    """`place` is the remote, or one of its push URLs."""
    from casan_git.evidence.merging import merge
    from casan_git.evidence.writing import transact

    remotes.fetch_refs(repo, place, _tracking(remote))
    before, theirs, known = local_tips(repo), tracked_tips(repo, remote), _known_path(repo, place)
    damage = _damage(repo, known, theirs, policy)
    after = transact(repo, lambda store, writer: merge(store, writer, theirs, policy))
    if not damage:
        _remember(known, theirs)
    return Exchange(remote, _gained(repo, before, after), 0, damage)


def _push_to(repo: Repo, remote: str, place: str, policy: Policy) -> Exchange:
    """git words a lost race in many ways, so a push is tried again whenever the remote has moved."""
    from casan_git.evidence.writing import pause

    received, damage, stuck, last = 0, "", 0, None
    for attempt in range(_ATTEMPTS):
        try:
            fetched = _take(repo, remote, place, policy)
            received, damage = received + fetched.received, damage or fetched.damage
            return Exchange(remote, received, _upload(repo, remote, place), damage)
        except RemoteError as error:
            cause, seen = error.cause, tracked_tips(repo, remote)
        stuck, last = (stuck + 1 if seen == last else 1), seen
        if stuck == _ATTEMPTS_WHILE_STUCK or any(words in cause for words in _UNREACHABLE):
            break
        pause(attempt, 0.04)
    raise RemoteError(cause)


def _upload(repo: Repo, remote: str, place: str) -> int:
    ours, theirs = local_tips(repo), tracked_tips(repo, remote)
    if ours == theirs:
        return 0
    refs = {ref: tip for ref, tip in zip((EVIDENCE, NOTES), ours, strict=True) if tip}
    remotes.push_refs(repo, place, refs)
    set_refs(repo, {_tracking(remote)[ref]: tip for ref, tip in refs.items()})
    _remember(_known_path(repo, place), ours)
    return _gained(repo, theirs, ours)


def _tracking(remote: str) -> dict[str, str]:
    return {EVIDENCE: f"{TRACKING}/{_slug(remote)}/evidence", NOTES: f"{TRACKING}/{_slug(remote)}/notes"}


def _slug(remote: str) -> str:
    is_plain = remote.replace("-", "").replace("_", "").isalnum()
    return remote if is_plain else sha256(os.fsencode(remote)).hexdigest()[:16]


def _known_path(repo: Repo, place: str) -> str:
    """By URL: a remote that has been pointed at a new, empty repository has lost nothing."""
    return repo.state("remotes", _slug(remotes.without_credentials(remotes.fetch_url(repo, place))))


def _remember(known_path: str, tips: Tips) -> None:
    """Note the last state in which the remote had lost nothing."""
    write_file(known_path, (tips.evidence or "").encode())


def _damage(repo: Repo, known_path: str, theirs: Tips, policy: Policy) -> str:
    known = read_file(known_path).decode() if os.path.exists(known_path) else ""
    return damage_between(repo, known, theirs.evidence, policy) if repo.resolve(known) else ""


def _gained(repo: Repo, before: Tips, after: Tips) -> int:
    changed = differences(repo, before.evidence, after.evidence) if before.evidence != after.evidence else ()
    return sum(difference.new is not None for difference in changed)
