import type { Verdict, Warning } from "./generated/results.js";
import { checked, type Functions, perform, type RunOptions, toJson } from "./job.js";
import * as native from "./native.js";
import { listed } from "./options.js";
import { converted, withPlainResult } from "./result.js";
import type { AgentEvent, InputOf, Tools } from "./types.js";

export interface ToolCallOptions {
  /** The id that the model gave the call. Without it, one is made up. */
  id?: string | undefined;
  /** Set on each of the call's events, such as a subagent's `agent_id`. */
  fields?: Record<string, unknown> | undefined;
}

let nativeOf: (call: ToolCall) => native.ToolCall;

/** One tool call, from before it to its result. It carries the `tool_use_id`, so equal calls side by side pair exactly. */
export class ToolCall {
  readonly #native: native.ToolCall;

  static {
    nativeOf = (call) => call.#native;
  }

  /** A call of one of the engine's `tools`, or else in Claude Code's names, such as `Bash` with `{ command }`. */
  constructor(name: string, input: unknown, options: ToolCallOptions = {}) {
    this.#native = new native.addon.ToolCall(toJson({ ...options, name, input }));
  }

  /** The call's `tool_use_id`. */
  get id(): string {
    return this.#native.id();
  }

  get name(): string {
    return this.#native.name();
  }

  /** The input to run the tool with: the model's, until a hook rewrites it. */
  get input(): unknown {
    return JSON.parse(this.#native.input()) as unknown;
  }
}

/** One conversation, from `Engine.session`. It holds what spans events, so that an agent's loop need not. */
export class Session {
  readonly #native: native.Session;
  readonly #functions: Functions;

  /** @internal */
  constructor(session: native.Session, functions: Functions) {
    this.#native = session;
    this.#functions = functions;
  }

  /** What hooks see as `session_id`. */
  get id(): string {
    return this.#native.id();
  }

  /** Sets a field on every later event that lacks it, such as `transcript_path`, `permission_mode` or `cwd`. */
  set(key: string, value: unknown): void {
    this.#native.set(toJson({ [key]: value }));
  }

  /** Writes every later event and its verdict to the user's audit log, or to `folder`, under your agent's name. */
  async logTo(host: string, folder?: string): Promise<void> {
    await this.#perform((listener) => this.#native.logTo(host, folder, listener));
  }

  /**
   * Lists all of this conversation's tools, for an adapter. Where the engine's `tools` have a name too, they decide.
   * Gives a warning for each hook that is for none of them.
   */
  setTools(tools: Tools): Warning[] {
    return JSON.parse(checked(() => this.#native.setTools(toJson(listed(tools))))) as Warning[];
  }

  /** Adds text of the model's to the transcript. Prompts, calls, results and a stop's message get there by themselves. */
  assistantMessage(text: string): void {
    this.#native.assistantMessage(text);
  }

  /** Has each stop wait this long for background hooks. An `asyncRewake` hook that exits 2 then blocks it. */
  waitAtStop(seconds: number): void {
    checked(() => {
      this.#native.waitAtStop(toJson(seconds));
    });
  }

  /** Waits this long for the background hooks, which `end` would cut short. True if all have ended. */
  waitForBackground(seconds: number, options?: RunOptions): Promise<boolean> {
    return this.#perform((listener) => this.#native.waitForBackground(toJson(seconds), listener), options);
  }

  /** The session as JSON, for `Engine.resume`. It may hold a call's input unmasked. */
  save(): string {
    return this.#native.save();
  }

  /** Runs any event. A call without a `tool_use_id` is given one, and its result the same by its tool and input. */
  run<Name extends string>(event: AgentEvent<Name>, options?: RunOptions): Promise<Verdict> {
    return this.#perform((listener) => this.#native.run(toJson(withPlainResult(event)), listener), options);
  }

  /** `SessionStart`. */
  start(source: InputOf<"SessionStart">["source"] = "startup", options?: RunOptions): Promise<Verdict> {
    return this.#moment({ start: source }, options);
  }

  /** `UserPromptSubmit`. On a block, drop the prompt. */
  userPromptSubmit(prompt: string, options?: RunOptions): Promise<Verdict> {
    return this.#moment({ userPromptSubmit: prompt }, options);
  }

  /** `PreToolUse`. A rewrite is applied to `call`, so run the tool with `call.input`. */
  preToolUse(call: ToolCall, options?: RunOptions): Promise<Verdict> {
    return this.#step(call, { preToolUse: null }, options);
  }

  /** `PermissionRequest`: the agent is about to ask the person. Hooks may answer in their place. */
  permissionRequest(call: ToolCall, options?: RunOptions): Promise<Verdict> {
    return this.#step(call, { permissionRequest: null }, options);
  }

  /** `PermissionDenied`: the person, or your own policy, has refused the call. The log then shows it as blocked. */
  permissionDenied(call: ToolCall, reason: string, options?: RunOptions): Promise<Verdict> {
    return this.#step(call, { permissionDenied: reason }, options);
  }

  /** `PostToolUse`: the call has succeeded. What JSON cannot hold, such as a BigInt or bytes, is converted. */
  postToolUse(call: ToolCall, response: unknown, options?: RunOptions): Promise<Verdict> {
    return this.#step(call, { postToolUse: [converted(response)] }, options);
  }

  /** `PostToolUseFailure`: the call has failed. */
  postToolUseFailure(call: ToolCall, error: string, options?: RunOptions): Promise<Verdict> {
    return this.#step(call, { postToolUseFailure: error }, options);
  }

  /** `Stop`: the model has no more to do. On a block, give it `for_model` and go on. */
  stop(lastMessage = "", options?: RunOptions): Promise<Verdict> {
    return this.#moment({ stop: lastMessage }, options);
  }

  /** `SubagentStart`. */
  subagentStart(agentId: string, agentType: string, options?: RunOptions): Promise<Verdict> {
    return this.#moment({ subagentStart: [agentId, agentType] }, options);
  }

  /** `SubagentStop`, which is to a subagent what `stop` is to the agent. */
  subagentStop(agentId: string, agentType: string, lastMessage = "", options?: RunOptions): Promise<Verdict> {
    return this.#moment({ subagentStop: [agentId, agentType, lastMessage] }, options);
  }

  /** `PreCompact`. */
  preCompact(trigger: InputOf<"PreCompact">["trigger"], options?: RunOptions): Promise<Verdict> {
    return this.#moment({ preCompact: trigger }, options);
  }

  /** `SessionEnd`, within its time budget. Then ends the background hooks and forgets all state. */
  end(reason: InputOf<"SessionEnd">["reason"] = "other", options?: RunOptions): Promise<Verdict> {
    return this.#moment({ end: reason }, options);
  }

  /** Adds the hooks in a skill's frontmatter, until `removeSkill`. Gives the file's flaws. */
  addSkill(file: string): Promise<Warning[]> {
    return this.#perform((listener) => this.#native.addSkill(file, listener));
  }

  /** Takes a skill's hooks out again. */
  removeSkill(file: string): void {
    this.#native.removeSkill(file);
  }

  /** Adds the hooks in a subagent's frontmatter, for the events that carry its `agent_id`. Gives the file's flaws. */
  addSubagent(agentId: string, file: string): Promise<Warning[]> {
    return this.#perform((listener) => this.#native.addSubagent(agentId, file, listener));
  }

  /** The `export` lines that hooks have left in `CLAUDE_ENV_FILE`. Run them before each shell command. */
  envScript(): string {
    return this.#native.envScript();
  }

  /**
   * Waits until an `asyncRewake` hook exits 2, and gives the text to wake the model with, or null once the session has
   * ended. It keeps Node alive meanwhile.
   */
  rewake(options?: RunOptions): Promise<string | null> {
    return this.#perform((listener) => this.#native.rewake(listener), options);
  }

  #moment(moment: object, options?: RunOptions): Promise<Verdict> {
    return this.#perform((listener) => this.#native.moment(toJson(moment), listener), options);
  }

  #step(call: ToolCall, step: object, options?: RunOptions): Promise<Verdict> {
    return this.#perform((listener) => this.#native.step(nativeOf(call), toJson(step), listener), options);
  }

  #perform<T>(start: (listener: native.Listener) => native.Job, options?: RunOptions): Promise<T> {
    return perform(start, this.#functions, options);
  }
}
