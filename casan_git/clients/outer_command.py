"""The shell commands with which a user's and an administrator's settings call casan, from outside any project."""

import os
import re

from casan_git.clients.client import Client
from casan_git.clients.hook_command import printf_format, read_statements
from casan_git.clients.replies import HookDecision
from casan_git.model.errors import CasanError
from casan_git.model.locations import casan_home

USER_COMMAND = re.compile(r"/bin/sh -c '[^']*/user/casan-hook\.py\" hook agent [^']*' casan [\w-]+ [\w.:-]+")
MACHINE_PROGRAMS = ("/usr/local/bin/casan", "/usr/bin/casan", "/c/Program Files/casan/bin/casan.exe")
"""Where an administrator may install casan. The last is Windows's, as Git Bash spells it."""

USER_OFF = "user-off"
"""While this folder is in `CASAN_HOME`, a user's hook that cannot run casan lets the call pass."""

_USER_CANNOT_RUN = (
    "casan could not run. The user can repair it with: casan init --user. To go on without casan: mkdir -p {folder}"
)
_MANAGED_CANNOT_RUN = "casan could not run. Ask your administrator to install it for all users of this machine."


def user_command(client: Client, event: str) -> str:
    """It names no release, so a client goes on trusting it after an upgrade."""
    home = _home_in_shell()
    start = read_statements("user-command.sh", home=home, off=USER_OFF)
    return _command(client, event, start, _USER_CANNOT_RUN.format(folder=f"{home}/{USER_OFF}"))


def managed_command(client: Client, event: str) -> str:
    start = read_statements("managed-command.sh", programs=" ".join(f'"{path}"' for path in MACHINE_PROGRAMS))
    return _command(client, event, start, _MANAGED_CANNOT_RUN)


def _command(client: Client, event: str, start: list[str], cannot_run: str) -> str:
    statements = list(start)
    if event in client.before_tool_events:
        denial = client.reply(event, "before", HookDecision("block", cannot_run))
        # A crash may end with the same exit code as a denial, and then only the output tells them apart.
        statements += read_statements(
            "outer-command-before.sh",
            reason=printf_format(cannot_run + "\n"),
            denied=f"{denial.code}:?*" if denial.stdout else f"{denial.code}:*",
            denial=printf_format(denial.stdout + "\n") if denial.stdout else "",
            permit=printf_format(client.permit),
            code=str(denial.code),
        )
    else:
        if client.events[event] == "send":
            statements += read_statements("outer-command-send.sh")
        statements += read_statements("outer-command-other.sh")
    return f"/bin/sh -c '{'; '.join(statements)}' casan {client.name} {event}"


def _home_in_shell() -> str:
    """The usual place is written with a tilde, so that the settings can be shared among a person's machines."""
    home = casan_home()
    if home == os.path.join(os.path.expanduser("~"), ".casan"):
        return "~/.casan"
    home = home.replace(os.sep, "/")
    if not home.isprintable() or re.search(r"['\"$`\\]", home):
        raise CasanError(f"{home!r} cannot stand in a hook's command.", "Set CASAN_HOME to a path without quotes or $.")
    return f'"{home}"'
