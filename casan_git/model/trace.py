"""What an agent did: the recorded steps of a turn."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

# Every hook writes a step, and few read its runs.
if TYPE_CHECKING:
    from casan_git.model.runs import Run, Standing, Standings

MAX_STORED = 4000
"""The characters that are kept of each text in a step's detail."""


def runs_git(command: tuple[str, ...], verb: str) -> bool:
    """Whether the command runs `git VERB`, even behind a wrapper such as `env`."""
    return ("git", verb) in pairwise(command)


class Step(NamedTuple):
    """One link of a turn's hash chain. It holds an alias for each path, and is masked before it is published."""

    kind: str
    """start, prompt (a subagent's), call, result, commit, stop, interrupt, or gap where a hook could not record."""
    number: int = 0
    previous: str = ""
    """The digest of the step before. The first step has the turn's id."""
    time: int = 0
    """Milliseconds since the epoch."""
    flags: tuple[str, ...] = ()
    detail: str = ""
    """The salted digest of what stays on the machine: prompt, arguments, output."""
    client: str = ""
    head: str = ""
    policy: str = ""
    settings: str = ""
    """A digest of the policy both at HEAD and in the working tree."""
    pin: str = ""
    tool: str = ""
    decision: str = ""
    rules: tuple[str, ...] = ()
    """The rule behind a decision, or those that an audit failed."""
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    known: tuple[str, ...] = ()
    """Those of `writes` that are new files, or were read in an earlier turn of the session."""
    commands: tuple[tuple[str, ...], ...] = ()
    call: int = 0
    """The number of the call that a result answers, or that made a commit."""
    outcome: str = ""
    """ok, failed or unknown for a result; the audit's result for a commit or a stop."""
    tree: str = ""
    """The snapshot tree on which a turn began or a test ran, or the tree of a commit."""
    change: str = ""
    """A digest of the files of a commit, by which it is known again after a rewrite."""
    tokens_in: int = 0
    tokens_out: int = 0

    @property
    def command_line(self) -> str:
        return "; ".join(map(" ".join, self.commands))

    @property
    def runs(self) -> "list[Run]":
        """Of a result."""
        from casan_git.model.runs import runs_in_flags

        return runs_in_flags(self.flags)

    @property
    def standings(self) -> "Standings":
        """Of a commit. Empty in a trace of the first release."""
        from casan_git.model.runs import standings_in_flags

        return standings_in_flags(self.flags)


# The values of `Step.flags`. They are stored and hashed.
OBSERVED = "observed_only"
STAND_IN = "stand_in"
"""Followed by a colon and the release that ran in place of the pinned one."""
UNSCANNED = "unscanned"
UNWARNED = "unwarned"
TOKENS_LOST = "tokens_lost"
SECRET = "secret"
MASKED = "secret_masked"
INJECTION = "injection"
HIDDEN = "hidden_text"


class Turn(NamedTuple):
    """A turn's steps, from the first up to any point."""

    id: str
    steps: Sequence[Step]
    digest: str
    """Of the last step. For a published turn, the digest by which its commit's verdict names it."""
    paths: Mapping[str, str]
    """The path behind each alias. Published, it names only the files that the commit has or changes."""
    details: Sequence[Mapping[str, str]] = ()
    """Redacted text for each step, where that is at hand."""
    is_assembled: bool = False
    """Read from published parts, whose chain was verified then. Its steps have since got the values that were shown."""
    pushing_call: int | None = None
    """The call during whose push the turn was published. It has run, although its result is not among the steps."""

    def named(self, aliases: Sequence[str]) -> tuple[str, ...]:
        """The paths behind these aliases, as far as they are known."""
        return tuple(self.paths[alias] for alias in aliases if alias in self.paths)

    def first(self, count: int) -> "Turn":
        """The turn as it was after `count` steps."""
        digest = self.digest
        if count < len(self.steps):
            digest = self.steps[count].previous
        return self._replace(steps=self.steps[:count], digest=digest, details=self.details[:count])

    @property
    def client(self) -> str:
        return self.steps[0].client

    @property
    def call_count(self) -> int:
        return sum(step.kind == "call" for step in self.steps)

    @property
    def tokens(self) -> tuple[int, int]:
        """The input tokens and the output tokens."""
        tokens_in = sum(step.tokens_in for step in self.steps)
        tokens_out = sum(step.tokens_out for step in self.steps)
        return tokens_in, tokens_out

    @property
    def prompt(self) -> str:
        if not self.details:
            return ""
        return self.details[0].get("prompt", "")

    @property
    def state(self) -> str:
        """open, sealed or interrupted. A call after a stop opens the turn again."""
        for step in reversed(self.steps):
            if step.kind == "interrupt":
                return "interrupted"
            if step.kind == "stop" and step.decision == "allow":
                return "sealed"
            if step.kind in ("call", "stop"):
                return "open"
        return "open"


def last_commit_step(turns: Iterable[Turn]) -> Step | None:
    """Of turns that are each cut at one commit. An amended commit is marked again, and the latest mark counts."""
    marks = [turn.steps[-1] for turn in turns if turn.steps and turn.steps[-1].kind == "commit"]
    return max(marks, key=lambda step: step.time, default=None)


def standing_of_tests(turns: Iterable[Turn]) -> "Standing | None":
    """For the commit at which the turns are cut."""
    step = last_commit_step(turns)
    return step.standings.get("test") if step else None


def clients_of(turns: Iterable[Turn]) -> list[str]:
    return list(dict.fromkeys(turn.client for turn in turns if turn.client))
