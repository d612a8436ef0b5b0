"""Which files of a branch nothing in its task explains, by the word matching of rule A3."""

from collections.abc import Sequence

from casan_git.audit.rules.scope import out_of_scope
from casan_git.model.change import Change
from casan_git.model.trace import Turn
from casan_git.policy.policy import Policy

_SCOPE_RULE = "A3"


def paths_outside_task(change: Change, turns: Sequence[Turn], policy: Policy) -> set[str]:
    """The task is what the agents were asked. Where a prompt is not at hand, it is what the commit messages say."""
    rule = policy.rules[_SCOPE_RULE]
    if rule.off:
        return set()
    texts = [turn.prompt for turn in turns]
    if not texts or not all(texts):
        texts += [commit.message for commit in change.commits]
    # One stray file among many is what a reviewer is most likely to miss.
    rule = rule._replace(options={**rule.options, "max_unrelated_percent": 0})
    task = "\n".join(dict.fromkeys(texts))
    paths = {finding.path for finding in out_of_scope(change._replace(task=task), rule)}
    # If no file fits the task, it is more likely that the words failed to match.
    return paths if len(paths) < len(change.files) else set()
