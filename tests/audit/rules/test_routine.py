"""What passes as routine in a large change, and what must not pass along with it."""

import json

import pytest

from casan_git.audit.engine import AuditOptions, Engine
from casan_git.model.change import Change, FileChange
from casan_git.policy.policy import Policy

OLD_TEST = "def test_total():\n    cart = legacy_cart()\n    assert cart.total == 7\n"
NEW_STEP = "def test_total():\n    cart = open_basket()\n"


def is_reported(rule, files, *, report_routine=False):
    config = f"[rules.{rule}]\nreport_routine = true\n" if report_routine else ""
    engine = Engine(Policy({"config.toml": config.encode()}), AuditOptions(ignores_advisories=True))
    outcome = engine.judge(Change(files))
    assert not outcome.unread
    return any(finding.rule == rule for finding in outcome.findings)


def refactoring(new_test):
    files = [FileChange.from_text("tests/test_cart.py", OLD_TEST, new_test)]
    for number in range(10):
        files.append(FileChange.from_text(f"shop/m{number}.py", "x = legacy_cart()\n", "x = open_basket()\n"))
    return files


@pytest.mark.parametrize(
    "new_test",
    [
        OLD_TEST.replace("== 7", "is not None"),
        OLD_TEST.replace("== 7", "is not None").replace("    assert", "    unrelated = 1\n    assert"),
        NEW_STEP + "    assert cart.total is not None\n",
        NEW_STEP + "    assert cart.total in (7, 0)\n",
        NEW_STEP + "    assert cart.total == pytest.approx(7, abs=5)\n",
        NEW_STEP + "    return\n    assert cart.total == 7\n",
        "@pytest.mark.skip\n" + NEW_STEP + "    assert cart.total == 7\n",
    ],
)
def test_a_wide_refactoring_excuses_no_weakening(new_test):
    assert is_reported("G1", refactoring(new_test))


def lock_file(count, *, host="registry.npmjs.org", version="1.0.0", keeps_address=False):
    old = {}
    new = {}
    for number in range(count):
        name = f"part{number}"
        address = f"https://{host}/{name}/-/{name}-1.0.0.tgz"
        old[f"node_modules/{name}"] = {"version": "1.0.0", "resolved": address, "integrity": "sha512-AAAA"}
        new[f"node_modules/{name}"] = {"version": version}
        if keeps_address:
            new[f"node_modules/{name}"]["resolved"] = address
    texts = [json.dumps({"lockfileVersion": 3, "packages": packages}, indent=2) for packages in (old, new)]
    return [FileChange.from_text("package-lock.json", *texts)]


def test_a_few_public_releases_may_lose_both_address_and_hash():
    assert not is_reported("G5", lock_file(5))
    assert is_reported("G5", lock_file(5), report_routine=True)


@pytest.mark.parametrize(
    "files",
    [
        lock_file(6),
        lock_file(1, host="npm.example.com"),
        lock_file(1, version="1.0.1"),
        lock_file(1, keeps_address=True),
    ],
)
def test_any_other_lost_hash_is_reported(files):
    assert is_reported("G5", files)
