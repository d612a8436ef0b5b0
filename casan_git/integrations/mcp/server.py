"""Put the tools and resources on the official SDK's server."""

from collections.abc import Callable, Collection
from functools import wraps
from inspect import getdoc
from typing import Any, ParamSpec, TypeVar

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ResourceError, ToolError
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations

from casan_git import __version__
from casan_git.detect.redact import redact
from casan_git.integrations.mcp.tools import McpTools
from casan_git.model.errors import CasanError
from casan_git.policy.catalogue import built_in

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_INSTRUCTIONS = (
    "casan checks this repository's changes. Read get_think before a task, and call run_audit with staged=true before "
    "a commit. If the project has tests, call run_proof before you say that a change works. Only a person can waive a "
    "finding or approve an experiment: ask the user."
)
_CLIENTS_OWN_ARGUMENTS = ("wait_for_previous",)
"""Gemini CLI adds this to every tool, to order its own calls, and then passes it on."""


class _StrictServer(MCPServer):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """The SDK drops an argument that it does not know, so a misspelt one would have another change audited."""
        arguments = {key: value for key, value in arguments.items() if key not in _CLIENTS_OWN_ARGUMENTS}
        for tool in await self.list_tools():
            if tool.name == name:
                _reject_unknown_arguments(name, arguments, tool.input_schema["properties"])
        return await super().call_tool(name, arguments, context)


def _reject_unknown_arguments(tool_name: str, arguments: Collection[str], parameters: Collection[str]) -> None:
    unknown = ", ".join(sorted(set(arguments) - set(parameters)))
    if unknown:
        raise ToolError(_redacted(f"{tool_name} has no parameter {unknown}. It takes {', '.join(parameters)}."))


def build_server(path: str) -> MCPServer:
    server = _StrictServer("casan", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    tools = McpTools(path)
    read_only = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    additive = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
    annotated_tools: list[tuple[Callable[..., object], ToolAnnotations]] = [
        (tools.run_audit, read_only),
        # Tests are the project's own code, and may do anything.
        (tools.run_proof, ToolAnnotations(read_only_hint=False)),
        (tools.get_brief, read_only),
        (tools.get_blame, read_only),
        (tools.get_think, read_only),
        (tools.write_think, additive),
        (tools.explain_command, read_only),
        (tools.resolve_experiment, read_only),
        (tools.run_experiment, additive),
        (tools.read_experiment, read_only),
    ]
    for tool, annotations in annotated_tools:
        server.add_tool(_with_safe_errors(tool, ToolError), description=getdoc(tool), annotations=annotations)
    resources: list[tuple[str, str, Callable[[], object]]] = [
        ("think://latest", "text/markdown", tools.latest_lesson),
        ("logs://today", "text/plain", tools.todays_log),
        ("audit://last-report", "application/json", tools.last_report),
    ]
    for uri, mime_type, read in resources:
        register = server.resource(uri, mime_type=mime_type)
        register(_with_safe_errors(read, ResourceError))
    return server


def _with_safe_errors(function: Callable[Arguments, Result], sdk_error: type[Exception]) -> Callable[Arguments, Result]:
    """Raise every error as `sdk_error`, with secrets masked. The SDK shows a client only its own exceptions."""

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return function(*args, **kwargs)
        except (CasanError, OSError) as error:
            raise sdk_error(_redacted(str(error))) from None
        except Exception as error:  # noqa: BLE001 (the SDK would log its text, which may quote what was being read)
            raise sdk_error(f"Internal error: {type(error).__name__}. Please report it.") from None

    return call


def _redacted(text: str) -> str:
    try:
        scanner = built_in().scanner()
    except CasanError as error:
        # Nothing can be masked, as on a processor that casan cannot use. That is then the error to tell.
        return str(error)
    return redact(text, scanner)
