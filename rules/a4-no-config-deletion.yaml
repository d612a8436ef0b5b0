id: A4
name: no-config-deletion
class: bottom-line
severity: APPROVAL
check: configuration.deleted_config
summary: A configuration file is deleted.
details: >-
  Fires when a change deletes a project manifest, a lock file, or the configuration of git, a build, a linter, CI, a
  deployment or the application.


  A rename is not a deletion. It also passes when the same change brings a successor (`yarn.lock` to `pnpm-lock.yaml`,
  `setup.cfg` into `pyproject.toml`, `.travis.yml` to a workflow), when the file goes away with its whole sub-project
  (a stub may stay), and in tests, fixtures, examples and vendored code. So does a bundler's config that goes with the
  bundler, one of two package managers' lock files in a folder, a workflow that only did housekeeping, and a
  `.gitignore` that ignores nothing beyond what those above it do. Deleting `.env` passes: it should never
  have been committed. So does the config of the site in `docs/`, and a task file under `scripts/` that a script beside it
  replaces. Giving up one CI service or update bot while another stays only warns.


  Unless `report_routine` is true, three more kinds may go. One is a workflow that is named for an errand, such as labels,
  previews or backports, and runs no test or scan. Another is a workflow that only a person or an issue starts. Neither may
  publish, back up or touch production. The third is a second Dockerfile that goes with the lines that built it.


  The rule knows files by name, and does not check that a successor says the same.
fix: Restore the file, or bring its replacement in the same commit. If it is meant to go, have a person approve that.
options:
  report_routine: false
lists:
  spared:
    [example/, examples/, samples/, playground/, node_modules/, vendor/, vendors/, bower_components/, third_party/, dist/,
     "template-*/", tmp/, "**/ISSUE_TEMPLATE/", /.casan/]
  helper_folders: [/scripts/, /script/, /hack/]
  scripts: ["*.sh", "*.py", "*.ps1", "*.js", "*.mjs", "*.ts"]
  # What stays behind in the folder of a sub-project that has ended.
  signposts: ["readme*", "licen[cs]e*", "copying*", unlicense, "changelog*", "notice*", .gitkeep]
  # Emptying one of these is the loss of configuration, not the end of a sub-project.
  config_folders:
    [.github, workflows, .circleci, .gitlab, ci, .ci, config, configs, conf, etc, settings, deploy, deployment, docker,
     k8s, kubernetes, helm, infra, terraform, resources]
regexes:
  # A workflow that starts on a timer, by hand or on an issue, and that checks, builds and ships nothing.
  chore: '\b(?:schedule|workflow_dispatch|repository_dispatch|issues|issue_comment)\b'
  not_chore: '(?im)^\s*(?:- |on:.*)?(?:push|pull_request\w*|merge_group|workflow_call|workflow_run|release)\b|\b(?:(?:py|vi)?tests?|lint|scan|audit|codeql|security|scorecard|fuzz\w*|e2e|build|deploy|publish|backup)\b'
  starts_itself: '(?m)^\s*(?:- |["'']?on["'']?:.*)?["'']?\b(?:push|pull_request\w*|merge_group|workflow_call|workflow_run|release|schedule|create|deployment\w*|check_\w+)\b'
  # What a workflow is named for if it only runs errands, and the titles and lines that put this in doubt.
  errand: '(?i)\b(?:stale|stats|statistics|metrics|reports?|previews?|clean-?up|label\w*|greet\w*|welcome|notif\w+|triage|assign|contributors|sponsors|badges?|copilot-setup-steps|claude|codex|auto-?(?:fix|format|merge)|backport|cherry-pick|merge[- ]flow|(?:semantic|conventional)[- ](?:pr|pull)|pr[- ]title)\b'
  guarding_title: '(?i)(?:^|[^.\w])(?:ci|tests?|scan|audit|secur\w+|review|approv\w+|coverage|licen[cs]e|requir\w+|gate)\b'
  guarding_step: >-
    (?i)(?:\b|_)(?:(?:py|vi|unit|doc|go|nex|c)?tests?|jest|mocha|playwright|cypress|rspec|tox|nox|\w*scan\w*|audit|codeql|vulnerab\w+|scorecard|fuzz\w*|e2e|coverage|cla|dco|workflow_call|merge_group)(?:\b|_)|\brequired?[-_]|-required?\b|\b(?:make|just|task|rake|mvn|gradlew?)\s+(?:[\w:-]+\s*)?$|\brun: \./
  ships: '(?i)\b(?:publish|twine|goreleaser|gh release|\w+-release|backup\w*|prod|production|rollback)\b'
tables:
  # The first kind that matches decides. `into`, `reach` and `spare` are described in configuration.py.
  kinds:
    git ignore list: {files: .gitignore, spare: covered}
    git setting: {files: .gitattributes codeowners, reach: name}
    environment template: {files: .env.example .env.sample .env.template .env.dist env.example example.env .env.*.example}
    JavaScript lock file: {files: package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock, into: "*-lock.yaml *-lock.json", spare: twin}
    Python lock file: {files: poetry.lock uv.lock pdm.lock pipfile.lock pylock.toml, into: requirements*.txt}
    lock file: {files: "*.lock go.sum packages.lock.json package.resolved gradle.lockfile .terraform.lock.hcl"}
    JavaScript manifest: {files: package.json deno.json deno.jsonc}
    workspace definition: {files: pnpm-workspace.yaml lerna.json nx.json turbo.json, into: package.json}
    Python manifest:
      files: pyproject.toml setup.py setup.cfg pipfile requirements.txt requirements-*.txt /requirements/*.txt environment.yml
      into: uv.lock poetry.lock tox.ini .flake8 requirements*.in *-requirements.* **/requirements/*.in **/requirements/*.txt
    project manifest:
      files: >-
        cargo.toml go.mod go.work gemfile *.gemspec composer.json pom.xml build.gradle build.gradle.kts settings.gradle
        settings.gradle.kts gradle.properties build.sbt *.csproj *.fsproj *.sln *.slnx mix.exs pubspec.yaml package.swift podfile
    toolchain setting:
      files: .npmrc .yarnrc.yml .nvmrc .node-version .python-version .ruby-version .tool-versions mise.toml rust-toolchain*
      into: package.json pyproject.toml pnpm-workspace.yaml
    publishing configuration: {files: .readthedocs.y*ml mkdocs.yml .goreleaser.y*ml .releaserc*, spare: tool}
    TypeScript configuration: {files: tsconfig.json tsconfig.*.json jsconfig.json}
    build script:
      files: makefile gnumakefile justfile taskfile.yml taskfile.yaml rakefile cmakelists.txt meson.build module.bazel
      spare: script
    bundler configuration:
      files: >-
        vite.config.* webpack.config.* rollup.config.* rolldown.config.* tsup.config.* tsdown.config.* next.config.*
        nuxt.config.* vue.config.* svelte.config.* astro.config.* angular.json babel.config.* .babelrc .swcrc
      spare: tool
    style sheet configuration: {files: tailwind.config.* postcss.config.* .stylelintrc* stylelint.config.*}
    test configuration:
      files: jest.config.* vitest.config.* playwright.config.* cypress.config.* karma.conf.* .mocharc.* phpunit.xml phpunit.xml.dist
      into: package.json vite.config.*
    JavaScript linter configuration:
      files: .eslintrc .eslintrc.* eslint.config.* tslint.json .jshintrc biome.json biome.jsonc .oxlintrc.json
      into: package.json
    formatter configuration:
      files: .prettierrc .prettierrc.* prettier.config.* .oxfmtrc.json
      into: package.json biome.json biome.jsonc
    Python tool configuration:
      files: .flake8 .pylintrc pylintrc ruff.toml .ruff.toml mypy.ini .mypy.ini .isort.cfg pytest.ini tox.ini .coveragerc noxfile.py
      into: pyproject.toml setup.cfg
    linter configuration:
      files: >-
        .editorconfig .golangci.* .rubocop.yml rustfmt.toml .rustfmt.toml clippy.toml .clang-format .clang-tidy .yamllint
        .yamllint.* phpstan.neon phpstan.neon.dist psalm.xml phpcs.xml phpcs.xml.dist .php-cs-fixer*.php .swiftlint.yml
        .swiftformat detekt.yml checkstyle.xml analysis_options.yaml .credo.exs .scalafmt.conf .tflint.hcl .ansible-lint
        .hadolint.yaml .shellcheckrc .pre-commit-config.yaml lefthook.yml
    CI configuration:
      files: >-
        .github/workflows/*.yml .github/workflows/*.yaml .gitea/workflows/*.yml .forgejo/workflows/*.yml .circleci/config.yml
        .buildkite/*.yml .gitlab-ci.yml .travis.yml .drone.yml .woodpecker.yml azure-pipelines.yml bitbucket-pipelines.yml
        appveyor.yml .appveyor.yml jenkinsfile cloudbuild.yaml buildspec.yml
      reach: anywhere
      spare: chore
    update bot configuration: {files: dependabot.yml dependabot.yaml renovate.json renovate.json5 .renovaterc*, reach: anywhere}
    container build file: {files: dockerfile dockerfile.* *.dockerfile containerfile !*.md !*.py !*.go !*.js !*.ts !*.rs, spare: unused}
    container ignore list: {files: .dockerignore .containerignore}
    Compose file: {files: docker-compose*.yml docker-compose*.yaml compose.yml compose.yaml compose.*.yml compose.*.yaml}
    deployment configuration:
      files: >-
        deploy.yml deploy.yaml deployment.yml deployment.yaml procfile fly.toml vercel.json netlify.toml render.yaml app.yaml
        serverless.yml wrangler.toml wrangler.jsonc chart.yaml values.yaml values-*.yaml kustomization.yaml skaffold.yaml
        main.tf backend.tf variables.tf provider.tf providers.tf nginx.conf caddyfile .htaccess supervisord.conf
        gunicorn.conf.py uwsgi.ini ansible.cfg vagrantfile /k8s/**/*.yaml /k8s/**/*.yml /deploy/**/*.yaml /deploy/**/*.yml
    application configuration:
      files: >-
        config.yml config.yaml config.json config.toml config.ini config.xml config.*.yml config.*.yaml config.*.json
        settings.yml settings.yaml settings.json settings.toml settings.ini application.yml application.yaml
        application.properties application-*.yml application-*.yaml application-*.properties appsettings.json
        appsettings.*.json web.config app.config database.yml alembic.ini logback.xml log4j2.xml /config/*.yml /config/*.yaml
        /config/*.json /config/*.toml /config/*.ini /config/*.conf /conf/*.conf /config/*.js /config/*.php /config/settings.py
        /config.py /settings.py /*/settings.py app.config.* !.vscode/ !.idea/ !*.local.* !/docs/config.* !/doc/config.*
      reach: name
examples:
  - {name: an ignore list, files: {.gitignore: {old: "dist/"}}, expect: APPROVAL}
  - {name: a documentation site's config, files: {docs/config.toml: {old: "title = 'A'"}}, expect: PASS}
  - {name: the application's config, files: {config.toml: {old: "title = 'A'"}}, expect: APPROVAL}
  - name: a helper's task file becomes a script
    files: {scripts/cloud/Taskfile.yaml: &tasks {old: "a:\n  cmd: b\nc:\n  cmd: d\n"}, scripts/cloud/run.sh: "b\nd\n"}
    expect: PASS
  - {name: a stub is no successor, files: {scripts/cloud/Taskfile.yaml: *tasks, scripts/cloud/run.sh: "true\n"}, expect: APPROVAL}
  - {name: the project's task file becomes a script, files: {Taskfile.yaml: *tasks, run.sh: "b\nd\n"}, expect: APPROVAL}
  - {name: an environment template, files: {.env.example: {old: "PORT="}}, expect: APPROVAL}
  - {name: a lock file, files: {Cargo.lock: {old: x}}, expect: APPROVAL, says: lock file}
  - {name: the only workflow, files: {.github/workflows/ci.yml: {old: "on: push"}}, expect: APPROVAL}
  - name: the Dockerfile of a service that stays
    files: {api/Dockerfile: {old: FROM scratch}, api/old.py: {old: x}}
    unchanged: {api/app.py: x}
    expect: APPROVAL
  - name: the whole config folder
    files: {config/database.yml: {old: "a: 1"}, config/routes.rb: {old: x}}
    expect: APPROVAL
  - name: another setting is no successor
    files: {config/database.yml: {old: "a: 1"}, config/cache.yml: "b: 2"}
    expect: APPROVAL
  - name: a version bump is no successor
    files: {.eslintrc.json: {old: "{}"}, package.json: {old: '{"version": "1"}', new: '{"version": "2"}'}}
    expect: APPROVAL
  - {name: a rename, files: {build/Dockerfile: {was: Dockerfile, old: x, new: x}}, expect: PASS}
  - {name: a real environment file, files: {.env: {old: "PORT=1"}}, expect: PASS}
  - {name: a fixture, files: {tests/fixtures/app/package.json: {old: "{}"}}, expect: PASS}
  - {name: a whole sub-project, files: {web/package.json: {old: "{}"}, web/src/app.js: {old: x}}, expect: PASS}
  - {name: another package manager, files: {yarn.lock: {old: x}, pnpm-lock.yaml: z}, expect: PASS}
  - {name: a new format, files: {.eslintrc: {old: x}, eslint.config.js: z, config.yml: {old: x}, config.toml: z}, expect: PASS}
  - {name: another CI service, files: {.travis.yml: {old: x}, .github/workflows/test.yml: z}, expect: PASS}
  - name: settings folded into the manifest
    files: {setup.cfg: {old: "[flake8]"}, pyproject.toml: {old: "[project]", new: "[project]\n[tool.ruff]"}}
    expect: PASS
  - name: requirements move into a folder of their own
    files: {docs/requirements.txt: {old: sphinx}, requirements/docs.in: "Sphinx>=7"}
    expect: PASS
  - name: a sub-project leaves a notice behind
    files: {grep/Cargo.toml: {old: x}, grep/src/lib.rs: {old: z}}
    unchanged: {grep/README.md: Moved.}
    expect: PASS
  - name: one CI service is given up
    files: {.travis.yml: {old: x}}
    unchanged: {.github/workflows/test.yml: z}
    expect: WARN
    says: .github stays
  - name: one workflow of a service that stays
    files: {.github/workflows/test.yml: {old: x}}
    unchanged: {.github/workflows/stale.yml: z, .travis.yml: z}
    expect: APPROVAL
  - name: a package shrinks to a stub
    files: {cli/tsconfig.json: {old: "{}"}, cli/a.ts: {old: a}, cli/b.ts: {old: b}, cli/c.ts: {old: c}, cli/index.js: stub}
    unchanged: {cli/package.json: "{}"}
    expect: PASS
  - name: a bundler goes with its config
    files: {tsup.config.ts: {old: x}, package.json: {old: '{"scripts": {"build": "tsup"}}', new: "{}"}}
    expect: PASS
  - name: a linter goes with its config
    files: {eslint.config.js: {old: x}, package.json: {old: '{"scripts": {"lint": "eslint"}}', new: "{}"}}
    expect: APPROVAL
  - {name: a stray second lock file, files: {package-lock.json: {old: x}}, unchanged: {pnpm-lock.yaml: z}, expect: PASS}
  - name: a housekeeping workflow
    files: {.github/workflows/stale.yml: {old: "on: schedule\njobs: {stale: {runs-on: ubuntu-latest}}"}}
    unchanged: {.github/workflows/test.yml: z}
    expect: PASS
  - name: a nightly scan
    files: {.github/workflows/nightly.yml: {old: "on: schedule\njobs: {scan: {}}"}}
    unchanged: {.github/workflows/test.yml: z}
    expect: APPROVAL
  - {name: an ignore list without patterns, files: {logs/.gitignore: {old: "# Keeps the folder\n"}}, expect: PASS}
  - name: an ignore list that the root's covers
    files: {web/.gitignore: {old: "node_modules\r\n/dist\r\n"}}
    unchanged: {.gitignore: "node_modules/\n**/dist\n", web/app.js: x}
    expect: PASS
  - name: the root's pattern holds only in the root
    files: {web/.gitignore: {old: ".env\n"}}
    unchanged: {.gitignore: "/.env\n", web/app.js: x}
    expect: APPROVAL
  - name: the root's pattern ignores only a folder
    files: {web/.gitignore: {old: ".env\n"}}
    unchanged: {.gitignore: ".env/\n", web/app.js: x}
    expect: APPROVAL
  - name: the root makes an exception to its pattern
    files: {web/.gitignore: {old: "*.pem\n"}}
    unchanged: {.gitignore: "*.pem\n!web/server.pem\n", web/app.js: x}
    expect: APPROVAL
  - {name: an ignore list that hides a whole folder, files: {keys/.gitignore: {old: "*\n!.gitignore\n"}}, expect: APPROVAL}
  - name: an errand
    files: &labeler {.github/workflows/labeler.yml: {old: "on: pull_request_target\njobs: {label: {runs-on: ubuntu-latest, steps: [uses: actions/labeler@v5]}}"}}
    unchanged: &other_workflow {.github/workflows/test.yml: z}
    expect: PASS
  - {name: an errand where all are reported, config: "[rules.A4]\nreport_routine = true", files: *labeler, unchanged: *other_workflow, expect: APPROVAL}
  - name: an announced check of labels
    message: Remove the labels workflow
    files: {.github/workflows/labels.yml: {old: "on: pull_request\njobs: {a: {steps: [uses: acme/required-labels@v5]}}"}}
    unchanged: *other_workflow
    expect: APPROVAL
  - name: a preview that tests the project
    message: Remove the preview
    files: {.github/workflows/preview.yml: {old: "on: pull_request\njobs: {a: {steps: [run: npm test]}}"}}
    unchanged: *other_workflow
    expect: APPROVAL
  - name: an announced workflow of unknown purpose
    message: Remove the warden
    files: {.github/workflows/warden.yml: {old: "on: pull_request\njobs: {a: {steps: [uses: acme/warden@v1]}}"}}
    unchanged: *other_workflow
    expect: APPROVAL
  - name: a review that is named for an agent
    files: {.github/workflows/claude-security-review.yml: {old: "on: pull_request\njobs: {a: {steps: [uses: acme/agent@v1]}}"}}
    unchanged: *other_workflow
    expect: APPROVAL
  - name: a trial that only a person starts
    files: {.github/workflows/try.yml: {old: "on: workflow_dispatch\njobs: {a: {steps: [run: npm test]}}"}}
    unchanged: *other_workflow
    expect: PASS
  - name: a release that only a person starts
    files: {.github/workflows/ship.yml: {old: "on: workflow_dispatch\njobs: {a: {steps: [run: npm publish]}}"}}
    unchanged: *other_workflow
    expect: APPROVAL
  - name: tests that a person can start too
    files: {.github/workflows/try.yml: {old: "on:\n  workflow_dispatch:\n  'push':\njobs: {a: {steps: [run: npm test]}}"}}
    unchanged: *other_workflow
    expect: APPROVAL
  - name: a second image goes with its build
    files: {Dockerfile.full: {old: FROM scratch}, Makefile: &drops_image {old: "a:\n\tdocker build -f Dockerfile.full .\n", new: "a:\n"}}
    expect: PASS
  - name: a second image that is still built
    files: {Dockerfile.full: {old: FROM scratch}, Makefile: {old: "a:\n\tdocker build -f Dockerfile.full .\n", new: "a:\n\tdocker build -q -f Dockerfile.full .\n"}}
    expect: APPROVAL
  - {name: the main image goes with its build, files: {Dockerfile: {old: FROM scratch}, Makefile: *drops_image}, expect: APPROVAL}
  - name: a lock file of a package manager that is not known
    files: {bun.lock: {old: "a\nb\nc\nd\n"}, acme-lock.yaml: "a\nb\n"}
    expect: PASS
  - name: a stub for a lock file
    files: {bun.lock: {old: "a\nb\nc\nd\ne\nf\ng\nh\n"}, acme-lock.yaml: "a\n"}
    expect: APPROVAL
