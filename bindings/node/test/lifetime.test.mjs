// What runs off the event loop, what keeps Node alive, and what ends the hooks.

import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import { test } from "node:test";

import { bash, ended, LINGER, PACKAGE, settings, Stage, until } from "./support.mjs";

/** Runs a module in a Node of its own, with `Engine` and `event` at hand. */
function program(stage, body) {
  const start = `const { Engine } = require(${JSON.stringify(PACKAGE)}); const event = ${JSON.stringify(bash())};
    const started = async () => {
      while (!(await require("node:fs/promises").readFile(process.env.HOME + "/pid", "utf8").catch(() => "")));
    };`;
  return stage.node("--expose-gc", stage.write("program.cjs", `${start} (async () => { ${body} })();`));
}

test("an abort ends the hooks' processes and the callbacks, and rejects with its reason", async () => {
  const stage = new Stage();
  let heard;
  const hooks = { PreToolUse: [{ hooks: [(_input, _id, { signal }) => (heard = signal) && once(signal, "abort")] }] };
  const engine = await stage.engine({ settings: settings("PreToolUse", LINGER), hooks });
  const [controller, reason] = [new AbortController(), new Error("enough")];
  const running = engine.run(bash(), { signal: controller.signal });
  const pid = await stage.lingerer();
  controller.abort(reason);
  await assert.rejects(running, reason);
  assert.equal(heard.reason, reason);
  await ended(pid);
});

test("a signal that is aborted already starts nothing, and a used one keeps no listener", async () => {
  const stage = new Stage();
  const engine = await stage.engine({ settings: settings("PreToolUse", "echo ran >> ~/ran") });
  await assert.rejects(engine.run(bash(), { signal: AbortSignal.abort() }), { name: "AbortError" });
  const { signal } = new AbortController();
  await engine.run(bash(), { signal });
  assert.deepEqual([stage.read("~/ran"), getEventListeners(signal, "abort")], ["ran\n", []]);
});

test("the event loop turns while a hook runs", async () => {
  const stage = new Stage();
  const hook = settings("PreToolUse", "echo > ~/began; until [ -e ~/go ]; do sleep 0.02; done; exit 2");
  const running = (await stage.engine({ settings: hook })).run(bash());
  await until(() => stage.read("~/began"));
  stage.write("~/go", "");
  assert.equal((await running).decision, "block");
});

test("an idle engine lets Node exit, and a running hook does not", async () => {
  const stage = new Stage();
  stage.write(".claude/settings.json", settings("PreToolUse", "sleep 0.2; exit 2"));
  const { stdout } = await program(
    stage,
    `const hooks = { PreToolUse: [{ hooks: [() => ({})] }] };
     globalThis.session = (await Engine.load({ hooks, model() {}, onProgress() {} })).session();
     console.log((await session.run(event)).decision);`,
  );
  assert.equal(stdout, "block\n");
});

test("an engine that its own callback refers to is collected", async () => {
  const { stdout } = await program(
    new Stage(),
    `const weak = await (async () => {
       const engine = await Engine.load({ hooks: { PreToolUse: [{ hooks: [() => ({ reason: engine.project })] }] } });
       await engine.run(event);
       return new WeakRef(engine);
     })();
     do await new Promise((go) => setTimeout(go, 10)).then(() => gc()); while (weak.deref());
     console.log("collected");`,
  );
  assert.equal(stdout, "collected\n");
});

for (const [title, fields, body] of [
  ["process.exit ends running hooks", {}, "(await Engine.load()).run(event); await started(); process.exit();"],
  [
    "the end of the program ends background hooks",
    { async: true },
    "globalThis.session = (await Engine.load()).session(); await session.run(event); await started();",
  ],
  [
    "terminating a worker ends its hooks",
    {},
    `const { Worker, isMainThread } = require("node:worker_threads");
     if (!isMainThread) return (await Engine.load()).run(event);
     const worker = new Worker(__filename);
     await started();
     await worker.terminate();`,
  ],
]) {
  test(title, async () => {
    const stage = new Stage();
    stage.write(".claude/settings.json", settings("PreToolUse", LINGER, fields));
    await program(stage, body);
    await ended(await stage.lingerer());
  });
}
