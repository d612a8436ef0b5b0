import pytest

from casan_git.model.files import locked


def test_a_lock_that_is_held_refuses_whoever_will_not_wait(tmp_path):
    path = str(tmp_path / "lock")
    with locked(path), pytest.raises(BlockingIOError), locked(path, wait=False):
        pass
    with locked(path, wait=False):
        pass
