// A scratch project with a scratch home.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

import type { AgentEvent, Environment, EventName, Settings } from "tenterhook";

export const project = mkdtempSync(join(tmpdir(), "compat-"));
process.on("exit", () => rmSync(project, { recursive: true }));

export const environment: Environment = {
  workingDir: project,
  project,
  home: join(project, "home"),
  managedDir: join(project, "managed"),
  variables: { PATH: "/usr/bin:/bin", NAME: "value", UNSET: undefined },
  inherit: false,
};

export const LS: AgentEvent<"PreToolUse"> = {
  hook_event_name: "PreToolUse",
  tool_name: "Bash",
  tool_input: { command: "ls" },
  tool_use_id: "toolu_1",
};

export function write(name: string, content: string | object): string {
  const path = join(project, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  return path;
}

export function settings(command: string, event: EventName = "PreToolUse"): Settings {
  return { hooks: { [event]: [{ hooks: [{ type: "command", command }] }] } };
}

export function refusing(reason: string): Settings {
  return settings(`printf ${reason} >&2; exit 2`);
}
