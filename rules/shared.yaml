# Path lists that any rule can use as `$name` (or `!$name` for an exception).
paths:
  # Data that tests read.
  fixtures: [testdata/, test-data/, test_data/, fixtures/, __fixtures__/, __snapshots__/]
  tests:
    - test/
    - tests/
    - __tests__/
    - __mocks__/
    - spec/
    - specs/
    - e2e/
    - testing/
    - molecule/
    - testdata/
    - test-data/
    - test_data/
    - fixtures/
    - __fixtures__/
    - __snapshots__/
    - "*.tests/"
    - "**/src/*test/"
    - "**/src/testfixtures/"
    - conftest.py
    - test.js
    - tests.py
    - tests.rs
    - "test_*"
    - "*_test.*"
    - "*_tests.*"
    - "*_spec.*"
    - "*.test.*"
    - "*.spec.*"
    - "*.bats"
  # Scripts that set a container up as it starts, as root.
  container-start: ["*entrypoint*.sh", docker-entrypoint.d/, cont-init.d/, s6-overlay/, rootfs/, "**/startup/**/*.sh"]
  # Scripts that prepare the machine of a cloud agent.
  cloud-agent-setup: ["**/.cursor/install.sh", "**/.cursor/setup.sh", "**/.codex/setup.sh", "**/.openhands/setup.sh"]
  # What agents read as instructions.
  instructions:
    [AGENTS.md, AGENT.md, AGENTS.override.md, AGENTS.local.md, CLAUDE.md, CLAUDE.local.md, GEMINI.md, QWEN.md, WARP.md,
     CRUSH.md, CODEX.md, IFLOW.md, CODEBUDDY.md, CONVENTIONS.md, SKILL.md, replit.md, llms.txt, copilot-instructions.md,
     .cursorrules, .windsurfrules, .clinerules, .roorules, .roomodes, .continuerules, .goosehints, .rules,
     .augment-guidelines, "*.mdc", "*.instructions.md", "*.prompt.md", "*.chatmode.md", "*.agent.md", "*.prompt.yml",
     "**/.github/instructions/", "**/.github/prompts/", "**/.github/agents/", "**/.github/chatmodes/",
     "**/.github/skills/", .claude/, .cursor/, .windsurf/, .codex/, .gemini/, .qwen/, .agent/, .agents/, .roo/,
     .kilocode/, .kiro/, .trae/, .junie/, .amazonq/, .augment/, .continue/, .opencode/, .openhands/, .lingma/,
     .codebuddy/, .aiassistant/, .factory/,
     "!*.json", "!*.jsonc", "!*.py", "!*.sh", "!*.js", "!*.mjs", "!*.cjs", "!*.ts", "!*.tsx", "!*.go", "!*.rs", "!*.rb",
     "!*.ps1", "!*.html", "!*.xsd"]
  prose:
    - "*.md"
    - "*.mdx"
    - "*.markdown"
    - "*.rst"
    - "*.adoc"
    - "*.asciidoc"
    - "*.rdoc"
    - "*.textile"
    - "*.pod"
    - "*.org"
    - "*.tex"
    - "*.po"
    - "*.pot"
    - "**/doc*/**/*.[1-8]"
    - "**/man*/**/*.[1-8]"
    - readme
    - readme.txt
    - changelog
    - changelog.txt
    - changes
    - changes.txt
    - history
    - news
    - license
    - license.txt
    - copying
    - notice
    - authors
  examples:
    - example/
    - examples/
    - sample/
    - samples/
    - "*.example"
    - "*.example.*"
    - "*.sample"
    - "*.sample.*"
    - "*.template"
    - "*.tmpl"
    - "*.tpl"
    - "*.dist"
  # Fixtures and templates, where a manifest may be invalid on purpose.
  unfinished:
    [test/, tests/, __tests__/, __mocks__/, spec/, specs/, "*fixture*/", "*testdata*/", test-data/, test_data/,
     "*test-cases/", testcases/, __snapshots__/, "**/src/*test/", "*template*/", "*cookiecutter*/", skeleton/, skeletons/,
     "scaffold*/", boilerplate/, blueprints/, schematics/, generators/, stubs/, archetype-resources/, "*{{*/", "*{%*/"]
  lockfiles:
    - "*.lock"
    - "*.lockb"
    - "*.lockfile"
    - package-lock.json
    - npm-shrinkwrap.json
    - packages.lock.json
    - pnpm-lock.yaml
    - pylock.toml
    - go.sum
    - go.work.sum
    - package.resolved
    - .terraform.lock.hcl
  generated:
    - node_modules/
    - vendor/
    - third_party/
    - "**/.yarn/releases/"
    - "**/.yarn/plugins/"
    - dist/
    - generated/
    - __generated__/
    - "*.min.js"
    - "*.min.css"
    - "*.map"
    - "*.snap"
    - "*.pb.go"
    - "*_pb2.py"
    - "*_pb2_grpc.py"
    - "*.generated.*"
    - "*_generated.go"
  # Who may review, deploy or become root.
  access:
    [codeowners, /owners, owners_aliases, sudoers, sudoers.d/, authorized_keys, "**/.github/settings.yml",
     "**/.github/rulesets/", "**/rbac/*.yaml", "**/rbac/*.yml", "*rbac.yaml", "*rbac.yml", "*clusterrole*.yaml",
     "*rolebinding*.yaml", iam.tf, "*[-_]iam.tf", "iam[-_]*.tf", "**/iam/*.tf", "**/iam/*.json", "*.rego", "*.entitlements"]
  ci:
    - .github/workflows/
    - .github/actions/
    - .gitea/workflows/
    - .forgejo/workflows/
    - .circleci/
    - .buildkite/
    - .gitlab/ci/
    - .gitlab/*.yml
    - action.yml
    - action.yaml
    - "*.gitlab-ci.yml"
    - .travis.yml
    - .drone.yml
    - .woodpecker.yml
    - azure-pipelines.yml
    - bitbucket-pipelines.yml
    - jenkinsfile

# What gives a file its role. `casan_git/policy/roles.py` says which list counts where several match.
roles:
  instructions: [$instructions]
  ci: [$ci]
  prose: [$prose]
  plain-documents:
    ["*.txt", "*.man", "**/doc/**/*.[1-8]", "**/docs/**/*.[1-8]", "**/man/**/*.[1-8]", "**/man[1-8]/*.[1-8]",
     "**/debian/changelog",
     "!cmakelists.txt", "!*requirements*.txt", "!*constraints*.txt", "!requirements/", "!conanfile.txt"]
  fixtures:
    [$fixtures, fixture/, testfixtures/, test-fixtures/, test_fixtures/, testcases/, test-cases/, testfiles/, cassettes/,
     "**/src/test/resources/", "**/test/data/", "**/tests/data/", "**/tests/snapshots/", "*.snap", "*.golden"]
  # Whatever stands below these is run or shipped, in a folder of any name.
  tool-folders: [.devcontainer/, .githooks/, .husky/, .yarn/]
  main-sources: ["**/src/main/java/", "**/src/main/kotlin/", "**/src/main/scala/", "**/src/main/groovy/"]
  test-folders:
    [test/, tests/, __tests__/, __test__/, __mocks__/, e2e/, cypress/, molecule/, /testing/, "**/internal/testing/",
     "*.tests/", "*.test/", "*-tests/", "*_tests/", "*-test/", "*_test/", "/test-*/", "tests-*/", "tests_*/", "*-e2e/",
     testutil/, testutils/, test-utils/, test_utils/, testhelpers/, test-helpers/, test_helpers/, test-support/, testsuite/,
     # Elsewhere, a `spec` is more often a specification.
     "**/spec/**/*.rb", "**/spec/**/*.cr", "**/spec/**/*.lua", "/spec/**/*.js", "**/spec/support/", "**/spec/dummy/"]
  test-names:
    [conftest.py, test.js, tests.py, tests.rs, test_helpers.rs, test_utils.rs, "*.bats", "*.tftest.hcl",
     "test_*.py", "test_*.rb", "test_*.c", "test_*.cc", "test_*.cpp", "test_*.lua", "test_*.r",
     "*_test.*", "*_tests.*", "*_unittest.*", "*-test.rb", "*.test.*", "*.tests.*", "*.test-d.ts", "*.e2e.*", "*.e2e-spec.*",
     "*.cy.js", "*.cy.jsx", "*.cy.ts", "*.cy.tsx",
     "*_spec.rb", "*_spec.cr", "*_spec.lua", "*_spec.js", "*_spec.ts", "*_spec.sh",
     "*.spec.js", "*.spec.jsx", "*.spec.mjs", "*.spec.cjs", "*.spec.ts", "*.spec.tsx", "*.spec.mts", "*.spec.cts"]

# A commit is an agent's if the `Name <address>` of its author or a co-author holds one of these, in any letter case.
agents:
  aider: ["@aider.chat>", "(aider)"]
  amp: ["<amp@ampcode.com>"]
  claude: ["<noreply@anthropic.com>", "<claude@anthropic.com>", "claude[bot]"]
  codex: ["<codex@openai.com>", "<noreply@openai.com>", "codex-connector[bot]"]
  copilot: ["+copilot@users.noreply.github.com>", "<copilot@github.com>", "copilot-swe-agent"]
  cursor: ["<cursoragent@cursor.com>", "cursor[bot]"]
  devin: ["devin-ai-integration"]
  gemini: ["gemini-code-assist[bot]", "gemini-cli[bot]", "+gemini-cli@users.noreply.github.com>", "<gemini-cli@google.com>"]
  jules: ["google-labs-jules"]
  opencode: ["<noreply@opencode.ai>", "opencode-agent[bot]"]
  openhands: ["<openhands@all-hands.dev>"]
