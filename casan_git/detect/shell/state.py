"""What a shell remembers from one command to the next."""

from collections.abc import Sequence

from casan_git.detect.shell.command import ShellCommand, Streams, make_absolute, make_hole
from casan_git.detect.shell.routes import CHANGE_DIRECTORY

_ALL_ARGUMENTS = ("@", "*")


class ShellState:
    def __init__(self, variables: dict[str, str], context: ShellCommand) -> None:
        self.context = context
        """What the next command inherits: the working folder, the environment and the wrappers around it."""
        self._variables = variables

    def restore(self, context: ShellCommand, variables: dict[str, str]) -> None:
        self.context = context
        # The expander and the simulator share this dictionary, so it is changed in place.
        self._variables.clear()
        self._variables.update(variables)

    def get_arguments(self) -> dict[str, str]:
        """Returns those of `$1`, `$2`, `$@` and the like that are known."""
        arguments = {}
        for name, value in self._variables.items():
            if name in _ALL_ARGUMENTS or (name.isdigit() and name != "0"):
                arguments[name] = value
        return arguments

    def forget_arguments(self, keep: Sequence[str] = ()) -> None:
        for name in self.get_arguments():
            if name not in keep:
                del self._variables[name]

    def apply_builtin(self, words: Sequence[str], streams: Streams) -> None:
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
            self.forget_arguments(keep=_ALL_ARGUMENTS)
        elif program == "set" and _sets_arguments(words):
            self.forget_arguments()
        elif program == "read":
            for name in operands:
                self._variables[name] = streams.stdin.strip() or make_hole(name)

    def export(self, words: Sequence[str]) -> None:
        env = list(self.context.env)
        for word in words:
            if "=" in word:
                env.append(word)
            else:
                value = self._variables.get(word, make_hole(word))
                env.append(f"{word}={value}")
        self.context = self.context._replace(env=tuple(env))

    def _change_directory(self, target: str) -> None:
        old_cwd = self.context.cwd
        new_cwd = make_absolute(target, old_cwd)
        if target == "-":
            new_cwd = self._variables.get("OLDPWD", make_hole("OLDPWD"))
        self._variables.update(OLDPWD=old_cwd, PWD=new_cwd)
        self.context = self.context._replace(cwd=new_cwd)


def _sets_arguments(words: Sequence[str]) -> bool:
    """True for `set -- a` and `set a`, but not for `set -o pipefail`."""
    if "--" in words:
        return True
    return len(words) > 1 and not words[1].startswith(("-", "+"))
