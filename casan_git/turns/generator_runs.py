"""The calls of a turn that ran a build system, which writes scripts and Makefiles of its own."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from casan_git.model.trace import Turn

_AUTOTOOLS = ("aclocal", "autoconf", "autoheader", "automake", "autoreconf", "libtoolize")
_AUTOTOOLS_SCRIPTS = ("autogen.sh", "bootstrap", "bootstrap.sh", "config.status", "configure")
_OTHER_GENERATORS = ("cmake", "ctest", "gmake", "gradle", "gradlew", "gyp", "make", "ninja", "node-gyp", "qmake")
_GENERATORS = (*_AUTOTOOLS, *_AUTOTOOLS_SCRIPTS, *_OTHER_GENERATORS)
_SHELLS = ("sh", "bash")


class GeneratorRun(NamedTuple):
    begun: float
    ended: float
    other_commands: list[tuple[str, ...]]
    named_writes: list[str]
    """The files that the command line itself writes."""

    def runs_nothing_else(self, transparent_commands: Collection[str]) -> bool:
        return all(is_transparent(command, transparent_commands) for command in self.other_commands)


def list_generator_runs(turn: Turn) -> Iterator[GeneratorRun]:
    ends = {step.call: (step.time + 1) / 1000 for step in turn.steps if step.kind == "result"}
    for step in turn.steps:
        if step.kind != "call" or step.number not in ends:
            continue
        others = [tuple(command) for command in step.commands if not _is_generator(command)]
        if len(others) < len(step.commands):
            yield GeneratorRun(step.time / 1000, ends[step.number], others, list(turn.named(step.writes)))


def is_transparent(command: tuple[str, ...], transparent_commands: Collection[str]) -> bool:
    """Whether it writes no file but those that its call's step names."""
    return command[0] in transparent_commands or " ".join(command[:2]) in transparent_commands


def _is_generator(command: tuple[str, ...]) -> bool:
    program = command[-1] if command[0] in _SHELLS else command[0]
    return program.rpartition("/")[2] in _GENERATORS
