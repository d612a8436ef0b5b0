"""Read JUnit XML, as each runner writes it, into one outcome for each test."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from junitparser import JUnitXml, JUnitXmlError, Skipped, TestCase, TestSuite

_MAX_MESSAGE_CHARS = 2000
# What a runner calls the entry that stands for a file or a package whose tests it could not load.
_LOAD_FAILURE_NAME = re.compile(
    r"Test suite failed to run|^TestMain$|\[(?:build|setup) failed\]|^initializationError$|^[^ ]+\.[cm]?[jt]sx?$"
)
_LOAD_FAILURE_MESSAGE = re.compile(
    r"failed on (?:setup|teardown)|(?:ImportError|ModuleNotFoundError|LoadError)\b"
    r"|(?:Error: )?Cannot find (?:module|package)"
)


class Outcome(IntEnum):
    PASSED = 1
    SKIPPED = 2
    FAILED = 3
    NOT_LOADED = 4

    @property
    def is_failure(self) -> bool:
        return self in (Outcome.FAILED, Outcome.NOT_LOADED)


class Case(NamedTuple):
    scope: str
    """The file, class or package, as the runner names it."""
    name: str
    outcome: Outcome
    is_whole_file: bool = False
    """It is no test, but stands for a file or a package that could not be loaded."""
    message: str = ""
    command: int = 0
    """Which of the commands ran it."""

    @property
    def is_crash(self) -> bool:
        """It is no test, but pytest's word that it gave up part way."""
        return (self.scope, self.name) == ("pytest", "internal")


Cases = dict[str, Case]
"""By the test's id."""


class UnreadableReportError(ValueError):
    """The file is no JUnit XML."""


def read_report(path: Path, checkout: Path) -> list[Case]:
    """Read a file, or each XML file in a folder. No report has no cases."""
    if path.is_dir():
        files = sorted(path.rglob("*.xml"))
    else:
        files = [path]
    cases: list[Case] = []
    for file in files:
        if not file.is_file() or not file.stat().st_size:
            continue
        try:
            document = JUnitXml.fromfile(str(file))
            # Node's runner puts tests straight under the root, so that is read as a suite too.
            cases += _read_suite(TestSuite.fromelem(document), [], checkout)
        except (JUnitXmlError, SyntaxError, ValueError, LookupError, RecursionError) as error:
            raise UnreadableReportError(str(error)) from error
    return cases


def by_id(cases: list[Case], prefix: str = "") -> Cases:
    """Tests of one name are numbered, the passing ones first, so that the order in which they ran does not matter."""
    seen: Counter[str] = Counter()
    numbered = {}
    for case in sorted(cases, key=lambda case: case.outcome):
        test_id = prefix + "::".join(part for part in (case.scope, case.name) if part)
        # pytest lists a test twice if it fails and then its fixtures do.
        if test_id in seen and case.message.startswith("failed on teardown"):
            continue
        seen[test_id] += 1
        if seen[test_id] > 1:
            test_id += f" (#{seen[test_id]})"
        numbered[test_id] = case
    return dict(sorted(numbered.items()))


def _read_suite(suite: TestSuite, titles: list[str], checkout: Path) -> Iterator[Case]:
    for case in suite.iterchildren(TestCase):
        # pytest leaves an empty entry for the test in which a run was cut short.
        if case.name or case.classname:
            yield _read_case(case, titles, checkout)
    for inner in suite.iterchildren(TestSuite):
        yield from _read_suite(inner, [*titles, inner.name or ""], checkout)


def _read_case(case: TestCase, titles: list[str], checkout: Path) -> Case:
    def relative(text: str) -> str:
        return text.replace(f"{checkout}/", "").replace(f"{checkout}\\", "").strip()

    name = relative(case.name or "")
    scope = relative(case.classname or "")
    if scope == "test":
        # Node's runner gives every test this class, and nests suites instead.
        scope = ""
        name = relative(" > ".join([*titles, name]))
    elif scope == name:
        scope = ""

    failures = [result for result in case.result if not isinstance(result, Skipped)]
    skips = [result for result in case.result if isinstance(result, Skipped)]
    is_todo = any(skip.type == "todo" for skip in skips)
    if is_todo or (skips and not failures):
        reason = relative(f"{skips[0].message or ''}\n{skips[0].text or ''}")
        return Case(scope, name, Outcome.SKIPPED, message=reason[:_MAX_MESSAGE_CHARS])
    if not failures:
        return Case(scope, name, Outcome.PASSED)

    message = relative(_describe(failures[0].message, failures[0].text))[:_MAX_MESSAGE_CHARS]
    if failures[0].message == "collection failure" or _is_whole_file(scope, name):
        return Case(scope, name, Outcome.NOT_LOADED, is_whole_file=True, message=message)
    if _LOAD_FAILURE_MESSAGE.match(message):
        return Case(scope, name, Outcome.NOT_LOADED, message=message)
    return Case(scope, name, Outcome.FAILED, message=message)


def _is_whole_file(scope: str, name: str) -> bool:
    if scope == "Test suite failed to run":
        return True
    if scope and name.endswith(("js", "jsx", "ts", "tsx")):
        return False
    return bool(_LOAD_FAILURE_NAME.search(name))


def _describe(message: str | None, text: str | None) -> str:
    """Some runners give every failure the same message, and the cause only in the text."""
    lines = [line.strip() for line in (text or "").splitlines() if line.strip()]
    if message == "collection failure":
        causes = [line.removeprefix("E ").strip() for line in lines if line.startswith("E ")]
        return "".join(causes[-1:]) or message
    if message and message not in ("Failed", "Error"):
        return message
    return "\n".join(line for line in lines if not line.startswith(("=== ", "--- ", "# ")))
