"""A `core.hooksPath` that other repositories use too. casan never writes there: this clone forwards to it instead."""

import os

from casan_git.adopt.hooks import chained
from casan_git.adopt.hooks.launcher import STAGES, script_text
from casan_git.adopt.journal import Journal
from casan_git.adopt.templates import shell_path, template
from casan_git.git.repo import Repo
from casan_git.model.files import read_file

_FOLDER, _SHARED, _SETTING = "forwarded-hooks", "shared-hooks", "shared-hooks-setting"


def shared_folder(repo: Repo) -> str | None:
    """The folder that this clone forwards to."""
    path = repo.state(_SHARED)
    return os.fsdecode(read_file(path)) if os.path.isfile(path) else None


def own_folder(repo: Repo) -> str:
    return os.path.realpath(repo.state(_FOLDER))


def start(journal: Journal, repo: Repo, shared: str) -> None:
    """Point this clone, and no other, at a folder of its own."""
    before = repo.maybe("config", "--local", "core.hooksPath")
    journal.write(repo.state(_SHARED), os.fsencode(shared))
    if before is not None:
        journal.write(repo.state(_SETTING), os.fsencode(before))
    _set(repo, own_folder(repo))
    journal.on_failure(lambda: _set(repo, before))


def unforwarded(repo: Repo) -> dict[str, str]:
    """For each shared hook that this clone does not call yet, its path and where its forwarder belongs."""
    shared = shared_folder(repo)
    names = sorted(os.listdir(shared)) if shared and os.path.isdir(shared) else []
    places = {
        os.path.join(shared or "", name): os.path.join(own_folder(repo), name + chained.PREVIOUS * (name in STAGES))
        for name in names
    }
    return {hook: place for hook, place in places.items() if script_text(hook) and not os.path.exists(place)}


def forward(journal: Journal, repo: Repo) -> None:
    for hook, place in unforwarded(repo).items():
        journal.write(place, os.fsencode(template("forward-hook.sh", shared=shell_path(hook))), executable=True)


def stop(journal: Journal, repo: Repo) -> None:
    setting = repo.state(_SETTING)
    if repo.maybe("config", "--local", "core.hooksPath") == own_folder(repo):
        _set(repo, os.fsdecode(read_file(setting)) if os.path.isfile(setting) else None)
        journal.on_failure(lambda: _set(repo, own_folder(repo)))
    for name in (_FOLDER, _SHARED, _SETTING):
        journal.remove(repo.state(name), listed=name == _FOLDER)


def _set(repo: Repo, value: str | None) -> None:
    repo.run("config", "--local", *(("--unset", "core.hooksPath") if value is None else ("core.hooksPath", value)))
