"""On a branch without casan the hooks go on judging, until the server's default branch has dropped it."""

import os

import pytest

from tests.support.adoption import adopt, call_hook, init
from tests.support.scratch import token
from tests.support.team import add_remote

TAMPERING = "casan uninstall"


@pytest.fixture
def remote(repo):
    repo.git("branch", "stable")
    repo.write({".casan/rules/p1.yaml": "id: P1\npaths: [frozen/]\n"})
    adopt(repo)
    remote = add_remote(repo)
    init(repo)
    return remote


def drop_casan(repo):
    repo.git("rm", "-qr", ".casan", ".claude", ".codex")
    repo.git("-c", "core.hooksPath=/dev/null", "commit", "-qm", "Drop casan")


def test_an_old_branch_is_judged_by_the_default_branchs_policy_wherever_its_refs_point(repo, remote):
    repo.git("switch", "-q", "stable")
    assert (call_hook(repo, shell="git switch main").code, call_hook(repo, shell=TAMPERING).code) == (0, 2)
    repo.stage({"frozen/a.py": "x = 1\n"})
    assert "P1" in repo.audit("--staged").fired
    repo.git("update-ref", "refs/remotes/origin/main", "stable")
    assert "P1" in repo.audit("--staged").fired


def test_only_the_server_can_say_that_casan_was_dropped(repo, remote, tmp_path, home):
    drop_casan(repo)
    decoy = tmp_path / "decoy.git"
    repo.git("clone", "-q", "--bare", ".", decoy)
    real_url = repo.git("remote", "get-url", "origin")
    repo.git("remote", "set-url", "origin", decoy)
    repo.git("fetch", "-q", "origin")
    for scope in ("--local", "--global"):
        repo.git("config", scope, f"url.{decoy}.insteadOf", real_url)
        (repo.path / ".git/casan/fallback/not-dropped").unlink(missing_ok=True)
        assert call_hook(repo, shell=TAMPERING).code == 2
    ran = repo.try_commit({"app.py": f'KEY = "{token()}"\n'})
    assert (ran.code, "has not confirmed" in ran.err) == (1, True)


def test_once_casan_is_dropped_the_hooks_step_aside_and_can_be_removed(repo, remote):
    drop_casan(repo)
    repo.git("push", "-q", "--no-verify", "origin", "main")
    assert call_hook(repo, shell=TAMPERING)[:2] == (0, "")
    remote.path.rename(remote.path.with_name("out-of-reach"))
    assert "casan uninstall" in call_hook(repo, event="UserPromptSubmit").out
    ran = repo.try_commit({"app.py": f'KEY = "{token()}"\n'})
    assert (ran.code, "casan uninstall" in ran.err) == (0, True)
    assert repo.run("python3", ".git/casan/fallback/casan-hook.py", "uninstall").code == 0
    assert repo.try_commit({"app.py": "x = 1\n"}).err == ""


def test_an_old_answer_does_not_outlast_a_second_adoption(repo, remote):
    drop_casan(repo)
    repo.git("push", "-q", "--no-verify", "origin", "main")
    assert call_hook(repo, shell=TAMPERING).code == 0
    remote.git("update-ref", "refs/heads/main", "main~")
    os.utime(repo.path / ".git/casan/fallback/dropped", (0, 0))
    assert call_hook(repo, shell=TAMPERING).code == 2
