"""Count a writer's changes in a file, across its processes, and SIGKILL its process group at one of them.

As a program, it does that to the script that its arguments name.
"""

import json
import os
import runpy
import signal
import sys
import threading

PLAN = "KILLING_PLAN"
STARTS = ord("s")
_CHANGES = {"os.rename", "os.remove", "os.link", "os.symlink", "os.mkdir", "os.rmdir", "os.chmod", "os.truncate"}


def arm():
    """By the plan: the tally's path, the change before which to die, and how many seconds later instead."""
    path, point, delay = json.loads(os.environ[PLAN])
    tally = os.open(path, os.O_WRONLY | os.O_APPEND)

    def watch(event, details):
        starts = event == "subprocess.Popen"
        if starts or event in _CHANGES or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)):
            os.write(tally, bytes([STARTS * starts]))
            if os.lseek(tally, 0, os.SEEK_CUR) - 1 == point:
                threading.Timer(delay, die).start() if delay else die()

    sys.addaudithook(watch)


def die():
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    if PLAN in os.environ:
        arm()
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
