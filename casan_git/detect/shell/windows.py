"""PowerShell and cmd, respelt so that the bash grammar finds the same commands in them. It is an approximation."""

import re

_PIECES = r"""(?s)@'\n.*?(?:\n'@|\Z)|@"\n.*?(?:\n"@|\Z)|'[^']*'|"(?:`.|[^"`])*"|(?<!\S)#[^\n]*|(?:`[`"]|[^'"@#])+|."""
_SIGNS = (
    r"(?i)(?:^|[;|&(]\s*)(?:(?:get|set|new|remove|invoke|add|clear|start|stop|out|copy|move|register|format|write|"
    r"disable|test|where|foreach|select)-[a-z]+|iex|iwr|irm)\b|\$env:|(?<![^\s\"'=])(?:[a-z]:|\.\w*|~|%\w+%|hk\w+:?)\\[\w.*]"
    r"|(?<!\S)[a-z]:\\|%(?:userprofile|appdata|\w*(?:token|key|secret|password))%|^(?:del|rd|rmdir|type) .*\\"
)


def looks_like_windows(text: str) -> bool:
    """Only the first line counts, and nothing in it that is quoted."""
    line = re.sub(r"'[^']*'|\"(?![a-zA-Z]:\\|\$env:)[^\"]*\"", "''", text.lstrip().partition("\n")[0])
    return re.search(_SIGNS, line) is not None


def respelt(text: str) -> str:
    text = re.sub(r"[`^]\r?\n", " ", text)
    text = re.sub(r"(?i)\(?new-object (?:system\.)?net\.webclient\)?\.download\w+\(([^()]*)\)", r"(iwr \1)", text)
    text = re.sub(r"(?i)\[(?:system\.)?environment\]::GetEnvironmentVariables\(\)", "printenv", text)
    text = "".join(map(_piece, re.findall(_PIECES, text)))
    text = re.sub(r"(?im)((?:^|;)[ \t]*)(?:\$\{(\w+)\} *= *|set (\w+)=)(?=[\"'$\d])", r"\1export \2\3=", text)
    text = re.sub(r"(?m)((?:^|;)[ \t]*)\$\{(\w+)\} *= *([^;\n]+)", r"\1\2=$(\3)", text)
    text = re.sub(r"(?m)((?:^|;)[ \t]*)(?=\"?\$\{\w+\}\"?\s*(?:$|[;|]))", r"\1echo ", text)
    text = re.sub(r"(?m)(^|[;|(]\s*)& ", r"\1", text)
    return re.sub(r"(?m)(^|[;(|])(?:[ \t]*;)+", r"\1", text).replace("$()", "''")


def _piece(text: str) -> str:
    if text.startswith(("@'\n", '@"\n')) and text.endswith("@"):
        return "'" + text[3:-3].replace("'", "'\\''") + "'"
    if text.startswith(("'", "#")):
        return text
    text = text.replace("\\", "/").replace('`"', '\\"').replace("`n", "\n").replace("`", "")
    text = re.sub(r"(?i)\$null\b|(?<=>) ?nul\b", "/dev/null", text)
    if not text.startswith('"'):
        text = re.sub(
            r"(?<!\w)(?:if|else|elseif|for|while|do|function|try|catch|finally)\b(?= *[({]| \w+ *[({])", ":", text
        )
        text = re.sub(r"(?<![$@])\{|(?<!\w)\}|(?<=\s)\}", ";", text).replace("@{", ";")
        text = re.sub(r"[$@]?\(", "$(", text).replace("[", "").replace("]", "")
        text = re.sub(r"\)\.\w+", ")", text)
    text = re.sub(r"(?i)\$env:(\w+)|%(\w+)%", lambda match: "${" + (match[1] or match[2]).upper() + "}", text)
    return re.sub(r"\$(\w+)", r"${\1}", text)
