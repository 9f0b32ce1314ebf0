// Generated from the Rust types by `npm run generate`. Do not edit.

/**
 * What is to become of the action. Where hooks disagree, the later in this list wins.
 */
export type Decision = "proceed" | "allow" | "ask" | "defer" | "block";
/**
 * How a hook ended. "No opinion", "allow" and "failed" are three different things.
 */
export type Outcome = "passed" | "decided" | "failed" | "background" | "skipped";
/**
 * The ways in which a hook fails. None blocks unless `onFailure` or strict mode says so.
 */
export type FailureKind = "not_started" | "exit_code" | "signal" | "timeout" | "invalid_output" | "transport";
/**
 * One message of a conversation.
 */
export type ModelMessage =
  | {
      role: "user";
      /**
       * What it says.
       */
      text: string;
    }
  | (ModelAnswer & {
      role: "assistant";
    })
  | {
      role: "tool";
      /**
       * The [`ToolUse::id`] that it belongs to.
       */
      id: string;
      /**
       * What the tool gave.
       */
      text: string;
    };

/**
 * The outcomes of an event's hooks, folded into one answer. An agent obeys it without knowing any event's rules.
 */
export interface Verdict {
  /**
   * The event's name.
   */
  event: string;
  /**
   * The call that the event is about.
   */
  tool_use_id: string | null;
  /**
   * What is to become of the action.
   */
  decision: Decision;
  /**
   * Why, in the words of the hooks that decided so.
   */
  reason: string | null;
  /**
   * End the turn.
   */
  halt: boolean;
  /**
   * Every text that the agent must put before the model.
   */
  for_model: string[];
  /**
   * Every text that the agent must show the person.
   */
  for_user: string[];
  /**
   * The input to call the tool with, in place of the model's.
   */
  updated_input: unknown;
  /**
   * The result to give the model, in place of the tool's.
   */
  updated_output: unknown;
  /**
   * What only this event returns, such as `worktreePath` or `updatedPermissions`.
   */
  extras: {
    [k: string]: unknown;
  };
  /**
   * What became of each hook that matched, in config order.
   */
  hooks: HookReport[];
  /**
   * What the hooks' author should know.
   */
  warnings: Warning[];
}
/**
 * What became of one hook.
 */
export interface HookReport {
  /**
   * The hook's `name`, or else its script or command.
   */
  name: string;
  /**
   * The file that it came from.
   */
  source: string;
  /**
   * How it ended.
   */
  outcome: Outcome;
  /**
   * The kind of failure, if it failed.
   */
  failure?: FailureKind | null;
  /**
   * What it asked for. A failed hook has `block` here if its failure blocks.
   */
  decision: Decision | null;
  /**
   * Why it decided so, failed, or was skipped.
   */
  reason: string | null;
  /**
   * For a rule: which of its patterns matched which part of the call.
   */
  matched?: string | null;
  /**
   * It is a rule with the decision `warn`, and it matched.
   */
  warned?: boolean;
  /**
   * 0 succeeds, 2 blocks, and any other code is a failure. **1 does not block.**
   */
  exit_code: number | null;
  /**
   * How long it ran.
   */
  duration_ms: number;
}
/**
 * Something that the hooks' author should know, with what to change.
 */
export interface Warning {
  /**
   * A stable name for this kind of warning.
   */
  code: string;
  /**
   * The warning, for people.
   */
  message: string;
}
/**
 * A hook has started or ended. Every start is followed by one end, also when the run is dropped.
 */
export interface Progress {
  /**
   * The same at the start and the end of one hook's run.
   */
  id: number;
  /**
   * The event's name.
   */
  event: string;
  /**
   * The call that the event is about.
   */
  tool_use_id: string | null;
  /**
   * The hook's name.
   */
  name: string;
  /**
   * What the hook wants shown while it runs.
   */
  status_message: string | null;
  /**
   * None at the start; at the end, what became of the hook.
   */
  report: HookReport | null;
}
/**
 * A file of the project whose hooks wait for the user's approval.
 */
export interface Unapproved {
  /**
   * Where it is.
   */
  path: string;
  /**
   * A line for each of its hooks, and for each setting that bears on hooks, to show to the user.
   */
  hooks: string[];
  /**
   * Its text and that of each file that it brings in, by path. These are what gets approved. A deleted file has none.
   */
  texts: {
    [k: string]: string;
  };
  /**
   * An earlier content is approved, and runs meanwhile.
   */
  has_changed: boolean;
}
/**
 * A conversation so far.
 */
export interface ModelRequest {
  /**
   * The model that the hook names. Without one, a small and fast model is best.
   */
  model: string | null;
  /**
   * The system prompt.
   */
  system: string;
  /**
   * The messages, oldest first. A prompt hook sends one, from the user.
   */
  messages: ModelMessage[];
  /**
   * The tools to offer. Only an agent hook has any, and the engine runs them.
   */
  tools: ModelTool[];
}
/**
 * What the model said. One without tool uses is its last word.
 */
export interface ModelAnswer {
  /**
   * Its text.
   */
  text?: string;
  /**
   * The tools that it wants run.
   */
  tool_uses?: ModelToolUse[];
}
/**
 * The model's wish to run a tool.
 */
export interface ModelToolUse {
  /**
   * What its result will be known by.
   */
  id: string;
  /**
   * The tool's name.
   */
  name: string;
  /**
   * The tool's input.
   */
  input: unknown;
}
/**
 * A tool that the model may use.
 */
export interface ModelTool {
  /**
   * Its name.
   */
  name: string;
  /**
   * What it does.
   */
  description: string;
  /**
   * The JSON Schema of its input.
   */
  input_schema: unknown;
}
/**
 * One call of a tool.
 */
export interface McpCall {
  /**
   * The server's name, as the hook gives it.
   */
  server: string;
  /**
   * The tool's name.
   */
  tool: string;
  /**
   * Its arguments, with the event's values filled in.
   */
  input: {
    [k: string]: unknown;
  };
}
