"""Say whether an experiment, or each of them, could run on this machine now. Nothing is started or recorded."""

from argparse import Namespace
from collections.abc import Iterator

from casan_git.cli.arguments import Parser
from casan_git.cli.lab.doctor import print_needs
from casan_git.cli.lab.options import lab_parser, repo_if_any
from casan_git.git.repo import Repo
from casan_git.lab.authority import decisions_for, refuse_if_blocked
from casan_git.lab.backends.images import build_command, image_for
from casan_git.lab.backends.interface import Need, backend
from casan_git.lab.backends.programs import installed
from casan_git.lab.library import EXPERIMENTS, committed_library
from casan_git.lab.policy import APPROVAL, blocks
from casan_git.lab.resolve import Plan, resolve
from casan_git.model.errors import CasanError

EXAMPLES = """
casan lab preflight npm-threat-001
"""


def parser() -> Parser:
    parser = lab_parser("preflight", __doc__, EXAMPLES)
    parser.add_argument("experiments", metavar="EXPERIMENT", nargs="*", help="by default, all")
    return parser


def run(args: Namespace) -> int:
    with repo_if_any() as repo:
        library = committed_library(repo)
        plans = [resolve(library, name, args.backend) for name in args.experiments or library.names(EXPERIMENTS)]
        backends = sorted({plan.host.backend for plan in plans})
        needs = [need for name in backends for need in backend(name).needs() if need.purpose != "build"]
        needs.append(Need("a git repository for the evidence", bool(repo), "Run it inside one."))
        needs += (need for plan in plans for need in _of_plan(repo, plan))
    return print_needs(needs, args.json, ("run",))


def _of_plan(repo: Repo | None, plan: Plan) -> Iterator[Need]:
    name, kind, toolchains = plan.experiment.id, plan.host.backend, plan.workload.toolchains
    yield Need(f"{name}: image", bool(image_for(kind, toolchains)), build_command(kind, toolchains))
    if plan.workload.packages:
        yield Need(f"{name}: npm, to fetch packages", bool(installed("npm")), "Install Node.js and npm.")
    if repo:
        decisions = decisions_for(repo, plan, approved=False)
        try:
            refuse_if_blocked(plan, decisions)
        except CasanError as error:
            only_approval = all(one.decision == APPROVAL for one in decisions if blocks(plan.policy, one))
            yield Need(f"{name}: policy", False, f"{error.cause} {error.fix}", "approval" if only_approval else "run")
        else:
            yield Need(f"{name}: policy", True, "")
