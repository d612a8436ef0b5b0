"""What a hook does once the team has dropped casan: nothing, but say how to remove it."""

import os
import sys

from casan_git.adopt.departure import Departure, find_departure
from casan_git.git.repo import Repo
from casan_git.model.errors import CasanError

_DROPPED = "The default branch has dropped casan, so its hooks check nothing here. To remove them, run: {}"
_UNCONFIRMED = (
    "The default branch seems to have dropped casan, but its server has not confirmed that, so the hooks go on. "
    "If it has, run: {}"
)
_SPEAKING_STAGES = ("commit-msg", "pre-push")


def step_aside(stage: str, arguments: list[str]) -> int | None:
    """Returns the hook's exit code, or None if the hook is to do its work."""
    if stage == "agent" and len(arguments) != 2:
        return None  # Only a project's hooks step aside, and they pass a client and an event.
    try:
        with Repo() as repo:
            departure = find_departure(repo, may_remember=stage == "agent")
    except (CasanError, OSError):
        return None
    if departure is Departure.NONE:
        return None
    is_confirmed = departure is Departure.CONFIRMED
    notice = (_DROPPED if is_confirmed else _UNCONFIRMED).format(_removal_command(repo))
    if stage in _SPEAKING_STAGES:
        print("casan:", notice, file=sys.stderr)
    if not is_confirmed:
        return None
    if stage != "agent":
        return 0
    from casan_git.cli.hooks.agent import answer_unjudged

    return answer_unjudged(arguments, notice)


def _removal_command(repo: Repo) -> str:
    import shlex
    import shutil

    from casan_git.model.locations import FALLBACK

    if shutil.which("casan"):
        return "casan uninstall"
    command = ["python3", repo.state(FALLBACK, "casan-hook.py")]
    if os.path.isdir(repo.state(FALLBACK, "runtime")):
        command += ["--runtime", repo.state(FALLBACK, "runtime")]
    return shlex.join([*command, "uninstall"])
