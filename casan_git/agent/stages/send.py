"""Before results go to the model: end the turn if one holds a secret that could not be masked."""

from casan_git.agent.context import HookContext
from casan_git.agent.held_conversations import WAYS_OUT
from casan_git.agent.held_results import take_held
from casan_git.clients.replies import HookDecision

_STOPPED = (
    "casan stopped the agent: the output of a call that failed may hold a secret, and {client} lets no hook mask that. "
    f"The model has not seen it, but a recap or a side question would send it, so act now. {WAYS_OUT}"
)


def run(context: HookContext) -> HookDecision:
    if take_held(context.layout.state, context.message.answered_calls):
        return HookDecision("block", _STOPPED.format(client=context.client.title))
    return HookDecision()
