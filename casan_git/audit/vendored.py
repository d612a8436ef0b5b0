"""Tell the files of a vendored runtime from anything else under its folder.

The pin names an index, and the index names each file's blob. A file cannot join it unless the pin changes, which G3
reports.
"""

from hashlib import sha256

from casan_git.model.change import Change, FileChange
from casan_git.model.errors import PolicyError
from casan_git.model.places import POLICY_FOLDER, RUNTIME_FOLDER
from casan_git.policy.document import read_document
from casan_git.policy.files import PIN
from casan_git.policy.pin import Pin, read_pin

INDEX = RUNTIME_FOLDER + "/index.txt"
PIN_PATH = f"{POLICY_FOLDER}/{PIN}"


def pin_after(change: Change) -> Pin | None:
    """None too if it is invalid, which is reported as a gap in the policy."""
    try:
        return read_pin(read_document(PIN_PATH, (change.tree.read(PIN_PATH) or "").encode()))
    except PolicyError:
        return None


def pinned_files(change: Change) -> set[FileChange]:
    """Those that the change makes exactly what its pin says, or removes because a new pin leaves them out."""
    pin, index = pin_after(change), change.tree.read(INDEX) or ""
    is_whole = pin is not None and pin.listing == sha256(index.encode()).hexdigest()
    blobs = {path: blob for blob, _, path in (line.partition(" ") for line in index.split("\n"))} if is_whole else {}
    repinned = any(file.path == PIN_PATH for file in change.files)

    def is_pinned(file: FileChange) -> bool:
        if not all(path.startswith(RUNTIME_FOLDER + "/") for path in file.paths):
            return False
        if file.old and file.old.path != (file.new and file.new.path) and (file.old.path in blobs or not repinned):
            return False
        if file.new is None:
            return True
        return file.new.mode.startswith("100") and (
            is_whole if file.path == INDEX else blobs.get(file.path) == file.new.id
        )

    return set(filter(is_pinned, change.files))
