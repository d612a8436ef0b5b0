"""Chromium on every page, served and static, of a project with markup in all that users control."""

import time
from urllib.parse import urlencode

import pytest

from tests.integration.browser import ENTER, TAB, chromium
from tests.support.review import make_project, markup, served

pytestmark = pytest.mark.integration

PUBLISHED = ("project", "subject", "path", "waived", "approver", "reason", "stranger", "session")
BOXES = "h1, td, .code-line code, .timeline > li > *"


@pytest.fixture(scope="session")
def _chromium(tools):
    tools.apt("chromium", "chromium-driver")


def crawl(browser, start):
    """The text of each page that links lead to."""
    texts, waiting = {}, {start + "index.html"}
    while waiting:
        browser.open(url := waiting.pop())
        texts[url.removeprefix(start)] = browser.value("document.body.textContent")
        assert browser.value("document.querySelectorAll('.planted, [onerror], [style]').length") == 0, url
        assert browser.value("document.documentElement.scrollWidth <= innerWidth"), url
        assert max(browser.each(BOXES, "getBoundingClientRect().right")) <= browser.value("innerWidth"), url
        assert (browser.complaints(), len(browser.each("h1"))) == ([], 1), url
        waiting |= {link.partition("#")[0] for link in browser.each("a", "href")} - {start + name for name in texts}
    return texts


def check_pages(texts, project, fields):
    kinds = {name.removesuffix(".html").partition("-")[0] for name in texts}
    assert kinds == {
        "index",
        "brief",
        "attention",
        "commits",
        "commit",
        "turns",
        "turn",
        "runs",
        "run",
        "waivers",
        "waiver",
    }
    everything = "".join(texts.values())
    assert [field for field in fields if markup(field) not in everything] == []
    assert "\u202e" not in everything and "\\u202e" in everything and "&lt;i&gt; author" in everything
    assert markup("guest").replace('"', "") in texts[f"run-{project.run}.html"]


def check_by_keyboard(browser, start, project):
    browser.open(start + "commits.html#Evidence=tampered")
    assert browser.each("tbody a") == ["Add the last module"]
    browser.open(start + "index.html")
    browser.press(TAB * 5 + ENTER)
    assert browser.each("h1") == ["Commits"]
    browser.press("/claude")
    assert browser.each("output") == ["1 of 9"]
    browser.press(ENTER + "jk" + ENTER)
    assert browser.value("location.href") == f"{start}commit-{project.by_agent}.html"
    browser.open(browser.each(".turn h2 a", "href")[0])
    assert browser.each(".checks .badge") == ["PASS"] * 7
    browser.press("/" + TAB + "d")
    assert [command[:10] for command in browser.each(".timeline > li code")] == ["git commit"]
    browser.open(f"{start}run-{project.run}.html")
    assert any(".ssh" in target for target in browser.each(".tree .tree details[open] td code"))


def check_search(browser, start, project):
    def found(query):
        browser.open(start + "commits.html#" + urlencode({"q": query}))
        return browser.each("tbody a")

    browser.open(start + "commits.html")
    assert found("rule 6") == found('"RULE 6"') == ["Describe rule 6"]
    assert found("warehouse") == ["Describe rule 16"]
    assert browser.each(".match") == ["The warehouse asked for it."]
    assert found(project.tampered[:7]) == ["Add the last module"]
    assert found(project.tampered[3:12]) == found(time.strftime("%Y-%m", time.gmtime())) == found("(*") == []


def check_address(browser, start):
    browser.open(start + "index.html")
    browser.open(start + "commits.html#Evidence=tampered")
    browser.press(TAB + ENTER)
    assert browser.value("[document.activeElement.id, location.hash]") == ["content", "#Evidence=tampered"]
    browser.post("/refresh")
    assert browser.each("tbody a") == ["Add the last module"]
    browser.open(start + "commits.html#Evidence=certified")
    assert browser.each("tbody a") == ["Add the greeting to the app"]
    browser.post("/back")
    assert browser.each("tbody a") == ["Add the last module"]
    browser.open(start + "commits.html#Rule=A9")
    assert browser.each("tbody a, .no-match") == ["Nothing matches."]


def check_counts(browser, start):
    """Each count on the overview leads to as many rows."""
    browser.open(start + "index.html")
    links = browser.each(".tile, .meter a", "href")
    counts = [int(text.split()[0]) for text in browser.each(".tile strong, .meter a")]
    assert len(links) > 6
    for link, count in zip(links, counts, strict=True):
        browser.open(link)
        assert len(browser.each("tbody tr")) == count, link


def check_schemes(browser):
    colours = []
    for scheme in ("light", "dark"):
        browser.prefer(scheme)
        colours.append(browser.value("getComputedStyle(document.body).backgroundColor"))
    assert colours == ["rgb(246, 247, 250)", "rgb(14, 16, 22)"]


@pytest.mark.usefixtures("_chromium", "loopback")
def test_every_page_shows_markup_as_text_and_works_by_keyboard(tmp_path):
    project, site = make_project(tmp_path), tmp_path / "site"
    project.repo.commit({}, "Describe rule 6")
    project.repo.commit({}, "Describe rule 16\n\nThe warehouse asked for it.")
    project.repo.casan("panel", "--no-fetch", "--output", site)
    with chromium(tmp_path) as browser, served(project.repo) as url:
        for start, width, private in ((url, 390, ("prompt", "denied", "output")), (site.as_uri() + "/", 1280, ())):
            browser.resize(width)
            check_pages(crawl(browser, start), project, PUBLISHED + private)
            check_by_keyboard(browser, start, project)
            check_schemes(browser)
        # The script is the same in both, and the static pages load faster.
        check_search(browser, start, project)
        check_address(browser, start)
        check_counts(browser, start)
