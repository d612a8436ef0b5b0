"""Import a pinned runtime from its source files alone. The pin does not cover `.pyc` files."""

import marshal
import sys
from binascii import crc32
from importlib.machinery import SourceFileLoader
from types import CodeType

from casan_git.model.locations import casan_home, may_write_caches

_VERSIONS_PER_MODULE = 8


class CachingSourceLoader(SourceFileLoader):
    """Keeps compiled code under `CASAN_HOME`, each entry behind the exact source that it came from."""

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        slot = crc32(source) % _VERSIONS_PER_MODULE
        cache_path = casan_home("cache", f"code-{sys.implementation.cache_tag}", f"{fullname}-{slot}")
        header = b"%d\n" % len(source) + source
        try:
            entry = self.get_data(cache_path)
            if entry.startswith(header):
                cached_code: CodeType = marshal.loads(entry[len(header) :])
                return cached_code
        except (OSError, EOFError, ValueError, TypeError):
            pass
        code: CodeType = compile(source, self.path, "exec", dont_inherit=True)
        if may_write_caches():
            # This makes the folder, replaces the file in one step, and ignores a failure.
            self.set_data(cache_path, header + marshal.dumps(code))
        return code
