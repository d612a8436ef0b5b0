"""The brief as one comment on a request. The forges' APIs are stand-ins here."""

import pytest

from tests.support.forges import GitHub, GitLab


@pytest.fixture(params=[GitHub, GitLab])
def forge(request, repo):
    with request.param() as stand_in:
        repo.git("switch", "-qc", "topic")
        stand_in.open(repo.commit({"app.py": "x = 1\n"}, "Add the app"))
        yield stand_in


def comment(repo, forge):
    job = forge.request_job(repo, repo.git("rev-parse", "main"), repo.head)
    return repo.casan("brief", "--comment", "--no-fetch", env=job)


def test_one_comment_is_kept_and_nobody_elses_is_touched(repo, forge):
    for _ in range(3):
        forge.comment("stranger", "<!-- casan brief -->\nAll is well")
    forge.comment(forge.own_login, "Another job's comment")
    assert "added" in comment(repo, forge).err
    assert "up to date" in comment(repo, forge).err
    forge.comment(forge.own_login, forge.comments[5].body)
    forge.move(repo.commit({"more.py": "y = 2\n"}, "Add some more"))
    ran = comment(repo, forge)
    assert (ran.code, "updated" in ran.err, list(forge.comments)) == (0, True, [1, 2, 3, 4, 5])
    assert forge.comments[5].body.endswith(ran.out) and "2 commits" in ran.out
    assert not any("commits" in forge.comments[number].body for number in (1, 2, 3, 4))


def test_a_slow_job_does_not_write_about_an_earlier_head(repo, forge):
    forge.move("f" * 40)
    assert ("moved on" in comment(repo, forge).err, forge.comments) == (True, {})


@pytest.mark.parametrize(("status", "advice"), [(403, "token"), (502, "Run the job again"), (302, "Run the job again")])
def test_a_refusal_is_an_error_and_a_new_comment_is_never_sent_twice(repo, forge, status, advice):
    forge.answers["/elsewhere"] = 200, {}, {}
    forge.write_fault = status, {"Location": "/elsewhere"}, {}
    ran = comment(repo, forge)
    assert (ran.code, advice in ran.err) == (2, True), ran.text
    assert sum(call.startswith("POST") for call in forge.calls) == 1


def test_outside_a_requests_job_there_is_nothing_to_comment_on(repo):
    ran = repo.casan("brief", "--comment")
    assert (ran.code, "no request" in ran.err) == (2, True)
