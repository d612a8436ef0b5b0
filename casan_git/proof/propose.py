"""Guess a project's test command from the files in its root."""

import shutil
from contextlib import suppress
from pathlib import Path

from casan_git.detect.formats import load_json
from casan_git.git.repo import Repo

PYTEST = "pytest --junitxml={report}"
VITEST = "npx --no-install vitest run --reporter=junit --outputFile={report}"
JEST = "JEST_JUNIT_OUTPUT_FILE={report} npx --no-install jest --ci --reporters=jest-junit"
_NODE_OPTIONS = "--test --test-reporter=junit --test-reporter-destination={report}"
NODE = f"node {_NODE_OPTIONS}"
GO = "gotestsum --junitfile {report} -- ./..."
_COLLECT = "mkdir {report}; find . -path '*/%s*.xml' | tar -cf - -T - | tar -xf - -C {report}"
"""Each module of a project writes its reports into a folder of its own."""
MAVEN = "mvn -B -q test -Dmaven.test.failure.ignore; " + _COLLECT % "surefire-reports/TEST-"
GRADLE = "./gradlew test --continue; " + _COLLECT % "build/test-results/"
RSPEC = "bundle exec rspec --format RspecJunitFormatter --out {report}"

_MENTIONS_OF_PYTEST = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements*.txt", "requirements/*.txt")


def propose_command(repo: Repo) -> str | None:
    if repo.root is None:
        return None
    root = Path(repo.root)
    return _for_python(root) or _for_javascript(root) or _for_others(root)


def _for_python(root: Path) -> str | None:
    has_own_files = any((root / name).exists() for name in ("pytest.ini", "conftest.py", "tests/conftest.py"))
    has_tests = any(root.glob("tests/test_*.py")) or any(root.glob("test_*.py"))
    is_mentioned = any("pytest" in _text(path) for glob in _MENTIONS_OF_PYTEST for path in root.glob(glob))
    if not (has_own_files or has_tests or is_mentioned):
        return None
    if (root / "uv.lock").exists():
        return f"uv run {PYTEST}"
    return f"python -m {PYTEST}"


def _for_javascript(root: Path) -> str | None:
    with suppress(ValueError, AttributeError, TypeError):
        manifest = load_json(_text(root / "package.json"))
        packages = manifest.get("dependencies", {}) | manifest.get("devDependencies", {})
        script = manifest.get("scripts", {}).get("test", "")
        if "vitest" in packages:
            return VITEST
        if "jest" in packages:
            return JEST
        if "--test" in script.split():
            return _for_node(script)
    return None


def _for_node(script: str) -> str:
    """Node's runner has no file of settings, so the script's own loaders and files must be kept."""
    if not script.startswith(("node ", "tsx ")) or "--test-reporter" in script or set(script) & set(";&|"):
        return NODE
    command = " ".join(_NODE_OPTIONS if word == "--test" else word for word in script.split(" "))
    if script.startswith("tsx "):
        return f"npx --no-install {command}"
    return command


def missing_reporter(repo: Repo, command: str) -> str | None:
    """Name what the proposed command needs in order to write its report, if the project seems to lack it."""
    root = Path(repo.root or "")
    if command == JEST and "jest-junit" not in _text(root / "package.json"):
        return "jest-junit"
    if command == RSPEC and "rspec_junit_formatter" not in _text(root / "Gemfile"):
        return "rspec_junit_formatter"
    if command == GO and not shutil.which("gotestsum"):
        return "gotestsum"
    return None


def _for_others(root: Path) -> str | None:
    for name, command in (("go.mod", GO), ("pom.xml", MAVEN), ("gradlew", GRADLE), (".rspec", RSPEC)):
        if (root / name).exists():
            return command
    return None


def _text(path: Path) -> str:
    if not path.is_file():
        return ""
    return path.read_text(encoding="utf-8-sig", errors="replace")
