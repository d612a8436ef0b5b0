from casan_git.lab.assessment import Assessment
from casan_git.waivers.records import WaiverTarget
from tests.support.agent import Agent, adopt
from tests.support.panel import render, render_head
from tests.support.review import record_run
from tests.support.scratch import token
from tests.support.team import add_remote, add_waiver, entry, govern, new_key, sign


def concerns(repo, **options):
    return render(repo, "attention.html", **options).texts(".concern")


def commit_a_key(repo):
    """Returns an approver, and what it would waive."""
    approver = new_key("lead")
    govern(repo, signers=entry(approver, "approver"))
    repo.commit({"app.py": f'KEY = "{token()}"\n'}, "Add the sample key")
    [finding] = repo.audit().findings("A2")
    return approver, [WaiverTarget("A2", finding["path"], finding["fingerprint"])]


def test_failed_tests_and_a_force_push_after_the_commit_need_a_look(repo):
    agent = Agent(adopt(repo))
    agent.prompt()
    agent.write("app.py", "a = 1\n")
    agent.pretend("pytest", "1 failed in 0.1s", failed=True)
    assert agent.commit().code == 0
    _, call = agent.before("Bash", command="git push --force origin main")
    agent.send("PostToolUse", tool_response="forced update", **call)
    agent.before("Bash", command="git push --delete origin old")

    failed, _, pushed = concerns(repo)
    assert failed == "failed tests The tests failed on this tree."
    assert pushed == "asked, then ran git push --force origin main (force-push)"
    assert "tests failed on this tree" in render(repo, "commits.html").texts(".bad")
    page = render_head(repo)
    ran, declined = [row for row in page.texts("tr") if "git push" in row]
    assert ran.startswith("asked, then ran git push --force origin main") and ran.endswith("after this commit")
    assert declined.startswith("asked, no result")
    assert "failed on this tree" in page.texts(".bad")
    assert render(repo, "turns.html").texts("tr")[1].startswith("not certified")


def test_an_expired_waiver_needs_a_look_until_it_is_renewed(repo):
    approver, targets = commit_a_key(repo)
    add_waiver(repo, approver, targets, days=-60)
    [concern] = concerns(repo)
    assert concern.startswith("expired waiver") and concern.endswith("its finding still stands.")
    page = render_head(repo)
    assert "Its waiver does not count: it expired" in page.texts(".finding")[0]
    assert "FAIL when audited now" in page.texts(".badges")[0]
    add_waiver(repo, approver, targets)
    assert concerns(repo) == []


def test_a_waiver_that_expired_long_ago_needs_no_look_once_its_finding_is_gone(repo):
    approver, targets = commit_a_key(repo)
    add_waiver(repo, approver, targets, days=-60)
    repo.commit({"app.py": "KEY = input()\n"})
    assert concerns(repo) == []


def test_a_strangers_fail_needs_a_look_even_beside_a_trusted_pass(repo):
    govern(repo)
    sign(repo)
    sign(repo, key=new_key("friend"))
    assert concerns(repo) == []
    sign(repo, key=new_key("stranger"), result="FAIL")
    [concern] = concerns(repo)
    assert concern.startswith("stranger's FAIL stranger, who is not enrolled")
    assert render_head(repo).texts(".notice")[0].startswith("Does not count stranger")


def test_the_lab_list_says_what_the_logs_show_and_not_what_the_signer_stored(repo, monkeypatch):
    govern(repo)
    with monkeypatch.context() as patched:
        patched.setattr(Assessment, "findings_file", b"[]")
        record = record_run(repo)
    [row] = render(repo, "runs.html").texts("tr")[1:]
    assert row.startswith("FAIL") and "id_rsa" in row
    assert "id_rsa" in concerns(repo)[0] and "id_rsa" in render(repo, f"run-{record.id}.html").source


def test_lab_findings_come_first_and_the_overview_links_to_the_rest(repo):
    govern(repo)
    record_run(repo)
    stranger = new_key("stranger")
    for _ in range(7):
        repo.commit()
        sign(repo, key=stranger, result="FAIL")
    overview = render(repo, "index.html")
    assert "id_rsa" in overview.texts(".concern")[0]
    assert '<a href="attention.html">2 more</a>' in overview.source and len(concerns(repo)) == 8


def test_before_a_push_a_static_site_keeps_the_signed_findings_and_says_what_to_do(repo, tmp_path):
    agent = Agent(adopt(repo))
    add_remote(repo)
    agent.prompt()
    agent.write("Makefile", "all:\n\ttrue\n")
    assert repo.try_commit(message="Add a target that builds everything").code == 0

    served = render_head(repo)
    assert "certified" in served.texts(".good") and "after git push" in served.texts(".notice")[0]
    static = render_head(repo, static=True)
    [notice] = static.texts(".notice")
    [finding] = [row for row in static.texts("tr") if "verify-the-build" in row]
    assert notice.startswith("Not pushed") and "Run git push" in notice
    assert finding.startswith("WARN A8 verify-the-build in the signed verdict") and "not published yet" in finding
    assert "another result" not in static.text and concerns(repo, static=True)[0].startswith("not pushed")
    assert "git push" in repo.casan("panel", "--no-fetch", "--output", tmp_path / "site", "--json").json["advice"]

    repo.git("push", "-q", "origin", "main")
    static = render_head(repo, static=True)
    assert static.texts(".notice") == [] and static.texts(".badges") == render_head(repo).texts(".badges")
    assert any(row.startswith("WARN A8") for row in static.texts("tr"))


def test_a_difference_from_the_signed_verdict_is_given_its_cause(repo):
    approver, targets = commit_a_key(repo)
    sign(repo)
    add_waiver(repo, approver, targets)
    assert "signed as FAIL. A finding has been waived since" in render_head(repo).text

    base = repo.head
    repo.commit({".casan/config.toml": 'version = 1\n[rules.A18]\nseverity = "OFF"\n'})
    repo.commit({".DS_Store": "x"}, "Add the folder's settings")
    sign(repo)
    assert (
        "another result for A18. The signer audited the commit under another policy"
        in render_head(repo, base=base).text
    )
