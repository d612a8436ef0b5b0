"""Read the lab's records from the evidence ref."""

from collections.abc import Sequence
from typing import NamedTuple

from casan_git.evidence.bundles import parse_record
from casan_git.evidence.store import Store
from casan_git.evidence.trust import Checked, check_file
from casan_git.git.repo import Repo
from casan_git.model.errors import TamperedError
from casan_git.policy.policy import Policy


class Ledger(NamedTuple):
    records: Sequence[Checked]
    """Oldest first."""
    problems: Sequence[str]
    """Signs of tampering."""

    def about(self, digest: str) -> list[Checked]:
        """The trusted records whose subject is this plan or artifact."""
        return [found for found in self.records if found.record.statement.subject == digest and not found.distrust]

    def require_intact(self) -> None:
        if self.problems:
            raise TamperedError("\n".join(self.problems), "`casan verify --repair` restores what this clone can.")


def read_ledger(repo: Repo, kind: str, policy: Policy, id_start: str = "", session: str = "") -> Ledger:
    """Given the start of an id, or a session, only those records are verified and listed."""
    store, records, problems = Store(repo), [], []
    for path, blob in store.paths(kind).items():
        if not path.rpartition("/")[2].startswith(id_start):
            continue
        try:
            bundle = store.blob(blob)
            if not session or parse_record(bundle).statement.predicate.get("session") == session:
                records.append(check_file(path, bundle, policy))
        except TamperedError as error:
            problems.append(f"{path}: {error.cause}")
    return Ledger(sorted(records, key=lambda found: found.record.statement.created), problems)


def signer_of(found: Checked) -> str:
    """With why it does not count, if it does not."""
    return f"{found.signer} ({found.distrust})" if found.distrust else found.signer
