"""Choose the hunks that a reviewer should read first, and say why."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field

from casan_git.model.change import FileChange
from casan_git.model.finding import Finding
from casan_git.policy.roles import Role, role_at
from casan_git.proof.result import Kind
from casan_git.proof.sides import is_source
from casan_git.review.brief.areas import area_of, is_listed
from casan_git.review.brief.result import Area, FindingGroup, HunkToRead
from casan_git.review.proofs import ProofSummary
from casan_git.review.surviving import AgentsLines, SurvivingLines

_AREA_REASONS: dict[Area | None, str] = {Area.CI: "changes what CI runs", Area.PERMISSIONS: "changes who may do what"}
_MAX_HUNKS = 20
_MAX_BLAMED_FILES = 40
_MAX_GAP = 3
"""Added lines that are this close together are read as one hunk."""
_LARGE_HUNK = 30
"""Lines. With no proof at hand, a smaller hunk is not singled out for who wrote it."""
_VERY_LARGE_HUNK = 100
_MAX_DRIFT = 10
"""A finding's line is that of its own commit, and later commits may have moved it by this much."""
_MAX_FOR_AREA_ALONE = 2
"""The brief names these files anyway, so more of their hunks would only push the code off the screen."""

_WARNING_WEIGHT = 3
_AGENT_WEIGHT = 2
_UNNOTICED_WEIGHT = 3
_AREA_WEIGHT = 2
_UNPROVED_WEIGHT = 1


@dataclass(frozen=True)
class Signs:
    """What is known about a branch that can single a hunk out."""

    warnings: Sequence[FindingGroup]
    proof: ProofSummary | None
    adds_tests: bool
    outside_task: Set[str]
    makers: SurvivingLines


@dataclass
class _Candidate:
    path: str
    first: int
    last: int
    is_code: bool
    weight: int = 0
    reasons: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return self.last - self.first + 1

    @property
    def rank(self) -> tuple[int, int]:
        return -self.weight, -self.size

    def add(self, reason: str, weight: int) -> None:
        if reason not in self.reasons:
            self.reasons.append(reason)
            self.weight += weight


def choose_hunks(files: Sequence[FileChange], signs: Signs) -> list[HunkToRead]:
    """At most one of each file, so that a short list covers the change. What stops the merge is listed elsewhere."""
    findings: dict[str, list[tuple[FindingGroup, Finding]]] = {}
    for group in signs.warnings:
        for finding in group.findings:
            findings.setdefault(finding.path, []).append((group, finding))

    marked = []
    for file in files:
        hunks = list(_hunks_of(file))
        if hunks:
            _mark_warnings(hunks, findings.get(file.path, []))
            _mark_unnoticed(hunks, file, signs.proof)
            _mark_by_area(hunks, file)
            marked.append(hunks)
    marked.sort(key=lambda hunks: min(hunk.rank for hunk in hunks))

    files_by_path = {file.path: file for file in files}
    worth_blaming = [hunks for hunks in marked if any(_is_of_interest(hunk, signs) for hunk in hunks)]
    for hunks in worth_blaming[:_MAX_BLAMED_FILES]:
        _mark_agents_work(hunks, files_by_path[hunks[0].path], signs)

    best = sorted((min(hunks, key=lambda hunk: hunk.rank) for hunks in marked), key=lambda hunk: hunk.rank)
    chosen = _with_code_in_view([hunk for hunk in best if hunk.reasons])[:_MAX_HUNKS]
    return [HunkToRead(hunk.path, hunk.first, hunk.last, hunk.reasons) for hunk in chosen]


def _with_code_in_view(hunks: Sequence[_Candidate]) -> list[_Candidate]:
    for_area_alone = []
    for hunk in hunks:
        if area_of(hunk.path) in _AREA_REASONS and hunk.weight <= _AREA_WEIGHT + _AGENT_WEIGHT:
            for_area_alone.append(hunk)
    surplus = {hunk.path for hunk in for_area_alone[_MAX_FOR_AREA_ALONE:]}
    return sorted(hunks, key=lambda hunk: hunk.path in surplus)


def _hunks_of(file: FileChange) -> Iterator[_Candidate]:
    if file.deleted or file.unread or is_listed(file.path, "lockfiles"):
        return
    hunk = None
    for line in file.added:
        if hunk and line.number - hunk.last <= _MAX_GAP + 1:
            hunk.last = line.number
            continue
        if hunk:
            yield hunk
        hunk = _Candidate(file.path, line.number, line.number, _is_code(file, line.number))
    if hunk:
        yield hunk


def _is_code(file: FileChange, line: int) -> bool:
    return is_source(file.path) and role_at(file, line) is Role.PRODUCT and not is_listed(file.path, "generated")


def _mark_warnings(hunks: Sequence[_Candidate], findings: Sequence[tuple[FindingGroup, Finding]]) -> None:
    for group, finding in findings:
        hunk = _nearest(hunks, finding.line)
        if _distance(hunk, finding.line) <= _MAX_DRIFT:
            hunk.add(f"{group.rule} {group.name} warns", _WARNING_WEIGHT)


def _mark_unnoticed(hunks: list[_Candidate], file: FileChange, proof: ProofSummary | None) -> None:
    if proof is None:
        return
    for unnoticed in proof.unnoticed or ():
        if unnoticed.path != file.path:
            continue
        hunk = _nearest(hunks, unnoticed.line)
        if _distance(hunk, unnoticed.line) > _MAX_GAP:
            # It only removes lines.
            hunk = _Candidate(file.path, unnoticed.line, unnoticed.line, is_code=True)
            hunks.append(hunk)
        hunk.add("noticed by no test", _UNNOTICED_WEIGHT)


def _mark_by_area(hunks: Sequence[_Candidate], file: FileChange) -> None:
    reason = _AREA_REASONS.get(area_of(file.path))
    if reason:
        for hunk in hunks:
            hunk.add(reason, _AREA_WEIGHT)


def _is_of_interest(hunk: _Candidate, signs: Signs) -> bool:
    return bool(hunk.reasons or hunk.path in signs.outside_task or _lack_of_tests(hunk, signs))


def _mark_agents_work(hunks: Sequence[_Candidate], file: FileChange, signs: Signs) -> None:
    agents_lines = signs.makers.by_agents(file)
    for hunk in hunks:
        maker = _describe_maker(hunk, agents_lines)
        if maker is None or not _is_of_interest(hunk, signs):
            continue
        if hunk.path in signs.outside_task:
            hunk.add("outside the task", _WARNING_WEIGHT)
        lack = _lack_of_tests(hunk, signs)
        if lack:
            hunk.add(lack, _UNPROVED_WEIGHT)
        hunk.weight += _AGENT_WEIGHT
        hunk.reasons.insert(0, maker)


def _describe_maker(hunk: _Candidate, agents_lines: AgentsLines) -> str | None:
    numbers = range(hunk.first, hunk.last + 1)
    written = len(agents_lines.written.intersection(numbers))
    if 2 * written > hunk.size:
        return "written by an agent"
    if written:
        return "partly written by an agent"
    if agents_lines.unrecorded.intersection(numbers):
        return "from an agent's commit"
    return None


def _lack_of_tests(hunk: _Candidate, signs: Signs) -> str | None:
    """Say what the tests leave open about a hunk of code, where hunks were not taken back one by one."""
    if not hunk.is_code:
        return None
    proof = signs.proof
    if proof is None:
        if hunk.size >= _LARGE_HUNK and not signs.adds_tests:
            return "comes with no new test"
        if hunk.size >= _VERY_LARGE_HUNK:
            return "long, with no proof"
        return None
    if proof.result == "PASS" and proof.unnoticed is None and not proof.tests[Kind.PROVED]:
        return "proved by no test"
    return None


def _nearest(hunks: Sequence[_Candidate], line: int) -> _Candidate:
    return min(hunks, key=lambda hunk: _distance(hunk, line))


def _distance(hunk: _Candidate, line: int) -> int:
    return max(hunk.first - line, line - hunk.last, 0)
