"""`Package.resolved` and `pubspec.lock`."""

from casan_git.detect.formats import load_json, load_yaml
from casan_git.detect.packages.shapes import items, table, text
from casan_git.detect.packages.values import Digest, Lock, Locked


def read_package_resolved(source: str) -> Lock:
    root = load_json(source)
    return Lock([_pin(pin) for pin in items(root, "pins") or items(root, "object", "pins")], hides_requests=True)


def _pin(pin: object) -> Locked:
    """A release's commit stands in for its hash. A pin of a branch has no version."""
    name, url = text(pin, "identity") or text(pin, "package"), text(pin, "location") or text(pin, "repositoryURL")
    version, commit = text(pin, "state", "version"), text(pin, "state", "revision")
    digests = (Digest("commit", commit),) if version and commit else ()
    return Locked(name.lower(), version, (f'"{name}"',), (url,) if url else (), digests, direct=not version)


def read_pubspec_lock(source: str) -> Lock:
    packages = table(next(iter(load_yaml(source)), None), "packages")
    return Lock([_package(str(name), one) for name, one in packages.items() if text(one, "description", "url")])


def _package(name: str, package: object) -> Locked:
    url, digest = text(package, "description", "url"), text(package, "description", "sha256")
    digests = (Digest("sha256", digest),) if digest else ()
    return Locked(
        name, text(package, "version"), (f" {name}:",), (url,), digests, direct=text(package, "source") == "git"
    )
