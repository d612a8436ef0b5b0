import asyncio
import json
import subprocess
import sys
import threading

import pytest
from mcp import MCPError

from casan_git.integrations.mcp.server import build_server
from tests.support.agent import Agent, adopt
from tests.support.mcp_client import call, over_stdio, read, talk
from tests.support.scratch import Scratch, token

LAB_TOOLS = {"resolve_experiment", "run_experiment", "read_experiment"}


def test_the_official_client_calls_the_tools_and_resources_over_stdio(repo):
    repo.commit({"app.py": f'KEY = "{token()}"\n'}, "Connect to the storage service")
    calls = {
        "run_audit": {"diff": "HEAD~1..HEAD", "task": "Connect app.py", "strict": False, "silent": True},
        "get_brief": {"base": "HEAD~1"},
        "get_blame": {"file": "app.py"},
        "write_think": {"lesson": "Keep keys out", "task": "Storage"},
        "get_think": {"count": 2, "wait_for_previous": True},
        "explain_command": {"text": "git push --force origin main"},
    }

    async def conversation(client):
        assert {tool.name for tool in (await client.list_tools()).tools} == calls.keys() | LAB_TOOLS | {"run_proof"}
        results = {name: await client.call_tool(name, arguments) for name, arguments in calls.items()}
        uris = [str(resource.uri) for resource in (await client.list_resources()).resources]
        return results, {uri: (await client.read_resource(uri)).contents[0] for uri in uris}

    results, resources = talk(over_stdio(repo), conversation)
    said = {name: result.content[0].text for name, result in results.items()}
    assert json.loads(said["get_brief"])["decisions"][0]["rule"] == "A2"
    assert json.loads(said["get_blame"]) == repo.casan("blame", "app.py", "--json").json
    report = json.loads(said["run_audit"])
    assert report == results["run_audit"].structured_content
    assert (report["exitCode"], report["verdict"], report["fileCount"]) == (2, "FAIL", 1)
    [rule] = report["triggeredRules"]
    assert (rule["name"], rule["status"], rule["ruleClass"]) == ("A2 no-secrets", "FAIL", "bottom-line")
    assert rule["findings"] == repo.audit("--diff", "HEAD~1..HEAD").findings("A2")
    assert [one["id"] for one in report["allRules"]] == [one["id"] for one in repo.audit().json["rules"]]
    explained = results["explain_command"].structured_content
    assert explained["decision"] != "allow"
    assert explained | {"exitCode": 2} == repo.casan("explain", "--json", calls["explain_command"]["text"]).json
    assert said["get_think"] == resources["think://latest"].text == repo.casan("think").out.strip()
    assert json.loads(resources["audit://last-report"].text).items() >= (report | {"source": "run_audit"}).items()
    assert "(A2 FAIL): " + repo.head[:10] in resources["logs://today"].text
    assert [one.mime_type for one in resources.values()] == ["text/markdown", "text/plain", "application/json"]
    assert token() not in str((results, resources))


def test_protocol_2024_11_05_still_connects(repo):
    def ask(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        return "id" in message and json.loads(server.stdout.readline())["result"]

    hello = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "old", "version": "1"}}
    with subprocess.Popen(["casan", "mcp"], cwd=repo.path, stdin=-1, stdout=-1, text=True) as server:
        assert ask(id=1, method="initialize", params=hello)["protocolVersion"] == "2024-11-05"
        ask(method="notifications/initialized")
        result = ask(id=2, method="tools/call", params={"name": "run_audit", "arguments": {}})
    assert (json.loads(result["content"][0]["text"])["verdict"], server.returncode) == ("PASS", 0)


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("run_audit", {"diff": "--output=x"}, "names no commit"),
        ("run_audit", {"diff": token()}, "'AKIA…' names no commit"),
        ("run_audit", {"diff": "HEAD", "staged": True}, "Choose one"),
        ("get_think", {"count": 0}, "1 or more"),
        ("write_think", {}, "lesson"),
        ("run_audit", {"range": "HEAD~1..HEAD"}, "no parameter range. It takes diff,"),
        ("run_experiment", {"experiment": "npm-threat-001"}, "No person has approved"),
        ("run_experiment", {"experiment": "npm-threat-001", "approved": True}, "no parameter approved"),
        ("resolve_experiment", {"experiment": "../README.md"}, "no experiment"),
        ("run_experiment", {"experiment": "--approved"}, "no experiment"),
        ("read_experiment", {}, "There is no run"),
    ],
)
def test_a_bad_call_is_an_error_that_says_why(repo, tool, arguments, said):
    result = call(repo, tool, **arguments)
    assert result.is_error and said in result.content[0].text


def test_a_call_that_was_given_up_holds_up_no_other(repo, monkeypatch):
    started, released = threading.Event(), threading.Event()
    monkeypatch.setattr("casan_git.integrations.mcp.tools.run_audit", lambda *_: started.set() or released.wait(60))

    async def conversation(client):
        slow = asyncio.create_task(client.call_tool("run_audit", {}))
        await asyncio.to_thread(started.wait)
        slow.cancel()
        try:
            return await asyncio.wait_for(client.call_tool("get_think", {}), 30)
        finally:
            released.set()

    assert not talk(build_server(str(repo.path)), conversation).is_error


def test_a_long_report_is_cut_and_says_so(repo):
    repo.stage({"app.py": "".join(f'KEY = "{token(number)}"\n' for number in range(30))})
    [rule] = call(repo, "run_audit", staged=True).structured_content["triggeredRules"]
    assert (rule["findingCount"], len(rule["findings"])) == (30, 20)


def test_the_resources_follow_the_days_work(repo):
    agent = Agent(adopt(repo))
    assert json.loads(read(repo, "audit://last-report"))["source"] == f"commit {repo.head}"
    agent.prompt("Configure the storage")
    repo.stage({"app.py": f'KEY = "{token()}"\n'})
    agent.commit()
    report, log = json.loads(read(repo, "audit://last-report")), read(repo, "logs://today")
    assert (report["source"], report["verdict"]) == ("blocked commit", "FAIL")
    assert "by claude (open, calls: 1): Configure the storage" in log and "blocked commit by claude (A2 FAIL" in log


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("explain_command", {"text": "git push --force origin main"}),
        ("write_think", {"lesson": "Never run git reset --hard", "task": "Mend .casan/config.toml"}),
        ("run_experiment", {"experiment": "npm-threat-001"}),
    ],
)
def test_the_guard_lets_an_agent_call_the_tools(repo, tool, arguments):
    agent = Agent(adopt(repo))
    agent.prompt()
    assert agent.before(f"mcp__casan__{tool}", **arguments)[0].text == ""


def test_an_empty_repository_has_no_report(tmp_path):
    async def conversation(client):
        with pytest.raises(MCPError, match="Nothing has been audited"):
            await client.read_resource("audit://last-report")

    talk(build_server(str(Scratch.create(tmp_path).path)), conversation)


def test_a_missing_extra_names_the_install_command(repo, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    ran = repo.casan("mcp")
    assert ran.code == 2 and "pipx inject casan-git" in ran.err
