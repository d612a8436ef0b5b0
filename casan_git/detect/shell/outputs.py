"""What a command prints, where that can be told from its words."""

from collections.abc import Mapping, Sequence
from itertools import pairwise, takewhile

from casan_git.detect.shell.command import OPEN, Command, located
from casan_git.detect.shell.words import unescaped

_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")


def known_output(command: Command, variables: Mapping[str, str], files: Mapping[str, str]) -> str | None:
    """A list of files is given as the patterns that cover it."""
    program, given = command.program, command.words[1:]
    operands = [word for word in given if not word.startswith("-")]
    if program in ("echo", "printf", "write-output"):
        return _printed(program, given)
    if program in (":", "true", "false"):
        return ""
    if program == "tee" or (program == "cat" and not operands and not command.streams.inputs):
        return command.streams.stdin
    if program == "cat" and len(operands) == 1:
        return files.get(located(operands[0], command.cwd))
    if program == "find":
        return "\n".join(found_by(given)) if "-exec" not in given and "-empty" not in given else None
    if program in ("ls", "get-childitem", "gci"):
        return "\n".join(word if "*" in word else word + "/*" for word in operands or ["."])
    if program == "git" and operands[:1] == ["ls-files"] and set(given[1:]) <= {"-z", *operands}:
        return "\n".join(operands[1:] or ["*"])
    if program in ("realpath", "readlink", "dirname") and len(operands) == 1 and OPEN not in operands[0]:
        return located(f"{operands[0]}/.." if program == "dirname" else operands[0], command.cwd)
    if program == "which" or command.words[:2] == ("command", "-v"):
        return "".join(operands[:1])
    if command.words[:2] == ("git", "rev-parse"):
        folders = {"--show-toplevel": variables.get("-root"), "--git-dir": ".git", "--git-common-dir": ".git"}
        return folders.get("".join(given[1:2]))
    return {"pwd": command.cwd, "mktemp": variables["TMPDIR"] + "/mktemp"}.get(program)


def found_by(given: Sequence[str]) -> list[str]:
    """The paths that `find` would list."""
    given = [word for word in given if word not in ("-L", "-H", "-P")]
    roots = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), given)) or ["."]
    tests = list(takewhile(lambda word: word not in ("-exec", "-execdir", "-ok"), given))
    if "-prune" in tests and "-o" in tests[tests.index("-prune") :]:
        tests = tests[tests.index("-prune") :]
    names = [
        name.removeprefix("./").removeprefix("*/")
        for before, (test, name) in zip(["", *tests], pairwise(tests), strict=False)
        if test in _NAME_TESTS and before not in ("!", "-not")
    ]
    below = "" if ("-maxdepth", "1") in pairwise(tests) else "**/"
    return [f"{root.rstrip('/')}/{below}{name}" for root in roots for name in names or ["*"]]


def _printed(program: str, given: Sequence[str]) -> str:
    if program != "printf":
        flags = list(takewhile(lambda word: word in ("-n", "-e", "-ne", "-en", "-E"), given))
        text = " ".join(given[len(flags) :])
        return (unescaped(text) if "e" in "".join(flags) else text) + "\n"
    form, *values = [word for word in given if word != "--"] or [""]
    first, *rest = unescaped(form).split("%s")
    if not rest:
        return " ".join([first, *values])
    rounds = [values[at : at + len(rest)] + [""] * len(rest) for at in range(0, len(values) or 1, len(rest))]
    return "".join(first + "".join(value + text for value, text in zip(row, rest, strict=False)) for row in rounds)
