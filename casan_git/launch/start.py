"""The process's entry point."""

import gc
import os
import sys

from casan_git.launch.module_bundle import open_bundle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def start(afterwards: "Callable[[], None] | None" = None) -> None:
    # casan makes few reference cycles.
    gc.set_threshold(200_000)
    gc.enable()
    bundle = open_bundle(sys.argv[1:])
    from casan_git.cli.main import run

    exit_code = run()
    if afterwards is not None:
        afterwards()
    if bundle is not None:
        bundle.save()
    # Shutting the interpreter down would only free memory.
    os._exit(exit_code)
