"""A branch's brief, and under it the branch's whole change."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from casan_git.detect.redact import redact
from casan_git.gate.result import GateResult
from casan_git.gate.run import GateRequest, run_gate
from casan_git.git.blobs import BlobReader
from casan_git.git.changes import net_change
from casan_git.git.scratch import tree_of
from casan_git.model.errors import CasanError
from casan_git.review.attribution import attribute_commits
from casan_git.review.brief.build import brief_of
from casan_git.review.brief.calls import list_branch_turns
from casan_git.review.brief.result import Brief, HunkToRead
from casan_git.review.panel.calls import StoppedCall, list_calls_of_whole_turn
from casan_git.review.panel.diff import ChangeDiff, build_diff
from casan_git.review.panel.findings import FindingRow
from casan_git.review.panel.pages import Page
from casan_git.review.panel.turns import list_turns
from casan_git.review.panel.view import PanelView
from casan_git.review.results import SummaryOfTests, judge_tests
from casan_git.review.surviving import SurvivingLines
from casan_git.turns.linking import BUILD_RULE
from casan_git.turns.runs import list_runs

_MAX_BRANCHES = 200
_MAX_ROWS = 20
_BRANCH_PREFIX = "refs/heads/"


@dataclass(frozen=True)
class BranchReview:
    brief: Brief
    calls: Sequence[StoppedCall]
    tests: SummaryOfTests | None
    """As the agents last ran them."""
    hunks: Sequence[FindingRow]
    diff: ChangeDiff
    pages: Collection[str]
    """The ids of the commits, turns and waivers that have a page."""


@dataclass(frozen=True)
class BriefContent:
    head: str
    own_head: str
    """The panel's, as opposed to a branch that the reader has chosen."""
    branches: Sequence[str]
    """Those that the reader may choose instead."""
    unpublished_advice: str | None
    review: BranchReview | None
    error: str | None
    max_rows: int = _MAX_ROWS


def list_branches(view: PanelView) -> list[str]:
    if not (view.served and view.private):
        return []
    return [ref.removeprefix(_BRANCH_PREFIX) for ref in view.repo.refs(_BRANCH_PREFIX)]


def build_brief_page(view: PanelView, branch: str = "") -> Page:
    """`branch` is one of `list_branches`. Without it, the brief is of the panel's own head."""
    head = _BRANCH_PREFIX + branch if branch else view.scope.head
    review = None
    error = None
    try:
        if branch or view.head:
            request = GateRequest(base=view.scope.base, head=head, fetch=False, checks=False, sign=False)
            review = _review_branch(view, run_gate(view.repo, request))
    except CasanError as failure:
        # Such as a clone that lacks the base. The other pages do not need one.
        error = redact(str(failure), view.policy.scanner)
    content = BriefContent(
        head=branch or view.scope.head,
        own_head=view.scope.head,
        branches=list_branches(view)[:_MAX_BRANCHES],
        unpublished_advice=None if branch else view.describe_unpublished(),
        review=review,
        error=error,
    )
    return Page(title="Brief", section="brief", template="brief.html", content=content)


def _review_branch(view: PanelView, result: GateResult) -> BranchReview:
    brief = brief_of(view.repo, result)
    span = result.target.span
    commit_ids = [row.commit.id for row in result.commits]
    attributions = attribute_commits(view.repo, commit_ids, result.policy, result.stores)
    change = net_change(BlobReader(view.repo, result.policy.max_file_bytes), span)
    hunks = [_mark_hunk(number, hunk) for number, hunk in enumerate(brief.hunks, 1)]
    diff = build_diff(view, change, SurvivingLines(view.repo, span, attributions).in_file, hunks)

    turns = list_branch_turns(result)
    calls = []
    for turn in turns:
        calls += list_calls_of_whole_turn(view, turn)
    calls.sort(key=lambda call: not call.has_run)

    if view.served:
        pages = {*commit_ids, *(turn.id for turn in turns)}
    else:
        pages = {entry.commit.id for entry in view.entries} | {review.turn.id for review in list_turns(view)}
    pages.update(waiver.record for waiver in view.waivers)
    runs = list_runs(result.turns, result.policy.rules[BUILD_RULE].names("allow_commands"))
    tests = judge_tests(result.turns, runs, tree_of(view.repo, span.head))
    return BranchReview(brief, calls, tests, hunks, diff, pages)


def _mark_hunk(number: int, hunk: HunkToRead) -> FindingRow:
    lines = f"Line {hunk.first}"
    if hunk.last > hunk.first:
        lines = f"Lines {hunk.first} to {hunk.last}"
    message = f"{lines}: {', '.join(hunk.reasons)}."
    return FindingRow(number, "read first", None, hunk.path, hunk.first, message, note=None, is_heading=True)
