"""The client exits: a turn that never stopped is closed as interrupted."""

from casan_git.agent.clients.replies import Answer
from casan_git.agent.visit import Visit
from casan_git.commits.turns.running import note_all_ended
from casan_git.evidence.spool import Spool
from casan_git.model.trace import Step, Turn


def run(visit: Visit) -> Answer:
    with visit.session.lock():
        if not (visit.message.subagent or visit.message.premature) and (turn := visit.current()):
            interrupt(visit.layout.state, turn.id)
    return Answer()


def interrupt(state: str, turn_id: str) -> Turn:
    """Returns the turn as it was."""
    spool = Spool(state, turn_id)
    turn = spool.read()
    if turn.state == "open":
        spool.append(Step("interrupt"))
    note_all_ended(state, turn_id)
    return turn
