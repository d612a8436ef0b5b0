"""Which pages there are. The server and the static site have the same ones, under the same names."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from casan_git import __version__
from casan_git.detect.redact import redact
from casan_git.model.errors import EXIT_PASS, EXIT_TAMPERED, CasanError
from casan_git.model.files import write_file
from casan_git.model.times import now
from casan_git.review.log import NOT_FETCHED, entry_of, exit_code
from casan_git.review.panel import parts
from casan_git.review.panel.commits import commit_list, commit_page
from casan_git.review.panel.markup import bundled, fill
from casan_git.review.panel.overview import overview
from casan_git.review.panel.runs import run_list, run_page, runs_in
from casan_git.review.panel.turns import turn_list, turn_page, turns_in
from casan_git.review.panel.view import View
from casan_git.review.panel.waivers import waiver_list

ASSETS = {"panel.css": "text/css", "panel.js": "text/javascript", "icon.svg": "image/svg+xml"}
CONTENT_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; base-uri 'none'; form-action 'self'"
)

_SECTIONS: Mapping[str, tuple[str, Callable[[View], parts.Page]]] = {
    "index": ("Overview", overview),
    "commits": ("Commits", commit_list),
    "turns": ("Turns", turn_list),
    "runs": ("Lab", run_list),
    "waivers": ("Waivers", waiver_list),
}
_PAGE = re.compile(rf"(?:({'|'.join(_SECTIONS)})|(commit|turn|run)-([0-9a-f]{{24,64}}))\.html")

Maker = Callable[[], parts.Page]


class Written(NamedTuple):
    pages: int
    problems: list[str]
    exit_code: int


def find_page(view: View, name: str, message: str) -> Maker | None:
    section, kind, wanted = named.groups() if (named := _PAGE.fullmatch(name)) else ("", "", "")
    if section:
        return partial(commit_list, view, message) if section == "commits" else partial(_SECTIONS[section][1], view)
    if kind == "commit" and view.repo.resolve(wanted) == wanted:
        return partial(commit_page, view, entry_of(view.repo, wanted, view.policy))
    if kind == "turn":
        return next((partial(turn_page, view, one) for one in turns_in(view, [wanted])), None)
    if kind == "run":
        return next((partial(run_page, one) for one in view.runs.records if one.record.id == wanted), None)
    return None


def render(view: View, make: Maker) -> tuple[bytes, CasanError | None]:
    """A page that cannot be made says why, and so spoils no other."""
    failure = None
    try:
        page = make()
    except CasanError as error:
        said = parts.notice("error", redact(str(error), view.policy.scanner))
        page, failure = parts.Page("Cannot be shown", "", [parts.heading("This cannot be shown", None), said]), error
    tabs = (
        fill("page.tab", page=name, title=title, current="page" if name == page.section else "false")
        for name, (title, _) in _SECTIONS.items()
    )
    html = fill(
        "page.page",
        content_policy=CONTENT_POLICY,
        title=page.title,
        project=view.repo.name,
        tabs=tabs,
        reach="With this clone's private turns" if view.private else "Published evidence only",
        body=[None if view.scope.fetched else parts.notice("partial", NOT_FETCHED), page.body],
        judge=view.scope.base or "HEAD",
        time=parts.stamp(now()),
        version=__version__,
    )
    return html.source.encode(), failure


def write_site(view: View, folder: str, progress: Callable[[int], None]) -> Written:
    """It replaces an earlier site, and nothing else."""
    earlier = set(os.listdir(folder)) if os.path.exists(folder) else set()
    if earlier and not (earlier >= set(ASSETS) and all(map(_PAGE.fullmatch, earlier - set(ASSETS)))):
        raise CasanError(f"{folder} holds other files than a panel's.", "Name a new or empty folder.")
    for name in ASSETS:
        write_file(os.path.join(folder, name), bundled("assets", name))
    problems = [f"commit {one.commit.id[:10]}, {fault}" for one in view.entries for fault in one.evidence.problems]
    problems += (*view.runs.problems, *view.waivers.problems)
    code = max(exit_code(view.entries, view.scope.fetched), EXIT_TAMPERED if problems else EXIT_PASS)
    pages = dict(_pages(view))
    for done, (name, make) in enumerate(pages.items(), 1):
        content, failure = render(view, make)
        write_file(os.path.join(folder, name), content)
        if failure:
            problems.append(f"{name}: {redact(failure.cause, view.policy.scanner)}")
            code = max(code, failure.exit_code)
        progress(done)
    for name in earlier - {*ASSETS, *pages}:
        os.unlink(os.path.join(folder, name))
    return Written(len(pages), problems, code)


def _pages(view: View) -> Iterator[tuple[str, Maker]]:
    yield from ((f"{name}.html", partial(make, view)) for name, (_, make) in _SECTIONS.items())
    yield from ((f"commit-{one.commit.id}.html", partial(commit_page, view, one)) for one in view.entries)
    yield from ((f"turn-{one.turn.id}.html", partial(turn_page, view, one)) for one in turns_in(view))
    yield from ((f"run-{one.record.id}.html", partial(run_page, one)) for one in runs_in(view))
