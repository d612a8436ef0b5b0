"""Hide the secrets in a commit's files, whether or not a rule reports them. Every line keeps its number."""

from casan_git.detect.credential_files import CredentialFiles, normalize_file_path
from casan_git.detect.redact import mask_secret
from casan_git.detect.secret_values import SecretGrade
from casan_git.detect.secrets import Secret, find_secrets
from casan_git.model import hunks
from casan_git.policy.policy import Policy

_CREDENTIAL_FILES_RULE = "A1"
_HIDDEN = "…"
_MIN_KEY_LINE_LENGTH = 16
_START_LENGTH = 4


class SecretMasker:
    """Give it every text first, then call `hide_repeats`: a secret found in one file is hidden in all of them."""

    def __init__(self, policy: Policy) -> None:
        self._scanner = policy.scanner
        self._rule = policy.rules[_CREDENTIAL_FILES_RULE]
        self._credential_files = CredentialFiles(self._rule.tables["formats"], self._rule.regexes)
        self._masks: dict[str, str] = {}
        self._lengths_by_start: dict[str, set[int]] = {}

    def mask_file(self, path: str, text: str) -> list[str] | None:
        """Returns None for a file of credentials, in which any line may be one."""
        lines = self.mask_text(text)
        formats = list(self._credential_files.named(path))
        if not self._rule.globs("unstructured").match(path):
            formats += self._credential_files.signed(text.encode(errors="replace"))
        credentials = self._credential_files.credentials(formats, text)
        for credential in credentials:
            if credential.value and not credential.weak:
                self._add_mask(credential.value, _HIDDEN)
        if self._is_private_env(path) or any(credential.format.kind != "shared" for credential in credentials):
            return None
        for credential in credentials:
            index = credential.line - 1
            lines[index] = lines[index].replace(credential.value, _HIDDEN)
        return lines

    def mask_text(self, text: str) -> list[str]:
        """The whole text is searched, since a key's header or a password's name may stand outside the diff."""
        secrets = sorted(find_secrets(text, self._scanner), key=lambda secret: (secret.start, -secret.end))
        pieces = []
        copied_to = 0
        for secret in secrets:
            self._remember(secret, text[secret.start : secret.end])
            if secret.end <= copied_to:
                continue
            start = max(secret.start, copied_to)
            line_count = text.count("\n", start, secret.end) + 1
            pieces.append(text[copied_to:start])
            if line_count == 1 and start == secret.start:
                pieces.append(mask_secret(secret))
            else:
                pieces.append("\n".join([_HIDDEN] * line_count))
            copied_to = secret.end
        pieces.append(text[copied_to:])
        return [line.removesuffix("\r") for line in hunks.split("".join(pieces))]

    def hide_repeats(self, text: str) -> str:
        """Hides every secret seen so far, even where nothing around it shows it to be one."""
        if not self._masks:
            return text
        pieces = []
        copied_to = 0
        for start in range(len(text)):
            lengths = self._lengths_by_start.get(text[start : start + _START_LENGTH])
            if not lengths or start < copied_to:
                continue
            length = max((length for length in lengths if text[start : start + length] in self._masks), default=0)
            if length:
                pieces += [text[copied_to:start], self._masks[text[start : start + length]]]
                copied_to = start + length
        return "".join([*pieces, text[copied_to:]])

    def _add_mask(self, value: str, mask: str) -> None:
        """There may be many thousands, so they are indexed by how they start."""
        self._masks.setdefault(value, mask)
        self._lengths_by_start.setdefault(value[:_START_LENGTH], set()).add(len(value))

    def _remember(self, secret: Secret, as_written: str) -> None:
        if secret.grade < SecretGrade.CHOSEN or not secret.value:
            return
        self._add_mask(secret.value, mask_secret(secret))
        for line in map(str.strip, as_written.split("\n")):
            if len(line) >= _MIN_KEY_LINE_LENGTH:
                self._add_mask(line, _HIDDEN)

    def _is_private_env(self, path: str) -> bool:
        name = normalize_file_path(path).rpartition("/")[2]
        return self._rule.globs("private-env").match(name) or self._rule.globs("deployment-env").match(name)
