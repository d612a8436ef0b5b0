"""A small Python project with a branch to prove."""

from tests.support.scratch import Scratch

PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q -p no:cacheprovider --junitxml={report}"
ONE_PASSING_TEST = """[tests]\nrun = '''cat *.py; echo '<testsuite><testcase name="one"/></testsuite>' >{report}'''\n"""
KINDS = ("failed", "broken", "vanished", "suspect", "flaky", "proved", "vacuous")

CODE = "def add(a, b):\n    return a + b\n\n\ndef half(n):\n    return n // 2\n"
FIXED = CODE.replace("//", "/")
WRONG = CODE.replace("a + b", "a - b")
TESTS = (
    "from calc import add, half\n\n\n"
    "def test_add():\n    assert add(2, 3) == 5\n\n\n"
    "def test_half():\n    assert half(4) == 2\n"
)
ODD = "\n\ndef test_odd():\n    assert half(3) == 1.5\n"
TEST_FILE = "tests/test_calc.py"

# A runner that starts far quicker than pytest. Each line of checks.txt is a test, and is also its name.
SCRIPT = "PYTHONPATH=. python tests/run.py {report}"
_RUNNER = """import sys
from calc import *
cases = ""
for check in open("tests/checks.txt").read().splitlines():
    cases += f'<testcase name="{check}">{"" if eval(check) else "<failure/>"}</testcase>'
open(sys.argv[1], "w").write(f"<testsuite>{cases}</testsuite>")
sys.exit("<failure" in cases)
"""
SCRIPTED = {TEST_FILE: None, "tests/run.py": _RUNNER, "tests/checks.txt": "half(4) == 2\n"}

# Another quick one, for tests that are functions, as pytest's are.
FUNCTIONS = "PYTHONPATH=. python tests/run.py {report} tests/test_*.py"
_FUNCTION_RUNNER = """import sys
cases = ""
for path in sys.argv[2:]:
    names = {}
    exec(open(path).read(), names)
    for name in [name for name in names if name.startswith("test_")]:
        try:
            names[name]()
            failure = ""
        except Exception as error:
            failure = f'<failure message="{type(error).__name__}"/>'
        cases += f'<testcase classname="{path}" name="{name}">{failure}</testcase>'
open(sys.argv[1], "w").write(f"<testsuite>{cases}</testsuite>")
sys.exit("<failure" in cases)
"""
WITH_FUNCTIONS = {"tests/run.py": _FUNCTION_RUNNER}


def project(path, files=None):
    """The files are on `main`, and the branch `work` is checked out."""
    scratch = Scratch.create(path)
    base = {"calc.py": CODE, TEST_FILE: TESTS, **(files or {})}
    scratch.commit({name: text for name, text in base.items() if text is not None}, "Start the project")
    scratch.git("switch", "-qc", "work")
    return scratch


def prove(scratch, *options, run=PYTEST, env=None):
    if run:
        options = ("--run", run, *options)
    return scratch.casan("prove", "--json", *options, env=env)


def found(ran):
    """The kinds that have any test, each with the tests' last names."""
    assert "error" not in ran.json, ran.text
    return {kind: [test.rpartition("::")[2] for test in ran.json[kind]] for kind in KINDS if ran.json[kind]}


def causes(ran, kind):
    return [test["cause"] for test in ran.json["tests"] if test["kind"] == kind]


def run_count(ran):
    return sum(not run["reused"] for run in ran.json["runs"])


def report_of(name):
    """A command that reports one passing test, whose name the shell works out."""
    return f"echo \"<testsuite><testcase name='{name}'/></testsuite>\" >{{report}}"
