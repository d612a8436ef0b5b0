"""`unchecking_caller.py SOCKET SCRIPT ARGUMENT...` asks a worker without any of the client's own checks.

It stands for a sandboxed program, which need not use our client. It prints whether its call was run.
"""

import os
import socket
import sys
import time
from contextlib import suppress
from runpy import run_path

wire = run_path(os.path.join(os.path.dirname(__file__), "../../casan_git/launch/worker_client.py"))
path, script, *arguments = sys.argv[1:]
request = {
    "script": script,
    "arguments": arguments,
    "environment": dict(os.environb),
    "parent_pid": os.getppid(),
    "has_terminal": False,
    "started": time.monotonic(),
    "input": b"{}",
}
connection = socket.socket(socket.AF_UNIX)
os.chdir(os.path.dirname(path))
connection.connect(os.path.basename(path))
try:
    wire["send_handles"](connection, [os.getpid(), connection.fileno()], [])
    (child, challenge), _ = wire["receive_handles"](connection)
    proof = 0
    with suppress(OSError):
        proof = os.open(f"/proc/{child}/fd/{challenge}", os.O_PATH)
    if os.environ.get("FROM_ANOTHER_PROCESS") and os.fork():
        os.wait()
        sys.exit()
    wire["send_handles"](connection, [0, 0], [proof, 0, 1, 2])
    wire["send"](connection, request)
    wire["_await_answer"](connection)
except (EOFError, ConnectionError):
    print("refused")
else:
    print("served")
