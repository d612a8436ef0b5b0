"""A real Gitea on loopback, with a few accounts."""

import contextlib
import json
import pwd
import secrets
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from tests.integration.isolation import serving

PORT = 3000
URL = f"http://127.0.0.1:{PORT}"

_SETTINGS = f"""RUN_USER = nobody
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {PORT}
ROOT_URL = {URL}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


class Gitea:
    def __init__(self, tokens):
        self.tokens = tokens

    def call(self, method, path, body=None, user="owner"):
        """The status and the document."""
        headers = {"Authorization": f"token {self.tokens[user]}", "Content-Type": "application/json"}
        request = Request(f"{URL}/api/v1{path}", body and json.dumps(body).encode(), headers, method=method)
        try:
            reply = urlopen(request, timeout=120)
        except HTTPError as error:
            reply = error
        with reply:
            return reply.status, json.loads(reply.read() or "null")

    def api(self, method, path, body=None, user="owner"):
        status, document = self.call(method, path, body, user)
        assert status < 300, document
        return document

    def render(self, markdown, project):
        """The HTML that Gitea makes of a comment."""
        headers = {"Authorization": f"token {self.tokens['owner']}", "Content-Type": "application/json"}
        body = json.dumps({"Text": markdown, "Mode": "comment"}).encode()
        with urlopen(Request(f"{URL}/api/v1/repos/{project}/markup", body, headers), timeout=120) as reply:
            return reply.read().decode()

    def address(self, project, user="owner"):
        return f"http://{user}:{self.tokens[user]}@127.0.0.1:{PORT}/{project}.git"


def eventually(get, seconds=60):
    """Gitea digests a push in the background."""
    deadline = time.monotonic() + seconds
    while not (found := get()):
        assert time.monotonic() < deadline, "Gitea did not get there in time."
        time.sleep(0.2)
    return found


@contextlib.contextmanager
def running_gitea(program):
    """It refuses to run as root, and another user may not be able to read the checkout, so it runs from a copy."""
    user = pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory(prefix="gitea-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / "app.ini").write_text(_SETTINGS)
        for path in (folder, folder / "app.ini"):
            shutil.chown(path, user.pw_uid, user.pw_gid)
        command = [shutil.copy(program, folder), "--config", folder / "app.ini", "--work-path", folder]
        env = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": name, "USER": "nobody"}
        options = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": [], "cwd": folder, "env": env}

        def run(*words):
            done = subprocess.run([*command, *words], capture_output=True, text=True, **options)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        def account(login):
            details = ("--username", login, "--email", f"{login}@example.invalid", "--password", secrets.token_hex())
            said = run("admin", "user", "create", *details, "--must-change-password=false", "--access-token")
            return next(line for line in said.splitlines() if "token" in line).split()[-1]

        run("migrate")
        tokens = {login: account(login) for login in ("owner", "guest", "writer", "lead")}
        with serving([*command, "web"], PORT, folder / "log", **options):
            yield Gitea(tokens)
