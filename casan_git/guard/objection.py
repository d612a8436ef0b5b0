"""What each of the guard's checks yields."""

from typing import NamedTuple

from casan_git.detect.shell.command import ShellCommand
from casan_git.model.decisions import Decision, FileAtRisk

UNREADABLE = "unreadable"
"""The rule for a command line or a file that the guard could not read."""
UNREAD_SCRIPT = "unread-script"
"""The rule for a script, a recipe or a file of statements that is past a limit."""
READ_CREDENTIAL = "read-credential"
WRITE_MASK = "write-mask"
"""The rule for a call that would write `SECRET_MASK` somewhere."""


class Objection(NamedTuple):
    """One reason not to run a call."""

    rule: str
    detail: str | None = None
    """Shown after the rule's own reason."""
    path: str | None = None
    """The file concerned, as `PathResolver.label` spells it."""
    command: ShellCommand | None = None
    callers: tuple[ShellCommand, ...] = ()
    """If `command` stands in a script or recipe, the commands that lead to it."""
    source: str | None = None
    """Names that script or recipe."""
    audit_decision: Decision | None = None
    """Set if `rule` is one of the audit's rules. Those are not in the guard's tables, so they bring their own text."""
    doomed: tuple[FileAtRisk, ...] = ()
    """Uncommitted files that the call would destroy."""
    only_needs_copy: bool = False
    """The call may run unasked once the doomed files are copied."""
