"""Find the files that a call would replace, and decide whether what they hold has another copy."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from casan_git.detect.shell.command import HOLE_OPEN, make_absolute
from casan_git.guard.classify import ClassifiedCommand, find_upstream_commands
from casan_git.guard.context import CallScope
from casan_git.guard.objection import Objection
from casan_git.guard.paths import MAX_GLOB_MATCHES, expand_wildcards, has_wildcard, is_within, real_path, to_native
from casan_git.model.errors import GitError

_MAX_FILES = 5000
_MAX_ROUND_COMMANDS = 30
"""How far back to look for the same move in a loop's last round."""
_MAX_COMPARED_BYTES = 1 << 20
_REPLACING_TRAITS = ("replaces-files", "writes-to-option", "writes-last-operand")
_FOLDER_OPTIONS = ("-C", "--directory", "-d", "-DestinationPath")


class Overwrite(NamedTuple):
    path: str
    text: str | None = None
    """The new content, if the call spells it out."""
    source: str | None = None
    """The file whose content it gets."""


def check_file_tool_write(path: str, text: str, scope: CallScope) -> Iterator[Objection]:
    """For a tool that writes a whole file. One that the agent has seen is being edited."""
    overwrite = Overwrite(path, text=text)
    if not _loses_content(overwrite) or scope.context.has_seen(to_native(path)):
        return
    # Outside the project, clients keep their plans and notes, and casan does not know what the agent has read.
    if scope.paths.is_in_repository(path) or scope.matches_globs("precious", scope.paths.label(path)):
        yield from _check_overwrites([overwrite], scope)


def check_overwriting_command(
    classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope
) -> Iterator[Objection]:
    overwrites = list(_find_written_files(classified))
    if not classified.has_trait("spares-existing"):
        if classified.has_trait("copies") or classified.has_trait("moves"):
            yield from _check_transfers(classified, earlier, scope)
        elif classified.has_trait("extracts"):
            yield from _check_unpacking(classified, earlier, scope)
    if classified.has_trait("scaffolds"):
        yield from _check_scaffolding(classified, scope)
    yield from _check_overwrites(_select_losses(overwrites, classified, earlier, scope), scope)


def _find_written_files(classified: ClassifiedCommand) -> Iterator[Overwrite]:
    """The files that are written from their start, through a redirect, an operand or an option."""
    command = classified.command
    text = command.output if HOLE_OPEN not in command.output else None
    redirected = {path for path, _ in command.streams.outputs} | set(command.streams.logs)
    for path, appends in command.streams.outputs:
        if not appends:
            yield Overwrite(make_absolute(path, command.cwd), text=text)
    if _replaces_files(classified):
        for access in classified.accesses:
            if access.kind == "write" and access.as_written not in redirected:
                yield Overwrite(access.path, text=text or None)


def _replaces_files(classified: ClassifiedCommand) -> bool:
    if any(trait in _REPLACING_TRAITS for trait in classified.traits):
        return True
    if not classified.has_trait("edits"):
        return False
    from casan_git.guard.in_place_edits import discards_text

    return discards_text(classified)


def _check_transfers(
    classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope
) -> Iterator[Objection]:
    from casan_git.guard.transfers import list_transfers

    transfers = list_transfers(classified, earlier)
    replaces_links = classified.has_trait("moves") or classified.command.program == "ln"
    overwrites = []
    for source, destination in transfers:
        if replaces_links and os.path.islink(to_native(destination)):
            continue
        overwrites.append(Overwrite(destination, source=source))
        if not classified.has_trait("moves"):
            overwrites += islice(_find_merged_files(source, destination), _MAX_FILES)
    yield from _check_overwrites(_select_losses(overwrites, classified, earlier, scope), scope)
    if len(overwrites) >= MAX_GLOB_MATCHES:
        from casan_git.guard.deletions import copy_all_work

        # The list may have been cut short.
        yield from copy_all_work(scope.paths.root, scope)
    if classified.has_trait("moves"):
        yield from _check_collisions(classified, earlier, scope)


def _find_merged_files(source: str, destination: str) -> Iterator[Overwrite]:
    """A folder that is copied onto another replaces the files that both have."""
    if not os.path.isdir(to_native(destination)):
        return
    try:
        entries = list(os.scandir(to_native(source)))
    except OSError:
        return
    for entry in entries:
        if not entry.is_dir(follow_symlinks=False):
            yield Overwrite(f"{destination}/{entry.name}", source=f"{source}/{entry.name}")
        elif entry.name not in (".git", "node_modules"):
            yield from _find_merged_files(f"{source}/{entry.name}", f"{destination}/{entry.name}")


def _check_collisions(
    classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope
) -> Iterator[Objection]:
    """If several files are moved to one name, as a loop may do, only the last is left."""
    from casan_git.guard.transfers import list_moves, list_transfers

    own_destinations = {move.destination for move in list_transfers(classified, earlier)}
    sources_by_destination: dict[str, list[str]] = {}
    for source, destination in list_moves([*earlier[-_MAX_ROUND_COMMANDS:], classified]):
        is_one_name = HOLE_OPEN not in destination and not has_wildcard(destination)
        if is_one_name and destination in own_destinations and os.path.isfile(to_native(source)):
            sources_by_destination.setdefault(destination, []).append(source)
    lost = []
    for destination, sources in sources_by_destination.items():
        lost += [source for source in sources[:-1] if source not in (destination, sources[-1])]
    if lost:
        from casan_git.guard.replaced_work import check_replaced_files

        yield from check_replaced_files(lost, scope, values_ignored=True)


def _check_unpacking(
    classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], scope: CallScope
) -> Iterator[Objection]:
    folders = classified.arguments.values(*_FOLDER_OPTIONS)
    folder = make_absolute(folders[-1] if folders else ".", classified.command.cwd)
    if not os.path.isdir(to_native(folder)) or _is_scratch(f"{folder}/file", scope):
        return
    from casan_git.guard.archives import list_unpacked_paths

    paths = list_unpacked_paths(classified, folder)
    if paths is None and _unpacks_own_commit(classified, earlier, folder):
        paths = _list_changed_files(folder, scope)
    if paths is not None:
        overwrites = [Overwrite(path) for path in paths]
        yield from _check_overwrites(_select_losses(overwrites, classified, earlier, scope), scope)
    elif scope.paths.is_in_repository(folder):
        from casan_git.guard.deletions import copy_all_work

        yield from copy_all_work(folder, scope)


def _unpacks_own_commit(classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand], folder: str) -> bool:
    """True if `git archive` has packed the very folder into which its archive is unpacked."""
    command = classified.command
    sources = find_upstream_commands([command.streams.stdin], earlier)
    archives = {make_absolute(word, command.cwd) for word in (*command.words, *command.streams.inputs)}
    sources += [previous for previous in earlier if not archives.isdisjoint(previous.written_paths())]
    return any(source.has_trait("packs-commit") and source.command.cwd == folder for source in sources)


def _list_changed_files(folder: str, scope: CallScope) -> list[str] | None:
    from casan_git.git.uncommitted import UncommittedKind, find_uncommitted

    if not scope.paths.is_in_repository(folder):
        return None
    try:
        files = list(find_uncommitted(scope.context.repo(), to_native(folder), ignored=False))
    except GitError:
        return None
    return [make_absolute(file.path, "/") for file in files if file.kind == UncommittedKind.CHANGED]


def _check_scaffolding(classified: ClassifiedCommand, scope: CallScope) -> Iterator[Objection]:
    """A scaffolder that is forced may empty its folder, or replace any file in it."""
    from casan_git.guard.replaced_work import check_replaced_folder

    arguments = classified.arguments
    names = [*arguments.operands, *arguments.values("-o", "--output", "--directory")]
    if classified.has_trait("scaffolds-in-place"):
        names.append(".")
    for name in dict.fromkeys(names):
        folder = make_absolute(name, classified.command.cwd)
        if os.path.isdir(to_native(folder)) and not _is_scratch(f"{folder}/file", scope):
            yield from check_replaced_folder(folder, scope)


def _select_losses(
    overwrites: Sequence[Overwrite],
    classified: ClassifiedCommand,
    earlier: Sequence[ClassifiedCommand],
    scope: CallScope,
) -> list[Overwrite]:
    """Leaves out new files, and those that the command line saves, edits or deletes anyway."""
    deleted = [access.path for access in classified.accesses if access.kind in ("delete", "delete-tree")]
    moves_files = any(previous.has_trait("moves") for previous in earlier)
    losses = []
    for overwrite in overwrites:
        if HOLE_OPEN in overwrite.path or any(is_within(overwrite.path, path) for path in deleted):
            continue
        if _runs_only_if_absent(overwrite.path, classified, earlier):
            continue
        # A project's script writes its build output each time that it runs.
        if classified.is_in_script and _is_build_output(overwrite.path, scope):
            continue
        paths = expand_wildcards(overwrite.path)
        if moves_files and not classified.has_trait("moves"):
            from casan_git.guard.transfers import find_origins

            paths += find_origins(overwrite.path, earlier)
        for path in paths:
            loss = overwrite._replace(path=make_absolute(path, "/"))
            if _loses_content(loss) and not _is_passed_on(overwrite.path, classified, earlier):
                losses.append(loss)
    return losses


def _runs_only_if_absent(path: str, classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand]) -> bool:
    """True for `test -f .env || cp .env.example .env`, and its other spellings."""
    if path in classified.command.absent_files:
        return True
    for number, previous in enumerate(earlier):
        command = previous.command
        if command.program not in ("test", "ls", "stat", "test-path"):
            continue
        if path in [make_absolute(word, command.cwd) for word in previous.arguments.operands]:
            needs_file = classified.command.follows_success_of(number) and "!" not in command.words
            is_only_a_look = command.program in ("ls", "stat") and not command.streams.logs
            if not needs_file and not is_only_a_look:
                return True
    return False


def _is_build_output(path: str, scope: CallScope) -> bool:
    label = scope.paths.label(path)
    if scope.matches_globs("precious", label):
        return False
    return scope.is_disposable(label) or not scope.paths.is_in_repository(path)


def _is_passed_on(path: str, classified: ClassifiedCommand, earlier: Sequence[ClassifiedCommand]) -> bool:
    """True if the file's content is first saved, as in `cp a a.bak`, or reworked, as in `jq . a > b && mv b a`."""
    inputs = list(classified.command.words)
    if classified.command.program == "sponge":
        # Unlike a redirect, it waits for the end of its input.
        inputs.append(classified.command.streams.stdin)
    readers = find_upstream_commands(inputs, earlier)
    for number, previous in enumerate(earlier):
        command = previous.command
        is_same_code = command.implied and classified.command.implied
        if not is_same_code and not classified.command.follows_success_of(number):
            continue
        if is_same_code and not previous.written_paths():
            readers.append(previous)
        elif previous.has_trait("packs") or any(written != "/dev/null" for written in previous.written_paths()):
            readers += [previous, *find_upstream_commands([*command.words, command.streams.stdin], earlier)]
    return any(_takes_content(reader, path) for reader in readers)


def _takes_content(classified: ClassifiedCommand, path: str) -> bool:
    sources = [access.path for access in classified.accesses if access.kind in ("read", "copy")]
    if not classified.traits:
        sources += [make_absolute(word, classified.command.cwd) for word in classified.arguments.operands]
    return any(is_within(path, source) for source in sources if source != classified.command.cwd)


def _loses_content(overwrite: Overwrite) -> bool:
    """False if there is no such file, or if all that it holds will still be there."""
    path = to_native(overwrite.path)
    if overwrite.path.startswith(("/dev/", "/proc/", "/sys/")) or not os.path.isfile(path):
        return False
    try:
        size = os.path.getsize(path)
        if size == 0 or size > _MAX_COMPARED_BYTES:
            return size > 0
        if overwrite.text is not None:
            new = overwrite.text.encode(errors="replace")
        elif overwrite.source and os.path.isfile(to_native(overwrite.source)):
            new = _read_start(to_native(overwrite.source))
        else:
            return True
        return not set(_read_start(path).splitlines()) <= {b"", *new.splitlines()}
    except OSError:
        return True


def _read_start(native_path: str) -> bytes:
    with open(native_path, "rb") as stream:
        return stream.read(2 * _MAX_COMPARED_BYTES)


def _is_scratch(path: str, scope: CallScope) -> bool:
    return not scope.paths.is_in_repository(path) and scope.is_scratch_outside(path)


def _check_overwrites(overwrites: Sequence[Overwrite], scope: CallScope) -> Iterator[Objection]:
    context = scope.context
    paths = []
    for overwrite in overwrites:
        path = real_path(to_native(overwrite.path))
        if _is_scratch(path, scope):
            continue
        is_editing = context.has_seen(to_native(path)) and context.has_changed(to_native(path))
        if not is_editing:
            paths.append(path)
    if paths:
        from casan_git.guard.replaced_work import check_replaced_files

        yield from check_replaced_files(paths, scope)
