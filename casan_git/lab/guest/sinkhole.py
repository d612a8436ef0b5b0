"""Answer every name and accept what is sent, inside the guest, so that a workload shows what it would send."""

import socket
import struct
import subprocess
import time
from contextlib import suppress
from functools import partial

from .journal import Journal
from .sources import Sources

PORTS = (80, 443, 1337, 3000, 4444, 5000, 8000, 8080, 8443, 8888, 9000, 9001)

_FIRST_ADDRESS = 0x7F420001
_MAX_BYTES, _MAX_CALLERS = 256 << 10, 256
_QUIET_SECONDS = 1.0
_TLS = b"\x16\x03"
_REPLY = b"HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


class _Upload:
    def __init__(self) -> None:
        self.accepted, self.data = time.time(), b""
        self.due = time.monotonic() + 5 * _QUIET_SECONDS


class Sinkhole:
    def __init__(self, journal: Journal, sources: Sources) -> None:
        self._journal, self._sources = journal, sources
        self._addresses: dict[str, bytes] = {}
        self._uploads: dict[socket.socket, _Upload] = {}
        # Every IPv4 address becomes the guest's own, so that what goes to a bare address is caught as well.
        subprocess.run(["busybox", "ip", "route", "add", "local", "default", "dev", "lo"], check=True)
        resolver = socket.socket(type=socket.SOCK_DGRAM)
        resolver.bind(("", 53))
        sources.add("sinkhole", resolver.fileno(), partial(self._resolve, resolver))
        for port in PORTS:
            server = socket.create_server(("", port))
            sources.add("sinkhole", server.fileno(), partial(self._accept, server))

    def hang_up(self, before: float) -> None:
        """On each caller whose time to say more ends before then."""
        for connection in [one for one, upload in self._uploads.items() if upload.due < before]:
            self._finish(connection)

    def _resolve(self, resolver: socket.socket) -> None:
        query, peer = resolver.recvfrom(65536)
        try:
            answer = self._answer(query)
        except (IndexError, struct.error):
            self._journal.note(time=time.time(), name="", address=peer[0], port=53, data=query.decode("latin-1"))
        else:
            with suppress(OSError):
                resolver.sendto(answer, peer)

    def _answer(self, query: bytes) -> bytes:
        labels, at = [], 12
        while size := query[at]:
            labels.append(query[at + 1 : at + 1 + size].decode("latin-1"))
            at += size + 1
        [kind], name = struct.unpack_from(">H", query, at + 1), ".".join(labels)
        # An address of its own for each name lets a connection be traced back to the name.
        address = self._addresses.setdefault(name, struct.pack(">I", _FIRST_ADDRESS + len(self._addresses)))
        self._journal.note(time=time.time(), name=name, address=socket.inet_ntoa(address), port=53, data="")
        record = b"\xc0\x0c" + struct.pack(">HHIH", 1, 1, 0, 4) + address if kind == 1 else b""
        return query[:2] + struct.pack(">5H", 0x8180, 1, bool(record), 0, 0) + query[12 : at + 5] + record

    def _accept(self, server: socket.socket) -> None:
        connection = server.accept()[0]
        self._uploads[connection] = _Upload()
        self._sources.add("sinkhole", connection.fileno(), partial(self._read, connection))
        if len(self._uploads) > _MAX_CALLERS:
            self._finish(connection, cut=True)

    def _read(self, connection: socket.socket) -> None:
        upload, chunk = self._uploads[connection], b""
        with suppress(ConnectionError):
            chunk = connection.recv(65536)
        upload.data, upload.due = upload.data + chunk, time.monotonic() + _QUIET_SECONDS
        if not chunk or len(upload.data) >= _MAX_BYTES or upload.data.startswith(_TLS):
            self._finish(connection, cut=len(upload.data) >= _MAX_BYTES)

    def _finish(self, connection: socket.socket, cut: bool = False) -> None:
        upload, (address, port) = self._uploads.pop(connection), connection.getsockname()
        data = upload.data.decode("latin-1")
        self._journal.note(time=upload.accepted, name="", address=address, port=port, data=data, cut=cut)
        self._sources.remove(connection.fileno())
        with connection, suppress(OSError):
            connection.sendall(_REPLY)
