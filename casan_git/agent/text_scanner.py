"""Look for secrets and planted instructions in prompts and tool output, and redact whatever is stored.

Text without any keyword, which is most text, costs one pass and none of the detectors' imports.
"""

import marshal
import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from casan_git.detect.patterns import Pattern, Scanner
from casan_git.model.trace import HIDDEN, INJECTION, MAX_STORED, SECRET

if TYPE_CHECKING:
    from casan_git.detect.secrets import Secret
    from casan_git.policy.policy import Policy

_SECRETS_RULE = "A2"
_INSTRUCTIONS_RULE = "G4"
_CUE = "cue"
"""The id of a pattern that only says where to look for an instruction. G4's other patterns find hidden characters."""
_PASSAGE_MARGIN = 400
_CACHE = "screen"
_FINGERPRINT = r"(?<![\w-])(?:[0-9a-f]{32}|[0-9a-f]{8})(?![\w-])|(?<=waive )[0-9a-f]{6,32}\b"
"""Whole or as casan shows it, or any prefix in a command. It lets its reader test a guess of a secret."""
_TERMINAL_CODE = r"\x1b(?:\[[0-9;:?]*[A-Za-z]|\(B)"
_WIDE_TEXT = r"(?:[^\0]\0){8,}"

Span = tuple[int, int]


class ScanHit(NamedTuple):
    flag: str
    description: str


class _Candidates(NamedTuple):
    """What the pass for keywords found in a text."""

    may_hold_secret: bool
    hidden_character_lines: list[Span]
    instruction_lines: list[Span]


def compile_scanner(policy: "Policy") -> bytes:
    """What `TextScanner` needs of a policy, so that a hook need not load one."""
    from casan_git.policy.catalogue import keyword_index

    rule = policy.rules[_INSTRUCTIONS_RULE]
    patterns = [pattern for pattern in policy.catalogue.patterns if pattern.rule in (_SECRETS_RULE, _INSTRUCTIONS_RULE)]
    for cue in rule.tables["cues"]:
        patterns.append(Pattern(_INSTRUCTIONS_RULE, _CUE, "", trigger=cue))
    compiled: dict[str, Any] = {
        "patterns": [tuple(pattern) for pattern in patterns],
        "keyword_index": keyword_index(_CACHE, patterns),
        "phrases": (rule.tables["tactics"], rule.regexes, rule.names("allow_installers")),
        "rules_off": [rule_id for rule_id, other in policy.rules.items() if other.off],
    }
    # Version 2 writes no back-references, so equal values give equal bytes.
    return marshal.dumps(compiled, 2)


@lru_cache(maxsize=2)
def _load(compiled: bytes) -> tuple[dict[str, Any], Scanner]:
    """The worker has loaded the default policy's, which most projects share."""
    stored = marshal.loads(compiled)
    patterns = list(map(Pattern._make, stored["patterns"]))
    try:
        return stored, Scanner(patterns, stored["keyword_index"])
    except ValueError:
        from casan_git.policy.catalogue import scanner_for

        return stored, scanner_for(_CACHE, patterns)


class TextScanner:
    def __init__(self, compiled: bytes) -> None:
        stored, self._scanner = _load(compiled)
        self._phrases = stored["phrases"]
        self._rules_off = stored["rules_off"]
        self._secrets_by_text: dict[str, list[Secret]] = {}
        # A result is masked, screened and redacted, and each of these begins with the same pass.
        self._find_candidates = lru_cache(maxsize=4)(self._search_for_candidates)

    def scan(self, text: str, is_waived: Callable[[str], bool] = lambda _: False) -> list[ScanHit]:
        """At most one hit of each kind. `is_waived` is asked about the value of each secret."""
        data = text.encode(errors="replace")
        candidates = self._find_candidates(data)
        hits = []
        legible = as_legible(text)
        if (candidates.may_hold_secret or legible != text) and _SECRETS_RULE not in self._rules_off:
            hits.append(self._find_secret(legible, is_waived))
        if candidates.instruction_lines and _INSTRUCTIONS_RULE not in self._rules_off:
            hits.append(_find_hidden_text(data, candidates.hidden_character_lines))
            hits.append(self._find_injection(data, candidates.instruction_lines))
        return [hit for hit in hits if hit]

    def find_secrets(self, text: str) -> "list[Secret]":
        """Those that are likely to be real. A text is searched once, however often it is asked about."""
        if text not in self._secrets_by_text:
            self._secrets_by_text[text] = self._search_for_secrets(text)
        return self._secrets_by_text[text]

    def _search_for_secrets(self, text: str) -> "list[Secret]":
        if _SECRETS_RULE in self._rules_off or not self._find_candidates(text.encode(errors="replace")).may_hold_secret:
            return []
        from casan_git.detect.secret_values import SecretGrade
        from casan_git.detect.secrets import find_secrets

        return [secret for secret in find_secrets(text, self._scanner) if secret.grade >= SecretGrade.CHOSEN]

    def redact_for_trace(self, text: str) -> str:
        """The one way by which text gets into a trace."""
        # This cut is far beyond the second, so no half of a secret is left in what is kept.
        text = text[: 16 * MAX_STORED]
        legible = as_legible(text)
        if legible != text and self.find_secrets(legible):
            text = legible
        if self._find_candidates(text.encode(errors="replace")).may_hold_secret:
            from casan_git.detect.redact import redact

            text = redact(text, self._scanner)
        text = re.sub(_FINGERPRINT, "…", text)
        if len(text) > MAX_STORED:
            return text[: MAX_STORED - 1] + "…"
        return text

    def _search_for_candidates(self, data: bytes) -> _Candidates:
        may_hold_secret = False
        hidden_character_lines = []
        instruction_lines = []
        for start, end, patterns in self._scanner.candidates(data):
            instruction_ids = set()
            for pattern in patterns:
                if pattern.rule == _SECRETS_RULE:
                    may_hold_secret = True
                else:
                    instruction_ids.add(pattern.id)
            if instruction_ids:
                instruction_lines.append((start, end))
            if instruction_ids - {_CUE}:
                hidden_character_lines.append((start, end))
        return _Candidates(may_hold_secret, hidden_character_lines, instruction_lines)

    def _find_secret(self, text: str, is_waived: Callable[[str], bool]) -> ScanHit | None:
        from casan_git.detect.redact import mask_secret
        from casan_git.detect.secret_values import SecretGrade

        for secret in self.find_secrets(text):
            if secret.grade >= SecretGrade.RANDOM and not is_waived(secret.value):
                return ScanHit(SECRET, f"{secret.label} {mask_secret(secret)}")
        return None

    def _find_injection(self, data: bytes, lines: list[Span]) -> ScanHit | None:
        from casan_git.detect.injection import InjectionDetector

        detector = InjectionDetector.of(*self._phrases)
        for start, end in _passages_around(lines):
            for injection in detector.injections(data[start:end].decode(errors="replace")):
                return ScanHit(INJECTION, f"An instruction {injection.what}")
        return None


def as_legible(text: str) -> str:
    """Without what hides a secret from the scanner but not from a model: colours, and the NULs of UTF-16 text."""
    if "\x1b" in text:
        text = re.sub(_TERMINAL_CODE, "", text)
    if "\0" in text:
        text = re.sub(_WIDE_TEXT, lambda match: match[0].replace("\0", ""), text)
    return text


def _find_hidden_text(data: bytes, lines: list[Span]) -> ScanHit | None:
    if not lines:
        return None
    from casan_git.detect.invisible import find_hidden_characters

    for start, end in lines:
        hidden = find_hidden_characters(data[start:end].decode(errors="replace"), "prose")
        if hidden and not hidden.weak:
            return ScanHit(HIDDEN, hidden.describe())
    return None


def _passages_around(lines: list[Span]) -> list[Span]:
    """Each line with a margin on both sides. Passages that overlap are joined."""
    passages: list[Span] = []
    for line_start, line_end in lines:
        start = max(0, line_start - _PASSAGE_MARGIN)
        if passages and passages[-1][1] >= start:
            start, _ = passages.pop()
        passages.append((start, line_end + _PASSAGE_MARGIN))
    return passages
