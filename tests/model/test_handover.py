"""A call that runs again after the worker's child has died counts once, and gets the answer of a single run."""

import marshal
import os
from contextlib import suppress
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from casan_git.agent.held_results import hold_result, take_held
from casan_git.commits import attest
from casan_git.evidence.trace_log import TraceLog, turn_ids
from casan_git.git.repo import Repo
from casan_git.git.rewording import reword_commit
from casan_git.model import handover
from casan_git.model.trace import Step
from tests.support.agent import Agent, adopt, trace, trailers
from tests.support.scratch import token
from tests.support.team import govern, note


class Death(BaseException):
    pass


class DyingRun(handover.Run):
    """It dies straight after so many notes. With more than the call makes, it dies when all is done."""

    def __init__(self, lifetime):
        super().__init__()
        self.lifetime = lifetime
        self.sent = []

    def note(self, name, value):
        self.sent.append((name, marshal.loads(marshal.dumps(value))))
        if len(self.sent) == self.lifetime:
            raise Death


def run_twice(monkeypatch, call, lifetime=99):
    first = DyingRun(lifetime)
    with monkeypatch.context() as patches:
        patches.setattr(handover, "current", first)
        with suppress(Death):
            call()
        patches.setattr(handover, "current", handover.Run(first.sent))
        return call()


@pytest.mark.parametrize("lifetime", [1, 2, 3, 4, 99])
def test_two_turns_have_each_step_once_wherever_the_first_runs_die(repo, monkeypatch, lifetime):
    govern(repo)
    agent = Agent(repo)
    send = agent.send
    agent.send = lambda event, **fields: run_twice(monkeypatch, lambda: send(event, **fields), lifetime)
    agent.prompt()
    agent.prompt()
    agent.pretend("ls")
    repo.write({"settings.py": f'KEY = "{token()}"\n'})
    assert agent.stop().json["decision"] == "block"

    state = str(repo.path / ".git/casan")
    turns = [TraceLog(state, turn_id).read().steps for turn_id in turn_ids(state)]
    assert sorted([step.kind for step in steps] for steps in turns) == [
        ["start", "call", "result", "stop"],
        ["start", "interrupt"],
    ]
    assert [step.call for steps in turns for step in steps if step.kind == "result"] == [1]
    assert list(repo.path.glob(".git/casan/sessions/*/calls/*")) == []


@pytest.mark.parametrize("dies_before_signing", [True, False])
def test_a_commit_without_gits_hooks_is_stamped_signed_and_reported_once(repo, monkeypatch, dies_before_signing):
    adopt(repo)
    repo.env = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.hooksPath", "GIT_CONFIG_VALUE_0": os.devnull}
    agent = Agent(repo, "gemini")
    agent.prompt()
    _, call = agent.before("Bash", command="git commit -am 'Add the settings'")
    repo.commit({"settings.py": f'KEY = "{token()}"\n'}, "Add the settings")
    attest_new = attest.attest_new

    def die_or_sign(*arguments):
        if dies_before_signing and isinstance(handover.current, DyingRun):
            raise Death
        return attest_new(*arguments)

    monkeypatch.setattr(attest, "attest_new", die_or_sign)
    answer = run_twice(monkeypatch, lambda: agent.send("PostToolUse", tool_response="", **call))

    assert "That commit fails the audit" in answer.text
    turn = trace(repo)
    assert trailers(repo) == [turn["id"]]
    assert [line.split()[0] for line in note(repo, "HEAD")] == ["verdict"]
    assert [step["kind"] for step in turn["steps"]].count("result") == 1


def test_signing_a_reworded_commit_is_left_to_a_caller_with_a_terminal(repo, monkeypatch):
    repo.commit({"app.py": "total = 1\n"})
    headers, _, message = repo.git("cat-file", "commit", "HEAD").partition("\n\n")
    signed = repo.git("hash-object", "-wt", "commit", "--stdin", stdin=f"{headers}\ngpgsig none\n\n{message}\n")
    monkeypatch.setattr(handover.current, "need_terminal", Mock(side_effect=Death))
    with Repo(str(repo.path)) as opened:
        assert reword_commit(opened, repo.head, [], b"Add the total\n")
        with pytest.raises(Death):
            reword_commit(opened, signed, [], b"Add the total\n")


def test_a_held_result_still_stops_the_turn(tmp_path, monkeypatch):
    monkeypatch.setattr("casan_git.agent.held_results.hold_conversation", lambda _: None)
    hold_result(SimpleNamespace(layout=SimpleNamespace(state=str(tmp_path)), message=SimpleNamespace(call_id="call")))
    assert run_twice(monkeypatch, lambda: take_held(str(tmp_path), ["call"]))


@pytest.mark.parametrize("lifetime", [1, 2, 3, 99])
def test_a_gap_is_recorded_once(tmp_path, monkeypatch, lifetime):
    log = TraceLog.create(str(tmp_path))
    log.append(Step("start"))
    log.note_gap()
    run_twice(monkeypatch, lambda: log.append(Step("call")), lifetime)
    assert [step.kind for step in log.read().steps] == ["start", "gap", "call"]


def test_another_calls_step_in_the_same_place_is_not_taken_for_the_dead_runs(tmp_path, monkeypatch):
    log = TraceLog.create(str(tmp_path))
    log.append(Step("start"))
    first = DyingRun(lifetime=1)
    monkeypatch.setattr(handover, "current", first)
    with pytest.raises(Death):
        log.append(Step("call", tool="read"))
    monkeypatch.setattr(handover, "current", handover.Run())
    log.append(Step("call", tool="shell"))
    monkeypatch.setattr(handover, "current", handover.Run(first.sent))
    log.append(Step("call", tool="read"))
    assert [step.tool for step in log.read().steps[1:]] == ["shell", "read"]
