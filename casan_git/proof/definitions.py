"""Find where a reported test is written, and its text. This goes by layout, and so serves most languages."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from casan_git.proof.report import Case
from casan_git.proof.sides import Entries, Sides, is_source

_FUNCTION = re.compile(r"\b(?:def|func|fn|fun|void|function) +(?:\([^)]*\) *)?(\w+)")
_TITLED = re.compile(
    r"""(?:\b(?:it|test|specify|scenario|example)(?:\.\w+)*(?:\([^()]*\))?|^\s*[\])`]+\)?|\]\))"""
    r"""\s*[( ]\s*(["'`])((?:\\.|(?!\1).)+)\1"""
)
_PLACEHOLDER = re.compile(r"%[sdifjop#]|[$#]\{[^}]*\}|\$[\w.]+")
_PARAMETERS = re.compile(r"[\[(/].*", re.DOTALL)
_GROUP = re.compile(r"""\s*(?:class +(?P<class>\w+)|(?:describe|suite)[\w.]*\(\s*(["'`])(?P<title>[^\\]+?)\2)""")
_DOCSTRING = re.compile(r'\Ar?""".*?"""', re.DOTALL)
# No test is declared in a longer line, and the patterns are slow on minified code.
_MAX_LINE_CHARS = 500
# Each one multiplies the ways in which a title can match.
_MAX_PLACEHOLDERS = 4


class Definition(NamedTuple):
    path: str
    line: int
    name: str
    """The function's name, or the title."""
    groups: tuple[str, ...]
    """The classes or `describe` blocks around it, the outermost first."""
    head: str
    """The decorators, and the line with the name."""
    body: tuple[str, ...]
    """The lines, without layout, comments or a docstring."""
    first_line: int
    """That of its first decorator."""

    @property
    def text(self) -> str:
        return self.head + "".join(self.body)

    @property
    def is_template(self) -> bool:
        """Whether each case fills in the title with its own values."""
        return bool(_PLACEHOLDER.search(self.name))


class Definitions:
    """Of one tree."""

    def __init__(self, sides: Sides, entries: Entries) -> None:
        self._sides = sides
        self._entries = entries
        self._by_file: dict[str, list[Definition]] = {}

    def find(self, case: Case) -> Definition | None:
        if case.is_whole_file:
            return None
        candidates = []
        for path in self.files_of(case) or self._all_test_files:
            candidates += [definition for definition in self._in_file(path) if _is_named(definition, case)]
        return max(candidates, key=lambda definition: _fit(case, definition), default=None)

    def files_of(self, case: Case) -> list[str]:
        """The files that the test's scope may name: as a path, as a dotted module, or as a Go package."""
        scope = case.scope
        if case.is_whole_file and not self._lookup(scope):
            scope = case.name
        return self._lookup(scope)

    def _lookup(self, scope: str) -> list[str]:
        words = _words(scope)
        # A class may follow the module's name, and a Go module's name precedes the package's folder.
        for end in range(len(words), 0, -1):
            if tuple(words[:end]) in self._files_by_ending:
                return self._files_by_ending[tuple(words[:end])]
        for start in range(1, len(words) + 1):
            if tuple(words[start:]) in self._go_packages:
                return self._go_packages[tuple(words[start:])]
        return []

    @cached_property
    def _files_by_ending(self) -> dict[tuple[str, ...], list[str]]:
        files = defaultdict(list)
        for path in filter(is_source, self._entries):
            if path.endswith(".go"):
                continue
            parts = posixpath.splitext(path)[0].split("/")
            for start in range(len(parts)):
                files[tuple(_words("/".join(parts[start:])))].append(path)
        return dict(files)

    @cached_property
    def _go_packages(self) -> dict[tuple[str, ...], list[str]]:
        packages = defaultdict(list)
        for path in self._entries:
            if path.endswith("_test.go"):
                packages[tuple(_words(posixpath.dirname(path)))].append(path)
        return dict(packages)

    @cached_property
    def _all_test_files(self) -> list[str]:
        """The changed ones come first."""
        paths = [path for path in self._entries if is_source(path) and self._sides.is_for_tests(path)]
        paths += [path for path in self._sides.changed_code if path.endswith(".rs") and path in self._entries]
        changed = set(self._sides.changed)
        return sorted(paths, key=lambda path: path not in changed)

    def _in_file(self, path: str) -> list[Definition]:
        if path not in self._by_file:
            self._by_file[path] = read_definitions(path, self._sides.text(self._entries, path))
        return self._by_file[path]


def parameters_of(case: Case, definition: Definition) -> str:
    """What tells one case of a test from another: `[1-2]`, a subtest's name, or the title as it was filled in."""
    if definition.is_template:
        match = _match_template(definition, case)
        return "-".join(match.groups()) if match else ""
    if case.name.endswith(definition.name):
        return ""
    return case.name.partition(definition.name)[2]


def read_definitions(path: str, text: str) -> list[Definition]:
    lines = text.split("\n")
    definitions = []
    groups_by_indent: dict[int, str] = {}
    for number, line in enumerate(lines):
        if len(line) > _MAX_LINE_CHARS:
            continue
        if line.lstrip()[:1].isalpha():
            groups_by_indent = {indent: group for indent, group in groups_by_indent.items() if indent < _indent(line)}
        if name := _name_in(line):
            start = _start_of_decorators(lines, number)
            head = _squeeze("".join(filter(_is_code, lines[start : number + 1])).replace(name, ""))
            body = _body(lines, number) or (_squeeze(line.rpartition(name)[2]),)
            groups = tuple(groups_by_indent.values())
            definitions.append(Definition(path, number + 1, name, groups, head, body, start + 1))
        if opened := _GROUP.match(line):
            groups_by_indent[_indent(line)] = opened["class"] or opened["title"]
    return definitions


def _name_in(line: str) -> str | None:
    if titled := _TITLED.search(line):
        return re.sub(r"\\(.)", r"\1", titled[2])
    if function := _FUNCTION.search(line):
        return function[1]
    return None


def _is_code(line: str) -> bool:
    """Rust's `#[test]` is no comment."""
    content = line.strip()
    return content.startswith("#[") or not (content == "" or content.startswith(("#", "//")))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _start_of_decorators(lines: list[str], number: int) -> int:
    start = number
    for above in range(number - 1, -1, -1):
        line = lines[above]
        # A blank line ends the decorators, unless it parts the rows of a table.
        if not line.strip() and above + 1 == start:
            break
        if not _is_code(line):
            continue
        if _indent(line) < _indent(lines[number]):
            break
        if _indent(line) > _indent(lines[number]) or line.strip()[0] in ")]":
            continue
        if not line.lstrip().startswith(("@", "#[", "it.each", "test.each")):
            break
        start = above
    return start


def _body(lines: list[str], number: int) -> tuple[str, ...]:
    body = []
    for line in lines[number + 1 :]:
        if not _is_code(line):
            continue
        content = line.strip()
        if _indent(line) > _indent(lines[number]):
            body.append(_squeeze(content))
        elif not (content.startswith(")") and content.endswith((":", "{"))):
            break
    return tuple(_DOCSTRING.sub("", "\n".join(body)).split())


def _squeeze(text: str) -> str:
    """Drop what a formatter may change."""
    return re.sub(r"[\s;]+|,$", "", text).replace("'", '"')


def _words(scope: str) -> list[str]:
    return [word for word in re.split(r"[./\\$:]+", scope) if word]


def _fit(case: Case, definition: Definition) -> tuple[bool, int, int]:
    """Of several that could have the name, the best is in the right groups, and spells out the most of it."""
    is_in_groups = _title_inside(definition.groups, case) is not None
    return is_in_groups, len(_PLACEHOLDER.sub("", definition.name)), len(definition.groups)


def _is_named(definition: Definition, case: Case) -> bool:
    if definition.is_template:
        return _match_template(definition, case) is not None
    if case.name == definition.name or case.name.endswith((" " + definition.name, "::" + definition.name)):
        return True
    return _PARAMETERS.sub("", case.name) == definition.name


def _match_template(definition: Definition, case: Case) -> re.Match[str] | None:
    """A title such as `${input}` fits any name, so the case must also be in its groups."""
    title = _title_inside(definition.groups, case)
    if title is None:
        return None
    return re.search(_template_pattern(definition.name) + "$", title, re.DOTALL)


def _title_inside(groups: Sequence[str], case: Case) -> str | None:
    """Return what follows the groups in the case's name, or None if it is not in them."""
    title = case.name
    for group in groups:
        if match := re.search(rf"(?<!\S){_template_pattern(group)}(?: >)?(?: |$)", title):
            title = title[match.end() :]
        elif group not in _words(case.scope):
            return None
    return title


def _template_pattern(template: str) -> str:
    """Reports trim their names, so the spaces beside an empty value may be missing."""
    *leading, last = [re.escape(text.strip()) for text in _PLACEHOLDER.split(template)]
    return "(.*?)".join([*leading[:_MAX_PLACEHOLDERS], last])
