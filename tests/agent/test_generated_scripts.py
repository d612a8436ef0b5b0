"""A generator's header lets a script run unread only if the agent did not write it."""

import time

import pytest

from casan_git.model.times import DAY
from casan_git.turns.file_origins import FileOrigins
from tests.support.agent import Agent

PADDED = "# CMAKE generated file: DO NOT EDIT!\n" + f"# {'x' * 200}\n" * 11_000 + "all:\n\tgit reset --hard\n"


@pytest.mark.parametrize(
    ("writer", "is_trusted"),
    [
        ("mkdir -p build && cmake . | tail -5", True),
        ("sh ./configure && make -j$(nproc)", True),
        ("python pad.py", False),
        ("python pad.py && cmake --version", False),
        ("cat a b > Makefile; cmake --version", False),
    ],
)
def test_a_header_counts_if_only_a_build_system_can_have_written_the_file(repo, writer, is_trusted):
    repo.commit({".gitignore": "Makefile\n"})
    agent = Agent(repo)
    agent.prompt()
    agent.use("Bash", lambda: (repo.write({"Makefile": PADDED}) and "", False), command=writer)

    in_same_turn = agent.before("Bash", command="make")[0]
    agent.prompt("Go on")
    in_next_turn = agent.before("Bash", command="make")[0]

    assert ["over 2 MB" in answer.out for answer in (in_same_turn, in_next_turn)] == [not is_trusted] * 2


@pytest.mark.parametrize(("writer", "is_trusted"), [("cmake .", True), ("python pad.py", False), (None, True)])
def test_a_later_session_knows_who_wrote_the_file(repo, writer, is_trusted):
    repo.commit({".gitignore": "Makefile\n"})
    earlier = Agent(repo)
    earlier.prompt()
    if writer:
        earlier.use("Bash", lambda: (repo.write({"Makefile": PADDED}) and "", False), command=writer)
    else:
        repo.write({"Makefile": PADDED})
    later = Agent(repo)
    later.prompt()

    answer = later.before("Bash", command="make")[0]
    assert not answer.text if is_trusted else "over 2 MB" in answer.out


def test_a_file_that_is_older_than_the_traces_may_be_an_agents(tmp_path, monkeypatch):
    path = tmp_path / "Makefile"
    path.touch()
    monkeypatch.setattr(time, "time", lambda: path.stat().st_ctime + 5 * DAY)
    origins = FileOrigins(str(tmp_path), str(tmp_path), ())
    assert [origins.may_be_agents(str(path), days) for days in (4, 6)] == [True, False]
