"""The hooks on the two ends of a push."""

import os
import sys

from casan_git.cli.hooks.checking import mention_missing_stages, report
from casan_git.cli.render.errors import report_error
from casan_git.cli.render.exchange import warn_of_damage
from casan_git.cli.render.terminal import progress
from casan_git.commits import framework, pushing
from casan_git.commits.in_force import head_policy
from casan_git.commits.pushing import Update
from casan_git.git.repo import Repo
from casan_git.model.errors import EXIT_FAIL, EXIT_PASS, CasanError
from casan_git.model.verdict import combined


def pre_push(destination: list[str]) -> int:
    if framework.is_calling() and not destination:
        first, destination = framework.first_in_push()
        updates = [Update(*first)]
    else:
        updates = [Update(ref, old, new) for _, new, ref, old in (line.rsplit(maxsplit=3) for line in _input())]
    with Repo() as repo:
        if framework.is_calling():
            updates += (Update(name, "", name) for name in framework.named_in_push(repo))
        mention_missing_stages(repo)
        policy = head_policy(repo)
        with progress("commit") as show:
            judged = pushing.judge_outgoing(repo, pushing.outgoing(repo, updates), policy, show)
        verdicts = [*(verdict for _, verdict in judged), *pushing.judge_tags(repo, updates, policy)]
        # Their warnings were shown when the commits were made.
        failing = [verdict.without_warnings() for verdict in verdicts if verdict.exit_code == EXIT_FAIL]
        if failing and report(repo, combined(failing), policy, "push"):
            return EXIT_FAIL
        if updates and all(update.is_evidence for update in updates):
            return EXIT_PASS
        # The code may go without its evidence: the gate then says what is missing.
        for step in (
            lambda: pushing.attest_own(repo, [item for item, _ in judged], policy),
            lambda: warn_of_damage(pushing.publish(repo, destination, updates, policy)),
        ):
            try:
                step()
            except CasanError as error:
                report_error(error, ())
    return EXIT_PASS


def pre_receive(_: list[str]) -> int:
    from casan_git.cli.render.gate import print_gate
    from casan_git.gate.receive import gate_push

    updates = [Update(ref, old, new) for old, new, ref in (line.split(" ") for line in _input())]
    code = EXIT_PASS
    with Repo() as repo:
        for result in gate_push(repo, updates):
            print_gate(result)
            code = max(code, result.exit_code)
    return code


def _input() -> list[str]:
    return [line for line in os.fsdecode(sys.stdin.buffer.read()).split("\n") if line.strip()]
