"""Argument parsing with casan's exit code for bad usage."""

from argparse import ArgumentParser, HelpFormatter, Namespace
from functools import partial
from typing import NoReturn

from casan_git.model.errors import UsageError


class Parser(ArgumentParser):
    def __init__(self, prog: str, description: str | None = None, examples: str = "", add_help: bool = True) -> None:
        # Without a width, argparse imports shutil to measure the terminal, on every run.
        formatter = partial(HelpFormatter, width=100)
        super().__init__(prog, None, description, formatter_class=formatter, add_help=add_help, allow_abbrev=False)
        self.examples = examples

    def parse(self, words: list[str]) -> Namespace:
        # Plain parsing misses an optional operand that follows a flag. The other kind hides operands from the help.
        optional = any(action.nargs in ("?", "*") for action in self._get_positional_actions())
        mixed = optional and not {"-h", "--help"} & set(words)
        return self.parse_intermixed_args(words) if mixed else self.parse_args(words)

    def format_help(self) -> str:
        from casan_git.cli.render.help import help_text

        return help_text(self, self.examples)

    def with_json(self) -> "Parser":
        self.add_argument("--json", action="store_true", help="print one JSON document")
        return self

    def with_format(self) -> "Parser":
        forms = ("text", "json", "sarif", "markdown")
        self.add_argument("--format", choices=forms, default="text", type=str.lower, help="default: text")
        self.add_argument("--json", action="store_const", const="json", dest="format", help="the same as --format json")
        return self

    def with_webhook(self) -> "Parser":
        platforms = ("dingtalk", "feishu", "wecom", "slack", "json")
        self.add_argument(
            "--webhook", choices=platforms, type=str.lower, help="send an alert unless the result is PASS"
        )
        self.add_argument("--webhook-url", metavar="URL", help="where to; by default $CASAN_WEBHOOK_URL")
        return self

    def error(self, message: str) -> NoReturn:
        # argparse quotes a misplaced argument, and a webhook's URL is a credential.
        message = " ".join("(a URL)" if "://" in word else word for word in message.split(" "))
        raise UsageError(f"{self.prog}: {message}", f"See `{self.prog} --help`.")


def positive(text: str) -> int:
    """An argument's type."""
    if not 0 < int(text) < 10**9:
        raise ValueError(text)
    return int(text)
