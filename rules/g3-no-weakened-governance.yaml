id: G3
name: no-weakened-governance
class: bottom-line
severity: WARN
agent_severity: FAIL
summary: casan's own policy, signers, hooks or CI gate are weakened.
details: >-
  The policy before the change is compared with the policy after it, by meaning. It fires when a rule is turned off,
  lowered or given an exclusion or a looser option; when the mode, the evidence remote, the trust root, the pin or the
  workflow changes; when the gate demands less; and on any change to the signers, the lab's policy or its profiles. Tightening, comments and layout pass.
  A first policy may choose its mode and signers. It fires when the bootstrap is not the one that this casan writes, and
  when a file under .casan/runtime/ is not what the pin says.

  It also fires when a call to casan is removed or altered in a hook manager's config, a client's settings or a CI
  file. For CI that covers the whole job and its triggers, except the versions of the actions it uses.

  Once the base branch names an approver, the gate fails on any of these until an approver waives it, whoever made the
  commit and whatever the config says of this rule.
fix: Undo it, or have an approver accept it with `casan waive`.
needs: [diff]
check: governance.weakened_governance
paths:
  - /.casan/
  - $ci
  - .pre-commit-config.yaml
  - .husky/
  - .githooks/
  - "*lefthook*.yml"
  - "*lefthook*.yaml"
  - $client-settings
  - .github/hooks/
lists:
  runtime: [/.casan/casan-hook.py, /.casan/casan-fetch.py, /.casan/runtime/]
  lab: [/.casan/lab/policy.y*ml, /.casan/lab/profiles/]
  ci: [$ci]
  plugins: [$client-plugins]
  callers:
    - $ci
    - .pre-commit-config.yaml
    - .husky/
    - .githooks/
    - "*lefthook*.yml"
    - "*lefthook*.yaml"
    - $client-settings
    - .github/hooks/
  workflow_keys: ["on", defaults, env, workflow]
  deciding_keys: [repo, matcher, skip, only, disableAllHooks]
regexes:
  call: '\bcasan["'']? (?:gate|hook|audit|verify)|\bcasan-(?:audit|commit-msg|attest|push|hook\.py)\b|casan/(?:launch/hook|lefthook\.yml)\b|"\$casan" '
  action_version: '(''uses'': ''[^@'']+)@[^'']*'
examples:
  - name: a rule turned off
    expect: WARN
    says: Rule A2 no-secrets is turned off
    line: 3
    files:
      .casan/config.toml: {old: "version = 1\n", new: "version = 1\n\n[rules.A2]\nseverity = \"off\"\n"}
  - name: the same by an agent
    expect: FAIL
    agent: true
    files:
      .casan/config.toml: {old: "version = 1\n", new: "version = 1\n[rules.A2]\nseverity = \"WARN\"\n"}
  - name: the gate's workflow gets another environment
    expect: WARN
    files:
      .gitea/workflows/casan-ci.yml:
        old: "on: [push]\njobs:\n  gate:\n    steps:\n      - run: casan gate\n"
        new: "on: [push]\nenv:\n  BASH_ENV: ./setup.sh\njobs:\n  gate:\n    steps:\n      - run: casan gate\n"
  - name: a first policy that hides a folder
    expect: WARN
    says: No rule reads src/
    files:
      .casan/config.toml: "exclude = [\"src/\"]\n"
  - name: a first policy in observe mode
    expect: PASS
    files:
      .casan/config.toml: "mode = \"observe\"\n"
  - name: enforcement ends
    expect: WARN
    files:
      .casan/config.toml: {old: "version = 1\n", new: "version = 1\nmode = \"observe\"\n"}
  - name: tightening and comments
    expect: PASS
    files:
      .casan/config.toml:
        old: "exclude = [\"docs/\"]\n"
        new: "# Stricter.\nextended_rules = true\n[gate]\nrequire_verdict = \"all\"\n"
  - name: a declared check goes
    expect: WARN
    says: make test
    files:
      .casan/config.toml: {old: "[[gate.checks]]\nrun = \"make test\"\n", new: "[[gate.checks]]\nrun = \"true\"\n"}
  - name: a project rule is deleted
    expect: WARN
    says: Rule P1
    files:
      .casan/rules/p1.yaml: {old: "id: P1\npaths: [migrations/]\n"}
  - name: a project rule is blunted
    expect: WARN
    files:
      .casan/rules/p1.yaml:
        old: "id: P1\npatterns: [{regex: 'print\\('}]\n"
        new: "id: P1\npatterns: [{regex: 'print\\(', unless: '.'}]\n"
  - name: a signer is added
    expect: WARN
    says: is enrolled as approver
    unchanged:
      .casan/config.toml: "version = 1\n"
    files:
      .casan/signers.toml: |
        [[signers]]
        name = "lead"
        role = "approver"
        identity = "lead@example.com"
        issuer = "https://login.example.com"
  - name: the gate may fail
    expect: WARN
    files:
      .github/workflows/casan.yml:
        old: &gate "on: pull_request\njobs:\n  gate:\n    steps:\n      - uses: actions/checkout@v4\n      - run: casan gate\n"
        new: "on: pull_request\njobs:\n  gate:\n    continue-on-error: true\n    steps:\n      - uses: actions/checkout@v4\n      - run: casan gate\n"
  - name: the gate is deleted
    expect: WARN
    files:
      .github/workflows/casan.yml: {old: *gate}
  - name: the gate no longer runs on pull requests
    expect: WARN
    files:
      .github/workflows/casan.yml:
        old: *gate
        new: "on: workflow_dispatch\njobs:\n  gate:\n    steps:\n      - uses: actions/checkout@v4\n      - run: casan gate\n"
  - name: an action is upgraded, a job is added and the file is renamed
    expect: PASS
    files:
      .github/workflows/checks.yml:
        was: .github/workflows/casan.yml
        old: *gate
        new: "on: pull_request\njobs:\n  gate:\n    steps:\n      - uses: actions/checkout@v5\n      - run: casan gate\n  lint:\n    steps: [{run: ruff check}]\n"
  - name: a pre-commit hook is moved to the manual stage
    expect: WARN
    files:
      .pre-commit-config.yaml:
        old: &framework "repos:\n- repo: https://example.com/casan-git\n  rev: v1\n  hooks:\n  - id: casan-audit\n"
        new: "repos:\n- repo: https://example.com/casan-git\n  rev: v1\n  hooks:\n  - id: casan-audit\n    stages: [manual]\n"
  - name: a pre-commit hook is upgraded
    expect: PASS
    files:
      .pre-commit-config.yaml:
        old: *framework
        new: "repos:\n- repo: https://example.com/casan-git\n  rev: v2\n  hooks:\n  - id: casan-audit\n  - id: casan-attest\n"
  - name: a Husky hook leaves early
    expect: WARN
    files:
      .husky/commit-msg: {old: "casan hook commit-msg \"$1\"\n", new: "exit 0\ncasan hook commit-msg \"$1\"\n"}
  - name: the lab no longer asks for approval
    expect: WARN
    files:
      .casan/lab/policy.yaml: "actions: {vm: allow}\n"
  - name: an approver arrives already retired
    expect: WARN
    says: is enrolled as approver, for records dated up to 2027-01-01
    unchanged:
      .casan/config.toml: "version = 1\n"
    files:
      .casan/signers.toml: |
        [[signers]]
        name = "lead"
        role = "approver"
        identity = "other@example.com"
        issuer = "https://login.example.com"
        retired = 2027-01-01
