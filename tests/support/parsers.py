"""Every command's parser, and the calls of casan in a piece of shell."""

import re
import shlex

from casan_git.cli.commands import COMMANDS, command, lab

PARSERS = {name: command(name).parser() for name in COMMANDS}
PARSERS |= {f"lab {name}": lab.subparser(name) for name in lab.SUBCOMMANDS}


def calls(line):
    """Each as the command's name and its other words."""
    for found in re.finditer(r"""(?:^|[|&;] |-- |git )casan ((?:"[^"]*"|'[^']*'|[^|&;<>#"'])+)""", line):
        words = shlex.split(found[1])
        size = 2 if " ".join(words[:2]) in PARSERS else 1
        yield " ".join(words[:size]), words[size:]
