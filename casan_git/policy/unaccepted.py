"""The policy for a clone that its user has not set up. Anyone may have written it, so it can only add rules."""

import json
from contextlib import suppress

from casan_git.git.repo import Repo
from casan_git.model.errors import PolicyError
from casan_git.policy import files
from casan_git.policy.files import GUARD, RULES, PolicyFiles
from casan_git.policy.policy import Policy


def unaccepted_policy(repo: Repo) -> Policy:
    """The defaults, with the project's own rules for the guard and for the audit. Either set is taken whole or not."""
    policy = Policy({})
    head = repo.resolve("HEAD")
    if not head:
        return policy
    try:
        project_files = files.from_commit(repo, head)
    except PolicyError:
        return policy
    for pick in (_guard_rules, _audit_rules):
        with suppress(PolicyError):
            policy = _with_stricter(policy, pick(project_files))
    return policy


def _with_stricter(policy: Policy, added: PolicyFiles) -> Policy:
    if not added:
        return policy
    from casan_git.policy.compare import loosenings

    candidate = Policy({**policy.files, **added})
    if any(loosenings(policy, candidate)):
        return policy
    return candidate


def _guard_rules(project_files: PolicyFiles) -> PolicyFiles:
    """The guard's file without its allowances."""
    if GUARD not in project_files:
        return {}
    rules = Policy({GUARD: project_files[GUARD]}).document(GUARD).table("rules", "allow")["rules"]
    if not rules.present:
        return {}
    return {GUARD: json.dumps({"rules": rules.value}, ensure_ascii=False, default=str).encode()}


def _audit_rules(project_files: PolicyFiles) -> PolicyFiles:
    return {name: content for name, content in project_files.items() if name.startswith(RULES + "/")}
