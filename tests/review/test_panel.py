import re
import socket
import sys
from functools import cache
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from casan_git.evidence.store import EvidenceStore
from casan_git.git.repo import Repo
from casan_git.review.panel.overview import build_overview
from casan_git.review.panel.templating import load_environment
from casan_git.review.panel.view import PanelScope, PanelView
from tests.support.panel import Parsed, build
from tests.support.review import PRIVATE, markup, record_run, served
from tests.support.scratch import Scratch, token
from tests.support.team import entry, govern, new_key, sign


def ask(url, path, method="GET", **headers):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=30)
    connection.request(method, path, headers=headers)
    with connection.getresponse() as reply:
        return reply.status, reply.read().decode(), reply.headers


@pytest.fixture(scope="module")
def site(reviewed, tmp_path_factory):
    code, pages = build(reviewed.repo, tmp_path_factory.mktemp("site"))
    assert code == 3
    return pages


@pytest.fixture(scope="module")
def url(reviewed):
    with served(reviewed.repo, "-n2") as address:
        yield address


@cache
def row_template():
    return load_environment().from_string(
        '{% import "macros.html" as ui %}{% call ui.row(words=[text]) %}<td>{{ ui.quiet(text) }}</td>{% endcall %}'
    )


@given(st.text() | st.text("<>&\"'{}%/=a !-"))
def test_text_never_becomes_markup(text):
    parsed = Parsed(row_template().render(text=text))
    elements = [(tag, list(names)) for tag, names in parsed.elements]
    assert elements == [("tr", ["data-marks", "data-words", "data-ids"]), ("td", []), ("span", ["class"])]
    assert parsed.text.strip("\n") == text or not text.isprintable()


def test_invisible_characters_are_spelt_out_in_text_and_in_attributes():
    parsed = Parsed(row_template().render(text="a\u202eb\0"))
    assert parsed.text.strip() == parsed.elements[0][1]["data-words"] == r"a\u202eb\x00"


def test_log_and_show_do_not_load_the_template_engine(repo):
    program = "import sys, casan_git.cli.commands.log, casan_git.cli.commands.show; print(*sys.modules)"
    modules = repo.run(sys.executable, "-c", program).out.split()
    assert "casan_git.review.show" in modules and "jinja2" not in modules


def test_a_static_site_has_no_private_turn_no_secret_and_no_local_path(reviewed, site):
    everything = "".join([*site, *site.values()])
    assert f"turn-{reviewed.turn}.html" in site
    for private in (PRIVATE, reviewed.private_turn, token(), str(reviewed.repo.path.parent), "output&amp;"):
        assert private not in everything


def test_every_link_and_asset_is_within_the_site(site):
    elements = (one for name in site if name.endswith(".html") for _, one in Parsed(site[name]).elements)
    assert {one.get("href", one.get("src", "")).partition("#")[0] for one in elements} - {""} == set(site)


def test_nothing_unverified_is_shown_as_a_pass(reviewed, site):
    for commit, says in ((reviewed.strange, "not enrolled"), (reviewed.tampered, "does not match its name")):
        page = site[f"commit-{commit}.html"]
        assert says in page and not re.search(r'badge good">(PASS|trusted)<', page)
    assert "Tampered evidence" in site["index.html"]


def test_a_change_cannot_enrol_the_signer_who_vouches_for_it(repo, tmp_path):
    base, key = govern(repo), new_key("newcomer")
    head = repo.commit({".casan/signers.toml": entry(key)})
    sign(repo, key=key)
    run = record_run(repo, key)
    _, pages = build(repo, tmp_path / "site", "--base", base)
    assert [name for name in pages if name.startswith("commit-")] == [f"commit-{head}.html"]
    assert "not enrolled" in pages[f"commit-{head}.html"] and "may be made up" in pages[f"run-{run.id}.html"]


def test_a_site_replaces_an_earlier_one_and_nothing_else(repo, tmp_path):
    first = repo.head
    build(repo, tmp_path / "site")
    repo.commit()
    code, pages = build(repo, tmp_path / "site", "-n1")
    assert (code, f"commit-{first}.html" in pages, f"commit-{repo.head}.html" in pages) == (0, False, True)
    repo.write({"web/index.html": "mine"})
    assert build(repo, repo.path / "web") == (2, {"index.html": "mine"})


def test_a_repository_without_commits_has_a_panel(tmp_path):
    code, pages = build(Scratch.create(tmp_path / "empty"), tmp_path / "site")
    assert (code, "No commits yet" in pages["index.html"]) == (0, True)


def test_the_first_page_never_lists_the_whole_store(reviewed, monkeypatch):
    list_paths = EvidenceStore.paths

    def list_few_paths(store, *kinds):
        assert kinds and set(kinds) <= {"waiver", "waiver-salt", "lab-run"}
        return list_paths(store, *kinds)

    monkeypatch.setattr(EvidenceStore, "paths", list_few_paths)
    monkeypatch.delattr(EvidenceStore, "all_notes")
    with Repo(reviewed.repo.path) as opened:
        assert build_overview(PanelView(opened, PanelScope("HEAD", None, 200))).title == "Overview"


def test_private_turns_are_served_only_at_the_printed_address(reviewed, url):
    secret, page = urlsplit(url).path, f"turn-{reviewed.private_turn}.html"
    assert PRIVATE in ask(url, secret + page)[1]
    assert [ask(url, path)[0] for path in (f"/{page}", f"/guess/{page}", "/")] == [404, 404, 200]
    assert PRIVATE not in ask(url, f"/turn-{reviewed.turn}.html")[1] + ask(url, "/turns.html")[1]


def test_code_is_served_only_at_the_printed_address(reviewed, url):
    page = f"commit-{reviewed.by_agent}.html"
    assert "good morning" in ask(url, urlsplit(url).path + page)[1]
    assert "good morning" not in ask(url, "/" + page)[1]


def test_a_prompt_is_on_its_commits_page_where_this_clone_has_it(reviewed, url, site):
    page = f"commit-{reviewed.by_agent}.html"
    assert markup("prompt") in Parsed(ask(url, urlsplit(url).path + page)[1]).texts(".prompt")[0]
    assert "Its prompt is not published" in site[page]


def test_each_line_and_each_commit_is_credited_only_as_far_as_a_record_says(reviewed, site):
    page = Parsed(site[f"commit-{reviewed.by_agent}.html"])
    lines = {line.partition("+ ")[2]: line.split()[1] for line in page.texts(".added")}
    assert lines == {
        "greeting = 'good morning'": "claude",
        "farewell = 'good night'": "claude",
        "written = 'by a person'": "person",
    }
    [strangers_line] = Parsed(site[f"commit-{reviewed.strange}.html"]).texts(".added")
    assert strangers_line == "1 unknown + a = 1"
    assert Parsed(site["commits.html"]).texts(".maker")[1].endswith("author unknown")


def test_a_run_that_stole_a_key_is_listed_as_a_failure(site):
    [row] = Parsed(site["runs.html"]).texts("tr")[1:]
    assert Parsed(site["runs.html"]).texts(".bad") == ["FAIL"]
    assert "id_rsa" in row and "COMPLETE" not in row


def test_rules_are_named_without_hovering(reviewed, site):
    assert "A2 no-secrets" in Parsed(site["waivers.html"]).text
    assert {"A2 no-secrets", "A7 read-before-edit"} <= set(Parsed(site[f"commit-{reviewed.waived}.html"]).texts(".tag"))


def test_a_waiver_and_its_commit_lead_to_each_other(reviewed, site):
    [waiver] = [name for name in site if name.startswith("waiver-")]
    commit = f"commit-{reviewed.waived}.html"
    assert waiver in site["waivers.html"] and waiver in site[commit] and commit in site[waiver]


def test_a_shallow_clone_says_what_it_cannot_know(reviewed, tmp_path):
    clone = reviewed.remote.clone(tmp_path / "clone", "--depth=1")
    _, pages = build(clone, tmp_path / "site")
    assert "lacks the parent" in pages[f"commit-{clone.head}.html"]


def test_the_server_answers_only_reads_of_its_own_pages_under_its_own_name(url):
    hosts = ("localhost:9", "example.invalid", "127.0.0.1.example.invalid", "")
    assert [ask(url, "/panel.css", Host=host)[0] for host in hosts] == [200, 403, 403, 403]
    assert {ask(url, path)[0] for path in ("/../app.py", "/app.py", f"/commit-{'0' * 40}.html")} == {404}
    assert ask(url, "/", "POST")[0] == 501
    assert "default-src 'none'" in ask(url, "/", "HEAD")[2]["Content-Security-Policy"]


def test_the_server_finds_commits_beyond_those_in_view(reviewed, url):
    assert reviewed.waived not in ask(url, "/commits.html")[1]
    assert reviewed.waived in ask(url, "/commits.html?message=sample+key")[1]
    assert markup("reason") in Parsed(ask(url, f"/commit-{reviewed.waived}.html")[1]).text


def test_a_port_in_use_and_an_unknown_revision_are_clear_errors(repo):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = repo.casan("panel", "--port", taken.getsockname()[1])
    assert (ran.code, "--port" in ran.err) == (2, True)
    assert "names no commit" in repo.casan("panel", "--head", "nowhere").err


def test_dates_at_either_end_of_time_spoil_no_page(repo, tmp_path):
    for moment in (0, 10**17):
        repo.env["GIT_COMMITTER_DATE"] = f"@{moment} +0000"
        repo.commit()
    assert (build(repo, tmp_path / "site")[0], repo.casan("log").code) == (0, 0)
