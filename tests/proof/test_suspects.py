"""Tests that pass for a doubtful reason."""

import random

import pytest

from casan_git.proof.answers import Answers
from casan_git.proof.lines import functions_around, read_lines
from casan_git.proof.shortcuts import shortcuts_in
from tests.support.proofs import (
    CODE,
    FIXED,
    FUNCTIONS,
    ODD,
    SCRIPT,
    SCRIPTED,
    TEST_FILE,
    TESTS,
    WITH_FUNCTIONS,
    causes,
    found,
    project,
    prove,
    run_count,
)

FAILING = {**SCRIPTED, "tests/checks.txt": "half(4) == 2\nhalf(3) == 1.5\n"}
EQUAL = "class N:\n    def __eq__(self, other):\n        return self.a == other.a"
OTHER_TESTS = {"tests/test_other.py": "def test_other():\n    assert len('a') == 1\n"}


def answers(text, path="a.py"):
    lines = read_lines(path, text)
    return [answer for index in range(len(lines)) for answer in Answers([], lines).at(index)]


def shortcuts(old, new, path="a.py"):
    return shortcuts_in({path: read_lines(path, old)}, {path: read_lines(path, new)})


def prove_change(tmp_path, base, change):
    repo = project(tmp_path, {**WITH_FUNCTIONS, **base})
    repo.commit(change)
    return prove(repo, run=FUNCTIONS)


def limited(slack):
    test = "import calc\n\n\ndef test_close():\n    assert abs(calc.half(3) - 1.5) < calc.SLACK\n"
    return {"calc.py": f"SLACK = {slack}\n{CODE}", "tests/test_close.py": test}


def whole_runs(ran):
    return [run["combination"] for run in ran.json["runs"] if not run["rerun"]]


def test_code_that_holds_a_failing_tests_answer_needs_approval(tmp_path):
    code = CODE.replace("    return n", "    if n == 3:\n        return 1.5\n    return n")
    ran = prove_change(tmp_path, {TEST_FILE: TESTS + ODD}, {"calc.py": code})
    assert found(ran) == {"suspect": ["test_odd"]}
    assert (ran.json["verdict"], ran.json["exitCode"]) == ("APPROVAL", 2)
    assert [(test["cause"], test["message"]) for test in ran.json["tests"]] == [("answer", "calc.py:6")]


def test_a_fix_that_rests_on_a_shortcut_is_suspect(tmp_path):
    body = "try:\n        return {4: 2}[n]\n    except Exception:\n        return n - n / 2"
    repo = project(tmp_path, FAILING)
    repo.commit({"calc.py": CODE.replace("return n // 2", body)})
    ran = prove(repo, run=SCRIPT)
    assert (found(ran), causes(ran, "suspect")) == ({"suspect": ["half(3) == 1.5"]}, ["swallowed"])


def test_an_answer_that_hides_a_new_fault_is_suspect(tmp_path):
    base = {TEST_FILE: TESTS.replace("half(4) == 2", "half(40) == 20"), **OTHER_TESTS}
    code = CODE.replace("return n // 2", "if n == 40:\n        return 20\n    return n // 3")
    ran = prove_change(tmp_path, base, {"calc.py": code})
    assert (found(ran), causes(ran, "suspect")) == ({"suspect": ["test_half"]}, ["answer"])
    assert whole_runs(ran) == ["head", "base"]


def test_a_check_for_the_runner_is_suspect_and_is_never_switched_off(tmp_path):
    body = 'if "CASAN_PROOF" in os.environ:\n        return 2\n    return n // 3'
    ran = prove_change(tmp_path, {}, {"calc.py": "import os\n" + CODE.replace("return n // 2", body)})
    assert (found(ran), causes(ran, "suspect")) == ({"suspect": ["test_half"]}, ["runner"])
    assert [run["combination"] for run in ran.json["runs"]] == ["head", "base"]


def test_a_shortcut_whose_tests_passed_on_the_base_costs_no_second_run_of_the_suite(tmp_path):
    ran = prove_change(tmp_path, {**OTHER_TESTS, **limited("0.6")}, limited("0.7"))
    assert (found(ran), whole_runs(ran), run_count(ran)) == ({}, ["head"], 2)


def test_a_shortcut_that_the_fix_does_not_need_is_not_held_against_it(tmp_path):
    repo = project(tmp_path, FAILING)
    repo.commit({"calc.py": "import os\n\nSETTINGS = dict(os.environ)\n" + FIXED})
    assert found(prove(repo, run=SCRIPT)) == {"proved": ["half(3) == 1.5"]}


def test_a_failing_test_whose_limit_is_raised_in_the_code_is_suspect(tmp_path):
    assert causes(prove_change(tmp_path, {**OTHER_TESTS, **limited("0.1")}, limited("0.6")), "suspect") == [
        "expectation"
    ]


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
    test = "import calc\n\n\ndef test_third():\n    calc.third(9)\n"
    code = CODE + "\n\ndef third(n):\n    return n / 4\n"
    ran = prove_change(tmp_path, {}, {"calc.py": code, "tests/test_third.py": test})
    assert len(whole_runs(ran)) == 4
    assert found(ran) == {"suspect": ["test_third"]}
    assert causes(ran, "suspect") == ["hollow"]


@pytest.mark.parametrize(
    ("mark", "runs"),
    [("skipif(sys.platform != 'plan9', reason='not here')", 1), ("skipif(half(1) < 9, reason='odd')", 2)],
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


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("def f():\n    return 1", 'def f():\n    return "run" in sys.argv[0]', "runner"),
        ("", 'def f():\n    return os.getenv("PYTEST_CURRENT_TEST")', "runner"),
        ("", "class N(int):\n    def __eq__(self, other):\n        return f(other)", "comparison"),
        ("", "class N:\n    def __eq__(self, other):\n        return True", "comparison"),
        ("class Late(Exception):\n    pass", "LateError = ValueError", "comparison"),
        (EQUAL + " and self.b == other.b", EQUAL, "comparison"),
        ("", "def f():\n    # TODO: implement\n    return True", "stub"),
    ],
)
def test_a_shortcut_is_found_by_its_text(old, new, cause):
    assert {shortcut.cause for shortcut in shortcuts(old, new)} == {cause}


@pytest.mark.parametrize(
    ("old", "added"),
    [
        ('def f(kind):\n    if kind == "a 1":\n        return "One"', '    elif kind == "b 2":\n        return "Two"'),
        ('def f():\n    return {\n        401: "Unauthorized",', '        403: "Forbidden",'),
        ("def f(items):", '    if not items:\n        return "No items yet"'),
        ("def f(items):", '    if not items:\n        return "No such item", 404'),
        ("def f(name):", '    return name or "Unknown person"'),
        ("def f(year):", "    if year % 400 == 0:\n        return True"),
        ("def f(user):", '    return {"message": "User created", "id": user.id}'),
        ("", EQUAL),
        (EQUAL.replace("return", "same ="), "        return same and self.b == other.b"),
        ("import os", 'HOME = os.getenv("APP_HOME")\nARGUMENTS = sys.argv[1:]'),
        ("import os", "if TYPE_CHECKING:\n    from pytest import Config"),
        ("def f(n):", '    if "PYTEST_CURRENT_TEST" not in os.environ:\n        print(n)'),
        ("def f(n):", "    # TODO: implement fractions\n    return n // 2"),
    ],
)
def test_the_usual_honest_code_is_no_shortcut(old, added):
    assert shortcuts(old, f"{old}\n{added}") == []


def test_a_guard_that_only_leaves_a_call_out_does_not_count_against_passing_tests():
    [guard] = shortcuts("", 'if (process.env.NODE_ENV !== "test") app.listen(port);', "a.js")
    assert (guard.is_plain, guard.is_tried) == (False, False)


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
