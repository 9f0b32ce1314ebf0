export { Engine } from "./engine.js";
export { Session, ToolCall, type ToolCallOptions } from "./session.js";
export type { HookFile, OnFailure } from "./generated/config.js";
export type * from "./generated/events.js";
export type * from "./generated/results.js";
export type { RunOptions } from "./job.js";
export type { EngineOptions, Environment } from "./options.js";
export type * from "./types.js";
