"""Read a change from a patch: the output of `git diff`, `git show`, `git format-patch` or `diff -u`."""

import codecs
import os
import re
from collections.abc import Iterator
from email import message_from_bytes, message_from_string, policy
from email.headerregistry import HeaderRegistry
from functools import cache
from hashlib import sha256
from textwrap import dedent

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from casan_git.git.blobs import Blobs, GitTree, decode
from casan_git.model import hunks
from casan_git.model.change import REGULAR, SUBMODULE, Change, Commit, FileChange, TextTree, Tree, Version
from casan_git.model.errors import CasanError
from casan_git.model.finding import BINARY

MAX_BYTES = 100 << 20

_COMMIT = re.compile(r"^(?=From\s\S+\s+\w{3}\s\w{3}\s+\d+\s\d\d:\d\d|commit [0-9a-f]{40})", re.MULTILINE)
_MAIL = re.compile(r"(?:From|Subject|Date|Return-Path|Received|Delivered-To|MIME-Version|X-[\w-]+): ")
_ENCODED = re.compile(r"^Content-Transfer-Encoding:\s*(?:base64|quoted-printable)", re.MULTILINE | re.IGNORECASE)
# What starts a diff that has no `diff --git` line.
_OTHER_DIFF = re.compile(r"^(?:diff --cc |diff --combined |--- .*\n\+\+\+ )", re.MULTILINE)
_END_OF_MESSAGE = re.compile(r"^--- *$", re.MULTILINE)
_FILE = re.compile(r"^(?=diff --git )", re.MULTILINE)
# The parser of addresses crashes on a malformed one.
_PLAIN_HEADERS = policy.default.clone(header_factory=HeaderRegistry(use_default_map=False))
_REMAKE = "Make the patch again with `git diff` or `git format-patch`."


def read_patch(name: str, data: bytes, blobs: Blobs | None) -> Change:
    """With a repository's `blobs`, files that the patch applies to are known whole."""
    if len(data) > MAX_BYTES:
        raise CasanError(f"{name} is larger than {MAX_BYTES >> 20} MB.", "Commit the change and use `--diff`.")
    text = decode(data)
    if text is None:
        raise CasanError(f"{name} is not a text file.", _REMAKE)
    tree: Tree = GitTree(blobs) if blobs else TextTree({})
    files: list[FileChange] = []
    commits, line = [], 1
    text = text.removeprefix("\ufeff").replace("\r\n" if "\n" in text else "\r", "\n")
    for mail in map(_decoded, _COMMIT.split(text)):
        sections = _FILE.split(mail)
        if _COMMIT.match(mail) or _MAIL.match(mail):
            # Before one of git's own diffs, another is a quotation, unless the message has ended.
            start = 0 if len(sections) == 1 else len(_END_OF_MESSAGE.split(sections[0])[0])
            other = _OTHER_DIFF.search(sections[0], start)
            message = mail[: other.start()] if other else sections[0]
            commits.append(_commit(message))
            sections[0] = sections[0].removeprefix(message)
            line += message.count("\n")
        for section in sections:
            files += (_file(patched, blobs) for patched in _parse(section, name, line))
            line += section.count("\n")
    if text.strip() and not files and not commits:
        raise CasanError(f"{name} holds no unified diff.", _REMAKE)
    return Change(files, commits, _Patched(tree, files))


def _decoded(mail: str) -> str:
    """A mail program may encode the body or an attachment, which `git am` undoes."""
    if not (mail.startswith("From ") or _MAIL.match(mail)) or not _ENCODED.search(mail):
        return mail
    parts = (part.get_payload(decode=True) for part in message_from_bytes(mail.encode(errors="replace")).walk())
    body = b"\n".join(part for part in parts if isinstance(part, bytes)).decode(errors="replace")
    return mail.partition("\n\n")[0] + "\n\n" + body.replace("\r\n", "\n")


def _commit(mail: str) -> Commit:
    head, _, body = mail.partition("\n\n")
    if head.startswith("commit"):
        author = re.search(r"^Author: *(.*)", head, re.MULTILINE)
        return Commit(author=author[1] if author else "", message=dedent(body).strip())
    headers = message_from_string(head, policy=_PLAIN_HEADERS)
    subject = re.sub(r"^\[[^\]]*PATCH[^\]]*\] *", "", str(headers.get("Subject", "")))
    body = _END_OF_MESSAGE.split(body)[0]
    return Commit(author=str(headers.get("From", "")), message=f"{subject}\n\n{body}".strip())


def _parse(section: str, name: str, first_line: int) -> PatchSet:
    try:
        patch = PatchSet(_unspaced(section))
    except (UnidiffParseError, ValueError) as error:
        problem = str(error).partition(":")[0].lower()
        raise CasanError(f"{name}:{first_line}: the diff that starts here is damaged ({problem}).", _REMAKE) from error
    # unidiff passes over what it does not understand, such as a merge's combined diff or lines past a hunk's count.
    understood = {line.diff_line_no for file in patch for hunk in file for line in hunk}
    previous = ""
    for number, text in enumerate(section.split("\n"), 1):
        is_header = text.startswith("+++ ") and previous.startswith("--- ")
        if text.startswith(("+", "@@@")) and number not in understood and not is_header:
            raise CasanError(f"{name}:{first_line + number - 1}: this line is not part of a unified hunk.", _REMAKE)
        previous = text
    return patch


def _unspaced(section: str) -> str:
    """With prefixes other than `a/` and `b/`, as from `diff.mnemonicPrefix`, unidiff cuts a name at a space."""
    head, mark, rest = section.partition("\n@@ ")
    names = head.partition("\n")[0].removeprefix("diff --git ")
    old, new = names[: len(names) // 2], names[len(names) // 2 + 1 :]
    if section.startswith("diff --git ") and " " in old and old[3:] == new[3:]:
        for name in (old, new):
            head = head.replace(name, '"{}"'.format(name.strip('"').replace(" ", "\\040")))
    return head + mark + rest


def _file(patched: PatchedFile, blobs: Blobs | None) -> FileChange:
    old_path, new_path = _paths(patched)
    source = [
        (line.source_line_no or 0, line.value.removesuffix("\n")) for hunk in patched for line in hunk.source_lines()
    ]
    target = [
        (line.target_line_no or 0, line.value.removesuffix("\n")) for hunk in patched for line in hunk.target_lines()
    ]
    removed = {line.source_line_no for hunk in patched for line in hunk if line.is_removed}
    added = {line.target_line_no for hunk in patched for line in hunk if line.is_added}
    body = hunks.render((line for line in source if line[0] in removed), (line for line in target if line[0] in added))
    base = next((lines for lines in _bases(patched, old_path, blobs) if _fits(lines, source)), None)

    @cache
    def texts() -> tuple[str, str]:
        if base is None:
            return _sparse(source), _sparse(target)
        lines = [text for number, text in enumerate(base, 1) if number not in removed]
        for number, text in target:
            if number in added:
                lines.insert(number - 1, text)
        return "".join(line + "\n" for line in base), "".join(line + "\n" for line in lines)

    old = Version(old_path, patched.source_mode or REGULAR, "patch base") if old_path else None
    new = Version(new_path, patched.target_mode or REGULAR, sha256(body).hexdigest()) if new_path else None
    if patched.target_mode == SUBMODULE:
        body = b""
    unread = BINARY if patched.is_binary_file and new else ""
    return FileChange(
        old, new, body, lambda side: texts()[side is new], unread, partial=bool(old and new and base is None)
    )


def _paths(patched: PatchedFile) -> tuple[str, str]:
    """The old and new path; empty where there is no file."""
    old, new = (_unquote(name.rstrip(" ")) for name in (patched.source_file, patched.target_file))
    info = "".join(patched.patch_info or ())
    if all(name == "/dev/null" or re.match(r"[abciow12]/", name) for name in (old, new)) and old != new:
        old, new = (name if name == "/dev/null" else name[2:] for name in (old, new))
    if "/dev/null" in (old, new) or "\ncopy from " in info:
        return ("", new) if new != "/dev/null" else (old, "")
    # `diff -u app.py.orig app.py` renames nothing.
    return (old if "\nrename from " in info else new), new


def _unquote(name: str) -> str:
    if not (name.startswith('"') and name.endswith('"')):
        return name.removeprefix("./")
    try:
        return os.fsdecode(codecs.escape_decode(name[1:-1].encode())[0])
    except ValueError:
        return name


def _bases(patched: PatchedFile, path: str, blobs: Blobs | None) -> Iterator[list[str]]:
    """Texts that the patch may have been made against: the blob that it names, then the file as staged."""
    if blobs and path:
        named = re.search(r"^index ([0-9a-f]{7,})\.\.", "".join(patched.patch_info or ()), re.MULTILINE)
        info = blobs.repo.objects.info(named[1]) if named else None
        text = blobs.load(info.id)[0] if info and info.kind == "blob" else GitTree(blobs).read(path)
        if text is not None:
            yield hunks.split(text.replace("\r\n", "\n"))


def _fits(lines: list[str], source: list[tuple[int, str]]) -> bool:
    return all(
        0 < number <= len(lines) and hunks.clean(lines[number - 1]) == hunks.clean(text) for number, text in source
    )


def _sparse(lines: list[tuple[int, str]]) -> str:
    known = dict(lines)
    return "".join(known.get(number, "") + "\n" for number in range(1, min(max(known, default=0), 5_000_000) + 1))


class _Patched:
    """A tree with a patch's files laid over it."""

    def __init__(self, tree: Tree, files: list[FileChange]) -> None:
        self._tree = tree
        self._files: dict[str, FileChange | None] = {file.old.path: None for file in files if file.old}
        self._files |= {file.path: file for file in files if file.new}

    def read(self, path: str) -> str | None:
        if path not in self._files:
            return self._tree.read(path)
        return file.new_text() if (file := self._files[path]) else None

    def paths(self, folder: str) -> list[str]:
        kept = [path for path in self._tree.paths(folder) if path not in self._files]
        return kept + [
            path for path, file in self._files.items() if file and (not folder or path.startswith(folder + "/"))
        ]
