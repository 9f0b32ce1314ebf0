// Writes lib/generated/ from the schemas of the built addon. With --check, it fails if a file is stale.

import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { parseArgs } from "node:util";

import { compile } from "json-schema-to-typescript";

const { check } = parseArgs({ options: { check: { type: "boolean" } } }).values;
const schemas = JSON.parse(createRequire(import.meta.url)("../dist/tenterhook.node").schemas(), anyValue);
const options = {
  bannerComment: "// Generated from the Rust types by `npm run generate`. Do not edit.",
  additionalProperties: false,
  ignoreMinAndMaxItems: true,
  style: { printWidth: 120 },
};

/** A schema with only a description takes any value, but the compiler would make it an object. */
function anyValue(_key, value) {
  const isAny = typeof value?.description === "string" && Object.keys(value).length === 1;
  return isAny ? { ...value, tsType: "unknown" } : value;
}

/** The compiler needs one root that reaches every definition. That root is no type of ours. */
async function declareAll({ definitions }) {
  const anyOf = Object.keys(definitions).map((name) => ({ $ref: `#/definitions/${name}` }));
  return (await compile({ definitions, anyOf }, "Root", options)).replace(/export type Root =[^;]*;\n/, "");
}

for (const [name, schema] of Object.entries(schemas)) {
  const file = `lib/generated/${name}.ts`;
  const text = await (schema.title ? compile(schema, schema.title, options) : declareAll(schema));
  if (!check) {
    writeFileSync(file, text);
  } else if (readFileSync(file, "utf8") !== text) {
    console.error(`${file} is stale: run \`npm run generate\` in bindings/node.`);
    process.exitCode = 1;
  }
}
