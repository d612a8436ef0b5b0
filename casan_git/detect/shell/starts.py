"""What a shell or an interpreter is asked to run."""

from collections.abc import Sequence
from typing import NamedTuple

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh", "source", ".")
WINDOWS_SHELLS = ("powershell", "pwsh", "cmd")
_TAKE_A_LINE = ("su", "runuser", "script", "sg", "flock", "nix-shell")
# The letters of the options that carry code, and the options that take some other value.
_INTERPRETERS = {
    "python": ("c", "-W -X"),
    "py": ("c", ""),
    "pypy": ("c", ""),
    "node": ("ep", "-r --require --import"),
    "tsx": ("e", ""),
    "bun": ("e", ""),
    "deno": ("", ""),
    "ruby": ("e", "-r -I"),
    "perl": ("eE", "-I"),
    "php": ("r", "-d"),
}
LANGUAGES = (*_INTERPRETERS, "awk", "gawk")
"""Any other program that is given code hands it to a shell."""


class Start(NamedTuple):
    """With neither code nor a script, the program is read from standard input."""

    code: str = ""
    script: str = ""
    rest: Sequence[str] = ()


def start_of(program: str, given: Sequence[str]) -> Start | None:
    """None if the program is neither a shell nor an interpreter."""
    if program in SHELLS:
        return _unix(given, "c", ("-o", "-O", "+o", "--rcfile"), shell=True)
    if program in WINDOWS_SHELLS:
        return _windows(given)
    if program in _INTERPRETERS:
        letters, valued = _INTERPRETERS[program]
        return _unix(given[1:] if given[:1] == ["run"] and program == "deno" else given, letters, valued.split())
    if program in ("awk", "gawk"):
        return next((Start(word) for word in given if "system(" in word), None)
    if program == "alias" and given and "=" in given[0]:
        return Start(given[0].partition("=")[2])
    if program == "trap" and len(given) > 1:
        return Start(given[0])
    flags = _line_flags(program, given)
    return next((Start(given[at + 1]) for at, word in enumerate(given[:-1]) if word in flags), None)


def _line_flags(program: str, given: Sequence[str]) -> tuple[str, ...]:
    """The options whose value the program hands to a shell."""
    if program == "git" and "rebase" in given:
        return ("--exec", "-x")
    if program in _TAKE_A_LINE or (program == "npx" and given[:1] == ["-c"]):
        return ("-c", "--command", "--run")
    return ("-S",) if program == "env" else ()


def _unix(given: Sequence[str], letters: str, valued: Sequence[str], shell: bool = False) -> Start:
    has_code, at = False, 0
    while at < len(given):
        word = given[at]
        at += 1
        if word in ("-", "/dev/stdin") or (shell and word == "-s"):
            break
        if word in valued or (shell and word[:1] == "-" and word[1:2] != "-" and word.endswith("o")):
            at += 1
        elif word in ("--eval", "--print", "eval"):
            has_code = True
        elif not word.startswith("-"):
            if has_code and not shell and {"-p", "--print"} & set(given[:at]):
                word = f"print({word})"
            return Start(word, "", given[at:]) if has_code else Start("", word, given[at:])
        elif not word.startswith(("--", "-M")):
            has_code |= any(letter in (word if shell else word[-1]) for letter in letters)
    return Start()


def _windows(given: Sequence[str]) -> Start:
    for at, word in enumerate(map(str.lower, given), 1):
        if word in ("-c", "-command", "/c", "/k", "//c"):
            return Start(" ".join(given[at:]).removeprefix("-"))
        if word in ("-f", "-file"):
            return Start("", "".join(given[at : at + 1]))
    return Start(given[-1] if given and " " in given[-1] else "")
