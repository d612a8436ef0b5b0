"""Read the Python indexes that the user has configured. pip cannot fetch an sdist without running it."""

import ast
import netrc
import os
import ssl
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from html.parser import HTMLParser
from http.client import HTTPException
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import Request, url2pathname, urlopen

from casan_git.detect.packages.values import Digest
from casan_git.lab.backends.programs import installed, run_program
from casan_git.lab.check.archives import MAX_BYTES, too_large
from casan_git.lab.check.releases import strong_digests
from casan_git.model.errors import CasanError
from casan_git.model.files import read_file

_DEFAULT = "https://pypi.org/simple"
_SECTIONS = ("install", "global")


class Link(NamedTuple):
    file: str
    url: str
    digests: frozenset[str]
    python: str
    yanked: bool


class Indexes(NamedTuple):
    urls: Sequence[str]
    certificates: str

    def links(self, project: str) -> list[Link]:
        found = list[Link]()
        for index in self.urls:
            url, is_local = f"{_without_login(index).rstrip('/')}/{project}/", index.startswith("file:")
            answer = self._read(url + "index.html" if is_local else url)
            page = _Page(answer.url)
            page.feed(answer.body.decode(errors="replace"))
            # A remote index must not point at this machine's files.
            found += (link for link in page.links if is_local or link.url.startswith(("https://", "http://")))
        return found

    def download(self, link: Link) -> bytes:
        if not (content := self._read(link.url).body):
            raise CasanError(f"The index lists {link.file}, but does not serve it.", "Try again later.")
        return content

    def _read(self, url: str) -> "_Answer":
        """Empty if there is nothing there."""
        parts = urlsplit(url)
        if parts.scheme == "file":
            path = url2pathname(parts.path)
            return _Answer(read_file(path) if os.path.isfile(path) else b"", url)
        try:
            request = Request(_without_login(url), headers={"Accept": "text/html, */*;q=0.1"})
            if login := self._login(url):
                request.add_unredirected_header("Authorization", "Basic " + b64encode(login.encode()).decode())
            context = ssl.create_default_context(cafile=self.certificates or None) if parts.scheme == "https" else None
            with urlopen(request, timeout=180, context=context) as response:
                answer = _Answer(response.read(MAX_BYTES + 1), response.url)
        except (OSError, HTTPException, ValueError) as error:
            if isinstance(error, HTTPError) and error.code == 404:
                return _Answer(b"", url)
            cause = f"The index at {parts.hostname} could not be read: {error}."
            raise CasanError(cause, "Check pip's index-url, and its login.") from error
        if len(answer.body) > MAX_BYTES:
            raise too_large(parts.path.rpartition("/")[2])
        return answer

    def _login(self, url: str) -> str:
        """A login goes only to the place that it was configured for."""
        for index in map(urlsplit, self.urls):
            if urlsplit(_without_login(index.geturl()))[:2] == urlsplit(url)[:2]:
                if index.username:
                    return unquote(f"{index.username}:{index.password or ''}")
                with suppress(FileNotFoundError, netrc.NetrcParseError):
                    if entry := netrc.netrc(os.environ.get("NETRC")).authenticators(index.hostname or ""):
                        return f"{entry[0]}:{entry[2]}"
        return ""


class _Answer(NamedTuple):
    body: bytes
    url: str
    """After any redirect."""


class _Page(HTMLParser):
    def __init__(self, url: str) -> None:
        super().__init__()
        self._url = url
        self.links: list[Link] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        fields = {name: value or "" for name, value in attrs}
        if tag != "a" or "href" not in fields:
            return
        # A link that is no URL names no file.
        with suppress(ValueError):
            url, _, fragment = urljoin(self._url, fields["href"]).partition("#")
            algorithm, _, value = fragment.partition("=")
            file, digests = unquote(urlsplit(url).path).rpartition("/")[2], strong_digests([Digest(algorithm, value)])
            self.links.append(Link(file, url, digests, fields.get("data-requires-python", ""), "data-yanked" in fields))


def configured_indexes() -> Indexes:
    """pip's settings; the environment's alone where there is no pip."""
    pip = installed("pip") or installed("pip3")
    listing = run_program([pip, "config", "list"], "pip's settings could not be read", 120).decode() if pip else ""
    settings = {key: value for key, _, value in (line.partition("=") for line in listing.splitlines())}

    def setting(name: str, *variables: str) -> str:
        given = (os.environ.get(one, "") for one in ("PIP_" + name.upper().replace("-", "_"), *variables))
        saved = (ast.literal_eval(settings.get(f"{section}.{name}", "''")) for section in _SECTIONS)
        return next(filter(None, (*given, *saved)), "")

    main = setting("index-url", "UV_DEFAULT_INDEX", "UV_INDEX_URL") or _DEFAULT
    return Indexes([main, *setting("extra-index-url", "UV_EXTRA_INDEX_URL").split()], setting("cert"))


def _without_login(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        # The error would quote the login.
        raise CasanError("An index's address is not a URL.", "Check pip's index-url and extra-index-url.") from None
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
