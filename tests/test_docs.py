import re
import runpy

import pytest

from casan_git.audit.examples import try_examples
from casan_git.cli.commands import COMMANDS
from casan_git.policy.policy import Policy
from tests.support.scratch import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text())


def test_the_rules_page_is_what_the_catalogue_gives():
    assert (ROOT / "docs/rules.md").read_text() == runpy.run_path(ROOT / "docs/build_rules.py")["page"](), "make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_exist(page):
    text = page.read_text()
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert set(re.findall(r"`casan ([a-z][a-z-]+)", text)) <= set(COMMANDS)


def test_the_configuration_pages_examples_are_valid_and_hold():
    [config], (rule, workflow) = blocks("configuration.md", "toml"), blocks("configuration.md", "yaml")
    files = {"config.toml": config.encode(), "rules/print.yaml": rule.encode(), "workflow.yml": workflow.encode()}
    assert Policy(files).rules["A11"].options["max_new_files"] == 200
    assert [example.problem for example in try_examples(files, ["P1"])] == ["", ""]
