"""The Python interface."""

import base64
from concurrent.futures import ThreadPoolExecutor

import casan_git
from tests.support.scratch import token


def test_every_public_name_is_there():
    assert all(getattr(casan_git, name).__name__ == name for name in casan_git.__all__)


def test_threads_may_audit_at_once(repo):
    encoded = (base64.b64encode(f'KEY = "{token(n)}"\n'.encode() * 20).decode() for n in range(25))
    repo.commit({"app.py": "".join(f'secret = "{text}"\n' for text in encoded)})
    alone = casan_git.audit_change(repo.path)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(casan_git.audit_change, [repo.path] * 4)) == [alone] * 4
