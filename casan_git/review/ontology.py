"""`.casan/ontology/`: objects, actions and constraints, held against the workflow that the rules enforce."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from casan_git.commits.in_force import head_policy, working_files
from casan_git.git.repo import Repo
from casan_git.model.files import unlinked
from casan_git.model.places import POLICY_FOLDER
from casan_git.model.times import now
from casan_git.policy.document import Node, read_path
from casan_git.policy.policy import Policy
from casan_git.policy.rule import Rule
from casan_git.policy.workflow import Step

FOLDER = f"{POLICY_FOLDER}/ontology"


class Object(NamedTuple):
    name: str
    type: str
    description: str
    source: str
    lifecycle: str
    status: str
    stale_after: str
    verified: Sequence[str]
    relations: Mapping[str, Sequence[str]]

    @property
    def stale(self) -> bool:
        return bool(self.stale_after) and self.stale_after <= now()


class Action(NamedTuple):
    name: str
    node: str
    description: str
    constraints: Sequence[str]


class Constraint(NamedTuple):
    type: str
    target: str
    rule: str
    severity: str


class Enforcer(NamedTuple):
    rule: Rule
    level: str
    """Its severity under the policy in force, or why it does not run."""


class Ontology(NamedTuple):
    objects: Sequence[Object]
    actions: Sequence[Action]
    constraints: Sequence[Constraint]
    nodes: Sequence[Step]
    enforcers: Sequence[Enforcer]
    notes: Sequence[str] = ()

    @property
    def empty(self) -> bool:
        return not (self.objects or self.actions or self.constraints or self.nodes)


def read_ontology(repo: Repo) -> Ontology:
    """As the working tree has it."""
    root, in_force = repo.work_tree(), head_policy(repo)
    nodes, enforced = _nodes(Policy(working_files(repo))), _nodes(in_force)
    ontology = Ontology(
        [_object(node) for node in _entries(root, "objects")],
        [_action(node) for node in _entries(root, "actions")],
        [_constraint(node) for node in _entries(root, "constraints")],
        nodes,
        [Enforcer(rule, _level(rule, in_force)) for rule in in_force.rules.values() if "workflow" in rule.needs],
    )
    notes = list(_disagreements(ontology))
    if [node[:-1] for node in nodes] != [node[:-1] for node in enforced]:
        notes.append("The workflow has edits that are not yet in force: an edit counts once it is committed.")
    return ontology._replace(notes=notes)


def _nodes(policy: Policy) -> Sequence[Step]:
    return policy.workflow.nodes if policy.workflow else ()


def _level(rule: Rule, policy: Policy) -> str:
    if not policy.turns_on(rule):
        return "off" if rule.off else "off until `extended_rules = true`"
    return rule.severity if rule.workflow else "skipped until a workflow is committed"


def _entries(root: str, kind: str) -> Iterator[Node]:
    """A file holds a list, by itself or under its own name."""
    folder = os.path.join(root, FOLDER)
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        if name.lower() in (f"{kind}.yml", f"{kind}.yaml"):
            document = read_path(unlinked(root, f"{FOLDER}/{name}"), f"{FOLDER}/{name}")
            if isinstance(document.value, dict):
                document = document.table(kind, "version", "description")[kind]
            yield from document.items()


def _object(node: Node) -> Object:
    words = ("type", "description", "source")
    fields = node.table("name", *words, "lifecycle", "status", "stale_after", "verified", "relations")
    kind, description, source = (fields[word].text("").strip() for word in words)
    return Object(
        fields["name"].text().strip(),
        kind,
        description,
        source,
        fields["lifecycle"].choice(("trunk", "branch"), "branch"),
        fields["status"].text("").strip().lower(),
        fields["stale_after"].time(),
        [phrase for item in fields["verified"].items() if (phrase := _phrase(item))],
        {relation: names.texts() for relation, names in fields["relations"].members().items()},
    )


def _action(node: Node) -> Action:
    fields = node.table("name", "nodeId", "description", "constraints", "source")
    limits = [_phrase(item) for item in fields["constraints"].items()]
    name, step, description = fields["name"].text(), fields["nodeId"].text(""), fields["description"].text("")
    return Action(name.strip(), step.strip(), description.strip(), limits)


def _constraint(node: Node) -> Constraint:
    fields = node.table("type", "target", "rule", "severity", "source")
    severity = fields["severity"].choice(("error", "warn", "info"), "info")
    return Constraint(fields["type"].text("custom"), fields["target"].text(""), fields["rule"].text().strip(), severity)


def _phrase(node: Node) -> str:
    """A value of any shape, in words."""
    if isinstance(node.value, dict):
        return ", ".join(f"{key}: {_phrase(value)}" for key, value in node.members().items())
    if isinstance(node.value, list):
        return ", ".join(map(_phrase, node.items()))
    return str(node.value).lower() if isinstance(node.value, bool) else str(node.value) if node.present else ""


def _disagreements(ontology: Ontology) -> Iterator[str]:
    names = {item.name.casefold() for item in ontology.objects}
    for item in ontology.objects:
        if item.stale:
            yield f"Object {item.name!r} has been stale since {item.stale_after[:10]}."
        for relation, others in item.relations.items():
            for other in (other for other in others if other.strip().casefold() not in names):
                yield f"Object {item.name!r} {relation} {other!r}, which is not among the objects."
    declared = {node.id: {action.casefold() for action in node.actions} for node in ontology.nodes}
    for action in (action for action in ontology.actions if action.node):
        if action.node not in declared:
            yield f"Action {action.name!r} belongs to node {action.node!r}, which the workflow lacks."
        elif action.name.casefold() not in declared[action.node]:
            yield f"Node {action.node!r} of the workflow does not declare its action {action.name!r}."
    yield from (f"Node {name!r} declares no actions, which fails A15." for name in declared if not declared[name])
