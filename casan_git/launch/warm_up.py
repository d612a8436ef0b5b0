"""What the worker does so that its calls need not: import modules, compile rules, and try them on samples.

Every call inherits the result, so it may depend on the runtime alone: on no repository, and no caller's environment.
"""

import importlib
import json
import os
import pkgutil
from collections.abc import Callable
from functools import cache
from typing import NoReturn

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from casan_git.agent.text_scanner import TextScanner, compile_scanner
from casan_git.audit.engine import AuditOptions, Engine
from casan_git.audit.engine import warm_up as load_audit
from casan_git.clients import CLIENTS
from casan_git.clients.payloads import read_message
from casan_git.guard.context import GuardContext
from casan_git.guard.judge import judge_call
from casan_git.model.calls import Edit, ToolCall
from casan_git.model.change import Change, FileChange
from casan_git.model.files import read_file
from casan_git.policy.policy import Policy
from casan_git.turns.running import fingerprint_command

_PACKAGES = (
    "agent",
    "audit",
    "cli.hooks",
    "clients",
    "commits",
    "detect",
    "evidence",
    "git",
    "guard",
    "turns",
    "waivers",
)
_MODULES = (
    "casan_git.adopt.hooks.displacement",
    "casan_git.cli.commands.hook",
    "casan_git.cli.render.errors",
    "casan_git.cli.render.text",
    "encodings.utf_8_sig",
)
_SIGSTORE_MODULES = ("casan_git.evidence.keyless", "casan_git.evidence.sigstore_private")
"""Few hooks need these. Their libraries are large, and read the environment as they are imported."""
_ROOT = "/proc/casan-sample"
"""No folder can be made there."""
_COMMAND = "cd src && git diff --stat HEAD | tail -n 5; grep -rn 'name' . 2>/dev/null; python -m pytest -q"
_SAMPLE_PATHS = ("src/app.py", "tests/test_app.py", "src/app.ts", "src/app.test.js", "app.go", "src/app.rs", "app.md")
_ROUNDS = 8
"""Python specialises a function's code once it has been called this often."""


def import_modules() -> None:
    for name in _PACKAGES:
        package = importlib.import_module(f"casan_git.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if module.name not in _SIGSTORE_MODULES:
                importlib.import_module(module.name)
    for name in _MODULES:
        importlib.import_module(name)


def warm_up() -> None:
    import_modules()
    load_audit(_default_policy())
    # OpenSSL sets itself up on first use.
    Ed25519PrivateKey.from_private_bytes(bytes(32)).sign(b"")
    _audit_sample_change()
    for _ in range(_ROUNDS):
        for step in REHEARSAL:
            step()


def _judge_sample_command() -> None:
    client = next(iter(CLIENTS.values()))
    message = {"session_id": "sample", "cwd": _ROOT, "tool_name": "Bash", "tool_input": {"command": _COMMAND}}
    read_message(client.name, client.before_tool, "before", json.dumps(message).encode())
    _judge(ToolCall("shell", "Bash", _ROOT, command=_COMMAND))
    fingerprint_command(_COMMAND)


def _scan_sample_output() -> None:
    scanner = TextScanner(_default_scanner())
    scanner.scan(_sample_code())
    scanner.redact_for_trace(_sample_code())


def _judge_sample_write() -> None:
    _judge(ToolCall("write", "Write", _ROOT, edits=(Edit(_SAMPLE_PATHS[0], None, _sample_code()),)))


REHEARSAL: tuple[Callable[[], None], ...] = (_judge_sample_command, _scan_sample_output, _judge_sample_write)
"""A child goes through these while it waits. Copying the pages that they touch would be half of its call's time."""


def _judge(call: ToolCall) -> None:
    judge_call(call, GuardContext(_ROOT, _default_policy, _no_repository))


def _no_repository() -> NoReturn:
    raise AssertionError("A sample must not need a repository.")


def _audit_sample_change() -> None:
    code = _sample_code()
    files = [FileChange.from_text(path, code[: len(code) // 2], code[len(code) // 4 :]) for path in _SAMPLE_PATHS]
    Engine(_default_policy(), AuditOptions(silent=True)).judge(Change(files))


@cache
def _default_policy() -> Policy:
    return Policy({})


@cache
def _default_scanner() -> bytes:
    return compile_scanner(_default_policy())


@cache
def _sample_code() -> str:
    return read_file(os.path.join(os.path.dirname(__file__), "source_loader.py")).decode()
