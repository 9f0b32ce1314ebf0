// The schemas that the types come from, against what the real agents sent and what the engine gives.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";

import { Ajv } from "ajv";

import { bash, recordings, settings, Stage } from "./support.mjs";

const { events, results } = JSON.parse(createRequire(import.meta.url)("../dist/tenterhook.node").schemas());
const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema({ ...events, $id: "events" });
ajv.addSchema({ ...results, $id: "results" });

function assertFits(value, file, name) {
  assert.ok(ajv.validate(`${file}#/definitions/${name}`, value), `${name}: ${ajv.errorsText()}`);
}

function fieldsOf({ $ref, allOf, properties }) {
  if ($ref) return fieldsOf(events.definitions[$ref.split("/").at(-1)]);
  return allOf?.flatMap(fieldsOf) ?? Object.keys(properties);
}

test("every recorded payload fits its type, and has no field that the type lacks", () => {
  for (const { id, event } of recordings().flatMap(([, cases]) => cases)) {
    const name = event.event_type ? "HookEvent" : `${event.hook_event_name}HookInput`;
    assertFits(event, "events", name);
    const known = fieldsOf(events.definitions[name]);
    assert.deepEqual(Object.keys(event).filter((key) => !known.includes(key)), [], id);
  }
});

test("a verdict fits its type", async () => {
  for (const command of ["exit 0", "exit 1", "exit 2"]) {
    const engine = await new Stage().engine({ settings: settings("PreToolUse", command) });
    assertFits(await engine.run(bash()), "results", "Verdict");
  }
});
