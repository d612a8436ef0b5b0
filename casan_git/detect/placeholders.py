"""Tell a value that only stands for a secret from one that may be a secret."""

from itertools import pairwise

from casan_git.detect.regex import compiled

_REFERENCE = (
    r"\$\{|\$\(|\{\{|#\{|%\{|<%|<\?|\{%|%\(\w+\)|\\\(|^\$[A-Za-z_][\w.:]*(?:\[.*)?$|^\$\d$|\$[A-Z][A-Z_]{3}"
    r"|^%\w+%$|^%env|^\$\w+[/$]"
    r"|%[sv](?:$|\W)|\{[A-Za-z_][\w.\[\]'\"()]*(?:![rs])?\}|\{\d?\}|^\{.*\}$|^<.*>$|<[A-Za-z][\w -]*>|^\[.*\]$|^\(.*\)$"
    r"|^`.*`$|<<\w+[:>]|\w>>"
    r"|^@[\w.-]+@$|^__\w+__$|^%%.*%%$|^##.*##$|^!(?:vault|secret|env|ENV|Ref|Sub|GetAtt|encrypted)|^[*&][a-z_-]+$"
    r"|^(?:ENC[\[(]|\{cipher\}|\$ANSIBLE_VAULT|@Microsoft\.KeyVault|arn:aws|projects/|(?:op|ref\+\w+|sm|gs|s3)://)"
    r"|^(?i:env|vault|file|classpath|secrets?|ssm|keyring|encrypted|os\.environ)[:/(]"
    r"|^(?:process\.env|import\.meta|os\.(?:environ|getenv)|ENV\[|(?:var|local|secrets|env|settings|config)\.[A-Za-z_])"
)
_MASKED = r"(?i)x{4}|\*{3}|\.{3}|…|•|#{4}|\?{3}|_{4}|(?:^|[^a-z0-9])xxx(?:$|[^a-z0-9])"
_MARKERS = (
    *("example", "sample", "placeholder", "dummy", "redacted", "changeme", "changethis", "changeit", "replace"),
    *("yourkey", "yourapi", "yourtoken", "yoursecret", "yourpass", "notareal", "notreal", "notasecret", "notsecret"),
    *("insert", "removed", "masked", "invalid", "foobar", "deadbeef", "loremipsum", "goeshere", "keyhere", "tokenhere"),
)
# In a long random value these would turn up by chance, so each must be a word of its own.
_MARKER_WORDS = frozenset({"your", "fake", "mock", "todo", "fixme", "here", "tbd", "change", "unused", "bogus", "stub"})
_FOR_TRYING = frozenset({"test", "testing", "dev", "development", "local", "demo", "ci", "debug", "wrong", "invalid"})
_PLAIN_WORDS = (
    "a|an|the|my|our|some|any|no|not|is|this|very|super|top|so|new|old|other|another|wrong|bad|good|valid|correct|real"
    "|strong|weak|secure|insecure|unsafe|long|short|random|hidden|plain|text|hashed|encrypted|default|initial|temp|tmp"
    "|pass|passwd|password|passphrase|pwd|pw|word|secret|secrets|token|key|api|access|auth|private|client|app|session"
    "|jwt|bearer|basic|oauth|refresh|credential|credentials|user|username|name|admin|root|guest|login|db|database"
    "|test|testing|tests|dev|development|local|localhost|demo|debug|ci|prod|production|only|value|string|id|me|set"
    "|foo|bar|baz|qux|abc|def|xyz|asdf|qwerty|hello|world|hunter|letmein|sesame|open|keyboard|cat|shh+|sekrit|sekret"
    "|none|null|nil|undefined|empty|blank|true|false|yes|on|off|required|optional|disabled|enabled|unknown|na|x+"
    "|postgres|postgresql|pg|mysql|mariadb|mongo|mongodb|redis|rabbit|rabbitmq|minio|elastic|oracle|sa|scott|tiger"
)
_PLAIN = rf"(?:{_PLAIN_WORDS}|[\W_]|0+|42|0?1(?:2(?:3(?:4(?:5(?:6(?:7(?:8(?:90?)?)?)?)?)?)?)?)?|[2-9]|456|789)*"


def is_placeholder(value: str) -> bool:
    """True for an empty value, a dummy, a template, a variable reference or a masked value."""
    value = value.strip().strip("\"'")
    return is_reference(value) or is_made_up(value) or (is_stock(value) and not meets_password_rules(value))


def meets_password_rules(value: str) -> bool:
    """True for the length and mix that a login asks for. Nobody takes that trouble for a stand-in."""
    return len(value) >= 10 and is_mixed(value) and not is_for_trying(value)


def is_for_trying(value: str) -> bool:
    return not _FOR_TRYING.isdisjoint(words(value))


def has_both_cases(value: str) -> bool:
    return value not in (value.lower(), value.upper())


def is_mixed(value: str) -> bool:
    return (
        has_both_cases(value) and compiled(r"\d\d|\d.*[!@#$%^&*]|[!@#$%^&*].*\d|\d[a-z].*\d").search(value) is not None
    )


def is_stock(value: str) -> bool:
    """True if the value has only the words and numbers that everyone types first, as in `admin123`."""
    return compiled(_PLAIN).fullmatch(value.lower()) is not None


def is_reference(value: str) -> bool:
    """True if the value names a variable, a template field or an entry of a secret store."""
    return compiled(_REFERENCE).search(value) is not None


def is_made_up(value: str) -> bool:
    """True if the value has a mark that a random one almost never has."""
    lowered = value.lower()
    if len(value) > 200:
        return len(set(value)) < 12 or "example" in lowered or "..." in value
    squeezed = lowered.replace("_", "").replace("-", "").replace(" ", "")
    parts = words(value) if len(value) < 20 else lowered.replace("_", " ").replace("-", " ").split()
    if any(marker in squeezed for marker in _MARKERS) or not _MARKER_WORDS.isdisjoint(parts):
        return True
    return lowered.startswith("your") or _is_masked(value) or _is_typed_run(value)


def words(name: str) -> list[str]:
    """The lower-case words of an identifier, whatever its style."""
    spaced = (
        " " if not char.isalpha() else " " + char if char.isupper() and _starts_word(name, index) else char
        for index, char in enumerate(name)
    )
    return "".join(spaced).lower().split()


def _starts_word(name: str, index: int) -> bool:
    return name[index - 1 : index].islower() or name[index + 1 : index + 2].islower()


def _is_masked(value: str) -> bool:
    if len(value) < 24:
        return compiled(_MASKED).search(value) is not None
    return compiled(r"x{5}|X{5}|\*{3}|\.{3}|…|•|#{4}|_{5}").search(value) is not None


def _is_typed_run(value: str) -> bool:
    """True if much of the value counts up (`abcdef`, `a1b2c3`, `123456`) or repeats itself."""
    codes = [ord(char) for char in value.lower() if char.isalnum()]
    if len(codes) < 6:
        return False
    steps = "".join(
        "+" if after - before == 1 else "=" if after == before else " " for before, after in pairwise(codes)
    )
    next_but_one = zip(codes, codes[2:], strict=False) if value.islower() or value.isupper() else ()
    skips = sum(after - before == 1 for before, after in next_but_one)
    triples = set(zip(codes, codes[1:], codes[2:], strict=False))
    in_runs = sum(len(run) + 1 for run in steps.split() if len(run) >= 2)
    return max(in_runs, skips) >= 0.7 * len(codes) or "+" * 8 in steps or len(triples) <= len(codes) // 2 - 1
