"""How many commits and lines each maker has in a range."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from casan_git.detect.patterns import Scanner
from casan_git.detect.redact import redact
from casan_git.model.makers import By, Maker
from casan_git.review.attribution import CommitAttribution
from casan_git.review.documents import Document

_ORDER: tuple[By, ...] = ("agent", "person", "unknown")


class Credit(NamedTuple):
    """A maker without its turn."""

    by: By
    client: str = ""
    model: str = ""
    named: str = ""
    """The agent or bot that a commit names, with no record to back it. `by` is then `unknown`."""


@dataclass(frozen=True)
class Share:
    credit: Credit
    commits: int
    lines: int
    """Added by the commits, whether or not a later commit has removed them."""


def count_shares(attributions: Iterable[CommitAttribution], scanner: Scanner) -> list[Share]:
    """Agents first, then people, then what is unknown. Within each, the largest first."""
    commits = Counter[Credit]()
    lines = Counter[Credit]()
    for attribution in attributions:
        commit_credit = credit_of_commit(attribution, scanner)
        commits[commit_credit] += 1
        for ranges in attribution.files.values():
            for line_range in ranges:
                if line_range.maker.by == "unknown":
                    credit = Credit("unknown", named=commit_credit.named)
                else:
                    credit = _credit(line_range.maker)
                lines[credit] += line_range.line_count
    shares = [Share(credit, commits[credit], lines[credit]) for credit in commits | lines]
    return sorted(shares, key=lambda share: (_ORDER.index(share.credit.by), -share.lines, share.credit))


def credit_of_commit(attribution: CommitAttribution, scanner: Scanner) -> Credit:
    maker = attribution.maker
    if maker.bot:
        return Credit("unknown", named=redact(maker.bot, scanner))
    if maker.by == "agent" and not _is_recorded(attribution):
        return Credit("unknown", named=maker.label)
    return _credit(maker)


def credit_document(credit: Credit) -> Document:
    return {
        "by": credit.by,
        "client": credit.client or None,
        "model": credit.model or None,
        "named": credit.named or None,
    }


def share_document(share: Share) -> Document:
    return {**credit_document(share.credit), "commits": share.commits, "lines": share.lines}


def _is_recorded(attribution: CommitAttribution) -> bool:
    if attribution.maker.turn:
        return True
    return any(lines.maker.by == "agent" for ranges in attribution.files.values() for lines in ranges)


def _credit(maker: Maker) -> Credit:
    return Credit(maker.by, maker.client, maker.model)
