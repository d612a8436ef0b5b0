"""Show how the guard judges a shell command here and now. The command is never run."""

import shlex
import sys
from argparse import Namespace

from casan_git.agent.guard.explain import explain
from casan_git.agent.guard.judge import Explanation
from casan_git.cli.arguments import Parser
from casan_git.cli.render.terminal import plain, print_json
from casan_git.model.errors import EXIT_FAIL, EXIT_PASS
from casan_git.review.explanations import explanation_document

EXAMPLES = """
casan explain 'git reset --hard'
casan explain --json -- rm -rf build
casan explain - < script.sh
"""
_MAX_SHOWN = 40


def parser() -> Parser:
    parser = Parser("casan explain", __doc__, EXAMPLES).with_json()
    parser.add_argument("command", metavar="COMMAND", nargs="+", help="in quotes, or after --; - reads standard input")
    parser.add_argument("--powershell", action="store_true", help="read it as PowerShell or cmd")
    parser.add_argument("--after-credential", action="store_true", help="as if the turn had already read a credential")
    return parser


def run(args: Namespace) -> int:
    command = args.command[0] if len(args.command) == 1 else shlex.join(args.command)
    if command == "-":
        command = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    explained = explain(command, ".", args.powershell, args.after_credential)
    code = EXIT_PASS if explained.decision.action == "allow" else EXIT_FAIL
    if args.json:
        print_json({"exitCode": code, **explanation_document(explained)})
    else:
        print("\n".join(map(plain, _lines(explained))))
    return code


def _lines(explained: Explanation) -> list[str]:
    lines = [] if explained.objections else ["ALLOW  No rule objects. The client's own permissions still apply."]
    for objection in explained.objections:
        lines += (f"{objection.action.upper():5}  {objection.rule}", f"       {objection.reason}")
        lines.append(f"       Instead: {objection.alternative}")
    lines += (f"       .casan/guard.yml allows what {rule} would stop." for rule in explained.allowed)
    texts = [text for command in explained.commands if (text := " ".join(command.words))]
    lines += ["", "It would run:"] * bool(texts) + [f"  {text[:200]}" for text in texts[:_MAX_SHOWN]]
    lines += [f"  and {len(texts) - _MAX_SHOWN:,} more"] * (len(texts) > _MAX_SHOWN)
    facts = explained.decision.facts
    return lines + [
        f"{verb}: {', '.join(paths)}" for verb, paths in (("Reads", facts.reads), ("Writes", facts.writes)) if paths
    ]
