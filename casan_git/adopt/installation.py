"""The installation that is running: where it came from, and the packages that it needs."""

import json
import os
import re
from collections.abc import Iterable
from importlib import metadata
from urllib.parse import urlsplit

from packaging.requirements import InvalidRequirement, Requirement

from casan_git import __version__
from casan_git.model.errors import CasanError, UsageError

NAME = "casan-git"
EXAMPLE = f"'{NAME} @ git+https://HOST/PATH@COMMIT'"
NO_SOURCE = "The pin names no source, so teammates and CI cannot install casan."
GIVE_SOURCE = f"Name one, and commit: casan init --source {EXAMPLE}"
_NOT_PRODUCTION = re.compile(
    r"^\.\.|(?:^|/)(?:__pycache__|tests?|\.git\w*|\.DS_Store)(?:/|$)|\.(?:py[cix]|pxd|pth|[ch]|cc|[ch]pp|rs)$"
    r"|\.dist-info/(?:RECORD|INSTALLER|REQUESTED|direct_url\.json|sboms/.*)$"
)


def source() -> str:
    """A requirement that installs this release on any machine. Empty if it came from a local folder or wheel.

    An index may hold anyone's package under our name, so the name alone serves only if it was installed by that name.
    """
    package = _distribution(NAME)
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    url = urlsplit(origin.get("url", ""))
    if not url.hostname or url.scheme == "file":
        return f"{NAME}=={__version__}" if package.read_text("INSTALLER") and not origin else ""
    user = "git@" if url.scheme == "ssh" else ""
    link = f"{url.scheme}://{user}{url.netloc.rpartition('@')[2]}{url.path}"
    if vcs := origin.get("vcs_info"):
        link = f"{vcs['vcs']}+{link}@{vcs['commit_id']}"
    return f"{NAME} @ {link}" + (f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else "")


def checked_source(text: str) -> str:
    example = f"Give a pip requirement, such as {EXAMPLE}."
    try:
        requirement = Requirement(text)
        url = urlsplit(requirement.url or "")
    except (InvalidRequirement, ValueError) as error:
        raise UsageError("--source is not a requirement.", example) from error
    if re.search(r"""[^ -~]|['"\\`$]""", text.strip()):
        raise UsageError("--source holds a quote, a backslash, a `$` or a character outside ASCII.", example)
    if requirement.url and (not url.hostname or url.scheme.endswith("file")):
        raise UsageError("--source names a path of this machine, and the pin is for everyone.", example)
    if url.password or url.query or (url.username and not url.scheme.endswith("ssh")):
        raise UsageError("--source holds a credential or a query, and the pin is committed.", example)
    return text.strip()


def library_folders() -> list[str]:
    folders = (_distribution(requirement.name).locate_file("") for requirement in _needs(_distribution(NAME), ()))
    return list(dict.fromkeys(os.path.abspath(str(folder)) for folder in folders))


def dependency_files() -> dict[str, str]:
    """What casan's dependencies, and theirs, need in order to run: each file's real path, by its name in a library."""
    files: dict[str, str] = {}
    wanted, seen = _needs(_distribution(NAME), ()), set[tuple[str, ...]]()
    for requirement in wanted:
        if (key := (requirement.name, *sorted(requirement.extras))) in seen:
            continue
        seen.add(key)
        package = _distribution(requirement.name)
        wanted += _needs(package, requirement.extras)
        if not package.files:
            raise CasanError(
                f"{package.name} does not list its files.", "Vendor from a casan that pip or uv installed."
            )
        files |= {
            file.as_posix(): str(file.locate()) for file in package.files if not _NOT_PRODUCTION.search(file.as_posix())
        }
    return files


def _needs(package: metadata.Distribution, extras: Iterable[str]) -> list[Requirement]:
    return [
        requirement
        for requirement in map(Requirement, package.requires or ())
        if not requirement.marker or any(requirement.marker.evaluate({"extra": extra}) for extra in ("", *extras))
    ]


def _distribution(name: str) -> metadata.Distribution:
    try:
        return metadata.distribution(name)
    except metadata.PackageNotFoundError as error:
        raise CasanError(
            f"This needs an installed casan, and {name} is not installed here.", "Install it with pipx or pip."
        ) from error
