"""Serve the pages on loopback, read-only. Each request reads the repository afresh."""

import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl

from casan_git.git.repo import Repo
from casan_git.model.errors import CasanError
from casan_git.review.panel.site import ASSET_TYPES, CONTENT_POLICY, find_page, read_asset, render_page
from casan_git.review.panel.view import PanelScope, PanelView, PublicRepo

# Any port, since a tunnel may change it. A page that rebinds its own name to loopback still sends that name.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": CONTENT_POLICY + "; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class HttpResponse:
    status: HTTPStatus
    content: bytes
    media_type: str = "text/plain"


class PanelServer(ThreadingTCPServer):
    """Every user of a machine can reach its loopback, so private turns are shown only under a secret path."""

    daemon_threads = True
    allow_reuse_address = True

    def __init__(self, folder: str, scope: PanelScope, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _PanelRequestHandler)
        except (OSError, OverflowError) as error:
            fix = "Choose another with --port, or leave it out to get a free one."
            raise CasanError(f"Cannot listen on port {port}: {error}", fix) from error
        self._folder = folder
        self._scope = scope
        self._secret = "/" + secrets.token_hex(12)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}{self._secret}/"

    def answer(self, target: str) -> HttpResponse:
        path, _, query = target.partition("?")
        prefix, _, name = path.rpartition("/")
        knows_secret = secrets.compare_digest(prefix.encode(), self._secret.encode())
        if prefix and not knows_secret:
            return HttpResponse(HTTPStatus.NOT_FOUND, b"No such page. Use the address that `casan panel` printed.")
        if name in ASSET_TYPES:
            return HttpResponse(HTTPStatus.OK, read_asset(name), ASSET_TYPES[name])

        fields = {name: value.replace("\0", "") for name, value in parse_qsl(query)}
        open_repo = Repo if knows_secret else PublicRepo
        with open_repo(self._folder) as repo:
            view = PanelView(repo, self._scope, served=True)
            build_page = find_page(view, name or "index.html", fields)
            if build_page is None:
                return HttpResponse(HTTPStatus.NOT_FOUND, b"No such page.")
            rendered = render_page(view, build_page)
        if rendered.error is not None:
            return HttpResponse(HTTPStatus.INTERNAL_SERVER_ERROR, rendered.html, "text/html")
        return HttpResponse(HTTPStatus.OK, rendered.html, "text/html")


class _PanelRequestHandler(BaseHTTPRequestHandler):
    server: PanelServer
    timeout = 30

    def do_GET(self) -> None:
        response = self._make_response()
        self.send_response(response.status)
        for name, value in _HEADERS.items():
            self.send_header(name, value)
        self.send_header("Content-Type", f"{response.media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(response.content)))
        with suppress(ConnectionError):
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(response.content)

    def do_HEAD(self) -> None:
        self.do_GET()

    def log_message(self, format: str, *args: object) -> None:
        """Logs nothing, because a request's path holds the secret."""

    def _make_response(self) -> HttpResponse:
        host = ",".join(self.headers.get_all("Host", []))
        if not _LOOPBACK.fullmatch(host):
            return HttpResponse(HTTPStatus.FORBIDDEN, b"The panel answers only as 127.0.0.1 or localhost.")
        try:
            return self.server.answer(self.path)
        except CasanError:
            return HttpResponse(
                HTTPStatus.INTERNAL_SERVER_ERROR, b"The repository cannot be read. `casan log` says why."
            )
