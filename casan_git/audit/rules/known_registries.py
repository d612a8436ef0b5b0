"""For A10: registries that the project's other settings already use."""

from contextlib import suppress

from casan_git.detect.formats import FormatError
from casan_git.detect.packages.addresses import parse_address
from casan_git.detect.packages.kinds import manifest_kind
from casan_git.detect.packages.values import Manifest
from casan_git.model.change import Change
from casan_git.policy.roles import role_of_folder
from casan_git.policy.rule import Rule

_MAX_FILES_READ = 50
_AZURE_ARTIFACTS = "pkgs.dev.azure.com"


def without_known_registries(manifest: Manifest, change: Change, rule: Rule) -> Manifest:
    """Only a file that the change leaves alone can vouch for a registry, and no test or example."""
    changed = {path for file in change.files for path in file.paths}
    paths = [path for path in change.tree.paths("") if path not in changed and _is_registry_setting(path, rule)]
    known: set[str] = set()
    for path in paths[:_MAX_FILES_READ]:
        kind = manifest_kind(path)
        if kind:
            with suppress(FormatError):
                registries = kind.manifest(change.tree.read(path) or "").registries
                known.update(_feed_of(registry.url) for registry in registries)
    unknown = [registry for registry in manifest.registries if _feed_of(registry.url) not in known]
    return manifest._replace(registries=unknown)


def _is_registry_setting(path: str, rule: Rule) -> bool:
    return rule.globs("registry_settings").match(path) and not role_of_folder(path).is_for_tests


def _feed_of(url: str) -> str:
    """One host may serve many owners, so the whole address counts. At Azure, the organisation owns all below it."""
    address = parse_address(url)
    if address.host == _AZURE_ARTIFACTS and ".." not in url and "%" not in url:
        organisation = address.path.strip("/").partition("/")[0]
        return f"{address.scheme}://{address.host}/{organisation.lower()}"
    return url.rstrip("/")
