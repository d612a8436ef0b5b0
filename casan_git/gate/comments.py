"""Keep one comment of casan's on the request for which a CI job runs."""

from enum import Enum

from casan_git.gate.forges import current_forge
from casan_git.gate.forges.api import ForgeError
from casan_git.gate.forges.forge import Forge
from casan_git.gate.jobs import current_job
from casan_git.model.errors import CasanError

_MARKER = "<!-- casan brief -->"


class CommentOutcome(Enum):
    ADDED = "The comment was added."
    UPDATED = "The comment was updated."
    UNCHANGED = "The comment is up to date."
    OUTDATED = "The request has moved on, so the comment is left to a later job."


def keep_comment(text: str, head: str) -> CommentOutcome:
    """`head` is the commit that the text is about."""
    forge = current_forge()
    job = current_job()
    if forge is None or job is None or job.request is None:
        fix = "Use --comment in a request's job on GitHub, GitLab or Gitea, as the CI templates do."
        raise CasanError("There is no request to comment on.", fix)
    try:
        return _write(forge, job.request.number, f"{_MARKER}\n{text}", head)
    except ForgeError as error:
        fix = forge.comment_advice if error.status else "Run the job again."
        raise CasanError(f"The forge did not take the comment: {error.cause}.", fix) from error


def _write(forge: Forge, number: int, body: str, head: str) -> CommentOutcome:
    if forge.head_of(number) != head:
        return CommentOutcome.OUTDATED
    # Anyone can write the marker, and could later edit a comment of their own to say something else.
    own = [comment for comment in forge.own_comments(number) if comment.body.startswith(_MARKER)]
    if not own:
        forge.add_comment(number, body)
        return CommentOutcome.ADDED
    # Two jobs may each have added one at the same moment.
    for extra in own[1:]:
        forge.delete_comment(number, extra.id)
    if own[0].body.strip() == body.strip():
        return CommentOutcome.UNCHANGED
    forge.edit_comment(number, own[0].id, body)
    return CommentOutcome.UPDATED
