import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from casan_git.detect.formats import FormatError, load_yaml
from casan_git.detect.packages.yaml_parts import documents

MEMBERS = ["\n  a:\n    x: 1", "\n  a:\n    x: 2", "\n  '@b/c': {}", "  d: 3", "    y: 4", ""]
HAZARDS = [
    *("packages:", "'packages':", "version: 9", "---", "# note", "  - item", "\n  plain", "\n  e: |"),
    *("\n  f: 'open", "\n  g: shut'", "\n  h: {", "\n  i: j}", "\n  k: &k {x: 5}", "\n  l: *k", "  <<: {a: 6}"),
]


def loaded(load, *args):
    try:
        return list(filter(None, load(*args)))
    except FormatError:
        return None


@given(st.lists(st.sampled_from(MEMBERS * 3 + HAZARDS), max_size=8))
def test_members_loaded_one_by_one_give_what_the_whole_text_gives(lines):
    assume(sum("&k" in line for line in lines) < 2)
    source = "\n".join(["packages:", *lines, ""])
    assert loaded(documents, source, "snapshots") == loaded(load_yaml, source)


@pytest.mark.parametrize("after", ["\npackages:", "\n'packages':", "\rpackages:", "\r\npackages:"])
def test_nothing_hides_behind_the_unneeded_key(after):
    assert documents(f"snapshots:\n\n  a: 1{after}\n  b: 2\n", "snapshots") == [{"packages": {"b": 2}}]
