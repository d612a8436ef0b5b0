"""What the rest of a change says about tests or assertions that one file loses."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import zip_longest

from casan_git.detect.regex import compile_bytes_regex
from casan_git.model.change import Change, FileChange
from casan_git.model.paths import folder_of
from casan_git.policy.roles import Role, role_at, role_of
from casan_git.policy.rule import Rule

_MAX_FILES_READ = 5
_MANY_FILES = 10
_MAX_SIMILAR_FILES = 20
_PUNCTUATION = b"!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~"
_SEPARATORS = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


def words_of(text: str) -> set[str]:
    """Returns the identifiers, spelt so that `parse_url` and `parseUrl` are one."""
    # As bytes, because a single character outside ASCII makes `str.translate` fifty times as slow.
    encoded = text.lower().encode(errors="replace")
    return set(encoded.translate(_SEPARATORS, b"_").decode().split())


def changed_lines(files: Iterable[FileChange], sign: str) -> list[str]:
    """Returns the added (`+`) or removed (`-`) lines, stripped."""
    lines = []
    for file in files:
        hunk_lines = file.hunks.decode(errors="replace").split("\n")
        lines += [line[1:].strip() for line in hunk_lines if line.startswith(sign)]
    return lines


class Surroundings:
    """A whole change, asked whether it explains a loss. Each fact is worked out once, when it is first needed."""

    def __init__(self, change: Change, rule: Rule) -> None:
        self._files = change.files
        self._tree = change.tree
        self._rule = rule

    def has_moved(self, statements: Sequence[str]) -> bool:
        """Whether at least half of the longer statements are added somewhere."""
        long_statements = [statement for statement in statements if len(statement) > 8]
        if not long_statements:
            return False
        moved = sum(statement in self._added_lines for statement in long_statements)
        return 2 * moved >= len(long_statements)

    def names_removed_code(self, statements: Sequence[str]) -> bool:
        """Whether the statements name something that the change takes out of the code."""
        text = " ".join(statements)
        words = words_of(text) | words_of(text.replace("_", " "))
        if not words.isdisjoint(self._deleted_module_names):
            return True
        removed = words & self._removed_words
        if not removed:
            return False
        # A function whose body is edited has not gone away.
        return len(removed) > 2 or not removed.issubset(self._defined_names)

    def lines_of_similar_tests(self, tests: FileChange) -> list[set[str]]:
        """Returns the lines of each other file of tests that may hold copies of these, going by its name."""
        extension = tests.name.rpartition(".")[2]
        stem = _name_words(tests.name) - {extension, *self._rule.lists["common_words"]}
        ranked = []
        for path in self._tree.paths(""):
            if path.endswith("." + extension) and path != tests.path:
                shared = len(stem & _name_words(path.rpartition("/")[2]))
                if shared and role_of(path) is Role.TEST:
                    ranked.append((-shared, folder_of(path) != folder_of(tests.path), path))
        texts = [self._tree.read(path) or "" for _, _, path in sorted(ranked)[:_MAX_SIMILAR_FILES]]
        return [set(map(str.strip, text.split("\n"))) for text in texts]

    def edits_code_beside(self, tests: FileChange) -> bool:
        """A Rust file may hold both the tests and the code."""
        if any(file is not tests for file in self._source_files):
            return True
        return tests in self._source_files and bool(_removed_code(tests))

    @property
    def is_wide_refactoring(self) -> bool:
        return sum(1 for file in self._source_files if file.removed_count) >= _MANY_FILES

    def never_had(self, path: str) -> bool:
        """Whether no file ends in this path, before the change or after it, though its folder is tracked."""
        paths = [*self._tree.paths(""), *(file.old.path for file in self._files if file.old)]
        if any(other.endswith(path) for other in paths):
            return False
        return any(folder_of(other) == folder_of(path) for other in paths)

    def sets_build_tag(self, tag: str) -> bool:
        return any("-tags" in line and tag in line for line in self._added_lines)

    @cached_property
    def adds_assertions(self) -> bool:
        """Whether some file of tests gains more assertions than it loses."""
        for file in self._files:
            may_hold_tests = role_of(file.path) is Role.TEST or file.path.endswith(".rs")
            if may_hold_tests and file.added_count and self._gains_assertions(file):
                return True
        return False

    def _gains_assertions(self, file: FileChange) -> bool:
        assertion = compile_bytes_regex(self._rule.regexes["assertion"])
        added = assertion.finditer("\n".join(changed_lines([file], "+")).encode())
        removed = assertion.finditer("\n".join(changed_lines([file], "-")).encode())
        # Counted in step, so that the longer side is not searched to its end.
        for gained, lost in zip_longest(added, removed):
            if gained is None:
                return False
            if lost is None:
                return True
        return False

    @cached_property
    def _source_files(self) -> list[FileChange]:
        lockfiles = self._rule.globs("lockfiles")
        return [file for file in self._files if role_of(file.path) is Role.PRODUCT and not lockfiles.match(file.path)]

    @cached_property
    def _added_lines(self) -> set[str]:
        return set(changed_lines(self._files, "+"))

    @cached_property
    def _deleted_module_names(self) -> set[str]:
        """The names of deleted files other than tests, and of the folders that lose source files."""
        names = []
        for file in self._files:
            if file.deleted and role_of(file.path) is not Role.TEST:
                names.append(file.name.partition(".")[0])
        for file in self._source_files:
            if file.deleted and "/" in file.path:
                names.append(file.path.split("/")[-2])
        return words_of(" ".join(names)) - set(self._rule.lists["common_words"])

    @cached_property
    def _removed_words(self) -> set[str]:
        """The words that the change removes from source files, and adds to none."""
        removed_lines = []
        for file in self._source_files:
            removed_lines += _removed_code(file)
        words = words_of(" ".join(removed_lines))
        words -= words_of(" ".join(changed_lines(self._source_files, "+")))
        words -= set(self._rule.lists["common_words"])
        return {word for word in words if len(word) > 2 and not word.isdigit()}

    @cached_property
    def _defined_names(self) -> set[str]:
        """What the edited source files still define."""
        edited = [file for file in self._source_files if file.new and file.removed_count]
        definition = compile_bytes_regex(self._rule.regexes["definition"])
        names = []
        for file in edited[:_MAX_FILES_READ]:
            names += [match[1] for match in definition.finditer(file.new_text().encode())]
        return words_of(b" ".join(names).decode())


def _name_words(name: str) -> set[str]:
    return words_of(name.replace("_", " "))


def _removed_code(file: FileChange) -> list[str]:
    """Rust's tests stand in the source file, and must not vouch for their own removal."""
    if not file.path.endswith(".rs") or not file.removed_count:
        return changed_lines([file], "-")
    return [line.text for line in file.removed if role_at(file, line.number, old=True) is Role.PRODUCT]
