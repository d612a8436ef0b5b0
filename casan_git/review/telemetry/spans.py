"""Turns and lab runs as spans, named as OpenTelemetry's conventions for generative AI name them."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

from casan_git.lab.assessment import FAILED
from casan_git.lab.operate.correlation import correlation_of
from casan_git.lab.verify import Verified
from casan_git.review.actions import Action, actions_of
from casan_git.review.turns import Reviewed

Attributes = Mapping[str, str | int | Sequence[str]]

_PROVIDERS = {"claude": "anthropic", "codex": "openai", "gemini": "gcp.gemini", "vscode-copilot": "github"}


class Span(NamedTuple):
    name: str
    start: int
    """Milliseconds since the epoch."""
    end: int
    attributes: Attributes
    error: str = ""
    events: Sequence[tuple[str, Attributes]] = ()


class Trace(NamedTuple):
    id: str
    """It follows from the turn or the record, so that sending again gives the same spans."""
    root: Span
    children: Sequence[Span]


def turn_trace(found: Reviewed, with_content: bool) -> Trace:
    turn, start = found.turn, found.turn.steps[0]
    given, made = turn.tokens
    shared = {"gen_ai.agent.name": start.client, "casan.turn.id": turn.id}
    messages = [{"role": "user", "parts": [{"type": "text", "content": turn.prompt}]}]
    attributes: Attributes = {
        **shared,
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.provider.name": _PROVIDERS.get(start.client, start.client),
        "gen_ai.usage.input_tokens": given or "",
        "gen_ai.usage.output_tokens": made or "",
        "gen_ai.input.messages": json.dumps(messages) if with_content and turn.prompt else "",
        "vcs.ref.base.revision": start.head,
        "casan.turn.state": turn.state,
        "casan.turn.status": found.status,
        "casan.flags": start.flags,
    }
    checks = [_evaluation(f"{check.id} {check.name}", check.status, check.fault) for check in found.checks]
    error = found.status if any(check.fault for check in found.checks) else ""
    root = Span(f"invoke_agent {start.client}", start.time, turn.steps[-1].time, attributes, error, checks)
    return Trace(_trace_id(turn.id), root, [_step(one, shared, with_content) for one in actions_of(turn)[1:]])


def run_trace(verified: Verified) -> Trace:
    found, record = verified.assessment, verified.checked.record
    correlation, ended = correlation_of(record.statement), _milliseconds(record.statement.created)
    ids = {name.removesuffix("_id"): value for name, value in correlation._asdict().items() if name != "timestamp"}
    shared = {"session.id": found.session.id, **{f"casan.lab.{name}.id": value for name, value in ids.items()}}
    starts = [_milliseconds(begun) for _, begun in found.session.stages]
    stages = [
        Span(f"lab {stage}", start, end, {**shared, "casan.lab.capability.id": stage})
        for (stage, _), start, end in zip(found.session.stages, starts, [*starts[1:], ended], strict=True)
    ]
    events = [_evaluation(claim.claim, claim.status, "") for claim in found.claims]
    events += (
        ("casan.lab.finding", {"kind": one.kind, "severity": one.severity, "actor": one.actor, "message": one.message})
        for one in found.findings
    )
    attributes: Attributes = {
        **shared,
        "gen_ai.operation.name": "invoke_workflow",
        "gen_ai.workflow.name": found.experiment,
        "casan.lab.state": found.state,
        "casan.lab.findings": len(found.findings),
    }
    error = "not_observed" if found.state == FAILED else ""
    root = Span(f"invoke_workflow {found.experiment}", min([*starts, ended]), ended, attributes, error, events)
    return Trace(correlation.trace_id, root, stages)


def _step(action: Action, shared: Attributes, with_content: bool) -> Span:
    step = action.step
    name = f"audit {step.kind}" if step.kind in ("commit", "stop") else step.kind
    attributes = {
        **shared,
        "casan.decision": step.decision,
        "casan.outcome": action.outcome,
        "casan.rules": step.rules,
        "casan.flags": action.flags,
        "casan.commands": [" ".join(command) for command in step.commands],
        "casan.paths": action.paths if with_content else (),
    }
    if step.kind == "call":
        name, detail = f"execute_tool {step.tool}", action.detail if with_content else {}
        attributes |= {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": step.tool,
            "gen_ai.tool.call.id": f"{action.turn}-{step.number}",
            "gen_ai.tool.call.arguments": detail.get("arguments", ""),
            "gen_ai.tool.call.result": detail.get("output", ""),
        }
    error = action.outcome if action.outcome in ("denied", "failed") else ""
    return Span(name, step.time, action.ended, attributes, error)


def _evaluation(name: str, label: str, explanation: str) -> tuple[str, Attributes]:
    fields = {"name": name, "score.label": label.lower(), "explanation": explanation}
    return "gen_ai.evaluation.result", {f"gen_ai.evaluation.{field}": text for field, text in fields.items()}


def _trace_id(name: str) -> str:
    return sha256(name.encode()).hexdigest()[:32]


def _milliseconds(moment: str) -> int:
    return int(datetime.fromisoformat(moment).timestamp() * 1000)
