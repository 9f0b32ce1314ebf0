import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { Engine } from "tenterhook";

import { bash, settings, Stage } from "./support.mjs";

const guarded = (hook, group = {}) => new Stage().engine({ hooks: { PreToolUse: [{ hooks: [hook], ...group }] } });

test("load finds the project's hooks, and create takes only those named", async () => {
  const stage = new Stage();
  stage.write(".claude/settings.json", settings("PreToolUse", "echo found >&2; exit 2"));
  stage.write("named.json", settings("PreToolUse", "echo named >&2; exit 2"));
  const loaded = await stage.engine();
  const created = await Engine.create({ environment: stage.environment, configs: ["named.json"] });
  assert.equal(loaded.project, stage.project);
  assert.equal((await loaded.run(bash())).reason, "found");
  assert.equal((await created.run(bash())).reason, "named");
});

test("a flawed or missing config warns, and blocks under strict", async () => {
  const stage = new Stage();
  stage.write("flawed.json", '{"hooks": ');
  for (const file of ["flawed.json", "missing.json"]) {
    const engine = await stage.engine({ configs: [file], strict: true });
    assert.ok(engine.warnings[0].message.includes(file));
    assert.equal((await engine.run(bash())).decision, "block");
  }
});

test("a wrong option is refused by name", async () => {
  const group = (fields) => ({ hooks: { PreToolUse: [{ hooks: [() => ({})], ...fields }] } });
  for (const [options, message] of [
    [{ stirct: true }, /stirct/],
    [{ configs: "one.json" }, /configs/],
    [{ timeLimit: -1 }, /timeLimit.*positive/],
    [{ timeLimit: NaN }, /timeLimit/],
    [group({ onFailure: "deny" }), /hooks\.PreToolUse\[0\]\.onFailure/],
    [group({ onfailure: "block" }), /onfailure/],
    [group({ matcher: /Bash/ }), /matcher/],
    [group({ hooks: [undefined] }), /hooks\[0\]/],
    [{ hooks: new Map(Object.entries(group({}).hooks)) }, /hooks/],
  ]) {
    await assert.rejects(new Stage().engine(options), { name: "TypeError", message });
  }
});

test("callbacks for a misspelt event warn", async () => {
  const engine = await new Stage().engine({ hooks: { PreTooluse: [{ hooks: [() => ({})] }] } });
  assert.match(engine.warnings[0].message, /PreTooluse/);
});

test("what is no event is refused with the cause", async () => {
  const engine = await new Stage().engine();
  const deep = JSON.parse("[".repeat(200) + "]".repeat(200));
  for (const [event, message] of [
    [undefined, /not a JSON object/],
    [{}, /no name/],
    [{ hook_event_name: "PreToolUse" }, /tool_name/],
    [bash("ls", { deep }), /127 levels/],
    [bash("ls", { big: 1n }), /BigInt/],
  ]) {
    await assert.rejects(engine.run(event), { name: "TypeError", message });
  }
});

test("a callback gets the SDK's arguments, and only the calls that its matcher picks", async () => {
  const calls = [];
  const stage = new Stage();
  const hook = async (...args) => (calls.push(args), {});
  const engine = await stage.engine({ hooks: { PreToolUse: [{ matcher: "Bash", hooks: [hook] }] } });
  await engine.run(bash("ls", { tool_use_id: "toolu_1" }));
  await engine.run(bash("ls", { tool_name: "Read" }));
  const { hooks } = await engine.run(bash());
  const common = { session_id: "", transcript_path: "", cwd: stage.project };
  assert.deepEqual(calls[0][0], bash("ls", { tool_use_id: "toolu_1", ...common }));
  assert.deepEqual(calls.map(([, id, { signal }]) => [id, signal.aborted]), [["toolu_1", false], [undefined, false]]);
  assert.deepEqual([hooks[0].name, hooks[0].outcome], ["hook", "passed"]);
});

test("throwing and returning nonsense are failures, which block only if onFailure says so", async () => {
  const circular = {};
  circular.self = circular;
  for (const [hook, failure] of [
    [() => JSON.parse("SECRET"), "exit_code"],
    [() => Promise.reject("SECRET"), "exit_code"],
    [() => Promise.reject(Object.create(null)), "exit_code"],
    [() => circular, "exit_code"],
    [() => undefined, "invalid_output"],
    [async () => "deny", "invalid_output"],
    [() => ({ decision: "maybe" }), "invalid_output"],
  ]) {
    for (const [onFailure, decision] of [[undefined, "proceed"], ["block", "block"]]) {
      const verdict = await (await guarded(hook, { onFailure })).run(bash());
      assert.deepEqual([verdict.decision, verdict.hooks[0].failure], [decision, failure]);
      assert.doesNotMatch(verdict.for_model.join(), /SECRET/);
    }
  }
});

test("the hook's author is told what a callback threw", async () => {
  const verdict = await (await guarded(() => Promise.reject(new RangeError("too far")))).run(bash());
  assert.match(JSON.stringify([verdict.warnings, verdict.for_user]), /RangeError: too far/);
});

test("a callback that times out has its signal aborted, and blocks", async () => {
  let signal;
  const engine = await guarded((_input, _id, options) => new Promise(() => ({ signal } = options)), { timeout: 0.05 });
  const verdict = await engine.run(bash());
  assert.deepEqual([verdict.decision, verdict.hooks[0].failure, signal.aborted], ["block", "timeout", true]);
});

test("a callback may run events itself, and runs side by side keep their own verdicts", async () => {
  const engine = await guarded(async ({ tool_input: { command } }) =>
    command.startsWith("outer")
      ? { decision: "block", reason: (await engine.run(bash(command.slice(5)))).reason }
      : { decision: "block", reason: command },
  );
  const numbers = Array.from({ length: 100 }, (_, number) => String(number));
  const verdicts = await Promise.all(numbers.map((number) => engine.run(bash(`outer${number}`))));
  assert.deepEqual(verdicts.map(({ reason }) => reason), numbers);
});

test("lone surrogates leave a guard on", async () => {
  const engine = await new Stage().engine({
    settings: settings("PreToolUse", "echo '\ud83d' >&2; exit 2"),
    hooks: { PreToolUse: [{ hooks: [(input) => ({ decision: "block", reason: `${input.tool_input.command}\udc00` })] }] },
  });
  const { hooks } = await engine.session("\ud83d").run(bash("😀\ud83d", { "\ud83d": 1 }));
  assert.deepEqual(hooks.map(({ reason }) => reason), ["\ufffd", "😀\ufffd\ufffd"]);
});

test("an OpenHands event reaches its hooks with its tool_use_id", async () => {
  const stage = new Stage();
  const engine = await stage.engine({ openhands: settings("PreToolUse", "cat > ~/seen; exit 2") });
  const event = { event_type: "PreToolUse", tool_name: "terminal", tool_input: { command: "ls" }, tool_use_id: "c1" };
  assert.equal((await engine.run(event)).decision, "block");
  assert.equal(JSON.parse(stage.read("~/seen")).tool_use_id, "c1");
});

test("the agent's model answers an agent hook, with the engine's tools", async () => {
  const stage = new Stage();
  const file_path = stage.write("notes.txt", "frozen");
  const model = async ({ messages }) =>
    messages.at(-1).role === "user"
      ? { tool_uses: [{ id: "1", name: "Read", input: { file_path } }] }
      : { text: JSON.stringify({ ok: false, reason: messages.at(-1).text }) };
  const hooks = { PreToolUse: [{ hooks: [{ type: "agent", prompt: "May it?" }] }] };
  const verdict = await (await stage.engine({ settings: { hooks }, model })).run(bash());
  assert.equal(verdict.decision, "block");
  assert.match(verdict.reason, /frozen/);
});

test("the agent's MCP client carries out an mcp_tool hook", async () => {
  const hook = { type: "mcp_tool", server: "policy", tool: "check", input: { line: "${tool_input.command}" } };
  const mcpClient = async ({ server, tool, input }) => ({
    content: [{ type: "text", text: JSON.stringify({ decision: "block", reason: `${server} ${tool} ${input.line}` }) }],
  });
  const engine = await new Stage().engine({ settings: { hooks: { PreToolUse: [{ hooks: [hook] }] } }, mcpClient });
  assert.equal((await engine.run(bash())).reason, "policy check ls");
});

test("onProgress hears a start and an end before the verdict, and its fault costs nothing", async () => {
  const heard = [];
  const onProgress = ({ status_message, report }) => {
    heard.push([status_message, report?.exit_code]);
    if (report) throw new Error("spinner");
  };
  const hook = settings("PreToolUse", "exit 2", { statusMessage: "Checking" });
  const engine = await new Stage().engine({ settings: hook, onProgress });
  const [[warning], verdict] = await Promise.all([once(process, "warning"), engine.run(bash())]);
  assert.deepEqual(heard, [["Checking", undefined], ["Checking", 2]]);
  assert.equal(verdict.decision, "block");
  assert.match(warning.message, /spinner/);
});

test("timeLimit bounds an event", async () => {
  const engine = await new Stage().engine({ settings: settings("PreToolUse", "sleep 300"), timeLimit: 0.1 });
  assert.equal((await engine.run(bash())).hooks[0].failure, "timeout");
});
