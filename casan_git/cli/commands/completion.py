"""Print a script that completes casan's commands, flags and choices in a shell. Save it again after an upgrade.

It covers `git casan` too.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Mapping

from casan_git.cli.arguments import Parser
from casan_git.cli.commands import COMMANDS, GROUPS, command, lab

EXAMPLES = """
casan completion bash > ~/.casan.bash && echo '. ~/.casan.bash' >> ~/.bashrc
casan completion zsh > ~/.casan.zsh && echo 'eval "$(<~/.casan.zsh)"' >> ~/.zshrc
casan completion fish > ~/.config/fish/conf.d/casan.fish
"""
# What each shell's completion of git looks for, when it meets a subcommand that it does not know.
_THROUGH_GIT = {
    "bash": """_git_casan() {
  local COMP_WORDS=("${COMP_WORDS[@]:__git_cmd_idx}") COMP_CWORD=$((COMP_CWORD - __git_cmd_idx))
  compopt +o nospace 2>/dev/null
  _shtab_casan
}""",
    "zsh": "_git-casan() { _shtab_casan }",
    "fish": """complete -c git-casan -w casan
complete -c git -f -n '__fish_git_using_command casan' -a '(__fish_git_complete_custom_command casan)'""",
}


def parser() -> Parser:
    parser = Parser("casan completion", __doc__, EXAMPLES)
    parser.add_argument("shell", choices=list(_THROUGH_GIT), type=str.lower, help="the shell to write it for")
    return parser


def run(args: Namespace) -> int:
    import shtab

    root = ArgumentParser("casan")
    summaries = {name: summary for group in GROUPS.values() for name, summary in group.items()}
    branches = _graft(root, summaries, lambda name: ArgumentParser() if name == "lab" else command(name).parser())
    leaves = _graft(branches["lab"], lab.SUBCOMMANDS, lab.subparser)
    branches["help"]._get_positional_actions()[0].choices = COMMANDS
    _mark_values([*branches.values(), *leaves.values()], {"FILE": shtab.FILE, "PATH": shtab.FILE, "DIR": shtab.DIR})
    print(shtab.complete(root, args.shell, preamble=_THROUGH_GIT[args.shell]))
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
