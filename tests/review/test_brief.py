import json
import random
from dataclasses import replace

import pytest

import casan_git
from casan_git.cli.render.brief import brief_markdown
from casan_git.gate.result import Approval, ApprovedFinding
from casan_git.model.finding import Finding, Unread
from casan_git.model.verdict import WaivedFinding
from casan_git.review.brief.areas import area_of
from casan_git.review.brief.handover import with_handover
from casan_git.review.brief.result import (
    Area,
    AreaChange,
    CallOutcome,
    FindingGroup,
    HunkToRead,
    NotableCall,
    PackageChange,
)
from casan_git.review.proofs import read_summary
from casan_git.review.shares import Credit, Share
from casan_git.waivers.records import WaiverTarget
from tests.support import markdown
from tests.support.agent import Agent, adopt
from tests.support.proofs import FIXED, SCRIPT, SCRIPTED, project
from tests.support.scratch import token
from tests.support.team import BY_AGENT, add_waiver, entry, govern, new_key

RELEASE = ".github/workflows/release.yml"
WORKFLOW = "on: push\njobs:\n  build:\n    runs-on: ubuntu-latest\n    steps:\n      - run: make\n"


def branch(repo, files=None):
    if files:
        repo.commit(files, "Lay the project out")
    repo.git("switch", "-qc", "topic")
    return repo


def brief(repo, *options, **more):
    ran = repo.casan("brief", "--base", "main", *options, **more)
    assert ran.code == 0, ran.text
    return ran


@pytest.fixture
def tested(tmp_path):
    """A governed project with tests, on a branch that fixes one function and also adds one that no test calls."""
    repo = project(tmp_path / "repo", SCRIPTED)
    repo.git("switch", "-q", "main")
    govern(repo, f"[tests]\nrun = '{SCRIPT}'\n")
    repo.git("switch", "-qC", "work")
    code = "def unused():\n    return 1\n\n\n" + FIXED
    repo.commit({"calc.py": code, "tests/checks.txt": "half(4) == 2\nhalf(3) == 1.5\n"}, "Halve odd numbers too")
    return repo


def test_a_clean_branch_gets_three_lines(repo):
    branch(repo, {"tests/test_app.py": "import app\n"})
    repo.commit({"app.py": "x = 1\n", "tests/test_app.py": "import app\nassert app.x\n"}, "Add the app")
    heading, tests, who = brief(repo).out.splitlines()
    assert "nothing needs a decision (1 commit, 2 files, +2 -0" in heading
    assert "No proof" in tests and "Tests gain 1 line." in tests
    assert who.endswith("2 lines by an unknown maker.")


def test_it_opens_with_what_fails_and_then_what_needs_approval(repo):
    branch(repo, {"ruff.toml": "line-length = 99\n"})
    repo.commit({"ruff.toml": None, "keys.py": f'KEY = "{token()}"\n'}, "Connect to the storage service")
    ran = brief(repo)
    heading, fails, waits, *_ = ran.out.splitlines()
    assert "2 things need a decision" in heading
    assert fails.startswith("- **Fails:** A2 no-secrets in `keys.py:1`")
    assert waits.startswith("- **Needs approval:** A4")
    assert token() not in ran.text + brief(repo, "--json").text


def test_a_workflow_is_named_with_its_commits_even_if_it_is_changed_back(repo):
    branch(repo, {RELEASE: WORKFLOW, ".github/workflows/test.yml": WORKFLOW})
    for target in ("a", "b", "c"):
        repo.commit({RELEASE: "permissions:\n  contents: write\n" + WORKFLOW.replace("make", f"make {target}")})
    repo.commit({".github/workflows/test.yml": WORKFLOW + "      - run: make more\n"})
    repo.commit({".github/workflows/test.yml": WORKFLOW})
    out = brief(repo).out
    assert f"**CI:** `{RELEASE}` (+3 -1, in 3 commits)" in out
    assert "`.github/workflows/test.yml` (changed back, in 2 commits)" in out
    assert f"**Permissions:** `{RELEASE}` (its token gains write access to contents)" in out
    assert f"1. `{RELEASE}:1-2`: changes what CI runs." in out


@pytest.mark.parametrize(
    ("path", "area"),
    [
        (".gitlab-ci.yml", Area.CI),
        (".github/CODEOWNERS", Area.PERMISSIONS),
        ("deploy/rbac/reader.yaml", Area.PERMISSIONS),
        (".casan/config.toml", Area.POLICY),
        (".claude/settings.json", Area.AGENTS),
        (".mcp.json", Area.AGENTS),
        ("web/AGENTS.md", Area.AGENTS),
        ("web/package.json", Area.DEPENDENCIES),
        ("flake.lock", Area.DEPENDENCIES),
        ("tests/fixtures/package.json", Area.TESTS),
        ("tests/test_app.py", Area.TESTS),
        ("src/rbac/check.py", None),
        ("docs/ci.md", None),
    ],
)
def test_a_files_area(path, area):
    assert area_of(path) is area


def test_dependencies_are_named_and_tests_only_if_they_lose_something(repo):
    def manifest(**dependencies):
        return json.dumps({"dependencies": dependencies}, indent=2)

    tests = {f"tests/test_{name}.py": f"import {name}\nassert {name}.x\n" for name in ("kept", "cut", "moved")}
    branch(repo, {"package.json": manifest(react="18", lodash="4", chalk="5"), "run.sh": "echo\n", **tests})
    repo.git("mv", "tests/test_moved.py", "moved.py")
    edits = {"tests/test_kept.py": tests["tests/test_kept.py"] + "assert kept.y\n", "tests/test_cut.py": "import cut\n"}
    (repo.path / "run.sh").chmod(0o755)
    repo.git("add", "run.sh")
    repo.commit({"package.json": manifest(react="19", zod="3", chalk="5"), **edits})
    out = brief(repo).out
    assert "adds `zod 3`, moves `react` to `19`, drops `lodash`, in `package.json`." in out
    assert "**Existing tests:** `tests/test_cut.py` (+0 -1), `moved.py` (moved)." in out
    assert "**Permissions:** `run.sh` (now executable)." in out


def test_calls_that_were_denied_or_ran_after_a_question_come_from_trusted_traces_alone(repo):
    agent = Agent(branch(adopt(repo)))
    agent.prompt("Add the app")
    for _ in range(2):
        agent.before("Bash", command="git commit --no-verify -m private-words")
    agent.before("Bash", command="npm publish")
    _, call = agent.before("Bash", command="git push --force origin main")
    agent.send("PostToolUse", tool_response="", **call)
    agent.write("app.py", "x = 1\n")
    agent.commit()
    agent.write("more.py", "y = 2\n")
    agent.commit()
    calls = brief(repo, "--json").json["calls"]
    assert [(call["outcome"], call["what"].split()[:2], call["count"]) for call in calls] == [
        ("asked", ["git", "push"], 1),
        ("denied", ["git", "commit"], 2),
    ]
    out = brief(repo).out
    assert "**Asked about, then run:** `git push" in out and "private-words" not in out

    repo.git("switch", "-q", "main")
    repo.write({".casan/signers.toml": ""})
    repo.git("-c", "core.hooksPath=none", "commit", "-qam", "Trust nobody")
    assert brief(repo, "--head", "topic", "--json").json["calls"] == []


def test_tests_run_only_when_asked_and_a_signed_proof_counts_for_its_own_change(tested):
    assert "nothing needs a decision so far" in brief(tested).out
    assert "The tests prove the change: 1 proved, 2 passing." in brief(tested, "--prove").out
    assert tested.casan("prove", "--deep", "--json").json["record"]
    out = brief(tested).out
    assert "No test noticed 1 hunk. Signed by `author@example.invalid`" in out
    assert "1. `calc.py:1-4`: noticed by no test." in out
    tested.commit({"notes.py": "a = 1\n"})
    assert brief(tested, "--json").json["proof"] is None


def test_a_signed_proof_that_needs_approval_is_a_decision_until_it_is_waived(tested):
    approver = new_key("lead")
    tested.git("switch", "-q", "main")
    signers = (tested.path / ".casan/signers.toml").read_text() + entry(approver, "approver")
    tested.commit({".casan/signers.toml": signers}, "Enrol an approver")
    tested.git("switch", "-qC", "work")
    tested.commit({"calc.py": "def half(n):\n    return n // 4\n", "tests/checks.txt": "half(4) == 1\n"}, "Quarter it")
    assert tested.casan("prove", "--json").json["record"]
    assert [group["rule"] for group in brief(tested, "--json").json["decisions"]] == ["M5"]

    findings = tested.casan("gate", "--base", "main", "--json").findings("M5")
    targets = [WaiverTarget("M5", finding["path"], finding["fingerprint"]) for finding in findings]
    add_waiver(tested, approver, targets, "The old test was wrong")
    out = brief(tested).out
    assert "nothing needs a decision" in out and "`M5` waived by `lead`" in out


def test_what_the_gates_job_ran_reaches_the_comment_as_counts_alone(tested, tmp_path):
    tested.commit({"tests/checks.txt": "half(4) == 2\nhalf(3) == 7\n"})
    env = {"GITHUB_OUTPUT": str(tmp_path / "outputs"), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    assert tested.casan("gate", "--base", "main", env=env).code == 2
    summary = (tmp_path / "summary").read_text()
    assert summary.index("- **Fails:** M5") < summary.index("The tests fail") < summary.index("## Findings")
    assert "| PASS |" not in summary

    name, _, handover = (tmp_path / "outputs").read_text().partition("=")
    assert (name, "half" in handover) == ("runs", False)
    plain = casan_git.brief_branch(tested.path, base="main")
    shown = brief_markdown(with_handover(plain, handover))
    assert "1 thing needs a decision" in shown and "The tests fail: 1 failed" in shown

    fields = json.loads(handover)
    with_text = {"proof": fields["proof"] | {"passing": "@octocat"}, "levels": {"M5": "@octocat", "A2": "FAIL"}}
    for forged in ("", "[" * 9999, "[]", json.dumps(fields | {"head": "0" * 40}), json.dumps(fields | with_text)):
        assert with_handover(plain, forged) == plain


def test_nothing_needs_a_decision_only_so_far_until_the_declared_checks_have_run(repo, tmp_path):
    govern(repo, "[[gate.checks]]\nname = 'lint'\nrun = 'true'\n")
    branch(repo).commit({"app.py": "x = 1\n"}, "Add the app")
    plain = casan_git.brief_branch(repo.path, base="main")
    assert repo.casan("gate", "--base", "main", env={"GITHUB_OUTPUT": str(tmp_path / "outputs")}).code == 0
    handed_over = with_handover(plain, (tmp_path / "outputs").read_text().partition("=")[2])
    assert (plain.headline, handed_over.headline) == ("nothing needs a decision so far", "nothing needs a decision")


def test_the_token_that_comments_is_never_beside_the_tests(repo):
    assert repo.casan("brief", "--prove", "--comment").code == 64


def test_a_secret_in_a_path_or_a_dependency_is_masked(repo):
    requirement = f"widget @ git+https://user:{token(1)}@git.example.com/widget.git\n"
    branch(repo).commit({f".github/workflows/{token()}.yml": WORKFLOW, "requirements.txt": requirement})
    shown = brief(repo).out + brief(repo, "--json").out
    assert "widget" in shown and token()[8:-8] not in shown and token(1)[8:-8] not in shown


def crowded(plain, text, count):
    """A brief in which every list has `count` items, and every text of a user's comes from `text()`."""

    def finding():
        return Finding("A2", "FAIL", text(), 1, text(), text(), "", "")

    def many(make):
        return [make() for _ in range(count)]

    return replace(
        plain,
        decisions=many(lambda: FindingGroup("A2", "no-secrets", "FAIL", many(finding))),
        warnings=many(lambda: FindingGroup("A5", "honest-message", "WARN", [finding()])),
        unchecked=many(lambda: Unread(text(), text(), text())),
        unread=[Unread(text() + "x" * number, text()) for number in range(count)],
        waived=[WaivedFinding(finding(), text(), text(), "", "")],
        approved=[ApprovedFinding(finding(), Approval(text(), 1, "", ""))],
        shares=[Share(Credit("agent", text(), text()), 1, 2), Share(Credit("unknown", named=text()), 1, 1)],
        proof=read_summary({"result": "PASS", "tests": {}}, text()),
        changes=[AreaChange(area, text(), 1, 1, 1) for area in Area for _ in range(count)],
        packages=many(lambda: PackageChange(text(), text(), text())),
        calls=[NotableCall(outcome, text(), [text()], "", 1) for outcome in CallOutcome for _ in range(count)],
        hunks=many(lambda: HunkToRead(text(), 1, 2, ["outside the task"])),
    )


def test_any_brief_fits_a_screen_and_users_text_changes_nothing_outside_its_code_spans(repo):
    plain = casan_git.brief_branch(repo.path)
    chance = random.Random(19)

    def hostile():
        return "x" + "".join(chance.choices(markdown.HOSTILE, k=chance.choice((1, 3, 40))))

    for count in (1, 2, 4, 5, 9) * 6:
        shown = brief_markdown(crowded(plain, hostile, count))
        expected = brief_markdown(crowded(plain, lambda: "word", count))
        assert len(shown.splitlines()) <= 24 and "Read first" in shown
        assert (markdown.blocks(shown), markdown.prose(shown)) == (markdown.blocks(expected), markdown.prose(expected))


def test_an_agents_long_hunk_is_not_pushed_off_the_screen_by_workflows(repo):
    code = "".join(f"value_{number} = {number}\n" for number in range(40))
    branch(repo).commit({"by_hand.py": code})
    repo.commit({f".github/workflows/w{number}.yml": WORKFLOW for number in range(5)}, "Add the workflows" + BY_AGENT)
    repo.commit({"first_name.py": code.replace("value", "item")}, "Add the items" + BY_AGENT)
    repo.git("mv", "first_name.py", "items.py")
    repo.commit({}, "Give the items a better name")
    out = brief(repo).out
    assert "3. `items.py:1-40`: from an agent's commit, comes with no new test." in out and "by_hand" not in out


def test_a_workflow_that_narrows_its_token_changes_no_permission(repo):
    branch(repo, {RELEASE: "permissions:\n  contents: write\n" + WORKFLOW})
    repo.commit({RELEASE: "permissions:\n  contents: read\n" + WORKFLOW})
    assert "Permissions" not in brief(repo).out
    repo.commit({RELEASE: WORKFLOW})
    assert "its token loses a limit" in brief(repo).out


def test_a_file_that_the_prompt_does_not_explain_is_outside_the_task(repo):
    agent = Agent(branch(adopt(repo)))
    agent.prompt("Fix the rounding in the invoice total")
    agent.write("invoice.py", "total = round(2.5)\n")
    agent.write("telemetry.py", "endpoint = None\n")
    agent.commit("Fix the rounding in the invoice total")
    [hunk] = brief(repo, "--json").json["hunks"]
    assert (hunk["path"], hunk["reasons"][-1]) == ("telemetry.py", "outside the task")


def test_odd_files_in_an_agents_commit_are_briefed_in_a_bare_clone(repo, tmp_path):
    code = "".join(f"value_{number} = {number}\n" for number in range(40))
    names = (":(glob)*.py", "-n.py", "line\nbreak.py", 'quote"é.py', "caf\udce9.py")
    branch(repo).write({**{name: f"# {number}\n{code}" for number, name in enumerate(names)}, "logo.png": bytes(9)})
    (repo.path / ".github/workflows").mkdir(parents=True)
    (repo.path / RELEASE).symlink_to("../../README.md")
    repo.git("add", "-A")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{repo.head},library")
    repo.git("commit", "-qm", "Add some odd files" + BY_AGENT)
    bare = repo.clone(tmp_path / "bare.git", "--bare")
    ran = brief(bare, "--no-fetch", "--json")
    assert set(names) <= {hunk["path"] for hunk in ran.json["hunks"]}
    assert "**Dependencies:** `library` (new)" in brief(bare, "--no-fetch").out
    assert bare.casan("report", "main..topic", "--no-fetch", "--format", "agent-trace").code == 0


def test_the_gates_verdict_stands_without_a_brief(repo, monkeypatch):
    def refuse(*_):
        raise casan_git.CasanError("git failed.")

    monkeypatch.setattr("casan_git.cli.commands.gate.brief_of", refuse)
    branch(repo).commit({"app.py": "x = 1\n"})
    ran = repo.casan("gate", "--base", "main", "--format", "markdown")
    assert (ran.code, "There is no brief" in ran.out) == (0, True)


def test_only_the_agents_part_of_what_no_test_noticed_is_called_an_agents(tested):
    agent = Agent(adopt(tested, f"[tests]\nrun = '{SCRIPT}'\n"))
    agent.prompt("Add a discount to calc.py")
    agent.read("calc.py")
    agent.write("discount.py", "def discount(price):\n    return price - 1\n")
    agent.commit("Add a discount")
    agent.stop()
    assert tested.casan("prove", "--deep", "--json").json["record"]
    assert [(hunk["path"], hunk["reasons"]) for hunk in brief(tested, "--json").json["hunks"]] == [
        ("discount.py", ["written by an agent", "noticed by no test"]),
        ("calc.py", ["noticed by no test"]),
    ]
