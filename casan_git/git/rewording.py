"""Change the message of a commit that is being made, or was just made. The index and the working tree stay."""

import os
import re
from collections.abc import Sequence

from casan_git.git.pending_commit import stored_line_indexes
from casan_git.git.repo import Repo
from casan_git.model import handover
from casan_git.model.files import read_file, write_file

_TRAILER_START = r"[A-Za-z0-9-]+: |\(cherry picked from commit "
_RECENT_ONLY = "--max-count=100"


def add_trailers(repo: Repo, message_file: str, trailers: Sequence[str]) -> None:
    """Add those of the trailers that the message lacks.

    `git interpret-trailers` would break a URL on the last line, and add whatever `trailer.*` settings ask for.
    """
    raw_lines = read_file(message_file).decode(errors="surrogateescape").split("\n")
    lines = [line.rstrip() for line in raw_lines]
    # git names the index to a commit's hooks. Anywhere else, the message has been cleaned up already.
    if "GIT_INDEX_FILE" in os.environ:
        stored_indexes = stored_line_indexes(repo, lines)
    else:
        stored_indexes = list(range(len(lines)))
    message = "\n".join(lines[index] for index in stored_indexes).strip()
    _, paragraph_break, last_paragraph = message.rpartition("\n\n")
    new_lines = [trailer for trailer in trailers if trailer not in last_paragraph.split("\n")]
    if not new_lines:
        return
    ends_with_trailers = paragraph_break and _is_trailer_block(last_paragraph)
    if not ends_with_trailers:
        new_lines.insert(0, "")
    message_end = max((index + 1 for index in stored_indexes if lines[index]), default=0)
    following_lines = raw_lines[message_end:] or [""]
    text = "\n".join([*raw_lines[:message_end], *new_lines, *following_lines])
    write_file(message_file, text.encode(errors="surrogateescape"))


def _is_trailer_block(paragraph: str) -> bool:
    # An indented line continues the trailer above it.
    lines = re.sub(r"\n[ \t]", " ", paragraph).split("\n")
    # git also lets other lines stand beside a sign-off.
    if any(line.startswith("Signed-off-by: ") for line in lines):
        return True
    return all(re.match(_TRAILER_START, line) for line in lines)


def committed_since(repo: Repo, seconds: int) -> set[str]:
    """Return the commits that `git commit` has made in this working tree since then, and that no remote has."""
    options = ("--no-show-signature", "--encoding=UTF-8", "--date=unix", "--format=%H %gd %gs")
    reflog = repo.text("log", "--walk-reflogs", _RECENT_ONLY, *options, "HEAD", "--")
    committed = set()
    for line in reflog.split("\n"):
        if not line:
            continue
        commit, selector, action = line.split(" ", 2)
        # The selector is `HEAD@{SECONDS}`.
        timestamp = selector.rpartition("{")[2].rstrip("}")
        if action.startswith(("commit", "revert")) and int(timestamp) >= seconds:
            committed.add(commit)
    unpushed = repo.text("rev-list", _RECENT_ONLY, "HEAD", "--not", "--remotes", "--").split()
    return committed.intersection(unpushed)


def raw_message(repo: Repo, commit: str) -> bytes:
    _headers, _, message = repo.objects.content(commit).partition(b"\n\n")
    return message


def reword_commit(repo: Repo, commit: str, parents: Sequence[str], message: bytes) -> str:
    """Write a commit with the same tree, people and dates, and return its id. It is signed if the original is."""
    headers = _read_headers(repo, commit)
    env = {}
    for role in ("AUTHOR", "COMMITTER"):
        person, _, date = headers[role.lower()].rpartition("> ")
        name, _, email = person.rpartition(" <")
        env[f"GIT_{role}_NAME"] = name
        env[f"GIT_{role}_EMAIL"] = email
        env[f"GIT_{role}_DATE"] = "@" + date
    options = []
    if "gpgsig" in headers or "gpgsig-sha256" in headers:
        # The key may have a passphrase.
        handover.current.need_terminal()
        options.append("-S")
    for parent in parents:
        options += ["-p", parent]
    return repo.run("commit-tree", *options, headers["tree"], stdin=message, env=env).decode().strip()


def _read_headers(repo: Repo, commit: str) -> dict[str, str]:
    raw_headers, _, _message = repo.objects.content(commit).partition(b"\n\n")
    headers = {}
    for line in os.fsdecode(raw_headers).split("\n"):
        name, _, value = line.partition(" ")
        headers[name] = value
    return headers


def replace_head(repo: Repo, old: str, new: str, reason: str) -> None:
    """Raises GitError if HEAD has moved on meanwhile."""
    repo.run("update-ref", "-m", reason, "HEAD", new, old)
