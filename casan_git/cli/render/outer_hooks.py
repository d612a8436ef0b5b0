"""What `init --user` and `init --managed` have written, for people and for programs."""

from collections.abc import Sequence

from casan_git.adopt.managed_files import Deployment
from casan_git.adopt.user_hooks import UserSetup
from casan_git.cli.render.adoption import print_lists
from casan_git.cli.render.terminal import print_json, printable
from casan_git.clients import CLIENTS
from casan_git.clients.outer_command import MACHINE_PROGRAMS

_MANAGED_STEPS = (
    f"First install casan on each machine as {MACHINE_PROGRAMS[0]}, as `pipx install --global` does. "
    "Where it is missing, these hooks deny every tool call.",
    "Then deploy the files. Only the administrator may be able to write them.",
    "Check a machine: casan doctor",
)


def print_user_setup(setup: UserSetup, as_json: bool) -> None:
    if as_json:
        pin = setup.pin
        print_json(
            {
                "exitCode": 0,
                "clients": setup.clients,
                "pin": {"version": pin.version, "source": pin.source, "sha256": pin.sha256},
                "written": setup.written,
                "removed": setup.removed,
                "nextSteps": setup.next_steps,
            }
        )
        return
    titles = ", ".join(CLIENTS[name].title for name in setup.clients)
    print(f"casan {setup.pin.version} is set up for every folder, in: {titles}.")
    steps = [*setup.next_steps, "Check that all is ready: casan doctor"]
    print_lists({"Written": setup.written, "Removed": setup.removed, "Next": steps})


def print_deployments(deployments: Sequence[Deployment], as_json: bool) -> None:
    if as_json:
        files = [deployment._asdict() for deployment in deployments]
        print_json({"exitCode": 0, "files": files, "nextSteps": _MANAGED_STEPS})
        return
    print("The managed settings are written. Nothing is installed.")
    for deployment in deployments:
        print(f"\n{CLIENTS[deployment.client].title}: {printable(deployment.file)}")
        print(f"  Linux    {deployment.linux}")
        print(f"  macOS    {deployment.macos}")
        print(f"  Windows  {deployment.windows or 'in WSL 2, as on Linux'}")
        if deployment.merge:
            print("  If that file exists, merge this one into it.")
    print_lists({"Next": _MANAGED_STEPS})
