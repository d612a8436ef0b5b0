"""Waivers: an approver's signed word that certain findings may stand, for a reason and for a time."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from casan_git.evidence.bundles import parse_record
from casan_git.evidence.records import WAIVER, NewerFormatError, Statement
from casan_git.evidence.store import Store, Tips
from casan_git.evidence.trust import Checked, check_file
from casan_git.git.repo import Repo
from casan_git.model.errors import TamperedError
from casan_git.model.finding import Finding
from casan_git.model.times import DAY, iso, now
from casan_git.model.verdict import Verdict, Waived
from casan_git.policy.policy import Policy

DEFAULT_DAYS, MAX_DAYS = 90, 366


class Target(NamedTuple):
    """What a waiver accepts. All three must match, so an approver is never shown one thing and signs another."""

    rule: str
    path: str
    fingerprint: str

    @classmethod
    def of(cls, finding: Finding) -> "Target":
        return cls(finding.rule, finding.path, finding.fingerprint)


class Waiver(NamedTuple):
    target: Target
    approver: str
    reason: str
    expires: str
    record: str
    distrust: str

    @property
    def expired(self) -> bool:
        return self.expires <= now()

    @property
    def counts(self) -> bool:
        return not self.distrust and not self.expired


def waiver_statement(targets: Sequence[Target], reason: str, days: float, policy: Policy) -> Statement:
    from casan_git.detect.redact import redact

    subject = "".join(sorted(target.fingerprint + "\n" for target in targets)).encode()
    findings = [target._asdict() for target in targets]
    expires = iso(time.time() + days * DAY)
    return Statement.about(WAIVER, subject, findings=findings, reason=redact(reason, policy.scanner), expires=expires)


def read_waivers(stores: Sequence[Store], policy: Policy, findings: Iterable[Finding] | None = None) -> list[Waiver]:
    """Every intact waiver, whether or not it counts; with `findings`, only the records that name one are verified.

    An unreadable one waives nothing; `casan verify` says why.
    """
    indexes = [_by_target(store.repo, store.tips) for store in stores]
    wanted = chain(*indexes) if findings is None else map(Target.of, findings)
    waivers: list[Waiver] = []
    for path, bundle in dict.fromkeys(file for one in wanted for index in indexes for file in index.get(one, ())):
        with suppress(TamperedError):
            waivers += _waivers_in(check_file(path, bundle, policy))
    return sorted(waivers, key=lambda waiver: waiver.expires)


@lru_cache(maxsize=4)
def _by_target(repo: Repo, tips: Tips) -> dict[Target, list[tuple[str, bytes]]]:
    """The path and bundle of each, unverified. Every commit of a range that has a finding asks again."""
    store, index = Store(repo, tips), dict[Target, list[tuple[str, bytes]]]()
    for path, blob in store.paths(WAIVER).items():
        with suppress(TamperedError, NewerFormatError):
            record = parse_record(store.blob(blob))
            for target in _targets(record.statement) if record.statement.kind == WAIVER else ():
                index.setdefault(target, []).append((path, record.bundle))
    return index


def apply_waivers(verdict: Verdict, waivers: Iterable[Waiver]) -> Verdict:
    by_target = {waiver.target: waiver for waiver in sorted(waivers, key=lambda waiver: waiver.counts)}
    matched = {finding: waiver for finding in verdict.findings if (waiver := by_target.get(Target.of(finding)))}
    waived = [Waived(finding, w.approver, w.reason, w.expires, w.record) for finding, w in matched.items() if w.counts]
    notes = [
        f"The waiver for {f.fingerprint[:8]} does not count: {_why_not(w)}." for f, w in matched.items() if not w.counts
    ]
    standing = verdict.keeping(lambda finding: finding not in matched or not matched[finding].counts)
    return standing._replace(waived=[*verdict.waived, *waived], notes=list(dict.fromkeys([*verdict.notes, *notes])))


def _why_not(waiver: Waiver) -> str:
    if not waiver.distrust:
        return f"it expired on {waiver.expires[:10]}"
    return f"in the policy that judges this change, its signer {waiver.approver} is {waiver.distrust}"


def _expiry(statement: Statement) -> str:
    """The limit holds however a waiver was made, or a retired approver could backdate one that never ends."""
    from datetime import datetime

    try:
        latest = iso(datetime.fromisoformat(statement.created).timestamp() + MAX_DAYS * DAY)
    except (ValueError, OverflowError) as error:
        raise TamperedError("it does not say when it was made") from error
    return min(str(statement.predicate["expires"]), latest)


def _waivers_in(found: Checked) -> list[Waiver]:
    predicate = found.record.statement.predicate
    terms = (found.signer, predicate["reason"], _expiry(found.record.statement), found.record.id, found.distrust)
    return [Waiver(target, *terms) for target in _targets(found.record.statement)]


def _targets(statement: Statement) -> list[Target]:
    listed = [entry for entry in statement.predicate["findings"] if isinstance(entry, dict)]
    return [Target(*(str(entry.get(field, "")) for field in Target._fields)) for entry in listed]
