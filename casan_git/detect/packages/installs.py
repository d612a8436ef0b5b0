"""What a command such as `pip install` or `npm add` asks for."""

from casan_git.detect.packages.pypi import read_requirements
from casan_git.detect.packages.values import Dependency, Ecosystem, Manifest, registries_at
from casan_git.detect.regex import compiled

_WORD = r""""[^"]*"|'[^']*'|[;&|<>#)`]|[^\s;&|<>)`]+"""
_INDEXES = ("-i", "-f", "--index", "--index-url", "--extra-index-url", "--default-index", "--find-links", "--registry")
_WITH_VALUE = (
    *("-r", "-c", "-t", "-p", "-w", "-C", "-F", "--requirement", "--constraint", "--target", "--python", "--prefix"),
    *("--group", "--extra", "--optional", "--only-binary", "--no-binary", "--trusted-host", "--filter", "--workspace"),
)


def read_install(ecosystem: Ecosystem, arguments: str) -> Manifest:
    """`arguments` is all that follows the command's name and verb, and may run on into other commands."""
    names, urls, before = list[str](), list[str](), ""
    for written in compiled(_WORD).findall(arguments):
        if written in ";&|<>#)`":
            break
        word = written.strip("\"',")
        option, _, value = word.partition("=") if word.startswith("-") else (before, "", word)
        if option in _INDEXES and value:
            urls.append(value)
        elif not word.startswith("-") and before not in _WITH_VALUE and "$" not in word:
            names.append(word)
        before = word
    found = read_requirements("\n".join(names)).dependencies if ecosystem == "pypi" else _npm_packages(names)
    return Manifest(found, registries_at(url for url in urls if "$" not in url))


def _npm_packages(words: list[str]) -> list[Dependency]:
    matches = map(compiled(r"((?:@[\w.-]+/)?\w[\w.-]*)(?:@([^:/]*))?").fullmatch, words)
    return [Dependency(match[1], match[2] or "", 1) for match in matches if match]
