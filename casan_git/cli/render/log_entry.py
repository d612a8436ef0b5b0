"""A commit of the log, as JSON."""

from casan_git.model.times import iso
from casan_git.review.documents import Document, maker_document
from casan_git.review.log import LogEntry
from casan_git.review.results import outcome_word


def entry_document(entry: LogEntry) -> Document:
    return {
        "commit": entry.commit.id,
        "time": iso(entry.time),
        "author": entry.author,
        "subject": entry.subject,
        "agents": entry.agents,
        **maker_document(entry.maker),
        "verdict": entry.verdict or None,
        "signer": entry.signer or None,
        "evidence": entry.state,
        "uncertified": entry.uncertified or None,
        "lacks": entry.lacks or None,
        "fired": entry.fired,
        "waivers": entry.waivers,
        "turns": [{"id": turn.id, "client": turn.client, "steps": len(turn.steps)} for turn in entry.turns],
        "denied": _denied_documents(entry),
        "tests": _test_documents(entry),
        "testsSummary": entry.tests or None,
        "problems": list(entry.evidence.problems),
    }


def _denied_documents(entry: LogEntry) -> list[Document]:
    return [
        {
            "turn": denial.turn,
            "step": denial.step.number,
            "kind": denial.name,
            "what": denial.what,
            "rules": denial.step.rules,
        }
        for denial in entry.denied
    ]


def _test_documents(entry: LogEntry) -> list[Document]:
    return [
        {
            "command": test_run.call.command_line,
            "kind": test_run.run.kind,
            "whole": test_run.run.is_whole,
            "outcome": outcome_word(test_run.run),
            "onThisTree": test_run.tree == entry.commit.tree,
        }
        for test_run in entry.trials
    ]
