"""A log in memory that stops growing at its cap."""

import json

from .wire import CAPS


class Journal:
    def __init__(self, name: str) -> None:
        self.content = bytearray()
        self.offered = 0
        self._cap = CAPS[name]

    @property
    def truncated(self) -> bool:
        return self.offered > self._cap

    def write(self, data: bytes) -> None:
        self.offered += len(data)
        self.content += data[: self._cap - len(self.content)]

    def note(self, **entry: object) -> None:
        self.write(json.dumps(entry).encode() + b"\n")
