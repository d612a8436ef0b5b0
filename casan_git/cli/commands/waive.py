"""Accept a finding, as an approver, for a reason and for a time.

It needs a person: a passphrase, a confirmation or a login. A waiver is keyed on the rule, the file and the content,
so it survives rebases and squashes.
"""

import re
import shlex
import sys
from argparse import Namespace
from collections.abc import Sequence

from casan_git.adopt.approving import Terms, grant
from casan_git.cli.arguments import Parser
from casan_git.cli.render.terminal import count, plain, print_json, print_table, say
from casan_git.cli.render.text import place
from casan_git.cli.render.waivers import WAIVER_HEADS, waiver_document, waiver_row
from casan_git.commits.waivers import DEFAULT_DAYS, MAX_DAYS, Target
from casan_git.gate import waivable
from casan_git.git.repo import Repo
from casan_git.model.finding import UNWAIVABLE, Finding
from casan_git.review.documents import finding_document

EXAMPLES = """
casan waive 3fa9c1d2 --reason "a made-up key for the parser's tests"
casan waive --request 3fa9c1d2                print it for an approver elsewhere
casan waive --range main..topic --reason "made before we adopted casan"
casan waive --list
"""
_NO_REASON = "WHY"


def parser() -> Parser:
    parser = Parser("casan waive", __doc__, EXAMPLES).with_json()
    add = parser.add_argument
    add("fingerprints", metavar="FINGERPRINT", nargs="*", default=[], help="as shown with the finding")
    add("--reason", default="", help="why it may stand; reviewers will read this")
    add(
        "--days",
        type=int,
        default=DEFAULT_DAYS,
        help=f"how long it lasts, up to {MAX_DAYS} (default: {DEFAULT_DAYS})",
    )
    add("--range", metavar="A..B", help="where to look; with no fingerprint, accept its commits that lack a record")
    add("--request", action="store_true", help="sign nothing; print the finding and the command for an approver")
    add("--list", action="store_true", help="show every waiver, and whether it is stale or expired")
    add(
        "--key", metavar="FILE", help="an SSH key with a passphrase, or the public key of one in a confirming ssh-agent"
    )
    add("--keyless", action="store_true", help="sign through a Sigstore login")
    add("--rule", help="with --path and a whole fingerprint, a finding that is on another machine")
    add("--path", help="the file of that finding")
    return parser


def run(args: Namespace) -> int:
    _check_usage(args)
    with Repo() as repo:
        if args.list:
            return _list(repo, args.json)
        if args.rule:
            return _sign(repo, [Target(args.rule.upper(), args.path, args.fingerprints[0].lower())], args)
        if args.fingerprints:
            findings = waivable.find_findings(repo, args.fingerprints, args.range)
        else:
            findings = waivable.unattested_findings(repo, args.range)
        if args.request:
            return _request(findings, args)
        print(*map(_described, findings), sep="\n", file=sys.stderr)
        return _sign(repo, list(dict.fromkeys(map(Target.of, findings))), args)


def _check_usage(args: Namespace) -> None:
    if not (args.list or args.fingerprints or args.range):
        parser().error("give a fingerprint, --range or --list")
    if not (args.list or args.request) and args.reason.strip(" .…\t\n") in ("", _NO_REASON):
        parser().error("--reason is required: say in your own words why the finding may stand")
    if not 1 <= args.days <= MAX_DAYS:
        parser().error(f"--days goes from 1 to {MAX_DAYS}")
    whole = re.fullmatch("[0-9a-f]{32}", " ".join(args.fingerprints).lower())
    if (args.rule or args.path) and not (args.rule and args.path and whole and not args.request):
        parser().error("--rule and --path go together, with one whole fingerprint and without --request")
    if args.rule and args.rule.upper() in UNWAIVABLE:
        parser().error(f"{args.rule.upper()} cannot be waived")


def _sign(repo: Repo, targets: Sequence[Target], args: Namespace) -> int:
    record, enrolment = grant(repo, targets, Terms(args.reason.strip(), args.days, args.key, args.keyless))
    expires = record.statement.predicate["expires"]
    if args.json:
        print_json({"exitCode": 0, "record": record.id, "expires": expires, "findings": [t._asdict() for t in targets]})
        return 0
    print(f"Waived {count(len(targets), 'finding')} until {expires[:10]}. Try again now.")
    say(
        "The waiver goes out with your next `git push`, or at once with `casan push`; others get it with `casan fetch`."
    )
    if enrolment:
        say(f"Your enrolment is now the last commit, {enrolment[:10]}, so `--amend` would rewrite that one.")
        say("The gate trusts only the base branch's approvers: land that commit there by itself, then rebase onto it.")
    return 0


def _request(findings: Sequence[Finding], args: Namespace) -> int:
    reason = ["--reason", args.reason or _NO_REASON]
    commands = [
        shlex.join(["casan", "waive", f.fingerprint, f"--rule={f.rule}", f"--path={f.path}", *reason]) for f in findings
    ]
    if args.json:
        documents = [
            {"rule": f.rule, **finding_document(f), "command": c} for f, c in zip(findings, commands, strict=True)
        ]
        print_json({"exitCode": 0, "findings": documents})
        return 0
    fill_in = "" if args.reason else f", with your reason in place of {_NO_REASON}"
    say(f"Send this to an approver{fill_in}. When they have run it, run `casan fetch` and try again.")
    for finding, command in zip(findings, commands, strict=True):
        print(f"\n{_described(finding)}\n\n  {plain(command)} && casan push")
    return 0


def _list(repo: Repo, as_json: bool) -> int:
    states = waivable.all_waivers(repo)
    if as_json:
        print_json({"exitCode": 0, "waivers": [waiver_document(*entry) for entry in states]})
    elif states:
        print_table([WAIVER_HEADS, *(waiver_row(*entry) for entry in states)])
    else:
        print("There are no waivers.")
    return 0


def _described(finding: Finding) -> str:
    return f"{finding.rule}  {place(finding)}  {plain(finding.message)}"
