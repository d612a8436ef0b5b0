"""What the gate asks a forge's API: where a request came from, and who approved it. It also writes comments.

Other modules use `current_forge`, and the types in `forge`.
"""

import os

from casan_git.gate.forges.forge import Forge
from casan_git.gate.forges.github import GitHub
from casan_git.gate.forges.gitlab import GitLab


def current_forge() -> Forge | None:
    """Return the forge whose CI job this is, or None outside CI."""
    if os.environ.get("GITHUB_API_URL"):
        return GitHub()
    if os.environ.get("CI_API_V4_URL"):
        return GitLab()
    return None
