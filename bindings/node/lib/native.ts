// What the Rust crate beside this folder exports. A parameter or result that holds a value is JSON text.

import { nativeFile } from "./platform.js";

export type Listener = (message: string) => void;

export interface Job {
  abort(): void;
  resolve(id: number, returned: string): void;
  reject(id: number, error: string): void;
}

export interface Engine {
  load(options: string, discover: boolean, listener: Listener): Job;
  run(event: string, listener: Listener): Job;
  warnings(): string;
  unapproved(listener: Listener): Job;
  decide(choice: string, listener: Listener): Job;
  session(id?: string): Session;
  resume(saved: string): Session;
}

export interface Session {
  id(): string;
  set(fields: string): void;
  run(event: string, listener: Listener): Job;
  moment(moment: string, listener: Listener): Job;
  step(call: ToolCall, step: string, listener: Listener): Job;
  logTo(host: string, folder: string | undefined, listener: Listener): Job;
  addSkill(file: string, listener: Listener): Job;
  removeSkill(file: string): void;
  addSubagent(agentId: string, file: string, listener: Listener): Job;
  setTools(tools: string): string;
  assistantMessage(text: string): void;
  waitAtStop(seconds: string): void;
  waitForBackground(seconds: string, listener: Listener): Job;
  save(): string;
  envScript(): string;
  rewake(listener: Listener): Job;
}

export interface ToolCall {
  id(): string;
  name(): string;
  input(): string;
}

interface Runtime {
  close(): void;
}

interface Addon {
  Runtime: new () => Runtime;
  Engine: new (runtime: Runtime) => Engine;
  ToolCall: new (described: string) => ToolCall;
}

// eslint-disable-next-line @typescript-eslint/no-require-imports -- an addon cannot be imported
export const addon = require(nativeFile("tenterhook.node")) as Addon;

let shared: Runtime | undefined;

export function runtime(): Runtime {
  if (!shared) {
    shared = new addon.Runtime();
    // Hooks lead sessions of their own, so nothing else would end them with this process.
    process.once("exit", shared.close.bind(shared));
  }
  return shared;
}
