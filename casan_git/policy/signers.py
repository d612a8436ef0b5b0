"""`.casan/signers.toml`: whose signatures count, and for what."""

from binascii import a2b_base64, b2a_base64
from collections.abc import Sequence
from typing import NamedTuple

from casan_git.model.times import now
from casan_git.policy.document import Node

SIGNER, APPROVER = "signer", "approver"
_KEY_TYPES = ("ssh-ed25519", "ecdsa-sha2-nistp256", "ssh-rsa")


class Identity(NamedTuple):
    """Who signed: a public key in OpenSSH form, or a certificate's identity and issuer."""

    key: str = ""
    subject: str = ""
    issuer: str = ""

    @property
    def label(self) -> str:
        """For a key, the fingerprint that `ssh-keygen -l` shows."""
        if not self.key:
            return f"{self.subject} at {self.issuer}"
        from hashlib import sha256

        return "SHA256:" + b2a_base64(sha256(a2b_base64(self.key.split()[1])).digest()).decode().rstrip("=\n")


class Signer(NamedTuple):
    name: str
    role: str
    identity: Identity
    retired: str = ""
    """An ISO time. Records made up to then still count."""
    revoked: bool = False
    """No record counts, whenever it claims to have been made."""

    @property
    def active(self) -> bool:
        return not self.revoked and (not self.retired or self.retired > now())


def read_signers(root: Node) -> Sequence[Signer]:
    signers: dict[Identity, Signer] = {}
    root.require_format()
    for node in root.table("version", "signers")["signers"].items():
        fields = node.table("name", "role", "key", "identity", "issuer", "retired", "revoked")
        if fields["key"].present == fields["identity"].present:
            node.fail("give either `key`, or `identity` and `issuer`")
        if fields["key"].present:
            identity = Identity(key=public_key(fields["key"].text()) or fields["key"].fail(*BAD_KEY))
        else:
            identity = Identity(subject=fields["identity"].text().strip(), issuer=fields["issuer"].text().strip())
        if identity in signers:
            node.fail(
                f"this is also listed as {signers[identity].name!r}",
                "List each key or identity once: what signs verdicts is never an approver.",
            )
        role = fields["role"].choice((SIGNER, APPROVER), SIGNER)
        signers[identity] = Signer(
            fields["name"].text(), role, identity, fields["retired"].time(), fields["revoked"].flag()
        )
    return list(signers.values())


BAD_KEY = ("this is not a public key that casan knows", f"Give one OpenSSH line of type {', '.join(_KEY_TYPES)}.")


def public_key(line: str) -> str | None:
    """`type base64` from a line of an OpenSSH public key file, if it is one."""
    kind, blob, *_ = [*line.split(), "", ""]
    try:
        decoded = a2b_base64(blob, strict_mode=True)
    except ValueError:
        return None
    whole = len(decoded) >= 51 and decoded[4:].startswith(kind.encode())
    return f"{kind} {blob}" if kind in _KEY_TYPES and whole else None
