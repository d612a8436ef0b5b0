"""Find the files that lie among the code but serve only the tests, such as `shop/testing.py` or expected values."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from casan_git.policy.roles import Role, role_of

_MODULE_NAME = re.compile(
    r"(?:^|/)(_?testing|test[-_]?(?:util|helper|support|kit|tool)s?|stubs|fakes|mocks|assertions|^support)[/.]",
    re.IGNORECASE,
)
_DATA_NAME = re.compile(r"(?:^|/)((?:baseline|case|example|expected|golden|sample|snapshot|vector)s?)[/._-]")
_DATA_ENDINGS = (".json", ".jsonl", ".yaml", ".yml", ".csv", ".tsv", ".xml", ".xsd", ".txt")
_GO_TESTING_IMPORT = re.compile(r'^(?:import)?\s*"testing"$', re.MULTILINE)


@dataclass(frozen=True)
class BaseSources:
    """Only the base is asked, because the change could add a mention to suit itself."""

    tests: Collection[str]
    code: Collection[str]
    read: Callable[[str], str]

    def supporting_modules(self, paths: Iterable[str]) -> set[str]:
        paths_by_name: dict[str, list[str]] = {}
        for path in paths:
            name = self._module_name(path)
            if name:
                paths_by_name.setdefault(name, []).append(path)
        support = set()
        for name, named_paths in paths_by_name.items():
            word = re.escape(name)
            importing = rf"""(?m)^\s*(?:from|import|export)\b.*\b{word}\b|["'].*/{word}[/."']"""
            # One that has tests of its own is a part of the product.
            has_own_tests = any(name in test for test in self.tests)
            if not has_own_tests and self._only_tests_match(importing, name):
                support.update(named_paths)
        return support

    def supporting_data(self, paths: Iterable[str]) -> set[str]:
        paths_by_name: dict[str, list[str]] = {}
        for path in paths:
            name = self._data_name(path)
            if name:
                paths_by_name.setdefault(name, []).append(path)
        support = set()
        for name, named_paths in paths_by_name.items():
            # Not the host `example.com`.
            if self._only_tests_match(rf"""["'`/]{re.escape(name)}(?!\.(?:com|org|net)\b)[/._"'`-]""", name):
                support.update(named_paths)
        return support

    def _data_name(self, path: str) -> str | None:
        """The name by which a program would find the file: a usual one for tests' data, or that of a folder of data."""
        if match := _DATA_NAME.search(path):
            return match[1]
        folder = posixpath.dirname(path)
        if not folder or not path.endswith(_DATA_ENDINGS) or role_of(path) is not Role.PRODUCT:
            return None
        if any(source.startswith(f"{folder}/") for source in self.code):
            return None
        return posixpath.basename(folder)

    def _module_name(self, path: str) -> str | None:
        if match := _MODULE_NAME.search(path):
            return match[1]
        if path.endswith(".go") and _GO_TESTING_IMPORT.search(self.read(path)):
            return posixpath.basename(posixpath.dirname(path))
        return None

    def _only_tests_match(self, pattern: str, name: str) -> bool:
        """The files that bear the name themselves do not count as code."""
        if not any(re.search(pattern, self.read(path)) for path in self.tests):
            return False
        return not any(re.search(pattern, self.read(path)) for path in self.code if name not in path)
