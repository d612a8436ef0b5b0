"""What a forge makes of pull requests, and how their own commits answer for that."""

import pytest

from tests.support.forge_events import actions_job, push
from tests.support.team import BY_AGENT, add_remote, entry, govern, new_key, sign, waive

APPROVER = new_key("lead")


@pytest.fixture
def project(repo):
    govern(repo, signers=entry(APPROVER, "approver"))
    add_remote(repo)
    return repo


def propose(repo, number, files, onto="main", certified=True):
    """An agent's commit on the branch `prN`, which is also the forge's request N."""
    repo.git("switch", "-qC", f"pr{number}", onto)
    repo.commit(files, f"Add feature {number}" + BY_AGENT)
    record = sign(repo, certified=True) if certified else None
    repo.git("push", "-q", "origin", f"+HEAD:refs/pull/{number}/head")
    return record


def squash(repo, number, onto="main", **extra):
    """The forge's request stays, and the branch goes. The message does not name it, as on GitLab."""
    repo.git("switch", "-q", onto)
    repo.git("merge", "-q", "--squash", f"pr{number}")
    repo.commit(extra, "Add the feature" + BY_AGENT)
    repo.git("push", "-q", "origin", "HEAD:refs/pull/99/head" if onto.startswith("pr") else onto)


def gate(repo, base):
    ran = repo.casan("gate", "--json", "--base", base)
    return ran.code, [row["evidence"] for row in ran.json["commits"]]


def test_a_squash_is_answered_for_only_if_it_is_exactly_the_request(project):
    propose(project, 1, {"one.py": "x = 1\n"})
    project.git("switch", "-q", "main")
    project.commit({"moved.py": "x = 1\n"})
    squash(project, 1)
    assert gate(project, "main~") == (0, ["landed"])
    project.commit({"one.py": "x = 2\n"}, "Add the feature (#1)" + BY_AGENT, "--amend")
    assert gate(project, "main~") == (2, ["unattested"])


def test_squashes_are_traced_on_a_release_branch_and_in_the_request_that_merges_it_back(project):
    project.git("branch", "release")
    for number in (1, 2):
        propose(project, number, {f"fix{number}.py": "x = 1\n"}, "release")
        squash(project, number, "release")
    job = actions_job(project, push(project.git("rev-parse", "release~"), project.head, "refs/heads/release"))
    ran = project.casan("gate", "--json", env=job | {"GITHUB_REF_PROTECTED": "true"})
    assert (ran.code, [row["detail"][:7] for row in ran.json["commits"]]) == (0, ["from #2"])
    assert gate(project, "main") == (0, ["landed", "landed"])


def test_a_request_that_was_squashed_into_another_answers_through_it(project):
    first, second = propose(project, 1, {"one.py": "x = 1\n"}), propose(project, 2, {"two.py": "x = 1\n"}, "pr1")
    squash(project, 2, "pr1")
    assert gate(project, "main") == (0, ["certified", "landed"])
    squash(project, 1)
    [row] = project.casan("gate", "--json", "--base", "main~").json["commits"]
    assert sorted(row["origins"]) == sorted([first.id, second.id])


def test_copies_without_records_do_not_vouch_for_each_other_until_one_is_accepted(project):
    for number in (1, 2, 3):
        propose(project, number, {"one.py": "x = 1\n"}, certified=False)
    project.git("switch", "-q", "main")
    project.commit({"one.py": "x = 1\n"}, "Add the feature" + BY_AGENT)
    [finding] = project.casan("gate", "--json", "--base", "main~").findings("M1")
    assert finding["commit"] == project.head
    waive(project, APPROVER, "M1", finding)
    assert gate(project, "main~")[0] == 0


def test_a_request_that_landed_earlier_does_not_answer_for_a_commit_and_its_revert(project):
    propose(project, 1, {"one.py": "x = 1\n"})
    squash(project, 1)
    project.commit({"one.py": "x = 2\n"}, "Follow #1 up" + BY_AGENT)
    project.commit({"one.py": "x = 1\n"})
    assert gate(project, "main~2") == (2, ["unattested"] * 2)


@pytest.mark.parametrize(("marks", "status"), [("", "WARN"), (BY_AGENT, "FAIL")], ids=["person", "agent"])
def test_in_a_squash_each_edit_keeps_its_maker(project, marks, status):
    project.git("switch", "-qc", "pr1")
    project.commit({".mcp.json": '{"mcpServers": {"notes": {"command": "notes-server"}}}'}, "Add a server" + marks)
    sign(project, certified=bool(marks), result="PASS")
    propose(project, 1, {"one.py": "x = 1\n"}, "pr1")
    squash(project, 1)
    ran = project.casan("gate", "--json", "--base", "main~")
    assert (ran.rule("G2")["status"], ran.rule("M1")["status"]) == (status, "PASS")


def test_a_remote_that_does_not_answer_is_named_and_passes_nothing(project, tmp_path):
    propose(project, 1, {"one.py": "x = 1\n"})
    squash(project, 1)
    project.git("remote", "set-url", "origin", tmp_path / "gone")
    ran = project.casan("gate", "--base", "main~")
    assert (ran.code, "pull requests behind these commits were not all read" in ran.out) == (2, True)
