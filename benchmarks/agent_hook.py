"""The command exactly as it stands in a client's settings, pin check and trace included."""

import colorsys
import inspect
import json
from pathlib import Path

from benchmarks.peers import Peers
from benchmarks.timing import CASAN, NO_WORKER, Contender, against, await_worker, race, report, run, run_once
from casan_git.clients import CLIENTS
from tests.support.agent import hook
from tests.support.scratch import Scratch

COMMAND = "git status --short && grep -rn TODO src | head -20"
OUTPUT = "".join(f"src/module_{n}.py:{n}:    # TODO: return the user's saved settings\n" for n in range(20))
CALLS = {
    "shell": ("Bash", {"command": COMMAND}),
    "read": ("Read", {"file_path": "src/0/module_1.py"}),
    "write": ("Write", {"file_path": "src/0/shapes.py", "content": inspect.getsource(colorsys)}),
}
EVENTS, FILES = 5000, 100_000


def calls(folder: Path, peers: Peers) -> None:
    repo = _project(folder, 10)
    for session in ("new", "long"):
        run_once(_hook("", repo, "UserPromptSubmit", session))
    for _ in range(EVENTS // 2):
        for event in ("PreToolUse", "PostToolUse"):
            hook(Scratch(repo), "claude", event, _message(repo, event, "long"))
    await_worker()
    late = _hook(f"casan, shell, after {EVENTS:,} events", repo, "PreToolUse", "long")
    ours = {kind: _hook(f"casan, {kind}", repo, "PreToolUse", kind=kind) for kind in CALLS}
    command = [peers.cc_safety_net, "hook", "--claude-code"]
    theirs = {kind: call._replace(name=f"cc-safety-net, {kind}", command=command) for kind, call in ours.items()}
    ours["result"] = _hook("casan, after a shell call", repo, "PostToolUse")
    alone = {kind: call._replace(name=f"{call.name}, no worker", env=NO_WORKER) for kind, call in ours.items()}
    timings = race([*ours.values(), *theirs.values(), *alone.values(), late], 40)
    report("One call of the agent hook", timings)
    for kind, call in ours.items():
        # The peer has no hook for a result, so its check of the call stands in.
        peer = theirs.get(kind, theirs["shell"])
        against(f"{call.name} / cc-safety-net", timings[call.name].seconds / timings[peer.name].seconds, 0.3)
        print(f"  - with no worker: {timings[alone[kind].name].seconds / timings[peer.name].seconds:.2f}")
    against("a late event / an early one", timings[late.name].seconds / timings[ours["shell"].name].seconds, 1.05)


def large_repository(folder: Path) -> None:
    repo = _project(folder, FILES)
    prompt, call = _hook("casan, prompt", repo, "UserPromptSubmit"), _hook("casan, before a tool", repo, "PreToolUse")
    first = run_once(prompt)
    await_worker()

    def edit() -> None:
        with (repo / "src/0/module_0.py").open("a") as file:
            file.write("count = 1\n")

    stop = _hook("casan, stop", repo, "Stop")._replace(before=edit)
    status = Contender("git status", ["git", "status"], repo)
    timings = race([prompt, call, stop, status], 10)
    report(f"A turn in a repository of {FILES:,} files", {"casan, the very first prompt": first, **timings})
    allowed = 2 * timings[status.name].seconds + timings[call.name].seconds
    for stage in (prompt, stop):
        against(f"{stage.name}, over twice git status and one call", timings[stage.name].seconds / allowed, 1)


def _project(folder: Path, files: int) -> Path:
    repo = Scratch.create(folder / "project")
    repo.write({f"src/{n // 100}/module_{n}.py": f"number = {n}\n" for n in range(files)})
    repo.git("-c", "core.bigFileThreshold=1", "add", "src")
    repo.commit()
    run(repo.path, CASAN, "init", "--non-interactive", "--client", "claude")
    repo.commit()
    return repo.path


def announce_commit(repo: Path, command: str, path: str) -> None:
    """Play a turn up to its commit: a prompt, a read of `path`, a test run, and the call that will run `command`."""
    read = {"tool_name": "Read", "tool_input": {"file_path": path}, "tool_use_id": "read"}
    tests = {"tool_name": "Bash", "tool_input": {"command": "make test"}, "tool_use_id": "tests"}
    shell = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "commit"}
    events = [
        ("UserPromptSubmit", {"prompt": "Commit what is staged"}),
        ("PreToolUse", read),
        ("PostToolUse", {**read, "tool_response": ""}),
        ("PreToolUse", tests),
        ("PostToolUse", {**tests, "tool_response": {"stdout": "3 passed in 0.1s", "stderr": ""}}),
        ("PreToolUse", shell),
    ]
    for event, fields in events:
        message = {"session_id": "commit", "cwd": str(repo), "hook_event_name": event, **fields}
        run(repo, *_hook("", repo, event).command, stdin=json.dumps(message).encode())


def _hook(name: str, repo: Path, event: str, session: str = "new", kind: str = "shell") -> Contender:
    settings = json.loads((repo / CLIENTS["claude"].settings_path).read_text())
    command = settings["hooks"][event][0]["hooks"][0]["command"]
    return Contender(name, ["/bin/sh", "-c", command], repo, _message(repo, event, session, kind))


def _message(repo: Path, event: str, session: str, kind: str = "shell") -> bytes:
    tool, given = CALLS[kind]
    call = {"tool_name": tool, "tool_input": given, "tool_use_id": "call"}
    own = {
        "UserPromptSubmit": {"prompt": "Count the modules"},
        "PreToolUse": call,
        "PostToolUse": {**call, "tool_response": {"stdout": OUTPUT, "stderr": ""}},
    }
    return json.dumps(
        {"session_id": session, "cwd": str(repo), "hook_event_name": event, **own.get(event, {})}
    ).encode()
