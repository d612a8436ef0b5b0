"""Check the lab's policy, every profile and every experiment, as they are in the working tree."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial

from casan_git.cli.arguments import Parser
from casan_git.cli.lab.options import lab_parser, repo_if_any
from casan_git.cli.render.terminal import label, plain, print_json
from casan_git.detect.redact import redact
from casan_git.lab.library import EXPERIMENTS, PROJECT_FOLDER, Library, has_uncommitted, working_library
from casan_git.lab.operate.roles import read_settings
from casan_git.lab.operate.skills import project_skills
from casan_git.lab.policy import read_policy
from casan_git.lab.resolve import fixture_of, read_hosts, read_workloads, resolve
from casan_git.model.errors import EXIT_FAIL, EXIT_PASS, CasanError
from casan_git.policy.catalogue import built_in

EXAMPLES = """
casan lab validate
"""
UNCOMMITTED = f"{PROJECT_FOLDER}/ has changes that are not committed. Runs use only what is committed."


def parser() -> Parser:
    parser = lab_parser("validate", __doc__, EXAMPLES)
    parser.add_argument("experiments", metavar="EXPERIMENT", nargs="*", help="by default, all")
    return parser


def run(args: Namespace) -> int:
    with repo_if_any() as repo:
        library, notes = working_library(repo), [UNCOMMITTED] * has_uncommitted(repo)
    results = {name: _problem(check) for name, check in _checks(library, args.experiments, args.backend)}
    code = EXIT_FAIL if any(results.values()) else EXIT_PASS
    if args.json:
        checks = [{"what": name, "status": "FAIL" if why else "PASS", "problem": why} for name, why in results.items()]
        print_json({"exitCode": code, "checks": checks, "notes": notes})
        return code
    for name, problem in results.items():
        print(
            f"{label('FAIL' if problem else 'PASS')}  {plain(name)}", *map(plain, problem.splitlines()), sep="\n      "
        )
    for note in notes:
        print(f"Note: {note}")
    return code


def _checks(library: Library, names: list[str], backend: str | None) -> Iterator[tuple[str, Callable[[], object]]]:
    yield "policy", lambda: read_policy(library)
    yield "roles and skills", lambda: (read_settings(library), project_skills(library))
    yield "host profiles", lambda: read_hosts(library)
    yield "workload profiles", lambda: [fixture_of(library, workload) for workload in read_workloads(library)]
    for name in names or library.names(EXPERIMENTS):
        yield name, partial(resolve, library, name, backend)


def _problem(check: Callable[[], object]) -> str:
    try:
        check()
    except CasanError as error:
        return redact(str(error), built_in().scanner())
    return ""
