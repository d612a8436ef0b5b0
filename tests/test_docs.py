import re
import runpy
from itertools import takewhile

import pytest

from casan_git.audit.examples import try_examples
from casan_git.cli.commands import lab
from casan_git.policy.policy import Policy
from tests.support.parsers import PARSERS, calls
from tests.support.scratch import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OTHER_PROGRAMS_FLAGS = {"--amend", "--context", "--files", "--find-links", "--from-ref", "--hash", "--mirror"}
OTHER_PROGRAMS_FLAGS |= {"--no-binary", "--no-verify"}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text())


def test_the_rules_page_is_what_the_catalogue_gives():
    assert (ROOT / "docs/rules.md").read_text() == runpy.run_path(ROOT / "docs/build_rules.py")["page"](), "make docs"


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / link if link else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{link}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in PAGES[0].read_text()] == []


def unknown_words(name, words):
    if name not in PARSERS:
        return [name]
    parser = PARSERS[name]
    flags = [word.partition("=")[0] for word in takewhile("--".__ne__, words) if re.match("--?[a-z]", word)]
    unknown = [f"{name} {flag}" for flag in flags if flag not in parser._option_string_actions]
    [first, *_] = [*parser._get_positional_actions(), None]
    choices = lab.SUBCOMMANDS if name == "lab" else first and first.choices
    if choices and words and re.fullmatch("[a-z][a-z-]+", words[0]) and words[0] not in choices:
        unknown.append(f"{name} {words[0]}")
    return unknown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_and_flags_on_a_page_exist(page):
    prose = re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())
    spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose)]
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    called = [call for text in spans + lines for call in calls(text) if call[0].islower()]
    assert [word for call in called for word in unknown_words(*call)] == []
    every_flag = {flag for parser in PARSERS.values() for flag in parser._option_string_actions}
    alone = {found[0] for span in spans if (found := re.match(r"--[a-z][a-z-]*", span))}
    assert alone - every_flag - OTHER_PROGRAMS_FLAGS == set(), "Mend the page, or list another program's flag above."


def test_the_configuration_pages_examples_are_valid_and_hold():
    [config], (rule, workflow) = blocks("configuration.md", "toml"), blocks("configuration.md", "yaml")
    files = {"config.toml": config.encode(), "rules/print.yaml": rule.encode(), "workflow.yml": workflow.encode()}
    assert Policy(files).rules["A11"].options["max_new_files"] == 200
    assert [example.problem for example in try_examples(files, ["P1"])] == ["", ""]
