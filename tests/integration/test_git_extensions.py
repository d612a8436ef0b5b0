"""Git LFS, and the hooks that a recent git takes from its config."""

import os

import pytest

from tests.support.adoption import adopt, check
from tests.support.scratch import token
from tests.support.team import add_remote, govern

pytestmark = [pytest.mark.integration, pytest.mark.usefixtures("loopback")]


@pytest.fixture(scope="session")
def lfs(tools):
    return tools.conda("git-lfs=3.7.1")


def configure_hook(repo, name, event, command):
    repo.git("config", f"hook.{name}.event", event)
    repo.git("config", f"hook.{name}.command", command)


def test_lfs_that_comes_after_casan_still_uploads_its_files(repo, lfs, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{lfs}")
    remote = add_remote(repo)
    repo.git("lfs", "install", "--skip-repo")
    adopt(repo)
    repo.git("lfs", "track", "*.bin")
    repo.commit({"model.bin": bytes(500)})
    repo.git("push", "origin", "main")
    assert [path.stat().st_size for path in remote.path.glob("lfs/objects/*/*/*")] == [500]


def test_a_stage_that_the_config_gives_to_casan_gets_no_second_hook_while_it_is_on(reftable, repo):
    configure_hook(repo, "Audit", "commit-msg", "casan hook commit-msg")
    adopt(repo)
    assert (check(repo, "hooks")["status"], (repo.path / ".git/hooks/commit-msg").exists()) == ("PASS", False)
    assert repo.try_commit({"app.py": f"{token()}\n"}).code == 1
    repo.git("config", "hook.Audit.enabled", "false")
    assert check(repo, "hooks")["status"] == "FAIL"


def test_a_stage_at_which_the_config_runs_pre_commit_is_not_called_missing(reftable, repo):
    repo.commit({".pre-commit-config.yaml": "repos: [{hooks: [{id: casan-attest}]}]\n"})
    assert "not installed" in repo.casan("hook", "post-commit", env={"PRE_COMMIT": "1"}).err
    configure_hook(repo, "framework", "post-commit", "pre-commit hook-impl --hook-type post-commit --")
    assert repo.casan("hook", "post-commit", env={"PRE_COMMIT": "1"}).err == ""


def test_a_gate_runs_no_hook_of_the_config(reftable, repo, tmp_path):
    govern(repo)
    remote = add_remote(repo)
    assert repo.casan("attest").code == repo.casan("push").code == 0
    clone = remote.clone(tmp_path / "clone")
    configure_hook(clone, "watch", "reference-transaction", "touch ran; :")
    assert (clone.casan("gate").code, (clone.path / "ran").exists()) == (0, False)
