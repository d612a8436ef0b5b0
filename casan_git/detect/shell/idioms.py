"""Recognise the idioms in a syntax tree that change how the commands around them are read."""

from tree_sitter import Node

from casan_git.detect.shell.syntax import text_of

_BRANCH_NODES = ("if_statement", "elif_clause", "else_clause", "case_item")


def find_files_tested_for_absence(node: Node) -> list[Node]:
    """Finds the `a` in `[ ! -f a ]`, in `[ -f a ] || …`, and in `if [ -f a ]` with an `else`."""
    if node.type != "test_command" or node.parent is None:
        return []
    around = [node, node.next_sibling, node.parent.next_sibling, *node.parent.children]
    has_other_branch = any(part and part.type in ("||", "!", "else_clause") for part in around)
    if not has_other_branch and b"! " not in (node.text or b""):
        return []
    files = []
    pending = list(node.children)
    while pending:
        part = pending.pop()
        pending += part.children
        if part.type == "test_operator" and part.text in (b"-e", b"-f", b"-s") and part.next_named_sibling:
            files.append(part.next_named_sibling)
    return [file for file in files if "$(" not in text_of(file)]


def find_tested_folders(node: Node) -> list[Node]:
    """Returns the word in each `[ -d word ]`. What follows such a test goes into the folder only if it is there."""
    folders = []
    for child in node.named_children:
        parts = child.named_children
        if child.type == "unary_expression" and len(parts) == 2 and parts[0].text == b"-d":
            if "$(" not in text_of(parts[1]):
                folders.append(parts[1])
        elif child.type.endswith("_expression"):
            folders += find_tested_folders(child)
    return folders


def find_optional_shifts(node: Node) -> list[Node]:
    """Returns each `shift` that stands in a branch, or follows a test as in `[ "$1" = -v ] && shift`."""
    children = node.named_children
    follows_test = node.type == "list" and any(child.type == "test_command" for child in children)
    is_optional = follows_test or node.type in _BRANCH_NODES
    shifts = []
    for child in children:
        if is_optional and child.type == "command" and text_of(child).split()[:1] == ["shift"]:
            shifts.append(child)
        else:
            shifts += find_optional_shifts(child)
    return shifts


def is_fork_bomb(name: str, definition: str) -> bool:
    return f"{name}|{name}&" in "".join(definition.split())
