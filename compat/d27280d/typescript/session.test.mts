// `Session` and `ToolCall`.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Engine, type Session, ToolCall } from "tenterhook";
import type { AgentEvent, HookCallback, RunOptions, ToolCallOptions, Verdict, Warning } from "tenterhook";

import { environment, LS, project, refusing, settings, write } from "./project.mjs";

type Source = "startup" | "resume" | "clear" | "compact" | "fork";
type Reason = "clear" | "resume" | "logout" | "prompt_input_exit" | "other";

// Properties, since the parameters of methods are compared more loosely.
interface ReleasedSession {
  readonly id: string;
  set: (key: string, value: unknown) => void;
  logTo: (host: string, folder?: string) => Promise<void>;
  run: <Name extends string>(event: AgentEvent<Name>, options?: RunOptions) => Promise<Verdict>;
  start: (source?: Source, options?: RunOptions) => Promise<Verdict>;
  userPromptSubmit: (prompt: string, options?: RunOptions) => Promise<Verdict>;
  preToolUse: (call: ToolCall, options?: RunOptions) => Promise<Verdict>;
  permissionRequest: (call: ToolCall, options?: RunOptions) => Promise<Verdict>;
  postToolUse: (call: ToolCall, response: unknown, options?: RunOptions) => Promise<Verdict>;
  postToolUseFailure: (call: ToolCall, error: string, options?: RunOptions) => Promise<Verdict>;
  stop: (lastMessage?: string, options?: RunOptions) => Promise<Verdict>;
  subagentStart: (agentId: string, agentType: string, options?: RunOptions) => Promise<Verdict>;
  subagentStop: (agentId: string, agentType: string, lastMessage?: string, options?: RunOptions) => Promise<Verdict>;
  preCompact: (trigger: "manual" | "auto", options?: RunOptions) => Promise<Verdict>;
  end: (reason?: Reason, options?: RunOptions) => Promise<Verdict>;
  addSkill: (file: string) => Promise<Warning[]>;
  removeSkill: (file: string) => void;
  addSubagent: (agentId: string, file: string) => Promise<Warning[]>;
  envScript: () => string;
  rewake: (options?: RunOptions) => Promise<string | null>;
}

test("every moment", async () => {
  const rewrite: HookCallback<"PreToolUse"> = (input) => {
    const updatedInput = { seen: [input.session_id, input.permission_mode, input.agent_type] };
    return { hookSpecificOutput: { hookEventName: "PreToolUse", updatedInput } };
  };
  const exporting = settings('echo "export NAME=value" >> "$CLAUDE_ENV_FILE"', "SessionStart");
  const engine = await Engine.create({ environment, settings: exporting, hooks: { PreToolUse: [{ hooks: [rewrite] }] } });
  const session: ReleasedSession = engine.session("talk") satisfies Session;
  session.set("permission_mode", "plan");
  await session.logTo("my-agent", join(project, "log"));
  const options: ToolCallOptions = { id: "toolu_1", fields: { agent_type: "Explore" } };
  const call = new ToolCall("Tool", {}, options);
  const how: RunOptions = { signal: new AbortController().signal };

  assert.equal((await session.start("resume", how)).event, "SessionStart");
  assert.match(session.envScript(), /NAME=value/);
  assert.equal((await session.userPromptSubmit("go", how)).event, "UserPromptSubmit");
  assert.equal((await session.preToolUse(call, how)).event, "PreToolUse");
  const told: [string, string, string, unknown] = [session.id, call.id, call.name, call.input];
  assert.deepEqual(told, ["talk", "toolu_1", "Tool", { seen: ["talk", "plan", "Explore"] }]);
  assert.equal((await session.permissionRequest(call, how)).event, "PermissionRequest");
  assert.equal((await session.postToolUse(call, "done", how)).event, "PostToolUse");
  assert.equal((await session.postToolUseFailure(call, "broken", how)).event, "PostToolUseFailure");
  assert.equal((await session.subagentStart("agent_1", "Explore", how)).event, "SubagentStart");
  assert.equal((await session.subagentStop("agent_1", "Explore", "done", how)).event, "SubagentStop");
  assert.equal((await session.preCompact("auto", how)).event, "PreCompact");
  assert.equal((await session.run({ hook_event_name: "Notification" }, how)).event, "Notification");
  assert.equal((await session.stop("done", how)).event, "Stop");
  assert.equal((await session.end("clear", how)).event, "SessionEnd");
  assert.equal(await session.rewake(how), null);
  assert.ok(readdirSync(join(project, "log")).some((name) => name.endsWith(".jsonl")));
});

test("skills and subagents", async () => {
  const session = (await Engine.create({ environment })).session();
  const file = write("guard.md", `---\nname: guard\nhooks: ${JSON.stringify(refusing("no").hooks)}\n---\n`);
  assert.deepEqual(await session.addSkill(file), []);
  assert.equal((await session.preToolUse(new ToolCall("Bash", { command: "ls" }))).decision, "block");
  session.removeSkill(file);
  assert.deepEqual(await session.addSubagent("agent_1", file), []);
  assert.equal((await session.run(LS)).decision, "proceed");
  assert.equal((await session.run({ ...LS, agent_id: "agent_1" })).decision, "block");
});
