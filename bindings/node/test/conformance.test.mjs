// Replays the cases that were recorded from the real agents. CASES=text picks those whose id holds it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { appendFileSync, chmodSync } from "node:fs";
import { createServer } from "node:http";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { recordings, Stage } from "./support.mjs";

// Every script is written before any hook starts: one that is open for writing while a thread forks cannot be run.
const scenes = [];
for (const [file, cases] of recordings()) {
  for (const recorded of cases.filter(({ id }) => id.includes(process.env.CASES ?? ""))) {
    scenes.push({ title: `${file}: ${recorded.id}`, recorded, ...(await prepare(recorded)) });
  }
}
assert.ok(scenes.length > 0, "CASES matches no case");

describe("the recorded cases", { concurrency: 4 }, () => {
  for (const scene of scenes) {
    test(scene.title, async () => {
      const { expect, departure, more_may_run } = scene.recorded;
      const seen = await observe(scene);
      if (more_may_run) seen.ran = seen.ran.filter((line) => expect.ran.includes(line));
      const expected = { ...expect, ...departure?.expect };
      // A departure of the library's alone: `disableAllHooks` does not reach a plugin that the program passes in.
      const isSpared = scene.recorded.id.startsWith("config/disable-all-") && scene.recorded.plugins;
      if (isSpared && expected.ran.length === 0) expected.ran = ["plugin"];
      assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, seen[key]])), expected);
    });
  }
});

async function prepare({ folder, files, http, not_executable = [] }) {
  const stage = new Stage(folder);
  const server = http && (await endpoint(http, stage));
  const places = [
    ["@PROJECT@", stage.project],
    ["@HOME@", stage.home],
    ["@BIG@", "x".repeat(140_000)],
    ...(server ? [["@URL@", `http://127.0.0.1:${server.address().port}`]] : []),
  ];
  const replace = (value, pairs) =>
    JSON.parse(pairs.reduce((text, [from, to]) => text.replaceAll(from, () => to), JSON.stringify(value)));
  const fill = (value) => replace(value, places);
  const unfill = (value) => replace(value, places.map((pair) => pair.toReversed()));
  for (const [name, content] of Object.entries(fill(files))) stage.write(name, content);
  for (const name of not_executable) chmodSync(stage.path(name), 0o644);
  return { stage, server, fill, unfill };
}

async function observe({ recorded, stage, server, fill, unfill }) {
  // Its port was held until now, so that no other case's server could take it.
  if (recorded.http?.closed) server.close();
  Object.assign(stage.environment.variables, recorded.env);
  const engine = await stage.engine({ plugins: recorded.plugins, model: () => ({ text: recorded.model_reply }) });
  const verdict = unfill(await engine.run(fill(recorded.event)));
  await sleep((recorded.settle ?? 0) * 1000);
  server?.closeAllConnections();
  const marks = JSON.stringify([verdict.for_model, verdict.updated_output]).match(/MARK_[a-z0-9]+/g);
  const ran = unfill(stage.read("~/ran")).split("\n").slice(0, -1);
  return { ...verdict, for_model: [...new Set(marks)].sort(), ran: ran.sort() };
}

async function endpoint({ delay = 0, status = 200, headers, body }, stage) {
  const server = createServer((request, response) => {
    appendFileSync(stage.path("~/ran"), `POST ${request.url} x-token=${request.headers["x-token"] ?? ""}\n`);
    request.resume();
    setTimeout(() => response.writeHead(status, headers).end(body), delay * 1000).unref();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return server;
}
