"""A folder that holds a commit's files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from casan_git.git.caller import is_true
from casan_git.git.changes import listed
from casan_git.git.refs import UNHOOKED
from casan_git.git.repo import Repo
from casan_git.git.status import statuses


@contextmanager
def checked_out(repo: Repo, commit: str) -> Iterator[str]:
    """The working tree, with whatever is installed in it, if that is the commit or a forge's trial merge of it.

    Otherwise a temporary worktree.
    """
    head = repo.resolve("HEAD")
    is_there = head and commit in (head, *listed(repo, head).parents[1:])
    if repo.root and is_there and not _differs(repo):
        yield repo.root
        return
    with TemporaryDirectory(prefix="casan-") as parent:
        folder = os.path.join(parent, "checkout")
        # Inside a hook, GIT_INDEX_FILE names the user's index, which the checkout would overwrite.
        env = {name: value for name, value in os.environ.items() if name != "GIT_INDEX_FILE"}
        with Repo(repo.root or repo.git_dir, env) as apart:
            whole = ("-c", "core.sparseCheckout=false")
            apart.run(*UNHOOKED, *whole, "worktree", "add", "--quiet", "--detach", folder, commit)
        try:
            yield folder
        finally:
            repo.call("worktree", "remove", "--force", folder)


def _differs(repo: Repo) -> bool:
    """Whether the working tree lacks any of HEAD's files as they are."""
    return is_true(repo.config("core.sparsecheckout")) or bool(statuses(repo, untracked=False))
