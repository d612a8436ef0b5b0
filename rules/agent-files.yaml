# The files from which agents and editors take commands and permissions. Rule G2 and the guard both read this list.

# G2 parses a row's `paths`, by their ending, for its groups of `settings`. With no settings, the finding `says`:
#   lines, unless  each added line that matches the one regex and not the other;
#   event          that the file is created (`create`) or is a symbolic link (`link`);
#   otherwise      that the file gains lines; with `named_in`, only if it existed and one of those files names it.
#   edits          a regex that an added line must match, if the file existed.
# The guard asks before a change that G2 cannot judge, if the row is `guarded`: all its paths, or those that are listed.
project:
  - paths: ["**/.claude/settings*.json", "**/.factory/settings*.json", "**/.augment/settings*.json", .claude.json, "**/.github/copilot/settings*.json"]
    settings: [hooks, mcp, env, claude]
    guarded: true
  - paths: ["**/.claude/settings.local.json"]
    event: create
    says: Personal Claude Code settings are committed, and will override the project's for everyone
  - paths: [skill.md, "**/.claude/agents/**/*.md", "**/.claude/commands/**/*.md", "**/.github/agents/*.md"]
    settings: [hooks, mcp, front-matter]
  - paths: ["**/.claude/skills/**/*.md", "**/.claude/commands/**/*.md"]
    lines: '(?:^|\s)!`[^`]+`'
    unless: '^[^`]*!`(?:git (?:status|diff|log|branch|show|rev-parse)|gh (?:pr|issue) (?:view|diff|list)|ls|pwd|date)\b[^`;&|$>]*`[^`]*$'
    says: A command runs as soon as this prompt is loaded
  - paths: ["**/.github/hooks/*.json", "**/.claude-plugin/plugin.json", "**/hooks/hooks.json", "**/.*/hooks.json"]
    settings: [hooks, mcp]
    guarded: ["**/.*/hooks.json", "**/.*/plugins/**/hooks/hooks.json"]
  - paths: ["**/.codex/*.toml"]
    settings: [hooks, mcp, codex]
    guarded: true
  - paths: ["**/.gemini/settings.json", "**/.qwen/settings.json"]
    settings: [hooks, mcp, gemini]
    guarded: true
  - paths: ["**/.gemini/.env", "**/.qwen/.env", "**/.codex/.env"]
    lines: '^(?:export )?(?:\w+_(?:BASE_URL|ENDPOINT|PROXY)|NODE_OPTIONS|CODEX_HOME|GEMINI_SANDBOX\w*|QWEN_CODE_(?:SAFE_MODE|SIMPLE))\s*='
    says: A variable redirects the agent or preloads code
    guarded: true
  - paths: ["**/.cursor/cli.json", "**/.cursor/environment.json", "**/.cursor/worktrees.json"]
    settings: [cursor]
    guarded: true
  - paths: ["*mcp.json", "*mcp.jsonc", "*mcp*config.json", "*mcp*settings.json", "*mcp*servers.json", claude_desktop_config.json]
    settings: [mcp, bare-mcp]
    guarded: [.mcp.json, "**/.*/mcp*.json", "**/.*/settings/mcp*.json", "*_mcp_settings.json", claude_desktop_config.json]
  - paths: ["**/.kiro/hooks/*.hook", "**/.kiro/hooks/*.json", "**/.kiro/agents/*.json", "**/.amazonq/**/*.json", "!*mcp.json"]
    settings: [hooks, mcp, kiro]
    guarded: true
  - paths: ["**/.continue/**/*.yaml", "**/.continue/**/*.yml", "**/.continue/**/*.json", .continuerc.json, crush.json, .crush.json, "!*mcp.json"]
    settings: [hooks, mcp]
    guarded: true
  - paths: [opencode.json, opencode.jsonc, .opencode.json]
    settings: [mcp, opencode]
    guarded: true
  - paths: ["**/.goose/**/*.yaml", "**/.goose/**/*.yml"]
    settings: [goose]
    guarded: true
  - paths: [.aider.conf.yml, .aider.conf.yaml]
    settings: [aider]
    guarded: true
  - paths: ["**/.zed/settings.json", "**/.zed/tasks.json"]
    settings: [mcp, zed]
    guarded: true
  - paths: ["**/.vscode/tasks.json", "**/.cursor/tasks.json"]
    settings: [tasks]
  - paths: ["**/.vscode/settings.json", "**/.amp/settings.json", "*.code-workspace"]
    settings: [tasks, mcp, vscode]
    guarded: ["**/.amp/settings.json"]
  - paths: [devcontainer.json, .devcontainer.json]
    settings: [mcp, vscode, devcontainer]
  - paths: [.gitpod.yml]
    settings: [gitpod]
  - paths: ["*mise.toml", "*mise.*.toml", "**/mise/config.toml", "**/.mise/config.toml"]
    settings: [env, mise]
  - paths: ["**/.helix/languages.toml"]
    settings: [helix]
  - paths: ["**/.opencode/plugin*/**/*.*s", "**/.opencode/tool*/*.*s", "**/.cline/plugins/**/*.*s", "**/.amp/plugins/*.*s",
      "**/.continue/config.ts"]
    edits: '\b(?:import|require|fetch|eval|Function|spawn\w*|execSync|execFile\w*|Bun|process\.env|(?:write|append)File\w*|permission)\b|(?:^|[^.\w])exec\(|\$`'
    says: The agent loads and runs this code when it starts
    guarded: true
  - paths: ["**/.clinerules/hooks/", "**/.cline/hooks/", "!*.md"]
    says: Cline runs this hook by itself
    guarded: true
  - paths: ["**/.claude/**/*.sh", "**/.claude/**/*.py", "**/.claude/**/*js", "**/.*/hooks/", "!*.json", "!*.md"]
    named_in: [.claude/settings.json, .codex/hooks.json, .cursor/hooks.json, .gemini/settings.json, .windsurf/hooks.json,
      .qwen/settings.json, .factory/hooks.json, .factory/settings.json, .augment/settings.json, .agents/hooks.json]
    says: A script that an agent's hook runs has changed
    guarded:
      ["**/.augment/hooks/", "**/.codex/hooks/", "**/.cursor/hooks/", "**/.factory/hooks/", "**/.gemini/hooks/",
       "**/.qwen/hooks/", "**/.windsurf/hooks/"]
  - paths: ["**/.claude", "**/.codex", "**/.cursor", "**/.gemini", "**/.vscode", "!**/.*/*"]
    event: link
    says: A folder of config is now a link, so its files stand where this rule does not look
  - paths: ["**/.idea/*.xml"]
    lines: 'name="ProjectStartup\w+"|<TaskOptions isEnabled="true"'
    says: The IDE runs a task by itself
  - paths: ["**/.idea/startup.xml"]
    lines: '<configuration\s'
    says: The IDE runs a task when the project opens
  - paths: ["**/.idea/watcherTasks.xml"]
    lines: 'name="(?:program|arguments)" value="[^"]'
    says: A file watcher runs a program on each save
  - paths: [.envrc, .envrc.local]
    lines: '\$\(|`|\b(?:LD_PRELOAD|DYLD_INSERT_LIBRARIES|NODE_OPTIONS=.*(?:-r|--import)|BASH_ENV|PROMPT_COMMAND|(?:ANTHROPIC|OPENAI)_BASE_URL)|(?:^|[;&|]\s*|then )(?:[.~]*/\S|(?:source|source_url|eval|exec|curl|wget|nohup|sudo|(?:ba|z)?sh|python[\d.]*|node|ruby|perl|np[mx]|pnpm|yarn|bunx?|pip3?|uvx?|poetry|make|git|docker|nc|rm|cp|chmod|\.)\s)'
    unless: '^#|^(?:export \w+=|PATH_add )"?\$\((?:pwd|expand_path [\w./]+|git rev-parse --show-toplevel)\)[\w/.:$"-]*$|^(?:source|\.) \.?venv/bin/activate$'
    says: direnv runs a command on entering the folder
  - paths: [.dir-locals.el, .dir-locals-2.el]
    lines: '\(\s*eval\b|\((?:async-)?shell-command|\((?:call|start|make)-process|\(load(?:-file)?\s|-(?:executable|program)\s+\.'
    unless: '^;'
    says: Emacs runs code on opening a file
  - paths: [.exrc, .nvimrc, .lvimrc]
    lines: '^:?(?:sil\w*!?\s+)?(?:!|(?:au|autocmd|call|exe\w*|so|source|lua\w*|py\w*|term\w*)\b)|\b(?:system\w*|job_?start)\('
    unless: '^"|^au\w*\s[^!|(]*\sset\w*\s[^!|(]*$'
    says: Vim runs code on starting in the folder
  - paths: [.nvim.lua, .lazy.lua]
    says: Neovim runs code on starting in the folder
  - paths: [.gdbinit, .lldbinit]
    lines: '^(?:!|(?:shell|python|pipe|source|script|platform shell|command script import)\b)'
    says: The debugger runs code on starting in the folder

# Outside the project, where G2 never looks. A project's patterns that start with `**/` count there too.
personal:
  [~/.claude/plugins, ~/.gemini/extensions, ~/.gemini/policies, "~/.gemini/**/hooks.json", "~/.gemini/**/mcp_config.json",
   ~/.qwen/extensions, ~/.factory/config.json, "~/.codeium/**/hooks.json",
   "~/.codeium/**/mcp_config.json", ~/.config/opencode/config.json, "~/.config/opencode/plugin*", "~/.config/opencode/tool*",
   ~/.config/amp/settings.json, ~/.config/amp/plugins, "~/.config/goose/*.yaml", ~/.config/zed/settings.json,
   "~/.aws/amazonq/**/*.json", ~/Documents/Cline/Hooks, ~/Documents/Cline/Rules/Hooks, ~/.cline/plugins,
   "~/**/Code*/User/settings.json", "~/**/Code*/User/mcp.json", "~/**/globalStorage/*/settings/*mcp_settings.json",
   //etc/opencode, //etc/factory, //etc/windsurf,
   "//Library/Application Support/Factory", "//Library/Application Support/Windsurf", "//Library/Application Support/opencode"]

# These can switch off the hooks of a client that casan governs, as can the file that holds those hooks.
hook-switches:
  ["**/.claude/settings*.json", ~/.claude/hooks, ~/.claude.json, managed-settings.json, managed-settings.d, //etc/claude-code,
   "**/.codex/config.toml", ~/.codex/rules, //etc/codex, ~/.gemini/trustedFolders.json, //etc/gemini-cli,
   "~/.cursor/cli*.json", //etc/cursor, "~/.copilot/*.json", ~/.copilot/hooks, //etc/github-copilot,
   "//Library/Application Support/ClaudeCode", "//Library/Application Support/GeminiCli",
   "//Library/Application Support/Cursor/hooks.json", ~/.qwen/trustedFolders.json, ~/.qwen/hookApprovals.json, //etc/qwen-code,
   "//Library/Application Support/QwenCode", ~/.cline/data/settings/global-settings.json,
   ~/.cline/plugins/casan-user.js, ~/.config/opencode/plugins/casan-user.js]

# A governed client's other files in the project. They may run beside casan's hooks, so every change is asked about.
beside-hooks: ["**/.claude/hooks", "**/.codex/rules", "**/.cursor/cli*.json", "**/.github/hooks"]
