"""How much a value with no known format looks like a secret."""

from binascii import a2b_base64
from enum import IntEnum

from casan_git.detect.placeholders import (
    has_both_cases,
    is_for_trying,
    is_made_up,
    is_mixed,
    is_placeholder,
    is_reference,
    is_stock,
    meets_password_rules,
    words,
)
from casan_git.detect.regex import compiled
from casan_git.detect.secret_names import Role


class Grade(IntEnum):
    NONE = 0
    HARMLESS = 1
    """In a secret's place, so worth hiding, but not worth a finding."""
    DOUBTFUL = 2
    CHOSEN = 3
    """A password such as people choose, and also make up for tests."""
    RANDOM = 4
    KEY = 5
    TOKEN = 6


_SOMETHING_ELSE = (
    r"^\$(?:\d[a-z]?|argon2\w*|scrypt|pbkdf2[\w-]*|apr1|y|P|S)\$|^(?i:sha\d+|md5|pbkdf2\w*|scrypt|scram-sha-\d+|h1)[-:$]"
    r"|^\{\w+\}|^\*[0-9A-F]{40}$|^md5[0-9a-f]{32}$|^0x[0-9a-fA-F]{1,40}$|^#[0-9a-fA-F]{3,8}$"  # hashes
    r"|://|^(?:~|\.\.?)?/[\w.-]*[a-z]{3}[/.]|^[A-Za-z]:\\|^[\w.-]+(?:/[a-z0-9_.-]+)+$"  # places
    r"|\.(?:pem|key|crt|pub|p12|pfx|jks|json|ya?ml|txt|env|conf|cfg|[jt]sx?|py|php|html?|md|png|svg|gpg|asc|sh)$"
    r"|^[\w.+-]+@[a-z0-9.-]+\.[a-z]{2,}$|^[\^~<>=v]*\d+\.(?:\d+|x)(?:[.*|-]\S*)?$|^[\d:.TZ+-]*[:.-][\d:.TZ+-]*$"
    r"|^\^|\\[wdsxu]|\[[\w-]+\][*+{]|\.[*+]|\(\?|^[a-z_]+(?::\w+)?(?:\|[a-z_]+(?::[\w,]+)?)+$"  # expressions
    r"|^[A-Za-z_][\w.]*(?:\(|\[|::|->)[\w.,$()\[\]:>-]*$|^[a-z_]+(?::[a-z0-9_-]+)+$|^[+,.:;)]|[(,=+]\$[a-z]"  # code
    r"|^(?:pk_(?:live|test)_|pk\.eyJ|pk-lf-|phc_|sb_publishable_|pub-?[a-f0-9c]|rzp_|age1|ssh-)"  # public
    r"|^LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0t"  # a certificate
    r"|^6L[\w-]{38}$|^eyJ[\w-]+\.eyJ|^Ag[A-D]\S{300}|^(?:input|form|div)[#.]"  # site key, JWT, sealed, selector
    r"|^[A-Z]\w+(?:PrivateKey|SigningKey|[a-z]Token|Credentials?)$"  # types
    r"|(?:With|with|Hmac|_)SHA\d|SHA\d+(?:with|And)|PKCS\d+Padding"  # algorithms
)
_TECHNICAL_NAME = (
    r"(?:[A-Za-z_.-]|(?i:base64|sha\d+|md5|oauth2|utf8|k8s|x509|i18n|2fa)|(?i:v\d|s3|ec2)(?:[A-Z_.-]|$))+"
    r"(?:(?i:password|secret|key|[_.-][a-z]*)\d)?"
)
_WORDED = r"[A-Za-z]{12,40}|[A-Za-z]{3,}(?:-[A-Za-z]{3,}){2,7}|[a-z]{3,}(?: [a-z]{3,}){3,7}"
_ABOUT_SECRETS = (
    r"(?i)pass|pwd|secret|token|key|cred|auth|vault|config|env|admin|user|string|value|wort|woord|senha|contrase"
    r"|\b(?:just|only|for|not)\b"
)
_VERSIONED_OR_NESTED = r"^[\w.]+(?:@v?\d|[$#][A-Za-z][a-z]{2}\w*)$|%[2-7][0-9A-F]"
_LOCAL_HOST = r"^[^.]*$|^127\.|^0\.|(?:^|\.)(?:example|test|invalid|local|localhost|docker)(?:\.|$)"


def grade_of(value: str, role: Role) -> Grade:
    if not role or not value or "…" in value:
        return Grade.NONE
    if 32 <= len(value) <= 200 and role != "key" and _is_noise(value):
        return Grade.RANDOM
    if is_reference(value):
        return Grade.NONE
    if " " in value or not value.isascii() or len(value) > 2048:
        return _phrase_grade(value) if role == "password" else Grade.NONE
    if compiled(_SOMETHING_ELSE).search(value) or is_made_up(value):
        return Grade.HARMLESS if role == "password" else Grade.NONE
    plain = unwrapped(value) if len(value) % 4 == 0 and len(value) >= 8 else ""
    if role == "password":
        return _password_grade(value) if not plain else max(grade_of(plain.strip(), role), Grade.HARMLESS)
    if plain and is_stock(plain):
        return Grade.HARMLESS
    return _credential_grade(value) if role == "credential" else _key_grade(value)


def is_passphrase(value: str) -> bool:
    """True for plain words that do not name a setting, a secret or a stand-in."""
    if not compiled(_WORDED).fullmatch(value):
        return False
    return not (compiled(_ABOUT_SECRETS).search(value) or is_for_trying(value) or is_placeholder(value))


def speaks_for_itself(value: str) -> bool:
    """True for a value that looks like a secret with no name to say so. A UUID is more often an id."""
    if compiled(r"[\w+/=-]+").fullmatch(value):
        is_id = compiled(r"(?i)^[0-9a-f]{8}-[0-9a-f]{4}-").search(value)
        return len(value) >= 20 and not is_id and grade_of(value, "credential") == Grade.RANDOM
    return is_typed_password(value)


def is_typed_password(value: str) -> bool:
    """True for the letters, digits and few symbols that a login asks for, but not `Task@2` or `Outer$Inner1`."""
    symbols = sum(not char.isalnum() for char in set(value))
    if symbols > 4 or not compiled(r"\w[!@#$%^&*]").search(value) or compiled(_VERSIONED_OR_NESTED).search(value):
        return False
    return meets_password_rules(value) and not is_stock(value) and grade_of(value, "password") >= Grade.CHOSEN


def url_password_grade(value: str, host: str) -> Grade:
    """A password is likelier to be real on a real host."""
    if compiled(r"\d+[/?#]").match(value):
        return Grade.NONE
    grade = grade_of(value, "password")
    if not grade and value[0].isalnum() and "…" not in value:
        return Grade.HARMLESS
    if compiled(_LOCAL_HOST).search(host):
        return Grade.HARMLESS if grade == Grade.DOUBTFUL else grade
    if grade == Grade.HARMLESS and value.isalnum() and len(value) >= 8 and not is_made_up(value):
        if not (is_stock(value) or "pass" in value.lower()):
            return Grade.CHOSEN
        return Grade.DOUBTFUL if len(value) >= 12 else grade
    return Grade(grade + 1) if grade in (Grade.DOUBTFUL, Grade.CHOSEN) else grade


def _is_noise(value: str) -> bool:
    """True for a generated key with so many symbols that parts of it look like code or a template."""
    if value.count("\\x") >= 6:
        return len(set(value)) >= 16 and "[" not in value[:2]
    has_symbols = len(set(value) & set("!@#$%^&*()=+~|<")) >= 5 and len(set(value)) >= 22
    return has_symbols and not compiled(r"\(\?|a-z|\\[dws]|\$\{\w+\}|://").search(value) and _word_share(value) < 0.5


def _credential_grade(value: str) -> Grade:
    if len(value) >= 16 and looks_random(value):
        return Grade.RANDOM
    return Grade.DOUBTFUL if len(value) >= 12 and is_mixed(value) else Grade.NONE


def _key_grade(value: str) -> Grade:
    """Hashes and public keys are called keys too, but they are hexadecimal or base64."""
    if len(value) < 32 or not looks_random(value) or "-" in value:
        return Grade.NONE
    return Grade.RANDOM if value.isalnum() and has_both_cases(value) and len(value) <= 64 else Grade.DOUBTFUL


def _phrase_grade(value: str) -> Grade:
    is_app_password = compiled(r"[a-z\d]{4}(?: [a-z\d]{4}){3}|\w{4}(?: \w{4}){5}").fullmatch(value)
    is_drawn = is_app_password and words(value) and _word_share(value) < 0.8 and not is_made_up(value)
    return Grade.RANDOM if is_drawn else Grade.HARMLESS


def _password_grade(value: str) -> Grade:
    if len(value) < 6:
        return Grade.HARMLESS
    if len(value) >= 16 and looks_random(value):
        return Grade.RANDOM
    if is_for_trying(value):
        return Grade.HARMLESS
    if is_stock(value):
        if meets_password_rules(value):
            return Grade.CHOSEN
        return Grade.DOUBTFUL if compiled(r"[A-Za-z]\W?\d{3}").search(value) else Grade.HARMLESS
    if compiled(r"[\w./-]+").fullmatch(value):
        return _plain_grade(value)
    has_symbol = compiled(r"[A-Za-z].*[!@#$%^&*].*\w|\w[@#$%^&*]|\d.*[!?+=~]|[!@#$%^&*?+~].*\d").search(value)
    return Grade.CHOSEN if has_symbol and len(value) >= 8 and words(value) else Grade.HARMLESS


def _plain_grade(value: str) -> Grade:
    """For a password that could as well be an identifier."""
    if value.isdigit() or not any(map(str.isdigit, value)):
        return Grade.CHOSEN if len(value) >= 12 and looks_random(value) else Grade.HARMLESS
    if compiled(_TECHNICAL_NAME).fullmatch(value):
        return Grade.HARMLESS
    if value.isalnum() or is_mixed(value) or compiled(r"(?i)[a-z]\d{4}|[a-z]\d+[a-z]").search(value):
        return Grade.CHOSEN if len(value) >= 8 else Grade.DOUBTFUL
    return Grade.DOUBTFUL


def looks_random(value: str) -> bool:
    """True for the output of a generator, as against words with a few digits among them."""
    if compiled(r"(?i)[0-9a-f-]{16,}").fullmatch(value):
        return len(set(value)) >= 8 and not value.replace("-", "").isdigit()
    if len(set(value)) < 10 or not (parts := words(value)):
        return False
    if compiled(r"[A-Za-z0-9]{20}").search(value) and len(parts) >= 4:
        return _word_share(value) < 0.75
    is_name = compiled(r"(?:[a-z]+\d*[_.-])+[a-z]*\d*|(?:[A-Z]+\d*_)+[A-Z]*\d*").fullmatch(value)
    return not is_name and _word_share(value) < (0.55 if len(parts) > 1 else 0.1)


def looks_like_words(value: str) -> bool:
    """True for an identifier that happens to have the shape of a token."""
    vowels = sum(map(value.lower().count, "aeiou"))
    return len(value) >= 24 and vowels >= 0.27 * len(value) and len(words(value)) >= 4 and _word_share(value) >= 0.85


def _word_share(value: str) -> float:
    """The share of the letters and digits that stand in words that one could say."""
    sayable = compiled(r"[^aeiouy]{0,3}(?:[aeiouy]{1,3}[^aeiouy]{1,4})*[aeiouy]{0,2}")
    said = (word for word in words(value) if len(word) >= 3 and word.strip("bcdfghjklmnpqrstvwxz"))
    return sum(len(word) for word in said if sayable.fullmatch(word)) / (sum(map(str.isalnum, value)) or 1)


def unwrapped(value: str) -> str:
    """The text that a value encodes in base64, or nothing if it encodes none."""
    try:
        text = a2b_base64(value.replace("-", "+").replace("_", "/") + "==").decode()
    except ValueError:
        return ""
    return text if "".join(text.split()).isprintable() and compiled(r"[\w+/-]+=*").fullmatch(value) else ""
