import json
import random
import uuid
from dataclasses import replace
from datetime import datetime
from functools import partial

import pytest

import casan_git
from casan_git.cli.render.report import report_markdown
from casan_git.evidence.records import PROOF, Statement
from casan_git.evidence.writing import add_records
from casan_git.git.repo import Repo
from casan_git.review.report.result import Accepted, ReportedApproval, ReportedGate, ReportedWaiver
from casan_git.review.shares import Credit, Share
from tests.support import markdown
from tests.support.agent import Agent, adopt, trailers
from tests.support.forges import GitHub
from tests.support.formats import faults
from tests.support.proofs import ONE_PASSING_TEST
from tests.support.review import add_waiver
from tests.support.scratch import token
from tests.support.team import BY_AGENT, add_remote, entry, govern, new_key, own_key, sign

APPROVER = new_key("lead")


def report(repo, revisions, *options):
    ran = repo.casan("report", revisions, "--json", *options)
    assert faults("output", ran.json, "report") == []
    return ran.json


def test_a_name_in_a_commit_is_not_reported_as_a_fact(repo):
    base = govern(repo)
    repo.commit({"a.py": "a = 1\nb = 2\n"}, "Add two values" + BY_AGENT)
    repo.commit({"a.py": "a = 1\nb = 3\n"}, "Change one value\n\nCasan-Turn: " + "a" * 24)
    repo.commit({"b.py": "c = 1\n" * 4}, "Add more values")
    document = report(repo, f"{base}..")
    assert [(row["by"], row["named"], row["commits"], row["lines"]) for row in document["makers"]] == [
        ("unknown", None, 1, 4),
        ("unknown", "claude", 1, 2),
        ("unknown", "agent", 1, 1),
    ]
    unknown = document["unknown"]
    assert (unknown["linesWithoutMaker"], unknown["unattestedCommits"], unknown["commitsWithoutProof"]) == (7, 3, 3)


def test_a_proof_an_approval_and_a_waiver_are_reported_while_their_signers_are_trusted(repo, monkeypatch):
    repo.write({"ruff.toml": "line-length = 99\n"})
    base = govern(repo, ONE_PASSING_TEST, entry(APPROVER, "approver"))
    repo.git("switch", "-qc", "topic")
    repo.commit({"keys.py": f'KEY = "{token()}"\n'}, f"Add the sample key {token()}")
    add_waiver(repo, APPROVER, "A2", "Only a sample")
    sign(repo)
    repo.commit({"ruff.toml": None}, "Drop the linter's settings")
    assert repo.casan("prove", "--json").json["record"]
    monkeypatch.setattr("casan_git.gate.run.ci_signer", lambda *_: own_key())
    with GitHub() as forge:
        forge.open(repo.head)
        forge.review("writer")
        for _ in range(2):
            assert repo.casan("gate", "--no-checks", env=forge.request_job(repo, base, repo.head)).code == 0
    repo.commit({"later.py": "x = 1\n"}, "Add something later")

    document = report(repo, "main..")
    [proof], [gate], [approval], [waiver] = (document[name] for name in ("proofs", "gates", "approvals", "waivers"))
    assert (proof["result"], proof["passing"], gate["base"], gate["held"]) == ("PASS", 1, base, False)
    assert (approval["reviewer"], approval["findings"]) == ("writer", [{"rule": "A4", "path": "ruff.toml"}])
    assert (waiver["approver"], waiver["reason"]) == ("lead", "Only a sample")
    assert (document["unknown"]["commitsWithoutProof"], document["unknown"]["commitsWithoutGate"]) == (1, 1)
    for form in ("text", "markdown"):
        out = repo.casan("report", "main..", "--format", form).out
        assert all(said in out for said in ("writer", "Only a sample", "1 passing")) and token() not in out
    assert token() not in json.dumps(document)

    repo.commit({".casan/signers.toml": entry(own_key())}, "Trust no approver")
    document = report(repo, "main..")
    assert (document["waivers"], document["unknown"]["unverifiedWaivers"]) == ([], 1)
    repo.commit({".casan/signers.toml": ""}, "Trust nobody")
    document = report(repo, "main..")
    assert [document[name] for name in ("proofs", "gates", "approvals", "waivers")] == [[]] * 4
    assert document["unknown"]["untrustedRecords"] >= 4


def test_a_trusted_proof_that_is_malformed_counts_for_nothing(repo):
    base = govern(repo)
    head = repo.commit({"a.py": "a = 1\n"})
    tree = repo.git("rev-parse", "HEAD^{tree}")
    fields = {"commit": head, "tree": tree, "base": base, "baseTree": tree, "commands": [], "result": "PASS"}
    with Repo(repo.path) as opened:
        add_records(opened, [own_key().sign(Statement.about(PROOF, b"", **fields, tests={"proved": "all"}))])
    document = report(repo, f"{base}..")
    assert (document["proofs"], document["unknown"]["commitsWithoutProof"]) == ([], 1)


@pytest.mark.parametrize("form", ["text", "markdown", "json", "agent-trace"])
def test_tampered_evidence_is_said_in_every_format(reviewed, form):
    ran = reviewed.repo.casan("report", "HEAD", "--no-fetch", "--format", form)
    assert ran.code == 3 and any(word in ran.text for word in ("TAMPERED", '"tamperedCommits": 1', "altered"))
    assert token() not in ran.text and "\u202e" not in ran.text


def test_evidence_that_cannot_be_fetched_is_no_pass(repo):
    govern(repo)
    add_remote(repo)
    repo.git("remote", "set-url", "origin", repo.path / "gone")
    ran = repo.casan("report", "HEAD")
    assert (ran.code, "not fetched" in ran.out, repo.casan("report", "HEAD", "--no-fetch").code) == (2, True, 0)


def test_a_range_that_is_empty_unknown_or_cut_off_is_an_error(repo, tmp_path):
    repo.commit({"a.py": "a = 1\n"})
    assert "older end first" in repo.casan("report", "HEAD..HEAD~1").err
    assert (repo.casan("report", "nowhere..").code, repo.casan("report").code) == (2, 64)
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), tmp_path / "shallow")
    assert "shallow" in repo.casan("report", "HEAD", cwd=tmp_path / "shallow").err


def test_agent_trace_has_the_fields_that_its_specification_requires(repo):
    base = repo.commit({"a.py": "a = 1\nb = 2\n", "gone.py": "x = 1\n"})
    repo.commit({"a.py": "a = 1\nc = 3\nd = 4\nb = 2\n", "gone.py": None, "logo.png": bytes(9)})
    repo.commit({"a.py": "# First\na = 1\nc = 3\nd = 4\nb = 2\n"})
    trace = repo.casan("report", f"{base}..", "--format", "agent-trace").json
    assert (trace["version"], trace["vcs"]) == ("0.1.0", {"type": "git", "revision": repo.head})
    assert str(uuid.UUID(trace["id"])) == trace["id"] and datetime.fromisoformat(trace["timestamp"]).tzinfo
    ranges = [{"start_line": 1, "end_line": 1}, {"start_line": 3, "end_line": 4}]
    assert trace["files"] == [
        {"path": "a.py", "conversations": [{"contributor": {"type": "unknown"}, "ranges": ranges}]}
    ]


def test_users_text_changes_nothing_outside_its_code_spans(repo):
    plain = casan_git.report_range(repo.path, revisions="HEAD")
    chance = random.Random(19)

    def filled(text):
        findings = [Accepted(text(), text())]
        return report_markdown(
            replace(
                plain,
                commits=[replace(plain.commits[0], verdict="FAIL", subject=text())],
                shares=[Share(Credit("agent", text(), text()), 1, 1), Share(Credit("unknown", named=text()), 1, 1)],
                gates=[ReportedGate(None, "a" * 40, text(), False, text())],
                approvals=[ReportedApproval(text(), 1, text(), text(), findings, text())],
                waivers=[ReportedWaiver("", text(), text(), "2026-01-01", text(), False, findings)],
            )
        )

    expected = filled(lambda: "word")
    for _ in range(100):
        shown = filled(lambda: "x" + "".join(chance.choices(markdown.HOSTILE, k=chance.choice((1, 3, 20)))))
        assert (markdown.blocks(shown), markdown.prose(shown)) == (markdown.blocks(expected), markdown.prose(expected))


def test_recorded_lines_are_counted_by_maker_and_model_and_traced_at_the_head(repo):
    base = adopt(repo).head
    agent = Agent(repo)
    agent.send = partial(agent.send, model="claude-example-1")
    agent.prompt("Add the prices")
    agent.write("first.py", "apple = 1\npear = 2\nplum = 3\n")
    agent.commit("Add the prices")
    agent.stop()
    [turn] = trailers(repo)
    repo.try_commit({"first.py": "# Prices\napple = 1\npear = 20\nplum = 3\n"}, "Correct the price of a pear")
    repo.git("mv", "first.py", "prices.py")
    repo.try_commit({}, "Name the prices' file")

    makers = report(repo, f"{base}..")["makers"]
    assert [(row["by"], row["client"], row["model"], row["commits"], row["lines"]) for row in makers] == [
        ("agent", "claude", "claude-example-1", 1, 3),
        ("person", None, None, 2, 2),
    ]
    assert (
        "3 lines by `claude` with `claude-example-1`; 2 lines by a person." in repo.casan("brief", "--base", base).out
    )
    [file] = repo.casan("report", f"{base}..", "--format", "agent-trace").json["files"]
    human, ai = file["conversations"]
    assert (file["path"], human["contributor"]) == ("prices.py", {"type": "human"})
    assert ai["contributor"] == {"type": "ai", "model_id": "anthropic/claude-example-1"} and ai["url"].endswith(turn)
    assert [[lines["start_line"] for lines in part["ranges"]] for part in (human, ai)] == [[1, 3], [2, 4]]

    repo.commit({".casan/signers.toml": ""}, "Trust nobody")
    assert {row["by"] for row in report(repo, f"{base}..")["makers"]} == {"unknown"}
