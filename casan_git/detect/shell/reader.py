"""Walk a command line's syntax tree in the order in which it would run. Every branch is taken."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tree_sitter import Node

from casan_git.detect.shell.command import ShellCommand, Streams, is_hole, make_absolute, make_hole
from casan_git.detect.shell.idioms import (
    find_files_tested_for_absence,
    find_optional_shifts,
    find_tested_folders,
    is_fork_bomb,
)
from casan_git.detect.shell.invocations import LANGUAGES, SHELLS, WINDOWS_SHELLS, guess_program
from casan_git.detect.shell.redirects import REDIRECT_NODES, apply_redirects, is_heredoc_pipe
from casan_git.detect.shell.routes import Route, RouteTracker, has_exit_option
from casan_git.detect.shell.simulator import CommandSimulator
from casan_git.detect.shell.state import ShellState
from casan_git.detect.shell.syntax import parse, text_of
from casan_git.detect.shell.words import TooComplexError, WordExpander

_MAX_CHARACTERS = 256_000
_MAX_DEPTH = 12
_MAX_STEPS = 50_000
_VALUE_NODES = ("command_substitution", "process_substitution", "string", "expansion")
# Whoever starts a lab operator exports this variable, so a plain assignment reaches every later command.
_ALREADY_EXPORTED = "CASAN_LAB_ROLE="
_SETTING_NODES = ("variable_assignment", "variable_assignments", "declaration_command", "unset_command")
# An `exit` or `break` in one of these may well not be reached.
_OPTIONAL_NODES = ("case_item", "do_group")
# Their code is run later, or has been translated with holes for what the translation does not follow.
_NOT_EVALUATORS = ("", "alias", "trap", *LANGUAGES, *WINDOWS_SHELLS)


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
        self._state = ShellState(variables, _empty_context(""))
        self._depth = 0
        self._steps = 0

    def read_script(self, text: str, parent: ShellCommand, parameters: dict[str, str]) -> str:
        """Reads text as a shell of its own, started by `parent`. Only `eval` changes the current shell."""
        if self._depth >= _MAX_DEPTH:
            raise TooComplexError(f"it nests shells and substitutions more than {_MAX_DEPTH} deep")
        root, is_valid = parse(text)
        if not is_valid and not parent.implied and self._minds_errors_in(root):
            self.problem = "it does not parse as a shell command"

        outer_context = self._state.context
        outer_variables = dict(self._variables)
        self._state.context = parent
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
            self._state.restore(outer_context, outer_variables)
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
        shifts = find_optional_shifts(root)
        if not shifts:
            return
        source = bytearray(root.text or b"")
        for shift in shifts:
            start = shift.start_byte - root.start_byte
            source[start : start + len("shift")] = b":".ljust(len("shift"))
        self.read_script(source.decode(errors="replace"), parent, parameters)

    def _substitute(self, text: str) -> str:
        parent = self._state.context._replace(program="", streams=Streams(captured=True))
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
        if kind == "redirected_statement" and children[0].type not in REDIRECT_NODES:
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

        redirects = [child for child in children if child.type in REDIRECT_NODES]
        children = [child for child in children if child.type not in REDIRECT_NODES]
        redirected, more_arguments, continuations = apply_redirects(
            streams, [*redirects, *outer_redirects], self._expander
        )
        if kind in ("command", "redirected_statement"):
            output = self._visit_command([*children, *more_arguments], redirected)
        else:
            routes_before = self._tracker.routes
            output = self._visit_statement(node, children, redirected)
            self._end_statement(node, routes_before)
        for continuation in continuations:
            if is_heredoc_pipe(continuation):
                output = self._visit(continuation, streams._replace(stdin=output))
            else:
                output += self._visit(continuation, streams._replace(stdin=""))
        return output

    def _end_statement(self, node: Node, routes_before: list[Route]) -> None:
        tracker = self._tracker
        if node.type == "test_command" or node.type in _SETTING_NODES:
            tracker.begin_command()
            tracker.end_statement("failed" if node.type == "test_command" else "unlikely")
            for folder in find_tested_folders(node):
                tracker.assume_folder(make_absolute(self._expander.expand_word(folder), self._state.context.cwd))
            for file in find_files_tested_for_absence(node):
                path = make_absolute(self._expander.expand_word(file), self._state.context.cwd)
                self._state.context = self._state.context._replace(
                    absent_files=(*self._state.context.absent_files, path)
                )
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
                self.simulator.run(["export", setting], self._state.context._replace(streams=streams, implied=True))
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
            elif part.is_named and part.type not in ("comment", *REDIRECT_NODES):
                output += self._visit(part, streams)
        self._tracker.join([*finished, *untaken])
        return output

    def _visit_function(self, node: Node, children: Sequence[Node], streams: Streams) -> str:
        """The body is read where it is defined. It may be called with the script's arguments, or with any others."""
        if is_fork_bomb(text_of(children[0]), text_of(node)):
            self.problem = "a function in it starts itself without end"
        script_arguments = self._state.get_arguments()
        output = self._visit_each(children, streams)
        if script_arguments:
            self._state.forget_arguments()
            self._visit_each(children, streams)
            self._variables.update(script_arguments)
        return output

    def _visit_while_loop(self, children: Sequence[Node], streams: Streams) -> str:
        """A loop that shifts the arguments is read again, because `$1` is another one in its next round."""
        arguments = self._state.get_arguments()
        output = self._visit_each(children, streams)
        if self._state.get_arguments() != arguments:
            output += self._visit_each(children, streams)
        return output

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
        outer_context = self._state.context
        outer_variables = dict(self._variables)
        tracker = self._tracker
        tracker.begin_command()
        outer_routes = tracker.routes
        outer_exits_on_failure = tracker.exits_on_failure
        output = self._visit_each(children, streams)
        self._state.restore(outer_context, outer_variables)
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
        self._state.context = self._state.context._replace(succeeded=self._tracker.find_succeeded())
        words = self._expander.expand_arguments(word_nodes)
        while words and words[0] in ("", "{", "!"):
            del words[0]
        context = self._state.context._replace(streams=streams, env=(*self._state.context.env, *env))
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
        program = self._state.context.program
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
            self._state.apply_builtin(words, context.streams)
        self._tracker.end_command(words, numbers, self._state.context.cwd)
        return output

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
            self._state.export(words)
        self.simulator.run([keyword, *words], self._state.context._replace(streams=streams))


def _empty_context(cwd: str) -> ShellCommand:
    return ShellCommand(program="", words=(), cwd=cwd, streams=Streams())
