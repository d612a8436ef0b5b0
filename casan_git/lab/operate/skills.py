"""Skills: advice in a hand-off. The built-in ones, and those that a project has learned."""

from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from casan_git.commits.in_force import head_policy
from casan_git.detect.invisible import as_seen
from casan_git.evidence.records import LAB_PROMOTION, canonical
from casan_git.git.repo import Repo
from casan_git.lab.acceptance import Claim, read_claims
from casan_git.lab.ledger import read_ledger
from casan_git.lab.library import Library
from casan_git.lab.operate.roles import Role, capabilities_in, registry
from casan_git.policy.document import Node

SKILLS = "skills"
BUILT_IN, LEARNED, UNPROMOTED = "built-in", "learned", "not promoted"

_MAX_TEXT = 8000


class Skill(NamedTuple):
    name: str
    description: str
    capabilities: tuple[str, ...]
    instructions: str
    expect: tuple[Claim, ...]
    """What a run must show for the advice to hold."""

    def document(self) -> dict[str, object]:
        return {
            "description": self.description,
            "capabilities": list(self.capabilities),
            "instructions": self.instructions,
            "expect": [claim.document() for claim in self.expect],
        }

    @property
    def content(self) -> bytes:
        """What a promotion is bound to."""
        return canonical({self.name: self.document()})


def read_skill(name: str, node: Node) -> Skill:
    fields = node.table(*Skill._fields[1:])
    capabilities = capabilities_in(fields["capabilities"]) or ("collect",)
    description, instructions = _prose(fields["description"]), _prose(fields["instructions"])
    return Skill(name, description, capabilities, instructions, read_claims(fields["expect"]))


def project_skills(library: Library) -> list[Skill]:
    return [read_skill(name, library.document(file)) for name, file in library.names(SKILLS).items()]


def all_skills(repo: Repo | None, library: Library) -> list[tuple[Skill, str]]:
    """Each with its standing. A project's counts only as it was promoted."""
    skills = [(read_skill(name, node), BUILT_IN) for name, node in registry("skills").items()]
    if repo and (own := project_skills(library)):
        promotions = read_ledger(repo, LAB_PROMOTION, head_policy(repo))
        skills += ((one, LEARNED if promotions.about(sha256(one.content).hexdigest()) else UNPROMOTED) for one in own)
    return skills


def skills_of(role: Role, skills: Sequence[tuple[Skill, str]]) -> list[Skill]:
    """A learned skill goes to every role that has its capabilities."""
    return [
        skill
        for skill, standing in skills
        if (standing == BUILT_IN and skill.name in role.skills)
        or (standing == LEARNED and not role.lacks(skill.capabilities))
    ]


def _is_hidden(char: str) -> bool:
    """Python counts variation selectors and fillers as printable, and they can spell a second text."""
    return not (char in "\n\t" or (char.isprintable() and as_seen(char)))


def _prose(node: Node) -> str:
    text = node.text().strip()
    if not 0 < len(text) <= _MAX_TEXT:
        node.fail(f"this takes from 1 to {_MAX_TEXT:,} characters")
    # The approver must see all that an agent will.
    if hidden := next((char for char in text if _is_hidden(char)), None):
        node.fail(f"the text has the invisible character U+{ord(hidden):04X}", "Remove it.")
    return text
