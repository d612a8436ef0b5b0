"""Questions to git about what a push will send."""

import os
from collections.abc import Sequence

from casan_git.git.repo import Repo


def full_ref_name(repo: Repo, name: str) -> str | None:
    """None if `name` is no ref, such as a commit's id."""
    output = repo.call("rev-parse", "--verify", "--symbolic-full-name", name).stdout
    return output.decode(errors="replace").strip() or None


def push_refspecs(repo: Repo, remote: str) -> list[str]:
    """The values of `remote.NAME.push`."""
    return os.fsdecode(repo.call("config", "--get-all", f"remote.{remote}.push").stdout).split()


def tags_merged_into(repo: Repo, commits: Sequence[str]) -> list[str]:
    if not commits:
        return []
    filters = [f"--merged={commit}" for commit in commits]
    return repo.text("for-each-ref", "--format=%(refname)", *filters, "refs/tags").split()


def pushed_since(repo: Repo, remote: str, seconds: int) -> list[str]:
    """The commits to which a push has moved the remote's tracking refs since then, by their reflogs."""
    options = ("--no-show-signature", "--encoding=UTF-8", "--format=%H %gs", f"--since=@{seconds}")
    tracking_refs = f"refs/remotes/{remote}/"
    if not repo.refs(tracking_refs):
        return []
    reflog = repo.text("log", "--walk-reflogs", *options, f"--glob={tracking_refs}*", "--")
    entries = [line.partition(" ") for line in reflog.split("\n")]
    return [commit for commit, _, action in entries if action == "update by push"]


def remote_names(repo: Repo) -> list[str]:
    return repo.text("remote").split()


def default_push_remote(repo: Repo) -> str:
    branch = repo.text("branch", "--show-current")
    for setting in (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote"):
        remote = repo.config(setting)
        if remote:
            return remote
    return "origin"


def worktree_roots(repo: Repo) -> list[str]:
    """Every working tree from which a command could commit or push."""
    lines = repo.text("worktree", "list", "--porcelain").split("\n")
    return [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
