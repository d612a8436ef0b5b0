"""The process's entry point. A hook or an audit takes the modules that it used last time from one file.

Finding and opening a hundred modules one by one is a tenth of such a run. A module is taken from that file only while
its source is untouched, as with a `.pyc`.
"""

import gc
import marshal
import mmap
import os
import sys
from binascii import crc32
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType

from casan_git.model.places import home

_MOST_BUNDLES = 64
_UNUSABLE = (OSError, EOFError, ValueError, TypeError)


def start() -> None:
    # casan makes few reference cycles.
    gc.set_threshold(200_000)
    command = _hurried(sys.argv[1:])
    bundle = _Bundle(command) if command else None
    from casan_git.cli.main import run

    code = run()
    if bundle:
        bundle.save()
    # Shutting the interpreter down would only free memory.
    os._exit(code)


def _hurried(words: list[str]) -> list[str]:
    """For a hook or an audit, the words that decide which modules it needs."""
    match words:
        case ["hook", "agent", *_]:
            return words[:4]
        case ["hook", *_]:
            return words[:2]
        case ["audit", *_]:
            return words[:1]
    return []


class _Bundle:
    """An import finder. The file holds a head, the size of an index, the index, and each module's marshalled code."""

    def __init__(self, command: list[str]) -> None:
        # With this file's state in the head, a bundle that was made for another installation never counts.
        self._head = ascii((command, sys.version, sys.path, _state(__file__))).encode()
        self._path = home("cache", f"modules-{crc32(self._head):x}")
        self._earlier = set(sys.modules)
        self._index: dict[str, tuple[str, tuple[int, ...], int, int]] = {}
        """By name: the source's path and state, and where its code begins and ends."""
        try:
            with open(self._path, "rb", buffering=0) as stream:
                # Windows cannot replace a file that is mapped.
                whole = stream.read() if os.name == "nt" else mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
            data = memoryview(whole)
            if data[: (at := len(self._head))] == self._head:
                self._code = data[at + 4 + int.from_bytes(data[at : at + 4]) :]
                self._index = marshal.loads(data[at + 4 :])
        except _UNUSABLE:
            pass
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self._index:
            return None
        path, state, begin, end = self._index[name]
        try:
            code = marshal.loads(self._code[begin:end]) if state == _state(path) else None
        except _UNUSABLE:
            code = None
        if code is None:
            del self._index[name]
            return None
        spec = ModuleSpec(name, _Loaded(name, path, code), origin=path)
        spec.has_location = True
        if path.endswith(os.sep + "__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(path)]
        return spec

    def save(self) -> None:
        """If any module had to be looked for."""
        others = sys.modules.keys() - self._earlier - self._index.keys()
        loaders = {name: getattr(sys.modules[name], "__loader__", None) for name in others}
        missed = {name: one for name, one in loaders.items() if isinstance(one, SourceFileLoader) and one.name == name}
        try:
            if missed and os.path.isdir(os.path.dirname(self._path)):
                self._write(missed)
        except (*_UNUSABLE, ImportError, SyntaxError):
            pass  # It is only a cache.

    def _write(self, missed: dict[str, SourceFileLoader]) -> None:
        from casan_git.model.files import write_file

        kept = [(name, path, state, bytes(self._code[a:b])) for name, (path, state, a, b) in self._index.items()]
        new = [(name, one.path, _state(one.path), marshal.dumps(one.get_code(name))) for name, one in missed.items()]
        index, body = {}, bytearray()
        for name, path, state, code in kept + new:
            index[name] = path, state, len(body), len(body) + len(code)
            body += code
        listed = marshal.dumps(index)
        write_file(self._path, self._head + len(listed).to_bytes(4) + listed + body, 0o600)
        bundles = [entry for entry in os.scandir(os.path.dirname(self._path)) if entry.name.startswith("modules-")]
        for entry in sorted(bundles, key=lambda entry: entry.stat().st_mtime)[:-_MOST_BUNDLES]:
            os.unlink(entry.path)


class _Loaded(SourceFileLoader):
    def __init__(self, name: str, path: str, code: CodeType) -> None:
        super().__init__(name, path)
        self._code = code

    def get_code(self, fullname: str) -> CodeType:
        return self._code


def _state(path: str) -> tuple[int, ...]:
    found = os.stat(path)
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino
