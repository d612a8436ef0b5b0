# The adapter matrix. An operator is a row here, a guide in templates/guides/, and a tool in the host's inventory.
# features: what an operator that lacks each does instead.
features:
  recipes: Follow the steps above yourself, in order.
  delegation: Do the verification yourself, after the analysis, and say in the report that it was not independent.
  mcp: Use the commands above in your shell.
  guard: Nothing stops your tools on the host, so keep to the boundaries yourself. Only committed files count.

# start: how a person starts it. $prompt is the hand-off, as one word for the shell.
# files: a folder of templates that are written beside the hand-off.
operators:
  goose: {has: [recipes, delegation, mcp], files: goose, start: goose run --recipe $folder/recipe.yaml --interactive}
  claude: {has: [delegation, mcp, guard], aliases: [claude-code], start: claude $prompt}
  codex: {has: [delegation, mcp, guard], start: codex $prompt}
  opencode: {has: [delegation, mcp], start: opencode --prompt $prompt}
  hermes: {has: [delegation, mcp], start: hermes chat -q $prompt}
  antigravity: {has: [delegation, mcp], aliases: [agy], start: agy --prompt-interactive $prompt}
  pi: {has: [], start: pi $prompt}

# The hand-off lists the steps whose command the role may call.
steps:
  - {command: resolve, then: $target, says: "shows the plan. Stop if its digest is not the one above."}
  - {command: preflight, then: $target, says: "says what stands in the way, such as a missing image or approval."}
  - {command: run, then: $target --json, says: "runs it, and prints the `session`. If it is refused, tell the user and stop."}
  - {command: report, then: SESSION --json, says: "gives the findings and every event. If you did not run it, use `$experiment` as SESSION."}
  - {command: verify, then: SESSION, says: rechecks each claim from the raw logs.}
  - command: analysis add
    then: SESSION FILE --model YOUR_MODEL
    says: "stores your analysis; `-` as FILE reads standard input. Cite events as `[event 12]` or `[events 3, 7-9]`."
  - {command: observability report, then: SESSION, says: "gives the run's correlation ids, for your answer."}
