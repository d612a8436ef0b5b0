"""Carry the results of tests and checks from the gate's CI job to the job that comments.

The first job runs the change's code, and the second holds a token that can write. So no text passes between them:
only counts, and words from a fixed list. They never take away a finding of the commenting job's own.
"""

import json
from dataclasses import replace

from casan_git.gate.result import GateResult
from casan_git.gate.rules import GateRule
from casan_git.model.finding import LEVELS, strictest
from casan_git.review.brief.build import with_decision
from casan_git.review.brief.result import Brief
from casan_git.review.proofs import ProofSummary, read_summary

_RULES_THAT_RUN_CODE = (GateRule.DECLARED_CHECKS, GateRule.PROVED_CHANGE)
_MAX_LENGTH = 2_000


def write_handover(result: GateResult) -> str:
    """Return one line of JSON."""
    levels = {}
    for rule in _RULES_THAT_RUN_CODE:
        findings = [finding for finding in result.verdict.findings if finding.rule == rule.id]
        if findings:
            levels[rule.id] = strictest(finding.level for finding in findings)
    proof = None
    if result.proof:
        proof = replace(ProofSummary.of(result.proof), unnoticed=None).to_json()
    return json.dumps(
        {"head": result.target.span.head, "levels": levels, "proof": proof, "ranChecks": bool(result.checks)}
    )


def with_handover(brief: Brief, text: str) -> Brief:
    """Whatever is malformed, or about another commit, is left out."""
    try:
        fields = json.loads(text[:_MAX_LENGTH])
        is_for_this_head = fields["head"] == brief.head
        levels = {rule: fields["levels"].get(rule.id) for rule in _RULES_THAT_RUN_CODE}
        proof = read_summary(fields["proof"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return brief
    if not is_for_this_head:
        return brief

    if fields.get("ranChecks") is True:
        brief = replace(brief, has_unrun_checks=False)
    if proof:
        unnoticed = brief.proof.unnoticed if brief.proof else None
        # What a signed proof left open, the gate has now decided.
        decisions = [group for group in brief.decisions if group.findings]
        brief = replace(brief, decisions=decisions, proof=replace(proof, unnoticed=unnoticed), no_proof_reason="")
        if proof.result == "ERROR":
            levels[GateRule.PROVED_CHANGE] = "FAIL"
    for rule, level in levels.items():
        if level in LEVELS and level != "WARN":
            brief = with_decision(brief, rule, level)
    return brief
