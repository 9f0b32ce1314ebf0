// The released package's install script: puts the native command where `bin` points, before npm links that into PATH.
//
// If the script is not run there is no such file, and npm links nothing. No launcher stands in for it: one for Node would
// slow down every tool call, and npm's PowerShell shim exits 0 when it cannot start its target.

import { copyFileSync, linkSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";

import { nativeFile } from "./platform.js";

const command = nativeFile(process.platform === "win32" ? "tenterhook.exe" : "tenterhook");
// One name must do for every system, and Windows needs the ending.
const bin = join(__dirname, "../bin/tenterhook.exe");
mkdirSync(dirname(bin), { recursive: true });
rmSync(bin, { force: true });
try {
  linkSync(command, bin);
} catch {
  copyFileSync(command, bin);
}
