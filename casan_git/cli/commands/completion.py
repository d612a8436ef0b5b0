"""Print a script that completes casan's commands, flags and choices in a shell. Save it again after an upgrade.

It covers `git casan` too.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Mapping
from importlib.resources import files

from casan_git.cli.arguments import Parser
from casan_git.cli.commands import COMMANDS, GROUPS, command, lab

EXAMPLES = """
casan completion bash > ~/.casan.bash && echo '. ~/.casan.bash' >> ~/.bashrc
casan completion zsh > ~/.casan.zsh && echo 'eval "$(<~/.casan.zsh)"' >> ~/.zshrc
casan completion fish > ~/.config/fish/conf.d/casan.fish
"""


def parser() -> Parser:
    parser = Parser("casan completion", __doc__, EXAMPLES)
    parser.add_argument("shell", choices=("bash", "zsh", "fish"), type=str.lower, help="the shell to write it for")
    return parser


def run(args: Namespace) -> int:
    import shtab

    root = ArgumentParser("casan")
    summaries = {name: summary for group in GROUPS.values() for name, summary in group.items()}
    branches = _graft(root, summaries, lambda name: ArgumentParser() if name == "lab" else command(name).parser())
    leaves = _graft(branches["lab"], lab.SUBCOMMANDS, lab.subparser)
    branches["help"]._get_positional_actions()[0].choices = COMMANDS
    _mark_values([*branches.values(), *leaves.values()], {"FILE": shtab.FILE, "PATH": shtab.FILE, "DIR": shtab.DIR})
    through_git = (files("casan_git.cli") / "completions" / f"git.{args.shell}").read_text()
    print(shtab.complete(root, args.shell, preamble=through_git))
    return 0


def _graft(
    trunk: ArgumentParser, summaries: Mapping[str, str], parser_of: Callable[[str], ArgumentParser]
) -> dict[str, ArgumentParser]:
    add = trunk.add_subparsers().add_parser
    return {name: add(name, help=text, parents=[parser_of(name)], add_help=False) for name, text in summaries.items()}


def _mark_values(parsers: Iterable[ArgumentParser], by_metavar: Mapping[str, object]) -> None:
    for action in (action for parser in parsers for action in parser._actions):
        if action.metavar in by_metavar:
            vars(action)["complete"] = by_metavar[str(action.metavar)]
        elif not action.option_strings and not action.choices:
            # Where an operand has no list at all, zsh completes no flag either.
            vars(action)["complete"] = {"zsh": "()"}
