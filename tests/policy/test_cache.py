import os

from casan_git.policy.cache import cached_from_shipped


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
