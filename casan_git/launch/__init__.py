"""Check the pin, and enter the program.

An installed `casan` begins in `start`. A project's hooks begin in `hook_script`, which `casan init` copies to
`.casan/casan-hook.py`. It checks the pinned runtime and hands over to that runtime's `pinned`, which calls `start`.

On Linux, the script first tries `worker_client`, which hands the call to a `worker`. That has done its `warm_up`, and
has a child run the call in `worker_call`. A hook that finds no worker runs by itself, and ends with `worker_start`.

No module here is meant for other packages, with two exceptions. `hook_script` and `worker_client` must stand alone, so
they hold the code that hashes a runtime, and that decides who may use a worker. `policy.running` imports that code, so
that there is no second copy of it.
"""
