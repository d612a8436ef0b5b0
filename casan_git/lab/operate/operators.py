"""The adapter matrix: what each operating agent can do by itself."""

from typing import NamedTuple

from casan_git.lab.acceptance import PARTIAL
from casan_git.lab.host.inventory import inventory
from casan_git.lab.profiles import choices
from casan_git.lab.shipped import shipped_document
from casan_git.model.errors import UsageError
from casan_git.policy.document import Node, suggestion

NATIVE = "NATIVE"


class Feature(NamedTuple):
    name: str
    status: str
    without: str
    """What an operator that lacks it does instead."""


class Operator(NamedTuple):
    name: str
    title: str
    aliases: tuple[str, ...]
    features: tuple[Feature, ...]
    files: str
    start: str

    @property
    def statuses(self) -> dict[str, str]:
        return {feature.name: feature.status for feature in self.features}


def matrix_part(name: str) -> Node:
    return shipped_document("operate/operators.yaml").members()[name]


def operators() -> list[Operator]:
    return [_operator(name, node) for name, node in matrix_part("operators").members().items()]


def operator_named(wanted: str) -> Operator:
    known, name = operators(), "-".join(wanted.lower().split())
    if found := next((one for one in known if name in (one.name, *one.aliases)), None):
        return found
    raise UsageError(f"There is no operator {wanted!r}.", suggestion(name, [one.name for one in known]))


def _operator(name: str, node: Node) -> Operator:
    fields, known = node.table("has", "aliases", "files", "start"), matrix_part("features").members()
    has = choices(fields["has"], list(known))
    features = tuple(
        Feature(feature, NATIVE if feature in has else PARTIAL, without.text()) for feature, without in known.items()
    )
    title = inventory()[name].purpose
    return Operator(name, title, fields["aliases"].texts(), features, fields["files"].text(""), fields["start"].text())
