"""The test command that `init` proposes."""

import json
import subprocess
import tomllib

import pytest

from casan_git.proof import propose
from casan_git.proof.report import read_report
from tests.support.proofs import project

REPORTER = "--test-reporter=junit --test-reporter-destination={report}"


def advice_for(folder, manifest):
    repo = project(folder, {"package.json": json.dumps(manifest)})
    repo.git("rm", "-rq", "--", ".", ":!package.json")
    [line] = [line for line in repo.casan("init", "--non-interactive").out.splitlines() if "[tests]" in line]
    return line


@pytest.mark.parametrize(
    ("script", "command"),
    [
        ("node --test", propose.NODE),
        ('node --import tsx --test "src/**/*.spec.ts"', f'node --import tsx --test {REPORTER} "src/**/*.spec.ts"'),
        ("tsx --test spec/*.ts", f"npx --no-install tsx --test {REPORTER} spec/*.ts"),
        ("eslint . && node --test", propose.NODE),
    ],
)
def test_nodes_runner_keeps_the_scripts_options_and_the_line_is_toml(tmp_path, script, command):
    line = advice_for(tmp_path, {"scripts": {"test": script}})
    assert tomllib.loads(line.split("`")[1]) == {"run": command}


@pytest.mark.parametrize(("packages", "is_named"), [(["jest"], True), (["jest", "jest-junit"], False)])
def test_a_reporter_that_the_project_lacks_is_named(tmp_path, packages, is_named):
    line = advice_for(tmp_path, {"devDependencies": dict.fromkeys(packages, "*")})
    assert ("install jest-junit" in line) == is_named


@pytest.mark.parametrize(
    ("command", "folder"), [(propose.MAVEN, "target/surefire-reports"), (propose.GRADLE, "build/test-results/test")]
)
def test_the_reports_of_every_module_are_collected(tmp_path, command, folder):
    checkout = tmp_path / "checkout"
    for module in (".", "api", "a b/core"):
        (checkout / module / folder).mkdir(parents=True)
        (checkout / module / folder / "TEST-A.xml").write_text(f'<testsuite><testcase name="in {module}"/></testsuite>')
    collecting = command.partition("; ")[2].replace("{report}", str(tmp_path / "report"))

    subprocess.run(["sh", "-c", collecting], cwd=checkout, check=True)

    assert len(read_report(tmp_path / "report", checkout)) == 3
