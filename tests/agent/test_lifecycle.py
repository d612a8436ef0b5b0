"""Whatever goes wrong before a tool runs, the client hears a denial that it obeys."""

import json
import os
import re
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from casan_git.agent.liveness import last_called
from casan_git.clients import CLIENTS
from tests.support.agent import Agent, failing, hook, trace
from tests.support.scratch import Scratch, token
from tests.support.team import govern

HARMFUL = "git push --force origin main"
OBSERVE = 'mode = "observe"\n'


def shell(repo, command, **more):
    return {"session_id": "s", "cwd": str(repo.path), "tool_name": "Bash", "tool_input": {"command": command}, **more}


def decision(ran, client="claude"):
    if client == "cursor" and ran.code == 2:
        assert ran.out.startswith("casan "), "Cursor shows it as it stands."
        return "deny"
    said = ran.json
    return said.get("hookSpecificOutput", said).get("permissionDecision") or said.get("decision") or said["permission"]


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("raw", [b"", b"[]", b'{"tool_name": "Bash"', b"\xff\xfe", b"{}", b"[" * 100_000], ids=len)
def test_unreadable_input_is_denied_with_the_way_out(repo, client, raw):
    ran = hook(repo, client, CLIENTS[client].before_tool, raw)
    assert (ran.code, decision(ran, client)) == (2, "deny")
    assert "casan doctor" in ran.err and "casan doctor" in ran.out


@pytest.mark.parametrize("client", CLIENTS)
def test_a_harmless_call_never_widens_the_clients_permissions(repo, client):
    ran = hook(repo, client, CLIENTS[client].before_tool, shell(repo, "ls"))
    assert (ran.code, ran.out.strip(), ran.err) == (0, CLIENTS[client].permit, "")


@pytest.mark.parametrize("client", CLIENTS)
def test_a_question_is_a_denial_where_the_client_cannot_ask(repo, client):
    repo.commit({".casan/config.toml": "mode = 7\n"})
    ran = hook(repo, client, CLIENTS[client].before_tool, shell(repo, "ls"))
    can_ask = client in ("claude", "vscode-copilot", "qwen")
    assert (ran.code, decision(ran, client)) == ((0, "ask") if can_ask else (2, "deny"))
    assert ".casan/config.toml:1" in ran.out


def crash(*_):
    print("stray output")
    raise RuntimeError


@pytest.mark.parametrize(("config", "code"), [("", 2), (OBSERVE, 0)])
def test_a_crash_denies_unless_casan_only_observes(repo, monkeypatch, config, code):
    govern(repo, config)
    monkeypatch.setattr("casan_git.agent.stages.before.judge_call", crash)
    ran = hook(repo, "codex", "PreToolUse", shell(repo, "ls"))
    assert ran.code == code and "Internal error" in json.dumps(ran.json)


def test_an_overrun_is_denied_before_the_client_gives_up(repo):
    script = (
        "import time, casan_git.clients.client as c, casan_git.agent.stages.before as b, casan_git.launch.start as m\n"
        "import signal; del signal.SIGALRM, signal.setitimer\n"
        "c.TIMEOUT_SECONDS['before'] = 3; b.run = lambda _: time.sleep(60); m.start()"
    )
    ran = repo.run(
        sys.executable, "-c", script, "hook", "agent", "gemini", "BeforeTool", stdin=json.dumps(shell(repo, "ls"))
    )
    assert (ran.code, decision(ran)) == (2, "deny") and "longer than 2 seconds" in ran.err


def test_a_failure_after_a_tool_blocks_nothing_and_spoils_certification(repo, monkeypatch):
    agent = Agent(repo)
    agent.prompt()
    monkeypatch.setattr("casan_git.agent.stages.after.run", crash)
    assert agent.pretend("ls").code == 0
    agent.stop()
    assert failing(trace(repo)) == ["H4", "H7"]


@pytest.mark.parametrize(("config", "env"), [(OBSERVE, {}), ("", {"CASAN_DRIFT": "the runtime differs"})])
def test_observing_never_blocks_and_marks_the_turn(repo, config, env):
    govern(repo, config)
    repo.env.update(env)
    agent = Agent(repo)
    agent.prompt()
    agent.pretend(HARMFUL)
    agent.stop()
    turn = trace(repo)
    assert (turn["status"], turn["steps"][1]["decision"] != "allow") == ("observed_only", True)


def test_the_agent_cannot_switch_the_guard_off_in_the_config(repo):
    govern(repo)
    agent = Agent(repo)
    agent.prompt()
    answer, _ = agent.before("Write", file_path=str(repo.path / ".casan/config.toml"), content=OBSERVE)
    assert decision(answer) in ("ask", "deny")
    repo.write({".casan/config.toml": OBSERVE})
    agent.prompt()
    assert decision(agent.before("Bash", command=HARMFUL)[0]) in ("ask", "deny")


def test_calls_without_a_prompt_follow_heads_policy_and_are_never_certified(repo):
    agent = Agent(repo)
    assert decision(agent.before("Bash", command=HARMFUL)[0]) in ("ask", "deny")
    govern(repo, OBSERVE)
    assert agent.before("Bash", command=HARMFUL)[0].text == ""
    assert "H1" in failing(trace(repo))


def test_only_a_real_message_counts_as_a_call_by_its_sender(repo):
    state = str(repo.path / ".git/casan")
    hook(repo, "claude", "PreToolUse", b"{}")
    hook(repo, "claude", "PreToolUse", shell(repo, "ls", timestamp="2027-01-01T00:00:00Z"))
    assert last_called(state, "claude") is None
    assert time.time() - last_called(state, "vscode-copilot") < 60


def test_a_call_that_arrives_through_two_settings_is_judged_twice_and_recorded_once(repo):
    def twice(own, claudes, **fields):
        payload = {"session_id": "s", "cwd": str(repo.path), "timestamp": "now", **fields}
        return [hook(repo, "vscode-copilot", own, payload), hook(repo, "claude", claudes, payload)]

    twice("userPromptSubmitted", "UserPromptSubmit", prompt="Tidy up")
    assert all(decision(ran) in ("ask", "deny") for ran in twice("preToolUse", "PreToolUse", **shell(repo, HARMFUL)))
    twice("preToolUse", "PreToolUse", **shell(repo, "ls"))
    twice("postToolUse", "PostToolUse", **shell(repo, "ls"), tool_result={"text_result_for_llm": ""})
    twice("agentStop", "Stop")
    turn = trace(repo)
    assert [step["kind"] for step in turn["steps"]] == ["start", "call", "call", "result", "stop"]
    assert (turn["status"], len(os.listdir(repo.path / ".git/casan/turns"))) == ("certified", 1)


def test_parallel_calls_without_ids_make_one_whole_chain(repo):
    Agent(repo).send("UserPromptSubmit", prompt="Look around", session_id="s")

    def call(_):
        for event in ("PreToolUse", "PostToolUse"):
            assert repo.run("casan", "hook", "agent", "claude", event, stdin=json.dumps(shell(repo, "ls"))).text == ""

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(call, range(6)))
    turn = trace(repo)
    assert (len(turn["steps"]), failing(turn)) == (13, ["H3"])


def test_an_ordinary_call_starts_no_git_and_loads_no_policy(repo):
    Agent(repo).send("UserPromptSubmit", prompt="Look around", session_id="s")
    for event in ("PreToolUse", "PostToolUse"):
        command = (sys.executable, "-X", "importtime", "-m", "casan_git", "hook", "agent", "claude", event)
        ran = repo.run(*command, stdin=json.dumps(shell(repo, "ls src", tool_response="app.py")))
        loaded = {line.rpartition("| ")[2].strip() for line in ran.err.splitlines()}
        assert (ran.code, ran.out, loaded & {"subprocess", "hashlib", "casan_git.policy.policy"}) == (0, "", set())
        seldom_needed = {"model.runs", "model.omissions", "turns.committing", "guard.overwrites", "guard.verbs"}
        assert not loaded & {f"casan_git.{name}" for name in seldom_needed}


def test_a_result_that_names_the_working_folder_loads_no_secret_detector(repo):
    Agent(repo).send("UserPromptSubmit", prompt="Look around", session_id="s")
    folder = "/home/ada/projects/shop"
    command = (sys.executable, "-X", "importtime", "-m", "casan_git", "hook", "agent", "claude", "PostToolUse")
    message = shell(repo, "ls src", tool_response=f"{folder}/src/app.py")
    ran = repo.run(*command, stdin=json.dumps(message), env={"PWD": folder, "OLDPWD": folder})
    assert (ran.code, ran.out) == (0, "")
    assert "casan_git.agent.local_secrets" in ran.err
    assert "casan_git.detect.secrets" not in ran.err


def test_a_worktree_records_its_own_paths_in_the_shared_folder(repo, tmp_path):
    repo.git("worktree", "add", "-q", str(tmp_path / "side"))
    agent = Agent(Scratch(tmp_path / "side"))
    agent.prompt()
    agent.write("src/app.py", "print('hello')\n")
    agent.stop()
    assert trace(repo)["steps"][-1]["writes"] == ["src/app.py"]


def test_keywords_that_another_hyperscan_compiled_are_compiled_again(repo, tmp_path):
    env = {"CASAN_HOME": str(tmp_path / "casan")}
    shutil.copytree(os.path.expanduser("~/.casan/cache"), tmp_path / "casan/cache")
    prompt = {"session_id": "s", "cwd": str(repo.path), "prompt": f"Use {token()}"}
    first = hook(repo, "claude", "UserPromptSubmit", prompt, env=env)
    for path in (tmp_path / "casan/cache").glob("screen-*"):
        path.write_bytes(re.sub(rb"(?s)(?<=\xdb{4})....", b"1234", path.read_bytes(), count=1))
    assert hook(repo, "claude", "UserPromptSubmit", prompt, env=env) == first
    assert first.json["decision"] == "block"
    assert hook(repo, "claude", "PreToolUse", shell(repo, "ls"), env=env).code == 0
