"""Working under the pre-commit framework."""

import os

from casan_git.git.caller import calling_options, configured_hooks, hooks_folder
from casan_git.git.repo import Repo
from casan_git.model.files import read_file

CONFIG = ".pre-commit-config.yaml"
HOOK_IDS = {
    "pre-commit": "casan-audit",
    "commit-msg": "casan-commit-msg",
    "post-commit": "casan-attest",
    "pre-push": "casan-push",
}
_PUSHES_ALL = {"--all": "refs/heads", "--branches": "refs/heads", "--tags": "refs/tags", "--mirror": "refs"}


def is_calling() -> bool:
    return os.environ.get("PRE_COMMIT") == "1"


def configured_stages(repo: Repo) -> list[str]:
    """The stages for which the project's pre-commit config lists one of our hooks."""
    path = os.path.join(repo.work_tree(), CONFIG)
    lines = read_file(path).decode(errors="replace").split("\n") if os.path.isfile(path) else []
    text = "\n".join(line.partition("#")[0] for line in lines)
    return [stage for stage, hook_id in HOOK_IDS.items() if hook_id in text]


def missing_stages(repo: Repo) -> list[str]:
    """Configured stages that git will never run: a plain `pre-commit install` sets up only the first."""
    folder = hooks_folder(repo)
    fileless = (stage for stage in configured_stages(repo) if not os.access(os.path.join(folder, stage), os.X_OK))
    return [stage for stage in fileless if not runs_from_git_config(repo, stage)]


def runs_from_git_config(repo: Repo, stage: str) -> bool:
    return "hook-impl" in configured_hooks(repo, stage)


def message_file(repo: Repo) -> str:
    """The one that git has just written. A top-level `files` or `exclude` keeps pre-commit from naming it."""
    paths = (os.path.join(repo.git_dir, name) for name in ("COMMIT_EDITMSG", "MERGE_MSG"))
    return max(paths, key=lambda path: os.path.getmtime(path) if os.path.exists(path) else 0)


def first_in_push() -> tuple[tuple[str, str, str], list[str]]:
    """The ref with its old and new commit, and the remote's name and URL. pre-commit keeps git's own input."""
    ref, old, new, branch, *remote = (
        os.environ.get("PRE_COMMIT_" + name, "")
        for name in ("REMOTE_BRANCH", "FROM_REF", "TO_REF", "LOCAL_BRANCH", "REMOTE_NAME", "REMOTE_URL")
    )
    return (ref, old, new or branch), remote


def named_in_push(repo: Repo) -> list[str]:
    """What the command line of the running `git push` sends. pre-commit tells its hooks of the first ref only."""
    words = calling_options("git", "push") or []
    sources = [word.lstrip("+").partition(":")[0] for word in words if not word.startswith("-")][1:]
    patterns = [*(_PUSHES_ALL[word] for word in words if word in _PUSHES_ALL), *(one for one in sources if "*" in one)]
    return [*(one for one in sources if one and "*" not in one), *(repo.refs(*patterns) if patterns else ())]
