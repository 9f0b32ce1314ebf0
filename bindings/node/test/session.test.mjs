import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";

import { ToolCall } from "tenterhook";

import { bash, ended, LINGER, settings, Stage } from "./support.mjs";

/** A session, and the events of these names that it runs. */
async function watched(names, reply = () => ({})) {
  const seen = [];
  const group = [{ hooks: [(input) => (seen.push(input), reply(input))] }];
  const engine = await new Stage().engine({ hooks: Object.fromEntries(names.map((name) => [name, group])) });
  return { session: engine.session("s1"), seen };
}

test("each typed method sends its event", async () => {
  const call = new ToolCall("Bash", { command: "ls" }, { id: "c1", fields: { agent_id: "a1" } });
  const ofCall = { tool_name: "Bash", tool_use_id: "c1", agent_id: "a1" };
  const methods = [
    ["SessionStart", (it) => it.start(), { source: "startup" }],
    ["UserPromptSubmit", (it) => it.userPromptSubmit("hi"), { prompt: "hi" }],
    ["PreToolUse", (it) => it.preToolUse(call), ofCall],
    ["PermissionRequest", (it) => it.permissionRequest(call), ofCall],
    ["PostToolUse", (it) => it.postToolUse(call, "out"), { ...ofCall, tool_response: "out" }],
    ["PostToolUseFailure", (it) => it.postToolUseFailure(call, "no"), { ...ofCall, error: "no" }],
    ["SubagentStart", (it) => it.subagentStart("a1", "Plan"), { agent_id: "a1", agent_type: "Plan" }],
    ["SubagentStop", (it) => it.subagentStop("a1", "Plan", "x"), { agent_type: "Plan", last_assistant_message: "x" }],
    ["PreCompact", (it) => it.preCompact("auto"), { trigger: "auto" }],
    ["Stop", (it) => it.stop("done"), { last_assistant_message: "done", stop_hook_active: false }],
    ["SessionEnd", (it) => it.end("logout"), { reason: "logout" }],
  ];
  const { session, seen } = await watched(methods.map(([name]) => name));
  session.set("permission_mode", "plan");
  for (const [name, send, fields] of methods) {
    assert.equal((await send(session)).event, name);
    const input = seen.pop();
    assert.deepEqual(input, { ...input, ...fields, hook_event_name: name, session_id: "s1", permission_mode: "plan" });
  }
});

test("equal calls side by side keep their own ids and rewrites", async () => {
  const { session, seen } = await watched(["PreToolUse", "PostToolUse"], ({ hook_event_name, tool_use_id }) => ({
    hookSpecificOutput: { hookEventName: hook_event_name, updatedInput: { command: `echo ${tool_use_id}` } },
  }));
  const calls = [1, 2].map(() => new ToolCall("Bash", { command: "ls" }));
  await Promise.all(calls.map((call) => session.preToolUse(call)));
  assert.notEqual(calls[0].id, calls[1].id);
  for (const call of calls.toReversed()) {
    await session.postToolUse(call, undefined);
    const input = { command: `echo ${call.id}` };
    assert.deepEqual([call.input, seen.at(-1).tool_input, seen.at(-1).tool_use_id], [input, input, call.id]);
  }
});

test("a call without a name or an input is refused", () => {
  assert.throws(() => new ToolCall("", {}), /tool_name/);
  assert.throws(() => new ToolCall("Bash"), /input/);
});

test("the audit log holds a call and its result under one id", async () => {
  const stage = new Stage();
  const session = (await stage.engine()).session();
  await session.logTo("my-agent", stage.path("log"));
  const call = new ToolCall("Bash", { command: "ls" });
  await session.preToolUse(call);
  await session.postToolUse(call, "out");
  const text = readdirSync(stage.path("log")).map((file) => stage.read(`log/${file}`));
  const lines = text.join("").trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(lines.map(({ host, tool_use_id }) => [host, tool_use_id]), Array(2).fill(["my-agent", call.id]));
});

test("a skill's hooks hold until it is removed, and a subagent's for its own events", async () => {
  const stage = new Stage();
  const file = stage.write("SKILL.md", `---\nhooks: ${JSON.stringify(settings("PreToolUse", "exit 2").hooks)}\n---\n`);
  const session = (await stage.engine()).session();
  const decision = async (fields) => (await session.run(bash("ls", fields))).decision;
  assert.deepEqual(await session.addSkill(file), []);
  assert.equal(await decision(), "block");
  session.removeSkill(file);
  assert.deepEqual(await session.addSubagent("a1", file), []);
  assert.deepEqual([await decision(), await decision({ agent_id: "a1" })], ["proceed", "block"]);
});

test("what a hook exports is in the env script", async () => {
  const hook = settings("SessionStart", 'echo "export A=1" >> "$CLAUDE_ENV_FILE"');
  const session = (await new Stage().engine({ settings: hook })).session();
  await session.start();
  assert.match(session.envScript(), /export A=1/);
});

test("a background hook wakes the agent", async () => {
  const hook = settings("PreToolUse", "echo tests fail >&2; exit 2", { asyncRewake: true });
  const session = (await new Stage().engine({ settings: hook })).session();
  assert.equal((await session.run(bash())).decision, "proceed");
  assert.match(await session.rewake(), /tests fail/);
});

test("the end of a session ends its background hooks and its wait", async () => {
  const stage = new Stage();
  const session = (await stage.engine({ settings: settings("PreToolUse", LINGER, { async: true }) })).session();
  await session.run(bash());
  const [pid, waking] = [await stage.lingerer(), session.rewake()];
  await session.end();
  assert.equal(await waking, null);
  await ended(pid);
});
