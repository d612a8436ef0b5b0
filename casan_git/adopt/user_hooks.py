"""Put casan's hooks into the user's own client settings, and take them out again.

They run a runtime under `CASAN_HOME` that has its own packages, so it outlives the installation that put it there.
"""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from casan_git.adopt import client_settings, runtime
from casan_git.adopt.additions import put_in, take_out
from casan_git.adopt.journal import BACKUP, Journal, read_if_exists
from casan_git.adopt.uninstall import Leftover, Removal
from casan_git.clients import CLIENTS
from casan_git.clients.client import Client
from casan_git.clients.outer_command import USER_OFF
from casan_git.clients.settings import find_shell_obstacles, find_user_obstacles
from casan_git.git.plain_folders import FOLDERS
from casan_git.model.digests import quick_digest
from casan_git.model.errors import CasanError, UsageError
from casan_git.model.locations import GUARDED_SETTINGS, USER_FOLDER, casan_home
from casan_git.model.workers import end_workers
from casan_git.policy.files import PIN
from casan_git.policy.pin import Pin
from casan_git.policy.running import running_hook_script

SCRIPT = "casan-hook.py"
_BACKUPS = "backups"
_MANIFEST = "settings-files.json"
_SNAPSHOTS_STAY = "snapshots of plain folders; `casan uninstall --user --purge` removes them"
_RUNTIMES_STAY = "casan and its packages, which projects' hooks run too; delete it if no project uses casan"


class HookedFile(NamedTuple):
    client: str
    path: str
    """As it was when init ran. A later command may lack the variable that moved the client's folder."""
    is_created: bool
    """init made the file."""


class UserSetup(NamedTuple):
    clients: Sequence[str]
    pin: Pin
    written: Sequence[str]
    removed: Sequence[str]
    next_steps: Sequence[str]


class _SettingsJournal(Journal):
    """For files outside any project, which are reported by their whole paths."""

    def __init__(self) -> None:
        super().__init__(casan_home(USER_FOLDER))

    def inside(self, name: str) -> str:
        """People link their settings into a folder of dotfiles, and the link must stay."""
        return os.path.realpath(name)

    def name_of(self, path: str) -> str:
        return os.path.abspath(path)

    def backup_of(self, path: str) -> str:
        return _backup_of(path)


def user_clients() -> list[Client]:
    return [client for client in CLIENTS.values() if client.user_hooks_file]


def hooks_path(client: Client) -> str:
    assert client.user_hooks_file
    return os.path.abspath(client.user_path(*client.user_hooks_file.split("/")))


def load_hooked_files() -> list[HookedFile]:
    """Empty if `init --user` has not run. If its list is lost, the clients' settings themselves tell."""
    with suppress(ValueError, TypeError):
        stored = json.loads(read_if_exists(casan_home(USER_FOLDER, _MANIFEST)) or b"")
        return [HookedFile(**entry) for entry in stored if entry["client"] in CLIENTS]
    files = []
    for client in user_clients():
        if _has_user_hooks(hooks_path(client)):
            files.append(HookedFile(client.name, hooks_path(client), is_created=False))
    return files


def user_pin() -> Pin | None:
    return runtime.pin_at(casan_home(USER_FOLDER, PIN))


def init_user(chosen: Sequence[str] | None) -> UserSetup:
    """With `chosen`, those are all the clients. Otherwise earlier ones stay, and each that is in use is added."""
    earlier = load_hooked_files()
    clients = _choose_clients(chosen, earlier)
    earlier_digest = _pinned_digest()
    pin = runtime.running_pin()
    with _SettingsJournal() as journal:
        files = _write_settings(journal, clients, earlier)
        written = list(journal.written)
        runtime.provide(journal, pin)
        runtime.keep_own_packages(pin)
        journal.write(casan_home(USER_FOLDER, SCRIPT), running_hook_script())
        journal.write(casan_home(USER_FOLDER, PIN), runtime.pin_text(pin))
        _save_hooked_files(journal, files)
        journal.write(casan_home(USER_FOLDER, GUARDED_SETTINGS), _list_guarded_settings(files))
        journal.remove(casan_home(USER_OFF), listed=False)
    if earlier_digest not in (None, pin.sha256):
        end_workers(earlier_digest)
    return UserSetup([client.name for client in clients], pin, written, journal.removed, _next_steps(clients))


def uninstall_user(purge: bool) -> Removal:
    files = load_hooked_files()
    digest = _pinned_digest()
    with _SettingsJournal() as journal:
        failures = _withdraw_each(journal, files)
        if purge:
            journal.remove(casan_home(FOLDERS))
        if failures and os.path.isdir(casan_home(USER_FOLDER)):
            _save_hooked_files(journal, list(failures))
    if failures:
        raise _not_withdrawn(files, failures)
    if os.path.isdir(casan_home(USER_FOLDER)):
        # A client that is still open goes on calling the hooks.
        os.makedirs(casan_home(USER_OFF), exist_ok=True)
        shutil.rmtree(casan_home(USER_FOLDER))
    if digest is not None:
        end_workers(digest)
    return Removal(journal.removed, journal.written, _find_leftovers(files))


def folders_with_snapshots() -> list[str]:
    """The plain folders whose snapshots `--purge` would delete."""
    if not os.path.isdir(casan_home(FOLDERS)):
        return []
    folders = []
    for name in sorted(os.listdir(casan_home(FOLDERS))):
        description = read_if_exists(casan_home(FOLDERS, name, "description"))
        if description and os.path.isdir(casan_home(FOLDERS, name, "casan")):
            folders.append(os.fsdecode(description).removesuffix("\n"))
    return folders


def _save_hooked_files(journal: Journal, files: Sequence[HookedFile]) -> None:
    journal.write(casan_home(USER_FOLDER, _MANIFEST), json.dumps([file._asdict() for file in files]).encode())


def _backup_of(path: str) -> str:
    """Not beside the file, which is often in a working tree of dotfiles."""
    return casan_home(_BACKUPS, f"{quick_digest(os.fsencode(path))[:12]}-{os.path.basename(path)}{BACKUP}")


def _pinned_digest() -> str | None:
    with suppress(CasanError):
        pin = user_pin()
        if pin is not None:
            return pin.sha256
    return None


def _has_user_hooks(path: str) -> bool:
    return os.path.isfile(path) and f"/{USER_FOLDER}/{SCRIPT}".encode() in (read_if_exists(path) or b"")


def _choose_clients(chosen: Sequence[str] | None, earlier: Sequence[HookedFile]) -> list[Client]:
    possible = [client for client in user_clients() if not any(find_shell_obstacles(client))]
    if chosen is None:
        names = {file.client for file in earlier}
        return [c for c in possible if c.is_default or c.name in names or os.path.isdir(c.user_path())]
    clients = [client for client in possible if client.name in chosen]
    is_all = set(chosen) == set(CLIENTS)
    if not clients or (len(clients) < len(chosen) and not is_all):
        names_text = ", ".join(client.name for client in possible)
        raise UsageError(
            f"On this machine, --user can set up: {names_text}.", "For none, run `casan uninstall --user`."
        )
    return clients


def _write_settings(journal: Journal, clients: Sequence[Client], earlier: Sequence[HookedFile]) -> list[HookedFile]:
    names = [client.name for client in clients]
    files = {}
    for file in earlier:
        if file.client in names:
            files[file.path] = file
        else:
            _withdraw(journal, file)
    for client in clients:
        files.setdefault(hooks_path(client), HookedFile(client.name, hooks_path(client), is_created=False))
    hooked = []
    for file in files.values():
        handlers = client_settings.user_handlers(CLIENTS[file.client], file.path)
        hooked.append(file._replace(is_created=put_in(journal, handlers, file.is_created)))
    return hooked


def _withdraw_each(journal: Journal, files: Sequence[HookedFile]) -> dict[HookedFile, str]:
    """Returns the files that could not be changed, each with the cause."""
    failures = {}
    for file in files:
        try:
            _withdraw(journal, file)
        except CasanError as error:
            failures[file] = error.cause
        except OSError as error:
            failures[file] = f"{file.path}: {error.strerror}."
    return failures


def _not_withdrawn(files: Sequence[HookedFile], failures: Mapping[HookedFile, str]) -> CasanError:
    lines = [f"casan's hooks could not be removed from {cause}" for cause in failures.values()]
    lines += [f"They are removed from {file.path}." for file in files if file not in failures]
    return CasanError("\n".join(lines), "Correct what is wrong, and run `casan uninstall --user` again.")


def _withdraw(journal: Journal, file: HookedFile) -> None:
    take_out(journal, client_settings.user_handlers(CLIENTS[file.client], file.path), file.is_created)
    path = journal.inside(file.path)
    backup = read_if_exists(_backup_of(path))
    if backup is not None and backup == read_if_exists(path):
        journal.remove(_backup_of(path), listed=False)


def _list_guarded_settings(files: Sequence[HookedFile]) -> bytes:
    """For the guard, whose rules know the usual places only: where each really is, then its usual name."""
    fields = []
    for file in files:
        client = CLIENTS[file.client]
        assert client.user_hooks_file
        folder = file.path
        for _ in client.user_hooks_file.split("/"):
            folder = os.path.dirname(folder)
        fields += [os.path.realpath(folder), client.home_folder]
        for name in dict.fromkeys((client.user_hooks_file, client.user_settings_file)):
            fields += [os.path.realpath(os.path.join(folder, name)), f"{client.home_folder}/{name}"]
    return os.fsencode("\0".join(fields))


def _next_steps(clients: Sequence[Client]) -> list[str]:
    steps = ["Restart any coding client that is open."]
    steps += [client.user_trust_step for client in clients if client.user_trust_step]
    for client in clients:
        # doctor reports a file that cannot be read.
        with suppress(CasanError):
            steps += [" ".join(obstacle) for obstacle in find_user_obstacles(client, hooks_path(client), os.getcwd())]
    return steps


def _find_leftovers(files: Sequence[HookedFile]) -> list[Leftover]:
    leftovers = []
    for file in files:
        path = os.path.realpath(file.path)
        if _has_user_hooks(path):
            leftovers.append(Leftover(path, "an edited entry still names casan, and does nothing: remove it"))
        if os.path.exists(_backup_of(path)):
            leftovers.append(Leftover(_backup_of(path), f"a backup of {path}"))
    if os.path.isdir(casan_home(FOLDERS)):
        leftovers.append(Leftover(casan_home(FOLDERS), _SNAPSHOTS_STAY))
    # No list names every project that runs one: a clone's hooks need no `casan init`.
    if os.path.isdir(casan_home("runtimes")):
        leftovers.append(Leftover(casan_home("runtimes"), _RUNTIMES_STAY))
    return leftovers
