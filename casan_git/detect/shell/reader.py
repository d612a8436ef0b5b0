"""Walk a command line's syntax tree in the order in which it would run. Every branch is taken."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tree_sitter import Node

from casan_git.detect.shell.command import ShellCommand, Streams, is_hole, make_absolute, make_hole
from casan_git.detect.shell.invocations import LANGUAGES, SHELLS, WINDOWS_SHELLS, guess_program
from casan_git.detect.shell.routes import CHANGE_DIRECTORY, Route, RouteTracker, has_exit_option
from casan_git.detect.shell.simulator import CommandSimulator
from casan_git.detect.shell.syntax import parse, text_of
from casan_git.detect.shell.words import TooComplexError, WordExpander

_MAX_CHARACTERS = 256_000
_MAX_DEPTH = 12
_MAX_STEPS = 50_000
_REDIRECT_NODES = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_VALUE_NODES = ("command_substitution", "process_substitution", "string", "expansion")
# Whoever starts a lab operator exports this variable, so a plain assignment reaches every later command.
_ALREADY_EXPORTED = "CASAN_LAB_ROLE="
_SETTING_NODES = ("variable_assignment", "variable_assignments", "declaration_command", "unset_command")
# An `exit` or `break` in one of these may well not be reached.
_OPTIONAL_NODES = ("case_item", "do_group")
_ALL_ARGUMENTS = ("@", "*")
_BRANCH_NODES = ("if_statement", "elif_clause", "else_clause", "case_item")
# Their code is run later, or has been translated with holes for what the translation does not follow.
_NOT_EVALUATORS = ("", "alias", "trap", *LANGUAGES, *WINDOWS_SHELLS)
_TERMINAL_DEVICES = ("/dev/stdout", "/dev/stderr", "/dev/tty")


class ParsedCommandLine(NamedTuple):
    commands: Sequence[ShellCommand]
    problem: str = ""
    """If the line could not be read to its end, the reason. Other commands than these may then run."""


def read_commands(
    text: str,
    cwd: str,
    variables: Mapping[str, str],
    windows: bool = False,
    folder_exists: Callable[[str], bool] | None = None,
) -> ParsedCommandLine:
    """`variables` holds at least HOME and TMPDIR, and under `-root` the repository's folder.

    Given `folder_exists`, a command that may run after a failed `cd` is also listed in the folder where it then runs.
    """
    if len(text) > _MAX_CHARACTERS:
        return ParsedCommandLine((), f"it is longer than {_MAX_CHARACTERS:,} characters")
    text = text.replace("\r\n", "\n")
    walker = ShellWalker({**variables, "PWD": cwd}, folder_exists)
    try:
        if windows:
            walker.simulator.read_windows_code(text, _empty_context(cwd))
        else:
            walker.read_script(text, _empty_context(cwd), {})
    except TooComplexError as error:
        walker.problem = str(error)
    except RecursionError:
        walker.problem = "it is nested too deeply"
    return ParsedCommandLine(walker.simulator.commands, walker.problem or walker.simulator.problem or "")


class ShellWalker:
    """Keeps the state of the shell while it visits the tree. Each `_visit…` method returns what its node prints."""

    def __init__(self, variables: dict[str, str], folder_exists: Callable[[str], bool] | None = None) -> None:
        self.problem: str | None = None
        self._tracker = RouteTracker(folder_exists)
        self.simulator = CommandSimulator(variables, self.read_script, folder_exists)
        self._variables = variables
        self._expander = WordExpander(variables, self._substitute)
        # What the next command inherits: the working folder, the environment and the wrappers around it.
        self._context = _empty_context("")
        self._depth = 0
        self._steps = 0

    def read_script(self, text: str, parent: ShellCommand, parameters: dict[str, str]) -> str:
        """Reads text as a shell of its own, started by `parent`. Only `eval` changes the current shell."""
        if self._depth >= _MAX_DEPTH:
            raise TooComplexError(f"it nests shells and substitutions more than {_MAX_DEPTH} deep")
        root, is_valid = parse(text)
        if not is_valid and not parent.implied and self._minds_errors_in(root):
            self.problem = "it does not parse as a shell command"

        outer_context = self._context
        outer_variables = dict(self._variables)
        self._context = parent
        for setting in parent.env:
            name, _, value = setting.partition("=")
            self._variables[name] = value
        self._variables["PWD"] = parent.cwd
        self._variables.update(parameters)

        self._depth += 1
        if parent.program == "eval":
            output = self._visit(root, parent.streams)
        else:
            output = self._visit_new_shell(root, parent, text)
        self._depth -= 1
        if parent.program != "eval":
            self._restore(outer_context, outer_variables)
        if parameters and "shift" in text:
            self._read_without_optional_shifts(root, parent, parameters)
        return output

    def _minds_errors_in(self, root: Node) -> bool:
        return True

    def _visit_new_shell(self, root: Node, parent: ShellCommand, text: str) -> str:
        tracker = self._tracker
        outer_routes = tracker.switch_to([Route(parent.cwd, parent.succeeded)])
        outer_exits_on_failure = tracker.exits_on_failure
        options = list(parent.words) if parent.program in SHELLS else []
        if text.startswith("#!"):
            options += text.partition("\n")[0].split()
        tracker.exits_on_failure = has_exit_option(options)
        output = self._visit(root, parent.streams)
        tracker.exits_on_failure = outer_exits_on_failure
        tracker.switch_to(outer_routes)
        return output

    def _read_without_optional_shifts(self, root: Node, parent: ShellCommand, parameters: dict[str, str]) -> None:
        """If the branch with a `shift` is not taken, what follows it still gets the script's own arguments."""
        shifts = _find_optional_shifts(root)
        if not shifts:
            return
        source = bytearray(root.text or b"")
        for shift in shifts:
            start = shift.start_byte - root.start_byte
            source[start : start + len("shift")] = b":".ljust(len("shift"))
        self.read_script(source.decode(errors="replace"), parent, parameters)

    def _restore(self, context: ShellCommand, variables: dict[str, str]) -> None:
        self._context = context
        # The expander and the simulator share this dictionary, so it is changed in place.
        self._variables.clear()
        self._variables.update(variables)

    def _substitute(self, text: str) -> str:
        parent = self._context._replace(program="", streams=Streams(captured=True))
        return self.read_script(text, parent, {})

    def _visit(self, node: Node, streams: Streams, outer_redirects: Sequence[Node] = ()) -> str:
        """The grammar attaches the redirections of a list's or pipeline's last command to the whole of it.

        They are handed down to that command as `outer_redirects`.
        """
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise TooComplexError("it takes too many steps to follow")
        kind = node.type
        children = [child for child in node.named_children if child.type != "comment"]
        if kind == "redirected_statement" and children[0].type not in _REDIRECT_NODES:
            return self._visit(children[0], streams, [*children[1:], *outer_redirects])
        if kind == "pipeline" and children:
            return self._visit_pipeline(children, streams, outer_redirects)
        if kind == "list" and children:
            output = self._visit_each(children[:-1], streams)
            skipped = self._tracker.branch(on_success=any(child.type == "&&" for child in node.children))
            output += self._visit(children[-1], streams, outer_redirects)
            self._tracker.join(skipped)
            return output
        if kind == "negated_command" and children:
            output = self._visit(children[-1], streams, outer_redirects)
            self._tracker.negate()
            return output

        redirects = [child for child in children if child.type in _REDIRECT_NODES]
        children = [child for child in children if child.type not in _REDIRECT_NODES]
        redirected, more_arguments, continuations = self._apply_redirects(streams, [*redirects, *outer_redirects])
        if kind in ("command", "redirected_statement"):
            output = self._visit_command([*children, *more_arguments], redirected)
        else:
            routes_before = self._tracker.routes
            output = self._visit_statement(node, children, redirected)
            self._end_statement(node, routes_before)
        for continuation in continuations:
            if _is_heredoc_pipe(continuation):
                output = self._visit(continuation, streams._replace(stdin=output))
            else:
                output += self._visit(continuation, streams._replace(stdin=""))
        return output

    def _end_statement(self, node: Node, routes_before: list[Route]) -> None:
        tracker = self._tracker
        if node.type == "test_command" or node.type in _SETTING_NODES:
            tracker.begin_command()
            tracker.end_statement("failed" if node.type == "test_command" else "unlikely")
            for folder in _find_tested_folders(node):
                tracker.assume_folder(make_absolute(self._expander.expand_word(folder), self._context.cwd))
            for file in _find_files_tested_for_absence(node):
                path = make_absolute(self._expander.expand_word(file), self._context.cwd)
                self._context = self._context._replace(absent_files=(*self._context.absent_files, path))
        elif node.type == "function_definition" or (node.type in _OPTIONAL_NODES and not tracker.routes):
            tracker.switch_to(routes_before)

    def _visit_each(self, nodes: Sequence[Node], streams: Streams) -> str:
        return "".join([self._visit(node, streams) for node in nodes])

    def _visit_pipeline(self, stages: Sequence[Node], streams: Streams, redirects: Sequence[Node]) -> str:
        for stage in stages[:-1]:
            output = self._visit(stage, streams._replace(captured=True, outputs=()))
            streams = streams._replace(stdin=output, inputs=())
        return self._visit(stages[-1], streams, redirects)

    def _visit_statement(self, node: Node, children: Sequence[Node], streams: Streams) -> str:
        """Visits anything but a simple command, a list or a pipeline."""
        kind = node.type
        if kind in _VALUE_NODES:
            self._expander.expand_word(node)  # for the commands that it substitutes
            return ""
        if kind == "variable_assignment":
            setting = self._assign(node)
            if setting.startswith(_ALREADY_EXPORTED):
                self.simulator.run(["export", setting], self._context._replace(streams=streams, implied=True))
            return ""
        if kind in ("declaration_command", "unset_command"):
            self._declare(node, children, streams)
            return ""
        if kind == "for_statement" and children:
            return self._visit_for_loop(node, children, streams)
        if kind == "subshell":
            return self._visit_subshell(children, streams)
        if kind == "function_definition":
            return self._visit_function(node, children, streams)
        if kind == "while_statement":
            return self._visit_while_loop(children, streams)
        if kind == "if_statement":
            return self._visit_clauses(node.children, streams)
        return self._visit_each(children, streams)

    def _visit_clauses(self, parts: Sequence[Node], streams: Streams) -> str:
        """Visits the parts of an `if` statement, each clause along the routes on which no test before it has held."""
        output = ""
        untaken: list[Route] = []
        finished: list[Route] = []
        pending = list(parts)
        while pending:
            part = pending.pop(0)
            if part.type == "then":
                untaken = self._tracker.branch(on_success=True)
            elif part.type in ("elif_clause", "else_clause"):
                finished += self._tracker.switch_to(untaken)
                untaken = []
                pending[:0] = part.children
            elif part.is_named and part.type not in ("comment", *_REDIRECT_NODES):
                output += self._visit(part, streams)
        self._tracker.join([*finished, *untaken])
        return output

    def _visit_function(self, node: Node, children: Sequence[Node], streams: Streams) -> str:
        """The body is read where it is defined. It may be called with the script's arguments, or with any others."""
        if _is_fork_bomb(text_of(children[0]), text_of(node)):
            self.problem = "a function in it starts itself without end"
        script_arguments = self._get_arguments()
        output = self._visit_each(children, streams)
        if script_arguments:
            self._forget_arguments()
            self._visit_each(children, streams)
            self._variables.update(script_arguments)
        return output

    def _visit_while_loop(self, children: Sequence[Node], streams: Streams) -> str:
        """A loop that shifts the arguments is read again, because `$1` is another one in its next round."""
        arguments = self._get_arguments()
        output = self._visit_each(children, streams)
        if self._get_arguments() != arguments:
            output += self._visit_each(children, streams)
        return output

    def _get_arguments(self) -> dict[str, str]:
        """Returns those of `$1`, `$2`, `$@` and the like that are known."""
        arguments = {}
        for name, value in self._variables.items():
            if name in _ALL_ARGUMENTS or (name.isdigit() and name != "0"):
                arguments[name] = value
        return arguments

    def _forget_arguments(self, keep: Sequence[str] = ()) -> None:
        for name in self._get_arguments():
            if name not in keep:
                del self._variables[name]

    def _visit_for_loop(self, node: Node, children: Sequence[Node], streams: Streams) -> str:
        variable = text_of(children[0])
        body = children[-1]
        values = self._expander.expand_arguments(node.children_by_field_name("value"))
        if not values:
            values = [make_hole("item")]
        output = ""
        for value in values:
            self._variables[variable] = value
            output += self._visit(body, streams)
        return output

    def _visit_subshell(self, children: Sequence[Node], streams: Streams) -> str:
        outer_context = self._context
        outer_variables = dict(self._variables)
        tracker = self._tracker
        tracker.begin_command()
        outer_routes = tracker.routes
        outer_exits_on_failure = tracker.exits_on_failure
        output = self._visit_each(children, streams)
        self._restore(outer_context, outer_variables)
        tracker.branch(on_success=True)
        succeeded = tracker.find_succeeded()
        tracker.exits_on_failure = outer_exits_on_failure
        tracker.switch_to(outer_routes)
        tracker.end_statement("failed", succeeded=succeeded)
        return output

    def _visit_command(self, children: Sequence[Node], streams: Streams) -> str:
        env = []
        subshells = []
        word_nodes = []
        for child in children:
            if child.type == "variable_assignment":
                name, value = self._read_assignment(child)
                env.append(f"{name}={value}")
            elif child.type == "subshell":
                subshells.append(child)
            else:
                word_nodes.append(child)
        output = self._visit_each(subshells, streams)
        self._tracker.begin_command()
        self._context = self._context._replace(succeeded=self._tracker.find_succeeded())
        words = self._expander.expand_arguments(word_nodes)
        while words and words[0] in ("", "{", "!"):
            del words[0]
        context = self._context._replace(streams=streams, env=(*self._context.env, *env))
        context = context._replace(evaluated_by=self._find_evaluator(word_nodes))
        other_folders = self._tracker.list_other_folders(context.cwd)
        output += self._run_words(words, context)
        # The commands in an `eval` have been followed along every route.
        if other_folders and words[:1] != ["eval"]:
            uses_own_folder = any("pwd" in text_of(node).lower() for node in word_nodes)
            for folder in other_folders:
                self._run_fallback(words, context, folder, uses_own_folder)
        return output

    def _find_evaluator(self, word_nodes: Sequence[Node]) -> str | None:
        """A hole in the very text that a shell reads may hold any commands, unlike a variable that it expands."""
        program = self._context.program
        if not word_nodes or program in _NOT_EVALUATORS:
            return None
        text = text_of(word_nodes[0])
        if is_hole(text) and guess_program(text) is None:
            return program
        return None

    def _run_fallback(self, words: list[str], context: ShellCommand, folder: str, uses_own_folder: bool) -> None:
        if uses_own_folder:
            words = [word.replace(context.cwd, folder) for word in words]
        self.simulator.run(words, context._replace(cwd=folder, implied=True, is_fallback=True))

    def _run_words(self, words: list[str], context: ShellCommand) -> str:
        first_number = len(self.simulator.commands)
        output = self.simulator.run(words, context)
        numbers = range(first_number, len(self.simulator.commands))
        if words:
            self._apply_builtin(words, context.streams)
        self._tracker.end_command(words, numbers, self._context.cwd)
        return output

    def _apply_builtin(self, words: Sequence[str], streams: Streams) -> None:
        """Follows the commands that change the shell's own folder or variables."""
        program = words[0]
        operands = [word for word in words[1:] if not word.startswith("-") or word == "-"]
        if program == "popd":
            self._change_directory("-")
        elif program.lower() in CHANGE_DIRECTORY:
            if operands:
                self._change_directory(operands[-1])
            else:
                self._change_directory(self._variables["HOME"])
        elif program == "shift":
            # It may stand in a branch that is not taken, so `$@` may still hold every argument.
            self._forget_arguments(keep=_ALL_ARGUMENTS)
        elif program == "set" and _sets_arguments(words):
            self._forget_arguments()
        elif program == "read":
            for name in operands:
                self._variables[name] = streams.stdin.strip() or make_hole(name)

    def _change_directory(self, target: str) -> None:
        old_cwd = self._context.cwd
        new_cwd = make_absolute(target, old_cwd)
        if target == "-":
            new_cwd = self._variables.get("OLDPWD", make_hole("OLDPWD"))
        self._variables.update(OLDPWD=old_cwd, PWD=new_cwd)
        self._context = self._context._replace(cwd=new_cwd)

    def _read_assignment(self, node: Node) -> tuple[str, str]:
        name = text_of(node.children[0])
        value = node.child_by_field_name("value")
        if value is None:
            return name, ""
        return name, self._expander.expand_word(value)

    def _assign(self, node: Node) -> str:
        """Sets the variable, and returns `NAME=value`."""
        name, value = self._read_assignment(node)
        if node.children[1].type == "+=":
            is_array = text_of(node).endswith(")")
            if is_array:
                value = " " + value
            value = self._variables.get(name, "") + value
        self._variables[name] = value
        return f"{name}={value}"

    def _declare(self, node: Node, children: Sequence[Node], streams: Streams) -> None:
        """Follows `export`, `declare`, `local`, `unset` and the like."""
        words = []
        for child in children:
            if child.type == "variable_assignment":
                words.append(self._assign(child))
            else:
                words.append(self._expander.expand_word(child))
        keyword = text_of(node.children[0])
        if keyword == "unset":
            for name in words:
                if name not in ("HOME", "TMPDIR"):
                    self._variables[name] = ""
        elif keyword == "export" or "-x" in words:
            self._export(words)
        self.simulator.run([keyword, *words], self._context._replace(streams=streams))

    def _export(self, words: Sequence[str]) -> None:
        env = list(self._context.env)
        for word in words:
            if "=" in word:
                env.append(word)
            else:
                value = self._variables.get(word, make_hole(word))
                env.append(f"{word}={value}")
        self._context = self._context._replace(env=tuple(env))

    def _apply_redirects(self, streams: Streams, redirects: Sequence[Node]) -> tuple[Streams, list[Node], list[Node]]:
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
                    target = self._expander.expand_word(destinations[0])
                    streams = _redirect_to_file(node, target, streams)
                    arguments += destinations[1:]
            elif node.type == "herestring_redirect":
                text = self._expander.expand_word(node.named_children[-1])
                streams = streams._replace(stdin=text + "\n")
            elif node.type == "heredoc_redirect":
                pending += node.children_by_field_name("redirect")
                arguments += node.children_by_field_name("argument")
                pipes = [child for child in node.children if _is_heredoc_pipe(child)]
                continuations += pipes
                continuations += node.children_by_field_name("right")
                streams = streams._replace(stdin=self._read_heredoc(node))
                if pipes:
                    streams = streams._replace(captured=True)
        return streams, arguments, continuations

    def _read_heredoc(self, node: Node) -> str:
        parts = {child.type: text_of(child) for child in node.named_children}
        body = parts.get("heredoc_body", "")
        delimiter = parts.get("heredoc_start", "")
        is_quoted = any(quote in delimiter for quote in "'\"\\")
        if is_quoted:
            return body
        return self._expander.expand_heredoc(body)


def _empty_context(cwd: str) -> ShellCommand:
    return ShellCommand(program="", words=(), cwd=cwd, streams=Streams())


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


def _is_heredoc_pipe(node: Node) -> bool:
    """True for the `| command` that follows the opening of a here-document."""
    return node.type == "pipeline" and text_of(node).startswith("|")


def _find_files_tested_for_absence(node: Node) -> list[Node]:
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


def _find_tested_folders(node: Node) -> list[Node]:
    """Returns the word in each `[ -d word ]`. What follows such a test goes into the folder only if it is there."""
    folders = []
    for child in node.named_children:
        parts = child.named_children
        if child.type == "unary_expression" and len(parts) == 2 and parts[0].text == b"-d":
            if "$(" not in text_of(parts[1]):
                folders.append(parts[1])
        elif child.type.endswith("_expression"):
            folders += _find_tested_folders(child)
    return folders


def _find_optional_shifts(node: Node) -> list[Node]:
    """Returns each `shift` that stands in a branch, or follows a test as in `[ "$1" = -v ] && shift`."""
    children = node.named_children
    follows_test = node.type == "list" and any(child.type == "test_command" for child in children)
    is_optional = follows_test or node.type in _BRANCH_NODES
    shifts = []
    for child in children:
        if is_optional and child.type == "command" and text_of(child).split()[:1] == ["shift"]:
            shifts.append(child)
        else:
            shifts += _find_optional_shifts(child)
    return shifts


def _sets_arguments(words: Sequence[str]) -> bool:
    """True for `set -- a` and `set a`, but not for `set -o pipefail`."""
    if "--" in words:
        return True
    return len(words) > 1 and not words[1].startswith(("-", "+"))


def _is_fork_bomb(name: str, definition: str) -> bool:
    return f"{name}|{name}&" in "".join(definition.split())
