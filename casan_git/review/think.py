"""`.casan/think.md`: lessons that people and agents leave for whoever works here next."""

import json
import os
import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from casan_git.commits.in_force import head_policy
from casan_git.detect.redact import redact
from casan_git.git.repo import Repo
from casan_git.model.errors import UsageError
from casan_git.model.files import locked, read_file, unlinked, write_file
from casan_git.model.places import POLICY_FOLDER
from casan_git.policy.document import MAX_BYTES, decode, too_large

PATH = f"{POLICY_FOLDER}/think.md"
NONE_YET = f"There is no lesson in {PATH} yet."
MAX_LESSON, MAX_TASK = 4000, 200

_HEADING = re.compile(r"^## +(?:(\d{4}-\d\d-\d\d(?: \d\d:\d\d(?: UTC)?)?)[ :·-]*)?(.*)$", re.MULTILINE)


class Lesson(NamedTuple):
    time: str
    task: str
    lesson: str

    @property
    def markdown(self) -> str:
        return f"## {' · '.join(filter(None, (self.time, self.task)))}\n\n{self.lesson}"


def last_lessons(repo: Repo, count: int) -> list[Lesson]:
    """Oldest first. People edit the file too, so what is read is redacted as well."""
    if count < 1:
        raise UsageError("The count must be 1 or more.")
    scanner, lessons = head_policy(repo).scanner, _lessons(decode(PATH, _content(repo)))
    return [Lesson(*(redact(text, scanner) for text in lesson)) for lesson in lessons[-count:]]


def add_lesson(repo: Repo, lesson: str, task: str) -> Lesson:
    """A repeat of the last entry is not written again."""
    if len(lesson) > MAX_LESSON or len(task) > MAX_TASK:
        raise UsageError(f"A lesson may have {MAX_LESSON:,} characters, and its task {MAX_TASK}.", "Shorten it.")
    scanner = head_policy(repo).scanner
    lesson, task = (redact(_visible(text), scanner).strip() for text in (lesson, " ".join(task.split())))
    if not lesson:
        raise UsageError("The lesson is empty.", "Say what went wrong, and what to do next time.")
    # A heading inside a lesson would read as another entry.
    entry = Lesson(time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime()), task, re.sub(r"(?m)^## ", "### ", lesson))
    os.makedirs(repo.state(), exist_ok=True)
    with locked(repo.state("think.lock")):
        content = _content(repo)
        lessons = _lessons(decode(PATH, content))
        if lessons and lessons[-1][1:] == entry[1:]:
            return lessons[-1]
        if len(content := _appended(content, entry)) > MAX_BYTES:
            raise too_large(PATH)
        write_file(os.path.join(repo.work_tree(), PATH), content)
    return entry


def as_markdown(lessons: Sequence[Lesson]) -> str:
    return "\n\n".join(lesson.markdown for lesson in lessons) or NONE_YET


def _content(repo: Repo) -> bytes:
    path = unlinked(repo.work_tree(), PATH)
    if not os.path.exists(path):
        return b""
    if os.path.getsize(path) > MAX_BYTES:
        raise too_large(PATH)
    return read_file(path)


def _lessons(text: str) -> list[Lesson]:
    """Notes with no heading at all are one lesson."""
    above, *parts = _HEADING.split(text.replace("\r", "\n"))
    if not parts:
        notes = re.sub(r"\A\s*# .*", "", above).strip()
        return [Lesson("", "Notes", notes)] if notes else []
    return [Lesson(*((part or "").strip() for part in parts[at : at + 3])) for at in range(0, len(parts), 3)]


def _appended(content: bytes, entry: Lesson) -> bytes:
    """In the file's own encoding and line endings."""
    encoding = json.detect_encoding(content)
    text = content.decode(encoding) or "# Lessons\n"
    addition = "\n" * (1 if text.endswith("\n") else 2) + entry.markdown + "\n"
    return (text + (addition.replace("\n", "\r\n") if "\r\n" in text else addition)).encode(encoding)


def _visible(text: str) -> str:
    """Other agents will read this, so it carries nothing that a reviewer cannot see."""
    lines = ("".join(char for char in line if char.isprintable() or char.isspace()) for line in text.splitlines())
    return "\n".join(lines)
