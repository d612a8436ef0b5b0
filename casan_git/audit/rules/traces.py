"""A7 and A8: the agent reads before it writes, and tries what it has changed."""

from collections.abc import Iterator, Sequence

from casan_git.audit.rules.words import identifiers
from casan_git.detect.shell.command import program_name
from casan_git.model.change import Change
from casan_git.model.finding import Finding
from casan_git.model.trace import Trace
from casan_git.policy.rule import Rule


def blind_edit(change: Change, rule: Rule) -> Iterator[Finding]:
    """A7: the agent changed a file that it had not read."""
    blind = _written_unread(change.trace or ())
    read = {path for event in change.trace or () if event.kind != "write" for path in event.paths} if blind else set()
    for file in change.files:
        if file.path in blind and file.old and file.new and file.old.id != file.new.id:
            read_before_moving = file.renamed and file.old.path in read
            if not read_before_moving and not file.unread and not rule.globs("spared").match(file.path):
                yield rule.finding(file.path, "The agent changed this file without reading it.", content=file.new.id)


def _written_unread(trace: Trace) -> set[str]:
    """The files whose last write came before any read. Reading and editing again mends a blind edit."""
    known: set[str] = set()
    blind: set[str] = set()
    for event in trace:
        if event.kind == "write" and not event.failed:
            blind.difference_update(event.paths)
            blind.update(path for path in event.paths if path not in known)
        elif event.kind == "command" or not event.failed:
            known.update(event.paths)
        if event.command[:2] == ("git", "commit") and not event.failed:
            # A file that the agent created and committed counts as modified in its next commit.
            known |= blind
    return blind


def unverified_build(change: Change, rule: Rule) -> Iterator[Finding]:
    """A8: a build file changed, and nothing was built or tested afterwards."""
    written: dict[str, int] = {}
    verified = failed = -1
    for moment, event in enumerate(change.trace or ()):
        if event.kind == "write" and not event.failed:
            written |= dict.fromkeys(event.paths, moment)
        elif event.kind == "command" and verifies(event.command, rule):
            verified, failed = (verified, moment) if event.failed else (moment, failed)
    for file in change.files:
        last = written.get(file.path, -1)
        if rule.looks_at(file.path) and verified <= last:
            outcome = "every test or build after that failed" if failed > last else "no test or build ran after that"
            yield rule.finding(file.path, f"This build file changed, and {outcome}.", content=file.blob_id)


def verifies(command: tuple[str, ...], rule: Rule) -> bool:
    """Whether a command tests or builds, by A8's lists."""
    if not set(command).isdisjoint(rule.lists["idle_flags"]):
        return False
    if any(f" {own} " in f" {' '.join(command)} " for own in rule.names("allow_commands")):
        return True
    word, *arguments = _unwrapped(command, rule) or ("",)
    program = program_name(word)
    targets = [word for word in arguments if not word.startswith("-") and "=" not in word]
    if program in rule.lists["runners"]:
        return not targets or not set(targets).issubset(rule.lists["idle_targets"])
    if program in rule.lists["tools"]:
        return _asks_for_check(targets, rule)
    # A bare `test` is the shell's own.
    return command[:1] != ("test",) and _names_check(word.rpartition("/")[2], rule)


def _unwrapped(command: Sequence[str], rule: Rule) -> Sequence[str]:
    """The command that `uv run`, `python -m`, `npx`, `timeout 60` and the like start."""
    known, previous = (*rule.lists["runners"], *rule.lists["tools"]), ""
    for position, word in enumerate(command):
        program = program_name(word)
        is_option = (word.startswith("-") and word != "--test") or "=" in word or word[:1].isdigit()
        is_value = previous.startswith("-") and previous not in ("-m", "--") and not _names_check(word, rule)
        launches = program in rule.lists["wrappers"] or "exec" in command[position + 1 : position + 2]
        if not (is_option or launches or (is_value and program not in known)):
            return command[position:]
        previous = word
    return ()


def _asks_for_check(words: Sequence[str], rule: Rule) -> bool:
    for word in words:
        if word in rule.lists["managing"]:
            return False
        if _names_check(word, rule) or word in rule.lists["runners"]:
            return True
    return False


def _names_check(word: str, rule: Rule) -> bool:
    """Whether a script or target is named for a check: `test:unit`, `run_tests.sh`."""
    return not set(identifiers(word.lower().replace("_", " "))).isdisjoint(rule.lists["checks"])
