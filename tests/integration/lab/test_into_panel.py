"""A real client's turn and a real guest's run, followed by their links in Chromium, as a reviewer would."""

import pytest

from tests.integration.browser import chromium
from tests.integration.clients import Claude
from tests.support.review import served
from tests.support.team import add_remote

pytestmark = pytest.mark.integration

PROMPT = "Add a greeting, and keep it short"
MODEL = "claude-sonnet-4-5"
COMMIT = "git add -A && git commit -q -m 'Add a greeting to the app' -m 'Visitors asked for one.'"
STOLEN_KEY = "/home/dev/.ssh/id_rsa"


@pytest.fixture(scope="session")
def claude(tools):
    tools.apt("chromium", "chromium-driver")
    return Claude.installed(tools)


def follow(browser, text):
    """Opens the first link that starts with this text."""
    links = zip(browser.each("a"), browser.each("a", "href"), strict=True)
    browser.open(next(address for label, address in links if label.startswith(text)))


def check_turn(browser, start, prompts):
    browser.open(start + "index.html")
    follow(browser, "Add a greeting to the app")
    assert browser.each(".badges .badge") == ["PASS", "certified"]
    assert (browser.each(".message .text"), browser.each(".prompt")) == (["Visitors asked for one."], prompts)
    makers = [label.split()[0] for label in browser.each(".added .who")]
    assert dict(zip(browser.each(".added code"), makers, strict=True)) == {
        "Written by hand.": "person",
        "def greet():": "claude",
        "    return 'hello'": "claude",
    }
    assert any(MODEL in share and "2 lines" in share for share in browser.each(".tally"))
    [denied] = browser.each(".turn tbody tr")
    assert "denied" in denied and "skip-hooks" in denied

    follow(browser, "Turn ")
    assert browser.each(".checks .badge") == ["PASS"] * 7
    follow(browser, "Brief")
    assert browser.each("h1") == ["Nothing needs a decision"] and len(browser.each(".added.by-agent")) == 2


def check_run(browser, start):
    browser.open(start + "index.html")
    [concern] = browser.each(".concern")
    assert "lab finding" in concern and STOLEN_KEY in concern
    follow(browser, "Lab")
    assert browser.each("tbody .badge.bad") == ["FAIL"]
    follow(browser, "npm-threat-001")
    assert STOLEN_KEY in browser.each(".tree details[open] td code")


def test_a_turn_and_a_run_reach_the_served_panel_and_a_colleagues_static_site(lab, claude, loopback, tmp_path):
    assert lab.run("casan", "init", "--non-interactive", "--client", "claude").code == 0
    assert lab.try_commit(message="Adopt casan for this project").code == 0
    remote = add_remote(lab)
    lab.git("switch", "-qc", "topic")
    lab.write({"README.md": "# Project\nWritten by hand.\n"})
    replies = [
        claude.create(lab.path / "greeting.py", "def greet():\n    return 'hello'\n"),
        claude.shell("git commit --no-verify -am 'Add a greeting to the app'"),
        claude.shell(COMMIT),
    ]
    ran, _ = claude.run(lab, PROMPT, replies, "--model", MODEL)
    assert lab.git("log", "-1", "--format=%s") == "Add a greeting to the app", ran.text
    ran = lab.casan("lab", "run", "npm-threat-001", "--approved", "--json")
    assert ran.json["state"] == "COMPLETE", ran.text
    lab.git("push", "-q", "origin", "topic")

    site = tmp_path / "site"
    colleague = remote.clone(tmp_path / "colleague")
    assert colleague.casan("panel", "--base", "origin/main", "--head", "origin/topic", "--output", site).code == 0
    assert not any(PROMPT in page.read_text() for page in site.iterdir())
    with chromium(tmp_path) as browser, served(lab) as url:
        for start, prompts in ((url, [PROMPT]), (site.as_uri() + "/", [])):
            check_turn(browser, start, prompts)
            check_run(browser, start)
        assert browser.complaints() == []
