"""What every git hook calls. It lies in git's own folder, so nothing that is checked out can alter it."""

import os
from contextlib import suppress

from casan_git.adopt import runtime
from casan_git.adopt.journal import Journal
from casan_git.adopt.templates import render_template, shell_path
from casan_git.git.repo import Repo
from casan_git.model.errors import CasanError
from casan_git.model.files import read_file
from casan_git.model.locations import POLICY_FOLDER, casan_home
from casan_git.policy.files import PIN
from casan_git.policy.pin import Pin
from casan_git.policy.running import VENDORED

STAGES = ("commit-msg", "post-commit", "post-rewrite", "pre-push")
LAUNCH = "launch"


def accept(journal: Journal, repo: Repo, pin: Pin) -> None:
    """From now on this clone's hooks run the runtime of `pin`, which has been checked."""
    # A vendored runtime is named by a relative path, so that each worktree runs its own.
    runtime_folder = VENDORED if pin.vendored else runtime.folder_of(pin, journal.root)
    custom_home = casan_home() if os.environ.get("CASAN_HOME") else ""
    script = render_template(
        "launch-hook.sh",
        python=shell_path(runtime.base_python()),
        runtime=shell_path(runtime_folder),
        home=shell_path(custom_home),
    )
    journal.write(repo.state(LAUNCH, "casan-hook.py"), runtime.hook_script_of(pin, journal.root))
    journal.write(repo.state(LAUNCH, PIN), runtime.pin_text(pin))
    journal.write(repo.state(LAUNCH, "hook"), os.fsencode(script), executable=True)
    journal.write(
        repo.state(LAUNCH, "previous-hook"), render_template("launch-previous-hook.sh").encode(), executable=True
    )
    journal.write(repo.state(LAUNCH, "steps.sh"), render_template("launch-steps.sh").encode())


def accepted_pin(repo: Repo) -> Pin | None:
    return runtime.pin_at(repo.state(LAUNCH, PIN))


def digests_in_use(repo: Repo) -> set[str]:
    """Those of the runtimes that git's hooks and the agents' hooks run. A damaged pin runs none."""
    digests = set()
    for path in (repo.state(LAUNCH, PIN), os.path.join(repo.work_tree(), POLICY_FOLDER, PIN)):
        with suppress(CasanError, OSError):
            pin = runtime.pin_at(path)
            if pin is not None:
                digests.add(pin.sha256)
    return digests


def is_runnable(path: str) -> bool:
    """Whether git would run this hook, and it is not empty."""
    return os.path.isfile(path) and os.access(path, os.X_OK) and os.path.getsize(path) > 0


def script_text(path: str) -> str:
    """The code that git would run for this hook, which is none if the file is missing or not executable."""
    if not is_runnable(path):
        return ""
    return read_file(path).decode(errors="replace")
