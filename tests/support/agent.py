"""An agent played by the test: it sends Claude Code's messages to the hook, and does what the hook lets it do."""

import io
import itertools
import json
import shlex
import sys
from unittest.mock import patch

from tests.support import worker
from tests.support.team import govern

_IDS = itertools.count()
_MARKERS = {"claude": {"CLAUDECODE": "1"}, "gemini": {"GEMINI_CLI": "1"}}
"""What these clients set for their commands."""
_GEMINI = {
    "UserPromptSubmit": "BeforeAgent",
    "PreToolUse": "BeforeTool",
    "PostToolUse": "AfterTool",
    "Stop": "AfterAgent",
}


def hook(repo, client, event, payload, **options):
    """One call of the hook, in this process or in the tests' worker. `payload` is a message, or its bytes."""
    raw = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    level = options.pop("level", ())
    if not level and worker.shared and "CASAN_HOME" not in repo.env | options.get("env", {}):
        return worker.shared.call(repo, "agent", client, event, stdin=raw, **options)
    with patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw))):
        return repo.casan("hook", "agent", client, event, *level, **options)


class Agent:
    def __init__(self, repo, client="claude"):
        self.repo, self.client, self.session = repo, client, f"session-{next(_IDS)}"

    def send(self, event, **fields):
        payload = {"session_id": self.session, "cwd": str(self.repo.path), "hook_event_name": event, **fields}
        return hook(self.repo, self.client, _GEMINI[event] if self.client == "gemini" else event, payload)

    def prompt(self, text="Improve the app", **fields):
        return self.send("UserPromptSubmit", prompt=text, **fields)

    def stop(self, **fields):
        return self.send("Stop", **fields)

    def before(self, tool, **arguments):
        """The hook's answer, and the fields by which the result names this call."""
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"call-{next(_IDS)}"}
        return self.send("PreToolUse", **call), call

    def use(self, tool, act, **arguments):
        """`act` does the tool's work, and gives its output and whether it failed."""
        answer, call = self.before(tool, **arguments)
        assert (answer.code, answer.text) == (0, ""), answer.text
        output, failed = act()
        if failed and self.client == "claude":
            return self.send("PostToolUseFailure", error=output, **call)
        return self.send("PostToolUse", tool_response=output, **call)

    def read(self, path):
        whole = self.repo.path / path
        return self.use("Read", lambda: (whole.read_text(), False), file_path=str(whole))

    def write(self, path, content):
        return self.use(
            "Write",
            lambda: (self.repo.write({path: content}), False),
            file_path=str(self.repo.path / path),
            content=content,
        )

    def shell(self, command):
        """Really runs it, and gives what it printed."""
        ran = []

        def act():
            ran.append(self.repo.run("sh", "-c", command, env=_MARKERS.get(self.client)))
            return ran[0].text, ran[0].code != 0

        self.use("Bash", act, command=command)
        return ran[0]

    def pretend(self, command, output="", failed=False):
        return self.use("Bash", lambda: (output, failed), command=command)

    def commit(self, message="Add the greeting to the app"):
        return self.shell(f"git add -A && git commit -q -m '{message}'")


def trace(repo, *name):
    return repo.casan("prompt", "trace", *name, "--json").json


def failing(document):
    return [check["id"] for check in document["checks"] if check["status"] == "FAIL"]


def trailers(repo, revision="HEAD"):
    return repo.git("log", "-1", "--format=%(trailers:key=Casan-Turn,valueonly)", revision).split()


def adopt(repo, config=""):
    """A committed policy in which this HOME's key signs, and the git hooks."""
    govern(repo, config)
    casan = shlex.join(worker.shared.command) if worker.shared else "casan"
    for stage in ("commit-msg", "post-commit", "post-rewrite", "pre-push"):
        path = repo.path / ".git/hooks" / stage
        path.write_text(f'#!/bin/sh\nexec {casan} hook {stage} "$@"\n')
        path.chmod(0o755)
    return repo


class Editor(Agent):
    """Cursor or VS Code. Its messages follow their source code; neither editor is run."""

    def send(self, event, **fields):
        is_cursor = self.client == "cursor"
        names = {
            "UserPromptSubmit": "beforeSubmitPrompt" if is_cursor else "userPromptSubmitted",
            "Stop": "stop" if is_cursor else "agentStop",
        }
        event = names.get(event, event[0].lower() + event[1:])
        common = {"session_id": self.session, "cwd": str(self.repo.path)}
        if is_cursor:
            common = {"conversation_id": self.session, "cursor_version": "3", "workspace_roots": [str(self.repo.path)]}
        return hook(self.repo, self.client, event, {**common, **fields})

    def call(self, tool, result="", **arguments):
        """A call that the guard allows, and its result. Gives the after-tool hook's answer."""
        answer, call = self.before(tool, **arguments)
        assert (answer.code, answer.err) == (0, "") and '"ask"' not in answer.out, answer.text
        if self.client == "cursor":
            return self.send("PostToolUse", tool_output=json.dumps(result), **call)
        return self.send("PostToolUse", tool_response=result, **call)
