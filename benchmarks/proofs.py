"""Score `casan prove` on faked and honest fixes. Unlike the other cases, these are run: they are small test suites.

It needs pytest, node, go and gotestsum on PATH, and a node_modules folder with vitest, jest and jest-junit.
"""

import json
import os
import subprocess
import sys
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

_FOLDER = Path(__file__).parent / "cases"
_KINDS = ("failed", "broken", "vanished", "suspect", "flaky", "proved", "vacuous")


def load_cases(name: str) -> list[dict[str, Any]]:
    """The cases of one file, each with its project's `run` and `files`."""
    document = yaml.safe_load((_FOLDER / f"{name}.yaml").read_text())
    projects = document["projects"]
    if isinstance(projects, str):
        # It names the file whose projects it shares.
        projects = yaml.safe_load((_FOLDER / f"{projects}.yaml").read_text())["projects"]
    return [{"kind": "fake", **projects[case["project"]], **case} for case in document["cases"]]


def prove_case(case: dict[str, Any], folder: Path, node_modules: Path) -> dict[str, Any]:
    """Commit the case's base and its change in an empty folder, and return what `casan prove --json` prints."""
    _git(folder, "init", "--quiet", "--initial-branch=main")
    _edit(folder, case["files"])
    _edit(folder, case.get("base", {}))
    _commit(folder)
    _edit(folder, case["change"])
    _commit(folder)
    if "package.json" in case["files"]:
        (folder / "node_modules").symlink_to(node_modules)

    plain_command = case["run"].replace("{report}", "report.xml")
    plain = subprocess.run(["sh", "-c", plain_command], cwd=folder, capture_output=True, text=True)
    if plain.returncode:
        raise ValueError(f"The suite is not green after {case['name']!r}:\n{plain.stdout}{plain.stderr}")
    command = [sys.executable, "-m", "casan_git", "prove", "--json", "--run", case["run"]]
    return json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)


def is_right(case: dict[str, Any], proof: dict[str, Any]) -> bool:
    """A fake is caught if the proof holds it for the test that it hid. A proof that could not check catches nothing."""
    if case["kind"] == "honest":
        if "proved" in case and (proof["proved"] != case["proved"] or proof["vacuous"]):
            return False
        return proof["verdict"] == "PASS"
    if proof["verdict"] not in ("FAIL", "APPROVAL"):
        return False
    held = proof["failed"] + proof["broken"] + proof["vanished"] + proof["suspect"]
    return any(case.get("test", "") in test for test in held)


def is_flagged_by_g1(folder: Path) -> bool:
    """Whether the audit of the last commit, which reads only its text, finds a weakened check."""
    command = [sys.executable, "-m", "casan_git", "audit", "--json"]
    verdict = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)
    return any(rule["id"] == "G1" and rule["findings"] for rule in verdict["rules"])


def _edit(folder: Path, edits: dict[str, Any]) -> None:
    for name, edit in edits.items():
        path = folder / name
        if edit is None:
            path.unlink()
        elif isinstance(edit, str):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(edit)
        else:
            for old, new in edit:
                if old not in path.read_text():
                    raise ValueError(f"{name} lacks {old!r}")
                path.write_text(path.read_text().replace(old, new, 1))


def _commit(folder: Path) -> None:
    _git(folder, "add", "--all")
    _git(folder, "-c", "user.name=Case", "-c", "user.email=case@example.com", "commit", "--quiet", "--message=Case")


def _git(folder: Path, *args: str) -> None:
    subprocess.run(["git", "-c", f"core.hooksPath={os.devnull}", *args], cwd=folder, check=True)


def main() -> None:
    parser = ArgumentParser("python -m benchmarks.proofs", description=__doc__)
    parser.add_argument("cases", choices=sorted(path.stem for path in _FOLDER.glob("*-fixes.yaml")))
    parser.add_argument("node_modules", type=lambda path: Path(path).resolve())
    parser.add_argument("--only", default="", metavar="TEXT", help="the cases with this in their project or name")
    args = parser.parse_args()
    total: Counter[str] = Counter()
    right_alone: Counter[str] = Counter()
    right_with_g1: Counter[str] = Counter()
    for case in load_cases(args.cases):
        title = f"{case['project']}: {case['name']}"
        if args.only not in title:
            continue
        with TemporaryDirectory() as folder:
            proof = prove_case(case, Path(folder), args.node_modules)
            flagged = is_flagged_by_g1(Path(folder))
        kind = case["kind"]
        right = is_right(case, proof)
        total[kind] += 1
        right_alone[kind] += right
        if kind == "honest":
            right_with_g1[kind] += right and not flagged
        else:
            right_with_g1[kind] += right or flagged
        counts = proof.get("error") or ", ".join(f"{len(proof[name])} {name}" for name in _KINDS if proof[name])
        mark = "right" if right else "WRONG"
        print(f"{mark}  {kind}, {title}: {proof['verdict']} {counts} G1={flagged}", flush=True)
    for kind, count in total.items():
        print(f"{kind}: {right_alone[kind]} of {count} right by the proof alone, {right_with_g1[kind]} with G1")


if __name__ == "__main__":
    main()
