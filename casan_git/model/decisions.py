"""What the guard decides about a tool call."""

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from casan_git.model.finding import Finding
else:
    # An ordinary call has no finding, and NamedTuple would compile a quoted name.
    Finding = object

Action = Literal["allow", "ask", "deny"]


class PlannedPush(NamedTuple):
    """What a call that pushes has git do, in its command line and in the scripts that it runs."""

    commands: str
    """One to a line. A value that is only known at run time stands as a variable."""
    commits: bool


class CallEffects(NamedTuple):
    """What a call would do, for the trace. Paths are relative to the repository, and those outside are left out."""

    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    commands: tuple[tuple[str, ...], ...] = ()
    """For each simple command, its program, subcommands, script names and a few flags. No free argument."""
    reads_credential: bool = False
    commits: bool = False
    writes_unnamed_files: bool = False
    """It makes files that `writes` may lack."""
    push: PlannedPush | None = None
    """Never stored."""


class FileAtRisk(NamedTuple):
    """A file that a call would destroy, and that no commit holds."""

    root: str
    """The working tree that `path` starts from."""
    path: str
    is_vital: bool
    """If no copy of it can be saved, the user must be asked before the call runs."""
    only_if_kept: bool = False
    """For an ignored file, or a folder that ends in a slash: only what a snapshot would keep of it is copied."""


class Decision(NamedTuple):
    action: Action
    rule: str = ""
    reason: str = ""
    """Shown to the agent and the user. It holds no secret."""
    alternative: str = ""
    facts: CallEffects = CallEffects()
    doomed: tuple[FileAtRisk, ...] = ()
    """The files to save a copy of before the call runs."""
    findings: tuple[Finding, ...] = ()
    """What an approver could waive to let the call pass. `reason` is traced, and so names no fingerprint."""
