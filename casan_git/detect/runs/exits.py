"""Which commands of a line must have succeeded if the line did. A pipe, `;` or `|| true` hides an exit code."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from casan_git.detect.shell.invocations import SHELLS
from casan_git.detect.shell.reader import read_commands
from casan_git.detect.shell.syntax import parse, text_of

Words = tuple[str, ...]

VARIABLES = {"HOME": "/~", "TMPDIR": "/tmp"}
_SEQUENCES = ("program", "subshell", "compound_statement")
_ERREXIT = r" ([-+])(?:[a-z]*e[a-z]*\b|o errexit)"
_PIPEFAIL = r" ([-+])[a-z]*o pipefail"
_ENDS_WITH_FAILURE = r"(?:exit|return)(?: +(?:[1-9]\d*|\$\?))?"
_MAY_END_WELL = r"(?:exit|return)(?: +0+)?$|exec +[\w./]|trap .*\bexit +0\b"
_OWN_SHELLS = ("subshell", "command_substitution", "pipeline")


def deciding_commands(line: str) -> list[Words]:
    root, _ = parse(line)
    early_end = _first_end_with_success(root)
    return _commands_of(node for node in _deciding_nodes(root) if node.start_byte <= early_end)


def commands_before_commit(line: str) -> list[Words] | None:
    """Those that must have succeeded by the time that the line's first `git commit` runs. None if it shows none."""
    root, _ = parse(line)
    node = next((node for node in _descendants(root) if _is_commit(node)), None)
    if node is None:
        return None
    required: list[Node] = []
    while node.parent:
        is_after_and = node.parent.type == "list" and _operator(node.parent) == "&&"
        for sibling in _statements(node.parent):
            is_earlier = sibling.end_byte <= node.start_byte
            if is_earlier and (is_after_and or (node.parent.type in _SEQUENCES and _failure_ends_shell(sibling))):
                required += _deciding_nodes(sibling)
        node = node.parent
    return _commands_of(required)


def background_commands(line: str) -> set[Words]:
    root, _ = parse(line)
    commands: list[Node] = []
    for node in _descendants(root):
        if node.type == "&" and node.prev_sibling:
            commands += [job for job in _descendants(node.prev_sibling) if job.type == "command"]
    words: set[Words] = set()
    for command in commands:
        words.update(part.words for part in read_commands(text_of(command), "/", VARIABLES).commands)
    return words


def _first_end_with_success(root: Node) -> int:
    """Where the shell may end with 0, so that its exit code says nothing of what follows."""
    for node in _descendants(root):
        if node.type != "command" or not re.match(_MAY_END_WELL, text_of(node)):
            continue
        is_after_failure = node.parent and _exits_on_failure(node.parent) and node.start_byte > node.parent.start_byte
        if not is_after_failure:
            return node.start_byte
    return root.end_byte


def _deciding_nodes(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type == "command":
            yield node
        else:
            pending += reversed(_deciding_children(node))


def _deciding_children(node: Node) -> list[Node]:
    children = _statements(node)
    if node.type in _SEQUENCES:
        return [child for child in children[:-1] if _failure_ends_shell(child)] + children[-1:]
    if node.type == "redirected_statement":
        # The grammar puts what follows the opening of a here-document inside the redirection.
        has_document = any(child.type == "heredoc_redirect" for child in children)
        return [] if has_document else children[:1]
    if node.type == "pipeline":
        return children if _is_option_on(_PIPEFAIL, node) else children[-1:]
    if node.type == "list":
        if _operator(node) == "&&":
            return children
        if _exits_on_failure(node):
            return children[:1]
    return []


def _commands_of(nodes: Iterable[Node]) -> list[Words]:
    words = []
    for node in nodes:
        for command in read_commands(text_of(node), "/", VARIABLES).commands:
            if command.code and command.program in SHELLS:
                words += deciding_commands(command.code)
                break
            if not command.streams.captured and not command.wraps:
                words.append(command.words)
    return words


def _failure_ends_shell(statement: Node) -> bool:
    if statement.type == "list":
        # Even under `set -e`, the shell goes on after a failure on the left of `&&`.
        return _exits_on_failure(statement)
    return _is_option_on(_ERREXIT, statement) and not _is_left_of_operator(statement)


def _is_left_of_operator(node: Node) -> bool:
    """`set -e` has no effect inside the brackets of `(pytest; true) && echo done`."""
    while node.parent:
        if node.parent.type == "list" and node.start_byte == node.parent.start_byte:
            return True
        node = node.parent
    return False


def _exits_on_failure(pair: Node) -> bool:
    return _operator(pair) == "||" and bool(re.fullmatch(_ENDS_WITH_FAILURE, text_of(_statements(pair)[-1])))


def _is_option_on(option: str, node: Node) -> bool:
    """Going by the last `set` before the node. One in a subshell, a quotation or a here-document does not count."""
    pending: list[Node] = []
    while node.parent:
        pending = [sibling for sibling in _statements(node.parent) if sibling.end_byte <= node.start_byte] + pending
        node = node.parent
    while pending:
        earlier = pending.pop()
        if earlier.type in ("list", "compound_statement", "redirected_statement"):
            pending += _statements(earlier)
        elif earlier.type == "command" and text_of(earlier).startswith("set "):
            signs = re.findall(option, text_of(earlier))
            if signs:
                return bool(signs[-1] == "-")
        elif _may_turn_off(option, earlier):
            return False
    return False


def _may_turn_off(option: str, statement: Node) -> bool:
    """A branch, a loop, a function or `eval` may or may not run its `set`."""
    if statement.type in _OWN_SHELLS:
        return False
    for node in _descendants(statement):
        is_set = node.type == "command" and re.match(r"(?:(?:eval|builtin|command) +[\"']?)?set ", text_of(node))
        if is_set and "+" in re.findall(option, text_of(node)):
            return True
    return False


def _statements(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _operator(node: Node) -> str:
    return next((child.type for child in node.children if not child.is_named), "")


def _is_commit(node: Node) -> bool:
    if node.type != "command":
        return False
    words = [text_of(child) for child in node.named_children]
    return "git" in words and "commit" in words


def _descendants(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.children)
