"""Walk a command line's tree in the order in which it would run. Every branch is taken."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tree_sitter import Node

from casan_git.detect.shell.command import Command, Streams, hole, located
from casan_git.detect.shell.runner import Runner
from casan_git.detect.shell.syntax import parse, text_of
from casan_git.detect.shell.words import TooComplexError, Words

_MAX_CHARACTERS, _MAX_DEPTH, _MAX_STEPS = 256_000, 12, 50_000
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_VALUES = ("command_substitution", "process_substitution", "string", "expansion")
# Whoever starts an operator exports this, so a plain assignment reaches every later command.
_EXPORTED = "CASAN_LAB_ROLE="
_MOVES = ("cd", "pushd", "chdir", "set-location", "sl")


class Reading(NamedTuple):
    commands: Sequence[Command]
    problem: str = ""
    """Why the commands may not be all that would run."""


def read_commands(text: str, cwd: str, variables: Mapping[str, str], windows: bool = False) -> Reading:
    """`variables` holds at least HOME and TMPDIR, and under `-root` the repository's folder."""
    if len(text) > _MAX_CHARACTERS:
        return Reading((), f"it is longer than {_MAX_CHARACTERS:,} characters")
    if windows:
        from casan_git.detect.shell.windows import respelt

        text = respelt(text)
    reader = _Reader({**variables, "PWD": cwd})
    try:
        reader.script(text.replace("\r\n", "\n"), Command("", (), cwd, Streams()), {})
    except TooComplexError as error:
        reader.problem = str(error)
    except RecursionError:
        reader.problem = "it is nested too deeply"
    return Reading(reader.runner.commands, reader.problem)


class _Reader:
    def __init__(self, variables: dict[str, str]) -> None:
        self.problem = ""
        self.variables = variables
        self.runner = Runner(variables, self.script)
        self._words = Words(variables, self._substitute)
        self._around = Command("", (), "", Streams())
        self._depth = self._steps = 0

    def script(self, text: str, starter: Command, variables: dict[str, str]) -> str:
        """Run text in a shell of its own, unless the starter is one that runs it in the current shell."""
        if self._depth >= _MAX_DEPTH:
            raise TooComplexError(f"it nests shells and substitutions more than {_MAX_DEPTH} deep")
        root, sound = parse(text)
        if not sound and not starter.implied:
            self.problem = "it does not parse as a shell command"
        outside, known = self._around, dict(self.variables)
        self._around, self._depth = starter, self._depth + 1
        self.variables.update([setting.partition("=")[::2] for setting in starter.env], PWD=starter.cwd, **variables)
        output = self._visit(root, starter.streams)
        self._depth -= 1
        if starter.program != "eval":
            self._restore(outside, known)
        return output

    def _restore(self, around: Command, variables: dict[str, str]) -> None:
        self._around = around
        self.variables.clear()
        self.variables.update(variables)

    def _substitute(self, text: str) -> str:
        return self.script(text, self._around._replace(program="", streams=Streams(captured=True)), {})

    def _visit(self, node: Node, streams: Streams, redirects: Sequence[Node] = ()) -> str:
        """Returns what the node prints. The grammar hangs a last command's `redirects` on its list or pipeline."""
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise TooComplexError("it takes too many steps to follow")
        kind, children = node.type, [child for child in node.named_children if child.type != "comment"]
        if kind == "redirected_statement" and children[0].type not in _REDIRECTS:
            return self._visit(children[0], streams, [*children[1:], *redirects])
        if kind in ("list", "negated_command", "pipeline") and children:
            return self._chain(children, streams, redirects, kind == "pipeline")
        redirects = [*(child for child in children if child.type in _REDIRECTS), *redirects]
        own, extra, later = self._redirected(streams, redirects)
        children = [child for child in children if child.type not in _REDIRECTS]
        if kind in ("command", "redirected_statement"):
            output = self._command([*children, *extra], own)
        else:
            output = self._compound(node, children, own)
        for rest in later:
            if _is_pipe(rest):
                output = self._visit(rest, streams._replace(stdin=output))
            else:
                output += self._visit(rest, streams._replace(stdin=""))
        return output

    def _chain(self, children: Sequence[Node], streams: Streams, redirects: Sequence[Node], piped: bool) -> str:
        output = ""
        for child in children[:-1]:
            if piped:
                fed = self._visit(child, streams._replace(captured=True, outputs=()))
                streams = streams._replace(stdin=fed, inputs=())
            else:
                output += self._visit(child, streams)
        return output + self._visit(children[-1], streams, redirects)

    def _compound(self, node: Node, children: Sequence[Node], streams: Streams) -> str:
        kind = node.type
        if kind in _VALUES:
            self._words.whole(node)
        elif kind == "variable_assignment":
            if (setting := self._assign(node)).startswith(_EXPORTED):
                self.runner.run(["export", setting], self._around._replace(streams=streams, implied=True))
        elif kind in ("declaration_command", "unset_command"):
            self._declare(node, children, streams)
        elif kind == "for_statement" and children:
            values = self._words.split(node.children_by_field_name("value")) or [hole("item")]
            output = ""
            for value in values:
                self.variables[text_of(children[0])] = value
                output += self._visit(children[-1], streams)
            return output
        else:
            if kind == "function_definition" and _is_fork_bomb(text_of(children[0]), text_of(node)):
                self.problem = "a function in it starts itself without end"
            before = (self._around, dict(self.variables)) if kind == "subshell" else None
            output = "".join([self._visit(child, streams) for child in children])
            if before:
                self._restore(*before)
            return output
        return ""

    def _setting(self, node: Node) -> tuple[str, str]:
        value = node.child_by_field_name("value")
        return text_of(node.children[0]), self._words.whole(value) if value else ""

    def _assign(self, node: Node) -> str:
        name, value = self._setting(node)
        if node.children[1].type == "+=":
            is_array = text_of(node).endswith(")")
            value = self.variables.get(name, "") + (f" {value}" if is_array else value)
        self.variables[name] = value
        return f"{name}={value}"

    def _declare(self, node: Node, children: Sequence[Node], streams: Streams) -> None:
        words = [self._assign(c) if c.type == "variable_assignment" else self._words.whole(c) for c in children]
        keyword = text_of(node.children[0])
        if keyword == "unset":
            self.variables.update({name: "" for name in words if name not in ("HOME", "TMPDIR")})
        elif keyword == "export" or "-x" in words:
            settings = [word if "=" in word else f"{word}={self.variables.get(word, hole(word))}" for word in words]
            self._around = self._around._replace(env=(*self._around.env, *settings))
        self.runner.run([keyword, *words], self._around._replace(streams=streams))

    def _command(self, children: Sequence[Node], streams: Streams) -> str:
        env = ["=".join(self._setting(child)) for child in children if child.type == "variable_assignment"]
        output = "".join([self._visit(child, streams) for child in children if child.type == "subshell"])
        words = self._words.split(c for c in children if c.type not in ("variable_assignment", "subshell"))
        while words and words[0] in ("", "{", "!"):
            del words[0]
        output += self.runner.run(words, self._around._replace(streams=streams, env=(*self._around.env, *env)))
        operands = [word for word in words[1:] if not word.startswith("-") or word == "-"]
        if words[:1] == ["popd"]:
            self._move("-")
        elif words and words[0].lower() in _MOVES:
            self._move(operands[-1] if operands else self.variables["HOME"])
        elif words[:1] == ["read"]:
            self.variables.update({name: streams.stdin.strip() or hole(name) for name in operands})
        return output

    def _move(self, target: str) -> None:
        here = self._around.cwd
        there = self.variables.get("OLDPWD", hole("OLDPWD")) if target == "-" else located(target, here)
        self.variables.update(OLDPWD=here, PWD=there)
        self._around = self._around._replace(cwd=there)

    def _redirected(self, streams: Streams, redirects: Sequence[Node]) -> tuple[Streams, list[Node], list[Node]]:
        """The streams, the arguments that follow a redirection, and the rest of a here-document's first line."""
        extra: list[Node] = []
        later: list[Node] = []
        pending = list(redirects)
        for node in pending:
            if node.type == "file_redirect":
                targets = node.children_by_field_name("destination")
                streams = self._to_file(node, self._words.whole(targets[0]), streams) if targets else streams
                extra += targets[1:]
            elif node.type == "herestring_redirect":
                streams = streams._replace(stdin=self._words.whole(node.named_children[-1]) + "\n")
            elif node.type == "heredoc_redirect":
                pending += node.children_by_field_name("redirect")
                extra += node.children_by_field_name("argument")
                pipes = list(filter(_is_pipe, node.children))
                later += [*pipes, *node.children_by_field_name("right")]
                streams = streams._replace(stdin=self._document(node), captured=streams.captured or bool(pipes))
        return streams, extra, later

    def _to_file(self, node: Node, target: str, streams: Streams) -> Streams:
        operator = next(child.type for child in node.children if not child.is_named)
        descriptor = node.child_by_field_name("descriptor")
        if operator.endswith("&") and (target.isdigit() or target == "-"):
            return streams
        if operator.startswith("<"):
            if target.startswith("<"):
                return streams._replace(stdin=target[1:])
            return streams._replace(inputs=(*streams.inputs, target))
        if (descriptor and descriptor.text != b"1") or target in ("/dev/stdout", "/dev/stderr", "/dev/tty"):
            return streams._replace(logs=(*streams.logs, target))
        return streams._replace(outputs=(*streams.outputs, (target, ">>" in operator)))

    def _document(self, node: Node) -> str:
        parts = {child.type: text_of(child) for child in node.named_children}
        body = parts.get("heredoc_body", "")
        return body if set(parts.get("heredoc_start", "")) & set("'\"\\") else self._words.document(body)


def _is_pipe(node: Node) -> bool:
    """The `| command` that follows the opening of a here-document."""
    return node.type == "pipeline" and text_of(node).startswith("|")


def _is_fork_bomb(name: str, definition: str) -> bool:
    return f"{name}|{name}&" in "".join(definition.split())
