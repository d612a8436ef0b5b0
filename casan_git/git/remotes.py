"""Move named refs to and from a remote, whatever the user's fetch and push settings say."""

import re
from collections.abc import Mapping

from casan_git.git.refs import MOVING
from casan_git.git.repo import Repo
from casan_git.model.errors import GitError

_FETCH = ("fetch", "--quiet", "--refmap=", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")


class RemoteError(GitError):
    """The remote could not be reached, or refused."""


def url_of(repo: Repo, remote: str) -> str | None:
    """A remote's URL, or `remote` itself if it is a URL or a path."""
    return repo.config(f"remote.{remote}.url") or (remote if re.search(r"[:/\\]", remote) else None)


def is_path(repo: Repo, remote: str) -> bool:
    """Whether git would take `remote` itself for a place on this machine, or hand it to a helper program."""
    is_server = re.match(r"(?!file:)[^/\\:]{2,}:(?!:)", remote)
    return url_of(repo, remote) == remote and not is_server


def fetch_url(repo: Repo, remote: str) -> str:
    """Where git would fetch from: the first URL, after `insteadOf`."""
    return repo.text("ls-remote", "--get-url", "--", remote)


def push_places(repo: Repo, remote: str) -> list[str]:
    """The remote itself, unless git pushes to other URLs than the one that it fetches from."""
    urls = repo.call("remote", "get-url", "--push", "--all", "--", remote).stdout.decode(errors="replace").splitlines()
    return urls if urls and urls != [fetch_url(repo, remote)] else [remote]


def fetch_refs(repo: Repo, remote: str, refs: Mapping[str, str]) -> None:
    """Make each local ref match its remote one, absence included. Keys are remote names."""
    # Fetching an absent ref by name is fatal; a glob is not.
    refspecs = (f"+{theirs}*:{ours}*" for theirs, ours in refs.items())
    _talk(repo, *_FETCH, "--no-filter", "--prune", "--no-prune-tags", "--", remote, *refspecs)


def fetch_commits(repo: Repo, remote: str, refs: list[str]) -> None:
    """Bring the commits of remote refs, and make no local ref."""
    _talk(repo, *_FETCH, "--", remote, *refs)


def push_refs(repo: Repo, remote: str, refs: Mapping[str, str]) -> None:
    """Fast-forward remote refs to commits: all or none, or in this order where the remote cannot promise that.

    No hook runs, so a pre-push hook may call this.
    """
    only = ("--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
    unmirrored = ("-c", f"remote.{remote}.mirror=false") if repo.config(f"remote.{remote}.mirror") else ()
    refspecs = [f"{commit}:{ref}" for ref, commit in refs.items()]
    try:
        _talk(repo, *unmirrored, "push", *only, "--atomic", "--", remote, *refspecs)
    except RemoteError as error:
        if "does not support --atomic" not in error.cause:
            raise
        for refspec in refspecs:
            _talk(repo, *unmirrored, "push", *only, "--", remote, refspec)


def list_remote(repo: Repo, remote: str, *patterns: str) -> dict[str, str]:
    lines = _talk(repo, "ls-remote", "--", remote, *patterns).splitlines()
    return {ref: commit for commit, _, ref in (line.partition("\t") for line in lines)}


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def _talk(repo: Repo, *args: str) -> str:
    done = repo.call(*MOVING, *args)
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()
        said = "\n".join([line.rstrip() for line in lines if line.strip() and not line.startswith("hint:")][-6:])
        raise RemoteError(
            without_credentials(said) or f"git exited with {done.returncode}.",
            "Try again once `git ls-remote` reaches that remote.",
        )
    return done.stdout.decode(errors="replace")
