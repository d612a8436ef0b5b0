id: M1
name: attested-commits
class: bottom-line
severity: APPROVAL
summary: A commit lacks the record that the base's policy demands.
details: >-
  An agent's commit needs a certified verdict from a signer whom the base trusts, unless the agent is listed under
  `gate.unattested_agents` and no trusted signer has signed its turn. A person's commit needs a verdict only under
  `gate.require_verdict = "all"`. A merge that is exactly what git makes of its parents needs nothing.

  A base in observe mode only warns, and a base with no policy demands no records. With `severity = "FAIL"` under
  `[rules.M1]`, a review is not enough.
fix: >-
  Have someone approve the request on the forge. Or run the commands that the finding gives: an enrolled signer runs
  `casan attest`, or an approver accepts the commits with `casan waive --range`.
