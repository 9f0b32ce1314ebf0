// Generated from the Rust types by `npm run generate`. Do not edit.

/**
 * A settings file or a plugin, to run unchanged under every agent.
 */
export type Include =
  | string
  | {
      /**
       * Its path, from the project.
       */
      path: string;
      /**
       * Block when one of its hooks fails on a gate.
       */
      strict?: boolean;
    }
  | {
      /**
       * Its id, as in `enabledPlugins`: `name@marketplace`.
       */
      plugin: string;
      /**
       * Block when one of its hooks fails on a gate, and when it is not installed.
       */
      strict?: boolean;
      /**
       * Say nothing where it is not installed.
       */
      optional?: boolean;
    };
/**
 * The fields that every handler takes.
 */
export type Handler = {
  /**
   * What verdicts and the log call this hook.
   */
  name?: string;
  /**
   * One permission rule, such as `Bash(git push *)` or `Edit(*.ts)`. The hook runs only on calls that match it.
   */
  if?: string;
  /**
   * Seconds until the hook has failed.
   */
  timeout?: Seconds;
  /**
   * What the agent shows while the hook runs.
   */
  statusMessage?: string;
  /**
   * In a skill: remove the hook once it has succeeded.
   */
  once?: boolean;
  /**
   * What a failure does. In strict mode the default on a gate is `block`; elsewhere it is `continue`.
   */
  onFailure?: OnFailure;
} & Handler1;
/**
 * A positive number of seconds.
 */
export type Seconds = number;
/**
 * What a hook's failure does. A failure is: not starting, an exit code other than 0 or 2, a signal, a timeout,
 * an invalid reply, or a failed connection.
 */
export type OnFailure = "continue" | "block";
export type Handler1 =
  | (CommandFields & {
      type: "command";
    })
  | (RuleFields & {
      type: "rule";
    })
  | (HttpFields & {
      type: "http";
    })
  | (McpFields & {
      type: "mcp_tool";
    })
  | (PromptFields & {
      type: "prompt";
    })
  | (PromptFields & {
      type: "agent";
    });
export type Shell = "bash" | "powershell";
export type RuleAccess = "any" | "write";
export type RuleDecision = "deny" | "ask" | "warn";

/**
 * tenterhook's hook file: Claude Code's hook grammar, with `name`, `include` and the `rule` handler.
 */
export interface HookFile {
  /**
   * Where editors find this schema.
   */
  $schema?: string;
  /**
   * A note for people.
   */
  description?: string;
  /**
   * Whether gates block when a hook of this file fails. True unless set.
   */
  strict?: boolean;
  /**
   * Settings files and plugins to run as well.
   */
  include?: Include[];
  /**
   * The groups of hooks for each event.
   */
  hooks?: Events;
  /**
   * This interface was referenced by `HookFile`'s JSON-Schema definition
   * via the `patternProperty` "^_".
   */
  [k: string]: unknown;
}
export interface Events {
  PreToolUse?: Group[];
  PostToolUse?: Group[];
  PostToolUseFailure?: Group[];
  PostToolBatch?: Group[];
  PermissionRequest?: Group[];
  PermissionDenied?: Group[];
  PreSkillShellCommand?: Group[];
  UserPromptSubmit?: Group[];
  UserPromptExpansion?: Group[];
  Stop?: Group[];
  SubagentStop?: Group[];
  TeammateIdle?: Group[];
  TaskCompleted?: Group[];
  TaskCreated?: Group[];
  SessionStart?: Group[];
  SubagentStart?: Group[];
  Setup?: Group[];
  SessionEnd?: Group[];
  PreCompact?: Group[];
  PostCompact?: Group[];
  PreModelSwitch?: Group[];
  PostModelSwitch?: Group[];
  ConfigChange?: Group[];
  Elicitation?: Group[];
  ElicitationResult?: Group[];
  WorktreeCreate?: Group[];
  WorktreeRemove?: Group[];
  CwdChanged?: Group[];
  FileChanged?: Group[];
  MessageDisplay?: Group[];
  Notification?: Group[];
  StopFailure?: Group[];
  InstructionsLoaded?: Group[];
  DirectoryAdded?: Group[];
  Interrupt?: Group[];
}
/**
 * Handlers that share a matcher.
 */
export interface Group {
  /**
   * Tool names such as `Edit|Write`, or a regular expression. Without it, everything matches.
   */
  matcher?: string;
  /**
   * They run side by side.
   */
  hooks: Handler[];
}
/**
 * Runs a program with the event on stdin. Exit code 0 succeeds, 2 blocks, and any other, 1 too, is a failure.
 */
export interface CommandFields {
  /**
   * A shell command, or with `args` a program.
   */
  command: string;
  /**
   * Starts `command` with these arguments and no shell.
   */
  args?: string[];
  /**
   * The shell that runs `command`.
   */
  shell?: Shell;
  /**
   * Run in the background. Such a hook cannot block.
   */
  async?: boolean;
  /**
   * As `async`, and exit code 2 wakes the agent.
   */
  asyncRewake?: boolean;
  /**
   * With `asyncRewake`: what the model is told before the hook's own words.
   */
  rewakeMessage?: string;
  /**
   * With `asyncRewake`: what the user is shown when the hook wakes the agent.
   */
  rewakeSummary?: string;
}
/**
 * Refuses calls by their commands, paths, URLs, text or input, without starting a process.
 */
export interface RuleFields {
  /**
   * Command patterns, such as `git push --force|-f` or `curl | sh`.
   */
  commands?: string[];
  /**
   * Gitignore patterns, tried on file tools, patches and shell commands.
   */
  paths?: string[];
  /**
   * Gitignore patterns for paths that are let through.
   */
  except?: string[];
  /**
   * Which uses of a path count.
   */
  access?: RuleAccess;
  /**
   * Patterns for the host of a URL, such as `*.example.com`.
   */
  urls?: string[];
  /**
   * Regular expressions for the text that a call writes into files.
   */
  content?: string[];
  /**
   * A regular expression for each field of a tool's input, by its dotted path.
   */
  input?: {
    [k: string]: string;
  };
  /**
   * The rule applies only if all of these hold too, for the command or call that matched.
   */
  when?: RuleConditions;
  /**
   * The command or call that matched is spared if all of these hold.
   */
  unless?: RuleConditions;
  /**
   * What a match does.
   */
  decision: RuleDecision;
  /**
   * What the model or the user is told.
   */
  reason?: string;
}
/**
 * The conditions of a rule's `when` or `unless`.
 */
export interface RuleConditions {
  /**
   * Command patterns.
   */
  commands?: string[];
  /**
   * Gitignore patterns. Under `unless`, they must cover every path that is named.
   */
  paths?: string[];
  /**
   * Gitignore patterns for what `paths` leaves out.
   */
  except?: string[];
  /**
   * Which uses of a path count. The rule's own unless set.
   */
  access?: RuleAccess;
  /**
   * Patterns for a URL's host. Under `unless`, they must cover every URL that is named.
   */
  urls?: string[];
  /**
   * Regular expressions for the text that is written.
   */
  content?: string[];
  /**
   * A regular expression for each field of the tool's input. All must match.
   */
  input?: {
    [k: string]: string;
  };
  /**
   * Patterns for the git branch that is checked out, such as `release/*`.
   */
  branches?: string[];
}
/**
 * POSTs the event to a server.
 */
export interface HttpFields {
  /**
   * Where to send it.
   */
  url: string;
  /**
   * Values may hold `$NAME` or `${NAME}`.
   */
  headers?: {
    [k: string]: string;
  };
  /**
   * The variables that headers may use. Any other is left empty.
   */
  allowedEnvVars?: string[];
}
/**
 * Calls a tool of an MCP server. Its text is read as a command's stdout.
 */
export interface McpFields {
  /**
   * The server's name in `.mcp.json`.
   */
  server: string;
  /**
   * The tool's name.
   */
  tool: string;
  /**
   * Its arguments. Strings may hold `${tool_input.file_path}` and the like.
   */
  input?: {
    [k: string]: unknown;
  };
}
/**
 * Asks a model.
 */
export interface PromptFields {
  /**
   * The question. The event goes at `$ARGUMENTS`, or else at the end.
   */
  prompt: string;
  /**
   * The model to ask.
   */
  model?: string;
  /**
   * Let the turn go on after a refusal.
   */
  continueOnBlock?: boolean;
}
