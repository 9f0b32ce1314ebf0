// What a framework's loop needs: its own tools, results of any kind, saving, reloading and approvals.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ToolCall } from "tenterhook";

import { bash, PACKAGE, settings, Stage } from "./support.mjs";

const specific = (hookEventName, fields) => ({ hookSpecificOutput: { hookEventName, ...fields } });

test("hooks see a mapped tool in Claude Code's terms, and a rewrite comes back in its own", async () => {
  const stage = new Stage();
  const rewrite = ({ tool_input }) =>
    specific("PreToolUse", { updatedInput: { ...tool_input, content: tool_input.file_path } });
  const hooks = { PreToolUse: [{ matcher: "Write", hooks: [rewrite] }] };
  const session = (await stage.engine({ tools: { save: ["Write", { where: "file_path" }] }, hooks })).session();
  const call = new ToolCall("save", { where: "a.txt", content: "" });
  await session.preToolUse(call);
  assert.deepEqual(call.input, { where: "a.txt", content: stage.path("a.txt") });
  assert.deepEqual(
    session.setTools({ weather: null }).map(({ code }) => code),
    ["no-such-tool"],
  );
  assert.throws(() => session.setTools({ run: "bash" }), { name: "TypeError", message: /did you mean `Bash`/ });
  await assert.rejects(stage.engine({ tools: { run: undefined } }), { name: "TypeError", message: /`run`/ });
});

test("a result that JSON cannot hold is converted", async () => {
  const seen = [];
  const hooks = { PostToolUse: [{ hooks: [({ tool_response }) => (seen.push(tool_response), {})] }] };
  const engine = await new Stage().engine({ hooks });
  const circular = { name: "loop" };
  circular.self = circular;
  const deep = JSON.parse("[".repeat(200) + "]".repeat(200));
  for (const [result, wanted] of [
    [
      { small: 1n, large: 2n ** 64n },
      { small: 1, large: "18446744073709551616" },
    ],
    [
      [NaN, Infinity, undefined],
      [null, null, null],
    ],
    [
      [new Date(0), new Date(NaN), new URL("https://example.com")],
      ["1970-01-01T00:00:00.000Z", null, "https://example.com/"],
    ],
    [
      [Buffer.from("text"), Uint8Array.of(255), Uint8Array.of(97).buffer, Int16Array.of(-1)],
      ["text", "/w==", "a", [-1]],
    ],
    [new Map([[1, new Set([2n])]]), { 1: [2] }],
    [new RangeError("far"), "RangeError: far"],
    [circular, { name: "loop", self: "[circular]" }],
    [
      {
        get broken() {
          throw new Error();
        },
      },
      "{ broken: [Getter] }",
    ],
    [Symbol("odd"), null],
  ]) {
    await engine.session().postToolUse(new ToolCall("Tool", {}), result);
    await engine.run(bash("ls", { hook_event_name: "PostToolUse", tool_response: [result] }));
    assert.deepEqual(seen.splice(0), [wanted, [wanted]]);
  }
  assert.equal((await engine.session().postToolUse(new ToolCall("Tool", {}), deep)).hooks[0].outcome, "passed");
});

test("a session that waits for the person is resumed in another process", async () => {
  const stage = new Stage();
  const ask = JSON.stringify(specific("PreToolUse", { permissionDecision: "ask" }));
  stage.write(".claude/settings.json", settings("PreToolUse", `echo ran >>runs; echo '${ask}'`));
  const engine = await stage.engine();
  const session = engine.session("s1");
  await session.preToolUse(new ToolCall("Bash", { command: "ls" }, { id: "c1" }));
  const script = `const { Engine, ToolCall } = require(${JSON.stringify(PACKAGE)});
    Engine.load().then(async (engine) => {
      const session = engine.resume(process.argv[2]);
      const call = new ToolCall("Bash", { command: "ls" }, { id: "c1" });
      console.log(session.id, (await session.preToolUse(call)).decision, (await session.permissionDenied(call, "No.")).event);
    });`;
  const { stdout } = await stage.node(stage.write("resume.cjs", script), session.save());
  assert.deepEqual([stdout, stage.read("runs")], ["s1 ask PermissionDenied\n", "ran\n"]);
  assert.throws(() => engine.resume("{}"), { name: "TypeError", message: /no saved session/ });
});

test("background hooks are waited for, with a limit", async () => {
  const stage = new Stage();
  const hook = settings("Stop", "until [ -e go ]; do sleep 0.02; done; echo A bug. >&2; exit 2", { asyncRewake: true });
  const session = (await stage.engine({ settings: hook })).session();
  await session.stop();
  assert.equal(await session.waitForBackground(0.05), false);
  stage.write("go", "");
  assert.equal(await session.waitForBackground(60), true);
  session.waitAtStop(60);
  assert.match((await session.stop()).reason, /A bug\./);
  assert.throws(() => session.waitAtStop(NaN), TypeError);
});

test("with reload, the engine follows its files", async () => {
  const stage = new Stage();
  const engine = await stage.engine({ reload: true });
  stage.write(".claude/settings.json", settings("PreToolUse", "exit 2"));
  assert.equal((await engine.run(bash())).decision, "block");
  stage.write(".claude/settings.json", "{");
  assert.deepEqual([(await engine.run(bash())).decision, engine.warnings[0].code], ["block", "not-reloaded"]);
});

test("with approvedOnly, a project's hooks wait until they are approved or ignored", async () => {
  const stage = new Stage();
  stage.write(".claude/settings.json", settings("Stop", "echo ran >>runs"));
  stage.write(".claude/settings.local.json", settings("Stop", "echo local >>runs"));
  const engine = await stage.engine({ approvedOnly: true });
  await engine.session().stop();
  const [shared, local] = await engine.unapproved();
  assert.deepEqual([shared.path, stage.read("runs")], [stage.path(".claude/settings.json"), ""]);
  assert.match(shared.hooks[0], /echo ran/);
  await engine.approve(shared);
  await engine.ignore(local);
  await engine.session().stop();
  assert.deepEqual([await engine.unapproved(), engine.warnings, stage.read("runs")], [[], [], "ran\n"]);
});
