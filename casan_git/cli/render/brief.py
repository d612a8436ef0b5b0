"""A brief as Markdown that also reads well in a terminal. It has at most 24 lines, and three for a clean branch.

Every text of a user's stands in a code span.
"""

from collections.abc import Iterator, Sequence

from casan_git.cli.render.makers import describe_credit
from casan_git.cli.render.markdown import escape_markdown, inline_code
from casan_git.cli.render.terminal import counted, truncate
from casan_git.model.change import MESSAGE_PATH
from casan_git.model.finding import Finding, Unread
from casan_git.review.brief.result import Area, AreaChange, Brief, CallOutcome, FindingGroup, NotableCall, PackageChange

_MAX_LINES = 24
_MAX_DECISIONS = 5
_MAX_HUNKS = 4
_ITEMS_IN_A_LINE = 3
_PATH_WIDTH = 60
_MESSAGE_WIDTH = 110
_LEVEL_WORDS = {"FAIL": "Fails", "APPROVAL": "Needs approval"}


def brief_markdown(brief: Brief) -> str:
    size = f"{counted(brief.commits, 'commit')}, {counted(brief.files, 'file')}, +{brief.added:,} -{brief.removed:,}"
    return "\n".join([f"### casan: {brief.headline} ({size}, at {brief.head[:10]})", *brief_lines(brief)]) + "\n"


def brief_lines(brief: Brief) -> list[str]:
    """All but the heading."""
    lines = [
        *_decision_lines(brief),
        _tests_line(brief),
        *_area_lines(brief),
        *_call_lines(brief.calls),
    ]
    last_lines = [*_remark_lines(brief), _makers_line(brief)]
    room = _MAX_LINES - 1 - len(lines) - len(last_lines)
    return [*lines, *_hunk_lines(brief, room), *last_lines]


def _decision_lines(brief: Brief) -> list[str]:
    groups = brief.decisions
    room = _MAX_DECISIONS - bool(brief.unchecked)
    if len(groups) <= room:
        lines = [_decision_line(group) for group in groups]
    else:
        lines = [_decision_line(group) for group in groups[: room - 1]]
        lines.append(f"- **Also decide on:** {_some([_rule(group) for group in groups[room - 1 :]], 6)}.")
    if brief.unchecked:
        lines.append(f"- **Could not check:** {_describe_gaps(brief.unchecked)}")
    return lines


def _decision_line(group: FindingGroup) -> str:
    action = _LEVEL_WORDS[group.level]
    if not group.findings:
        return f"- **{action}:** {_rule(group)}: the gate's output has the details."
    first = group.findings[0]
    where = _place(first)
    if len(group.findings) > 1:
        where += f" and {len(group.findings) - 1:,} more"
    return f"- **{action}:** {_rule(group)} in {where}: {_text(first.message, _MESSAGE_WIDTH)}"


def _describe_gaps(gaps: Sequence[Unread]) -> str:
    where = _path(gaps[0].path)
    if len(gaps) > 1:
        where += f" and {len(gaps) - 1:,} more"
    return f"{where}: {_text(gaps[0].reason, _MESSAGE_WIDTH)}"


def _tests_line(brief: Brief) -> str:
    proof = brief.proof
    if proof is None:
        sentences = [f"No proof: {brief.no_proof_reason}."]
        if brief.agents_tests:
            sentences.append(f"In the agent's last run they {brief.agents_tests}.")
    else:
        sentences = [proof.description]
        if proof.unnoticed:
            sentences.append(f"No test noticed {counted(len(proof.unnoticed), 'hunk')}.")
        if proof.signer:
            sentences.append(f"Signed by {_text(proof.signer)}, and not run again here.")
    if brief.test_lines_added:
        sentences.append(f"Tests gain {counted(brief.test_lines_added, 'line')}.")
    return f"- **Tests:** {' '.join(sentences)}"


def _area_lines(brief: Brief) -> Iterator[str]:
    for area in Area:
        area_changes = [change for change in brief.changes if change.area is area]
        if not area_changes:
            continue
        if area is Area.DEPENDENCIES and brief.packages:
            packages = _some([_describe_package(package) for package in brief.packages], 4)
            text = f"{packages}, in {_some([_path(change.path) for change in area_changes], 1)}"
        else:
            limit = 2 if area is Area.PERMISSIONS else _ITEMS_IN_A_LINE
            text = _some([_describe_change(change) for change in area_changes], limit)
        yield f"- **{area.heading}:** {text}."


def _describe_change(change: AreaChange) -> str:
    facts = []
    if change.note:
        facts.append(change.note)
    elif change.added or change.removed:
        facts.append(f"+{change.added:,} -{change.removed:,}")
    if change.commits > 1 and change.area is not Area.PERMISSIONS:
        facts.append(f"in {change.commits:,} commits")
    if not facts:
        return _path(change.path)
    return f"{_path(change.path)} ({', '.join(facts)})"


def _describe_package(package: PackageChange) -> str:
    if package.new is None:
        return f"drops {_text(package.name)}"
    if package.old is None:
        return f"adds {_text(f'{package.name} {package.new}')}"
    return f"moves {_text(package.name)} to {_text(package.new) or 'any version'}"


def _call_lines(calls: Sequence[NotableCall]) -> Iterator[str]:
    for outcome in CallOutcome:
        described = [_describe_call(call) for call in calls if call.outcome is outcome]
        if described:
            yield f"- **{outcome.heading}:** {_some(described)}."


def _describe_call(call: NotableCall) -> str:
    facts = [_text(rule) for rule in call.rules[:_ITEMS_IN_A_LINE]]
    if call.count > 1:
        facts.append(f"{call.count:,} times")
    if not facts:
        return _text(call.what)
    return f"{_text(call.what)} ({', '.join(facts)})"


def _hunk_lines(brief: Brief, room: int) -> Iterator[str]:
    if not brief.hunks:
        return
    yield "- **Read first:**"
    for number, hunk in enumerate(brief.hunks[: min(_MAX_HUNKS, room - 1)], 1):
        lines = f"{hunk.first}-{hunk.last}" if hunk.last > hunk.first else str(hunk.first)
        yield f"  {number}. {_path(hunk.path, lines)}: {escape_markdown(', '.join(hunk.reasons[:4]))}."


def _remark_lines(brief: Brief) -> Iterator[str]:
    if brief.warnings:
        yield f"- **Warnings:** {_some([_describe_warning(group) for group in brief.warnings])}."
    accepted = [f"{_text(waived.finding.rule)} waived by {_text(waived.approver)}" for waived in brief.waived]
    for finding, approval in brief.approved:
        accepted.append(f"{_text(finding.rule)} approved by {_text(approval.reviewer)}")
    if accepted:
        yield f"- **Accepted:** {_some(list(dict.fromkeys(accepted)))}."
    unread_paths = list(dict.fromkeys(gap.path for gap in brief.unread))
    if unread_paths:
        yield f"- **Not fully read:** {_some([_path(path) for path in unread_paths], 2)}."


def _describe_warning(group: FindingGroup) -> str:
    if len(group.findings) == 1:
        return f"{_rule(group)} in {_place(group.findings[0])}"
    return f"{_rule(group)} ({len(group.findings):,} findings)"


def _makers_line(brief: Brief) -> str:
    shares = [share for share in brief.shares if share.lines] or brief.shares
    described = []
    for share in sorted(shares, key=lambda share: -share.lines):
        amount = counted(share.lines, "line") if share.lines else counted(share.commits, "commit")
        if share.credit.named:
            described.append(f"{amount} in commits that name {_text(share.credit.named)}")
        else:
            described.append(f"{amount} by {describe_credit(share.credit, _text)}")
    return f"- **Who:** {_some(described, 4, '; ')}."


def _rule(group: FindingGroup) -> str:
    return escape_markdown(f"{group.rule} {group.name}")


def _place(finding: Finding) -> str:
    if finding.path == MESSAGE_PATH and finding.commit:
        return f"commit {finding.commit[:10]}"
    return _path(finding.path, str(finding.line))


def _path(path: str, lines: str = "") -> str:
    """A long path keeps its end, where the file's name is."""
    if len(path) > _PATH_WIDTH:
        path = "…" + path[1 - _PATH_WIDTH :]
    return inline_code(f"{path}:{lines}" if lines else path)


def _text(text: str, width: int = 50) -> str:
    return inline_code(truncate(text, width))


def _some(items: Sequence[str], limit: int = _ITEMS_IN_A_LINE, separator: str = ", ") -> str:
    text = separator.join(items[:limit])
    if len(items) > limit:
        text += f" and {len(items) - limit:,} more"
    return text
