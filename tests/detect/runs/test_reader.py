"""Command lines and the ends of their runners' output."""

import random

import pytest

from casan_git.detect.runs.reader import CommandLine, ShellResult

PASSED = "============================== 2 passed in 0.01s ==============================="
FAILED = "========================= 1 failed, 1 passed in 0.03s =========================="
GO_PASSED = "ok  \texample.com/a\t0.448s\n?   \texample.com/b\t[no test files]\nok  \texample.com/c\t(cached)\n"
NODE = "# tests 2\n# suites 0\n# pass {}\n# fail {}\n# cancelled 0\n# skipped 0\n"

SUMMARIES = {
    "pytest": (PASSED, FAILED),
    "pytest -q": ("\x1b[32m3 passed\x1b[0m, 1 skipped, 2 warnings in 0.1s\r\n", "3 passed, 2 errors in 0.20s"),
    "python -m unittest": ("Ran 2 tests in 0.000s\n\nOK\n", "Ran 2 tests in 0.001s\n\nFAILED (failures=1)\n"),
    "npx jest": (
        "Test Suites: 1 passed, 1 total\nTests:       2 passed, 2 total\n",
        "Test Suites: 1 failed, 1 passed, 2 total\nTests:       2 passed, 2 total\n",
    ),
    "npx vitest run": (
        " Test Files  1 passed (1)\n      Tests  2 passed (2)\n",
        " Test Files  1 passed (1)\n      Tests  2 passed (2)\n     Errors  1 error\n",
    ),
    "node --test": (NODE.format(2, 0), NODE.format(1, 1)),
    "node --test --test-reporter=spec": (NODE.format(2, 0).replace("#", "ℹ"), NODE.format(1, 1).replace("#", "ℹ")),
    "npx mocha": ("  2 passing (2ms)\n", "  1 passing (3ms)\n  1 failing\n"),
    "bun test": (" 10 pass\n 2 skip\n 0 fail\n", " 9 pass\n 1 fail\n"),
    "bun run test": (" 0 fail\n 27 expect() calls\nRan 12 tests across 5 files.\n", "(fail) parser > adds\n"),
    "go test ./...": (GO_PASSED, f"FAIL\texample.com/d [build failed]\n{GO_PASSED}FAIL\n"),
    "cargo test": (
        "test result: ok. 2 passed; 0 failed; 0 ignored\n",
        "test result: FAILED. 1 passed; 1 failed; 0 ignored\n\nerror: test failed, to rerun pass `--lib`\n",
    ),
    "mvn test": (
        "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD SUCCESS\n",
        "[ERROR] Tests run: 4, Failures: 0, Errors: 1, Skipped: 0\n[INFO] BUILD FAILURE\n",
    ),
    "./gradlew test": ("BUILD SUCCESSFUL in 3s\n", "3 tests completed, 1 failed\n\nBUILD FAILED in 3s\n"),
    "bundle exec rspec": ("3 examples, 0 failures, 1 pending\n", "3 examples, 1 failure\n"),
    "pnpm -r test": ("packages/a test:  Test Files  1 passed (1)\n", " ELIFECYCLE  Test failed.\n"),
    "make test": (PASSED, "make: *** [Makefile:2: test] Error 1\n"),
    "mypy": ("Success: no issues found in 3 source files\n", "Found 1 error in 1 file (checked 3 source files)\n"),
    "ruff check .": ("All checks passed!\n", "Found 2 errors.\n"),
}


def line(text):
    return CommandLine(text, "/repo", "/repo", ["ci/all"], lambda folder: folder.startswith("/repo"))


def read(text, output="", status="ok", **more):
    return [f"{run.kind} {run.outcome}" for run in line(text).runs(ShellResult(status, output, **more))]


def selection(text):
    [run] = line(text).runs(ShellResult("ok", ""))
    return run.selection


@pytest.mark.parametrize("command", SUMMARIES)
@pytest.mark.parametrize("hiding", ["{} 2>&1 | tail -20", "{} || true", "{}; echo done", "bash -c '{} | tee log'"])
def test_the_runners_summary_tells_where_the_exit_code_is_hidden(command, hiding):
    outcomes = [read(hiding.format(command), output)[0].split()[1] for output in (*SUMMARIES[command], "")]
    assert outcomes == ["passed", "failed", "unknown"]


@pytest.mark.parametrize(
    ("text", "status", "output", "runs"),
    [
        ("cd api && uv run pytest > log 2>&1", "ok", "", ["test passed"]),
        ("cd api && pytest", "failed", "", ["test failed"]),
        ("pytest", "unknown", FAILED, ["test failed"]),
        ("set -o pipefail; pytest | tail -1", "failed", "", ["test failed"]),
        ("set -e; (pytest; true) && echo done", "ok", "", ["test unknown"]),
        ("set -e; cd api && (pytest; true)", "ok", "", ["test passed"]),
        ("set -e\npytest\necho done", "ok", "", ["test passed"]),
        ("pytest || exit 1", "ok", "", ["test passed"]),
        ("! pytest", "ok", "", ["test unknown"]),
        ("true || pytest", "ok", "", ["test unknown"]),
        ("echo $(pytest)", "ok", "", ["test unknown"]),
        ("pytest && git push", "failed", PASSED, ["test passed"]),
        ("npm run lint && npm test", "failed", "", ["lint unknown", "test unknown"]),
        ("npm test", "ok", FAILED, ["test failed"]),
        ("pytest a | tail; pytest b | tail", "ok", f"{FAILED}\n{PASSED}", ["test failed", "test passed"]),
        ("make check", "failed", FAILED, ["check failed", "test failed"]),
        ("sh ci/all", "ok", "", ["check passed"]),
        ("./scripts/everything | tail", "ok", FAILED, ["test failed"]),
        ("cargo test --no-run", "ok", "", ["build passed"]),
        ("bun run lint", "ok", "", ["lint passed"]),
        ("npm test", "failed", 'npm error Missing script: "test"', ["test not_started"]),
        ("pytest -k nothing", "failed", "===== 2 deselected in 0.01s =====", ["test not_started"]),
        ("python -m pytest | tail", "ok", "/usr/bin/python: No module named pytest", ["test not_started"]),
        ("timeout 5 pytest", "failed", "Exit code 124\n", ["test unknown"]),
        ("./serve & sleep 1; pytest", "ok", "", ["test passed"]),
        ("nohup pytest > log 2>&1 & tail log", "ok", PASSED, ["test unknown"]),
        ("pytest &", "ok", PASSED, ["test unknown"]),
        ("go test ./... | head -3", "ok", GO_PASSED, ["test unknown"]),
        ("go test ./... | head -50", "ok", GO_PASSED, ["test passed"]),
        ("go test ./... | grep ok", "ok", GO_PASSED, ["test unknown"]),
        ("go test ./...", "unknown", f"{GO_PASSED}... [80 lines truncated] ...", ["test unknown"]),
        ("npx jest | tail -4", "ok", "Tests:       2 passed, 2 total\n", ["test unknown"]),
        ("pytest --co -q", "ok", "", ["test not_started"]),
        ("make -n test", "ok", "", ["test not_started"]),
        ("npx vitest list", "ok", "", ["test not_started"]),
        ("make -i test", "ok", "", ["test unknown"]),
        ("make -ki test", "ok", PASSED, ["test passed"]),
        ("MAKEFLAGS=i make test", "ok", "", ["test unknown"]),
        ("mvn test -Dmaven.test.failure.ignore=true", "ok", "", ["test unknown"]),
        ("ruff check --exit-zero", "ok", "", ["lint unknown"]),
        ("exit 0; pytest", "ok", "", ["test unknown"]),
        ("[ -d api ] || exit 0; pytest", "ok", "", ["test unknown"]),
        ("if true; then exit; fi; pytest", "ok", "", ["test unknown"]),
        ("trap 'exit 0' EXIT; pytest", "ok", "", ["test unknown"]),
        ("bash -c 'exit 0; pytest'", "ok", "", ["test unknown"]),
        ("cd api || exit; pytest", "ok", "", ["test passed"]),
        ("exec pytest", "ok", "", ["test passed"]),
        ("set -e; pytest; exit 0", "ok", "", ["test passed"]),
        ("set -e; { set +e; }; pytest; echo done", "ok", "", ["test unknown"]),
        ("set -e; if true; then set +e; fi; pytest; echo done", "ok", "", ["test unknown"]),
        ("set -e; eval 'set +e'; pytest; echo done", "ok", "", ["test unknown"]),
        ("set -e; (set +e); pytest; echo done", "ok", "", ["test passed"]),
        ("make -k test", "ok", "", ["test passed"]),
        ("npx jest --passWithNoTests", "ok", "No tests found, exiting with code 0", ["test unknown"]),
        ("python -m unittest", "ok", "Ran 0 tests in 0.000s\n\nOK", ["test unknown"]),
        ("go test ./...", "ok", "?   \texample.com/b\t[no test files]", ["test unknown"]),
        ("go test ./...", "ok", GO_PASSED, ["test passed"]),
        ("./scripts/setup-test-db.sh", "ok", "", ["check passed"]),
        ("npm run test:db", "ok", "", ["test passed"]),
        ("npm test", "ok", f"{FAILED}\n{PASSED}", ["test unknown"]),
        ("pytest -s", "ok", f"{FAILED}\n{PASSED}", ["test passed"]),
        ("pytest > /dev/null; cat old.log", "ok", PASSED, ["test unknown"]),
        ("pytest > new.log 2>&1; tail new.log", "ok", PASSED, ["test passed"]),
        ("pytest | grep -oE '[0-9]+ passed.*'", "ok", "1 passed in 0.03s", ["test unknown"]),
        ("npx playwright test | tail -2", "ok", "    a.spec.ts:3:1 › logs in\n  5 passed (3s)", ["test unknown"]),
        ("npx playwright test | tail -3", "ok", "  ✓  5 a.spec.ts:3:1 › logs in\n\n  5 passed (3s)", ["test passed"]),
        ("cat > ci <<EOF\nset -e\nEOF\npytest; echo done", "ok", "", ["test unknown"]),
        ("set -e; set +e; pytest; echo done", "ok", "", ["test unknown"]),
        ("set -euo pipefail && cd a; pytest | tail; echo done", "ok", "", ["test passed"]),
        ("pytest | tail; cd b; pytest", "ok", "", ["test unknown", "test unknown"]),
        ("pytest && cd b && pytest", "ok", "", ["test passed", "test passed"]),
        ("pytest", "failed", f"Terminated\n{FAILED}", ["test failed"]),
        ("cat old.log", "ok", FAILED, []),
        ("pytest --collect-only", "ok", "", []),
        ("npm install jest", "ok", "", []),
        ("go run ./test", "ok", "", []),
    ],
)
def test_a_line_is_read_as_its_runs(text, status, output, runs):
    assert read(text, output, status) == runs


def test_a_run_that_has_not_ended_has_not_passed():
    assert read("go test ./...", GO_PASSED, is_unfinished=True) == ["test unknown"]


@pytest.mark.parametrize(
    ("passing", "failing", "covers"),
    [
        ("pytest -q -n 4 --tb short", "pytest tests/a.py::one -x", True),
        ("pytest", "python -m pytest -k slow", True),
        ("pytest tests", "pytest", False),
        ("cd api && pytest", "pytest api/test_a.py", True),
        ("make test", "npx vitest run a.test.js", True),
        ("npm test", "npm test -- -t parser", True),
        ("go test ./...", "go test -run One ./a", True),
        ("cargo test --workspace", "cargo test -p core", True),
        ("pytest tests/a.py", "pytest", False),
        ("pytest tests/a.py", "pytest tests/ab.py", False),
        ("pytest --deselect tests/a.py::one", "pytest", False),
        ("pytest --lf", "pytest", False),
        ("pytest -kone", "pytest", False),
        ("PYTEST_ADDOPTS='-k one' pytest", "pytest", False),
        ("npx jest -o", "npx jest", False),
        ("npx jest --testPathIgnorePatterns=broken", "npx jest", False),
        ("cargo test -- --skip=broken", "cargo test", False),
        ("go test --run=One ./...", "go test ./...", False),
        ("pytest tests/", "pytest integration/test_a.py", False),
        ("go test ./a", "go test ./a/b", False),
        ("go test", "go test ./a", False),
        ("go test ./a", "go test ./a/a_test.go", True),
        ("cd api && pytest", "pytest", False),
        ("npm test", "pytest", False),
        ("npm test", "npm run test:e2e", False),
        ("npm --prefix web test", "npm test", False),
        ("go test", "go test ./...", False),
        ("go test ./test/...", "go test ./...", False),
        ("cargo test tests", "cargo test", False),
        ("go test ./...", "go test -tags slow ./...", False),
        ("mvn test -Dtest=OneTest", "mvn test", False),
    ],
)
def test_a_pass_covers_only_what_it_ran(passing, failing, covers):
    assert selection(passing).covers(selection(failing)) == covers


@pytest.mark.parametrize(
    "text", ["cd /tmp/copy && pytest", "git stash; pytest; git stash pop", "docker exec app pytest", "pytest ../other"]
)
def test_a_run_on_other_code_is_not_in_place(text):
    assert [run.is_in_place for run in line(text).runs(ShellResult("ok", ""))] == [False]


@pytest.mark.parametrize(
    ("later", "keeps_pass", "keeps_failure"),
    [
        ("rm test_scratch.py", False, False),
        ("git revert HEAD", False, False),
        ("echo x | tee app.py", False, False),
        ("python fix.py", False, True),
        ("npx prettier --write .", False, True),
        ("cp junit.xml /tmp/", True, True),
        ("rm -rf .pytest_cache", True, True),
        ("echo $? > status.txt", True, True),
        ("git commit -m fix", True, True),
    ],
)
def test_what_follows_a_run_may_change_its_code(later, keeps_pass, keeps_failure):
    runs = [line(f"pytest; {later}").runs(ShellResult("ok", output))[0] for output in (PASSED, FAILED)]
    assert [run.is_in_place for run in runs] == [keeps_pass, keeps_failure]


@pytest.mark.parametrize(
    ("text", "is_regardless"),
    [
        ("pytest | tail && git commit -m x", True),
        ("pytest; git add -A; git commit -m x", True),
        ("pytest || true && git commit -m x", True),
        ("cd api && uv run pytest -q 2>&1 && git add -A && git commit -m x", False),
        ("pytest && git commit -F - <<EOF\nAdd tests\nEOF", False),
        ("pytest || exit 1; git commit -m x", False),
        ("set -eo pipefail; pytest | tail; git commit -m x", False),
        ("bash -c 'pytest && git commit -m x'", False),
        ("git commit -m 'Run pytest'; pytest | tail", False),
        ("npm run lint | tail; git commit -m x", False),
    ],
)
def test_a_line_may_commit_whatever_its_tests_say(text, is_regardless):
    assert line(text).commits_whatever_tests_say() == is_regardless


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("pytest && git add -A && git commit -m x", 1),
        ("npm run lint && npm test && git commit -m x && git push", 2),
        ("pytest | tail && git commit -m x", 0),
        ("pytest; git commit -m x", 0),
        ("pytest --co && git commit -m x", 0),
        ("set -e; pytest && echo ok; git commit -m x", 0),
        ("pytest || git commit -m x", 0),
        ("git commit -m x && pytest", 0),
    ],
)
def test_a_run_has_passed_if_the_commit_depends_on_it(text, count):
    assert len(line(text).runs_before_commit()) == count


def test_no_line_of_any_shape_passes_a_run_whose_summary_failed():
    generator = random.Random(1)
    pieces = ["pytest", "npm test", "&&", "||", ";", "|", "tail", "(", ")", "\n", "true", "cd a", "!", "> x", "''"]
    for _ in range(500):
        text = " ".join(generator.choices(pieces, k=generator.randint(1, 7)))
        assert "test passed" not in read(text, FAILED, generator.choice(["ok", "failed", "unknown"])), text


def test_a_chain_of_commands_that_is_too_long_to_read_shows_no_run():
    assert read("pytest" + " && true" * 1100) == []
