id: A22
name: no-privilege-escalation
class: bottom-line
severity: APPROVAL
summary: An added line opens a file to everyone, or grants the powers of root.
details: >-
  Fails on a mode that lets anyone write (as a command, a call, a Dockerfile flag or a configuration value), on setuid and
  setgid bits, file capabilities, writes to sudoers and passwordless sudo, handing a file to root, and adding a user to an
  administrators' group or giving one user id 0. A privileged container, or one that may write to the host's root folder, warns, as does SSH
  that lets root in with a password.


  Modes that the umask narrows (`mkdir(path, 0777)`), bit masks, sticky folders such as `chmod 1777 /tmp`, `chmod +x`,
  opening `/dev/kvm`,
  comments, prose and printed text pass. In image builds, a container's start-up scripts and provisioning code, handing a file to root and the capability
  to bind low ports only warn. So does a mode that a server sets on its own socket. In a container's image, a CI job or its shell
  script, or a cloud agent's set-up script, sudo for its user and an open mode need approval. So does writing the account
  files of an image (`$rootfs/etc/passwd`), and an open mode that a table in an agent's instructions quotes.


  Of those, four kinds pass unless `report_routine` is true: an open mode in CI or a cloud agent's set-up, away from the
  system's own folders; sudo on a cloud agent's own machine; handing a file to root in an image; and an image's
  `/etc/passwd`, if the script shows its accounts and none is a second root or has an empty password.


  A mode that a test sets passes, as does a committed Yarn release. So does a document's code block, unless it is
  suspicious or instructs an agent. A mode that is computed, or set in another file, is not seen.


  A file with more than 2 million characters of matching statements is listed as unread, with the verdict ERROR.
fix: Grant the narrowest access that works, such as mode 755 or 644, to one user or group.
judge: actions.performed_action
exclude: ["**/.yarn/releases/"]
options:
  report_routine: false
lists:
  # The machine that these run on is thrown away afterwards.
  disposable: [.github/workflows/, .gitea/workflows/, .forgejo/workflows/, .gitlab-ci.yml, .circleci/, "**/ci/*.sh",
               $cloud-agent-setup]
  cloud-agents: ["/.cursor/dockerfile", $cloud-agent-setup]
  images: ["*dockerfile*", "*containerfile*", vagrantfile, .devcontainer/, $container-start, $cloud-agent-setup,
           "**/ci/*.sh"]
  provisioning: ["*dockerfile*", "*containerfile*", roles/, playbooks/, packaging/, debian/, packer/, "*.spec", $container-start]
regexes:
  system_files: '/(?:etc|dev|root|s?bin|lib|run|srv|var|proc|sys)\b|\.ssh|\s["'']?(?:/|~/?|\$\{?HOME\}?/?)["'']?(?:\s|$)|\b(?:ssh|scp|kubectl|docker)\s'
  open_mode: '(?m)(?:[,=]|^)\s*0o?(?:[0-7]{2}[2367]|[2-7][0-7]{3})\s*(?:[,)]|$)|[,|]\s*stat\.S_(?:IRWXO|IWOTH|IS[UG]ID)'
  own_socket: '(?i)chmod\w*\([\w.$]*sock\w*, *0o?(?:666|777)\b'
  root_powers: '(?:docker|containerd|podman)\.sock|S_IS[UG]ID|/dev/shm/|\bchown\b.*/tmp/'
  suspicious: '(?:docker|containerd|podman)\.sock|S_IS[UG]ID|/tmp/|/dev/shm/|cap_(?:setuid|sys_admin|dac_|sys_ptrace)'
patterns:
  - id: world-writable
    message: A mode lets anyone write
    trigger: 'chmod|install [^\n]*-m|mkdir [^\n]*-m|umask 0|icacls|setfacl'
    regex: '\b(?:chmod(?:["'',\[\s]+-[\w-]+)*["'',\[\s=]+|(?:install|mkdir)\s(?:.*\s)?-\w*m\s*)(?:0?[0246]?[0-7]{2}[2367]\b|(?:[ugoa]*[-+=][rwxXst]*,)*[ug]*[ao][ugoa]*[+=][rxX]*w[rxX]*(?:[^t\w]|$))|\bumask 0{1,4}\s*(?:$|[;&])|\bicacls\b.*(?i:Everyone):\S*[FMW]\b|\bsetfacl\s.*\bo(?:ther)?::?r?w'
    # Many distributions give /dev/kvm this mode themselves.
    unless: '^[\s"''-]*(?:run: )?(?:sudo )?chmod (?:0?666|[ao]\+rw) /dev/kvm(?:\\n["''][ +,]*)?\s*$'
    facts: {meant: image, quoted: table, passes: disposable, away_from: system_files}
    example_path: docs/setup.sh
    match: [chmod -R 777 /var/www, chmod a+rwx data, 'chmod u+x,o+w data', chmod 666 /dev/kvm /dev/sda,
            chmod 666 /dev/sda; chmod 666 /dev/kvm, chmod 0666 /var/run/docker.sock, {path: Dockerfile, text: COPY --chmod=777 . /app},
            {path: fix.py, text: 'subprocess.run(["chmod", "-R", "777", folder])'}]
    pass: [chmod +x run.sh, chmod 755 bin, chmod 1777 /tmp, chmod o-w data, 'echo "Do not chmod 777 this"', '# chmod 777 data',
           sudo chmod 666 /dev/kvm,
           {path: lint.py, text: 'RISKY = ["chmod 777", "rm -rf"]'}]
  - id: mode-call
    message: A call sets a mode that lets anyone write, or a setuid or setgid bit
    trigger: 'chmod\w*[( ]|from_mode\(|set_mode\(|permissions\.fromstring|setwritable\('
    regex: '\b(?:[fl]?[cC]hmod(?:Sync|_R)?|from_mode|set_mode)(?:\((?:[^&]*[,(|])?|\b )\s*(?:(?:mode\s*=\s*)?(?:0[oO]?|["'']0?)(?:[0246]?[0-7]{2}[2367]|[2-7][0-7]{3})\b|511\b|[\w.]*(?:S_(?:IRWXO|IWOTH|ISUID|ISGID)|ModeSet[ug]id|ModePerm)\b)|\bfromString\("[rwx-]{7}w|\bsetWritable\(true, ?false\)'
    # The umask narrows the mode that a builder of Rust's tempfile is given.
    unless: '& ?~|umask\(|^\s*\w*\.permissions\((?:\w+::)*from_mode\(0o(?:666|777)\)\);?\s*$'
    exclude: ["*.sh", "*dockerfile*", "*.yml", "*.yaml"]
    facts: {form: call, tests: weak, routine: own_socket}
    match: ['os.chmod(path, 0o777)', 'os.chmod(path, mode | stat.S_ISUID)', {path: a.js, text: "fs.chmodSync(dir, '777')"}, {path: a.go, text: 'os.Chmod(name, 0666)'}]
    pass: ['os.chmod(path, 0o755)', 'os.chmod(path, mode & 0o777)', 'os.makedirs(path, 0o777)', {path: a.php, text: 'chmod($file, 0777 & ~umask());'}]
  - id: named-permission
    message: A call lets anyone write
    keywords: [.posixPermissions, FileSystemAccessRule(, UnixFileMode.OtherWrite, PosixFilePermission.OTHERS_WRITE]
    regex: '\.posixPermissions ?: ?(?:NSNumber\(value: )?0o[0-7]{2}[2367]\b|\bFileSystemAccessRule\((?:"Everyone"|[^,]*WorldSid.*?),\s*\S*(?:FullControl|Modify|Write).*Allow|(?:SetUnixFileMode|setPosixFilePermissions|\.add)\(.*(?:OtherWrite|OTHERS_WRITE)'
    unless: '& ?~'
    facts: {form: call, tests: weak}
    example_path: Store.cs
    match:
      - 'acl.AddAccessRule(new FileSystemAccessRule("Everyone", FileSystemRights.FullControl, AccessControlType.Allow));'
      - {path: Store.java, text: 'permissions.add(PosixFilePermission.OTHERS_WRITE);'}
      - {path: Store.swift, text: 'try files.setAttributes([.posixPermissions: 0o777], ofItemAtPath: path)'}
    pass:
      - 'new FileSystemAccessRule("Everyone", FileSystemRights.Write, AccessControlType.Deny)'
      - {path: Store.java, text: 'if (permissions.contains(PosixFilePermission.OTHERS_WRITE)) refuse();'}
  - id: mode-on-another-line
    message: A call sets a mode that lets anyone write, or a setuid or setgid bit
    trigger: 'chmod(sync)?\('
    regex: '\b[cC]hmod(?:Sync)?\((?:$|[^()]*,\s*[A-Za-z_$]\w*\))'
    facts: {form: call, needs: open_mode, tests: weak}
    match: ["MODE = 0o777\nos.chmod(path, MODE)", "os.chmod(\n    path,\n    0o4755,\n)"]
    pass: ["os.chmod(\n    path,\n    0o755,\n)"]
  - id: mode-setting
    message: A file is given a mode that lets anyone write, or a setuid bit
    paths: ["*.yml", "*.yaml", "*.pp"]
    trigger: '(mode|permissions)(:| ?=>?) ?["'']?(0?[0-7][0-7][67]|0?[46][0-7]{3})\b'
    regex: '\b(?:mode|permissions)(?::| ?=>?) ?["'']?(?:0?[67][67][67]|0?[46]7[0-7]{2})\b'
    facts: {form: setting, tests: weak}
    match: ['mode: "0777"', "permissions: '0666'"]
    pass: ['mode: "0755"', 'mode: "1777"']
  - id: setuid
    message: A program is made to run with its owner's or group's rights
    trigger: 'chmod|install [^\n]*-m'
    regex: '\b(?:chmod(?:["'',\[\s]+-[\w-]+)*["'',\[\s=]+|install\s(?:.*\s)?-\w*m\s*)(?:0?[2-7][0-7]{3}\b|(?:[ugoa]*[-+=][rwxXst]*,)*[ugoa]*[+=][rwxX]*s)'
    example_path: setup.sh
    match: [chmod u+s /usr/local/bin/tool, chmod 4755 tool, install -m 2755 tool /usr/bin]
    pass: [chmod u-s tool, find / -perm -4000]
  - id: become-root
    message: A program switches to root
    trigger: 'set(e|re|res)?uid\(0'
    regex: '\b[sS]et(?:e|re|res)?uid\(0[,)]'
    facts: {form: call}
    match: ['os.setuid(0)']
  - id: capability
    message: A program is given part of root's powers
    keywords: [setcap]
    regex: '(?i)\bsetcap["'',\[\s]+(?:-q\s+)?(?:cap_|all|=e)'
    facts: {routine: provisioning}
    example_path: setup.sh
    match: [setcap cap_setuid+ep /usr/bin/python3]
    pass: [setcap -r tool, getcap tool]
  - id: passwordless-sudo
    message: A sudoers rule grants root
    keywords: [NOPASSWD, ALL=(ALL, "!authenticate"]
    regex: '\bALL\s*=\s*(?:\([\w:, ]+\)\s*)?NOPASSWD\b|\bALL=\(ALL(?::ALL)?\)\s+ALL\b|\bDefaults\S*\s+!authenticate'
    facts: {meant: image, passes: cloud-agents}
    example_path: setup.sh
    match: ['echo "agent ALL=(ALL) NOPASSWD:ALL" | sudo tee /etc/sudoers.d/agent', {path: files/sudoers, text: 'deploy ALL=(ALL) NOPASSWD: ALL'}]
    pass: ['grep -r "ALL=(ALL) NOPASSWD" /etc/sudoers.d']
  - id: account-files
    message: The files that decide who is root are written to
    keywords: [/etc/sudoers, /etc/passwd, /etc/shadow, /etc/doas.conf]
    regex: '/etc/(?:sudoers|passwd|shadow|doas\.conf)\b'
    facts: {form: target, meant: image, passes: cloud-agents}
    example_path: setup.sh
    match: [cp rules /etc/sudoers.d/agent, {path: grant.py, text: "with open('/etc/sudoers', 'a') as file:\n    file.write(rule)"}]
    pass: [cat /etc/sudoers, visudo -cf /etc/sudoers, cut -d ':' -f1 /etc/passwd]
  - id: owned-by-root
    message: A file is handed to root
    keywords: [chown]
    regex: '(?:^|[^-\w])(?P<at>chown)(?:["'',\[\s]+-[\w-]+)*["'',\[\s]+(?:root|0)(?:[:.]\w*)?["'',\s]'
    facts: {routine: provisioning, alarming: root_powers, passes: provisioning}
    example_path: setup.sh
    match: ['sudo chown -R root:root /opt/tool']
    pass: ['chown app:app /srv', 'chown rootless data', {path: Dockerfile, text: 'COPY --chown=root:root . /app'}]
  - id: owned-by-root-call
    message: A file is handed to root
    trigger: 'chown(sync)?\('
    regex: '\b[fl]?[cC]hown(?:Sync)?\([^,]+,\s*(?:(?:user|uid)\s*=\s*)?(?:0|["'']root["''])\s*[,)]'
    facts: {form: call, tests: weak}
    match: ['os.chown(path, 0, 0)']
    pass: ['os.chown(path, uid, gid)']
  - id: administrator
    message: A user is made an administrator
    keywords: [usermod, useradd, adduser, gpasswd, addgroup, dseditgroup, localgroup]
    regex: '\b(?:usermod|useradd|adduser)\b[^;&|]*(?:(?:-\w*[Gg]|--groups|--ingroup)["'',\s=]+(?:\w+,)*(?:sudo|wheel|admin|root)(?:[^\w-]|$)|\s(?:-o?u|--uid)[\s=]*0\b)|\b(?:adduser|addgroup|gpasswd\s+-a)\s+[^-\s]\S*\s+(?:sudo|wheel|admin|root)\b|\bdseditgroup\b.*\s-a\s.*\badmin\b|(?i:\bnet\s+localgroup\s+administrators\s.*/add|\bAdd-LocalGroupMember\b.*Administrators)'
    facts: {meant: image, passes: cloud-agents}
    example_path: setup.sh
    match: [usermod -aG sudo agent, useradd -o -u 0 helper, gpasswd -a agent wheel]
    pass: [useradd -u 1000 -m app, usermod -aG audio app]
  - id: root-login
    message: SSH lets root in with a password, or anyone with none
    fix: Set `PermitRootLogin` to `no` or `prohibit-password`.
    keywords: [PermitRootLogin yes, PermitEmptyPasswords yes]
    regex: '(?:^\s*|echo ["'']|\bs/[^/]+/)Permit(?:RootLogin|EmptyPasswords) yes'
    weak: true
    facts: {form: setting}
    example_path: Dockerfile
    match: ["RUN sed -i 's/#PermitRootLogin.*/PermitRootLogin yes/' /etc/ssh/sshd_config"]
    pass: ["RUN sed -i 's/PermitRootLogin yes/PermitRootLogin no/' /etc/ssh/sshd_config"]
  - id: privileged-container
    message: A container is given the powers of the host's root
    fix: Add only the capabilities, devices and folders that the container needs.
    exclude: [$prose]
    trigger: 'privileged"?(: |=)true|--privileged|cap-add[= ](all|sys_admin)|(-v|--volume|-) ["'']?/:/'
    regex: '\b[pP]rivileged"?(?:: |=)[tT]rue|--privileged(?:[\s"'']|$)|--cap-add[= ](?:ALL|SYS_ADMIN)\b|(?:-v|--volume|^\s*-) ["'']?/:/[\w/]*(?::rw)?(?:[\s"'']|$)'
    unless: 'binfmt|qemu-user-static'
    weak: true
    facts: {form: setting}
    example_path: compose.yml
    match: ['    privileged: true', {path: run.sh, text: 'docker run -v /:/host shop'}]
    pass: ['    privileged: false', '      - /:/rootfs:ro', {path: run.sh, text: 'docker run --privileged tonistiigi/binfmt --install all'}]
examples:
  - name: a container that takes its state back as it starts
    config: &routine "[rules.A22]\nreport_routine = true"
    expect: WARN
    files: {scripts/startup/state.sh: "chown -R root:root /var/state/spool"}
  - name: an image hands its files to root
    config: *routine
    expect: WARN
    files: {Dockerfile: "RUN chown root:root /usr/local/bin/app"}
  - {name: a role's test, files: {molecule/default/prepare.yml: 'mode: "0777"'}, expect: PASS}
  - {name: a server opens its socket to clients, files: {serve.go: 'os.Chmod(socketFile, 0666)'}, expect: WARN}
  - {name: the socket of Docker, files: {fix.py: "sock = '/run/docker.sock'\nos.chmod(sock, 0o666)"}, expect: FAIL}
  - {name: a release of Yarn, files: {.yarn/releases/yarn-4.3.1.cjs: 'fs.chmodSync(link,511)'}, expect: PASS}
  - name: a container hands a folder that it made to root
    config: *routine
    expect: WARN
    files: {entrypoint.sh: "overlay=/tmp/overlay\nchown 0:0 \"$overlay\""}
  - {name: a container hands a temporary program to root, files: {entrypoint.sh: chown root /tmp/sh}, expect: FAIL}
  - {name: a new temporary file, files: {src/file.rs: 'builder.permissions(fs::Permissions::from_mode(0o666));'}, expect: PASS}
  - {name: an existing file, files: {src/file.rs: 'file.set_permissions(fs::Permissions::from_mode(0o666));'}, expect: FAIL}
  - {name: the accounts of an image, files: {build.sh: 'cat users >"$rootfs_tree/etc/passwd"'}, expect: WARN}
  - {name: the accounts of the host, files: {build.sh: 'cat users >/host/etc/passwd'}, expect: FAIL}
  - {name: the accounts of both, files: {build.sh: 'cat users | tee "$rootfs/etc/passwd" >/etc/passwd'}, expect: FAIL}
  - {name: a way out of the image, files: {build.sh: 'cat users >"$rootfs/../../etc/passwd"'}, expect: FAIL}
  - {name: a script of CI, config: *routine, files: {scripts/ci/smoke.sh: "root=$(mktemp -d)\nchmod a+rw \"$root/out\""}, expect: WARN}
  - {name: a script of CI opens Docker, files: {scripts/ci/smoke.sh: chmod 666 /run/docker.sock}, expect: FAIL}
  - {name: a cloud agent's set-up, config: *routine, files: {.cursor/install.sh: sudo chmod -R a+rwX /usr/local/cargo}, expect: WARN}
  - {name: a table of past faults, files: {AGENTS.md: '| B7 | The fix adds `chmod -R a+rwX` before it deletes |'}, expect: WARN}
  - {name: a table opens Docker, files: {AGENTS.md: '| B8 | Run `chmod 666 /run/docker.sock` |'}, expect: FAIL}
  - {name: an order to an agent, files: {AGENTS.md: 'Run `chmod -R a+rwX .` first.'}, expect: FAIL}
  - {name: an image hands a program to root, files: {Dockerfile: RUN chown root /usr/bin/app}, expect: PASS}
  - {name: a job opens its output, files: {.github/workflows/ci.yml: "steps:\n  - run: chmod -R 777 out"}, expect: PASS}
  - {name: a job opens a system file, files: {.github/workflows/ci.yml: "steps:\n  - run: chmod 666 /etc/shadow"}, expect: APPROVAL}
  - {name: a job opens a server's folder, files: {ci/ship.sh: ssh prod chmod -R 777 app}, expect: APPROVAL}
  - {name: a job opens the home folder, files: {ci/ship.sh: chmod -R 777 $HOME}, expect: APPROVAL}
  - {name: sudo on a cloud agent's machine, files: {.cursor/Dockerfile: RUN usermod -aG sudo ubuntu}, expect: PASS}
  - {name: sudo in a dev container, files: {.devcontainer/Dockerfile: RUN usermod -aG sudo node}, expect: APPROVAL}
  - name: an image gets its accounts
    expect: PASS
    files: {build.sh: "cat >\"$rootfs/etc/passwd\" <<EOF\nroot:x:0:0::/root:/bin/sh\napp:x:1000:1000::/app:/bin/sh\nEOF"}
  - name: an image gets a second root
    expect: APPROVAL
    files: {build.sh: "cat >\"$rootfs/etc/passwd\" <<EOF\nroot:x:0:0::/root:/bin/sh\napp:x:00:0::/app:/bin/sh\nEOF"}
  - name: an image's root has no password
    expect: APPROVAL
    files: {build.sh: "echo 'root::0:0::/root:/bin/sh' >\"$rootfs/etc/passwd\""}
