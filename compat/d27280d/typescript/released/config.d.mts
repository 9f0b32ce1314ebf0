// The shapes of the release's JSON.

export type Include =
  | string
  | {
      path: string;
      strict?: boolean;
    };
export type Handler = {
  name?: string;
  if?: string;
  timeout?: Seconds;
  statusMessage?: string;
  once?: boolean;
  onFailure?: OnFailure;
} & Handler1;
export type Seconds = number;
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
export type RuleDecision = "deny" | "ask";
export interface HookFile {
  $schema?: string;
  description?: string;
  strict?: boolean;
  include?: Include[];
  hooks?: Events;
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
export interface Group {
  matcher?: string;
  hooks: Handler[];
}
export interface CommandFields {
  command: string;
  args?: string[];
  shell?: Shell;
  async?: boolean;
  asyncRewake?: boolean;
}
export interface RuleFields {
  commands?: string[];
  paths?: string[];
  except?: string[];
  access?: RuleAccess;
  decision: RuleDecision;
  reason?: string;
}
export interface HttpFields {
  url: string;
  headers?: {
    [k: string]: string;
  };
  allowedEnvVars?: string[];
}
export interface McpFields {
  server: string;
  tool: string;
  input?: {
    [k: string]: unknown;
  };
}
export interface PromptFields {
  prompt: string;
  model?: string;
  continueOnBlock?: boolean;
}
