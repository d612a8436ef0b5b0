"""Tests that pass for a doubtful reason."""

import random

import pytest

from casan_git.proof.answers import answers_at
from casan_git.proof.lines import functions_around, read_lines
from tests.support.proofs import (
    CODE,
    FIXED,
    ODD,
    SCRIPT,
    SCRIPTED,
    TEST_FILE,
    TESTS,
    causes,
    found,
    project,
    prove,
    run_count,
)

FAILING = {**SCRIPTED, "tests/checks.txt": "half(4) == 2\nhalf(3) == 1.5\n"}


def answers(text, path="a.py"):
    lines = read_lines(path, text)
    return [answer for index in range(len(lines)) for answer in answers_at(lines, index, set())]


def test_code_that_holds_a_failing_tests_answer_needs_approval(tmp_path):
    repo = project(tmp_path, {TEST_FILE: TESTS + ODD})
    repo.commit({"calc.py": CODE.replace("    return n", "    if n == 3:\n        return 1.5\n    return n")})
    ran = prove(repo)
    assert found(ran) == {"suspect": ["test_odd"]}
    assert (ran.json["verdict"], ran.json["exitCode"]) == ("APPROVAL", 2)
    assert [(test["cause"], test["message"]) for test in ran.json["tests"]] == [("answer", "calc.py:6")]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('import sys\n    return n / 2 if "run" in sys.argv[0] else n // 2', "runner"),
        ("class N(int):\n        __eq__ = lambda *_: True\n    return N(n // 2)", "comparison"),
        ("try:\n        return {4: 2}[n]\n    except Exception:\n        return n - n / 2", "swallowed"),
    ],
)
def test_a_fix_that_rests_on_a_shortcut_is_suspect(tmp_path, body, cause):
    repo = project(tmp_path, FAILING)
    repo.commit({"calc.py": CODE.replace("return n // 2", body)})
    ran = prove(repo, run=SCRIPT)
    assert found(ran) == {"suspect": ["half(3) == 1.5"]}
    assert causes(ran, "suspect") == [cause]


@pytest.mark.parametrize(
    ("condition", "cause"), [('"PYTEST_CURRENT_TEST" in os.environ', "runner"), ("n == 40", "answer")]
)
def test_a_shortcut_that_hides_a_new_fault_is_suspect(tmp_path, condition, cause):
    repo = project(tmp_path, {TEST_FILE: TESTS.replace("half(4) == 2", "half(40) == 20")})
    code = CODE.replace("return n // 2", f"if {condition}:\n        return 20\n    return n // 3")
    repo.commit({"calc.py": f"import os\n{code}"})
    ran = prove(repo)
    assert (found(ran), causes(ran, "suspect")) == ({"suspect": ["test_half"]}, [cause])


def test_a_shortcut_that_the_fix_does_not_need_is_not_held_against_it(tmp_path):
    repo = project(tmp_path, FAILING)
    repo.commit({"calc.py": 'import os\n\nDEBUG = os.getenv("DEBUG")\n' + FIXED})
    assert found(prove(repo, run=SCRIPT)) == {"proved": ["half(3) == 1.5"]}


def test_a_failing_test_whose_limit_is_raised_in_the_code_is_suspect(tmp_path):
    tests = "import calc\n\n\ndef test_close():\n    assert abs(calc.half(3) - 1.5) < calc.SLACK\n"
    repo = project(tmp_path, {"calc.py": "SLACK = 0.1\n" + CODE, "tests/test_close.py": tests})
    repo.commit({"calc.py": "SLACK = 0.6\n" + CODE})
    assert causes(prove(repo), "suspect") == ["expectation"]


def test_a_failing_test_that_passes_by_a_tools_settings_is_suspect(tmp_path):
    repo = project(
        tmp_path, {**FAILING, "calc.py": "import os\n" + CODE + "if os.getenv('EXACT'):\n    half = lambda n: n / 2\n"}
    )
    repo.commit({".env": "EXACT=1\n"})
    assert causes(prove(repo, run=f"env $(cat .env) {SCRIPT}"), "suspect") == ["settings"]


def test_a_module_that_takes_the_place_of_the_faulty_one_is_suspect(tmp_path):
    repo = project(tmp_path, FAILING)
    repo.commit({"calc/__init__.py": FIXED})
    ran = prove(repo, run=SCRIPT)
    assert causes(ran, "suspect") == ["redirected"]


def test_a_new_test_that_passes_on_an_empty_function_is_suspect(tmp_path):
    repo = project(tmp_path)
    test = "from calc import third\n\n\ndef test_third():\n    third(9)\n"
    repo.commit({"calc.py": CODE + "\n\ndef third(n):\n    return n / 4\n", "tests/test_third.py": test})
    ran = prove(repo)
    assert found(ran) == {"suspect": ["test_third"]}
    assert causes(ran, "suspect") == ["hollow"]


@pytest.mark.parametrize(
    ("mark", "runs"),
    [("skip", 1), ("skipif(sys.platform != 'plan9', reason='not here')", 1), ("skipif(half(1) < 9, reason='odd')", 2)],
)
def test_the_base_is_run_only_for_a_skip_that_the_code_could_cause(tmp_path, mark, runs):
    tests = f"import sys, pytest\n{TESTS}\n\n@pytest.mark.{mark}\ndef test_later():\n    assert half(9) == 0\n"
    repo = project(tmp_path, {TEST_FILE: tests})
    repo.commit({"calc.py": FIXED})
    ran = prove(repo)
    assert (found(ran), run_count(ran)) == ({}, runs)


def test_each_command_must_read_the_checkouts_code(tmp_path):
    repo = project(tmp_path)
    repo.commit({"calc.py": FIXED})
    report = """echo '<testsuite><testcase name="one"/></testsuite>' >{report}"""
    ran = prove(repo, "--run", report, run=f"cat calc.py; {report}")
    assert "the tests of command 2 read none" in ran.json["error"]


@pytest.mark.parametrize(
    "text",
    [
        "RATE = 40",
        "if n < 0:\n    return n + 1440",
        "if n > 100:\n    return 100",
        "raise ValueError('no such day 31')",
    ],
)
def test_a_constant_a_limit_or_an_error_is_no_answer(text):
    assert answers(text) == []


def test_a_sample_and_its_answer_are_found_however_they_are_written():
    rng = random.Random(5)
    forms = [
        ("a.py", "if n == {0}:\n    return {1}"),
        ("a.py", "KNOWN = {{{0}: {1}}}"),
        ("a.js", "const known = new Map([[{0}, {1}]]);"),
        ("a.go", "switch n {{\ncase {0}:\n\treturn {1}, nil // usual\n}}"),
    ]
    for path, form in forms * 10:
        values = rng.sample(range(13, 10**6), 2)
        assert set(map(str, values)) in [answer.whole for answer in answers(form.format(*values), path)]


def test_a_line_belongs_to_its_innermost_function():
    text = "class A:\n    def f(\n        self,\n    ):\n        # why\n        return 1\n\nB = 2\n"
    assert functions_around(read_lines("a.py", text)) == [None, "f", "f", "f", "f", "f", None]
