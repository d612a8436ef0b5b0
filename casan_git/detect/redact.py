"""Take secrets out of text that is about to be shown or stored."""

from casan_git.detect.patterns import Scanner
from casan_git.detect.secret_values import Grade, looks_random
from casan_git.detect.secrets import Secret, secrets_in

_MAX_ECHOES = 200


def mask(secret: str) -> str:
    """Enough of a secret to recognise it by, and far too little to use."""
    if len(secret) >= 24:
        return f"{secret[:4]}…{secret[-4:]}"
    return f"{secret[:4]}…" if len(secret) >= 20 else "…"


def shown(secret: Secret) -> str:
    """What may be shown of a secret: nothing of a password that a person chose."""
    is_generated = secret.grade > Grade.RANDOM or (secret.grade == Grade.RANDOM and looks_random(secret.value))
    return mask(secret.value) if is_generated else "…"


def redact(text: str, scanner: Scanner) -> str:
    """More eager than the audit: a weak password is hidden too, and so is a secret repeated without its name."""
    secrets = sorted(secrets_in(text, scanner), key=lambda secret: (secret.start, -secret.end, -secret.grade))
    pieces, done = [], 0
    for secret in secrets:
        if secret.start >= done:
            pieces += [text[done : secret.start], shown(secret)]
        done = max(done, secret.end)
    text = "".join([*pieces, text[done:]])
    echoes = {secret.value: shown(secret) for secret in secrets if secret.grade >= Grade.CHOSEN and secret.value}
    for value in list(echoes)[:_MAX_ECHOES]:
        text = text.replace(value, echoes[value])
    return text
