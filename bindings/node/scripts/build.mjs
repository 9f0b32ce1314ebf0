// Builds the addon and puts it in dist/. With --debug it is quick to build and slow to run.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { parseArgs } from "node:util";

const { debug } = parseArgs({ options: { debug: { type: "boolean" } } }).values;
// Naming the command's crate builds none of it, but lets both share their compiled dependencies.
const crates = ["-p", "tenterhook-node", "-p", "tenterhook-cli", "--lib"];
const flags = ["--locked", "--message-format=json-render-diagnostics", ...(debug ? [] : ["--release"])];
const messages = execFileSync("cargo", ["build", ...crates, ...flags], {
  encoding: "utf8",
  maxBuffer: Infinity,
  stdio: ["ignore", "pipe", "inherit"],
});
const artifacts = messages.trim().split("\n").map((line) => JSON.parse(line));
const { filenames } = artifacts.find(({ target }) => target?.name === "tenterhook_node");

// A process that has the old addon loaded would crash if the file were written over.
rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
copyFileSync(filenames.find((file) => /\.(so|dylib|dll)$/.test(file)), "dist/tenterhook.node");
copyFileSync("../../LICENSE", "LICENSE");
