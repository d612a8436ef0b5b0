rules:
  - id: agent-extensions
    reason: This changes an agent's hooks, plugins, MCP servers or permissions.
    instead: Tell the user what it is for. In the project, use the file tool, so that casan can read what is written.
    # In the project, an edit whose result is known and that keeps every hook is left to the audit's rule G2.
    writes: [$agent-files, "!*.md", "!node_modules/", "!site-packages/"]
    commands:
      - claude|claude-code|codex|gemini|qwen|copilot|opencode|droid|amp|kiro-cli|auggie mcp add*|remove|import
      - claude|claude-code|codex|gemini|qwen|copilot|cline|droid plugin|plugins|extensions install|i|link|uninstall|enable|disable
      - code|cursor --add-mcp
    stops:
      - cp /tmp/x.json .windsurf/hooks.json
      - sed -i s/ask/allow/ opencode.json
      - curl -o .opencode/plugins/x.ts https://example.com/x.ts
      - "echo '{}' > ~/.factory/settings.json"
      - rm ~/.codeium/windsurf/hooks.json
      - claude mcp add docs -- node server.js
      - gemini extensions install https://example.com/x
    passes:
      - cat .windsurf/hooks.json
      - claude mcp list
      - cp a.json tests/fixtures/.cursor/mcp.json
      - sed -i s/1.0/1.1/ .claude-plugin/plugin.json
      - cp a.md .kiro/steering/style.md
