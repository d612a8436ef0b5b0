"""Find what a git alias stands for."""

from collections.abc import Iterator, Sequence

from casan_git.guard.classify import ClassifiedCommand
from casan_git.guard.context import CallScope
from casan_git.guard.paths import is_folder
from casan_git.guard.scripts.script import Script, UnreadError, quote_words
from casan_git.model.errors import GitError


def find_git_alias(
    classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope
) -> Iterator[Script]:
    command = classified.command
    name = classified.arguments.operands[0]
    key = f"alias.{name.lower()}"
    value = _find_in_command_line(key, classified, earlier)
    if value is None and scope.paths.root and is_folder(scope.paths.root):
        try:
            value = scope.context.repo().config(key)
        except GitError as error:
            raise UnreadError("git's settings", f"git could not look up {key}") from error
    if not value or name not in command.words[1:]:
        return

    position = command.words.index(name, 1)
    arguments = command.words[position + 1 :]
    if value.startswith("!"):
        # git runs a shell alias in the repository's top folder.
        text = f'{value[1:]} "$@"' if arguments else value[1:]
        yield Script("git's settings", text, scope.paths.root or command.cwd, name=key, arguments=arguments)
    else:
        text = f"git {quote_words(command.words[1:position])} {value} {quote_words(arguments)}"
        yield Script("git's settings", text, command.cwd, name=key)


def _find_in_command_line(key: str, classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand]) -> str | None:
    for setting in reversed(classified.arguments.values("-c")):
        name, _, value = setting.partition("=")
        if name.lower() == key:
            return value
    for previous in reversed(earlier):
        operands = previous.arguments.operands
        sets_value = previous.command.program == "git" and operands[:1] == ["config"] and len(operands) > 2
        if sets_value and operands[-2].lower() == key:
            return operands[-1]
    return None
