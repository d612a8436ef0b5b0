"""Subagents of the editors. The messages follow VS Code's source and Cursor's manual; neither editor was run."""

from tests.support.agent import failing, hook, trace


def call(tool, **arguments):
    return {"tool_name": tool, "tool_input": arguments}


def test_a_subagents_task_in_vs_code_is_no_new_turn(repo):
    def send(event, **fields):
        assert hook(repo, "vscode-copilot", event, {"session_id": "chat", **fields}).text == ""

    send("userPromptSubmitted", prompt="Improve the app")
    first = trace(repo)["id"]
    send("preToolUse", **call("runSubagent", prompt="Find the tests", description="Search"))
    send("userPromptSubmitted", prompt="Find the tests")
    assert trace(repo)["id"] == first
    send("userPromptSubmitted", prompt="Now do something else")
    assert trace(repo)["id"] != first


def test_a_subagent_of_cursor_joins_the_open_turn_that_delegated(repo):
    def send(event, conversation, **fields):
        assert hook(repo, "cursor", event, {"cursor_version": "3", "conversation_id": conversation, **fields}).code == 0

    send("beforeSubmitPrompt", "chat", prompt="Improve the app")
    send("preToolUse", "chat", **call("Task", prompt="Find the tests"))
    for event in ("preToolUse", "postToolUse"):
        send(event, "child", **call("Shell", command="ls"))
    send("stop", "chat", status="completed")
    turn = trace(repo)
    assert ([step["kind"] for step in turn["steps"]], failing(turn)) == (
        ["start", "call", "call", "result", "stop"],
        [],
    )
    send("preToolUse", "stranger", **call("Shell", command="ls"))
    assert "H1" in failing(trace(repo))
