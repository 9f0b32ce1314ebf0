// An agent's loop in small, with a list in place of the model. Run it with `node agent.mjs`.

import { exec } from "node:child_process";
import { promisify } from "node:util";

import { Engine, ToolCall } from "tenterhook";

/** @param {unknown} input */
const commandOf = (input) => /** @type {{ command: string }} */ (input).command;

/** @type {import("tenterhook").HookCallback<"PreToolUse">} */
async function readOnly(input) {
  return commandOf(input.tool_input).includes(">") ? { decision: "block", reason: "This agent only reads." } : {};
}

// `Engine.load` would add the user's and the project's own hooks.
const keepKeys = "if grep -q API_KEY; then echo 'Keys stay secret.' >&2; exit 2; fi";
const engine = await Engine.create({
  settings: { hooks: { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: keepKeys }] }] } },
  hooks: { PreToolUse: [{ matcher: "Bash", hooks: [readOnly], onFailure: "block" }] },
});

const session = engine.session();
await session.start();
for (const command of ["echo hello", "echo $API_KEY", "echo done > notes.txt"]) {
  const call = new ToolCall("Bash", { command });
  const verdict = await session.preToolUse(call, { signal: AbortSignal.timeout(60_000) });
  for (const text of verdict.for_user) console.error(text);
  if (verdict.decision !== "proceed" && verdict.decision !== "allow") {
    console.log(`${command}: blocked, because ${verdict.reason}`);
    continue;
  }
  // A hook may have rewritten the input.
  const output = await promisify(exec)(commandOf(call.input));
  await session.postToolUse(call, output);
  console.log(`${command}: ran, and printed ${output.stdout.trim()}`);
}
await session.end();
