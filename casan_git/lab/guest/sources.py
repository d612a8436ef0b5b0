"""Whatever the collectors read from, served in turn on one thread, so that none can stop or lag unnoticed."""

import selectors
import time
from collections.abc import Callable


class Sources:
    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()
        self.failures: dict[str, str] = {}
        """Why each collector that stopped did so."""

    def add(self, collector: str, descriptor: int, on_ready: Callable[[], None]) -> None:
        self._selector.register(descriptor, selectors.EVENT_READ, (collector, on_ready))

    def remove(self, descriptor: int) -> None:
        self._selector.unregister(descriptor)

    def serve(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._turn(left)

    def drain(self) -> None:
        """For when the workload is gone, and nothing more can arrive."""
        while self._turn(0):
            pass

    def _turn(self, patience: float) -> bool:
        ready = self._selector.select(patience)
        for key, _ in ready:
            collector, on_ready = key.data
            try:
                on_ready()
            except OSError as error:
                self.failures[collector] = str(error)
                self.remove(key.fd)
        return bool(ready)
