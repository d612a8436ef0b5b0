"""A conversation is summarised or forked. Either would take a result that is held back along to the model."""

from casan_git.agent.context import HookContext
from casan_git.agent.held_conversations import WAYS_OUT, is_held, note_fork
from casan_git.clients.replies import HookDecision

_REFUSAL = f"casan: a summary would send the model the output of a call that casan could not mask. {WAYS_OUT}"


def run(context: HookContext) -> HookDecision:
    message = context.message
    if message.is_fork:
        note_fork(context)
    if message.is_session_start or message.is_from_subagent or not is_held(context):
        return HookDecision()
    return HookDecision("block", _REFUSAL)
