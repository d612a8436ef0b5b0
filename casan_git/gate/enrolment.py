"""The one commit that no trusted key can sign: that with which a person enrols their key, or replaces it."""

from casan_git.evidence.lookup import Evidence
from casan_git.evidence.records import VERDICT
from casan_git.git.repo import Repo
from casan_git.git.trees import differences
from casan_git.model.change import Commit
from casan_git.model.errors import PolicyError
from casan_git.model.places import POLICY_FOLDER
from casan_git.policy.files import SIGNERS
from casan_git.policy.policy import Policy
from casan_git.policy.signers import SIGNER, Signer


def enrols_its_signer(repo: Repo, commit: Commit, evidence: Evidence, policy: Policy) -> bool:
    """Whether it adds the key that signed it, and at most retires others of the same name. G3 still judges that."""
    signed = {one.identity for one in evidence.records if one.record.statement.kind == VERDICT}
    strangers = signed - {signer.identity for signer in policy.signers}
    changed = list(differences(repo, commit.parents[0], commit.id)) if strangers and len(commit.parents) == 1 else []
    if [difference.path for difference in changed] != [f"{POLICY_FOLDER}/{SIGNERS}"]:
        return False
    try:
        before, after = (_signers(repo, blob) for blob in (changed[0].old, changed[0].new))
    except PolicyError:
        return False
    new = next((signer for signer in after - before if signer.identity in strangers), None)
    if new is None or new != Signer(new.name, SIGNER, new.identity):
        return False
    retired = {signer for signer in after - before if signer.retired and signer[:2] == (new.name, SIGNER)}
    return after - before == {new, *retired} and before - after == {signer._replace(retired="") for signer in retired}


def _signers(repo: Repo, blob: str | None) -> set[Signer]:
    return set(Policy({SIGNERS: repo.objects.content(blob)}).signers) if blob else set()
