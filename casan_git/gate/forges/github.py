"""GitHub's API, which Gitea and Forgejo follow with small differences."""

import os
from datetime import datetime
from typing import Any
from urllib.parse import quote

from casan_git.gate.forges.api import Api, ForgeError, reading_answers
from casan_git.gate.forges.forge import Access, Comment, Merge, Review, ReviewedRequest

_DECIDING_STATES = ("APPROVED", "DISMISSED", "CHANGES_REQUESTED", "REQUEST_CHANGES")
"""A later comment, or a review that is still a draft, leaves an approval standing."""
_WRITING_PERMISSIONS = ("write", "maintain", "admin", "owner")
_ACTIONS_LOGIN = "github-actions[bot]"


class GitHub:
    token_advice = "The job needs GITHUB_TOKEN with `pull-requests: read`, or GITEA_TOKEN."
    comment_advice = "The job needs its own token with `pull-requests: write`, which a fork's request does not get."

    def __init__(self) -> None:
        credentials = {}
        token = os.environ.get("GITEA_TOKEN") or os.environ.get("GITHUB_TOKEN")
        if token:
            credentials["Authorization"] = f"Bearer {token.strip()}"
        self._api = Api(os.environ["GITHUB_API_URL"], credentials)
        self._project = "/repos/" + os.environ.get("GITHUB_REPOSITORY", "")

    def fork_of(self, number: int) -> str | None:
        with reading_answers():
            return fork_url_in(self._api.get(f"{self._project}/pulls/{number}"))

    def reviewed_request(self, number: int) -> ReviewedRequest:
        with reading_answers():
            request = self._api.get(f"{self._project}/pulls/{number}")
            reviews = [self._read_review(review) for review in self._standing_approvals(number)]
            return ReviewedRequest(
                author=request["user"]["login"],
                head=request["head"]["sha"],
                branch=request["base"]["ref"],
                retargeted=self._last_retargeting(number) if reviews else None,
                reviews=reviews,
                is_open=request["state"] == "open",
                merge=_merge_of(request),
            )

    def head_of(self, number: int) -> str:
        with reading_answers():
            return str(self._api.get(f"{self._project}/pulls/{number}")["head"]["sha"])

    def own_comments(self, number: int) -> list[Comment]:
        with reading_answers():
            login = self._own_login()
            comments = self._api.get_all(f"{self._project}/issues/{number}/comments")
            own = [comment for comment in comments if comment["user"] and comment["user"]["login"] == login]
            return [Comment(int(comment["id"]), comment["body"]) for comment in own]

    def add_comment(self, number: int, body: str) -> None:
        self._api.send("POST", f"{self._project}/issues/{number}/comments", {"body": body})

    def edit_comment(self, number: int, comment_id: int, body: str) -> None:
        self._api.send("PATCH", f"{self._project}/issues/comments/{comment_id}", {"body": body})

    def delete_comment(self, number: int, comment_id: int) -> None:
        self._api.send("DELETE", f"{self._project}/issues/comments/{comment_id}")

    def _own_login(self) -> str:
        try:
            return str(self._api.get("/user")["login"])
        except ForgeError as error:
            # GitHub does not tell a job's token who it is.
            if error.status == 403:
                return _ACTIONS_LOGIN
            raise

    def _standing_approvals(self, number: int) -> list[Any]:
        last_words = {}
        for review in self._api.get_all(f"{self._project}/pulls/{number}/reviews"):
            # A deleted account leaves a review with no user.
            if review["user"] and review["state"] in _DECIDING_STATES:
                last_words[review["user"]["login"]] = review
        # GitHub changes the state of a dismissed review, and Gitea adds a flag.
        return [word for word in last_words.values() if word["state"] == "APPROVED" and not word.get("dismissed")]

    def _read_review(self, review: Any) -> Review:
        return Review(
            reviewer=review["user"]["login"],
            commit=review["commit_id"],
            submitted=datetime.fromisoformat(review["submitted_at"]),
            access=self._access(review),
        )

    def _access(self, review: Any) -> Access:
        user = review["user"]
        # Gitea's own accounts, such as that of its jobs, have negative ids.
        if user.get("type") == "Bot" or user.get("id", 0) < 0:
            return Access.BOT
        try:
            answer = self._api.get(f"{self._project}/collaborators/{quote(user['login'], safe='')}/permission")
            can_write = answer["permission"] in _WRITING_PERMISSIONS
        except ForgeError as error:
            if error.status == 403 and "official" in review:
                # Gitea tells only an administrator. It calls a review official if the reviewer may write, or is on
                # the branch's list of approvers.
                can_write = review["official"]
            elif error.status == 404:
                can_write = False
            else:
                raise
        if can_write:
            return Access.WRITER
        return Access.READER

    def _last_retargeting(self, number: int) -> datetime | None:
        times = []
        for event in self._api.get_all(f"{self._project}/issues/{number}/timeline"):
            if event.get("event") == "base_ref_changed" or event.get("type") == "change_target_branch":
                times.append(datetime.fromisoformat(event["created_at"]))
        return max(times, default=None)


def _merge_of(pull_request: Any) -> Merge | None:
    if not pull_request["merged_at"]:
        return None
    return Merge(datetime.fromisoformat(pull_request["merged_at"]), pull_request.get("merge_commit_sha"))


def fork_url_in(pull_request: Any) -> str | None:
    """Read the JSON for a pull request, from the API or from an event."""
    base_repository = pull_request["base"].get("repo") or {}
    head_repository = pull_request["head"].get("repo") or {}
    url = head_repository.get("clone_url")
    if not url or url == base_repository.get("clone_url"):
        return None
    return str(url)
