"""The coding clients: one file for each, behind the `Client` class. No client's name stands in code elsewhere.

To add a client, write a file with a subclass of `Client` (read client.py; claude.py is a short example), and give it a
line in `_MODULES` below. One that loads JavaScript and runs no commands is a `plugins.PluginClient`.

For other packages: `CLIENTS` here, `client.Client`, `payloads` (what a client sends), `replies` (what it is told),
`hook_command` (how it calls casan), `settings` (what keeps its hooks from running) and `usage` (its token counts).
"""

import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

# Every audit reads the clients' names, and needs no more of this package.
if TYPE_CHECKING:
    from casan_git.clients.client import Client

_MODULES = {
    "claude": "casan_git.clients.claude",
    "codex": "casan_git.clients.codex",
    "vscode-copilot": "casan_git.clients.copilot",
    "gemini": "casan_git.clients.gemini",
    "cursor": "casan_git.clients.cursor",
    "qwen": "casan_git.clients.qwen",
    "opencode": "casan_git.clients.opencode",
    "cline": "casan_git.clients.cline",
}
"""Each client's name, and the module that defines its `CLIENT`."""
_MARKER_VARIABLES = {
    "CLAUDECODE": "claude",
    "CODEX_THREAD_ID": "codex",
    "COPILOT_CLI": "vscode-copilot",
    "COPILOT_AGENT": "vscode-copilot",
    "GEMINI_CLI": "gemini",
    "CURSOR_AGENT": "cursor",
    "QWEN_CODE": "qwen",
    "OPENCODE": "opencode",
    "CLINE_CONNECTOR_CLI_LAUNCH": "cline",
}
"""The clients' `marker_variables`. Every commit looks for them, and must not have to load the clients."""


def client_in_environment() -> str | None:
    """The client from whose process this one comes, by the variable that it sets."""
    for variable, client in _MARKER_VARIABLES.items():
        if os.environ.get(variable):
            return client
    return None


class _ClientRegistry(Mapping[str, "Client"]):
    """Imports a client's module on first use, so that a hook loads only the client that calls it."""

    def __getitem__(self, name: str) -> "Client":
        client: Client = __import__(_MODULES[name], fromlist=["CLIENT"]).CLIENT
        return client

    def __contains__(self, name: object) -> bool:
        return name in _MODULES

    def __iter__(self) -> Iterator[str]:
        return iter(_MODULES)

    def __len__(self) -> int:
        return len(_MODULES)


CLIENTS: Mapping[str, "Client"] = _ClientRegistry()
