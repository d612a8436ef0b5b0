"""Follow one simple command to everything that it starts, without running anything."""

from collections.abc import Callable, Sequence

from casan_git.detect.shell.command import (
    HOLE_OPEN,
    REMOTE_CWD,
    ShellCommand,
    Streams,
    make_absolute,
    make_hole,
    program_name,
)
from casan_git.detect.shell.invocations import (
    LANGUAGES,
    REMOTE_SHELLS,
    SHELLS,
    WINDOWS_SHELLS,
    CodeSource,
    find_code_source,
    guess_program,
)
from casan_git.detect.shell.outputs import FILE_SEARCHES, predict_output
from casan_git.detect.shell.words import WORD_BREAK, TooComplexError
from casan_git.detect.shell.wrappers import WrapperCall, find_option_value, find_wrapper, has_option, is_assignment

_MAX_COMMANDS = 2000
_MAX_OUTPUT = 8 << 20
_CLEARS_ENVIRONMENT = {"env": ("-i", "-", "--ignore-environment"), "exec": ("-c",)}
_POWERSHELL_EVALUATORS = ("iex", "invoke-expression")
_EVALUATORS = ("eval", *_POWERSHELL_EVALUATORS)


class CommandSimulator:
    """Collects the commands that would run. Each `run…` method returns what its command would print.

    `read_script(text, parent, parameters)` reads nested shell code, and returns its output.
    """

    def __init__(
        self,
        variables: dict[str, str],
        read_script: Callable[[str, ShellCommand, dict[str, str]], str],
        folder_exists: Callable[[str], bool] | None,
    ) -> None:
        self.folder_exists = folder_exists
        self.commands: list[ShellCommand] = []
        self.problem: str | None = None
        self._variables = variables
        self._read_script = read_script
        self._written_files: dict[str, str] = {}
        self._output_size = 0
        self._earlier_count = 0

    def follow_on_from(self, earlier: Sequence[ShellCommand]) -> None:
        """The commands that lead up to a script keep their numbers, and do not count towards its limit."""
        self.commands += earlier
        self._earlier_count = len(earlier)

    def run(self, words: list[str], context: ShellCommand) -> str:
        """`context` gives the folder, streams and environment."""
        first_word = words[0] if words else ""
        program = program_name(first_word)
        command = context._replace(program=program, words=tuple(words), code="", script="", wraps=False)
        if program == "python" and _runs_python_module(words):
            module_words = words[words.index("-m") + 1 :]
            return self.run(module_words, command._replace(via=(*command.via, "python", "-m")))
        source = find_code_source(program, words[1:])
        wrapper_call = find_wrapper(program, words)
        if source is not None and source.code:
            return self._run_code(command, source)
        if wrapper_call is None:
            return self._run_program(command, source)
        if not wrapper_call.wrapper.is_command:
            return self._run_wrapper(command, wrapper_call)
        output = self._run_program(command, source)
        # `go run .` and `bun ./a.ts` name a file of the project, and no program.
        if not words[wrapper_call.command_index].startswith("."):
            self._run_wrapped(_as_implied(command), wrapper_call)
        return output

    def _run_program(self, command: ShellCommand, source: CodeSource | None) -> str:
        program = command.program
        if source is not None:
            output = self._run_code(command, source)
            if source.script and program in LANGUAGES:
                self._run_installed_script(command, source.script)
            return output
        if program in _EVALUATORS:
            return self._run_code(command, CodeSource())

        first_word = command.words[0] if command.words else ""
        if first_word.startswith(HOLE_OPEN):
            command = command._replace(code=first_word)
        is_path = "/" in first_word
        output = self._record(command._replace(script=first_word) if is_path else command)
        guessed_program = guess_program(first_word)
        if guessed_program is not None:
            self.run([guessed_program, *command.words[1:]], _as_implied(command))
        elif program == "parallel":
            # Without a command, it runs the lines of its input.
            self.run(["sh"], command._replace(implied=True))
        elif program in FILE_SEARCHES:
            output += self._run_search_actions(command)
        elif is_path:
            output += self._run_written_file(first_word, command)
        return output

    def _run_installed_script(self, command: ShellCommand, script: str) -> None:
        """`ruby bin/rails db:drop` does what `rails db:drop` does."""
        folder, _, name = script.rpartition("/")
        if folder.rpartition("/")[2] in ("bin", ".bin") and name and script in command.words:
            arguments = command.words[command.words.index(script) + 1 :]
            self.run([name.removesuffix(".js"), *arguments], _as_implied(command))

    def _record(self, command: ShellCommand) -> str:
        """Adds the command to the result. Returns its output, unless that is redirected to a file."""
        if len(self.commands) - self._earlier_count >= _MAX_COMMANDS:
            raise TooComplexError(f"it runs more than {_MAX_COMMANDS:,} commands")
        output = predict_output(command, self._variables, self._written_files)
        if output is None:
            output = make_hole(len(self.commands))
        self._output_size += len(output)
        if self._output_size > _MAX_OUTPUT:
            raise TooComplexError(f"its output grows past {_MAX_OUTPUT >> 20} MB")
        self.commands.append(command._replace(output=output))
        if not command.streams.outputs:
            return output
        for target, appends in command.streams.outputs:
            path = make_absolute(target, command.cwd)
            if appends:
                self._written_files[path] = self._written_files.get(path, "") + output
            else:
                self._written_files[path] = output
        return ""

    def _run_written_file(self, path: str, command: ShellCommand) -> str:
        """Follows a shell script that the same command line wrote earlier."""
        text = self._written_files.get(make_absolute(path, command.cwd))
        if not text:
            return ""
        first_line = text.partition("\n")[0]
        if first_line.startswith("#!") and "sh" not in first_line:
            return ""
        source = CodeSource(script=path, arguments=command.words[1:])
        return self._read_script(text, command, _positional_parameters(source))

    def _run_code(self, command: ShellCommand, source: CodeSource) -> str:
        """Follows a shell or an interpreter into the code that it is given."""
        code = self._load_code(command, source)
        output = self._record(command._replace(code=code, script=source.script or ""))
        if not code:
            return output
        if not source.code and not source.script:
            command = _without_stdin(command)  # reading the code has used it up

        if command.program in WINDOWS_SHELLS or command.program in _POWERSHELL_EVALUATORS:
            return self.read_windows_code(code, command)
        if command.program in LANGUAGES:
            return output + self._run_interpreter_code(code, command)
        if command.program in REMOTE_SHELLS:
            command = command._replace(cwd=REMOTE_CWD)
        return self._read_script(code, command, _positional_parameters(source))

    def read_windows_code(self, code: str, shell: ShellCommand) -> str:
        """If `shell` names no program, the code itself tells whether it is for cmd or for PowerShell."""
        from casan_git.detect.shell.windows import looks_like_cmd, translate_cmd

        if shell.program == "cmd" or (not shell.program and looks_like_cmd(code)):
            return self._read_script(translate_cmd(code), shell, {})
        from casan_git.detect.shell.powershell.reader import PowerShellReader

        output, is_valid = PowerShellReader(self, self._variables, shell).read_command_line(code)
        if not is_valid:
            self.problem = "it does not parse as PowerShell"
        return output

    def _load_code(self, command: ShellCommand, source: CodeSource) -> str:
        if not source.script:
            return source.code or command.streams.stdin
        is_process_substitution = source.script.startswith("<")
        if is_process_substitution:
            return source.script[1:]
        return self._written_files.get(make_absolute(source.script, command.cwd), "")

    def _run_interpreter_code(self, code: str, command: ShellCommand) -> str:
        from casan_git.detect.shell.interpreters import translate_to_shell

        parent = command._replace(implied=True, streams=Streams(captured=command.streams.captured))
        lines = translate_to_shell(code, command.program)
        return "".join([self._read_script(line, parent, {}) for line in lines])

    def read_program_file(self, code: str, interpreter: ShellCommand) -> None:
        from casan_git.detect.shell.interpreters import translate_file_to_shell

        parent = interpreter._replace(implied=True)
        self._record(parent._replace(code=code))
        for line in translate_file_to_shell(code, interpreter.program):
            self._read_script(line, parent, {})

    def _run_wrapper(self, command: ShellCommand, call: WrapperCall) -> str:
        """Records the wrapper by itself, then follows the command that it starts."""
        own_words = command.words[: call.command_index]
        inner_words = command.words[call.command_index :]
        starts_root_shell = len(inner_words) == 1 and program_name(inner_words[0]) in SHELLS
        if command.program in ("sudo", "doas") and starts_root_shell:
            own_words = (*own_words, "--shell")
        wrapper = command._replace(words=own_words, wraps=True, streams=command.streams._replace(outputs=()))
        if command.program in _EVALUATORS:
            wrapper = wrapper._replace(code=" ".join(inner_words))
        self._record(wrapper)
        return self._run_wrapped(command, call)

    def _run_wrapped(self, command: ShellCommand, call: WrapperCall) -> str:
        context = _wrapped_context(command, call)
        output = self._run_inner_command(context, call)
        if has_option(command.words[: call.command_index], call.wrapper.workspace_options):
            self._run_inner_command(_as_implied(context)._replace(cwd=make_hole("workspace")), call)
        return output

    def _run_inner_command(self, context: ShellCommand, call: WrapperCall) -> str:
        own_words = context.words[: call.command_index]
        inner_words = list(context.words[call.command_index :])
        if context.program in ("xargs", "parallel"):
            return self._run_for_each_input(own_words, inner_words, context)
        if call.wrapper.uses_shell:
            return self._read_script(" ".join(inner_words), context, {})
        return self.run(inner_words, context)

    def _run_for_each_input(self, own_words: Sequence[str], template: Sequence[str], context: ShellCommand) -> str:
        from casan_git.detect.shell.repeaters import build_parallel_lines, build_xargs_commands

        stdin = context.streams.stdin
        context = _without_stdin(context)
        if context.program == "parallel":
            lines = build_parallel_lines(own_words, template, stdin)
            return "".join([self._read_script(line, context, {}) for line in lines])
        return "".join([self.run(words, context) for words in build_xargs_commands(own_words, template, stdin)])

    def _run_search_actions(self, command: ShellCommand) -> str:
        from casan_git.detect.shell.file_searches import read_file_search

        search = read_file_search(command.program, command.words[1:])
        if search.deleted:
            self.run(["rm", "-r", "--", *search.deleted], command._replace(implied=True))
        return "".join([self.run(words, command) for words in search.commands])


def _runs_python_module(words: list[str]) -> bool:
    if "-m" not in words[1:-1]:
        return False
    return find_code_source("python", words[1 : words.index("-m")]) == CodeSource()


def _as_implied(command: ShellCommand) -> ShellCommand:
    """The redirections stay with the command that is written."""
    is_hidden = command.streams.captured or bool(command.streams.outputs)
    return command._replace(implied=True, streams=Streams(stdin=command.streams.stdin, captured=is_hidden))


def _without_stdin(command: ShellCommand) -> ShellCommand:
    return command._replace(streams=command.streams._replace(stdin=""))


def _positional_parameters(source: CodeSource) -> dict[str, str]:
    """The first argument after `sh -c CODE` is `$0`. After a script or `sh -s` it is `$1`."""
    first_number = 0 if source.code else 1
    parameters = {str(number): word for number, word in enumerate(source.arguments, first_number)}
    if source.arguments:
        words = [word for number, word in parameters.items() if number != "0"]
        parameters["@"] = WORD_BREAK.join(words)
        parameters["*"] = " ".join(words)
    return parameters


def _wrapped_context(command: ShellCommand, call: WrapperCall) -> ShellCommand:
    """Returns the environment and folder in which a wrapper starts its command."""
    own_words = command.words[: call.command_index]
    env = list(command.env)
    clearing_options = _CLEARS_ENVIRONMENT.get(command.program, ())
    if any(word in clearing_options for word in own_words):
        env.append("EMPTIED=")
    env += filter(is_assignment, own_words)

    context = command._replace(env=tuple(env))
    if call.wrapper.is_remote:
        context = context._replace(cwd=REMOTE_CWD)
    if call.wrapper.is_traced:
        context = context._replace(via=(*command.via, *call.name.split()))
    folder = find_option_value(own_words, call.wrapper.folder_options)
    if folder:
        context = context._replace(cwd=make_absolute(folder, command.cwd))
    return context
