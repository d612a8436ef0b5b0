from tests.support.agent import Agent, adopt
from tests.support.panel import Parsed, build, render
from tests.support.review import markup
from tests.support.scratch import token
from tests.support.team import govern

WORKFLOW = ".github/workflows/release.yml"


def test_the_page_says_what_the_command_says_and_shows_the_lines_to_read(repo):
    govern(repo)
    repo.git("switch", "-qc", "topic")
    repo.commit({WORKFLOW: "on: push\n"}, "Add the release workflow")
    repo.commit({WORKFLOW: "on: pull_request\n"}, "Release for each request")
    leak = repo.commit({markup("path") + ".py": f'KEY = "{token()}"\n'}, "Add the sample key")
    brief = repo.casan("brief", "--no-fetch", "--json").json

    page = render(repo, "brief.html")

    assert page.texts("h1") == ["1 thing needs a decision"] and len(brief["decisions"]) == 1
    assert (
        f"commit-{leak}.html#findings" in page.source and f"FAIL A2 no-secrets {markup('path')}" in page.texts("tr")[1]
    )
    assert f"CI {WORKFLOW} +1 −0 new in 2 commits" in page.texts("tr")
    assert page.texts(".hunk")[0].startswith("read first Line 1: changes what CI runs.")
    assert token() not in page.source and not page.texts(".planted")


def test_a_force_push_after_the_last_commit_is_in_the_brief_of_the_clone_where_it_ran(repo):
    agent = Agent(adopt(repo))
    repo.git("switch", "-qc", "topic")
    agent.prompt()
    agent.write("app.py", "a = 1\n")
    assert agent.commit().code == 0
    _, call = agent.before("Bash", command="git push --force origin topic")
    agent.send("PostToolUse", tool_response="forced update", **call)

    assert render(repo, "brief.html").texts("tr")[-1].startswith("asked, then ran git push --force origin topic")
    static = render(repo, "brief.html", static=True)
    assert "--force" not in static.source and static.texts(".notice")[0].startswith("Not pushed")


def test_another_branch_can_be_chosen_and_a_static_site_names_none(repo):
    govern(repo)
    repo.git("switch", "-qc", "unpublished-idea")
    repo.commit({"idea.py": "idea = 1\n"}, "Try another idea out")
    repo.git("switch", "-q", "main")
    page = render(repo, "brief.html", branch="unpublished-idea")
    assert page.texts("h1") == ["Nothing needs a decision"] and "idea = 1" in page.text
    assert "unpublished-idea" not in render(repo, "brief.html", static=True).source


def test_a_brief_that_cannot_be_made_says_why_and_spoils_no_site(repo, tmp_path):
    repo.commit()
    code, pages = build(repo.clone(tmp_path / "clone", "--depth=1"), tmp_path / "site")
    page = Parsed(pages["brief.html"])
    assert (code, page.texts("h1")) == (0, ["Brief"]) and "shallow" in page.texts(".notice")[0]
