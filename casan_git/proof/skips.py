"""Tell a skip that the code cannot have caused from one for which the base must be run."""

import re

from casan_git.proof.definitions import Definitions
from casan_git.proof.lines import read_lines, values_in, without_values
from casan_git.proof.report import Case
from casan_git.proof.sides import Sides

_ALWAYS = re.compile(r"^@(?:\w+\.)*skip\b|^(?:it|test)\.(?:skip|todo)\(|^x(?:it|test)\(")
_SKIPS = re.compile(r"\b(?:skip|skip[iI]f|skipUnless|importorskip|Skipf?|SkipNow)\(")
_ROOT_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*\b(?!=[^=])")
_ABOUT_THE_MACHINE = frozenset(
    (
        *("pytest", "unittest", "it", "test", "t", "testing", "sys", "os", "platform", "shutil", "process", "runtime"),
        *("if", "not", "and", "or", "in", "is", "None", "True", "False", "hasattr", "async"),
    )
)
_LINES_OF_A_GUARD = 2


def is_old_skip(sides: Sides, definitions: Definitions, case: Case) -> bool:
    """For a test that has not changed: whether it is skipped always, or for what the machine is or lacks."""
    definition = definitions.find(case)
    if definition is None:
        return False
    lines = read_lines(definition.path, sides.text(sides.head, definition.path))
    rest = [line.code for line in lines if line.number >= definition.line and line.code]
    above = "\n".join(line.code for line in lines if definition.first_line <= line.number < definition.line)
    decorators = [decorator.replace("\n", " ") for decorator in re.split(r"\n(?=@)", above)]
    if any(map(_ALWAYS.search, [*decorators, *rest[:1]])):
        return True
    guards = [" ".join(rest[1 : 1 + length]) for length in range(1, _LINES_OF_A_GUARD + 1)]
    return any(_explains(sides, statement, case) for statement in (*decorators, *guards))


def _explains(sides: Sides, statement: str, case: Case) -> bool:
    """The report's reason must be this statement's, because a fixture may have skipped the test first."""
    values = values_in(statement)
    if not _SKIPS.search(statement) or not any(len(value) > 2 and value in case.message for value in values):
        return False
    # pytest takes a string for a condition too.
    if re.search(r"skipif\(\s*[\"']", statement):
        return False
    if "importorskip" in statement:
        own_names = {part.removesuffix(".py") for path in (*sides.base, *sides.head) for part in path.split("/")}
        if any(value.partition(".")[0] in own_names for value in values):
            return False
    return _ABOUT_THE_MACHINE.issuperset(_ROOT_NAME.findall(without_values(statement)))
