// An engine's options, and their way to the native side, which checks them.

import { resolve } from "node:path";
import { inspect } from "node:util";

import type { HookInput } from "./generated/events.js";
import type { McpCall, ModelRequest, Progress } from "./generated/results.js";
import type { Functions } from "./job.js";
import type { HookCallback, Hooks, McpClient, Model, Settings, Tools } from "./types.js";

/** The folders and variables that hooks are loaded from and run with. An engine reads them once. */
export interface Environment {
  /** The folder of events that name none. By default, this process's. */
  workingDir?: string | undefined;
  /** By default the nearest folder with hook files, or else the git root. Without `inherit`, it is `workingDir`. */
  project?: string | undefined;
  /** The folder of the user's own settings, and `HOME` for the hooks. */
  home?: string | undefined;
  /** The folder of an administrator's `managed-settings.json`. */
  managedDir?: string | undefined;
  /** More variables for the hooks. */
  variables?: Record<string, string | undefined> | undefined;
  /** Start from this process's home, variables and managed settings. If false, there is only what is named here. */
  inherit?: boolean | undefined;
}

/** Hooks fold in the order in which their sources are listed here. */
export interface EngineOptions {
  environment?: Environment | undefined;
  /** Files to load: settings, a `hooks.json`, a skill or a subagent. */
  configs?: readonly string[] | undefined;
  /** Hooks in the form of Claude Code's settings. */
  settings?: Settings | undefined;
  /** Hooks in the form of OpenHands' `hooks.json`. */
  openhands?: Record<string, unknown> | undefined;
  /** Folders of Claude Code plugins. */
  plugins?: readonly string[] | undefined;
  /** Callbacks, as the Claude Agent SDK takes them. */
  hooks?: Hooks | undefined;
  /** Your agent's tools, so that hooks which were written for Claude Code's see them. */
  tools?: Tools | undefined;
  /** A project's hooks start only once they are approved. See `Engine.unapproved`. */
  approvedOnly?: boolean | undefined;
  /** Read the sources again before each event, so that a change to a hook file counts at once. */
  reload?: boolean | undefined;
  /** Answers prompt and agent hooks, in place of the built-in client. */
  model?: Model | undefined;
  /** Carries out `mcp_tool` hooks. No server of `.mcp.json` is started then. */
  mcpClient?: McpClient | undefined;
  /** Hears when each hook starts and ends. */
  onProgress?: ((progress: Progress) => unknown) | undefined;
  /** A failure, a denial that the agent would lose, and a flawed config all block a tool call. */
  strict?: boolean | undefined;
  /** A shell-form `PermissionRequest` hook without `onFailure` denies when it fails. */
  desktopDefaults?: boolean | undefined;
  /** Seconds that one event may take. Hooks that are still running then have timed out. */
  timeLimit?: number | undefined;
}

/** Parts the options into JSON and the functions that it refers to. */
export function split(options: EngineOptions): { described: string; functions: Functions } {
  const { environment, model, mcpClient, onProgress } = options;
  const callable: Functions["callable"] = [];
  const register = (name: string, call: Functions["callable"][number]) => ({ name, index: callable.push(call) - 1 });

  const plain = {
    ...options,
    environment: resolved(environment ?? {}),
    tools: options.tools && listed(options.tools),
    model: model && register("model", (request: ModelRequest, signal) => model(request, { signal })),
    mcpClient: mcpClient && register("mcpClient", (call: McpCall, signal) => mcpClient(call, { signal })),
    onProgress: Boolean(onProgress),
  };
  return { described: JSON.stringify(plain, describe), functions: { callable, onProgress } };

  function describe(_key: string, value: unknown): unknown {
    // JSON would turn these into nothing. As text, they are refused by name.
    if (value instanceof Map || (typeof value === "number" && !Number.isFinite(value))) return inspect(value);
    if (typeof value !== "function") return value;
    return register(value.name || "callback", ([input, id]: [string, string | null], signal) =>
      (value as HookCallback)(JSON.parse(input) as HookInput, id ?? undefined, { signal }),
    );
  }
}

/** JSON would drop a tool whose value is undefined. As text, it is refused by name. */
export function listed(tools: Tools): unknown {
  if (tools instanceof Map) return inspect(tools);
  const entries: [string, unknown][] = Object.entries(tools);
  return Object.fromEntries(entries.map(([name, mapping]) => [name, mapping === undefined ? "undefined" : mapping]));
}

/** Fixes now what may change before the load starts, or differs in a worker thread. */
function resolved(environment: Environment): Environment {
  const { project, home, managedDir, variables, inherit = true } = environment;
  const workingDir = resolve(environment.workingDir ?? ".");
  return {
    ...environment,
    workingDir,
    project: project && resolve(workingDir, project),
    home: home && resolve(home),
    managedDir: managedDir && resolve(managedDir),
    variables: { ...(inherit ? process.env : {}), ...variables },
    inherit,
  };
}
