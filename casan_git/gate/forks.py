"""Ask the forge which fork a pull request came from. Neither a push nor a merge queue's event says."""

import json
import os
from typing import Any

from casan_git.git.remotes import RemoteError

_TIMEOUT = 10


def fork_of(number: int) -> str:
    """Its URL. Empty outside CI, for a branch of the project itself, and for a fork that has been deleted."""
    from http.client import HTTPException

    try:
        if api := os.environ.get("GITHUB_API_URL"):
            return _on_github(api, number)
        return _on_gitlab(api, number) if (api := os.environ.get("CI_API_V4_URL")) else ""
    except (OSError, HTTPException, ValueError, LookupError, TypeError, AttributeError) as error:
        raise RemoteError(f"The forge did not say where request {number} came from: {error}") from error


def _on_github(api: str, number: int) -> str:
    """Gitea and Forgejo answer alike."""
    token = os.environ.get("GITEA_TOKEN") or os.environ.get("GITHUB_TOKEN")
    url = f"{api}/repos/{os.environ['GITHUB_REPOSITORY']}/pulls/{number}"
    request = _get(url, {"Authorization": f"Bearer {token}"} if token else {})
    ours, theirs = (str((request[side]["repo"] or {}).get("clone_url", "")) for side in ("base", "head"))
    return "" if theirs == ours else theirs


def _on_gitlab(api: str, number: int) -> str:
    """A job's token may read a merge request but not a project, so only a public fork is found."""
    url = f"{api}/projects/{os.environ['CI_PROJECT_ID']}/merge_requests/{number}"
    request = _get(url, {"JOB-TOKEN": os.environ["CI_JOB_TOKEN"]})
    if (source := request["source_project_id"]) in (None, request["target_project_id"]):
        return ""
    return str(_get(f"{api}/projects/{int(source)}", {})["http_url_to_repo"])


def _get(url: str, credentials: dict[str, str]) -> Any:
    from urllib.request import Request, urlopen

    request = Request(url)
    for name, value in credentials.items():
        request.add_unredirected_header(name, value)
    with urlopen(request, timeout=_TIMEOUT) as answer:
        return json.load(answer)
