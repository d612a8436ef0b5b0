"""Read a project's script as it would run with its arguments.

A command line is written to be run whole, so its reader takes every branch. A script often holds many jobs, of which
one run picks one. So here a function counts only where it is called, and a branch only if its test may hold.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from casan_git.detect.shell.command import HOLE_OPEN, ShellCommand, Streams, make_absolute, make_hole
from casan_git.detect.shell.conditions import combine, evaluate_test, matches_pattern, negate
from casan_git.detect.shell.reader import ParsedCommandLine, ShellWalker
from casan_git.detect.shell.syntax import has_error_across_commands, parse, text_of
from casan_git.detect.shell.words import WORD_BREAK, TooComplexError, WordExpander

_MAX_CALL_DEPTH = 20
_MAX_ROUNDS = 200
_MAX_SOURCED_FILES = 50
_MISSING_ARGUMENT = rf"{HOLE_OPEN}arg\d+."
_DEFINITIONS = ("function_definition", "variable_assignment", "declaration_command")
_TEST_EXPRESSIONS = ("binary_expression", "unary_expression", "parenthesized_expression")
_JUMPS = ("exit", "return", "break", "continue")
_EXPECTED_TO_SUCCEED = ("cd ", "pushd ", "mkdir ", "export ")
_FIXED_RESULTS = {"true": True, ":": True, "false": False}


class Disk(NamedTuple):
    """Both take an absolute path."""

    read_script: Callable[[str], str | None]
    exists: Callable[[str], bool]


def read_script_commands(
    text: str, caller: ShellCommand, variables: Mapping[str, str], earlier: Sequence[ShellCommand], disk: Disk
) -> ParsedCommandLine:
    """Returns the commands as far as they can be read. Their numbers in holes follow on from those of `earlier`.

    `caller.program` is `sh`, `pwsh`, `cmd` or an interpreter. `caller.words` holds the script's path and arguments.
    """
    walker = _ScriptWalker(dict(variables), disk)
    walker.simulator.follow_on_from(earlier)
    parameters = {"0": caller.words[0], "BASH_SOURCE": caller.words[0], **_to_parameters(caller.words[1:])}
    try:
        if caller.program == "pwsh":
            from casan_git.detect.shell.powershell.reader import PowerShellReader

            reader = PowerShellReader(walker.simulator, variables, caller)
            reader.read_script(text, caller.words[0], caller.words[1:])
        elif caller.program == "cmd":
            walker.simulator.read_windows_code(text, caller)
        elif caller.program == "sh":
            walker.read_script(text, caller, parameters)
        else:
            walker.simulator.read_program_file(text, caller)
    except TooComplexError as error:
        walker.problem = str(error)
    except RecursionError:
        walker.problem = "it is nested too deeply"
    return ParsedCommandLine(walker.simulator.commands[len(earlier) :], walker.problem or "")


def _to_parameters(arguments: Sequence[str]) -> dict[str, str]:
    parameters = {str(number): word for number, word in enumerate(arguments, 1)}
    parameters["@"] = WORD_BREAK.join(arguments) + WORD_BREAK
    parameters["*"] = " ".join(arguments)
    parameters["#"] = str(len(arguments))
    return parameters


class _ScriptExpander(WordExpander):
    def _evaluate_parameter(self, node: Node) -> str:
        """A script's defaults apply unless the command line says otherwise."""
        parts = node.named_children
        if len(parts) == 2 and text_of(node).strip().endswith("%/*}"):
            # `${0%/*}` is the script's folder.
            path = self._look_up(text_of(parts[0]).partition("[")[0])
            return path.rpartition("/")[0] or path
        has_default = any(child.type in (":-", "-", ":=", "=") for child in node.children[2:3])
        if not has_default or not parts:
            return super()._evaluate_parameter(node)
        name = text_of(parts[0]).partition("[")[0]
        value = self._variables.get(name, "")
        if not re.sub(_MISSING_ARGUMENT, "", value).strip(WORD_BREAK):
            value = "".join([self._evaluate(child, quoted=True) for child in parts[1:]])
        if node.children[2].type.endswith("="):
            self._variables[name] = value
        # An empty default only keeps `set -u` quiet about a value that comes from outside.
        return value or self._look_up(name)


class _ScriptWalker(ShellWalker):
    def __init__(self, variables: dict[str, str], disk: Disk) -> None:
        super().__init__(variables, disk.exists)
        self._expander = _ScriptExpander(variables, self._substitute)
        self._disk = disk
        self._functions: dict[str, Node] = {}
        self._calls: list[str] = []
        self._sourced: set[str] = set()
        self._succeeded: bool | None = None
        """The result of the last command, if it is known."""
        self._jump: str | None = None
        """The `exit`, `return`, `break` or `continue` that skips what follows."""

    def read_script(self, text: str, parent: ShellCommand, parameters: dict[str, str]) -> str:
        output = super().read_script(text, parent, parameters)
        self._jump = None
        return output

    def _minds_errors_in(self, root: Node) -> bool:
        """The grammar trips over some valid words, and then goes on. Real scripts are long enough to have those."""
        return has_error_across_commands(root)

    def _read_without_optional_shifts(self, root: Node, parent: ShellCommand, parameters: dict[str, str]) -> None:
        """The tests decide here whether a `shift` runs."""

    def _visit(self, node: Node, streams: Streams, outer_redirects: Sequence[Node] = ()) -> str:
        if self._jump:
            return ""
        self._succeeded = None
        if node.type == "list":
            return self._visit_and_or(node, streams, outer_redirects)
        output = super()._visit(node, streams, outer_redirects)
        if node.type == "negated_command":
            self._succeeded = negate(self._succeeded)
        elif node.type in ("subshell", "pipeline"):
            self._jump = None
        elif node.type not in ("command", "test_command", "redirected_statement", "compound_statement"):
            self._succeeded = None
        return output

    def _visit_statement(self, node: Node, children: Sequence[Node], streams: Streams) -> str:
        match node.type:
            case "function_definition":
                self._functions[text_of(children[0])] = children[-1]
            case "test_command":
                self._succeeded = self._test(self._list_test_words(node.children[1:-1]))
            case "if_statement":
                return self._visit_if(node.children, streams)
            case "case_statement":
                return self._visit_case(children, streams)
            case "while_statement":
                return self._visit_while(node, children, streams)
            case "do_group":
                output = self._visit_each(children, streams)
                if self._jump == "continue":
                    self._jump = None
                return output
            case _:
                output = super()._visit_statement(node, children, streams)
                if self._jump == "break" and node.type.endswith("for_statement"):
                    self._jump = None
                return output
        return ""

    def _visit_branch(self, visit: Callable[[], str], is_taken: bool | None) -> str:
        """After a branch that may or may not run, the script goes on, and the variables it changed are unknown."""
        if is_taken is not None:
            return visit() if is_taken else ""
        before = dict(self._variables)
        context = self._state.context
        output = visit()
        if self._jump:
            self._jump = None
            self._state.restore(context, before)
        for name, value in before.items():
            if self._variables.get(name) != value:
                self._variables[name] = make_hole("value")
        return output

    def _visit_and_or(self, node: Node, streams: Streams, redirects: Sequence[Node]) -> str:
        parts = [child for child in node.named_children if child.type != "comment"]
        needs_both = any(child.type == "&&" for child in node.children)
        output = self._visit(parts[0], streams)
        left = self._succeeded
        is_taken = left if needs_both else negate(left)
        if needs_both and left is None and text_of(parts[0]).startswith(_EXPECTED_TO_SUCCEED):
            is_taken = True
        skipped = self._tracker.branch(on_success=needs_both, known_result=left)
        output += self._visit_branch(lambda: self._visit(parts[-1], streams, redirects), is_taken)
        self._tracker.join(skipped)
        self._succeeded = combine(left, self._succeeded, needs_both)
        return output

    def _visit_if(self, parts: Sequence[Node], streams: Streams) -> str:
        """`parts` starts with `if` or `elif`, and holds all the later clauses too."""
        kinds = [part.type for part in parts]
        if "then" not in kinds:
            return ""
        body_start = kinds.index("then")
        clauses = [part for part in parts if part.type in ("elif_clause", "else_clause")]
        body = [part for part in _list_statements(parts[body_start:]) if part not in clauses]
        output = self._visit_each(_list_statements(parts[:body_start]), streams)
        holds = self._succeeded
        untaken = self._tracker.branch(on_success=True, known_result=holds)
        output += self._visit_branch(lambda: self._visit_each(body, streams), holds)
        finished = self._tracker.switch_to(untaken)
        if clauses and clauses[0].type == "elif_clause":
            rest = [*clauses[0].children, *clauses[1:]]
            output += self._visit_branch(lambda: self._visit_if(rest, streams), negate(holds))
        elif clauses:
            rest = _list_statements(clauses[0].children)
            output += self._visit_branch(lambda: self._visit_each(rest, streams), negate(holds))
        self._tracker.join(finished)
        return output

    def _visit_case(self, children: Sequence[Node], streams: Streams) -> str:
        value = re.sub(_MISSING_ARGUMENT, "", self._expander.expand_word(children[0]))
        output = ""
        is_unmatched: bool | None = True
        for item in children[1:]:
            patterns = item.children_by_field_name("value")
            matches: bool | None = False
            for pattern in patterns:
                matches = combine(matches, matches_pattern(value, self._expander.expand_word(pattern)), False)
            body = [part for part in _list_statements(item.children) if part not in patterns]
            is_taken = combine(is_unmatched, matches, needs_both=True)
            routes_before = self._tracker.routes
            output += self._visit_branch(partial(self._visit_each, body, streams), is_taken)
            self._end_statement(item, routes_before)
            is_unmatched = combine(is_unmatched, negate(matches), needs_both=True)
        return output

    def _visit_while(self, node: Node, children: Sequence[Node], streams: Streams) -> str:
        """A loop goes round as long as it uses up arguments."""
        output = ""
        for _ in range(_MAX_ROUNDS):
            arguments = self._variables.get("@")
            output += self._visit_each(children[:-1], streams)
            holds = negate(self._succeeded) if node.children[0].type == "until" else self._succeeded
            output += self._visit_branch(lambda: self._visit(children[-1], streams), holds)
            if not holds or self._jump or self._variables.get("@") == arguments:
                break
        else:
            self.problem = f"a loop goes round more than {_MAX_ROUNDS} times"
        if self._jump == "break":
            self._jump = None
        return output

    def _list_test_words(self, nodes: Sequence[Node]) -> list[str]:
        words = []
        for node in nodes:
            if node.type in _TEST_EXPRESSIONS:
                words += self._list_test_words(node.children)
            else:
                words.append(self._expander.expand_word(node))
        return words

    def _test(self, words: Sequence[str]) -> bool | None:
        words = [re.sub(_MISSING_ARGUMENT, "", word) for word in words]
        if HOLE_OPEN in self._state.context.cwd:
            return None
        return evaluate_test(words, self._exists)

    def _exists(self, path: str) -> bool | None:
        """A command before the test may have made the file, if it names it."""
        if self._disk.exists(make_absolute(path, self._state.context.cwd)):
            return True
        for command in self.simulator.commands:
            targets = [target for target, _ in command.streams.outputs]
            if path in targets or (path in command.words and command.program not in ("test", "echo")):
                return None
        return False

    def _run_words(self, words: list[str], context: ShellCommand) -> str:
        program, *arguments = words or [""]
        if program in self._functions and program not in self._calls:
            return self._call_function(program, arguments, context.streams)
        if program == "shift":
            count = "".join(arguments) or "1"
            self._set_arguments(self._list_arguments()[int(count[:3]) if count.isdecimal() else 1 :])
            return ""
        if program == "getopts" and len(arguments) > 1:
            self._take_option(arguments[0], arguments[1])
            return ""
        output = super()._run_words(words, context)
        self._succeeded = _FIXED_RESULTS.get(program)
        if program == "test":
            self._succeeded = self._test(arguments)
        elif program in _JUMPS:
            self._jump = program
        elif program in ("source", ".") and arguments:
            self._load_definitions(make_absolute(arguments[0], context.cwd))
        return output

    def _call_function(self, name: str, arguments: Sequence[str], streams: Streams) -> str:
        if len(self._calls) >= _MAX_CALL_DEPTH:
            self.problem = f"functions call one another more than {_MAX_CALL_DEPTH} deep"
            return ""
        callers_arguments = self._list_arguments()
        self._set_arguments(arguments)
        self._calls.append(name)
        routes_before = self._tracker.routes
        output = self._visit(self._functions[name], streams)
        if self._jump != "exit" and not self._tracker.routes:
            self._tracker.switch_to(routes_before)
        self._calls.pop()
        self._set_arguments(callers_arguments)
        self._succeeded = None
        if self._jump != "exit":
            self._jump = None
        return output

    def _list_arguments(self) -> list[str]:
        return self._variables.get("@", "").split(WORD_BREAK)[:-1] if self._variables.get("#") != "0" else []

    def _set_arguments(self, arguments: Sequence[str]) -> None:
        self._state.forget_arguments()
        self._variables.update(_to_parameters(arguments))

    def _take_option(self, letters: str, variable: str) -> None:
        """Unlike the shell's `getopts`, it removes the option from the arguments at once."""
        option, *rest = self._list_arguments() or [""]
        self._succeeded = option.startswith("-") and len(option) > 1
        self._variables["OPTIND"] = "1"
        if not self._succeeded:
            return
        self._variables[variable] = option[1]
        if f"{option[1]}:" in letters:
            self._variables["OPTARG"] = option[2:] or (rest.pop(0) if rest else "")
        elif option[2:]:
            rest.insert(0, f"-{option[2:]}")
        self._set_arguments(rest)

    def _load_definitions(self, path: str) -> None:
        """Takes a sourced file's functions and variables. Its other commands are read as a script of their own."""
        # A file of settings may hold secrets, whose values must stay unknown.
        if not path.endswith(("sh", "functions")) or path in self._sourced:
            return
        if len(self._sourced) >= _MAX_SOURCED_FILES:
            self.problem = f"it sources more than {_MAX_SOURCED_FILES} files"
            return
        self._sourced.add(path)
        root, _ = parse(self._disk.read_script(path) or "")
        own_path = self._variables.get("BASH_SOURCE", path)
        self._variables["BASH_SOURCE"] = path
        self._visit_each([node for node in root.named_children if node.type in _DEFINITIONS], Streams())
        self._variables["BASH_SOURCE"] = own_path


def _list_statements(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in nodes if node.is_named and node.type != "comment"]
