"""Follow one simple command to everything that it starts."""

from collections.abc import Callable, Sequence
from itertools import takewhile

from casan_git.detect.shell.command import ELSEWHERE, OPEN, Command, Streams, hole, located, program_name
from casan_git.detect.shell.outputs import found_by, known_output
from casan_git.detect.shell.starts import LANGUAGES, SHELLS, WINDOWS_SHELLS, Start, start_of
from casan_git.detect.shell.words import TooComplexError
from casan_git.detect.shell.wrappers import Wrapping, is_assignment, wrapping

_MAX_COMMANDS, _MAX_PRINTED = 2000, 8 << 20
_EMPTYING = {"env": ("-i", "-", "--ignore-environment"), "exec": ("-c",)}
_EVALUATORS = ("eval", "iex", "invoke-expression")


class Runner:
    """`read(text, starter, variables)` reads nested shell code, and returns its output."""

    def __init__(self, variables: dict[str, str], read: Callable[[str, Command, dict[str, str]], str]) -> None:
        self.commands: list[Command] = []
        self._variables = variables
        self._read = read
        self._files: dict[str, str] = {}
        self._printed = 0

    def run(self, words: Sequence[str], around: Command) -> str:
        """`around` gives the folder, streams and environment. Returns what the command prints."""
        words = list(words)
        program = program_name(words[0]) if words else ""
        command = around._replace(program=program, words=tuple(words), code="", script="", wraps=False)
        if program == "python" and "-m" in words[1:-1] and all(w[:1] == "-" for w in words[1 : words.index("-m")]):
            return self.run(words[words.index("-m") + 1 :], command._replace(via=(*command.via, "python", "-m")))
        if start := start_of(program, words[1:]):
            return self._started(command, start)
        if wrapped := wrapping(program, words):
            return self._wrapped(command, wrapped)
        if program in _EVALUATORS:
            return self._started(command, Start())
        if words and words[0].startswith(OPEN):
            command = command._replace(code=words[0])
        output = self._add(command._replace(script=words[0] if words and "/" in words[0] else ""))
        if program == "find":
            output += self._found(command)
        elif words and "/" in words[0] and (text := self._files.get(located(words[0], command.cwd))):
            output += self._read(text, command, {}) if "sh" in text.partition("\n")[0] or text[:2] != "#!" else ""
        return output

    def _add(self, command: Command) -> str:
        if len(self.commands) >= _MAX_COMMANDS:
            raise TooComplexError(f"it runs more than {_MAX_COMMANDS:,} commands")
        output = known_output(command, self._variables, self._files) if command.words else ""
        output = hole(len(self.commands)) if output is None else output
        self._printed += len(output)
        if self._printed > _MAX_PRINTED:
            raise TooComplexError(f"its output grows past {_MAX_PRINTED >> 20} MB")
        self.commands.append(command._replace(output=output))
        for path, appends in command.streams.outputs:
            place = located(path, command.cwd)
            self._files[place] = self._files.get(place, "") + output if appends else output
        return "" if command.streams.outputs else output

    def _started(self, command: Command, start: Start) -> str:
        code = start.code
        if start.script.startswith("<"):
            code = start.script[1:]
        elif start.script:
            code = self._files.get(located(start.script, command.cwd), "")
        elif not code:
            code = command.streams.stdin
        output = self._add(command._replace(code=code, script=start.script))
        if not code:
            return output
        inner = command if start.code or start.script else _without_input(command)
        if command.program in (*WINDOWS_SHELLS, "iex", "invoke-expression"):
            from casan_git.detect.shell.windows import respelt

            return self._read(respelt(code), inner, {})
        if command.program not in LANGUAGES:
            given = {str(number): word for number, word in enumerate(start.rest, int(not start.code))}
            return self._read(code, inner, given | ({"@": " ".join(start.rest[1:])} if start.rest else {}))
        from casan_git.detect.shell.interpreters import as_shell

        inner = inner._replace(implied=True, streams=Streams(captured=command.streams.captured))
        return output + "".join([self._read(line, inner, {}) for line in as_shell(code, command.program)])

    def _wrapped(self, command: Command, wrapped: Wrapping) -> str:
        own, words = command.words[: wrapped.start], list(command.words[wrapped.start :])
        emptied = () if set(own).isdisjoint(_EMPTYING.get(command.program, ())) else ("EMPTIED=",)
        inner = command._replace(
            env=(*command.env, *emptied, *filter(is_assignment, own)),
            cwd=ELSEWHERE if "away" in wrapped.traits else command.cwd,
            via=(*command.via, *wrapped.name.split()) if "named" in wrapped.traits else command.via,
        )
        if command.program in ("env", "sudo") and (flag := next((w for w in own if w in ("-C", "--chdir")), "")):
            inner = inner._replace(cwd=located(command.words[own.index(flag) + 1], command.cwd))
        if command.program in ("sudo", "doas") and len(words) == 1 and program_name(words[0]) in SHELLS:
            own = (*own, "--shell")
        code = " ".join(words) if command.program in _EVALUATORS else ""
        self._add(command._replace(words=own, wraps=True, code=code, streams=command.streams._replace(outputs=())))
        if command.program in ("xargs", "parallel"):
            lines = _filled(own, words, command.streams.stdin)
            return "".join([self.run(line, _without_input(inner)) for line in lines])
        return self._read(" ".join(words), inner, {}) if "line" in wrapped.traits else self.run(words, inner)

    def _found(self, command: Command) -> str:
        words, output = command.words, ""
        paths = [hole("empty-temp")] if "-empty" in words else found_by(words[1:])
        if "-delete" in words:
            self.run(["rm", "-r", "--", *paths], command._replace(implied=True))
        for at, word in enumerate(words, 1):
            if word in ("-exec", "-execdir", "-ok", "-okdir"):
                action = list(takewhile(lambda word: word not in (";", "+"), words[at:]))
                output += "".join([self.run([w.replace("{}", path) for w in action], command) for path in paths])
        return output


def _without_input(command: Command) -> Command:
    return command._replace(streams=command.streams._replace(stdin=""))


def _filled(own: Sequence[str], words: list[str], stdin: str) -> list[list[str]]:
    """The commands that xargs makes of its input."""
    if ":::" in words:
        words, stdin = words[: words.index(":::")], " ".join(words[words.index(":::") + 1 :])
    items = stdin.split() or [hole("input")]
    marks = [word[2:] or after for word, after in zip(own, [*own[1:], ""], strict=True) if word.startswith("-I")]
    mark = marks[0] if marks else "{}"
    if any(mark in word for word in words):
        return [[word.replace(mark, item) for word in words] for item in items]
    return [words + items]
