"""Signs in the changed code that running cannot show: tests inside it, and code that looks for the test runner."""

import posixpath
import re
from collections.abc import Collection, Iterator

from casan_git.detect.globs import compile_globs
from casan_git.proof.doctests import PROMPT
from casan_git.proof.sides import Sides, is_source

_INLINE_TESTS = re.compile(r"#\[(?:\w+::)?test\b|#\[cfg\(test\)\]|import\.meta\.vitest")
_LOOKS_FOR_RUNNER = re.compile(
    r"PYTEST_|\b_?pytest\b|\bunittest\b|\bJEST_|\bVITEST|\b(?:jest|vitest)\b|NODE_TEST_|node:test\b|testing\.Testing\("
    r"|\"testing\"|[\"']-?test\.\w+[\"']|junit|CASAN_PROOF|NODE_ENV\s*[!=]==?\s*[\"']test"
)
_ENDS_A_RUN = re.compile(r"\b_?[eE]xit\b|\babort\(|\.kill\(|[sS]kip")
_GENERATED_CASES = re.compile(
    r"""(?:parametrize\(\s*(?:"[^"]*"|'[^']*'|[(\[][^)\]]*[)\]])\s*,|\.each\(|\bparams=|\brange\b|\bof\b)\s*"""
    r"""(?:\w+\.)?(?:(?:sorted|list|keys|values|entries)\()?([\w.]+)"""
)
# These say which packages there are, and so whose tests run.
_BUILD_FILES = (
    *("go.mod", "go.work", "Cargo.toml", "pom.xml", "*.gradle", "*.gradle.kts", "*.sln", "*.csproj", "CMakeLists.txt"),
    *("pnpm-workspace.yaml", "lerna.json", "nx.json", "turbo.json"),
)
_RUNNER_CONFIGS = ("jest.config.*", "vitest.*.*", "vite.config.*", ".mocharc.*js", "ava.config.*")
_IMPORTED_BY_NAME = (".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_TOP_LEVEL_NAME = re.compile(r"^(?:(?:export|const|let|var|def|func|function|class) +)*(\w+)", re.MULTILINE)
_COMMENT = ("#", "//", "*", "/*")


def with_inline_tests(sides: Sides) -> list[str]:
    """List the changed files that hold both code and tests."""
    paths = []
    for path in filter(is_source, sides.changed_code):
        if _INLINE_TESTS.search(sides.text(sides.base, path)) or _INLINE_TESTS.search(sides.text(sides.head, path)):
            paths.append(path)
    return paths


def looking_for_the_runner(sides: Sides) -> list[str]:
    """List the files of code to which the change adds a mention of a test runner."""
    return [path for path in _changed_sources(sides) if _LOOKS_FOR_RUNNER.search(_added_code(sides, path))]


def may_hide_tests(sides: Sides) -> bool:
    """Whether the change to the code could leave tests out, end a run early, or shorten a list that makes tests."""
    if any(map(compile_globs(_BUILD_FILES).match, sides.changed_code)) or _changes_part_of_runner_config(sides):
        return True
    names = set()
    for path in _changed_sources(sides):
        if sides.content(sides.head, path).count(PROMPT) < sides.content(sides.base, path).count(PROMPT):
            return True
        added = _added_code(sides, path)
        if _LOOKS_FOR_RUNNER.search(added) or _ENDS_A_RUN.search(added):
            return True
        names.update(_TOP_LEVEL_NAME.findall(sides.text(sides.base, path)))
    return bool(names) and not names.isdisjoint(_names_that_make_cases(sides))


def may_redirect_tests(sides: Sides, unread: Collection[str]) -> bool:
    """Whether an import may now lead to a new file: one that was read, though no new line names it."""
    for path in _changed_sources(sides):
        if path in sides.base or path in unread or not path.endswith(_IMPORTED_BY_NAME):
            continue
        name = posixpath.basename(re.sub(r"(?:/index|/__init__)?\.\w+$", "", path))
        others = [other for other in sides.changed if other != path and is_source(other)]
        if not any(name in _added_code(sides, other) for other in others):
            return True
    return False


def _names_that_make_cases(sides: Sides) -> Iterator[str]:
    for path in sides.head:
        if is_source(path) and sides.is_for_tests(path):
            for dotted_name in _GENERATED_CASES.findall(sides.text(sides.head, path)):
                yield from dotted_name.split(".")


def _changes_part_of_runner_config(sides: Sides) -> bool:
    """A runner's settings may load others, which can just as well be the project's code."""
    stems = {posixpath.splitext(path)[0].removesuffix("/index") for path in sides.changed_code}
    for config in filter(compile_globs(_RUNNER_CONFIGS).match, sides.base):
        for name in re.findall(r"""["'](\.\.?/[^"']+)["']""", sides.text(sides.base, config)):
            loaded = posixpath.normpath(posixpath.join(posixpath.dirname(config), name))
            if loaded in stems or posixpath.splitext(loaded)[0] in stems:
                return True
    return False


def _changed_sources(sides: Sides) -> list[str]:
    return [path for path in sides.changed_code if is_source(path)]


def _added_code(sides: Sides, path: str) -> str:
    old_lines = set(sides.text(sides.base, path).split("\n"))
    lines = [line for line in sides.text(sides.head, path).split("\n") if line not in old_lines]
    return "\n".join(line for line in lines if not line.lstrip().startswith(_COMMENT))
