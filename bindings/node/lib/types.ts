// The shapes of events and functions, built on the generated types.

import type { Group, Handler, OnFailure } from "./generated/config.js";
import type { HookEvent, HookInput, HookJSONOutput } from "./generated/events.js";
import type { McpCall, ModelAnswer, ModelRequest } from "./generated/results.js";

export type EventName = HookInput["hook_event_name"];

/** What a hook gets for the event of this name. */
export type InputOf<Name extends EventName> = Extract<HookInput, { hook_event_name: Name }>;

/**
 * An event as an agent gives it, in Claude Code's shape or OpenHands'. Only its name and its tool's are needed, and
 * unknown fields reach the hooks untouched.
 */
export type AgentEvent<Name extends string = EventName> =
  | ({ hook_event_name: Name; [field: string]: unknown } & (Name extends EventName ? Partial<InputOf<Name>> : unknown))
  | HookEvent;

/** Claude Code's settings. They take no rules, which belong in tenterhook's own file. */
export interface Settings {
  hooks?: { [Name in EventName]?: (Omit<Group, "hooks"> & { hooks: Exclude<Handler, { type: "rule" }>[] })[] };
  [key: string]: unknown;
}

/** A function as a hook. `{}` is no opinion; throwing, or returning anything but a reply, is a failure. */
export type HookCallback<Name extends EventName = EventName> = (
  input: InputOf<Name>,
  toolUseID: string | undefined,
  options: { signal: AbortSignal },
) => HookJSONOutput | Promise<HookJSONOutput>;

/** Callbacks that share a matcher, a timeout and `onFailure`. */
export interface HookCallbackMatcher<Name extends EventName = EventName> {
  /** As in Claude Code's settings. Without it, everything matches. */
  matcher?: string | undefined;
  hooks: readonly HookCallback<Name>[];
  /** Seconds for each callback. One that times out on `PreToolUse` blocks, whatever `onFailure` says. */
  timeout?: number | undefined;
  onFailure?: OnFailure | undefined;
}

/** Groups of callbacks, by the name of their event. */
export type Hooks = { [Name in EventName]?: readonly HookCallbackMatcher<Name>[] | undefined };

/** Gives the model's next message to a prompt or agent hook. It must fire no hooks. */
export type Model = (request: ModelRequest, options: { signal: AbortSignal }) => ModelAnswer | Promise<ModelAnswer>;

/** Calls a tool for an `mcp_tool` hook, and gives the result of `tools/call`. It must fire no hooks. */
export type McpClient = (call: McpCall, options: { signal: AbortSignal }) => object | Promise<object>;

/** One tool in full. A tool that does several jobs has a list of these, each with its `when`. */
export interface ToolRow {
  /** Claude Code's tool that does the same. */
  as: string;
  /** From the tool's keys to Claude Code's. */
  keys?: Record<string, string>;
  /** The row is only for calls whose input has these values. */
  when?: Record<string, unknown>;
  /** The key of an object that holds the real input. */
  within?: string;
  /** What hooks see under these keys of Claude Code's, where the call has nothing. */
  defaults?: Record<string, unknown>;
}

/** Claude Code's tool or a provider's, that with the keys that differ, whole rows, or null for a tool like no other. */
export type ToolMapping = string | readonly [string, Record<string, string>] | ToolRow | readonly ToolRow[] | null;

/** An agent's tools in Claude Code's terms, by their own names. */
export type Tools = Record<string, ToolMapping>;
