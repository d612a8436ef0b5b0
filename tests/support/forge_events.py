"""The environment that a forge gives a CI job, cut down to the fields that casan and the templates read."""

import json


def pull_request(base, head, url="", fork=None, branch="main"):
    sides = {
        "base": {"ref": branch, "sha": base, "repo": {"clone_url": url}},
        "head": {"ref": "topic", "sha": head, "repo": {"clone_url": fork or url}},
    }
    return {"pull_request": {"number": 1, **sides}, "repository": {"default_branch": "main"}}


def push(before, after, ref="refs/heads/main"):
    return {"ref": ref, "before": before, "after": after, "repository": {"default_branch": "main"}}


def merge_group(base, head):
    group = {"base_ref": "refs/heads/main", "base_sha": base, "head_sha": head}
    return {"merge_group": group, "repository": {"default_branch": "main"}}


def actions_job(repo, event):
    """GitHub's and Gitea's variables for an event, which is saved beside the repository."""
    path = repo.path.parent / "event.json"
    path.write_text(json.dumps(event))
    return {"GITHUB_EVENT_PATH": str(path)}


def gitlab_job(**variables):
    named = {f"CI_{name.upper()}": value for name, value in variables.items()}
    return {"GITLAB_CI": "true", "CI_DEFAULT_BRANCH": "main", **named}
