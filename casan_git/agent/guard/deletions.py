"""Whether a deletion takes a cache, or something that cannot be had again."""

import os
from collections.abc import Iterator, Sequence

from casan_git.agent.guard.scene import Scene, Stop, is_pattern, is_within, on_disk
from casan_git.agent.guard.steps import Step, Touch, upstream
from casan_git.agent.guard.work import is_agents_own, listed
from casan_git.detect.shell.command import ELSEWHERE, OPEN, holes, located
from casan_git.detect.shell.options import fits
from casan_git.git.status import IGNORED, UNTRACKED, statuses, tracked
from casan_git.model.errors import GitError

MANY_FILES = 50


def deletion_stops(touch: Touch, made: Sequence[str], scene: Scene) -> Iterator[Stop]:
    """`made` lists what the same command line created before."""
    is_new = touch.path in made and not os.path.lexists(on_disk(touch.path))
    touch = touch._replace(path=scene.reached(touch.path, follow=touch.written.endswith(("/", "/."))))
    whole = touch.path
    while "/" in whole and _is_everything(whole.rpartition("/")[2], scene):
        whole = whole.rpartition("/")[0]
    label = scene.label(touch.path) or "."
    is_broad = touch.use == "delete-tree" or is_pattern(touch.path)
    if touch.use == "move" and (whole != touch.path or not is_within(scene.home, whole)):
        return
    if whole.startswith(OPEN):
        if is_broad and not _names_its_files(touch, scene) and not _is_known_scratch(touch, whole, scene):
            yield Stop("delete-unknown", touch.written, label)
    elif is_within(scene.root or scene.cwd, whole or "/") or is_within(scene.home, whole or "/"):
        yield Stop("mass-delete", label, label)
    elif whole.startswith("/dev/") or is_new:
        return
    elif scene.inside(whole) is not None:
        yield from _in_repository(touch, label, scene)
    elif not _is_scratch(touch, whole, scene):
        yield Stop("delete-outside", label, label)


def listing_stops(touch: Touch, earlier: Sequence[Step], scene: Scene) -> Iterator[Stop]:
    """For files that another command lists at run time: any of those that it could list may go."""
    for step in upstream([touch.written], earlier) if touch.use == "delete" else ():
        for path in _could_list(step):
            place = located(path, step.command.cwd)
            if OPEN not in path and (label := scene.inside(scene.reached(place, follow=True))) is not None:
                yield from _in_repository(Touch("delete", f"{scene.root}/{label or '*'}"), label or "*", scene)


def _could_list(step: Step) -> Sequence[str]:
    if not step.is_a("lists-files"):
        return step.command.streams.stdin.split() if step.is_a("narrows-lists") else []
    paths, cwd = step.given.operands[1:], step.command.cwd
    return [path for path in paths if is_pattern(path) or os.path.lexists(on_disk(located(path, cwd)))] or ["."]


def _names_its_files(touch: Touch, scene: Scene) -> bool:
    """As `rm $results/*.md` does, wherever that folder turns out to be."""
    name = touch.path.rpartition("/")[2]
    return touch.use == "delete" and OPEN not in name and not _is_everything(name, scene)


def _is_everything(name: str, scene: Scene) -> bool:
    return not name or name in scene.book.lists["everything"]


def _is_known_scratch(touch: Touch, whole: str, scene: Scene) -> bool:
    """For a path that starts with an unknown value, which may be empty."""
    if scene.book.globs("disposable").match(touch.path.partition("/")[2]):
        return True
    if whole.startswith(ELSEWHERE):
        return False
    is_bare = whole == touch.path and not touch.written.endswith("/")
    return is_bare and scene.fits("scratch-variables", holes(whole)[0])


def _is_scratch(touch: Touch, whole: str, scene: Scene) -> bool:
    label = scene.label(touch.path)
    if scene.book.globs("disposable-outside").match(label):
        return True
    # A home or a project may itself lie in the temporary folder.
    if label.startswith("~") or (touch.written.startswith("..") and is_within(scene.root, scene.temporary)):
        return False
    folders = (scene.temporary, *scene.book.lists["scratch-folders"])
    return any(whole.startswith((f"{folder}/", f"/private{folder}/")) for folder in folders)


def _in_repository(touch: Touch, label: str, scene: Scene) -> Iterator[Stop]:
    place = on_disk(touch.path)
    if OPEN in label:
        known = label.partition(OPEN)[0]
        if touch.use == "delete-tree" and known.endswith("/") and not scene.book.globs("disposable").match(label):
            yield Stop("delete-unknown", touch.written, label)
        return
    if label.startswith(".git/") or not (is_pattern(label) or os.path.lexists(place)):
        return
    if os.path.islink(place):
        target = os.path.realpath(place)
        if touch.written.endswith("/") and not os.path.islink(target):
            yield from deletion_stops(Touch(touch.use, located(target, "/"), target), (), scene)
        return
    try:
        yield from _losses(label, scene)
    except GitError:
        if not scene.book.globs("disposable").match(label):
            yield Stop("delete-work", f"git could not tell what {label} holds", label)


def _losses(label: str, scene: Scene) -> Iterator[Stop]:
    repo, disposable = scene.situation.repo(), scene.book.globs("disposable")
    specs = [f":(glob){label}", f":(glob){label}/**"] if is_pattern(label) else [f":(literal){label}"]
    lost = []
    for state, path in statuses(repo, specs, ignored=True):
        if state == IGNORED:
            is_lost = scene.book.globs("precious").match(path) and _is_covered(path, label)
        else:
            is_lost = "D" not in state and not (state == UNTRACKED and disposable.match(path))
        if is_lost and not (state == UNTRACKED and is_agents_own(f"{scene.root}/{path}", scene)):
            lost.append(path)
    if lost:
        yield Stop("delete-work", listed(lost), label)
    elif not disposable.match(label) and (count := len(tracked(repo, specs))) >= MANY_FILES:
        yield Stop("delete-many", f"{count:,} files in {label}", label)


def _is_covered(path: str, label: str) -> bool:
    """git also lists an ignored folder in which a pattern could match."""
    return is_within(path, label) or is_within(label, path) or fits(label.replace("**/", "*"), path)
