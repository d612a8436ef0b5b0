"""Post one alert, within a deadline. The URL is a credential, so no error repeats any part of it."""

import json
import re
import time
from collections.abc import Iterable
from http.client import HTTPException
from queue import Empty, SimpleQueue
from threading import Thread
from typing import NamedTuple
from urllib import request
from urllib.parse import unquote, urlsplit

from casan_git import __version__
from casan_git.model.errors import CasanError
from casan_git.review.alerts.platforms import PLATFORMS, Message, Platform, Post

DEADLINE = 3.0

_LATE = f"there was no answer within {DEADLINE:g} seconds"
_MAX_REPLY = 16_384


class DeliveryError(CasanError):
    """The platform has not confirmed the alert."""


class Webhook(NamedTuple):
    platform: str
    url: str
    secret: bytes = b""


def deliver(webhook: Webhook, messages: Iterable[Message]) -> None:
    """Send the first of `messages` that the platform has room for."""
    platform = PLATFORMS[webhook.platform]
    posts = (platform.post(message, webhook.secret, time.time()) for message in messages)
    post = next((post for post in posts if len(post.body) <= platform.limit), None)
    if post is None:
        raise DeliveryError("it is too long for the platform")
    problems = SimpleQueue[str]()
    # A socket's timeout bounds neither a name look-up nor an answer that trickles in.
    Thread(target=lambda: problems.put(_attempt(platform, webhook.url, post)), daemon=True).start()
    try:
        problem = problems.get(timeout=DEADLINE)
    except Empty:
        problem = _LATE
    if problem:
        raise DeliveryError(problem)


def _attempt(platform: Platform, url: str, post: Post) -> str:
    """What went wrong; empty if nothing did."""
    try:
        status, reply = _exchange(url, post)
    except ValueError:
        return "the URL is not of the form https://host/path"
    except HTTPException:
        return "the URL or the answer is not valid HTTP"
    except OSError as error:
        cause = error.__context__ if isinstance(error.__context__, OSError) else error
        # An SSL error's full text names the host.
        said = getattr(cause, "reason", None) or cause.strerror or type(cause).__name__
        return _LATE if isinstance(cause, TimeoutError) else f"the connection failed ({_without(url, str(said))})"
    code, reason = _error_in(platform, reply)
    if not 200 <= status < 300:
        # Slack names the cause in one word. Anything longer is some server's error page.
        word = reply.strip() if re.fullmatch(r"\w{1,60}", reply.strip()) else reason
        return f"the answer was HTTP {status} {_without(url, word)}".rstrip()
    if platform.reply_fields and code is None:
        return "the answer is not this platform's; check --webhook and the URL"
    return f"it was refused with code {code}: {_without(url, reason)}" if code else ""


def _exchange(url: str, post: Post) -> tuple[int, str]:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
        raise ValueError
    target = parts._replace(query="&".join(filter(None, (parts.query, post.query)))).geturl()
    headers = {"Content-Type": "application/json; charset=utf-8", "User-Agent": f"casan-git/{__version__}"}
    # Without urllib's other handlers no redirect is followed, and every status is an answer.
    opener = request.OpenerDirector()
    for handler in (request.ProxyHandler(), request.HTTPHandler(), request.HTTPSHandler(), request.UnknownHandler()):
        opener.add_handler(handler)
    with opener.open(request.Request(target, post.body, {**headers, **post.headers}), timeout=DEADLINE) as answer:
        return answer.status, answer.read(_MAX_REPLY).decode(errors="replace")


def _error_in(platform: Platform, reply: str) -> tuple[int | None, str]:
    if not platform.reply_fields:
        return None, ""
    code, reason = platform.reply_fields
    try:
        fields = json.loads(reply)
        return int(fields[code]), str(fields.get(reason, ""))
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        return None, ""


def _without(url: str, text: str) -> str:
    """A server may quote the request that it refuses."""
    pieces = {piece for form in (url, unquote(url)) for piece in re.split("[/?&=]", form) if len(piece) >= 6}
    for piece in sorted(pieces, key=len, reverse=True):
        text = text.replace(piece, "…")
    return text[:200]
