"""GitLab's API. An approval there names no commit, so its time says which version of the request it is of."""

import os
from datetime import datetime
from typing import Any

from casan_git.gate.forges.api import Api, ForgeError, reading_answers
from casan_git.gate.forges.forge import Access, Comment, Merge, Review, ReviewedRequest

_DEVELOPER = 30
"""The lowest access level that can push."""
_APPROVAL_NOTE = "approved this merge request"


class GitLab:
    token_advice = (
        "A job's own token cannot read approvals. Store a project access token with the role Reporter and the scope "
        "read_api as the variable GITLAB_TOKEN. For a fork's request, run the pipeline in the parent project."
    )
    comment_advice = (
        "Store a project access token with the role Reporter and the scope api as the variable GITLAB_TOKEN, with the "
        "environment casan-comment as its scope."
    )

    def __init__(self) -> None:
        self._url = os.environ["CI_API_V4_URL"]
        token = os.environ.get("GITLAB_TOKEN")
        if token:
            credentials = {"PRIVATE-TOKEN": token.strip()}
        else:
            credentials = {"JOB-TOKEN": os.environ.get("CI_JOB_TOKEN", "")}
        self._api = Api(self._url, credentials)
        # A fork's pipeline runs in the fork, and its request belongs to the project.
        project_id = os.environ.get("CI_MERGE_REQUEST_PROJECT_ID") or os.environ.get("CI_PROJECT_ID")
        self._project = f"/projects/{project_id}"

    def fork_of(self, number: int) -> str | None:
        """The project's tokens may not read another project, so only a public fork is found."""
        with reading_answers():
            request = self._api.get(f"{self._project}/merge_requests/{number}")
            source_id = request["source_project_id"]
            if source_id in (None, request["target_project_id"]):
                return None
            fork = Api(self._url, {}).get(f"/projects/{int(source_id)}")
            return str(fork["http_url_to_repo"])

    def reviewed_request(self, number: int) -> ReviewedRequest:
        path = f"{self._project}/merge_requests/{number}"
        with reading_answers():
            request = self._api.get(path)
            approvals = self._api.get(f"{path}/approvals")["approved_by"]
            heads_by_time = self._heads_by_time(path) if approvals else {}
            return ReviewedRequest(
                author=request["author"]["username"],
                head=request["sha"],
                branch=request["target_branch"],
                # A new target branch makes a new version, as a push does.
                retargeted=max(heads_by_time, default=None),
                reviews=[self._read_approval(path, approval, heads_by_time) for approval in approvals],
                # A request is locked while GitLab merges it.
                is_open=request["state"] in ("opened", "locked"),
                merge=_merge_of(request),
            )

    def head_of(self, number: int) -> str:
        with reading_answers():
            return str(self._api.get(f"{self._project}/merge_requests/{number}")["sha"])

    def own_comments(self, number: int) -> list[Comment]:
        with reading_answers():
            user_id = self._api.get("/user")["id"]
            notes = self._api.get_all(self._notes(number))
            own = [note for note in notes if not note["system"] and note["author"]["id"] == user_id]
            return sorted((Comment(int(note["id"]), note["body"]) for note in own), key=lambda comment: comment.id)

    def add_comment(self, number: int, body: str) -> None:
        self._api.send("POST", self._notes(number), {"body": body})

    def edit_comment(self, number: int, comment_id: int, body: str) -> None:
        self._api.send("PUT", f"{self._notes(number)}/{comment_id}", {"body": body})

    def delete_comment(self, number: int, comment_id: int) -> None:
        self._api.send("DELETE", f"{self._notes(number)}/{comment_id}")

    def _notes(self, number: int) -> str:
        return f"{self._project}/merge_requests/{number}/notes"

    def _heads_by_time(self, path: str) -> dict[datetime, str]:
        versions = self._api.get_all(f"{path}/versions")
        return {datetime.fromisoformat(version["created_at"]): version["head_commit_sha"] for version in versions}

    def _read_approval(self, path: str, approval: Any, heads_by_time: dict[datetime, str]) -> Review:
        submitted = self._time_of(path, approval)
        earlier = [created for created in heads_by_time if created <= submitted]
        return Review(
            reviewer=approval["user"]["username"],
            commit=heads_by_time[max(earlier)] if earlier else None,
            submitted=submitted,
            access=self._access(int(approval["user"]["id"])),
        )

    def _time_of(self, path: str, approval: Any) -> datetime:
        """Older servers give the time only in the note that they add to the request."""
        if approval.get("approved_at"):
            return datetime.fromisoformat(approval["approved_at"])
        times = []
        for note in self._api.get_all(f"{path}/notes"):
            if note["system"] and note["body"] == _APPROVAL_NOTE and note["author"]["id"] == approval["user"]["id"]:
                times.append(datetime.fromisoformat(note["created_at"]))
        if not times:
            raise ForgeError("it does not say when the request was approved")
        return max(times)

    def _access(self, user_id: int) -> Access:
        try:
            member = self._api.get(f"{self._project}/members/all/{user_id}")
        except ForgeError as error:
            if error.status == 404:
                return Access.READER
            raise
        if member["access_level"] < _DEVELOPER:
            return Access.READER
        if self._api.get(f"/users/{user_id}").get("bot"):
            return Access.BOT
        return Access.WRITER


def _merge_of(request: Any) -> Merge | None:
    if request["state"] != "merged":
        return None
    # A fast-forward makes neither of these commits.
    commit = request["merge_commit_sha"] or request.get("squash_commit_sha")
    return Merge(datetime.fromisoformat(request["merged_at"]), commit)
