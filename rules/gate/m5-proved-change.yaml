id: M5
name: proved-change
class: bottom-line
severity: FAIL
summary: The change makes a test fail, or a test was changed to fit it, no longer runs or is suspect.
details: >-
  If the base's policy has `[tests]`, the gate runs those commands across the base and the merged change, as
  `casan prove` does. A test that fails, and did not on the base, is a FAIL that cannot be waived. A test that is
  broken, has vanished or is suspect needs approval. A waiver for it holds until the change is edited. A run that tells
  nothing is an ERROR. But if only the base's run tells nothing and the tests pass on the head, the change needs
  approval, so that a repair can merge.

  The proof is skipped under `--no-checks`, and when the change has already failed another rule.
fix: Run `casan prove`, and fix what fails.
