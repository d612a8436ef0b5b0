"""Tell PowerShell and cmd from bash, find the code that they are given, and rewrite cmd for the bash grammar."""

import re
from collections.abc import Sequence

from casan_git.detect.shell.words import TooComplexError

_MAX_LOOP_VALUES = 200
_POWERSHELL_VALUE_OPTIONS = (
    *("executionpolicy", "ep", "windowstyle", "workingdirectory", "wd", "inputformat", "outputformat", "of"),
    *("configurationname", "settingsfile", "version"),
)
_VERBS = "get|set|new|remove|invoke|add|clear|start|stop|out|copy|move|rename|register|format|write|disable|test"
_WINDOWS_SIGNS = (
    rf"(?i)(?:^|[;|&({{=]\s*)(?:(?:{_VERBS}|where|foreach|select)-[a-z]+|iex|iwr|irm|gci)\b|\$env:|\]::\w+\("
    r"|(?<![^\s\"'=])(?:[a-z]:|\.\w*|~|%\w+%|hk\w+:?)\\[\w.*]"
    r"|(?<!\S)[a-z]:\\|%(?:userprofile|appdata|\w*(?:token|key|secret|password))%|^(?:del|rd|rmdir|type) .*\\"
)
_CMD_SIGNS = r"(?i)%[a-z_]\w+%|^\s*(?:set \"?\w+=|if (?:not )?exist |for (?:/\w |%))|\b(?:del|rd|rmdir|cd) /[a-z]\b"
_QUOTED_TEXT = r"'[^']*'|\"(?![a-zA-Z]:\\|\$env:|%)[^\"]*\""
_STATEMENT_START = r"(?:^|(?<=[;&|(]))[ \t]*+@?"
_FOR_LOOP = r"for ((?:/\w (?:\"[^\"]*\" |[^%/\s]\S* )?+){0,3})%%?([a-z]) in \(([^)]*)\) do (.*)"


def looks_like_windows(text: str) -> bool:
    """Only the first line counts. Quoted text is ignored, unless it starts with a drive or a variable."""
    return re.search(_WINDOWS_SIGNS, _unquote_first_line(text)) is not None


def starts_with_cmdlet(text: str) -> bool:
    """True for a line that cannot be meant for bash."""
    return re.match(rf"\s*(?:\$\w+ *= *)?\(?(?:(?:{_VERBS.title()})-[A-Z]|gci\b)", text) is not None


def looks_like_cmd(text: str) -> bool:
    first_line = _unquote_first_line(text)
    return "$" not in first_line and re.search(_CMD_SIGNS, first_line) is not None


def _unquote_first_line(text: str) -> str:
    return re.sub(_QUOTED_TEXT, "''", text.lstrip().partition("\n")[0])


def parse_shell_arguments(program: str, arguments: Sequence[str]) -> tuple[str | None, str | None, Sequence[str]]:
    """Returns the code, or else the script and its arguments."""
    if program in ("iex", "invoke-expression"):
        # Elixir's shell is called iex too.
        words = [word for word in arguments if word.lower() not in ("-command", "-c")]
        if words and not words[0].startswith("-"):
            return " ".join(words), None, ()
        return None, None, ()
    if program != "cmd":
        return _parse_powershell_arguments(arguments)
    for index, word in enumerate(arguments):
        if word.lower() in ("/c", "/k", "//c"):
            return _join_cmd_words(arguments[index + 1 :]), None, ()
    return None, None, ()


def _join_cmd_words(words: Sequence[str]) -> str:
    if len(words) == 1:
        return words[0]
    return " ".join([f'"{word}"' if " " in word and '"' not in word else word for word in words])


def _parse_powershell_arguments(arguments: Sequence[str]) -> tuple[str | None, str | None, Sequence[str]]:
    """Any start of an option's name will do."""
    remaining = list(arguments)
    while remaining:
        word = remaining.pop(0)
        if not word.startswith("-"):
            if word.lower().endswith(".ps1") and " " not in word:
                return None, word, remaining
            return " ".join([word, *remaining]), None, ()
        option = word.lstrip("-").lower()
        if not option or not remaining:
            break
        if "command".startswith(option):
            return " ".join(remaining).removeprefix("-"), None, ()
        if "file".startswith(option):
            return None, remaining[0], remaining[1:]
        if "encodedcommand".startswith(option) or option == "ec":
            return _decode_command(remaining[0]), None, ()
        if any(name.startswith(option) for name in _POWERSHELL_VALUE_OPTIONS):
            del remaining[0]
    return None, None, ()


def _decode_command(encoded: str) -> str:
    from binascii import a2b_base64

    try:
        return a2b_base64(encoded).decode("utf-16-le", errors="replace")
    except ValueError:
        return encoded


def translate_cmd(text: str) -> str:
    text = re.sub(r"\^\r?\n", " ", text).replace("\\", "/")
    text = re.sub(rf"(?im){_STATEMENT_START}(?:rem\b|::).*", "", text)
    text = re.sub(rf"(?im){_STATEMENT_START}if (?:not )?(?:exist|defined|errorlevel) (?:\"[^\"]*\"|\S+) ", " ", text)
    text = re.sub(r"(?i)\) else \(", "); (", text)
    text = re.sub(rf"(?im){_STATEMENT_START}{_FOR_LOOP}", _unroll_loop, text)
    text = re.sub(rf"(?im){_STATEMENT_START}set (?=\"?\w+=)", " export ", text)
    text = re.sub(rf"(?m){_STATEMENT_START}", " ", text)
    text = re.sub(r"(?i)(?<=>) ?nul\b", "/dev/null", text)
    return re.sub(r"%(\w+)%", lambda match: "${" + match[1].upper() + "}", text)


def _unroll_loop(loop: re.Match[str]) -> str:
    """`for /r %f in (*.tmp) do del %f` becomes `del ./**/*.tmp`."""
    options, letter, items, body = loop.groups()
    values = items.replace(",", " ").split()
    recursion = re.search(r"(?i)/r (?:([^/\s]\S*) )?", options)
    if "/f" in options.lower():
        values = ["${item}"]
    elif recursion:
        values = [f"{recursion[1] or '.'}/**/{value}" for value in values]
    if len(values) > _MAX_LOOP_VALUES:
        raise TooComplexError(f"a loop goes round more than {_MAX_LOOP_VALUES} times")
    commands = []
    for value in values:
        commands.append(value.join(re.split(rf"%%?~?{letter}", body)))
    return "; ".join(commands)
