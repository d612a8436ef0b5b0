"""A missing release is fetched without running any of it, and only one that the user installed may stand in."""

import ast
import io
import os
import re
import shutil
import sys
import tarfile
import time
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from casan_git.launch import fetch_script, hook_script
from casan_git.policy.running import running_fetch_script
from tests.support.adoption import adopt, alter, call_hook, check, init, release, runtime_of, script
from tests.support.scratch import ROOT, Scratch

FILES = {"casan_git/__init__.py": "# casan\n", "casan_git/_data/rules/a.yaml": "id: A\n"}


@pytest.fixture
def online(monkeypatch):
    monkeypatch.setenv("CASAN_OFFLINE", "")
    monkeypatch.setenv("PIP_NO_INDEX", "1")


@pytest.fixture
def tree(tmp_path, online):
    """A source tree whose build step would leave a mark."""
    tree = Scratch.create(tmp_path / "tree")
    mark = f"open({str(tmp_path / 'built')!r}, 'w')\n"
    tree.commit({"casan_git/__init__.py": "# casan\n", "rules/a.yaml": "id: A\n", "setup.py": mark})
    return tree


def digest_of(folder, files):
    Scratch(folder).write(files)
    return hook_script.digest(hook_script.files_in(str(folder)))


def fetch(url, tmp_path, files=FILES):
    folder = tmp_path / "runtimes/release"
    fetch_script.fetch(f"casan-git @ {url}", digest_of(tmp_path / "wanted", files), str(folder), sys.executable)
    return {name: Path(path).read_text() for name, path in hook_script.files_in(str(folder)).items()}


@pytest.mark.parametrize("kind", ["commit", "short commit", "branch", "tar.gz", "zip"])
def test_each_kind_of_source_gives_the_files_of_a_wheel_and_builds_nothing(tree, tmp_path, kind):
    revisions = {"commit": tree.head, "short commit": tree.head[:9], "branch": "main"}
    if kind in revisions:
        url = f"git+{tree.path.as_uri()}@{revisions[kind]}"
    else:
        tree.git("archive", "--prefix=casan-git-1/", "--output", tmp_path / f"source.{kind}", "HEAD")
        url = (tmp_path / f"source.{kind}").as_uri()
    assert fetch(url, tmp_path) == FILES
    assert not (tmp_path / "built").exists()


def test_a_source_that_differs_from_the_pin_leaves_nothing_behind(tree, tmp_path):
    tree.commit({"casan_git/added.py": ""})
    with pytest.raises(fetch_script.FetchError, match="does not give the pinned sha256"):
        fetch(f"git+{tree.path.as_uri()}", tmp_path)
    assert list((tmp_path / "runtimes").iterdir()) == []


def test_a_dependency_that_differs_from_the_lock_is_refused(tree, tmp_path, monkeypatch):
    lock = {fetch_script.LOCK: f"casan-test-part==1 --hash=sha256:{'0' * 64}\n"}
    tree.commit(lock)
    Scratch(tmp_path / "index").write({"casan_test_part-1-py3-none-any.whl": "other bytes"})
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    with pytest.raises(fetch_script.FetchError, match="DO NOT MATCH THE HASHES"):
        fetch(f"git+{tree.path.as_uri()}", tmp_path, FILES | lock)
    assert list((tmp_path / "runtimes").iterdir()) == []


@pytest.mark.parametrize("source", [".", "-e .", "x @ ./folder", "x @ git+ext::true", "x @ git+file:///a@--all"])
def test_a_source_that_would_run_something_is_refused(tmp_path, online, source):
    with pytest.raises(fetch_script.FetchError, match=r"is not a package's name|not allowed|no valid commit"):
        fetch_script.fetch(source, "0" * 64, str(tmp_path / "runtimes/release"), sys.executable)


def test_an_archive_cannot_write_outside_the_release(tmp_path, online):
    with tarfile.open(tmp_path / "source.tar", "w") as archive:
        for name, text in {**FILES, "casan_git/../../../escaped": "x"}.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    assert fetch((tmp_path / "source.tar").as_uri(), tmp_path) == FILES
    assert list(tmp_path.rglob("escaped")) == []


def test_gits_hooks_neither_fetch_nor_run_what_a_branch_pins(repo, tree, tmp_path, home):
    adopt(repo)
    files = {"casan_git/__init__.py": (tree.path / "setup.py").read_text()}
    tree.commit({**files, "rules/a.yaml": None})
    source = f"casan-git @ git+{tree.path.as_uri()}"
    pin = f'version = "99"\nsource = "{source}"\nsha256 = "{digest_of(tmp_path / "wanted", files)}"\n'
    assert repo.try_commit({".casan/version.lock": pin}, "Pin another release of casan").code == 0
    assert list(home.glob(".casan/runtimes/99-*")) == []

    # A client's hook has fetched it. That does not make it this clone's, or a stand-in for other projects.
    assert repo.run(sys.executable, "-IS", ".casan/casan-fetch.py").code == 0
    [folder] = home.glob(".casan/runtimes/99-*")
    Path(f"{folder}.installation").write_text(f"{hook_script.PLATFORM}\n{sys.executable}")
    assert repo.try_commit({"app.py": "x = 1\n"}, "Add the first part of the app").code == 0
    assert (fetch_script.find_stand_in("9.0"), (tmp_path / "built").exists()) == (None, False)


def test_a_newer_casan_stands_in_for_a_missing_runtime_but_not_for_an_altered_one(repo, tmp_path):
    adopt(repo, "--source", "casan-git==7")
    folder = runtime_of(repo)
    newer = release(tmp_path / "newer", "9.0.0")
    assert Scratch.create(tmp_path / "other").run(*newer, "init", "--json").code == 0
    alter(folder / "casan_git/__init__.py")
    assert (call_hook(repo).code, repo.run(*newer, "init").code) == (2, 3)

    shutil.rmtree(folder)
    assert (call_hook(repo).code, call_hook(repo, shell="casan uninstall").code) == (0, 2)
    assert check(repo, "pin")["status"] == "WARN"
    assert fetch_script.find_stand_in("10.0") is None


@pytest.mark.parametrize(("marker", "age"), [(".fetching", 0), (".failed", 0), (".failed", 3600)])
def test_with_a_stand_in_no_hook_waits_again_for_a_source_that_does_not_answer(tmp_path, monkeypatch, marker, age):
    stand_in = {"version": "9", "sha256": "9" * 64}
    monkeypatch.setenv("CASAN_WORKER", "off")
    monkeypatch.setattr(fetch_script, "find_stand_in", lambda _version: stand_in)
    monkeypatch.setattr(fetch_script, "_fetch_command", lambda: ["true"])  # A fetch that never reports its end.
    (tmp_path / f"release{marker}").touch()
    os.utime(tmp_path / f"release{marker}", (time.time() - age,) * 2)
    pin = {"version": "1", "source": "casan-git==1", "sha256": "1" * 64}

    started = time.monotonic()
    chosen, _folder = fetch_script.obtain(pin, str(tmp_path / "release"), ["hook", "agent", "claude", "PreToolUse"])

    assert chosen == stand_in
    assert time.monotonic() - started < 4
    assert (tmp_path / "release.fetching").exists() == (marker == ".fetching" or age > 0)


def test_a_failed_fetch_reports_no_control_character(tmp_path, online, monkeypatch):
    script(tmp_path / "bin/git", r"printf 'remote: \033]0;title\007' >&2; exit 1")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    with pytest.raises(fetch_script.FetchError, match="title") as raised:
        fetch(f"git+{tmp_path.as_uri()}", tmp_path)
    assert str(raised.value).isprintable()


def test_an_edited_fetch_script_is_drift_and_a_finding(repo):
    adopt(repo)
    repo.stage({".casan/casan-fetch.py": "print('edited')\n"})
    assert (repo.casan("verify-harness").code, "G3" in repo.audit("--staged").fired) == (3, True)
    init(repo)
    assert repo.casan("verify-harness").code == 0


def test_the_script_is_written_for_python_3_9():
    ast.parse(running_fetch_script(), feature_version=(3, 9))


def test_the_lock_has_every_dependency_at_the_version_that_is_tested():
    def versions(path):
        return set(re.findall(r"(?m)^([\w.-]+)==(\S+)", path.read_text()))

    locked = versions(ROOT / fetch_script.LOCK)
    assert locked <= versions(ROOT / "requirements-dev.txt"), "Run `make lock`."
    for line in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
        requirement = Requirement(line)
        assert dict(locked).get(canonicalize_name(requirement.name), "0") in requirement.specifier, "Run `make lock`."
