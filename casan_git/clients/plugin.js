// Written by `casan init`: it passes the agent's work to .casan/casan-hook.py. `casan uninstall` removes it.
import { spawn } from "node:child_process";

const HOOKS = {};
const UNCHECKED = "casan could not check this. Tell the user to run `casan doctor` in a terminal.";
const WITHHELD = `The tool has run, but its output is withheld. ${UNCHECKED}`;

// Never rejects. Gives any of: refusal, warning (for the agent), notice (for the user), result, hasFailed.
function callCasan(event, message) {
  return new Promise((resolve) => {
    const hook = HOOKS[event];
    const input = JSON.stringify(message);
    const child = spawn("sh", ["-c", hook.command], { cwd: message.cwd });
    const timer = setTimeout(() => {
      child.kill();
      resolve({ hasFailed: true });
    }, hook.seconds * 1000);
    const finish = (answer) => {
      clearTimeout(timer);
      resolve(answer);
    };
    let stdout = "";
    let stderr = "";
    child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
    child.on("error", () => finish({ hasFailed: true }));
    child.on("close", (code) => finish(readAnswer(code, stdout, stderr)));
    // If casan ends without reading, its exit code tells.
    child.stdin.on("error", () => {});
    child.stdin.end(input);
  }).catch(() => ({ hasFailed: true }));
}

function readAnswer(code, stdout, stderr) {
  if (code === 2) return { refusal: stderr.trim() || UNCHECKED };
  if (code !== 0) return { hasFailed: true };
  try {
    const reply = JSON.parse(stdout.trim() || "{}");
    return {
      refusal: reply.decision === "block" ? reply.reason : undefined,
      warning: reply.hookSpecificOutput?.additionalContext,
      notice: reply.systemMessage,
      result: reply.hookSpecificOutput?.updatedToolOutput,
    };
  } catch {
    return { hasFailed: true };
  }
}
