// The shapes of the release's JSON.

export type Decision = "proceed" | "allow" | "ask" | "defer" | "block";
export type Outcome = "passed" | "decided" | "failed" | "background" | "skipped";
export type FailureKind = "not_started" | "exit_code" | "signal" | "timeout" | "invalid_output" | "transport";
export type ModelMessage =
  | {
      role: "user";
      text: string;
    }
  | (ModelAnswer & {
      role: "assistant";
    })
  | {
      role: "tool";
      id: string;
      text: string;
    };
export interface Verdict {
  event: string;
  tool_use_id: string | null;
  decision: Decision;
  reason: string | null;
  halt: boolean;
  for_model: string[];
  for_user: string[];
  updated_input: unknown;
  updated_output: unknown;
  extras: {
    [k: string]: unknown;
  };
  hooks: HookReport[];
  warnings: Warning[];
}
export interface HookReport {
  name: string;
  source: string;
  outcome: Outcome;
  failure?: FailureKind | null;
  decision: Decision | null;
  reason: string | null;
  exit_code: number | null;
  duration_ms: number;
}
export interface Warning {
  code: string;
  message: string;
}
export interface Progress {
  id: number;
  event: string;
  tool_use_id: string | null;
  name: string;
  status_message: string | null;
  report: HookReport | null;
}
export interface ModelRequest {
  model: string | null;
  system: string;
  messages: ModelMessage[];
  tools: ModelTool[];
}
export interface ModelAnswer {
  text?: string;
  tool_uses?: ModelToolUse[];
}
export interface ModelToolUse {
  id: string;
  name: string;
  input: unknown;
}
export interface ModelTool {
  name: string;
  description: string;
  input_schema: unknown;
}
export interface McpCall {
  server: string;
  tool: string;
  input: {
    [k: string]: unknown;
  };
}
