// The tarball, installed outside the checkout.

import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";

import { bash, execute, PACKAGE, settings, Stage } from "./support.mjs";

const stage = new Stage();

before(async () => {
  const npm = (cwd, ...args) => execute("npm", [...args, "--offline", "--cache", stage.path("~/npm")], { cwd });
  const { stdout } = await npm(PACKAGE, "pack", "--silent", "--pack-destination", stage.home);
  stage.write("package.json", {});
  await npm(stage.project, "install", "--no-audit", join(stage.home, stdout.trim()));
});

test("both module systems get the same classes, which run a hook", async () => {
  const config = stage.write("guard.json", settings("PreToolUse", "echo no >&2; exit 2"));
  const script = `const required = require("tenterhook");
    import("tenterhook").then(async (imported) => {
      require("node:assert").deepStrictEqual({ ...imported }, { ...required });
      const engine = await imported.Engine.create({ configs: [${JSON.stringify(config)}] });
      console.log((await engine.run(${JSON.stringify(bash())})).reason);
    });`;
  assert.equal((await stage.node(stage.write("both.cjs", script))).stdout, "no\n");
});

test("its types resolve under both module systems, without Node's own", async () => {
  const source = `import { Engine, type Verdict } from "tenterhook";
    export const verdict: Promise<Verdict> = Engine.load().then((engine) => engine.session().stop());`;
  const files = ["use.mts", "use.cts"].map((name) => stage.write(name, source));
  const tsc = join(PACKAGE, "node_modules/typescript/bin/tsc");
  assert.equal((await stage.node(tsc, "--strict", "--noEmit", "--module", "node16", "--skipDefaultLibCheck", ...files)).stdout, "");
});

test("the example runs", async () => {
  copyFileSync(join(PACKAGE, "examples/agent.mjs"), stage.path("agent.mjs"));
  const { stdout } = await stage.node("agent.mjs");
  assert.deepEqual(stdout.trim().split("\n"), [
    "echo hello: ran, and printed hello",
    "echo $API_KEY: blocked, because Keys stay secret.",
    "echo done > notes.txt: blocked, because This agent only reads.",
  ]);
});
