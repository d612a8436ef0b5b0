import json
from contextlib import suppress

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from casan_git.detect.formats import FormatError
from casan_git.detect.packages.kinds import lock_kind, manifest_kind
from tests.support.locks import LOCKS, Release

MANIFESTS = """package.json .npmrc .yarnrc.yml bunfig.toml requirements/dev.in pyproject.toml Pipfile uv.toml
    setup.cfg setup.py Cargo.toml go.mod Gemfile composer.json environment.yml pom.xml build.gradle nuget.config
    gradle-wrapper.properties Package.swift pubspec.yaml"""
WORDS = """packages package dependencies node_modules/a name version resolved source url git files wheels hashes tool
    poetry uv sources project overrides scripts importers resolution _meta target patch dist npm: @ / https://
    a@b:c pins state description"""

_WORD = st.sampled_from(WORDS.split())
_VALUE = st.recursive(
    _WORD | st.integers(0, 1), lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORD, inner, max_size=4)
)


@given(st.dictionaries(_WORD, _VALUE), st.text("a1 \n@:=()[]\"'/\\#,-"))
def test_no_shape_or_text_breaks_a_reader(document, text):
    readers = [manifest_kind(path).manifest for path in MANIFESTS.split()]
    readers += [lock_kind(path).lock for path in (*LOCKS, "Package.resolved", "pubspec.lock")]
    for source in (json.dumps(document), tomlkit.dumps(document), text, "null", "[1]"):
        for read in readers:
            with suppress(FormatError):
                read(source)


@pytest.mark.parametrize("path", LOCKS)
def test_a_lock_file_gives_name_version_and_digest(path):
    release = Release("alpha", "1.2.3")
    (entry,) = lock_kind(path).lock(LOCKS[path]([release])).entries
    assert entry.name.endswith("alpha") and entry.version.endswith("1.2.3")
    assert [digest.value.rstrip("=") for digest in entry.digests] == [release.hash("%s")]
