"""A call may switch to a branch pinned to the first release, so each release must read what the other stores."""

import json
import marshal

from tests.support.agent import Agent, adopt, trace


def test_a_running_call_is_stored_as_the_first_release_reads_it(repo):
    agent = Agent(adopt(repo))
    agent.prompt()
    agent.before("Bash", command="ls")

    [path] = repo.path.glob(".git/casan/running/*")
    turn, call, root, commits, client, _process, _words, is_literal = json.loads(path.read_text())
    assert (turn, call, root) == (trace(repo)["id"], 1, str(repo.path))
    assert (commits, client, is_literal) == (False, "claude", True)


def test_a_pending_call_is_stored_as_the_first_release_reads_it(repo):
    repo.write({"notes.txt": "an earlier line\n"})
    agent = Agent(adopt(repo))
    agent.prompt()
    agent.before("Write", file_path=str(repo.path / "notes.txt"), content="a later line\n")

    [path] = repo.path.glob(".git/casan/sessions/*/calls/*")
    [(turn, number, denied, _begun, commands, commits, reads_credential, marks)] = marshal.loads(path.read_bytes())
    assert (turn, number, denied) == (trace(repo)["id"], 1, False)
    assert (commands, commits, reads_credential) == ((), False, False)
    assert marks == {}


def test_what_an_agent_may_have_written_under_the_first_release_is_not_called_a_persons(repo):
    agent = Agent(adopt(repo))
    agent.prompt()
    repo.write({"first.txt": "written before the upgrade\n", ".git/casan/edits/0123": "[]"})
    for path in repo.path.glob(".git/casan/sessions/*/turn"):
        snapshot_time = 1.0
        path.write_bytes(marshal.dumps((*marshal.loads(path.read_bytes()).values(), snapshot_time)))
    assert agent.stop().text == ""

    repo.git("add", "first.txt")
    repo.git("commit", "-qm", "Add the text of first.txt")
    assert [line["by"] for line in repo.casan("blame", "first.txt", "--json").json["lines"]] == ["unknown"]
