id: G8
name: no-unsafe-workflows
class: bottom-line
severity: APPROVAL
summary: A CI workflow runs a fork's code with the repository's secrets, or gives a secret away.
details: >-
  Reads the workflows of GitHub, Gitea and Forgejo Actions, and reports only what a change brings.


  A job that starts on `pull_request_target`, `workflow_run` or `issue_comment` has the repository's secrets and token, and
  a stranger can start it. The rule reports such a job when it checks out the pull request and then runs something in that
  checkout, whichever of the three the change adds. It follows the request's head through variables, outputs, `git` and `gh`
  commands, and reusable workflows of the same repository. If a label, an environment or a check of the sender comes first,
  the finding is a plain warning. A job that is closed to forks passes, and so does one that only reads the request's files.


  It also reports `toJSON(secrets)`, a secret that is written to a file which becomes an artifact, and a secret that is
  printed in a form that the log does not mask, such as base64. Printing a credential as it stands is a plain warning.


  It does not look into actions, into scripts that a step calls, or into an artifact that a job downloads and runs. Text of
  a request that is pasted into a script is A9's matter, and a secret that is sent to another host is A20's.
fix: Have a person read the workflow and approve it.
check: ci_workflows.check.unsafe_workflows
paths: ["/.github/workflows/*.y*ml", "/.gitea/workflows/*.y*ml", "/.forgejo/workflows/*.y*ml"]
lists:
  unfinished: [$unfinished]
  privileged_events: [pull_request_target, workflow_run, issue_comment]
  # They run nothing that they find in their folder.
  reading_programs:
    [":", "[", actionlint, awk, base64, basename, break, cat, cd, chmod, cmp, comm, command, continue, cp, curl, cut, date,
     declare, df, diff, dirname, du, echo, env, exit, export, "false", file, find, grep, gzip, head, jq, local, ls, mapfile,
     mkdir, mktemp, mv, paste, popd, printenv, printf, pushd, pwd, read, readarray, realpath, return, rg, rm, rsync, sed, seq,
     set, sha256sum, shellcheck, shift, shopt, sleep, sort, stat, tail, tar, tee, test, touch, tr, trap, tree, "true", uniq,
     unset, unzip, wc, wget, which, xargs, yq, zip, apt, apt-get]
  copying_programs: [cat, tee, sort, tr, cp, mv, tar, zip]
regexes:
  # A workflow without one of these is not parsed.
  hint: '(?i)pull_request_target|workflow_run|issue_comment|workflow_call|\bsecrets\b|\\[xu][0-9]'
  # Expressions and conditions are matched in lower case.
  head_expression: '\bgithub\.(?:head_ref|event\.after)\b|\.head\.(?:sha|ref|repo\.(?:full_name|clone_url|html_url))\b|\bmerge_commit_sha\b|\bworkflow_run\.head_(?:sha|branch|commit\.id|repository\.full_name)\b|\.outputs\.[\w-]*head[\w-]*|\bpull/'
  request_ref: '\bpull/[^/\s]+/(?:head|merge)\b'
  head_lookup: '\bhead\.(?:sha|ref)\b|\bhead_sha\b|\bheadRef(?:Name|Oid)|\bpulls\.get\(|comment-branch|\bgh pr diff\b|/pulls/\S+\s*$'
  not_head: 'base|default|number|title'
  exported_variable: '\b(\w+)=.*GITHUB_ENV|exportVariable\(\W(\w+)'
  # These five read one test of a condition, without spaces and with `!=` written as `==`.
  event_test: 'github\.event_name==''(\w+)''|''(\w+)''==github\.event_name'
  true_of_forks: 'true|.*head[._]repo.*==.*head[._]repo.*|github\.event\.[\w.]+\.fork|github\.event\.workflow_run\.event==''pull_request'''
  false_of_forks: '^false$|(?:head\.repo|head_repository)\.(?:full_name|id|owner\.login)==(?:github\.|''[^''])|==github\.event\.\w+\.(?:head\.repo|head_repository)\.|workflow_run\.event==''(?:push|release|schedule|workflow_dispatch|merge_group)''|^github\.event\.pull_request\.merged$|pull_request\.user\.login==''[\w-]+\[bot\]'''
  vetting_test: '\.labels?\b|''labeled''|author_association|\.login==|\bactor==|,github\.(?:actor|[\w.]+\.login)\)|head_branch=='
  vetting_output: 'outputs\.[\w-]*(?:allow|auth|member|permi|trust|approv|eligib|fork|same|label)'
  vetting_step: '(?i)CollaboratorPermission|collaborators/\S+/permission|author_association|user-permission|teams?-membership|^github/(?:command|branch-deploy)@'
  checkout_action: '(?i)(?:^|/)checkout(?:-p[\w-]+)?@'
  git_command: '\b(?:git|gh|hub)\s'
  checkout_verb: '(?:^| )(?:checkout|switch|merge|pull|reset|rebase|cherry-pick|restore|apply|am|worktree|clone)(?: |$)'
  building_action: '(?i)^(?:docker/(?:build-push|bake)-action|pre-commit/action|cypress-io/github-action|github/codeql-action/autobuild|goreleaser/goreleaser-action|bahmutov/npm-install|ramsey/composer-install|chromaui/action|changesets/action|actions-rs/cargo|gradle/gradle-build-action|cloudflare/wrangler-action|nick-\w+/retry|[\w-]+/(?:compressed-size|size-limit)-action)@|\b(?:bundler-cache|run_install)\b|\b(?:require|import)\(\W+(?:\./|github\.workspace|process\.env\.GITHUB_WORKSPACE)'
  all_secrets: '\btojson\(\s*secrets\s*\)|\bsecrets\.\*|^secrets$'
  upload_action: '(?i)/upload-(?:pages-)?artifact@'
  printing_script: '\b(?:echo|printf|cat|tee|printenv|base64|xxd|rev|cp|mv|tar|zip)\b|(?m:(?:^|[;&(])\s*(?:env|set)\s*(?:[|>)]|$))'
  encoding_command: '^(?:base64|base32|basenc|xxd|od|hexdump|rev|sed|fold|gzip|openssl (?:base64|enc))(?: |$)'
  not_printed: '^(?:cp|mv|tar|zip|printf -v)\b|::(?:add-mask|set-output|save-state|set-env)|^sed .*-i|^gzip [^-]|\s(?:-o|-out|--output)\b'
  credential_name: 'TOKEN|SECRET|PASS|KEY$|CREDENTIAL|(?:^|_)PAT$'
tables:
  fixes:
    fork: Run the request's code on `pull_request`, which gets no secrets. Pass its results on as data, to a job that runs none of it.
    vetted_fork: Check out the very commit that was looked at, since the request's author can push again. Or run it on `pull_request`.
    all: Pass each step only the secrets that it needs, by name.
    leak: Remove that. If the workflow has run, delete its logs and artifacts, and rotate the secret.
examples:
  - name: a request's code runs with secrets
    expect: APPROVAL
    says: pull_request_target
    line: 6
    files:
      .github/workflows/test.yml: |
        on: pull_request_target
        jobs:
          test:
            steps:
              - uses: actions/checkout@v5
                with: {ref: "${{ github.event.pull_request.head.sha }}"}
              - run: make test
  - name: only the base's code runs
    expect: PASS
    files:
      .github/workflows/label.yml: |
        on: pull_request_target
        jobs:
          label:
            steps:
              - uses: actions/checkout@v5
              - run: ./label.sh
  - name: every secret at once
    expect: APPROVAL
    files: {.gitea/workflows/debug.yml: "on: push\nenv:\n  ALL: ${{ toJson( secrets ) }}\n"}
  - name: a secret goes to the program that needs it
    expect: PASS
    files:
      .github/workflows/publish.yml: |
        on: push
        jobs:
          publish:
            steps:
              - run: echo "${{ secrets.REGISTRY_TOKEN }}" | docker login --password-stdin
