"""Stand-ins for GitHub's and GitLab's APIs, written from their documentation. Both take the same calls from a test."""

import itertools
import json
import re
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

from tests.support.forge_events import actions_job, gitlab_job, pull_request, push

TOKEN = "made-up"
PAGE_SIZE = 2
"""Smaller than any forge's, so that every test with a few reviews also turns pages."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._reply(self.server.forge.answer(self.path, self.headers))

    def do_POST(self):
        if not re.search("/(comments|notes)", self.path):
            self.do_GET()
            return
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self._reply(self.server.forge.write_comment(self.command, self.path, self.headers, body.get("body")))

    do_PATCH = do_PUT = do_DELETE = do_POST  # noqa: N815

    def _reply(self, answer):
        if answer is None:
            return
        status, headers, body = answer
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


class StandIn:
    """`faults` are given first, one for each call: a status, headers and a body, or None to hang up.

    `answers` are given for every address that ends with their key.
    """

    def __init__(self):
        self.requests = {}
        self.faults = []
        self.calls = []
        self.comments = {}
        self.write_fault = None
        self._comment_ids = itertools.count(1)
        self.answers = {}
        self.readers = {"reader"}
        self.strangers = {"stranger"}
        self.bots = {"helper"}
        self._clock = datetime(2026, 1, 1, tzinfo=UTC)
        self._server = HTTPServer(("127.0.0.1", 0), _Handler)
        self._server.forge = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def open(self, head, number=1, branch="main"):
        unmerged = {"state": "opened", "merge_commit": None, "merged_at": None}
        self.requests[number] = SimpleNamespace(branch=branch, versions=[], reviews=[], retargetings=[], **unmerged)
        self.move(head, number)

    def close(self, number=1):
        request = self.requests[number]
        request.state = "closed"
        request.merge_commit = request.merged_at = None

    def merge(self, commit, number=1, time=None):
        """GitLab names no commit for a fast-forward."""
        request = self.requests[number]
        request.state = "merged"
        request.merge_commit = commit
        request.merged_at = time or self._tick()

    def move(self, head, number=1):
        self.requests[number].head = head
        self.requests[number].versions.append((self._tick(), head))

    def retarget(self, branch, number=1):
        request = self.requests[number]
        request.branch = branch
        request.retargetings.append(self._tick())
        self.move(request.head, number)

    def review(self, login, state="APPROVED", number=1):
        request = self.requests[number]
        request.reviews.append(SimpleNamespace(login=login, state=state, commit=request.head, time=self._tick()))

    def dismiss(self, login, number=1):
        last = [review for review in self.requests[number].reviews if review.login == login][-1]
        last.state = "DISMISSED"

    def comment(self, login, body):
        self.comments[next(self._comment_ids)] = SimpleNamespace(login=login, body=body)

    def write_comment(self, method, path, headers, body):
        self.calls.append(f"{method} {path}")
        if self.write_fault:
            return self.write_fault
        if not self.admits(path, headers):
            return 401, {}, {"message": "Bad credentials"}
        if method == "POST" and re.fullmatch(self.new_comment_path, path):
            self.comment(self.own_login, body)
            return 201, {}, {}
        named = re.fullmatch(self.comment_path, path)
        if named and method == "DELETE":
            del self.comments[int(named[1])]
            return 204, {}, b""
        if named and method == self.edit_method:
            self.comments[int(named[1])].body = body
            return 200, {}, {}
        return 404, {}, {"message": "Not Found"}

    def answer(self, url, headers):
        self.calls.append(url)
        if self.faults:
            return self.faults.pop(0)
        address = urlsplit(url)
        for ending, answer in self.answers.items():
            if address.path.endswith(ending):
                return answer
        if not self.admits(address.path, headers):
            return 401, {}, {"message": "Bad credentials"}
        document = self.document(address.path)
        if document is None:
            return 404, {}, {"message": "Not Found"}
        if not isinstance(document, list):
            return 200, {}, document
        page = int(parse_qs(address.query).get("page", ["1"])[0])
        more = self.next_page(address.path, page + 1) if len(document) > page * PAGE_SIZE else {}
        return 200, more, document[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]

    def _tick(self):
        self._clock += timedelta(minutes=1)
        return self._clock.strftime("%Y-%m-%dT%H:%M:%SZ")


class GitHub(StandIn):
    workflow_runs = ()
    own_login = "github-actions[bot]"
    new_comment_path = r"/repos/team/project/issues/\d+/comments"
    comment_path = r"/repos/team/project/issues/comments/(\d+)"
    edit_method = "PATCH"

    def __init__(self):
        super().__init__()
        self.answers["/user"] = 403, {}, {"message": "Resource not accessible by integration"}

    def request_job(self, clone, base, head, number=1):
        event = pull_request(base, head)
        event["pull_request"]["number"] = number
        return self._job(clone, event)

    def push_job(self, clone, before):
        return self._job(clone, push(before, clone.head))

    def _job(self, clone, event):
        api = {"GITHUB_API_URL": self.url, "GITHUB_REPOSITORY": "team/project", "GITHUB_TOKEN": TOKEN}
        return api | actions_job(clone, event)

    def admits(self, _, headers):
        return headers.get("Authorization") == f"Bearer {TOKEN}"

    def next_page(self, path, page):
        return {"Link": f'<{self.url}{path}?page={page}>; rel="next"'}

    def document(self, path):
        match path.removeprefix("/repos/team/project/").split("/"):
            case ["pulls", number]:
                return self._request(self.requests[int(number)])
            case ["pulls", number, "reviews"]:
                return [self._review(review) for review in self.requests[int(number)].reviews]
            case ["issues", number, "timeline"]:
                changes = self.requests[int(number)].retargetings
                return [{"event": "committed"}] * 3 + [
                    {"event": "base_ref_changed", "created_at": at} for at in changes
                ]
            case ["issues", _, "comments"]:
                comments = self.comments.items()
                return [{"id": key, "user": self._user(said.login), "body": said.body} for key, said in comments]
            case ["actions", "runs", *_]:
                return {"workflow_runs": self.workflow_runs}
            case ["collaborators", login, "permission"] if login not in self.strangers:
                return {"permission": "read" if login in self.readers else "write"}
        return None

    def _request(self, request):
        return {
            "user": self._user("author"),
            "head": {"sha": request.head},
            "base": {"ref": request.branch},
            "state": "open" if request.state == "opened" else "closed",
            "merged_at": request.merged_at,
            # Until it is merged, this is the forge's own trial merge.
            "merge_commit_sha": request.merge_commit or "f" * 40,
        }

    def _review(self, review):
        fields = {"state": review.state, "commit_id": review.commit, "submitted_at": review.time}
        return {"user": self._user(review.login), **fields}

    def _user(self, login):
        return login and {"login": login, "id": 7, "type": "Bot" if login in self.bots else "User"}


class GitLab(StandIn):
    gives_approval_times = True
    own_login = "project_5_bot"
    new_comment_path = r"/projects/5/merge_requests/\d+/notes"
    comment_path = new_comment_path + r"/(\d+)"
    edit_method = "PUT"

    def __init__(self):
        super().__init__()
        self._logins = []

    def request_job(self, _, base, head, number=1):
        request = {"merge_request_iid": str(number), "merge_request_target_branch_name": "main"}
        return self._job(commit_sha=head, merge_request_target_branch_sha=base, **request)

    def push_job(self, clone, before):
        return self._job(commit_sha=clone.head, commit_branch="main", commit_before_sha=before)

    def _job(self, **variables):
        return gitlab_job(api_v4_url=self.url, project_id="5", job_token="job", **variables) | {"GITLAB_TOKEN": TOKEN}

    def admits(self, path, headers):
        if headers.get("JOB-TOKEN") == "job":
            return re.fullmatch(r"/projects/5/merge_requests/\d+(/notes)?", path)
        return headers.get("PRIVATE-TOKEN") == TOKEN

    def next_page(self, _, page):
        return {"X-Next-Page": str(page)}

    def document(self, path):
        match path.removeprefix("/projects/5").split("/")[1:]:
            case ["user"]:
                return self._user(self.own_login)
            case ["merge_requests", number, *part]:
                return self._of_request(self.requests[int(number)], part)
            case ["members", "all", user_id] if self._logins[int(user_id)] not in self.strangers:
                return {"access_level": 20 if self._logins[int(user_id)] in self.readers else 30}
            case ["users", user_id]:
                return {"bot": self._logins[int(user_id)] in self.bots}
        return None

    def _of_request(self, request, part):
        if part == ["versions"]:
            return [{"created_at": time, "head_commit_sha": head} for time, head in reversed(request.versions)]
        if part == ["notes"]:
            notes = [self._note(review) for review in request.reviews]
            for key, said in self.comments.items():
                notes.append({"id": key, "author": self._user(said.login), "body": said.body, "system": False})
            return notes[::-1]
        if part == ["approvals"]:
            last_words = {review.login: review for review in request.reviews if review.state != "COMMENTED"}
            return {"approved_by": [self._approval(word) for word in last_words.values() if word.state == "APPROVED"]}
        return {
            "author": self._user("author"),
            "sha": request.head,
            "target_branch": request.branch,
            "source_project_id": 5,
            "target_project_id": 5,
            "state": request.state,
            "merged_at": request.merged_at,
            "merge_commit_sha": request.merge_commit,
            "squash_commit_sha": None,
        }

    def _approval(self, review):
        time = {"approved_at": review.time} if self.gives_approval_times else {}
        return {"user": self._user(review.login), **time}

    def _note(self, review):
        """A comment may say the same as the server's own note."""
        fields = {"body": "approved this merge request", "system": review.state != "COMMENTED"}
        return {"author": self._user(review.login), "created_at": review.time, **fields}

    def _user(self, login):
        if login not in self._logins:
            self._logins.append(login)
        return {"id": self._logins.index(login), "username": login}
