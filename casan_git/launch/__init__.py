"""Check the pin, and enter the program.

An installed `casan` begins in `start`. A project's hooks begin in `hook_script`, which `casan init` copies to
`.casan/casan-hook.py`. It checks the pinned runtime and hands over to that runtime's `pinned`, which calls `start`.
If the runtime is missing, it first runs `fetch_script`, which is `.casan/casan-fetch.py`.

On Linux, the script first tries `worker_client`, which hands the call to a `worker`. That has done its `warm_up`, and
has a child run the call in `worker_call`. A hook that finds no worker runs by itself, and ends with `worker_start`.

No module here is meant for other packages, except the three that must stand alone. `hook_script` holds the code that
hashes a runtime, `fetch_script` the code that fetches one, and `worker_client` the code that decides who may use a
worker. `policy.running` and `policy.fetching` import that code, so that there is no second copy of it.
"""
