"""The store, the exchange and the gate on repository formats that need a recent git."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.scratch import Scratch, token
from tests.support.team import add_remote, note, stored

pytestmark = [pytest.mark.integration, pytest.mark.usefixtures("loopback")]


@pytest.fixture(params=["sha1", "sha256"])
def project(request, reftable, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", request.param)
    repo = Scratch.create(tmp_path / "project")
    assert repo.git("rev-parse", "--show-ref-format", "--show-object-format").split() == ["reftable", request.param]
    assert repo.casan("init", "--non-interactive").code == 0
    assert repo.try_commit({}, "Adopt casan").code == 0
    return repo


def test_two_clones_exchange_evidence_and_a_third_gates_on_it(project, tmp_path):
    remote = add_remote(project)
    other = remote.clone(tmp_path / "other")
    assert other.casan("init", "--non-interactive").code == 0
    for name, clone in (("one", project), ("two", other)):
        assert clone.try_commit({f"{name}.py": "x = 1\n"}, f"Add the module {name}").code == 0
        clone.git("push", "-q", "origin", f"HEAD:refs/heads/{name}")
    other.commit({"keys.py": f'KEY = "{token()}"\n'})
    assert other.run("git", "push", "origin", "HEAD:refs/heads/two").code == 1
    other.git("push", "-q", "--no-verify", "origin", "HEAD:refs/heads/leak")

    fresh = remote.clone(tmp_path / "fresh")
    for name in ("one", "two"):
        ran = fresh.casan("gate", "--head", f"origin/{name}", "--json")
        assert (ran.code, [row["evidence"] for row in ran.json["commits"]]) == (0, ["attested"])
    assert fresh.casan("gate", "--head", "origin/leak", "--json").places("A2") == [("keys.py", 1)]
    assert (fresh.casan("fetch").code, fresh.casan("verify").code, len(stored(fresh))) == (0, 0, 3)
    for repo in (project, remote, fresh):
        repo.git("fsck", "--strict")


def test_writers_at_once_lose_nothing(project):
    commits = [project.commit({"app.py": f"x = {number}\n"}) for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda commit: project.run("casan", "attest", commit), commits))
    assert [ran.code for ran in runs] == [0] * 8
    project.git("gc", "-q")
    assert [len(note(project, commit)) for commit in commits] == [1] * 8
    assert (project.casan("verify").code, project.head) == (0, commits[-1])
