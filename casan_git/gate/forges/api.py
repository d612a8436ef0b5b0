"""Exchange JSON with a forge, through its pages, its rate limits and its passing faults."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from casan_git.git.remotes import RemoteError

if TYPE_CHECKING:
    from email.message import Message
    from urllib.error import HTTPError

_TIMEOUT_SECONDS = 10
_RETRY_PAUSES = (0.5, 1, 2)
_LONGEST_PAUSE_SECONDS = 60
_MAX_PAGES = 100


class ForgeError(RemoteError):
    def __init__(self, cause: str, status: int | None = None) -> None:
        super().__init__(cause)
        self.status = status
        """The HTTP status with which the forge refused. None for any other failure, a rate limit included."""


class Api:
    def __init__(self, url: str, credentials: Mapping[str, str]) -> None:
        self._url = url.rstrip("/")
        self._credentials = credentials

    def get(self, path: str) -> Any:
        document, _ = self._call("GET", path)
        return document

    def send(self, method: str, path: str, document: Mapping[str, str] | None = None) -> None:
        self._call(method, path, document)

    def get_all(self, path: str) -> list[Any]:
        """Return the items of every page. Pages are asked for by number, so no link can lead the token elsewhere."""
        items: list[Any] = []
        for number in range(1, _MAX_PAGES + 1):
            # Gitea calls the size of a page `limit`.
            url = f"{path}?per_page=100&limit=100"
            # Gitea gives a whole timeline if no page is named. Once one is, it does not say that more follow.
            if number > 1:
                url += f"&page={number}"
            page, headers = self._call("GET", url)
            # Gitea writes an empty list as null.
            if page is None:
                return items
            if not isinstance(page, list):
                raise ForgeError(f"its answer for {path} is not a list")
            items += page
            if not page or not _has_next_page(headers, len(items)):
                return items
        raise ForgeError(f"{path} has more than {_MAX_PAGES} pages")

    def _call(self, method: str, path: str, document: Mapping[str, str] | None = None) -> tuple[Any, "Message"]:
        # These are slow to import, and most runs of the gate never ask the forge.
        from http.client import HTTPException
        from urllib.error import HTTPError
        from urllib.request import Request, urlopen

        request = Request(self._url + path, method=method)
        if document is not None:
            request.data = json.dumps(document).encode()
            request.add_header("Content-Type", "application/json")
        for name, value in self._credentials.items():
            request.add_unredirected_header(name, value)
        resource = path.partition("?")[0]
        # A POST that got no answer may still have been carried out.
        pauses = [] if method == "POST" else list(_RETRY_PAUSES)
        while True:
            least_pause = 0.0
            try:
                with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
                    if method == "GET":
                        return json.load(response), response.headers
                    if response.url != request.full_url:
                        raise ForgeError(f"{resource} has moved")
                    return None, response.headers
            except HTTPError as error:
                error.close()
                problem = f"HTTP {error.code} for {resource}"
                if _is_rate_limit(error):
                    least_pause = _seconds_until_reset(error.headers)
                    problem += f", a rate limit that ends in {least_pause:.0f} s"
                elif error.code < 500:
                    raise ForgeError(problem, error.code) from error
            except (OSError, HTTPException) as error:
                problem = f"no answer for {resource}: {error}"
            if not pauses or least_pause > _LONGEST_PAUSE_SECONDS:
                raise ForgeError(problem)
            time.sleep(max(pauses.pop(0), least_pause))


@contextmanager
def reading_answers() -> Iterator[None]:
    """A proxy's page, or JSON of another shape, is no answer."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ForgeError(f"its answer is not what its API documents ({type(error).__name__})") from error


def _has_next_page(headers: "Message", items_so_far: int) -> bool:
    """GitHub, GitLab and Gitea each say so in their own way."""
    if 'rel="next"' in headers.get("Link", "") or headers.get("X-Next-Page"):
        return True
    return items_so_far < int(headers.get("X-Total-Count", 0))


def _is_rate_limit(error: "HTTPError") -> bool:
    if error.code == 403:
        return "Retry-After" in error.headers or error.headers.get("X-RateLimit-Remaining") == "0"
    return error.code == 429


def _seconds_until_reset(headers: "Message") -> float:
    retry_after = headers.get("Retry-After", "")
    if retry_after.isdecimal():
        return int(retry_after)
    reset = headers.get("X-RateLimit-Reset", "")
    if reset.isdecimal() and headers.get("X-RateLimit-Remaining") == "0":
        return max(int(reset) - time.time(), 0)
    return 0
