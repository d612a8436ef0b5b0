"""Parse a config file, and pick out the settings that matter by the key paths of the rule's table."""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from casan_git.detect.formats import FormatError, load_json, load_toml, load_yaml
from casan_git.detect.regex import compile_regex
from casan_git.model.hunks import Line

_SEARCHED_LINES = 2000
"""How far past its keys a setting's value is sought."""
_FRONT_MATTER_KEYS = r"(?im)^['\x22]?(?:hooks|mcp-?servers|permissionMode)\b.*(?:\n(?:[ \t#-].*|\r?$))*"

KeyPath = tuple[str, ...]


class Selector(NamedTuple):
    """One row of the table. The fields are described in the rule's file."""

    at: str
    says: str
    fields: Sequence[str] = ()
    whole: bool = False
    value: str = ""
    unless: str = ""
    when: Mapping[str, str] = {}
    idle: Mapping[str, str] = {}
    follow: Sequence[str] = ()
    anywhere: bool = False
    protects: bool = False
    permits: bool = False
    gets_key: bool = False
    server: bool = False
    in_container: bool = False


class Setting(NamedTuple):
    selector: Selector
    key_path: KeyPath
    words: tuple[str, ...]
    is_prompt: bool = False
    """It is text for a model, and no command."""

    @property
    def is_hook(self) -> bool:
        return self.key_path[:1] == ("hooks",)

    @property
    def is_address(self) -> bool:
        return self.value.startswith(("http://", "https://")) and " " not in self.value

    @property
    def value(self) -> str:
        return " ".join(self.words)

    @property
    def key(self) -> str:
        """What makes it the same setting in another version of the file."""
        if self.selector.anywhere:
            return "\n".join((self.selector.says, self.value))
        return "\n".join((self.selector.says, *self.key_path, self.value))


class _SelectedNode(NamedTuple):
    key_path: KeyPath
    node: object


def read_settings(path: str, text: str, selectors: Sequence[Selector]) -> dict[str, Setting]:
    """Returns the file's settings by their keys. Raises FormatError if it cannot be parsed."""
    settings = {}
    try:
        document = _parse(path.lower(), text)
        for selector in selectors:
            for setting in _select_settings(document, selector):
                # Where a prompt and a command read the same, the command counts.
                if not setting.is_prompt or setting.key not in settings:
                    settings[setting.key] = setting
    except RecursionError as error:
        raise FormatError("it is nested too deeply") from error
    return settings


def find_line(setting: Setting, text: str, changed: Sequence[Line]) -> int:
    """The parsers keep no positions, so this looks past the setting's keys for its words, preferring a changed line."""
    start = 0
    for key in setting.key_path:
        position = text.find(f'"{key}"', start)
        if position < 0:
            position = text.find(key, start)
        start = max(start, position)
    key_line = text.count("\n", 0, start) + 1
    lines = text[start:].split("\n", _SEARCHED_LINES)[:_SEARCHED_LINES]
    candidates = []
    for piece in map(_longest_plain_piece, setting.words[:20]):
        candidates += [number for number, line in enumerate(lines, key_line) if piece in line]
    changed_numbers = {line.number for line in changed}
    for number in candidates:
        if number in changed_numbers:
            return number
    return candidates[0] if candidates else key_line


def _longest_plain_piece(word: str) -> str:
    """Quotes, backslashes and line breaks are spelt differently in the file."""
    pieces = word.translate(str.maketrans("\"'\\", "\n\n\n")).split("\n")
    return max(pieces, key=len)


def _parse(path: str, text: str) -> object:
    if path.endswith(".md"):
        front_matter = ""
        if text.startswith("---"):
            front_matter = text[3:].partition("\n---")[0]
        # Clients accept descriptions that are not valid YAML, so only the keys that matter are parsed.
        return load_yaml("\n".join(compile_regex(_FRONT_MATTER_KEYS).findall(front_matter)))
    if path.endswith((".yml", ".yaml")):
        return load_yaml(text)
    if path.endswith(".toml"):
        return load_toml(text)
    # Inside brackets, a file that is empty or all comments is valid too, as it is to editors.
    return load_json(f"[{text}\n]", comments=True)


def _select_settings(document: object, selector: Selector) -> Iterator[Setting]:
    entries = list(_select(document, selector.at.split("/"), (), selector.whole))
    active = [entry for entry in entries if _is_active(entry.node, selector)]
    if selector.follow:
        active = _with_dependencies(active, entries, *selector.follow)
    for key_path, node in active:
        for field, words in _commands_in(node, selector.fields).items():
            setting = Setting(selector, key_path, words, is_prompt="prompt" in (field, *key_path[-1:]))
            if selector.unless and _matches(selector.unless, setting.value):
                continue
            if _matches(selector.value, setting.value):
                yield setting


def _select(node: object, steps: Sequence[str], key_path: KeyPath, whole: bool = False) -> Iterator[_SelectedNode]:
    """Follows `steps` down from a node. Lists are passed through, so a position is never part of a setting's key."""
    if isinstance(node, list) and (steps or not whole):
        for child in node:
            yield from _select(child, steps, key_path, whole)
    elif not steps:
        yield _SelectedNode(key_path, node)
    elif isinstance(node, dict) and steps[0] == "**":
        yield from _select(node, steps[1:], key_path, whole)
        for key, child in node.items():
            yield from _select(child, steps, (*key_path, str(key)), whole)
    elif isinstance(node, dict):
        for key, child in node.items():
            if _key_matches(str(key), steps[0]):
                yield from _select(child, steps[1:], (*key_path, str(key)), whole)


def _key_matches(key: str, step: str) -> bool:
    key = key.lower()
    names = step.lower().split("|")
    return key in names or any(fnmatchcase(key, name) for name in names if "*" in name)


def _is_active(node: object, selector: Selector) -> bool:
    """Whether all of the selector's `when` conditions hold, and none of its `idle` ones."""
    if not all(_has_value(node, path, regex) for path, regex in selector.when.items()):
        return False
    return not any(_has_value(node, path, regex) for path, regex in selector.idle.items())


def _has_value(node: object, path: str, regex: str) -> bool:
    return any(_matches(regex, word) for word in _words_at(node, path))


def _with_dependencies(
    active: Sequence[_SelectedNode], tasks: Sequence[_SelectedNode], link_key: str, label_key: str
) -> list[_SelectedNode]:
    """A task that starts by itself also starts those that it depends on."""
    by_label: dict[str, list[_SelectedNode]] = {}
    for task in tasks:
        label = " ".join(_words_at(task.node, label_key))
        by_label.setdefault(label, []).append(task)
    started = list(active)
    for task in started:  # the list grows as it is read
        for label in _words_at(task.node, link_key):
            started += by_label.pop(label, ())
    return started


def _commands_in(node: object, fields: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Each field is a command of its own, such as a hook's `bash` and `powershell`; `+` joins the parts of one."""
    commands = {}
    if fields and isinstance(node, dict):
        for field in fields:
            words = []
            for path in field.split("+"):
                words += _words_at(node, path)
            commands[field] = tuple(words)
    else:
        commands[""] = tuple(_words_in(node))
    return {field: words for field, words in commands.items() if words}


def _words_at(node: object, path: str) -> list[str]:
    words: list[str] = []
    for selected in _select(node, path.split("/"), ()):
        words += _words_in(selected.node)
    return words


def _words_in(node: object) -> Iterator[str]:
    if isinstance(node, dict):
        for key in sorted(node, key=str):
            yield str(key)
            yield from _words_in(node[key])
    elif isinstance(node, list):
        for child in node:
            yield from _words_in(child)
    elif isinstance(node, bool):
        yield str(node).lower()
    elif node is not None:
        word = str(node).strip()
        if word:
            yield word


def _matches(regex: str, text: str) -> bool:
    if not regex:
        return True
    return compile_regex("(?i)" + regex).search(text) is not None
