"""Move casan's own refs together, whatever a writer that was killed has left behind.

git's files backend moves the refs of a transaction one after the other, and git never removes a dead process's locks.
A reftable has one lock for all refs. That one is removed only after a writer of casan's has died.
"""

import json
import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from casan_git.git.repo import Repo, failure
from casan_git.model.errors import GitError
from casan_git.model.files import locked, read_file

STALE_SECONDS = 5
"""git holds a ref's lock for a moment, and itself waits only a tenth of a second for one."""

UNHOOKED = (
    *("-c", f"core.hooksPath={os.devnull}", "-c", "hook.reference-transaction.enabled=false"),
    *("-c", "hook.post-checkout.enabled=false", "-c", "hook.post-index-change.enabled=false"),
)
"""A hook may be a file of the checkout, and no stranger's code may run because casan moved a ref."""

MOVING = (*UNHOOKED, "-c", "reftable.lockTimeout=1000")
"""Settings for a git that moves casan's refs. In a reftable it waits behind the writer of any other ref."""

_JOURNAL, _EXCHANGE = "refs.lock", "exchange.lock"
_REFTABLE = "reftable/tables.list"

Moves = Mapping[str, Sequence[str | None]]
"""For each ref, its old commit and its new one. None is a ref that does not exist."""


class RefsMovedError(GitError):
    """A ref is locked, or is no longer where it was read."""


def move_refs(repo: Repo, moves: Moves) -> None:
    """All of them, or none."""
    with _at_rest(repo) as journal:
        with open(journal, "w", closefd=False) as stream:
            json.dump(moves, stream)
        try:
            _update(repo, moves)
        except RefsMovedError:
            _finish(repo, moves)
            os.ftruncate(journal, 0)
            raise
        os.ftruncate(journal, 0)


def set_refs(repo: Repo, tips: Mapping[str, str]) -> None:
    """Wherever they stood, as a fetch sets its tracking refs."""
    updates = "".join(f"update {ref} {tip}\n" for ref, tip in tips.items())
    repo.run(*MOVING, "update-ref", "--stdin", stdin=updates.encode())


def settled_refs(repo: Repo, *names: str) -> dict[str, str]:
    """As `Repo.refs`, but never from the middle of a move."""
    if not os.access(repo.state(_JOURNAL), os.W_OK):
        return repo.refs(*names)
    with _at_rest(repo):
        return repo.refs(*names)


@contextmanager
def exchanging(repo: Repo, names: Collection[str]) -> Iterator[None]:
    """For one process at a time to fetch into these refs. A slow fetch would set them back behind another's push."""
    unlock_refs(repo, names)
    with locked(repo.state(_EXCHANGE)) as under_way:
        os.ftruncate(under_way, 1)
        try:
            yield
        finally:
            os.ftruncate(under_way, 0)


def unlock_refs(repo: Repo, names: Collection[str]) -> None:
    """For refs of casan's that another git command is about to move."""
    if names:
        with _at_rest(repo):
            _outwait_locks(repo, names)


@contextmanager
def _at_rest(repo: Repo) -> Iterator[int]:
    """The empty journal, for one process at a time. A move that was cut off halfway is finished first."""
    os.makedirs(repo.state(), exist_ok=True)
    with locked(repo.state(_JOURNAL)) as journal:
        _clear_dead_exchange(repo)
        if begun := _begun(repo):
            # The dead writer's git may have outlived it.
            _outwait_locks(repo, [*begun, _REFTABLE])
            _finish(repo, begun)
        os.ftruncate(journal, 0)
        yield journal


def _clear_dead_exchange(repo: Repo) -> None:
    with suppress(BlockingIOError), locked(repo.state(_EXCHANGE), wait=False) as under_way:
        if os.read(under_way, 1):
            _outwait_locks(repo, [_REFTABLE])
            os.ftruncate(under_way, 0)


def _finish(repo: Repo, begun: Moves) -> None:
    now = repo.refs(*begun)
    if any(old != new == now.get(ref) for ref, (old, new) in begun.items()):
        left = {ref: (old, new) for ref, (old, new) in begun.items() if now.get(ref) == old}
        # `git gc` may since have pruned a commit that no ref had reached.
        _update(repo, {ref: (old, new) for ref, (old, new) in left.items() if new and repo.resolve(new)})


def _begun(repo: Repo) -> Moves:
    """If the journal is torn, git was never started."""
    try:
        return dict(json.loads(read_file(repo.state(_JOURNAL))))
    except ValueError:
        return {}


def _update(repo: Repo, moves: Moves) -> None:
    _outwait_locks(repo, moves)
    zero = "0" * (64 if repo.object_format == "sha256" else 40)
    # Deleting a ref that is absent would take the lock on all packed refs.
    lines = "".join(
        f"verify {ref} {old or zero}\n" if new == old else f"update {ref} {new or zero} {old or zero}\n"
        for ref, (old, new) in moves.items()
    )
    done = repo.call(*MOVING, "update-ref", "-m", "casan", "--stdin", stdin=f"start\n{lines}commit\n".encode())
    if done.returncode < 0:
        raise GitError("git was killed while it moved casan's refs.", "Try again.")
    if done.returncode:
        raise RefsMovedError(failure(done.args, done.stderr).cause)


def _outwait_locks(repo: Repo, names: Iterable[str]) -> None:
    for path in (_lock_of(repo, name) for name in names):
        with suppress(FileNotFoundError, NotADirectoryError):
            while abs(time.time() - os.path.getmtime(path)) < STALE_SECONDS:
                time.sleep(0.02)
            os.unlink(path)


def _lock_of(repo: Repo, name: str) -> str:
    return os.path.join(repo.common_dir, name + ".lock")
