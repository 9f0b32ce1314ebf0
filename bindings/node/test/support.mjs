import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { Engine } from "tenterhook";

export const PACKAGE = fileURLToPath(new URL("..", import.meta.url));
export const execute = promisify(execFile);

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "tenterhook-")));
process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** A scratch home and project, and an environment with nothing of the real one. */
export class Stage {
  constructor(folder = "project") {
    const root = mkdtempSync(join(scratch, "stage-"));
    this.home = join(root, "home");
    this.project = join(root, folder);
    for (const path of [this.home, join(this.project, ".git")]) mkdirSync(path, { recursive: true });
    const variables = { PATH: "/usr/local/bin:/usr/bin:/bin" };
    this.environment = { workingDir: this.project, home: this.home, variables, inherit: false };
  }

  path(name) {
    return name.startsWith("~/") ? join(this.home, name.slice(2)) : join(this.project, name);
  }

  write(name, content) {
    const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    return this.path(name);
  }

  read(name) {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), "utf8") : "";
  }

  engine(options = {}) {
    return Engine.load({ environment: this.environment, ...options });
  }

  /** Runs Node in the project, with the scratch home. */
  node(...args) {
    const env = { ...this.environment.variables, HOME: this.home };
    return execute(process.execPath, args, { cwd: this.project, env, timeout: 120_000 });
  }

  /** The process that `LINGER` has started. */
  async lingerer() {
    await until(() => this.read("~/pid").endsWith("\n"));
    return Number(this.read("~/pid"));
  }
}

/** A command that starts a child and waits for it. */
export const LINGER = "sleep 300 & echo $! > ~/pid; wait";

export function bash(command = "ls", fields = {}) {
  return { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command }, ...fields };
}

export function settings(event, command, fields = {}) {
  return { hooks: { [event]: [{ hooks: [{ type: "command", command, ...fields }] }] } };
}

export async function until(holds) {
  for (let tries = 0; !(await holds()); tries++) {
    if (tries > 3000) throw new Error(`never held: ${holds}`);
    await sleep(20);
  }
}

/** Waits until a process has ended. Nobody may be there to reap it. */
export function ended(pid) {
  return until(() => {
    try {
      process.kill(pid, 0);
      return existsSync("/proc/self") && readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z");
    } catch {
      return true;
    }
  });
}

/** The recorded cases of each file. */
export function recordings() {
  const folder = join(PACKAGE, "../../conformance");
  const read = (file) => readFileSync(join(folder, file), "utf8").trim().split("\n").map((line) => JSON.parse(line));
  return readdirSync(folder).filter((file) => file.endsWith(".jsonl")).map((file) => [file, read(file)]);
}
