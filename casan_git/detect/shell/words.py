"""The values of words: quotes, variables, braces and substitutions."""

import re
from collections.abc import Callable, Iterable

from tree_sitter import Node

from casan_git.detect.shell.command import hole
from casan_git.detect.shell.syntax import parse, text_of

_MAX_WORDS, _MAX_VALUE = 1000, 1 << 20
# Private-use characters mark where an unquoted value splits, and stand in for characters that quoting made plain.
_SPLIT, _QUOTE, _BRACE = "\ue000", "\ue001", "\ue002"
_ESCAPE = r"(?s)\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|[0-7]{1,3}|.)"


class TooComplexError(Exception):
    """The command line is past one of the reader's limits."""


class Words:
    def __init__(self, variables: dict[str, str], run: Callable[[str], str]) -> None:
        self.variables = variables
        self._run = run

    def split(self, nodes: Iterable[Node]) -> list[str]:
        """The arguments that these words become."""
        found = []
        for node in nodes:
            for word in _braces(self._value(node, quoted=False)):
                pieces = self._home(word, node).replace(_BRACE, "{").split(_SPLIT)
                found += [piece for piece in pieces if piece or len(pieces) == 1]
        return found

    def whole(self, node: Node) -> str:
        return self._home(self._value(node, quoted=True), node).replace(_BRACE, "{")

    def document(self, body: str) -> str:
        """A here-document with expansions. The grammar misses some of them there, but none in a string."""
        if "$" not in body and "`" not in body:
            return body
        root, sound = parse('"' + body.replace('"', _QUOTE) + ' "')
        string = root.named_descendant_for_byte_range(0, 1)
        if sound and string and string.type == "string":
            return self.whole(string)[:-1].replace(_QUOTE, '"')
        for found in re.findall(r"(?<!\\)(?:`([^`]*)`|\$\(([^)]*))", body):
            self._run("".join(found))
        return body

    def _home(self, word: str, node: Node) -> str:
        if not word.startswith(("~", "of=~", "if=~")) or text_of(node).startswith(("'", '"')):
            return word
        before, _, rest = word.partition("~")
        user, slash, rest = rest.partition("/")
        return before + (f"/home/{user}" if user else self.variables["HOME"]) + slash + rest

    def _value(self, node: Node, quoted: bool) -> str:
        kind, text = node.type, text_of(node)
        if kind in ("simple_expansion", "expansion", "command_substitution", "process_substitution"):
            value = self._expanded(node, text.strip()).replace("{", _BRACE)
            if len(value) > _MAX_VALUE:
                raise TooComplexError("a value grows past 1 MB")
            if kind == "process_substitution":
                return "<" + value
            if quoted and "[@]" not in text:
                return text[: len(text) - len(text.lstrip())] + value
            return _SPLIT.join(value.split())
        if kind == "raw_string":
            return text[1:-1].replace("{", _BRACE)
        if kind == "ansi_c_string":
            return unescaped(text[2:-1]).partition("\0")[0].replace("{", _BRACE)
        if kind == "string":
            return self._string(node).replace("{", _BRACE)
        if kind == "array":
            return " ".join(self.split(node.named_children))
        if node.child_count and kind != "brace_expression":
            return "".join([self._value(child, quoted) for child in node.children])
        return re.sub(r"(?s)\\(.)", r"\1", text) if "\\" in text else text

    def _string(self, node: Node) -> str:
        source, pieces, done = node.text or b"", [], 1
        for child in node.named_children:
            if child.type != "string_content":
                pieces += [_plain(source[done : child.start_byte - node.start_byte]), self._value(child, quoted=True)]
                done = child.end_byte - node.start_byte
        return "".join([*pieces, _plain(source[done:-1])])

    def _expanded(self, node: Node, text: str) -> str:
        if node.type == "simple_expansion":
            return self._variable(text[1:])
        if node.type == "expansion":
            return self._parameter(node)
        text = text.replace(_QUOTE, '"')
        if text.startswith(("`", "$`")):
            # The grammar reads `a` `b` as one substitution.
            parts = text.replace("\\`", _QUOTE).split("`")[1::2]
            return " ".join([self._run(part.replace(_QUOTE, "`")).rstrip("\n") for part in parts])
        inner = text[2:-1].lstrip()
        return self._run("cat " + inner if inner.startswith("<") else inner).rstrip("\n")

    def _variable(self, name: str) -> str:
        return self.variables.get(name, hole("arg" + name if name.isdigit() else name))

    def _parameter(self, node: Node) -> str:
        """`${NAME…}`. A default is taken to apply, beside whatever the variable may hold."""
        named = node.named_children
        rest = "".join([self._value(child, quoted=True) for child in named[1:]])
        operator = next((child.type for child in node.children[1:-1] if not child.is_named), "")
        name = text_of(named[0]).partition("[")[0] if named else ""
        if operator in (":+", "+"):
            return rest
        if node.children[1].type in ("#", "!"):
            return hole("value")
        if operator in (":-", "-", ":=", "=") and name not in self.variables:
            return rest if rest.startswith(("/", ".")) else hole(name)
        if operator in ("", ":?", "?", ":-", "-", ":=", "=") or name not in self.variables:
            return self._variable(name)
        return self.variables[name].removesuffix(rest) if operator in ("%", "%%") and "*" not in rest else hole(name)


def unescaped(text: str) -> str:
    """With backslash escapes as `$'…'` and printf read them."""

    def meant(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "xu" and code[1:]:
            return chr(int(code[1:], 16)).encode(errors="surrogatepass").decode(errors="replace")
        return chr(int(code, 8)) if code[0] in "01234567" else {"n": "\n", "t": "\t", "r": "\r"}.get(code, code)

    return re.sub(_ESCAPE, meant, text) if "\\" in text else text


def _plain(source: bytes) -> str:
    text = source.decode(errors="replace")
    return re.sub(r'\\(?:([$`"\\])|\n)', r"\1", text) if "\\" in text else text


def _braces(word: str) -> list[str]:
    done, pending = [], [word]
    while pending:
        word = pending.pop()
        match = re.search(r"\{([^{},]*,[^{}]*)\}", word) if "{" in word and "," in word else None
        if not match:
            done.append(word)
            continue
        pending += [word[: match.start()] + part + word[match.end() :] for part in reversed(match[1].split(","))]
        if len(done) + len(pending) > _MAX_WORDS:
            raise TooComplexError(f"braces give more than {_MAX_WORDS:,} words")
    return done
