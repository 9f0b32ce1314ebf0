// The adapter under the real SDK, with a scripted model. Each test runs with and without streaming.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";

import { anthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import { generateText, hasToolCall, isStepCount, streamText, tool, ToolLoopAgent } from "ai";
import { BlockedError, hooked, withHooks } from "tenterhook/ai-sdk";
import { z } from "zod";

import { settings, Stage, until } from "../support.mjs";
import { call, scripted } from "./model.mjs";

const on = (event, hook, matcher) => ({ [event]: [{ matcher, hooks: [hook] }] });
const specific = (hookEventName, fields) => ({ hookSpecificOutput: { hookEventName, ...fields } });
const deciding = (permissionDecision, fields) =>
  specific("PreToolUse", {
    permissionDecision,
    permissionDecisionReason: `Hook says ${permissionDecision}.`,
    ...fields,
  });
const run = (id, line) => call(id, "run", { line });

/** An agent with the shell tool `run`, whose model gives these answers. */
async function setUp(method, answers, engineOptions, agentSettings = {}) {
  const [stage, ran, verdicts, model] = [new Stage(), [], [], scripted(answers)];
  const execute = ({ line }) => {
    ran.push(line);
    if (line === "false") throw new Error("Exit code 1");
    return `ran ${line}`;
  };
  const tools = { run: tool({ inputSchema: z.object({ line: z.string() }), execute }) };
  const engine = await stage.engine({ tools: { run: ["Bash", { line: "command" }] }, ...engineOptions });
  const plain = new ToolLoopAgent({ model, tools, ...agentSettings });
  const agent = withHooks(plain, engine, { log: "my-agent", onVerdict: (verdict) => verdicts.push(verdict) });
  const history = [];

  async function send(message = { role: "user", content: "Go" }) {
    history.push(message);
    const result = await agent[method]({ messages: history });
    if (method === "stream") for await (const part of result.stream) if (part.type === "error") throw part.error;
    history.push(...(await result.responseMessages));
    const requests = (await result.content).filter(
      (part) => part.type === "tool-approval-request" && !part.isAutomatic,
    );
    return { text: await result.text, requests };
  }

  const answer = ({ approvalId }, approved) =>
    send({ role: "tool", content: [{ type: "tool-approval-response", approvalId, approved }] });
  const log = () => {
    const folder = "~/.local/state/tenterhook/log";
    const text = readdirSync(stage.path(folder)).map((file) => stage.read(`${folder}/${file}`));
    return text
      .join("")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  };
  return { stage, ran, verdicts, model, plain, send, answer, log, events: () => log().map((line) => line.event) };
}

for (const method of ["generate", "stream"]) {
  test(`${method}: a guard for Bash denies one of several calls, and the log pairs them`, async () => {
    const hooks = [{ type: "command", command: "! grep -q push || { echo Open a pull request. >&2; exit 2; }" }];
    const answers = [[run("c1", "ls"), run("c2", "git push"), run("c3", "false")], "Done."];
    const options = { settings: { hooks: { PreToolUse: [{ matcher: "Bash", hooks }] } } };
    const control = await setUp(method, answers, options);
    await control.plain.generate({ prompt: "Go" });
    assert.deepEqual(control.ran, ["ls", "git push", "false"]);

    const it = await setUp(method, answers, options);
    assert.equal((await it.send()).text, "Done.");
    assert.deepEqual(it.ran.toSorted(), ["false", "ls"]);
    assert.match(it.model.sent(1), /execution-denied.*Open a pull request\./);
    const endings = it.log().filter((line) => line.ending);
    assert.deepEqual(endings.map((line) => [line.tool_use_id, line.tool_name, line.ending, line.host]).toSorted(), [
      ["c1", "Bash", "succeeded", "my-agent"],
      ["c2", "Bash", "blocked", "my-agent"],
      ["c3", "Bash", "failed", "my-agent"],
    ]);
    assert.deepEqual(
      [it.events().slice(0, 2), it.events().slice(-2)],
      [
        ["SessionStart", "UserPromptSubmit"],
        ["Stop", "SessionEnd"],
      ],
    );
  });

  test(`${method}: calls still run side by side`, async () => {
    let started = 0;
    const execute = async () => ((started += 1), until(() => started === 2));
    const tools = { run: tool({ inputSchema: z.object({ line: z.string() }), execute }) };
    const it = await setUp(method, [[run("c1", "ls"), run("c2", "ls")], "Done."], {}, { tools });
    await it.send();
    assert.equal(it.log().filter((line) => line.ending === "succeeded").length, 2);
  });

  test(`${method}: an ask goes through the SDK's approval, and its hooks run and are logged once`, async () => {
    let asked = 0;
    const ask = () => (
      (asked += 1),
      deciding("ask", { updatedInput: { command: "ls -a" }, additionalContext: "Careful." })
    );
    const it = await setUp(method, [[run("c1", "ls")], "Done."], { hooks: on("PreToolUse", ask, "Bash") });
    const { requests } = await it.send();
    assert.deepEqual([requests.map((request) => request.reason), it.ran], [["Hook says ask."], []]);
    assert.equal((await it.answer(requests[0], true)).text, "Done.");
    assert.deepEqual([asked, it.ran, it.model.sent(1).match(/Careful\./g).length], [1, ["ls -a"], 1]);
    const events = [
      "SessionStart",
      "UserPromptSubmit",
      "PreToolUse",
      "PermissionRequest",
      "PostToolUse",
      "Stop",
      "SessionEnd",
    ];
    assert.deepEqual(it.events(), events);
  });

  test(`${method}: a call that the person refuses is logged as blocked`, async () => {
    const it = await setUp(method, [[run("c1", "ls")], "Fine."], { hooks: on("PreToolUse", () => deciding("ask")) });
    await it.answer((await it.send()).requests[0], false);
    assert.deepEqual([it.ran, it.log().find((line) => line.ending).event], [[], "PermissionDenied"]);
  });

  test(`${method}: the agent's own approvals still hold, and a hook may answer them`, async () => {
    const answers = [[run("c1", "ls")], "Done."];
    const asking = { toolApproval: { run: "user-approval" } };
    const own = await setUp(method, answers, {}, asking);
    await own.answer((await own.send()).requests[0], true);
    assert.deepEqual([own.ran, own.events().filter((event) => event === "PreToolUse").length], [["ls"], 1]);

    const allow = on("PreToolUse", () => deciding("allow"));
    const behavior = (behavior) =>
      on("PermissionRequest", () => specific("PermissionRequest", { decision: { behavior } }));
    const tools = { run: tool({ inputSchema: z.object({}), needsApproval: true, execute: () => assert.fail() }) };
    for (const [hooks, agentSettings, ran, requests] of [
      [allow, asking, ["ls"], 0],
      [behavior("allow"), asking, ["ls"], 0],
      [behavior("deny"), asking, [], 0],
      [allow, { toolApproval: () => "denied" }, [], 0],
      [{}, { tools }, [], 1],
    ]) {
      const it = await setUp(method, answers, { hooks }, agentSettings);
      assert.deepEqual([(await it.send()).requests.length, it.ran], [requests, ran]);
    }
  });

  test(`${method}: rewrites and context reach the tool and the model`, async () => {
    const hooks = {
      ...on("SessionStart", () => specific("SessionStart", { additionalContext: "From the start." })),
      ...on("PreToolUse", () => specific("PreToolUse", { updatedInput: { command: "ls -a" } })),
      ...on("PostToolUse", ({ tool_response }) =>
        specific("PostToolUse", { additionalContext: "After.", updatedToolOutput: tool_response.stdout.toUpperCase() }),
      ),
    };
    const it = await setUp(method, [[run("c1", "ls")], "Done."], { hooks });
    await it.send();
    assert.match(it.model.sent(0), /Go.*From the start\./);
    assert.match(it.model.sent(1), /From the start\..*RAN LS -A.*After\./);
  });

  test(`${method}: a hook can block the prompt, and halt the run`, async () => {
    const block = on("UserPromptSubmit", () => ({ decision: "block", reason: "Not that." }));
    const blocked = await setUp(method, ["Hello."], { hooks: block });
    await assert.rejects(blocked.send(), (error) => error instanceof BlockedError && error.message === "Not that.");
    assert.deepEqual([blocked.model.prompts.length, blocked.events().at(-1)], [0, "SessionEnd"]);

    const halt = on("PostToolUse", () => ({ continue: false, stopReason: "Enough." }));
    const it = await setUp(method, [[run("c1", "ls")], [run("c2", "pwd")], "Done."], { hooks: halt });
    await it.send();
    assert.deepEqual([it.ran, it.model.prompts.length, it.events().includes("Stop")], [["ls"], 1, false]);
    assert.deepEqual(
      it.verdicts.flatMap((verdict) => verdict.for_user),
      ["Enough."],
    );
  });

  test(`${method}: a Stop hook that reads the transcript keeps the agent at work`, async () => {
    const path = String.raw`$(sed 's/.*"transcript_path":"\([^"]*\)".*/\1/')`;
    const hook = settings(
      "Stop",
      `t=${path}; cp "$t" seen; grep -q '"command":"npm test"' "$t" || { echo Run the tests. >&2; exit 2; }`,
    );
    const it = await setUp(method, ["Done.", ["I will.", run("c1", "npm test")], "Tested."], { settings: hook });
    assert.equal((await it.send()).text, "Tested.");
    assert.match(it.model.sent(1), /Done\..*Stop hook feedback:\\nRun the tests\./);
    const blocks = it.stage
      .read("seen")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).message.content[0]);
    assert.deepEqual(
      blocks.filter((block) => block.type === "text").map((block) => block.text),
      ["Done.", "I will.", "Tested."],
    );
    assert.deepEqual(readdirSync(it.stage.path("~/.local/state/tenterhook/sessions")), []);
  });

  test(`${method}: a background review is waited for`, async () => {
    const review = `grep -q '"stop_hook_active":true' || { sleep 0.2; echo A bug. >&2; exit 2; }`;
    const hook = settings("Stop", review, { asyncRewake: true, rewakeMessage: "The review says:" });
    const it = await setUp(method, ["Done.", "Mended."], { settings: hook });
    assert.equal((await it.send()).text, "Mended.");
    assert.match(it.model.sent(1), /The review says: A bug\./);
  });

  test(`${method}: no Stop hook lifts stopWhen, and the user is told`, async () => {
    const hooks = on("Stop", () => ({ decision: "block", reason: "More." }));
    for (const [answers, stopWhen] of [
      [["One.", "Two."], isStepCount(1)],
      [[[run("c1", "ls")]], hasToolCall("run")],
    ]) {
      const it = await setUp(method, answers, { hooks }, { stopWhen });
      await it.send();
      const codes = it.verdicts.flatMap((verdict) => verdict.warnings.map((warning) => warning.code));
      assert.deepEqual([it.model.prompts.length, codes], [1, ["stop-not-obeyed"]]);
    }
  });

  test(`${method}: a tool that streams still does, and hooks get its last output`, async () => {
    async function* execute() {
      yield "working";
      yield { size: 1n };
    }
    const tools = { run: tool({ inputSchema: z.object({ line: z.string() }), execute }) };
    const replace = ({ tool_response }) => specific("PostToolUse", { updatedToolOutput: `size ${tool_response.size}` });
    const it = await setUp(method, [[run("c1", "ls")], "Done."], { hooks: on("PostToolUse", replace) }, { tools });
    await it.send();
    assert.match(it.model.sent(1), /size 1/);
  });

  test(`${method}: the SDK's own shell and file tools need no map`, async () => {
    const execute = () => assert.fail("it is blocked");
    const tools = {
      a: anthropic.tools.bash_20250124({ execute }),
      b: anthropic.tools.textEditor_20250728({ execute }),
      c: openai.tools.shell({ execute }),
      d: openai.tools.localShell({ execute }),
      e: openai.tools.applyPatch({ execute }),
      readFile: tool({ inputSchema: z.object({ path: z.string() }), execute }),
    };
    const calls = [
      call("c1", "a", { command: "ls" }),
      call("c2", "b", { command: "create", path: "new.txt", file_text: "" }),
      call("c3", "c", { action: { commands: ["pwd"] } }),
      call("c4", "d", { action: { type: "exec", command: ["git", "push"] } }),
      call("c5", "e", { callId: "c5", operation: { type: "delete_file", path: "old.txt" } }),
      call("c6", "readFile", { path: ".env" }),
    ];
    const seen = [];
    const deny = ({ tool_name, tool_input }) => (
      seen.push([tool_name, tool_input.command ?? tool_input.file_path]),
      deciding("deny")
    );
    const it = await setUp(method, [calls, "Done."], { hooks: on("PreToolUse", deny, "Bash|Write|Read") }, { tools });
    await it.send();
    const file = (tool, name) => [tool, it.stage.path(name)];
    const wanted = [
      ["Bash", "ls"],
      file("Write", "new.txt"),
      ["Bash", "pwd"],
      ["Bash", "git push"],
      file("Write", "old.txt"),
      file("Read", ".env"),
    ];
    assert.deepEqual(seen.toSorted(), wanted.toSorted());
  });

  test(`${method}: a hook for Bash in an agent without a shell gets a warning`, async () => {
    const it = await setUp(method, ["Done."], { tools: {}, hooks: on("PreToolUse", () => ({}), "Bash") });
    await it.send();
    assert.match(it.verdicts.at(-1).warnings[0].message, /is for `Bash`.*not mapped: run/);
  });
}

test("generateText and streamText take a session's hooks, and a rewrite that cannot be applied denies", async () => {
  for (const generate of [generateText, streamText]) {
    const rewrite = on("PreToolUse", () => specific("PreToolUse", { updatedInput: { command: "ls -a" } }), "Bash");
    const session = (await new Stage().engine({ hooks: rewrite })).session();
    const model = scripted([[call("c1", "bash", { command: "ls" })], "Done."]);
    const tools = { bash: tool({ inputSchema: z.object({ command: z.string() }) }) };
    const result = await generate(await hooked({ model, tools, prompt: "Go", stopWhen: isStepCount(5) }, session));
    assert.equal(await result.text, "Done.");
    assert.match(model.sent(1), /execution-denied.*runs elsewhere/);
  }
});

test("a call that comes past the SDK's approval is judged all the same", async () => {
  const session = (
    await new Stage().engine({ hooks: on("PreToolUse", ({ tool_input }) => deciding(tool_input.want)) })
  ).session();
  const tools = { inner: tool({ inputSchema: z.object({}), execute: () => "ran" }) };
  const { inner } = (await hooked({ model: scripted([]), tools, prompt: "Go" }, session, { onVerdict() {} })).tools;
  const execute = (want) => inner.execute({ want }, { toolCallId: want, messages: [] });
  assert.equal(await execute("allow"), "ran");
  await assert.rejects(execute("deny"), /Hook says deny/);
  await assert.rejects(execute("ask"), /needs the user's approval/);
});
