from pathlib import Path

import pytest

from casan_git.git.checkout import checked_out
from casan_git.git.repo import Repo


@pytest.mark.parametrize("revision", ["HEAD", "HEAD~"])
def test_a_sparse_clone_gives_every_file_and_keeps_the_index_that_a_hook_was_told_of(repo, monkeypatch, revision):
    repo.commit({"tests/test_app.py": "assert False\n"})
    repo.commit({"app.py": "x = 1\n"})
    repo.git("sparse-checkout", "set", "docs")
    index = repo.path / ".git/index"
    before = index.read_bytes()
    monkeypatch.setenv("GIT_INDEX_FILE", str(index))
    with Repo(repo.path) as opened, checked_out(opened, opened.commit_id(revision)) as folder:
        assert Path(folder, "tests/test_app.py").exists()
    assert (index.read_bytes(), len(repo.git("worktree", "list").splitlines())) == (before, 1)
