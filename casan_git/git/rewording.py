"""Change the message of a commit that is being made, or was just made. The index and the working tree stay."""

import os
import re
from collections.abc import Sequence

from casan_git.git.caller import stored_lines
from casan_git.git.repo import Repo
from casan_git.model.files import read_file, write_file

_TRAILER = r"[A-Za-z0-9-]+: |\(cherry picked from commit "


def add_trailers(repo: Repo, message_file: str, trailers: Sequence[str]) -> None:
    """`git interpret-trailers` would break a URL on the last line, and add whatever `trailer.*` settings ask for."""
    raw = read_file(message_file).decode(errors="surrogateescape").split("\n")
    lines = [line.rstrip() for line in raw]
    # git names the index to a commit's hooks. Anywhere else, the message has been cleaned up already.
    stored = stored_lines(repo, lines) if "GIT_INDEX_FILE" in os.environ else range(len(lines))
    _, gap, last = "\n".join(lines[number] for number in stored).strip().rpartition("\n\n")
    if missing := [trailer for trailer in trailers if trailer not in last.split("\n")]:
        end = max((number + 1 for number in stored if lines[number]), default=0)
        added = missing if gap and _holds_trailers(last) else ["", *missing]
        text = "\n".join([*raw[:end], *added, *(raw[end:] or [""])])
        write_file(message_file, text.encode(errors="surrogateescape"))


def committed_since(repo: Repo, seconds: int) -> set[str]:
    """The commits that `git commit` has made in this working tree since then, and that no remote has."""
    form = ("--no-show-signature", "--encoding=UTF-8", "--date=unix", "--format=%H %gd %gs")
    entries = repo.text("log", "--walk-reflogs", "--max-count=100", *form, "HEAD", "--")
    rows = (line.split(" ", 2) for line in entries.split("\n") if line)
    made = {
        commit
        for commit, selector, action in rows
        if action.startswith("commit") and int(selector.rpartition("{")[2].rstrip("}")) >= seconds
    }
    return made.intersection(repo.text("rev-list", "--max-count=100", "HEAD", "--not", "--remotes", "--").split())


def raw_message(repo: Repo, commit: str) -> bytes:
    return repo.objects.content(commit).partition(b"\n\n")[2]


def reworded(repo: Repo, commit: str, parents: Sequence[str], message: bytes) -> str:
    """A commit with the same tree, people and dates. It is signed if the original is."""
    lines = os.fsdecode(repo.objects.content(commit).partition(b"\n\n")[0]).split("\n")
    headers = {name: value for name, _, value in (line.partition(" ") for line in lines)}
    env: dict[str, str] = {}
    for role in ("AUTHOR", "COMMITTER"):
        who, _, date = headers[role.lower()].rpartition("> ")
        name, _, address = who.rpartition(" <")
        env |= {f"GIT_{role}_NAME": name, f"GIT_{role}_EMAIL": address, f"GIT_{role}_DATE": "@" + date}
    signing = ["-S"] if headers.keys() & {"gpgsig", "gpgsig-sha256"} else []
    options = [*signing, *(word for parent in parents for word in ("-p", parent))]
    return repo.run("commit-tree", *options, headers["tree"], stdin=message, env=env).decode().strip()


def replace_head(repo: Repo, old: str, new: str, reason: str) -> None:
    """It fails if HEAD has moved on meanwhile."""
    repo.run("update-ref", "-m", reason, "HEAD", new, old)


def _holds_trailers(paragraph: str) -> bool:
    """git also lets other lines stand beside a sign-off."""
    lines = re.sub(r"\n[ \t]", " ", paragraph).split("\n")
    return all(re.match(_TRAILER, line) for line in lines) or any(line.startswith("Signed-off-by: ") for line in lines)
