"""Doctor's checks of the hooks that lie outside any project: the user's own, and an administrator's."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from casan_git import __version__
from casan_git.adopt import client_settings, runtime
from casan_git.adopt.doctor import Diagnosis, describe_workers, run_check
from casan_git.adopt.journal import read_if_exists
from casan_git.adopt.user_hooks import SCRIPT, HookedFile, hooks_path, load_hooked_files, user_pin
from casan_git.agent.liveness import last_called
from casan_git.agent.routing import probe_hook
from casan_git.clients import CLIENTS
from casan_git.clients.client import Client, HookLevel
from casan_git.clients.outer_command import MACHINE_PROGRAMS, managed_command, user_command
from casan_git.clients.settings import find_managed_obstacles, find_user_obstacles, has_managed_hooks
from casan_git.model.errors import CasanError, TamperedError
from casan_git.model.locations import USER_FOLDER, casan_home
from casan_git.policy.running import running_digest

_RUN_INIT = "Run `casan init --user`."


def run_outer_checks(folder: str) -> list[Diagnosis]:
    """Empty if there are no such hooks. A client that is started in `folder` also reads the settings there."""
    report = []
    files = load_hooked_files()
    if files:
        report += run_check("user", _check_runtime, folder)
    for file in files:
        report += run_check(f"user:{file.client}", partial(_check_user_hooks, file), folder)
    if files:
        report += run_check("user:worker", _check_worker, folder)
    for client in CLIENTS.values():
        report += run_check(f"managed:{client.name}", partial(_check_managed_hooks, client), folder)
    return report


def _check_runtime(folder: str) -> Iterator[Diagnosis]:
    try:
        pin = user_pin()
    except CasanError as error:
        raise CasanError("The pin of your hooks' runtime is damaged.", _RUN_INIT) from error
    if pin is None:
        raise CasanError(f"Your hooks' runtime is missing from {casan_home()}.", _RUN_INIT)
    drift = runtime.find_drift(pin, folder)
    if drift is not None:
        raise TamperedError(drift.cause, _RUN_INIT)
    if pin.sha256 != running_digest():
        message = f"Your hooks run casan {pin.version} ({pin.sha256[:12]}), and this is another: {__version__}."
        yield Diagnosis("WARN", message, "To move them to this one, run `casan init --user`.")
    elif read_if_exists(casan_home(USER_FOLDER, SCRIPT)) != runtime.hook_script_of(pin, folder):
        raise TamperedError(f"{casan_home(USER_FOLDER, SCRIPT)} is missing, or was edited.", _RUN_INIT)
    else:
        yield Diagnosis("PASS", f"Your own hooks run casan {pin.version}, {pin.sha256[:12]}, in every folder.")


def _check_worker(_folder: str) -> Iterator[Diagnosis]:
    # A damaged pin has been reported already.
    with suppress(CasanError):
        pin = user_pin()
        if pin is not None:
            yield from describe_workers({pin.sha256})


def _check_user_hooks(file: HookedFile, folder: str) -> Iterator[Diagnosis]:
    client = CLIENTS[file.client]
    if not client_settings.user_handlers(client, file.path).is_in(read_if_exists(file.path)):
        raise CasanError(f"{file.path} lacks this casan's hooks, or they were edited.", _RUN_INIT)
    if file.path != hooks_path(client):
        yield Diagnosis("PASS", f"{file.path} is right. From this shell, {client.title} reads {hooks_path(client)}.")
        if all(other.path != hooks_path(client) for other in load_hooked_files()):
            yield Diagnosis("FAIL", f"{hooks_path(client)} lacks casan's hooks.", _RUN_INIT)
        return
    obstacles = list(find_user_obstacles(client, file.path, folder))
    for obstacle in obstacles:
        yield Diagnosis("FAIL", obstacle.cause, obstacle.fix)
    if obstacles:
        return
    for reason in client.reasons_for_user_distrust(file.path, partial(user_command, client)):
        # Most people use one client, and init sets up the usual ones.
        yield Diagnosis("WARN", reason, client.user_trust_step)
        return
    fault = probe_hook(folder, client, user_command(client, client.before_tool))
    if fault is not None:
        raise CasanError(fault, _RUN_INIT)
    yield _diagnose_last_call(client, "user", f"{file.path} is right")


def _check_managed_hooks(client: Client, folder: str) -> Iterator[Diagnosis]:
    if not has_managed_hooks(client):
        return
    for obstacle in find_managed_obstacles(client):
        raise CasanError(obstacle.cause, obstacle.fix)
    fault = probe_hook(folder, client, managed_command(client, client.before_tool))
    if fault is not None:
        raise CasanError(fault, f"Ask your administrator to install casan as {MACHINE_PROGRAMS[0]}.")
    yield _diagnose_last_call(client, "managed", "Your administrator's settings call casan")


def _diagnose_last_call(client: Client, level: HookLevel, finding: str) -> Diagnosis:
    last_call = last_called(casan_home(level), client.name)
    if last_call is None:
        message = f"{finding}, but {client.title} has not called those hooks yet."
        return Diagnosis("WARN", message, "If you use it, restart it and send a prompt.")
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(last_call))
    return Diagnosis("PASS", f"{finding}, and {client.title} last called those hooks at {when}.")
