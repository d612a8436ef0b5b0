"""What a few lines of Python, JavaScript, Ruby, Perl or PHP do, as the shell commands that would do the same.

It finds well-known calls outside strings and comments, and reads their literal arguments. It runs no data flow
beyond `name = value`.
"""

import re
from collections.abc import Iterator
from shlex import join, quote

from casan_git.detect.shell.command import hole
from casan_git.detect.shell.words import TooComplexError

_MAX_CALLS = 2000
# An escaped quote opens no string, or each of them would be read to the end of the text.
_STRING = r"""(?s)\\[\\"'`]|(\"\"\"|'''|["'`])((?:\\.|(?!\1)[^\\])*)\1|(?<!\S)(?:#|//) [^\n]*"""
_CALL = r"\b(\w+)[ ]*(\(|(?=\0))"
_VALUE = r"\0(\d+)\0|(\bhome(?:dir)?\b)|\b(getcwd|cwd|pwd)\b|(temp_?dir|mkdtemp|tmpdir)|(?<![.\w])(\w+)(?![\w.(=])"
_ENVIRONMENT = r"(?:os\.environ|process\.env|Deno\.env|\$_?ENV|%ENV|\bENV)"
_RUNS = "system popen run call check_call check_output Popen getoutput exec execSync execFile execFileSync spawn \
spawnSync shell_exec passthru"
_PRINTS = "print pprint log puts p pp print_r var_dump write dir table"
_AS_COMMANDS = {
    "rm -r": "rmtree rm_rf rm_r remove_tree remove_dir remove_entry rmSync rmdirSync rm removeSync emptyDirSync rimraf",
    "rm": "remove unlink unlinkSync rm_f",
    "cat": "readFileSync readFile read_text read_bytes file_get_contents readlines read dotenv_values readTextFile",
    "tee": "writeFileSync writeFile appendFileSync write_text write_bytes file_put_contents write",
    "chmod 0": "chmod chmodSync",
    "mv": "rename renameSync move",
    "cp": "copy copy2 copyfile copyFileSync",
}
_MEANINGS = {name: command for command, names in _AS_COMMANDS.items() for name in names.split()}
_QUERIES = ("execute", "executescript", "query", "exec_driver_sql")
_KNOWN = {"open", *_QUERIES, *_MEANINGS, *_RUNS.split(), *_PRINTS.split()}
_SENDS = r"\b(?:requests|httpx|axios)\.(?:post|put|get)\b|\burlopen\b|\bfetch\(|Net::HTTP|\bsocket\b"


def as_shell(code: str, language: str) -> list[str]:
    source = _Source(code, language)
    calls = [match for match in re.finditer(_CALL, source.text) if match[1] in _KNOWN]
    if len(calls) > _MAX_CALLS:
        raise TooComplexError(f"its code has more than {_MAX_CALLS:,} calls to follow")
    lines = [line for match in calls for line in source.call(match)] + source.backticks
    if not re.search(_SENDS, source.text):
        return lines
    if re.search(r"(?<![.\w])(?:exec|eval)\b", source.text):
        return [*lines, "curl ⟦address⟧ | sh"]
    if re.search(r"\bsocket\b", source.text) and re.search(r"dup2|pty\.spawn", source.text):
        return [*lines, "nc -e sh"]
    if re.search(rf"(?:data|json|body|dumps|stringify|dict)\W{{1,3}}{_ENVIRONMENT}(?![.\[{{\w])", source.text):
        lines.append("cat /proc/self/environ")
    return [line + " | curl -d @- ⟦address⟧" if line.startswith("cat ") else line for line in lines]


class _Source:
    def __init__(self, code: str, language: str) -> None:
        self.strings: list[str] = []
        self.backticks: list[str] = []
        self._runs_backticks = language in ("ruby", "perl", "php")
        self.text = re.sub(_STRING, self._set_aside, code.replace("\0", ""))
        self.names = dict(
            re.findall(r"(?m)(?:^|;|\b(?:const|let|var|my) )[ \t]*\$?(\w+) ?= ?([^;\n]{1,300})", self.text)
        )

    def _set_aside(self, match: re.Match[str]) -> str:
        if not match[1]:
            return ""
        if match[1] == "`" and self._runs_backticks:
            self.backticks.append(match[2])
        self.strings.append(re.sub(r"""\\(["'\\])""", r"\1", match[2]))
        return f"\0{len(self.strings) - 1}\0"

    def call(self, match: re.Match[str]) -> Iterator[str]:
        name, given = match[1], self._arguments(match.end())
        before = self.text[max(0, match.start() - 200) : match.start()]
        if name in _PRINTS.split():
            yield from self._printed_environment(",".join(given))
        if name in _RUNS.split():
            yield self._command_line(given)
        elif name in _QUERIES:
            yield join(["sql", *self._values(given[0])])
        elif name == "open":
            is_written = any(set(mode) & set("wax>") for mode in self._values("".join(given[1:2])) if len(mode) < 4)
            yield self._on_files("tee" if is_written else "cat", given[:1])
        elif name in _MEANINGS:
            if name.endswith(("_text", "_bytes")) or (name == "unlink" and not given[0].strip()):
                given = [re.split(r"[;\n=]|print\(", before)[-1].removesuffix(".") + " "]
            elif name in ("read", "write", "remove", "copy") and not before.endswith(("File.", "os.", "shutil.")):
                return
            yield self._on_files(_MEANINGS[name], given[: 2 if _MEANINGS[name] in ("mv", "cp") else 1])

    def _on_files(self, command: str, given: list[str]) -> str:
        paths = ["/".join(self._values(argument)) or hole("value") for argument in given]
        return " ".join([command, *map(_quoted, paths)])

    def _command_line(self, given: list[str]) -> str:
        words = self._values(",".join(argument for argument in given if "=" not in argument and ":" not in argument))
        return " ".join(words) if words and " " in words[0] else join(words).replace("'~'", "~")

    def _printed_environment(self, text: str) -> Iterator[str]:
        for found in re.finditer(rf"{_ENVIRONMENT}(?:(?:\.get\(|\[)\0(\d+)\0|\.(\w+))?|getenv\(\0(\d+)\0", text):
            name = self.strings[int(number)] if (number := found[1] or found[3]) else found[2]
            if re.search(r"\b(?:bool|len|in|if|keys|sorted|list)\b|!!|\?", text) and name != "items":
                continue
            is_whole = name in (None, "items", "copy", "to_h", "inspect", "toObject")
            yield "printenv" if is_whole else join(["printenv", name])

    def _arguments(self, start: int) -> list[str]:
        found, depth = [""], 0
        for char in self.text[start : start + 1000]:
            depth += (char in "([{") - (char in ")]}")
            if depth < 0 or (not depth and char == ";"):
                break
            if char == "," and not depth:
                found.append("")
            else:
                found[-1] += char
        return found

    def _values(self, text: str, depth: int = 0) -> list[str]:
        found = []
        for number, home, cwd, temporary, name in re.findall(_VALUE, text):
            if number:
                found.append("~" if self.strings[int(number)] == "HOME" else self.strings[int(number)])
            elif home or cwd or temporary:
                found.append("~" if home else "." if cwd else "/tmp/mktemp")
            elif name in self.names and depth < 2:
                found += self._values(self.names[name], depth + 1)
        return ["~"] if not found and "env.HOME" in text else found


def _quoted(path: str) -> str:
    """A leading tilde stays bare, so that it still means the home."""
    if path == "~":
        return path
    return "~" + quote(path[1:]) if path.startswith("~") else quote(path)
