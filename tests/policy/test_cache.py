import os
import sys

from casan_git import __version__
from casan_git.policy.cache import cached_from_shipped
from tests.support.adoption import release


def test_shipped_files_are_compiled_again_only_when_their_content_changes(tmp_path):
    path, built = tmp_path / "rule.yaml", []

    def load(more=b""):
        return cached_from_shipped("test", str(tmp_path), more, lambda files: built.append(1) or dict(files))

    path.write_bytes(b"one")
    assert load() == load() == {"rule.yaml": b"one"}
    os.utime(path, (1, 1))
    assert (load(), len(built)) == ({"rule.yaml": b"one"}, 1)
    path.write_bytes(b"two")
    assert (load(), len(built)) == ({"rule.yaml": b"two"}, 2)
    assert (load(b"settings"), len(built)) == ({"rule.yaml": b"two"}, 3)


def test_an_upgrade_that_keeps_the_version_number_reuses_nothing(repo, tmp_path):
    def kept(value):
        program = f"from casan_git.policy.cache import cached; print(cached('upgrade', b'', lambda: {value}))"
        return repo.run(sys.executable, "-c", program, env={"PYTHONPATH": str(tmp_path / "installed")}).out.strip()

    release(tmp_path / "installed", __version__)
    assert (kept(1), kept(2)) == ("1", "1")
    release(tmp_path / "installed", __version__)
    assert kept(3) == "1"
    release(tmp_path / "installed", __version__)
    (tmp_path / "installed/casan_git/detect/added.py").write_text("")
    assert kept(4) == "4"
