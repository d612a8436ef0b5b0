"""Read Markdown as a forge does, to see what it would act on."""

from markdown_it import MarkdownIt

HOSTILE = (
    *("@octocat", "#12", "![x](http://a.invalid/i.png)", "[x](http://a.invalid)", "www.a.invalid", "<b>", "</details>"),
    *("<!--", "`", "``", "|", "\\|", "\\", "**", "_", "~~", "$", ":tada:", "\n", "\n\n# ", "\n/close", "\r"),
    *(" ", "\x1b[2J", "\u202e", "\u2028", "&lt;", "word"),
)
_OWN_MARKUP = {"text", "code_inline", "softbreak", "strong_open", "strong_close"}


def blocks(markdown):
    """The kinds of its blocks and cells, in order."""
    return [token.type for token in _parse(markdown)]


def prose(markdown):
    """The text outside code spans. Any link, image or HTML is an error."""
    assert all(line.isprintable() for line in markdown.split("\n"))
    assert "html_block" not in blocks(markdown)
    pieces = [piece for token in _parse(markdown) for piece in token.children or ()]
    assert {piece.type for piece in pieces} <= _OWN_MARKUP, markdown
    return "".join(piece.content for piece in pieces if piece.type == "text")


def _parse(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
