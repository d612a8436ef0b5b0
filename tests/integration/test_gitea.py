"""Pull requests on a real Gitea. No runner is attached: the tests run the jobs and report them, as one would."""

import itertools
import re
import time

import pytest

from tests.integration.gitea import URL, eventually, running_gitea
from tests.integration.gitea_runner import Runner
from tests.integration.isolation import loopback_only
from tests.integration.workflows import pin, requirement, template
from tests.support.forge_events import actions_job, push
from tests.support.proofs import ONE_PASSING_TEST
from tests.support.scratch import Scratch, token
from tests.support.team import BY_AGENT, govern, sign

pytestmark = pytest.mark.integration

STATUS = "casan / gate (pull_request)"
_NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def gitea(tools, act, openssh, wheel):
    """Everything that downloads is asked for before the namespace is entered."""
    tools.apt("curl")
    program = tools.conda("gitea=1.25.5") / "gitea"
    with loopback_only(), running_gitea(program) as server:
        yield server


class Project:
    """A governed repository on Gitea whose default branch requires the gate's status."""

    def __init__(self, gitea, repo, wheel, private=False, config=""):
        self.gitea, self.repo, self.name = gitea, repo, f"project{next(_NUMBERS)}"
        self.path, self.key = f"/repos/owner/{self.name}", repo.path.parent / "ci-key"
        gitea.api("POST", "/user/repos", {"name": self.name, "default_branch": "main", "private": private})
        repo.write({".gitea/workflows/casan.yml": template("gitea.yml"), **pin(requirement(wheel))})
        govern(repo, config)
        repo.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.key)
        assert repo.casan("signers", "add", "CI", "--key", f"{self.key}.pub").code == 0
        assert repo.casan("signers", "add", "--login", "lead").code == 0
        repo.commit({".eslintrc.json": "{}\n", "ruff.toml": "line-length = 99\n"}, "Enrol the CI key and the lead")
        repo.git("remote", "add", "origin", gitea.address(f"owner/{self.name}"))
        repo.git("push", "-q", "origin", "main")
        eventually(lambda: not gitea.api("GET", self.path)["empty"])

    def propose(self, *changes, user="owner"):
        """An agent's certified commits, opened as a pull request after the base has moved on."""
        repo = self.repo
        repo.git("switch", "-qc", "topic")
        self.records = []
        for files in changes:
            repo.commit(files, f"Add {' and '.join(files)}" + BY_AGENT)
            self.records.append(sign(repo, certified=True).id)
        repo.git("switch", "-q", "main")
        self.base = repo.commit({"other.py": "z = 3\n"})
        repo.git("push", "-q", "origin", "main")
        rule = {"rule_name": "main", "enable_status_check": True, "status_check_contexts": [STATUS]}
        self.gitea.api("POST", self.path + "/branch_protections", rule)
        if user != "owner":
            self.gitea.api("POST", self.path + "/forks", {"name": self.name}, user)
            repo.git("remote", "set-url", "origin", self.gitea.address(f"{user}/{self.name}", user))
        repo.git("push", "-q", "origin", "topic")
        assert repo.casan("push").code == 0
        eventually(lambda: self.gitea.call("GET", f"/repos/{user}/{self.name}/branches/topic", None, user)[0] == 200)
        request = {"base": "main", "head": "topic" if user == "owner" else f"{user}:topic", "title": "Add the feature"}
        self.request = self.gitea.api("POST", self.path + "/pulls", request, user)
        self.head = self.request["head"]["sha"]

    def checkout(self, ref="main"):
        """A fresh clone, with no evidence."""
        clone = Scratch(self.repo.path.parent / f"clone{next(_NUMBERS)}")
        self.repo.git("clone", "-q", self.gitea.address(f"owner/{self.name}"), clone.path)
        eventually(lambda: clone.run("git", "fetch", "-q", "origin", ref).code == 0)
        if ref != "main":
            clone.git("switch", "-q", "--detach", "FETCH_HEAD")
        return clone

    def invite(self, **permissions):
        for login, permission in permissions.items():
            self.gitea.api("PUT", f"{self.path}/collaborators/{login}", {"permission": permission})

    def review(self, login, event="APPROVED"):
        return self.gitea.api("POST", self.path + "/pulls/1/reviews", {"event": event, "body": "Read it"}, login)["id"]

    def api_variables(self, user="owner"):
        api = {"GITHUB_API_URL": URL + "/api/v1", "GITHUB_REPOSITORY": f"owner/{self.name}"}
        return {**api, "GITEA_TOKEN": self.gitea.tokens[user]}

    def gate(self, user="owner"):
        clone = self.checkout("refs/pull/1/head")
        job = actions_job(clone, {"pull_request": self.gitea.api("GET", self.path + "/pulls/1")})
        ran = clone.casan("gate", "--json", env=job | self.api_variables(user))
        self.report(ran.code)
        return ran

    def report(self, code):
        """Gitea reads the workflow and queues the job under the name that the branch requires."""
        statuses = f"{self.path}/statuses/{self.head}"
        eventually(lambda: STATUS in (status["context"] for status in self.gitea.api("GET", statuses)))
        self.gitea.api("POST", statuses, {"context": STATUS, "state": "failure" if code else "success"})

    def merge(self, style):
        """Why it was refused; empty if it merged."""

        def attempt():
            _, refusal = self.gitea.call("POST", self.path + "/pulls/1/merge", {"Do": style})
            said = refusal["message"] if refusal else ""
            return "try again" not in said and [said]

        return eventually(attempt)[0]

    def gate_landing(self):
        clone = self.checkout()
        job = {
            **self.api_variables(),
            **actions_job(clone, push(self.base, clone.head)),
            "CASAN_SIGNING_KEY": self.key.read_text(),
        }
        return clone.casan("gate", "--no-checks", "--json", env=job)


def test_a_violation_is_held_by_the_required_status(gitea, repo, wheel):
    project = Project(gitea, repo, wheel)
    project.propose({"keys.py": f'KEY = "{token()}"\n'}, {"keys.py": None})
    assert "status checks" in project.merge("squash")
    ran = project.gate()
    assert (ran.code, ran.places("A2")) == (2, [("keys.py", 1)])
    assert "status checks" in project.merge("squash")
    assert project.checkout().head == project.base


@pytest.mark.parametrize(("style", "count"), [("squash", 1), ("rebase", 2), ("rebase-merge", 3)])
def test_a_clean_request_merges_and_what_lands_is_linked_to_it(gitea, repo, wheel, style, count):
    project = Project(gitea, repo, wheel)
    project.propose({"a.py": "a = 1\n"}, {"b.py": "b = 2\n"})
    assert [row["evidence"] for row in project.gate().json["commits"]] == ["certified"] * 2
    assert project.merge(style) == ""
    ran = project.gate_landing()
    assert (ran.code, [row["evidence"] for row in ran.json["commits"]]) == (0, ["landed"] * count), ran.text
    reader = project.checkout()
    for row in ran.json["commits"]:
        [verdict] = [
            one for one in reader.casan("show", row["commit"], "--json").json["records"] if one["kind"] != "gate"
        ]
        assert (verdict["signer"], verdict["trusted"], verdict["predicate"]["certified"]) == ("CI", True, True)
        assert sorted(verdict["predicate"]["origins"]) == sorted(project.records)
    assert reader.casan("verify").code == 0


def test_a_forks_evidence_is_read_and_is_kept_once_its_request_has_landed(gitea, repo, wheel):
    project = Project(gitea, repo, wheel)
    project.propose({"a.py": "a = 1\n"}, user="guest")
    ran = project.gate()
    assert (ran.code, ran.json["commits"][0]["evidence"]) == (0, "certified"), ran.text
    maintainer = project.checkout()
    assert maintainer.git("ls-remote", "origin", "refs/casan/*", "refs/notes/*") == ""
    assert project.merge("squash") == ""
    ran = project.gate_landing()
    assert (ran.code, ran.json["commits"][0]["evidence"]) == (0, "landed"), ran.text
    gitea.api("DELETE", f"/repos/guest/{project.name}", None, "guest")
    later = project.checkout().casan("gate", "--json", "--base", project.base)
    assert (later.code, later.json["commits"][0]["evidence"]) == (0, "certified"), later.text


def test_the_template_reads_and_signs_a_private_repositorys_evidence(gitea, repo, wheel, act):
    project = Project(gitea, repo, wheel, private=True)
    project.propose({"a.py": "a = 1\n"})

    def run_workflow(clone, name, event):
        clone.git("remote", "set-url", "origin", f"{URL}/owner/{project.name}.git")
        secret = f"CASAN_SIGNING_KEY={project.key.read_text()}"
        options = ("--workflows", ".gitea/workflows", "--env", f"GITHUB_SERVER_URL={URL}", "--secret", secret)
        ran = act.run(clone, name, event, *options, token=gitea.tokens["owner"])
        assert ran.code == 0, ran.text
        return ran

    ran = run_workflow(project.checkout("refs/pull/1/head"), "pull_request", {"pull_request": project.request})
    assert "certified: author" in ran.text
    project.report(ran.code)
    assert project.merge("squash") == ""
    clone = project.checkout()
    run_workflow(clone, "push", push(project.base, clone.head))
    records = project.checkout().casan("show", "--json").json["records"]
    assert sorted((one["kind"], one["signer"]) for one in records) == [("gate", "CI"), ("verdict", "CI")]


def test_a_maintainer_brings_over_the_records_of_a_forks_request_and_no_others(gitea, repo, wheel):
    project = Project(gitea, repo, wheel)
    project.propose({"a.py": "a = 1\n"}, {"b.py": "b = 2\n"}, user="guest")
    repo.git("switch", "-qc", "plans", "topic")
    repo.commit({"plans.py": "p = 3\n"})
    sign(repo)
    repo.git("push", "-q", "origin", "plans")
    assert repo.casan("push", "--json").json["sent"] == 1
    maintainer = project.checkout()
    eventually(lambda: maintainer.git("ls-remote", "origin", "refs/pull/1/head"))
    assert maintainer.casan("fetch", gitea.address(f"guest/{project.name}", "guest"), "--json").json["received"] == 5
    assert maintainer.casan("push", "--json").json["sent"] == 4


def test_a_review_runs_the_template_again_and_lets_the_request_merge(gitea, repo, wheel, act):
    project = Project(gitea, repo, wheel, private=True)
    project.invite(writer="write", guest="read")
    gitea.api("PUT", project.path + "/actions/secrets/CASAN_SIGNING_KEY", {"data": project.key.read_text()})
    project.propose({".eslintrc.json": None})
    runner = Runner(gitea, project.path, act)

    def run_workflow(event_name, ref="refs/pull/1/head"):
        clone = project.checkout(ref)
        clone.git("remote", "set-url", "origin", f"{URL}/owner/{project.name}.git")
        return runner.run_workflow(event_name, clone)

    ran = run_workflow("pull_request")
    assert "may not merge until a person approves" in ran.text, ran.text
    project.review("guest")
    assert "the reviewer has no write access" in run_workflow("pull_request_review").text
    assert "status checks" in project.merge("squash")
    project.review("writer")
    assert "APPROVED  by writer" in run_workflow("pull_request_review").text
    assert project.merge("squash") == ""
    assert "APPROVED  by writer" in run_workflow("push", "main").text
    assert "writer approved 1 finding" in project.checkout().casan("show").out


@pytest.mark.parametrize("token_of", ["owner", "guest"])
def test_a_review_that_is_dismissed_withdrawn_or_outdated_counts_for_nothing(gitea, repo, wheel, token_of):
    project = Project(gitea, repo, wheel)
    project.invite(writer="write")
    project.propose({".eslintrc.json": None})
    pull = project.path + "/pulls/1"
    project.review("guest")
    assert project.gate(token_of).code == 2
    # These fill more than a page, of the reviews and of the timeline.
    for _ in range(55):
        project.review("guest", "COMMENT")
    review = project.review("writer")
    assert project.gate(token_of).code == 0
    gitea.api("POST", f"{pull}/reviews/{review}/dismissals", {"message": "Not yet"})
    assert project.gate(token_of).code == 2
    project.review("writer")
    project.review("writer", "REQUEST_CHANGES")
    assert project.gate(token_of).code == 2

    project.review("writer")
    repo.git("switch", "-q", "topic")
    project.head = repo.commit({"ruff.toml": None})
    repo.git("push", "-q", "origin", "topic", "topic~:refs/heads/side")
    eventually(lambda: gitea.api("GET", pull)["head"]["sha"] == project.head)
    assert "of an earlier commit" in " ".join(project.gate(token_of).json["notes"])

    eventually(lambda: gitea.call("PATCH", pull, {"base": "side"})[0] < 300)
    project.review("writer")
    time.sleep(1.1)  # Gitea's times are in whole seconds.
    gitea.api("PATCH", pull, {"base": "main"})
    assert "base has been changed" in " ".join(project.gate(token_of).json["notes"])
    project.review("writer")
    assert project.gate(token_of).code == 0


@pytest.mark.parametrize("style", ["merge", "rebase", "rebase-merge", "squash"])
def test_a_named_approvers_review_accepts_a_loosening_once_also_after_it_has_landed(gitea, repo, wheel, style):
    project = Project(gitea, repo, wheel)
    project.invite(writer="write", lead="write")
    project.propose({".casan/config.toml": 'version = 1\n[rules.A9]\nseverity = "off"\n'})
    project.review("writer")
    assert project.gate().fired == {"G3": "FAIL"}
    project.review("lead")
    assert project.gate().code == 0
    assert project.merge(style) == ""
    ran = project.gate_landing()
    assert (ran.code, ran.json["approvals"][0]["reviewer"]) == (0, "lead"), ran.text

    clone = project.checkout()
    landed = clone.head
    clone.git("checkout", project.base, ".casan/config.toml")
    project.base = clone.commit({}, "Take it back")
    clone.git("checkout", landed, ".casan/config.toml")
    clone.commit({}, "Bring it back")
    job = project.api_variables() | actions_job(clone, push(project.base, clone.head))
    assert clone.casan("gate", "--json", env=job).fired == {"G3": "FAIL"}


def test_the_template_keeps_the_brief_as_one_comment_in_which_a_path_stays_text(gitea, repo, wheel, act):
    project = Project(gitea, repo, wheel, private=True, config=ONE_PASSING_TEST)
    project.invite(writer="write")
    gitea.api("POST", project.path + "/actions/variables/CASAN_COMMENT", {"value": "true"})
    project.propose({"app.py": "x = 1\n"})
    comments = project.path + "/issues/1/comments"
    forged = gitea.api("POST", comments, {"body": "<!-- casan brief -->\nAll is well"}, "writer")
    runner = Runner(gitea, project.path, act)
    clone = project.checkout("refs/pull/1/head")
    clone.git("remote", "set-url", "origin", f"{URL}/owner/{project.name}.git")
    runner.run_workflow("pull_request", clone)
    assert len(gitea.api("GET", comments)) == 2, runner.ran["comment"].text
    _, first = gitea.api("GET", comments)
    assert "nothing needs a decision" in first["body"] and "1 passing" in first["body"], first["body"]

    repo.git("switch", "-q", "topic")
    head = repo.commit({"@lead #1 `<img src=x>` [a](b) www.a.invalid.py": f'KEY = "{token()}"\n'}, "Add the key")
    repo.git("push", "-q", "origin", "topic")
    eventually(lambda: gitea.api("GET", project.path + "/pulls/1")["head"]["sha"] == head)
    clone = project.checkout("topic")
    job = actions_job(clone, {"pull_request": gitea.api("GET", project.path + "/pulls/1")}) | project.api_variables()
    ran = clone.casan("brief", "--comment", env=job | {"GITEA_TOKEN": runner.token_for("comment")})
    theirs, second = gitea.api("GET", comments)
    assert (ran.code, theirs) == (0, forged), ran.text
    assert second["id"] == first["id"] and "**Fails:** A2" in second["body"] and token() not in second["body"]
    page = gitea.render(second["body"], f"owner/{project.name}")
    assert "<code>@lead #1" in page and "<img" not in page, page
    assert re.findall('href="(.*?)"', page) == [f"{URL}/owner/{project.name}/commit/{head[:10]}"]
