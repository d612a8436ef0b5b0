import pytest

from casan_git.policy.compare import loosenings
from casan_git.policy.policy import Policy

PROTECTED = "extended_rules = true\n[rules.A16]\nprotected = "


@pytest.mark.parametrize(
    ("key", "stricter", "looser"),
    [
        (PROTECTED, '["config/"]', '["config/", "!*"]'),
        (PROTECTED, '["config/", "db/"]', '["config/"]'),
        ("exclude = ", '["docs/", "!docs/api/"]', '["docs/", "!docs/api/", "!!docs/api/"]'),
    ],
)
def test_an_exception_counts_in_the_direction_in_which_it_acts(key, stricter, looser):
    strict, loose = (Policy({"config.toml": (key + value).encode()}) for value in (stricter, looser))
    assert (len(list(loosenings(strict, loose))), list(loosenings(loose, strict))) == (1, [])
