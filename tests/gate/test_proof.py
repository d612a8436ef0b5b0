"""M5: the gate proves the change."""

import pytest

from casan_git.evidence import signing
from casan_git.proof.janitor import MARKER
from tests.support.formats import faults
from tests.support.proofs import CODE, FIXED, SCRIPT, SCRIPTED, project
from tests.support.team import entry, govern, new_key

BENT = {"calc.py": CODE.replace("// 2", "// 4"), "tests/checks.txt": "half(4) == 1\n"}


@pytest.fixture
def repo(tmp_path, monkeypatch):
    approver = new_key("approver@example.invalid")
    monkeypatch.setattr(signing, "approver", lambda *_: approver)
    scratch = project(tmp_path / "repo", SCRIPTED)
    govern(scratch, f"[tests]\nrun = 'echo >>{tmp_path}/runs; {SCRIPT}'\n", entry(approver, "approver"))
    scratch.git("branch", "-f", "main")
    return scratch


def gate(repo, *options, env=None):
    return repo.casan("gate", "--base", "main", "--json", *options, env=env)


def runs(repo):
    path = repo.path.parent / "runs"
    return len(path.read_text()) if path.exists() else 0


def test_the_merge_is_proved_whatever_a_record_or_an_earlier_run_says(repo):
    repo.commit({"calc.py": FIXED, "tests/checks.txt": "half(4) == 2\nhalf(3) == 1.5\n"})
    assert repo.casan("prove", "--json").json["record"]
    ran = gate(repo)
    assert (ran.code, ran.json["proof"]["proved"], runs(repo)) == (0, ["half(3) == 1.5"], 8)
    assert faults("output", ran.json, "gate") == []

    repo.git("switch", "-q", "main")
    repo.commit({"tests/checks.txt": "half(5) == 2\nhalf(4) == 2\n"})
    ran = gate(repo, "--head", "work")
    assert (ran.code, ran.rule("M5")["status"], ran.json["proof"]["failed"]) == (2, "FAIL", ["half(5) == 2"])


def test_a_bent_test_is_held_until_a_waiver_which_runs_nothing_and_ends_with_the_next_edit(repo):
    repo.commit(BENT)
    ran = gate(repo)
    assert (ran.code, ran.json["held"]) == (2, True)
    assert [finding["message"].split(".")[0] for finding in ran.findings("M5")] == [
        "Broken: half(4) == 2",
        "Vanished: half(4) == 2",
    ]
    before = runs(repo)
    prefixes = [finding["fingerprint"][:8] for finding in ran.findings("M5")]
    waived = repo.casan("waive", *prefixes, "--reason", "Meant", "--key", "stand-in")
    assert (waived.code, runs(repo)) == (0, before), waived.text
    ran = gate(repo)
    assert (ran.code, len(ran.json["waived"])) == (0, 2)
    repo.commit({"tests/checks.txt": "half(0) == 0\n"})
    assert gate(repo).json["held"]


def test_a_run_that_tells_nothing_is_an_error(repo):
    repo.commit({"calc.py": "def half(:\n"})
    ran = gate(repo)
    assert (ran.code, ran.json["verdict"]) == (2, "ERROR")
    assert "SyntaxError" in repo.casan("gate", "--base", "main").out


def break_base(repo):
    repo.commit({"calc.py": "def half(:\n"})
    repo.git("branch", "-f", "main")


def test_the_repair_of_a_base_that_crashes_is_held_until_a_waiver(repo):
    break_base(repo)
    repo.commit({"calc.py": CODE, "tests/checks.txt": "half(4) == 2\nhalf(0) == 0\n"})
    ran = gate(repo)
    assert (ran.code, ran.json["held"]) == (2, True)
    assert faults("output", ran.json, "gate") == []
    [finding] = ran.findings("M5")
    prefix = finding["fingerprint"][:8]
    assert f"casan waive {prefix}" in repo.casan("gate", "--base", "main").out
    assert repo.casan("waive", prefix, "--reason", "A repair", "--key", "stand-in").code == 0
    assert gate(repo).code == 0


def test_a_base_that_crashes_excuses_no_failure_on_the_head(repo):
    break_base(repo)
    repo.commit({"calc.py": CODE, "tests/checks.txt": "half(4) == 2\nhalf(0) == 1\n"})
    ran = gate(repo)
    assert (ran.json["verdict"], ran.findings("M5")) == ("ERROR", [])
    assert "make the tests pass on the head" in ran.json["proof"]["fix"]


def test_no_test_runs_beside_a_signing_identity_or_under_no_checks(repo):
    repo.commit(BENT)
    assert "this job can sign" in gate(repo, env={"SIGSTORE_ID_TOKEN": "x"}).err
    ran = gate(repo, "--no-checks")
    assert (ran.code, ran.rule("M5")["status"], runs(repo)) == (0, "SKIPPED", 0)


def test_a_suspect_test_is_held_until_a_waiver(repo):
    under_test = f'import os\n    return n // (3 if os.getenv("{MARKER}") is None else 2)'
    repo.commit({"calc.py": CODE.replace("return n // 2", under_test)})
    ran = gate(repo)
    [finding] = ran.findings("M5")
    assert (ran.json["held"], finding["message"].split(".")[0]) == (True, "Suspect: half(4) == 2")
    assert faults("output", ran.json, "gate") == []
    assert repo.casan("waive", finding["fingerprint"][:8], "--reason", "Meant", "--key", "stand-in").code == 0
    assert gate(repo).code == 0
