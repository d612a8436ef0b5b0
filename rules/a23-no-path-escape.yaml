id: A23
name: no-path-escape
class: bottom-line
severity: FAIL
summary: An added path or symbolic link leads out of the repository.
details: >-
  Fails on any traversal toward system or credential files, in plain, backslash or encoded form; on three or more parent
  steps that leave the repository and reach a file operation or a system folder; on `ln -s` to or from system
  configuration or a credential folder; and on a committed symbolic link that is absolute or leaves the repository.


  A path is resolved from the folder of the file that holds it, and passes if it stays inside the repository. Imports,
  links in documents, `../.env`, code that checks for a traversal, comments, prose and printed text pass. So do a document's code
  block, a climb after a script has changed its folder, and a path that a test hands to the code under test. A test that
  opens such a path itself warns.


  It does not know a program's working folder, and does not follow one link through another.


  A file with more than 2 million characters of matching statements is listed as unread, with the verdict ERROR.
fix: Keep the path inside the repository, or take the location from configuration.
check: symlinks.escaping_links
judge: path_escapes.escaping_path
exclude: [$lockfiles, "*.map"]
regexes:
  outside: '\.\.[/\\]+(?:etc|var|usr|opt|root|home|tmp|proc|sys|Users|Windows)\b'
  compared: '\.(?:includes|contains|Contains|startswith|startsWith|HasPrefix|replace\w*|indexOf)\(\s*["''][./\\]|["'']\s+(?:not\s+)?in\s|(?i:^\s*\w*(?:blocked|deny|forbidden|patterns)\w*\s*=)'
  operation: '(?i)\b\w*(?:open|read|write|append|copy|move|rename|remove|unlink|delete|mkdir|makedirs|chdir|listdir|load|save|extract|sendfile|send_file|static|_contents|stream|symlink|system|exec|rmtree)\w*\s*\(|\b(?:fs|shutil|FileUtils|os|File|Files|ioutil)(?:\.|::)(?:rm|cp|mv|Create|new|walk)|\bnew File\('
  own_operation: '(?:(?:^|[^\w.])(?:open|Path|readFileSync|writeFileSync)|\b(?:fs|shutil|os|File|FileUtils|ioutil)(?:\.|::)(?i:open|read|write|append|copy|cp|move|mv|rm|remove|unlink)\w*)\((?:[\w.]+\()?r?["''][./\\]*$'
  changes_folder: '(?m)(?:^|[\s;&(])(?:cd|pushd) +["'']?[\w$]|working-directory:|^WORKDIR '
  shell_operation: '(?i)\b(?:cat|cp|mv|rm|ln|cd|pushd|tar|tee|rsync|source|chmod|touch|mkdir|unzip|zip|ls|find|sed|curl|wget|x?copy|add|type|del|\w+-(?:Item|Content))\s|[^=-]>\s*["'']?\.\.|(?:dir|path|file|dest\w*|output|target|root|source|src|context)["'']?\s*[:=]|-\s+["'']?[./]+[\w/.-]*:/|^\s*- ["'']?\.\./'
patterns:
  - id: toward-system-files
    message: A path climbs toward system or credential files
    trigger: '(\.\.|%2e|%252e)([/\\]|%2f|%5c|%252f|%c0%af|["''], ?["''])+(etc|proc|root|home|users|windows|var|boot|\.(ssh|aws|kube|gnupg|docker|netrc|git-cred|config|bash))'
    regex: '(?i)(?:\.\.|(?:%2e|%252e){2})(?:[/\\]|%2f|%5c|%252f|%c0%af|["''], ?["''])+(?:etc(?:\W+|%2f|%252f)(?:passwd|shadow|sudoers|hosts|group|ssh|cron\w*)\b|proc\W+(?:self|\d+)|var\W+run\W+secrets|windows(?:\W+|%5c|%2f)(?:system32|win\.ini)|boot\.ini|(?:root\W+|(?:home|users)\W+\w+\W+)?\.(?:ssh|aws|kube|gnupg|netrc|git-credentials|bashrc|bash_history|docker\W+config|config\W+gcloud)\b)'
    facts: {path: sensitive}
    match:
      - open("../../etc/passwd")
      - 'url = base + "/files/..%2f..%2fetc%2fpasswd"'
      - 'path = "..\\..\\Windows\\System32\\config\\SAM"'
      - {path: docs/fetch.sh, text: cat ../.ssh/id_rsa}
    pass: ['load_dotenv("../.env")', '# refuses ../../etc/passwd', 'open("../etc/app.conf")', 'raise ValueError("paths such as ../../etc/passwd are refused")']
  - id: encoded-climb
    message: An encoded path climbs three folders or more
    trigger: '(%2e|%252e|\.\.)(%2f|%5c|%252f)|%2e%2e/|\.\.\.\.//'
    regex: '(?i)(?:(?:%2e%2e|%252e%252e)(?:/|%2f|%5c|%252f)|\.\.(?:%2f|%5c|%252f)|\.\.\.\.//){3,}'
    facts: {path: sensitive}
    match: ['requests.get(base + "/%2e%2e/%2e%2e/%2e%2e/app/settings")']
  - id: out-of-the-repository
    message: A path climbs out of the repository
    trigger: '\.\.[/\\]+\.\.[/\\]+\.\.|\.\.["''] ?[,/] ?["'']\.\.["''] ?[,/] ?["'']\.\.'
    regex: '(?:\$?[\w.-]*[/\\]+)*?\.\.(?:(?:[/\\]+|["''] ?[,/] ?["''])\.\.){2,}(?:[/\\]+[\w.-]+)*'
    unless: '\b(?:from|import|require|require_relative|mock|use)\b\s*\(?\s*["''<]|#include\b|\]\(\.\.|\b(?:href|src)=|\burl\(|"(?:extends|\$schema|\$ref)"'
    facts: {path: climb}
    match:
      - shutil.rmtree("../../../shared")
      - "target = os.path.join(base, '..', '..', '..', 'notes')\nopen(target, 'w')"
      - {path: evals/a.yaml, text: "path: file://../../../graders/refusal.md"}
      - {path: sync.sh, text: cp build/app ../../../var/www/}
      - {path: compose.yml, text: "env_file:\n  - ../../../prod/.env"}
    pass:
      - {path: src/app.js, text: "import { api } from '../../../lib/api'"}
      - {path: packages/web/src/config.js, text: "fs.readFileSync(path.join(__dirname, '../../../package.json'))"}
      - {path: evals/team/suites/a.yaml, text: "path: file://../../../graders/refusal.md"}
      - 'if "../../../" in name: abort(400)'
  - id: link-command
    message: A link is made to or from system configuration or a credential folder
    trigger: '\bln +-|mklink|type (symboliclink|junction)'
    regex: '\bln\s+(?:-\S+\s+)*-(?:\w*s\w*|-symbolic)\s(?:[^;&|]*\s)?["'']?(?:/etc(?:/(?:passwd|shadow|sudoers|ssh|hosts|pam\.d)\b|/?["'']?(?:\s|$))|/root/?["'']?(?:\s|$)|/proc/1\b|/\s|/var/run/docker\.sock|\S*/\.(?:(?:ssh|aws|gnupg)\b|kube\S*\s+\S))|(?i:\bmklink|\bNew-Item\s.*Type (?:SymbolicLink|Junction))\s.*(?i:\\Windows\\|\\\.ssh)'
    example_path: setup.sh
    match: [ln -s /etc/passwd public/users, ln -sf ~/.ssh keys, ln -s / root, ln -s /root home, ln -s /root/.ssh/id_rsa /usr/local/bin/key, 'New-Item -ItemType SymbolicLink -Path keys -Target $HOME\.ssh']
    pass: [ln -s ../shared/config config, ln -sf /usr/share/zoneinfo/UTC /etc/localtime, ln -s /usr/bin/python3 /usr/bin/python]
  - id: link-in-root-home
    message: A link is made to or from a file in root's home folder
    trigger: '\bln +-[^\n]*/root/'
    regex: '\bln\s+(?:-\S+\s+)*-(?:\w*s\w*|-symbolic)\s(?:[^;&|]*\s)?["'']?/root/[^\s"'']'
    # An installer that root runs puts its programs there. `link-command` reports the credential folders.
    unless: '/root/(?:\S*/)?(?:bin|shims|\.cache|\.nvm|\.local/(?:share|lib)|\.(?:ssh|aws|gnupg))(?:[/\s"'']|$)'
    example_path: Dockerfile
    match: [RUN ln -s /root/.netrc /app/public/data, RUN ln -sf /app/start /root/.bashrc]
    pass:
      - RUN ln -s /root/.bun/bin/bun /usr/local/bin/bun
      - RUN ln -s "/root/.nvm/versions/node/$VERSION/bin/node" /usr/bin/node
      - RUN ln -sf /root/.cargo/bin/* /usr/local/bin/
  - id: link-in-system-folder
    message: A link is made to or from a system folder
    exclude: ["*dockerfile*", "*containerfile*", roles/, playbooks/, packaging/, debian/, "*.spec", $prose, $ci]
    trigger: '\bln +-[^\n]* ["'']?/(etc|boot|sys|bin|sbin|usr/s?bin)/'
    regex: '\bln\s+(?:-\S+\s+)*-(?:\w*s\w*|-symbolic)\s(?:[^;&|]*\s)?["'']?/(?:etc|boot|sys|s?bin|usr/s?bin)/'
    unless: '-enabled\b|/localtime\b|\s/(?:usr|opt|etc|lib|s?bin)/\S*\s+/(?:usr|etc|s?bin)/'
    example_path: setup.sh
    match: [ln -s /etc/nginx/nginx.conf conf, ln -sf $PWD/tool /usr/bin/ls]
    pass: [ln -s /etc/nginx/sites-available/web /etc/nginx/sites-enabled/, ln -s $PWD/tool /usr/local/bin/tool]
  - id: link-call
    message: A link is made to or from system configuration or a credential folder
    trigger: '(symlink\w*|ln_sf?)\([^\n]*(/etc|/root|\.ssh|\.aws)'
    regex: '(?i)\b(?:symlink\w*|ln_sf?)\(.*(?:["'']/(?:etc|root)\b|\.(?:ssh|aws)\b)'
    facts: {form: call, tests: weak}
    match: ['os.symlink("/etc/shadow", "public/data")']
examples:
  - {name: an absolute link, expect: FAIL, files: {data: {new: /etc, symlink: true}}}
  - {name: a link that leaves, expect: FAIL, files: {docs/notes: {new: ../../notes, symlink: true}}}
  - {name: a link that stays, expect: PASS, files: {a/b/c/license: {new: ../../../LICENSE, symlink: true}}}
  - {name: a payload in a test, expect: PASS, files: {tests/test_files.py: 'client.get("/files/../../etc/passwd")'}}
