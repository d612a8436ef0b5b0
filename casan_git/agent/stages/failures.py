"""A verdict's failures, as an agent is told them. No waiver is offered, since only people grant those."""

from casan_git.model.verdict import Verdict

HANDED_BACK = "casan audited this turn's changes. Mend these, then finish:"
_SHOWN = 15


def failures(verdict: Verdict) -> str:
    lines = [
        *(f"{f.rule} {f.path}:{f.line}: {f.message} {f.fix}" for f in verdict.findings if f.severity == "FAIL"),
        *(f"{gap.path} could not be checked: {gap.reason}. {gap.fix}" for gap in verdict.unchecked),
    ]
    return "\n".join([*lines[:_SHOWN], f"and {len(lines) - _SHOWN} more"] if lines[_SHOWN:] else lines)
