"""What a name says about the value that it is given."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from casan_git.detect.placeholders import words
from casan_git.detect.regex import compiled

Role = Literal["password", "credential", "key", ""]
"""A person may choose a password; a credential is issued; a key of unknown kind may be either, or no secret at all."""


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SUFFIXES = _set(
    "prod production live staging stage dev value val str string text plain raw hex base b bytes v default"
    " old new primary secondary backup admin root"
)
_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "pwd", "pswd", "authtok", "secret", "secretkey")
_PASSWORD_WORDS = _set("pass pw dbpass dbpw storepass keypass requirepass masterauth bindpw rootpw userpass")
_CREDENTIAL_ENDINGS = ("token", "apikey", "accesskey", "appkey", "privatekey", "authkey", "credential", "credentials")
_CHOSEN_KEYS = _set("secret signing encryption jwt hmac aes master crypto cipher encrypt sign shared session fernet")
_ISSUED_KEYS = _set("api access app application private priv auth license licence subscription account service admin")
_NOT_SECRET = _set(
    "public pub publishable anon site example sample dummy fake mock placeholder invalid wrong bad expected"
    " hash hashed encrypted masked sealed existing csrf xsrf page next continuation cancel cancellation cursor"
    " label hint title msg message error err regex pattern get has is verification"
)
_OTHER_KEYS = _set(
    "cache sort partition primary foreign row idempotency gpg pgp apt repo rpm host ssh project map object storage"
    " index lookup group unique routing translation search algolia docsearch recaptcha instrumentation recv"
)
_ACCOUNTS = _set(
    "db database datasource postgres pg mysql mariadb mongo redis rabbitmq elastic smtp mail email imap ldap bind"
    " ftp sftp ssh wifi vpn root admin superuser keystore registry proxy mqtt prod production"
)
_OTHER_PASSES = _set("render shadow compiler first second last single multi two low high band day season")
_NAMING = r"""(?i:\b(?:name|key)|Key|Name)["']?(?: *[:=] *["']?|>)([\w./-]+)["',]*(?:</\w+>)?\s*$"""
_OPENING = r"""variable "(\w+)"|([\w.-]+)["']? ?[=:](?: [({])?\s*$|^\s*<(\w+)>\s*$"""
_CONTINUED = r"""(\w+)["']?[\])]? (?:\|\||\?\?|or)\s*$|(\w+)(?:: \w+)? :?= [\w.]+\(\s*$|^\s*["']([A-Z\d_]+)["'],\s*$"""
_SIGNS_IN = (
    r"(?i)(?:client|api|sdk|credentials?|auth\w*|log_?in|sign_?in\w*|connect|connection|sequelize|create_?\w*user"
    r"|smtp(?:_ssl)?|ftp(?:_tls)?|(?:cookie|session)store|cookieparser|dialer|signwith|algoliasearch)$"
)
_HASHES = r"(?i)(?:crypt|argon2|pwd_context)\.hash\w*$|password_?hash$|passwordEncoder\.encode$"
_LOOKS_UP = _set("get find fetch load read lookup parse public id address digest choice choices sample")


@lru_cache(maxsize=4096)
def role_of(name: str) -> Role:
    parts = words(name[-80:])
    while len(parts) > 1 and parts[-1] in _SUFFIXES:
        parts.pop()
    own = words(name[-80:].rpartition(".")[2])
    if own[-2:] == ["api", "hash"]:  # Telegram's word for a secret
        return "credential"
    if not parts or not _NOT_SECRET.isdisjoint(own):
        return ""
    last, before = parts[-1], parts[-2] if len(parts) > 1 else ""
    if last == "pass" and before in _OTHER_PASSES:
        return ""
    if last.endswith(_PASSWORD_ENDINGS) or last in _PASSWORD_WORDS or (last == "key" and before in _CHOSEN_KEYS):
        return "password"
    if not _OTHER_KEYS.isdisjoint(own) and last == "key" and before not in ("private", "admin", "access"):
        return "credential" if before == "api" and {"search", "algolia", "docsearch"}.isdisjoint(own) else ""
    if last.endswith(_CREDENTIAL_ENDINGS) or last in ("auth", "creds") or (last == "key" and before in _ISSUED_KEYS):
        return "credential"
    if last == "key":
        return "credential" if before and name.isupper() else "key"
    return ""


def names_a_secret(name: str) -> bool:
    """True for one password or credential, and for a constant that lists several."""
    return any(role_of(one) in ("password", "credential") for one in (name, name.removesuffix("S")))


def is_account_password(name: str) -> bool:
    """True for `DB_PASSWORD` or `smtpPass`, but not for a bare `password`, which is as often a label or a field."""
    parts = words(name[-80:])
    return role_of(name) == "password" and parts[-1].startswith(("pass", "pw")) and not _ACCOUNTS.isdisjoint(parts)


def name_above(lines: Sequence[str]) -> str:
    """The name for a value that stands alone on the last line, from the line before it."""
    above = "".join(lines[-2:-1])[-200:]
    opening = "" if above.rstrip().endswith(("{", ">")) else _named(_OPENING, above)
    return _named(_NAMING, above) or opening or _named(_CONTINUED, above)


def name_before(code: str) -> str:
    """What makes a secret of an argument or a default that follows this code: its call, or a name before that."""
    code = code[-200:].rpartition(";")[2]
    callee = _named(r"([\w.]+)\((?:\[\]byte\()?(?:[^()]|\([^()]*\))*$", code)
    if compiled(_HASHES).search(callee):
        return callee
    callee = callee.rpartition(".")[2]
    if not _LOOKS_UP.isdisjoint(words(callee)):
        return ""
    if compiled(_SIGNS_IN).search(callee):
        return callee
    # A variable that is only another argument says nothing about this one.
    names: list[str] = compiled(r"""([\w-]+)(?:["'(]| ?[:=]|\.\w+\(| [sS]tring\b)""").findall(code)
    return next((name for name in reversed(names) if names_a_secret(name)), "")


def name_of_entry(lines: Sequence[str]) -> str:
    """The name for the `value` or `default` on the last line: the entry's `name`, or else the key that holds it."""
    depth = _indent("".join(lines[-1:]))
    for line in reversed(lines[:-1]):
        if _indent(line) < depth:
            return _named(_NAMING, line[-200:]) or _named(_OPENING, line[-200:])
        if _indent(line) == depth and (name := _named(_NAMING, line[-200:])):
            return name
    return ""


def _named(form: str, line: str) -> str:
    match = compiled(form).search(line)
    return next(filter(None, match.groups())) if match else ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
