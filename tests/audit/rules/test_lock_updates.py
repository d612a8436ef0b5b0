from difflib import unified_diff

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casan_git.audit.rules.lock_redirects import redirected
from casan_git.audit.rules.lock_updates import is_ordinary
from casan_git.detect.packages.kinds import lock_kind
from casan_git.model.change import Change, FileChange
from casan_git.policy.policy import Policy
from tests.support.locks import LOCKS, Release

QUICK = [
    "package-lock.json",
    "yarn.lock",
    "pnpm-lock.yaml",
    "bun.lock",
    "uv.lock",
    "poetry.lock",
    "Cargo.lock",
    "go.sum",
]
NAMES = ["alpha", "bravo", "delta", "echo"]

_RELEASE = st.tuples(
    st.sampled_from(["1.0.0", "2.0.0"]),
    st.sampled_from([""] * 7 + ["https://pkgs.example.invalid"]),
    st.sampled_from([""] * 7 + ["alpha"]),
    st.sampled_from([""] * 6 + ["x", None]),
)
_RELEASES = st.dictionaries(st.sampled_from(NAMES), _RELEASE).map(
    lambda all: [Release(name, *all[name]) for name in sorted(all)]
)


@pytest.fixture(scope="module")
def rule():
    return Policy({}).rules["G5"]


def seems_ordinary(rule, path, old, new):
    lines = list(unified_diff(LOCKS[path](old).splitlines(), LOCKS[path](new).splitlines(), n=0, lineterm=""))
    kind = lock_kind(path)
    hunks = "".join("\n" + line for line in lines[2:]).encode()
    return is_ordinary(hunks, kind.ecosystem, rule.tables["ordinary"][kind.format])


@pytest.mark.parametrize("path", QUICK)
def test_a_version_bump_needs_no_parsing(rule, path):
    old = list(map(Release, NAMES))
    assert seems_ordinary(rule, path, old, [old[0], Release("bravo", "1.2.0"), *old[2:]])


@settings(max_examples=30)
@given(old=_RELEASES, changes=_RELEASES)
def test_what_seems_ordinary_has_no_findings_when_parsed(rule, old, changes):
    parsing = rule._replace(tables={**rule.tables, "ordinary": {}})
    for change in changes:
        new = sorted({one.name: one for one in (*old, change)}.values(), key=lambda one: one.name)
        for path in QUICK:
            if seems_ordinary(rule, path, old, new):
                file = FileChange.from_text(path, LOCKS[path](old), LOCKS[path](new))
                assert list(redirected(Change([file]), parsing)) == []


def test_a_second_hash_for_a_known_module_is_reported(repo):
    known = LOCKS["go.sum"]([Release("alpha")])
    repo.commit({"go.sum": known})
    repo.commit({"go.sum": LOCKS["go.sum"]([Release("alpha", salt="x")]) + known})
    assert "has a different h1 hash" in repo.audit().findings("G5")[0]["message"]


def test_the_gate_parses_what_only_seems_ordinary(repo):
    """The new entry is put inside the old one, whose download it so takes over."""
    old, added = (LOCKS["yarn.lock"]([Release(name)]) for name in ("alpha", "bravo"))
    repo.commit({"yarn.lock": old})
    repo.git("switch", "-qc", "topic")
    repo.commit({"yarn.lock": old.replace("  version", added[added.index('"bravo') :] + "  version")})
    findings = repo.casan("gate", "--json", "--base", "main").findings("G5")
    assert "bravo fetches the package alpha" in findings[0]["message"]
    asked = repo.casan("waive", "--request", findings[0]["fingerprint"][:8], "--json")
    assert asked.json["findings"][0]["rule"] == "G5"
