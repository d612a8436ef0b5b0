"""Work out where a command's redirections and here-documents lead its streams."""

from collections.abc import Sequence

from tree_sitter import Node

from casan_git.detect.shell.command import Streams
from casan_git.detect.shell.syntax import text_of
from casan_git.detect.shell.words import WordExpander

REDIRECT_NODES = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_TERMINAL_DEVICES = ("/dev/stdout", "/dev/stderr", "/dev/tty")


def apply_redirects(
    streams: Streams, redirects: Sequence[Node], expander: WordExpander
) -> tuple[Streams, list[Node], list[Node]]:
    """Returns the new streams, and two things that the grammar puts inside a redirection.

    These are the arguments that follow it, and the commands on the rest of a here-document's first line.
    """
    arguments: list[Node] = []
    continuations: list[Node] = []
    pending = list(redirects)
    for node in pending:
        if node.type == "file_redirect":
            destinations = node.children_by_field_name("destination")
            if destinations:
                target = expander.expand_word(destinations[0])
                streams = _redirect_to_file(node, target, streams)
                arguments += destinations[1:]
        elif node.type == "herestring_redirect":
            text = expander.expand_word(node.named_children[-1])
            streams = streams._replace(stdin=text + "\n")
        elif node.type == "heredoc_redirect":
            pending += node.children_by_field_name("redirect")
            arguments += node.children_by_field_name("argument")
            pipes = [child for child in node.children if is_heredoc_pipe(child)]
            continuations += pipes
            continuations += node.children_by_field_name("right")
            streams = streams._replace(stdin=_read_heredoc(node, expander))
            if pipes:
                streams = streams._replace(captured=True)
    return streams, arguments, continuations


def _read_heredoc(node: Node, expander: WordExpander) -> str:
    parts = {child.type: text_of(child) for child in node.named_children}
    body = parts.get("heredoc_body", "")
    delimiter = parts.get("heredoc_start", "")
    is_quoted = any(quote in delimiter for quote in "'\"\\")
    if is_quoted:
        return body
    return expander.expand_heredoc(body)


def _redirect_to_file(node: Node, target: str, streams: Streams) -> Streams:
    operator = next(child.type for child in node.children if not child.is_named)
    copies_or_closes_descriptor = operator.endswith("&") and (target.isdigit() or target == "-")
    if copies_or_closes_descriptor:
        return streams
    if operator.startswith("<"):
        is_process_substitution = target.startswith("<")
        if is_process_substitution:
            return streams._replace(stdin=target[1:])
        return streams._replace(inputs=(*streams.inputs, target))
    descriptor = node.child_by_field_name("descriptor")
    is_stdout = descriptor is None or descriptor.text == b"1"
    if not is_stdout or target in _TERMINAL_DEVICES:
        return streams._replace(logs=(*streams.logs, target))
    appends = ">>" in operator
    return streams._replace(outputs=(*streams.outputs, (target, appends)))


def is_heredoc_pipe(node: Node) -> bool:
    """True for the `| command` that follows the opening of a here-document."""
    return node.type == "pipeline" and text_of(node).startswith("|")
