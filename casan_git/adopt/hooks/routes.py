"""Choose how git will reach casan in this clone, and tell whether it does."""

import os
import re

from casan_git.adopt.additions import Addition
from casan_git.adopt.hooks import chained, lefthook, scripts, shared
from casan_git.adopt.hooks.launcher import STAGES, script_text
from casan_git.adopt.journal import Journal, read_if_there
from casan_git.adopt.manifest import Manifest
from casan_git.adopt.templates import template
from casan_git.commits import framework
from casan_git.git.caller import configured_hooks, hooks_folder
from casan_git.git.repo import Repo
from casan_git.model.errors import CasanError

_BY_HAND = r"""(?m)^[^#\n]*\bcasan["']?,? +["']?hook["']?,? +["']?"""


def install(repo: Repo, journal: Journal, manifest: Manifest | None, forward: bool) -> None:
    """With no manifest, no committed file may change."""
    folder = _folder(repo)
    if _is_within(folder, repo.common_dir):
        _in_clone(repo, journal, manifest, folder)
    elif _is_within(folder, journal.root):
        for stage in STAGES:
            script = os.path.join(scripts.committed_folder(folder), stage)
            if manifest and not _calls_by_hand(script, stage):
                manifest.add(scripts.block(journal.name_of(script)))
    elif forward:
        shared.start(journal, repo, folder)
        _in_clone(repo, journal, manifest, shared.own_folder(repo))
    elif unreached(repo):
        raise CasanError(
            f"core.hooksPath sends git to {folder}, outside this repository, and casan will not write there.",
            "Run `casan init --forward-hooks`: this clone then runs those hooks, and casan's after them.\n"
            f'Or have its {", ".join(STAGES)} hooks run `casan hook STAGE "$@"`.',
        )


def remove(repo: Repo, journal: Journal) -> None:
    """What lies in git's own folder."""
    shared.stop(journal, repo)
    for folder in dict.fromkeys((os.path.join(repo.common_dir, "hooks"), os.path.realpath(hooks_folder(repo)))):
        if _is_within(folder, repo.common_dir):
            chained.remove(journal, folder)


def addition_for(name: str) -> Addition | None:
    """What casan adds to a committed file of a hook manager."""
    if name in lefthook.CONFIGS:
        return lefthook.extension(name)
    return scripts.block(name) if name.rpartition("/")[2] in STAGES else None


def unreached(repo: Repo) -> list[str]:
    """The stages at which git would not get to casan."""
    folder = _folder(repo)
    return [stage for stage in STAGES if not _reaches(repo, folder, stage)]


def _folder(repo: Repo) -> str:
    if repo.config("core.hookspath") == "":
        raise CasanError(
            "core.hooksPath is empty, so git runs no hook at all.",
            "Remove that setting (`git config --show-origin core.hooksPath` shows where), then run `casan init`.",
        )
    return os.path.realpath(hooks_folder(repo))


def _in_clone(repo: Repo, journal: Journal, manifest: Manifest | None, folder: str) -> None:
    if folder == shared.own_folder(repo):
        shared.forward(journal, repo)
    if manifest and (config := lefthook.config_in(journal.root)):
        manifest.offer(lefthook.OURS, template("lefthook.yml").encode())
        manifest.add(lefthook.extension(config))
    for stage in STAGES:
        path = os.path.join(folder, stage)
        if not (_through_lefthook(repo, path) or _calls_by_hand(path, stage) or _through_config(repo, stage)):
            chained.install(journal, folder, stage)


def _reaches(repo: Repo, folder: str, stage: str) -> bool:
    path = os.path.join(folder, stage)
    if _through_config(repo, stage):
        return True
    if not script_text(path):
        return False
    if chained.is_pre_commits(path) and stage in framework.configured_stages(repo):
        return True
    ours = chained.slot(folder, stage)
    if (script_text(ours) and chained.is_ours(ours)) or _through_lefthook(repo, path):
        return True
    script = os.path.join(scripts.committed_folder(folder), stage)
    return _calls_by_hand(script, stage) or _calls_launcher(script, stage)


def _through_config(repo: Repo, stage: str) -> bool:
    if stage in framework.configured_stages(repo) and framework.runs_from_git_config(repo, stage):
        return True
    return bool(re.search(_BY_HAND + stage, configured_hooks(repo, stage)))


def _through_lefthook(repo: Repo, hook: str) -> bool:
    root = repo.work_tree()
    config, ours = lefthook.config_in(root), os.path.join(root, lefthook.OURS)
    if not (config and lefthook.is_lefthooks(hook) and _calls_launcher(ours, os.path.basename(hook))):
        return False
    return lefthook.extension(config).is_in(read_if_there(os.path.join(root, config)))


def _calls_launcher(path: str, stage: str) -> bool:
    return bool(re.search(rf'(?m)^[^#\n]*"\$casan" {stage}'.encode(), read_if_there(path) or b""))


def _calls_by_hand(path: str, stage: str) -> bool:
    return bool(re.search((_BY_HAND + stage).encode(), read_if_there(path) or b""))


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(os.path.realpath(folder), ""))
