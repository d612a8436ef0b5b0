"""One git command, and the repository in which it would run."""

from collections.abc import Sequence
from itertools import pairwise

from casan_git.detect.shell.command import HOLE_OPEN, make_absolute
from casan_git.git.layout import find_layout
from casan_git.git.repo import Repo
from casan_git.guard.classify import ClassifiedCommand
from casan_git.guard.context import CallScope
from casan_git.guard.losses import LossTracker, list_other_worktrees
from casan_git.guard.paths import PathResolver, is_within
from casan_git.model.errors import GitError

UNCONFIRMED = "git could not confirm that nothing is lost"


class GitInvocation:
    """One git command, and the repository in which it would run."""

    def __init__(
        self, classified: ClassifiedCommand, folder: str, earlier: Sequence[ClassifiedCommand], scope: CallScope
    ) -> None:
        self.scope = scope
        self.folder = folder
        self.command = classified.command
        self.words = classified.command.words
        self.arguments = classified.arguments
        self.subcommand = first(classified.arguments.operands)
        self.operands = classified.arguments.operands[1:]
        self.earlier = earlier
        self.losses = LossTracker(scope)

    @property
    def repo(self) -> Repo:
        return self.scope.context.repo()

    def find_root(self) -> str:
        layout = find_layout(self.folder)
        if layout is None:
            raise GitError(f"{self.folder} is not in a git repository.")
        return layout.root


def find_working_folder(classified: ClassifiedCommand, scope: CallScope) -> str:
    """Applies each `-C` before the subcommand. After it, `-C` means something else."""
    folder = classified.command.cwd
    value_options = scope.command_rules.valued["git"].split()
    for previous_word, word in pairwise(classified.command.words):
        if previous_word == "-C":
            folder = make_absolute(word, folder)
        elif previous_word not in value_options and not word.startswith("-"):
            break
    return folder


def names_another_repository(classified: ClassifiedCommand) -> bool:
    if classified.arguments.has("--git-dir", "--work-tree"):
        return True
    return any(setting.startswith(("GIT_DIR=", "GIT_WORK_TREE=")) for setting in classified.command.env)


def is_in_project(folder: str, paths: PathResolver) -> bool:
    if paths.is_in_repository(folder):
        return True
    return any(is_within(folder, make_absolute(root, "/")) for root in list_other_worktrees(paths))


def is_scratch_folder(folder: str, paths: PathResolver) -> bool:
    """True for a temporary folder that neither lies in the repository nor holds it."""
    if paths.is_in_repository(folder) or is_within(paths.root, folder):
        return False
    return is_within(folder, paths.temporary)


def first(words: Sequence[str]) -> str | None:
    return words[0] if words else None


def has_hole(words: Sequence[str]) -> bool:
    return any(HOLE_OPEN in word for word in words)
