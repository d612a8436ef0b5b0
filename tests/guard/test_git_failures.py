"""If git cannot say what a call would lose, the guard asks."""

import tempfile
import zipfile

import pytest


@pytest.mark.parametrize(
    "line",
    [
        'rm -f "$file"',
        "git checkout src/app.py",
        "git submodule deinit --force --all",
        "git submodule foreach rm -f '$name'",
        "cat a.tar | tar -x",
    ],
)
def test_a_damaged_index_is_no_reason_to_allow(judge, project, line):
    (project.path / ".git/index").write_text("damaged")
    assert judge(line).action == "ask"


def test_a_worktree_that_git_cannot_read_is_not_removed_unasked(judge, project):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        project.git("worktree", "add", "-q", f"{folder}/side")
        line = f"git worktree remove --force {folder}/side"
        assert judge(line).action == "allow"
        assert judge(f'cd "$other" && {line}').action == "ask"
        (project.path / ".git/worktrees/side/index").write_text("damaged")
        assert "git could not tell" in judge(line).reason


def test_a_branch_whose_history_git_cannot_read_is_not_moved_unasked(judge, project):
    project.commit({"a.txt": "a"})
    project.git("branch", "topic")
    assert judge("git branch -f topic HEAD").action == "allow"
    (project.path / ".git/refs/heads/other").write_text("1" * 40)
    assert judge("git branch -f topic HEAD").action == "ask"


def test_work_past_the_end_of_a_long_list_is_copied(judge, project):
    with zipfile.ZipFile(project.path / "node_modules/a.zip", "w") as archive:
        for name in (*map(str, range(5000)), "notes.txt"):
            archive.writestr(name, "")
    project.write({f"node_modules/b/{number}": "" for number in range(600)})
    for line in ("unzip -o node_modules/a.zip", "cp node_modules/b/* ."):
        assert "notes.txt" in [file.path for file in judge(line).doomed], line
