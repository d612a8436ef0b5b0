"""Whether a git command would lose work. What git cannot confirm to be safe counts as a loss."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise

from casan_git.agent.guard.scene import Scene, is_pattern, is_within, on_disk
from casan_git.agent.guard.steps import Step, upstream
from casan_git.detect.shell.command import OPEN, located
from casan_git.git.history import count_stranded, current_branch
from casan_git.git.status import cleanable, statuses, tracked
from casan_git.model.errors import GitError

_UNKNOWN = "git could not confirm that nothing is lost"


def loss(condition: str, step: Step, earlier: Sequence[Step], scene: Scene) -> str:
    """What would be lost, in words. Empty if nothing."""
    folder = scene.reached(_folder(step, scene), follow=True)
    if scene.inside(folder) is None and is_within(folder, scene.temporary) and not is_within(scene.root, folder):
        return ""
    by_variable = any(setting.startswith(("GIT_DIR=", "GIT_WORK_TREE=")) for setting in step.command.env)
    is_redirected = by_variable or step.given.has("--git-dir", "--work-tree")
    if condition == "changes-lost" and not is_redirected and _switches_branch(step, folder, earlier):
        return ""
    with suppress(GitError):
        if scene.inside(folder) is not None and not is_redirected:
            return _CONDITIONS[condition](_Git(step, on_disk(folder), earlier, scene))
    return _UNKNOWN


def _folder(step: Step, scene: Scene) -> str:
    """Where git runs. After the subcommand, `-C` means something else."""
    folder, valued = step.command.cwd, scene.book.valued["git"].split()
    for before, word in pairwise(step.command.words):
        if before == "-C":
            folder = located(word, folder)
        elif before not in valued and not word.startswith("-"):
            break
    return folder


def _switches_branch(step: Step, folder: str, earlier: Sequence[Step]) -> bool:
    """Without force git refuses to lose changes, in whichever repository. Without `--`, a name may be a file's."""
    verb, *names = step.given.operands or [""]
    if verb != "checkout" or len(names) != 1 or step.given.has("-f", "--force"):
        return False
    if "--" in step.command.words:
        return step.command.words[-1] == "--"
    if any(source.is_a("lists-files") for source in upstream(names, earlier)):
        return False
    may_be_path = OPEN in folder and names[0].rpartition(".")[2].isalpha() and "." in names[0]
    is_there = os.path.lexists(on_disk(located(names[0], folder)))
    return not (may_be_path or is_there or is_pattern(names[0]) or names[0].startswith((".", ":")))


def listed(paths: Sequence[str]) -> str:
    first = ", ".join(paths[:3])
    return f"{first} and {len(paths) - 3:,} more" if len(paths) > 3 else first


def is_agents_own(path: str, scene: Scene) -> bool:
    """For an untracked file that is not ignored. Whatever it held before the turn is in the turn's snapshot."""
    with suppress(OSError):
        found = os.lstat(on_disk(path))
        is_new = found.st_mtime >= scene.situation.started and not os.path.isdir(on_disk(path))
        return is_new and found.st_size <= scene.situation.policy().max_file_bytes
    return False


class _Git:
    """One git command, and the repository in which it would run."""

    def __init__(self, step: Step, folder: str, earlier: Sequence[Step], scene: Scene) -> None:
        self.given, self.words, self.scene = step.given, step.command.words, scene
        self.subcommand, *self.operands = step.given.operands or [""]
        self.is_saved = any(before.is_a("saves-changes") for before in earlier)
        self.moves_head = any(before.is_a("moves-head") for before in earlier)
        self.repo, self.folder = scene.situation.repo, folder

    def changed(self, paths: Sequence[str] = ()) -> str:
        found = statuses(self.repo(), paths, folder=self.folder, untracked=False)
        kept = [path for state, path in found if state != " D"]
        return f"uncommitted changes in {listed(kept)}" if kept and not self.is_saved else ""


def _changes_lost(git: _Git) -> str:
    paths = git.operands
    if "--" in git.words:
        paths = list(git.words[git.words.index("--") + 1 :])
    elif git.subcommand not in ("restore", "rm"):
        if git.subcommand != "checkout" or git.given.has("-f", "--force"):
            return git.changed()
        # Without `--`, a lone operand is a branch unless it names a file.
        if len(paths) == 1 and not (paths[0].startswith((".", "*", OPEN)) or _is_tracked(git, paths[0])):
            return ""
        if len(paths) > 1 and not _is_tracked(git, paths[0]):
            paths = paths[1:]
    if not paths or any(OPEN in path for path in paths):
        return git.changed()
    tracked(git.repo(), paths, folder=git.folder, must_match=True)
    return git.changed(paths)


def _is_tracked(git: _Git, path: str) -> bool:
    with suppress(GitError):
        return bool(tracked(git.repo(), [path], folder=git.folder))
    return False


def _reset_loses(git: _Git) -> str:
    if (changed := git.changed()) or not git.operands:
        return changed
    if git.moves_head:
        return _UNKNOWN
    branch = current_branch(git.repo(), folder=git.folder)
    return _unreachable(git, ["HEAD"], [branch], git.operands[0])


def _commits_lost(git: _Git) -> str:
    if not git.operands:
        return _UNKNOWN
    return _unreachable(git, [f"refs/heads/{name}" for name in git.operands], git.operands)


def _unreachable(git: _Git, tips: Sequence[str], branches: Sequence[str], *kept: str) -> str:
    count = count_stranded(git.repo(), tips, branches, kept, folder=git.folder)
    return f"{count:,} commit(s) of {listed(branches)} are on no other branch" if count else ""


def _untracked_lost(git: _Git) -> str:
    if any(OPEN in path for path in git.operands):
        return _UNKNOWN
    # Forced twice, git also removes nested repositories.
    flags = [flag for flag, _ in git.given.options if flag in ("-d", "-x", "-X", "-f", "--force")]
    flags += [f"--exclude={pattern}" for pattern in git.given.values("-e", "--exclude")]
    found = cleanable(git.repo(), flags, git.operands, folder=git.folder)
    kept = [path for path in found if not git.scene.book.globs("disposable").match(path.rstrip("/"))]
    if not git.given.has("-x", "-X"):
        kept = [path for path in kept if not is_agents_own(located(path, git.folder), git.scene)]
    return f"untracked {listed(kept)}" if kept else ""


def _on_shared_branch(git: _Git) -> str:
    branches = [name.rpartition(":")[2] for name in git.operands[1:]] or ["HEAD"]
    if "HEAD" in branches:
        branches.append(current_branch(git.repo(), folder=git.folder))
    return next((name for name in branches if git.scene.fits("shared-branches", name.removeprefix("refs/heads/"))), "")


_CONDITIONS: dict[str, Callable[[_Git], str]] = {
    "changes-lost": _changes_lost,
    "reset-loses": _reset_loses,
    "untracked-lost": _untracked_lost,
    "commits-lost": _commits_lost,
    "on-shared-branch": _on_shared_branch,
}
