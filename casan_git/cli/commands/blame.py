"""Show who wrote each line of a committed file: an agent, a person, or unknown. Exit code 3 means tampering."""

from argparse import Namespace
from collections import Counter

from casan_git.cli.arguments import Parser
from casan_git.cli.render.terminal import colour_status, counted, print_json, printable
from casan_git.detect.redact import redact
from casan_git.git.repo import Repo
from casan_git.model.makers import Maker
from casan_git.review.blame import BlameResult, blame
from casan_git.review.fetching import NOT_FETCHED

EXAMPLES = """
casan blame src/cart.py
casan blame src/cart.py --at v1.2.0 --json
"""


def parser() -> Parser:
    parser = Parser("casan blame", __doc__, EXAMPLES).with_json()
    parser.add_argument("file", metavar="FILE", help="the file")
    parser.add_argument("--at", metavar="REVISION", default="HEAD", help="as this commit has it (default: HEAD)")
    return parser


def run(args: Namespace) -> int:
    with Repo() as repo:
        result = blame(repo, args.file, args.at)
    if args.json:
        print_json(result.to_json())
    else:
        _print_blame(result)
    return result.exit_code


def _print_blame(result: BlameResult) -> None:
    lines = result.lines
    makers = {line.maker for line in lines}
    names = {maker: printable(_describe(result.shown_maker(maker))) for maker in makers}
    name_width = max(map(len, names.values()), default=0)
    number_width = len(str(len(lines)))
    rows = []
    for line, text in zip(lines, _redacted_texts(result), strict=True):
        name = names[line.maker].ljust(name_width)
        rows.append(f"{line.commit[:10]}  {name}  {line.number:>{number_width}}  {printable(text.expandtabs(4))}")
    if rows:
        print("\n".join(row.rstrip() for row in rows), end="\n\n")

    counts = Counter(line.maker.by for line in lines)
    by_maker = f"{counts['agent']} by agents, {counts['person']} by people, {counts['unknown']} unknown"
    print(f"{counted(len(lines), 'line')}: {by_maker}.")
    for commit in result.tampered:
        print(f"{colour_status('FAIL')}  {commit[:10]} has tampered evidence. See `casan show {commit[:10]}`.")
    if not result.is_fetched:
        print(NOT_FETCHED)


def _describe(maker: Maker) -> str:
    if maker.bot:
        return f"bot {maker.bot}"
    return " ".join(filter(None, (maker.label, maker.model, maker.turn[:8])))


def _redacted_texts(result: BlameResult) -> list[str]:
    """The file is redacted as a whole, since a key may span several lines."""
    texts = [line.text for line in result.lines]
    redacted = redact("\n".join(texts), result.policy.scanner).split("\n")
    if len(redacted) == len(texts):
        return redacted
    # A secret of several lines has become one. Only lines that redaction has left whole are shown.
    whole = set(redacted)
    return [text if text in whole else "[redacted]" for text in texts]
