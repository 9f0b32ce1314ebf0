// `Engine` and its options.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";

import { Engine, Session, ToolCall } from "tenterhook";
import type { AgentEvent, EngineOptions, HookCallback, HookCallbackMatcher, HookEvent, HookFile } from "tenterhook";
import type { Hooks, InputOf, McpClient, Model, Progress, RunOptions, Verdict, Warning } from "tenterhook";

import { environment, LS, project, refusing, settings, write } from "./project.mjs";

const load: (options?: EngineOptions) => Promise<Engine> = Engine.load;
const create: (options: EngineOptions) => Promise<Engine> = Engine.create;

async function run(options: EngineOptions, event: AgentEvent = LS, how?: RunOptions): Promise<Verdict> {
  return (await create({ environment, ...options })).run(event, how);
}

test("CommonJS gets the same classes", () => {
  const required = createRequire(import.meta.url)("tenterhook") as Record<string, unknown>;
  assert.deepEqual([required.Engine, required.Session, required.ToolCall], [Engine, Session, ToolCall]);
});

test("sources", async () => {
  const file: HookFile = { hooks: { PreToolUse: [{ hooks: [{ type: "rule", commands: ["ls"], decision: "deny" }] }] } };
  assert.equal((await run({ configs: [write("own/.tenterhook/hooks.json", file)] })).decision, "block");

  write(".claude/settings.json", refusing("discovered"));
  write("plugin/.claude-plugin/plugin.json", { name: "guard" });
  write("plugin/hooks/hooks.json", refusing("plugin"));
  const configs: readonly string[] = [write("named.json", refusing("named"))];
  const plugins: readonly string[] = ["plugin"];
  const engine = await load({ environment, configs, settings: refusing("$NAME"), plugins });
  const loaded: [string, readonly Warning[]] = [engine.project, engine.warnings];
  assert.deepEqual(loaded, [project, []]);
  assert.deepEqual((await engine.run(LS)).for_model, ["discovered", "named", "value", "plugin"]);
  assert.equal((await engine.run({ hook_event_name: "Future", anything: 1 })).event, "Future");

  const openhands: Record<string, unknown> = refusing("no");
  const event: HookEvent = { event_type: "PreToolUse", tool_name: "terminal", tool_input: { command: "ls" } };
  assert.equal((await run({ openhands }, event)).decision, "block");
});

test("failures block on request", async () => {
  const request: AgentEvent = { hook_event_name: "PermissionRequest", tool_name: "Bash" };
  for (const on of [false, true]) {
    const decision = on ? "block" : "proceed";
    assert.equal((await run({ settings: settings("exit 1"), strict: on })).decision, decision);
    const options = { settings: settings("exit 1", "PermissionRequest"), desktopDefaults: on };
    assert.equal((await run(options, request)).decision, decision);
  }
});

test("a time limit and a signal end a run", async () => {
  assert.equal((await run({ settings: settings("sleep 60"), timeLimit: 0.2 })).hooks[0]?.failure, "timeout");
  await assert.rejects(run({ settings: settings("sleep 60") }, LS, { signal: AbortSignal.abort() }), { name: "AbortError" });
});

export const onAnyEvent: HookCallback = (input) => ({ systemMessage: input.hook_event_name });
export const groupOnAnyEvent: HookCallbackMatcher = { hooks: [onAnyEvent] };

test("callbacks and progress", async () => {
  const echo: HookCallback<"PreToolUse"> = (input: InputOf<"PreToolUse">, id: string | undefined, { signal }) => ({
    decision: "block",
    reason: [input.tool_name, id, signal.aborted].join(" "),
  });
  const silent = () => Promise.resolve({});
  const group: HookCallbackMatcher<"PreToolUse"> = { matcher: "Bash", hooks: [echo, silent], timeout: 60, onFailure: "block" };
  const hooks: Hooks = { PreToolUse: [group], Stop: [{ hooks: [silent] }], Setup: undefined };
  const heard: Progress[] = [];
  const verdict = await run({ hooks, onProgress: (progress: Progress) => heard.push(progress) });
  assert.deepEqual([verdict.for_model, heard.length], [["Bash toolu_1 false"], 4]);
});

test("a model and an MCP client", async () => {
  const model: Model = (request, { signal }) => ({
    text: JSON.stringify({ ok: signal.aborted, reason: request.model }),
  });
  const mcpClient: McpClient = ({ server, tool, input }, { signal }) => {
    const reason = [server, tool, input.name, signal.aborted].join(" ");
    return { content: [{ type: "text", text: JSON.stringify({ decision: "block", reason }) }] };
  };
  const asyncModel: Model = async (...given) => model(...given);
  const asyncClient: McpClient = async (...given) => mcpClient(...given);
  const prompt = { type: "prompt", prompt: "Is it safe?", model: "small" } as const;
  const tool = { type: "mcp_tool", server: "guard", tool: "check", input: { name: "${tool_name}" } } as const;
  for (const services of [{ model, mcpClient }, { model: asyncModel, mcpClient: asyncClient }]) {
    const verdict = await run({ settings: { hooks: { PreToolUse: [{ hooks: [prompt, tool] }] } }, ...services });
    assert.deepEqual(verdict.for_model, ["small", "guard check Bash false"]);
  }
});
