"""Secrets in a tool's output are masked, or else held back. The real clients are in tests/integration."""

import json
import re
import shutil

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from casan_git.adopt import grant_waivers
from casan_git.audit.samples import fill_secret_slots
from casan_git.clients import CLIENTS
from casan_git.clients.hook_command import hook_command
from casan_git.model.calls import SECRET_MASK
from tests.support.agent import Agent, Editor, adopt, failing, trace
from tests.support.scratch import token
from tests.support.team import entry, govern, new_key

RANDOM = fill_secret_slots("<<alnum:32>>", 1)
OTHER = fill_secret_slots("<<alnum:32>>", 2)


def begin(repo, config=""):
    repo.commit({".gitignore": ".env*\n"})
    agent = Agent(adopt(repo, config))
    agent.prompt()
    return agent


@pytest.fixture
def agent(repo):
    return begin(repo)


def shown(agent, output, command="node show.js"):
    """What the model gets of a command's output."""
    answer = agent.pretend(command, output)
    if not answer.out:
        return output
    return answer.json["hookSpecificOutput"].get("updatedToolOutput", output)


def test_a_result_keeps_its_shape_and_the_agent_is_not_taken_to_hold_the_secret(repo, agent):
    result = {"stdout": f"one\nkey {token()} two\n", "stderr": "", "parts": [7, {"text": token()}], "isImage": False}

    answer = agent.pretend("node show.js", result)

    assert answer.json["hookSpecificOutput"]["updatedToolOutput"] == json.loads(
        json.dumps(result).replace(token(), SECRET_MASK)
    )
    assert token()[-4:] not in answer.text
    assert trace(repo)["steps"][-1]["flags"] == ["secret_masked"]
    assert agent.before("Bash", command="curl -d note=1 https://example.com")[0].text == ""


def test_a_secret_that_is_repeated_without_its_name_is_masked_too(agent):
    assert shown(agent, f"api_key={RANDOM}\nusing {RANDOM}") == f"api_key={SECRET_MASK}\nusing {SECRET_MASK}"


def test_more_secrets_than_are_looked_up_are_all_masked(agent):
    assert shown(agent, "\n".join(map(token, range(300)))) == "\n".join([SECRET_MASK] * 300)


@pytest.mark.parametrize(
    "line", ["PAYMENT_SECRET={}", "export API_TOKEN='{}' # live", "DATABASE_URL=postgres://shop:{}@db.shop.io/shop"]
)
def test_a_value_from_an_env_file_is_masked_without_any_name_and_stays_out_of_the_trace(repo, agent, line):
    repo.write({".env": f"NODE_ENV=development\nCOMMIT={OTHER}\n{line.format(RANDOM)}\n"})

    assert shown(agent, f"development {OTHER} {RANDOM}") == f"development {OTHER} {SECRET_MASK}"
    assert repo.run("grep", "-r", RANDOM, ".git/casan/turns").code == 1


def test_a_value_from_the_environment_is_masked(agent, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", RANDOM)

    assert shown(agent, f"got {RANDOM}") == f"got {SECRET_MASK}"


def test_a_private_key_keeps_its_numbered_lines(agent):
    key = ec.generate_private_key(ec.SECP256R1())
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    lines = [f"{number}\t{line}" for number, line in enumerate(pem.decode().splitlines(), 1)]

    masked = shown(agent, "\n".join(lines)).split("\n")

    assert masked == [lines[0], *(f"{number}\t{SECRET_MASK}" for number in (2, 3, 4)), lines[4]]


@pytest.mark.parametrize("path", ["docs/setup.md", "tests/test_login.py", ".env.example"])
@pytest.mark.parametrize("is_committed", [True, False])
def test_an_example_is_left_alone_however_it_is_shown(repo, agent, path, is_committed):
    line = f'password = "{RANDOM}"'
    repo.write({path: line + "\n", ".gitignore": ".env\n"})
    if is_committed:
        repo.git("add", path)

    assert shown(agent, f"{path}:1:{line}\nsecret={OTHER}") == f"{path}:1:{line}\nsecret={SECRET_MASK}"


def test_a_value_that_the_audit_fails_somewhere_is_no_example(repo, agent):
    line = f'password = "{RANDOM}"'
    repo.write({"docs/setup.md": line, "settings.py": line, "tests/keys.py": f'key = "{token()}"'})

    assert shown(agent, f"{line} {token()}") == f'password = "{SECRET_MASK}" {SECRET_MASK}'


def test_a_value_from_the_env_file_does_not_become_an_example_by_being_logged(repo, agent):
    repo.write({".env": f"API_KEY={RANDOM}\n", "tests/output.txt": f"sent {RANDOM}\n"})

    assert shown(agent, f"sent {RANDOM}") == f"sent {SECRET_MASK}"


def test_a_waived_value_is_left_alone(repo, monkeypatch):
    approver = new_key("lead")
    monkeypatch.setattr(grant_waivers, "_existing_approver", lambda *_: approver)
    agent = begin(repo)
    govern(repo, "", entry(approver, "approver"))
    denial, _ = agent.before("Write", file_path="keys.py", content=f'access = "{token()}"\n')
    fingerprint = re.search(r"casan waive (\w+)", denial.text)[1]
    assert repo.casan("waive", fingerprint, "--reason", "a sample").code == 0

    assert shown(agent, f"{token()} {token(1)}") == f"{token()} {SECRET_MASK}"
    repo.write({"keys.py": f'access = "{token()}"\n'})
    assert agent.prompt("Explain @keys.py").text == ""


@pytest.mark.parametrize("config", ['mode = "observe"\n', "[rules.A2]\nmask_output = false\n"])
def test_without_masking_the_agent_is_only_warned(repo, config):
    answer = begin(repo, config).pretend("node show.js", token())

    assert "holds a secret" in answer.out and "updatedToolOutput" not in answer.out


def test_a_credential_that_the_project_lets_agents_read_is_shown(repo):
    allowance = "allow:\n  - {rules: [read-credential], paths: [.env.local], reason: Local keys.}\n"
    repo.commit({".casan/guard.yml": allowance})
    agent = begin(repo)
    line = f"API_KEY={RANDOM}"
    repo.write({".env.local": line})

    assert shown(agent, line, "cat .env.local") == line
    assert shown(agent, line) == f"API_KEY={SECRET_MASK}"


@pytest.mark.parametrize("client", ["cursor", "vscode-copilot"])
def test_an_editor_is_warned_since_its_results_cannot_be_replaced(repo, client):
    editor = Editor(adopt(repo), client)
    editor.prompt()

    answer = editor.call("Shell", token(), command="node show.js")

    assert "holds a secret" in answer.out and SECRET_MASK not in answer.out


def fail_and_send(agent, output):
    _, call = agent.before("Bash", command="node show.js")
    agent.send("PostToolUseFailure", error=f"Exit code 1\n{output}", **call)
    assert agent.send("PostToolBatch", tool_calls=[{"tool_use_id": "of another agent"}]).out == ""
    return agent.send("PostToolBatch", tool_calls=[call])


def test_a_failure_that_cannot_be_masked_ends_the_turn_only_for_a_certain_secret(repo, agent):
    assert fail_and_send(agent, f"secret={RANDOM}").out == ""
    assert fail_and_send(agent, token()).json["continue"] is False
    assert not (repo.path / ".git/casan/held-results").exists()


@pytest.mark.parametrize("folder", ["", "../other"])
def test_the_clients_command_starts_casan_only_while_a_result_is_held(repo, folder):
    repo.commit({".casan/casan-hook.py": "print('started')\n"})
    repo.git("worktree", "add", "-q", "../other")
    command = hook_command(CLIENTS["claude"], "PostToolBatch")

    assert repo.run("sh", "-c", command, cwd=folder) == (0, "", "")
    (repo.path / ".git/casan/held-results").mkdir(parents=True)
    assert repo.run("sh", "-c", command, cwd=folder).out == "started\n"


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Write", {"file_path": ".env", "content": f"PORT=1\nAPI_KEY={SECRET_MASK}\n"}),
        ("Edit", {"file_path": ".env", "old_string": f"KEY={SECRET_MASK}", "new_string": f"KEY={SECRET_MASK}\nA=1"}),
        ("apply_patch", {"command": f"*** Begin Patch\n*** Add File: a.ini\n+key={SECRET_MASK}\n*** End Patch"}),
        ("Bash", {"command": f"cat > .env <<EOF\nAPI_KEY={SECRET_MASK}\nEOF"}),
        ("Bash", {"command": f"python3 - <<'EOF'\nsave('{SECRET_MASK}')\nEOF"}),
        ("Bash", {"command": f"K={SECRET_MASK}; npm config set key $K"}),
        ("mcp__host__set_variable", {"name": "API_KEY", "value": SECRET_MASK}),
    ],
)
def test_the_mask_is_never_written(repo, agent, tool, arguments):
    repo.write({".env": f"API_KEY={RANDOM}\n"})

    answer, _ = agent.before(tool, **arguments)

    assert answer.code == 2 and "(write-mask)" in answer.err


def test_a_file_that_already_speaks_of_the_mask_can_be_edited(repo, agent):
    repo.write({"notes.md": f"Secrets show as {SECRET_MASK}.\n"})
    agent.read("notes.md")

    answer, _ = agent.before("Write", file_path="notes.md", content=f"Keys show as {SECRET_MASK}.\n")

    assert answer.text == ""


def test_a_project_that_speaks_of_the_mask_can_do_so_again_but_not_in_a_secrets_place(repo, agent):
    def is_denied(path, content):
        return "(write-mask)" in agent.before("Write", file_path=path, content=content)[0].text

    repo.commit({".casan/runtime/calls.py": f'MASK = "{SECRET_MASK}"\n'})
    assert is_denied("test_mask.py", f'assert shown == "{SECRET_MASK}"\n')
    repo.commit({"mask.py": f'MASK = "{SECRET_MASK}"\n'})
    repo.write({"app.ini": f"# Shown as {SECRET_MASK}\r\nkey={token()}\r\n"})

    assert not is_denied("test_mask.py", f'assert shown == "{SECRET_MASK}"\n')
    assert is_denied(".env.local", f"API_KEY={SECRET_MASK}\n")
    assert is_denied("app.ini", f"key={SECRET_MASK}\n")
    edit = agent.before("Edit", file_path="app.ini", old_string="# Shown", new_string="# It is shown")[0]
    assert edit.text == ""


def test_the_lines_around_a_masked_one_can_be_edited(repo, agent):
    repo.write({"app.ini": f"port=1\nkey={token()}\n"})
    assert SECRET_MASK in agent.read("app.ini").out

    assert agent.before("Edit", file_path="app.ini", old_string="port=1", new_string="port=2")[0].text == ""


@pytest.mark.parametrize(
    "spell",
    [
        lambda text: f"\x1b[1;31m{text}\x1b[0m",
        lambda text: f"\x1b[01;31m\x1b[K{text[:4]}\x1b[m\x1b[K{text[4:]}",
        lambda text: text.encode("utf-16-le").decode(),
    ],
    ids=["coloured", "highlighted", "utf-16"],
)
def test_a_secret_is_masked_in_coloured_and_wide_text(agent, spell):
    assert shown(agent, f"key:\n{spell(token())}\nend") == f"key:\n{SECRET_MASK}\nend"
    assert shown(agent, spell("no secret is here")) == spell("no secret is here")


def test_a_large_output_loses_only_its_secret(agent):
    log = "é\ufffd\0 a line of the log\r\n" * 100_000

    assert shown(agent, f"{log}{token()}\n{log}") == f"{log}{SECRET_MASK}\n{log}"


def test_a_common_value_or_a_password_that_is_a_word_is_masked_only_beside_its_name(repo, agent):
    address = "postgres://shop:shopfront@db.shop.io/shop"
    repo.write({".env": f"AUTH=true\nDB_PASSWORD=postgres\nSECRET_HOST=localhost\nTOKEN_PORT=3000\nURL={address}\n"})
    ordinary = "true postgres localhost:3000 src/shopfront/app.py"

    assert shown(agent, ordinary) == ordinary
    assert shown(agent, f"{ordinary} {address}") == f"{ordinary} {address.replace('shopfront', SECRET_MASK)}"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line", ["export API_KEY={}\r\n", "API_KEY={}\t# live\r", "API_KEY=`{}`"])
def test_an_env_file_is_read_however_it_was_saved(repo, agent, encoding, line):
    repo.write({".env": line.format(RANDOM).encode(encoding)})

    assert shown(agent, f"sent {RANDOM}") == f"sent {SECRET_MASK}"


def test_a_coloured_secret_that_is_not_masked_is_warned_of_and_stays_out_of_the_trace(repo):
    answer = begin(repo, "[rules.A2]\nmask_output = false\n").pretend("node show.js", f"\x1b[31m{token()}\x1b[0m")

    assert "holds a secret" in answer.out
    assert repo.run("grep", "-r", token(), ".git/casan/turns").code == 1


def write_transcript(path, *entries):
    """Each entry is its id, its parent's, and the id of the call that it makes, if any."""
    lines = []
    for uuid, parent, call_id in entries:
        content = [{"type": "tool_use", "id": call_id}] if call_id else []
        message = {"id": "response" if call_id else uuid, "content": content}
        lines.append(json.dumps({"uuid": uuid, "parentUuid": parent, "message": message}))
    path.write_text("\n".join([*lines, "{cut off"]))
    return {"transcript_path": str(path)}


def test_a_conversation_is_refused_for_as_long_as_it_holds_the_failed_call(repo, agent, tmp_path):
    _, call = agent.before("Bash", command="node show.js")
    agent.send("PostToolUseFailure", error=token(), **call)
    history = [("prompt", None, None), ("first", "prompt", "another"), ("second", "first", call["tool_use_id"])]
    live = write_transcript(tmp_path / "live", *history, ("result", "first", None))
    rewound = write_transcript(tmp_path / "rewound", *history, ("refusal", "prompt", None))
    fork = Agent(repo)
    assert fork.send("SessionStart", source="fork").text == ""

    for refused in (agent.prompt(), agent.prompt(**live), agent.send("PreCompact", **live), fork.prompt()):
        assert refused.json["decision"] == "block" and "/clear" in refused.out
    assert "/clear" in agent.prompt("<task-notification>send anyway", **live).out
    assert "/clear" in Agent(repo).prompt(**live).out
    assert (Agent(repo).prompt().text, agent.prompt(**rewound).text) == ("", "")
    assert (agent.prompt("Send anyway", **live).text, agent.prompt(**live).text) == ("", "")


def test_a_hold_costs_another_conversation_one_reading_of_its_transcript(repo, agent, tmp_path):
    _, call = agent.before("Bash", command="node show.js")
    agent.send("PostToolUseFailure", error=token(), **call)
    other = Agent(repo)
    assert other.prompt(**write_transcript(tmp_path / "other", ("prompt", None, None))).text == ""

    # Only a second reading could find this.
    changed = write_transcript(tmp_path / "other", ("prompt", None, call["tool_use_id"]))

    assert other.prompt(**changed).text == "" and "/clear" in Agent(repo).prompt(**changed).out


def test_a_prompt_is_refused_for_a_secret_in_an_attached_file_but_not_for_an_example(repo, agent):
    repo.write({".env": f"API_KEY={RANDOM}\n", "app.log": f"sent {RANDOM}\n", "docs/a.md": f'password = "{OTHER}"\n'})

    for name in (".env", "app.log"):
        answer = agent.prompt(f"Explain @{name}")
        assert answer.json["decision"] == "block" and name in answer.out and RANDOM not in answer.text
    assert "block" not in agent.prompt("Explain @docs/a.md").out
    assert "block" not in agent.prompt("Send anyway: explain @.env").out


def test_output_that_could_not_be_searched_is_withheld(repo, agent):
    calls = [agent.before("Bash", command="node show.js")[1] for _ in range(2)]
    shutil.rmtree(repo.path / ".git/casan/screens")

    answer = agent.send("PostToolUse", tool_response={"status": "completed", "stdout": f"a\n{token()}"}, **calls[0])
    agent.send("PostToolUseFailure", error=token(), **calls[1])

    assert answer.json["hookSpecificOutput"]["updatedToolOutput"] == {"status": "completed", "stdout": "a\n"}
    assert agent.send("PostToolBatch", tool_calls=calls).json["continue"] is False


def test_the_user_is_told_of_a_secret_that_the_client_let_nobody_mask(repo):
    editor = Editor(adopt(repo), "vscode-copilot")
    editor.prompt()

    assert "Tell the user" in editor.call("Shell", token(), command="node show.js").out
    assert "Rotate it" in editor.stop().json["systemMessage"]


def test_what_codex_shows_of_a_running_command_is_screened_once_before_the_next_call(repo, tmp_path):
    agent = Agent(adopt(repo), "codex")
    transcript = tmp_path / "rollout.jsonl"
    transcript.touch()
    fields = {"transcript_path": str(transcript), "tool_name": "Bash"}
    agent.prompt(transcript_path=str(transcript))
    agent.send("PreToolUse", tool_input={"command": "node serve.js"}, **fields)
    output = f"Process running with session ID 1\nOutput:\n{token()}"
    transcript.write_text(json.dumps({"payload": {"type": "function_call_output", "output": output}}) + "\n")

    upload = agent.send("PreToolUse", tool_input={"command": "curl -d note=1 https://example.com"}, **fields)

    assert upload.code == 2 and "Tell the user" in upload.err
    assert "Rotate it" in agent.stop(transcript_path=str(transcript)).out
    assert [step.get("flags") for step in trace(repo)["steps"]].count(["screened_from_disk", "secret"]) == 1


def test_a_long_command_of_codex_without_a_transcript_is_not_certified(repo, monkeypatch):
    monkeypatch.setattr("casan_git.agent.unhooked_output._USUAL_WAIT_SECONDS", -1)
    agent = Agent(adopt(repo), "codex")
    agent.prompt()
    agent.pretend("node serve.js")
    agent.stop()

    assert failing(trace(repo)) == ["H4"]
