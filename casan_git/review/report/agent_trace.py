"""A range as one record of Agent Trace (https://agent-trace.dev), version 0.1.0.

It lists the lines that the range added and its head still has, in the head's line numbers.
"""

from collections.abc import Sequence
from urllib.parse import quote
from uuid import uuid4

from casan_git import __version__
from casan_git.clients.models import with_provider
from casan_git.detect.redact import redact
from casan_git.git.blobs import BlobReader
from casan_git.git.changes import net_change
from casan_git.git.repo import Repo
from casan_git.model.change import SUBMODULE
from casan_git.model.makers import UNKNOWN, LineRange, Maker
from casan_git.model.times import now
from casan_git.review.documents import Document
from casan_git.review.report.build import AttributedRange
from casan_git.review.surviving import SurvivingLines

_SPECIFICATION_VERSION = "0.1.0"
_CONTRIBUTOR_TYPES = {"agent": "ai", "person": "human", "unknown": "unknown"}
_MAX_MODEL_ID_LENGTH = 250


def agent_trace_document(repo: Repo, attributed: AttributedRange) -> Document:
    span = attributed.span
    policy = attributed.policy
    surviving = SurvivingLines(repo, span, attributed.attributions)
    files = []
    for file in net_change(BlobReader(repo, policy.max_file_bytes), span).files:
        if file.new is None or file.new.mode == SUBMODULE:
            continue
        ranges = surviving.in_file(file)
        if ranges:
            files.append({"path": redact(file.path, policy.scanner), "conversations": _conversations(ranges)})
    return {
        "version": _SPECIFICATION_VERSION,
        "id": str(uuid4()),
        "timestamp": now(),
        "vcs": {"type": "git", "revision": span.head},
        "tool": {"name": "casan-git", "version": __version__},
        "files": files,
        "metadata": {"casan-git": {"base": span.base}},
    }


def _conversations(ranges: Sequence[LineRange]) -> list[Document]:
    """One for each turn, one for people, and one for what is unknown."""
    by_maker: dict[Maker, list[Document]] = {}
    for lines in ranges:
        maker = UNKNOWN if lines.maker.by == "unknown" else lines.maker
        by_maker.setdefault(maker, []).append({"start_line": lines.first, "end_line": lines.last})
    return [_describe(maker) | {"ranges": line_ranges} for maker, line_ranges in by_maker.items()]


def _describe(maker: Maker) -> Document:
    contributor = {"type": _CONTRIBUTOR_TYPES[maker.by]}
    if maker.model:
        contributor["model_id"] = with_provider(maker.model)[:_MAX_MODEL_ID_LENGTH]
    conversation: Document = {"contributor": contributor}
    if maker.turn:
        conversation["url"] = f"urn:casan-git:turn:{quote(maker.turn, safe='')}"
    if maker.client:
        conversation["related"] = [{"type": "client", "url": f"urn:casan-git:client:{quote(maker.client, safe='')}"}]
    return conversation
