// The shapes of the release's JSON.

export type HookInput =
  | PreToolUseHookInput
  | PostToolUseHookInput
  | PostToolUseFailureHookInput
  | PostToolBatchHookInput
  | PermissionRequestHookInput
  | PermissionDeniedHookInput
  | PreSkillShellCommandHookInput
  | UserPromptSubmitHookInput
  | UserPromptExpansionHookInput
  | StopHookInput
  | SubagentStopHookInput
  | TeammateIdleHookInput
  | TaskCompletedHookInput
  | TaskCreatedHookInput
  | SessionStartHookInput
  | SubagentStartHookInput
  | SetupHookInput
  | SessionEndHookInput
  | PreCompactHookInput
  | PostCompactHookInput
  | PreModelSwitchHookInput
  | PostModelSwitchHookInput
  | ConfigChangeHookInput
  | ElicitationHookInput
  | ElicitationResultHookInput
  | WorktreeCreateHookInput
  | WorktreeRemoveHookInput
  | CwdChangedHookInput
  | FileChangedHookInput
  | MessageDisplayHookInput
  | NotificationHookInput
  | StopFailureHookInput
  | InstructionsLoadedHookInput
  | DirectoryAddedHookInput
  | InterruptHookInput;
export type PreToolUseHookInput = BaseHookInput & {
  hook_event_name: "PreToolUse";
  tool_name: string;
  tool_input: unknown;
  mcp_server?: {
    name: string;
    source: string;
    built_in?: true;
  };
  tool_use_id: string;
};
export type PostToolUseHookInput = BaseHookInput & {
  hook_event_name: "PostToolUse";
  tool_name: string;
  tool_input: unknown;
  mcp_server?: {
    name: string;
    source: string;
    built_in?: true;
  };
  tool_use_id: string;
  tool_response: unknown;
  duration_ms?: number;
};
export type PostToolUseFailureHookInput = BaseHookInput & {
  hook_event_name: "PostToolUseFailure";
  tool_name: string;
  tool_input: unknown;
  mcp_server?: {
    name: string;
    source: string;
    built_in?: true;
  };
  tool_use_id: string;
  error: string;
  is_interrupt?: boolean;
  duration_ms?: number;
};
export type PostToolBatchHookInput = BaseHookInput & {
  hook_event_name: "PostToolBatch";
  tool_calls: {
    tool_name: string;
    tool_input: unknown;
    tool_use_id: string;
    tool_response?: unknown;
  }[];
};
export type PermissionRequestHookInput = BaseHookInput & {
  hook_event_name: "PermissionRequest";
  tool_name: string;
  tool_input: unknown;
  mcp_server?: {
    name: string;
    source: string;
    built_in?: true;
  };
  tool_use_id?: string;
  permission_suggestions?: PermissionUpdate[];
};
export type PermissionUpdate =
  | {
      type: "addRules" | "replaceRules" | "removeRules";
      behavior: "allow" | "deny" | "ask";
      rules: {
        toolName: string;
        ruleContent?: string;
      }[];
      destination: "userSettings" | "projectSettings" | "localSettings" | "session" | "cliArg";
    }
  | {
      type: "setMode";
      mode: "default" | "acceptEdits" | "bypassPermissions" | "plan" | "dontAsk" | "auto";
      destination: "userSettings" | "projectSettings" | "localSettings" | "session" | "cliArg";
    }
  | {
      type: "addDirectories" | "removeDirectories";
      directories: string[];
      destination: "userSettings" | "projectSettings" | "localSettings" | "session" | "cliArg";
    };
export type PermissionDeniedHookInput = BaseHookInput & {
  hook_event_name: "PermissionDenied";
  tool_name: string;
  tool_input: unknown;
  mcp_server?: {
    name: string;
    source: string;
    built_in?: true;
  };
  tool_use_id: string;
  reason: string;
};
export type PreSkillShellCommandHookInput = BaseHookInput & {
  hook_event_name: "PreSkillShellCommand";
  tool_name: string;
  tool_input: {
    command: string;
  };
  tool_use_id: string;
  command_name: string;
  command_source?: string;
  invoked_by: "user" | "claude" | "other";
};
export type UserPromptSubmitHookInput = BaseHookInput & {
  hook_event_name: "UserPromptSubmit";
  prompt: string;
  session_title?: string;
  source?: "user" | "sdk" | "system" | "loop_wakeup" | "schedule_wakeup" | "poll_event";
  attachments?: {
    type: "image" | "document";
    media_type?: string;
    file_path?: string;
  }[];
};
export type UserPromptExpansionHookInput = BaseHookInput & {
  hook_event_name: "UserPromptExpansion";
  prompt: string;
  expansion_type: "slash_command" | "mcp_prompt";
  command_name: string;
  command_args: string;
  command_source?: string;
};
export type StopHookInput = BaseHookInput & {
  hook_event_name: "Stop";
  stop_hook_active: boolean;
  last_assistant_message?: string;
  background_tasks?: {
    id: string;
    type: string;
    status: string;
    description: string;
    command?: string;
    agent_type?: string;
    server?: string;
    tool?: string;
    name?: string;
  }[];
  session_crons?: {
    id: string;
    schedule: string;
    recurring: boolean;
    prompt: string;
  }[];
};
export type SubagentStopHookInput = BaseHookInput & {
  hook_event_name: "SubagentStop";
  stop_hook_active: boolean;
  last_assistant_message?: string;
  background_tasks?: {
    id: string;
    type: string;
    status: string;
    description: string;
    command?: string;
    agent_type?: string;
    server?: string;
    tool?: string;
    name?: string;
  }[];
  session_crons?: {
    id: string;
    schedule: string;
    recurring: boolean;
    prompt: string;
  }[];
  agent_id: string;
  agent_type: string;
  agent_transcript_path: string;
};
export type TeammateIdleHookInput = BaseHookInput & {
  hook_event_name: "TeammateIdle";
  teammate_name: string;
  team_name: string;
};
export type TaskCompletedHookInput = BaseHookInput & {
  hook_event_name: "TaskCompleted";
  task_id: string;
  task_subject: string;
  task_description?: string;
  teammate_name?: string;
  team_name?: string;
};
export type TaskCreatedHookInput = BaseHookInput & {
  hook_event_name: "TaskCreated";
  task_id: string;
  task_subject: string;
  task_description?: string;
  teammate_name?: string;
  team_name?: string;
};
export type SessionStartHookInput = BaseHookInput & {
  hook_event_name: "SessionStart";
  source: "startup" | "resume" | "clear" | "compact" | "fork";
  session_title?: string;
  seconds_since_last_response?: number;
  context_tokens?: number;
  prompt_cache_likely_expired?: boolean;
  estimated_cache_write_usd?: number;
};
export type SubagentStartHookInput = BaseHookInput & {
  hook_event_name: "SubagentStart";
  agent_id: string;
  agent_type: string;
};
export type SetupHookInput = BaseHookInput & {
  hook_event_name: "Setup";
  trigger: "init" | "maintenance";
};
export type SessionEndHookInput = BaseHookInput & {
  hook_event_name: "SessionEnd";
  reason: "clear" | "resume" | "logout" | "prompt_input_exit" | "other";
};
export type PreCompactHookInput = BaseHookInput & {
  hook_event_name: "PreCompact";
  trigger: "manual" | "auto";
  custom_instructions: string | null;
};
export type PostCompactHookInput = BaseHookInput & {
  hook_event_name: "PostCompact";
  trigger: "manual" | "auto";
  compact_summary: string;
};
export type PreModelSwitchHookInput = BaseHookInput & {
  hook_event_name: "PreModelSwitch";
  from_model: string;
  to_model: string;
  requested_model: string | null;
  source: "command" | "picker" | "sdk";
  context_tokens: number;
  prompt_cache_warm: boolean;
  cache_ttl: "5m" | "1h";
  estimated_cache_write_usd: number;
  pricing: "configured" | "catalog" | "default";
};
export type PostModelSwitchHookInput = BaseHookInput & {
  hook_event_name: "PostModelSwitch";
  from_model: string;
  to_model: string;
  requested_model: string | null;
  source: "command" | "picker" | "sdk" | "auto" | "resume";
  context_tokens: number;
  prompt_cache_warm: boolean;
  cache_ttl: "5m" | "1h";
  estimated_cache_write_usd: number;
  pricing: "configured" | "catalog" | "default";
};
export type ConfigChangeHookInput = BaseHookInput & {
  hook_event_name: "ConfigChange";
  source: "user_settings" | "project_settings" | "local_settings" | "policy_settings" | "skills";
  file_path?: string;
};
export type ElicitationHookInput = BaseHookInput & {
  hook_event_name: "Elicitation";
  mcp_server_name: string;
  elicitation_id?: string;
  mode?: "form" | "url";
  message: string;
  url?: string;
  requested_schema?: {
    [k: string]: unknown;
  };
};
export type ElicitationResultHookInput = BaseHookInput & {
  hook_event_name: "ElicitationResult";
  mcp_server_name: string;
  elicitation_id?: string;
  mode?: "form" | "url";
  action: "accept" | "decline" | "cancel";
  content?: {
    [k: string]: unknown;
  };
};
export type WorktreeCreateHookInput = BaseHookInput & {
  hook_event_name: "WorktreeCreate";
  name: string;
};
export type WorktreeRemoveHookInput = BaseHookInput & {
  hook_event_name: "WorktreeRemove";
  worktree_path: string;
};
export type CwdChangedHookInput = BaseHookInput & {
  hook_event_name: "CwdChanged";
  old_cwd: string;
  new_cwd: string;
};
export type FileChangedHookInput = BaseHookInput & {
  hook_event_name: "FileChanged";
  file_path: string;
  event: "change" | "add" | "unlink";
};
export type MessageDisplayHookInput = BaseHookInput & {
  hook_event_name: "MessageDisplay";
  turn_id: string;
  message_id: string;
  index: number;
  final: boolean;
  delta: string;
};
export type NotificationHookInput = BaseHookInput & {
  hook_event_name: "Notification";
  notification_type: string;
  message: string;
  title?: string;
};
export type StopFailureHookInput = BaseHookInput & {
  hook_event_name: "StopFailure";
  error:
    | "authentication_failed"
    | "oauth_org_not_allowed"
    | "account_on_hold"
    | "verification_required"
    | "billing_error"
    | "rate_limit"
    | "overloaded"
    | "invalid_request"
    | "model_not_found"
    | "server_error"
    | "max_output_tokens"
    | "cloud_credential_error"
    | "unknown";
  error_details?: string;
  last_assistant_message?: string;
};
export type InstructionsLoadedHookInput = BaseHookInput & {
  hook_event_name: "InstructionsLoaded";
  file_path: string;
  memory_type: "User" | "Project" | "Local" | "Managed";
  load_reason: "session_start" | "nested_traversal" | "path_glob_match" | "include" | "compact";
  globs?: string[];
  trigger_file_path?: string;
  parent_file_path?: string;
};
export type DirectoryAddedHookInput = BaseHookInput & {
  hook_event_name: "DirectoryAdded";
  directory: string;
  source: "slash_command" | "register_repo_root";
};
export type InterruptHookInput = BaseHookInput & {
  hook_event_name: "Interrupt";
  source: "user" | "session" | "system";
  via?: "terminal" | "client";
  reason: "stop" | "permission_denied" | "rewind" | "other";
};
export type HookJSONOutput = SyncHookJSONOutput | AsyncHookJSONOutput;
export interface BaseHookInput {
  session_id: string;
  transcript_path: string;
  cwd: string;
  prompt_id?: string;
  permission_mode?: string;
  agent_id?: string;
  agent_type?: string;
  model?: string;
  effort?: {
    level: string;
  };
  context_window?: {
    context_window_size: number;
  };
}
export interface SyncHookJSONOutput {
  continue?: boolean;
  suppressOutput?: boolean;
  stopReason?: string;
  decision?: "approve" | "block";
  reason?: string;
  systemMessage?: string;
  terminalSequence?: string;
  hookSpecificOutput?:
    | PreToolUseHookSpecificOutput
    | PostToolUseHookSpecificOutput
    | PostToolUseFailureHookSpecificOutput
    | PostToolBatchHookSpecificOutput
    | PermissionRequestHookSpecificOutput
    | PermissionDeniedHookSpecificOutput
    | PreSkillShellCommandHookSpecificOutput
    | UserPromptSubmitHookSpecificOutput
    | UserPromptExpansionHookSpecificOutput
    | StopHookSpecificOutput
    | SubagentStopHookSpecificOutput
    | TeammateIdleHookSpecificOutput
    | TaskCompletedHookSpecificOutput
    | TaskCreatedHookSpecificOutput
    | SessionStartHookSpecificOutput
    | SubagentStartHookSpecificOutput
    | SetupHookSpecificOutput
    | SessionEndHookSpecificOutput
    | PreCompactHookSpecificOutput
    | PostCompactHookSpecificOutput
    | PreModelSwitchHookSpecificOutput
    | PostModelSwitchHookSpecificOutput
    | ConfigChangeHookSpecificOutput
    | ElicitationHookSpecificOutput
    | ElicitationResultHookSpecificOutput
    | WorktreeCreateHookSpecificOutput
    | WorktreeRemoveHookSpecificOutput
    | CwdChangedHookSpecificOutput
    | FileChangedHookSpecificOutput
    | MessageDisplayHookSpecificOutput
    | NotificationHookSpecificOutput
    | StopFailureHookSpecificOutput
    | InstructionsLoadedHookSpecificOutput
    | DirectoryAddedHookSpecificOutput
    | InterruptHookSpecificOutput;
}
export interface PreToolUseHookSpecificOutput {
  hookEventName: "PreToolUse";
  permissionDecision?: "allow" | "deny" | "ask" | "defer";
  permissionDecisionReason?: string;
  updatedInput?: {
    [k: string]: unknown;
  };
  additionalContext?: string;
}
export interface PostToolUseHookSpecificOutput {
  hookEventName: "PostToolUse";
  additionalContext?: string;
  updatedMCPToolOutput?: unknown;
  updatedToolOutput?: unknown;
  classifierContext?: string;
}
export interface PostToolUseFailureHookSpecificOutput {
  hookEventName: "PostToolUseFailure";
  additionalContext?: string;
}
export interface PostToolBatchHookSpecificOutput {
  hookEventName: "PostToolBatch";
  additionalContext?: string;
}
export interface PermissionRequestHookSpecificOutput {
  hookEventName: "PermissionRequest";
  decision:
    | {
        behavior: "allow";
        updatedInput?: {
          [k: string]: unknown;
        };
        updatedPermissions?: PermissionUpdate[];
      }
    | {
        behavior: "deny";
        message?: string;
        interrupt?: boolean;
      };
}
export interface PermissionDeniedHookSpecificOutput {
  hookEventName: "PermissionDenied";
  retry?: boolean;
}
export interface PreSkillShellCommandHookSpecificOutput {
  hookEventName: "PreSkillShellCommand";
  permissionDecision?: "allow" | "deny" | "ask" | "defer";
  permissionDecisionReason?: string;
  updatedInput?: {
    [k: string]: unknown;
  };
}
export interface UserPromptSubmitHookSpecificOutput {
  hookEventName: "UserPromptSubmit";
  additionalContext?: string;
  sessionTitle?: string;
  suppressOriginalPrompt?: boolean;
}
export interface UserPromptExpansionHookSpecificOutput {
  hookEventName: "UserPromptExpansion";
  additionalContext?: string;
  suppressOriginalPrompt?: boolean;
}
export interface StopHookSpecificOutput {
  hookEventName: "Stop";
  additionalContext?: string;
}
export interface SubagentStopHookSpecificOutput {
  hookEventName: "SubagentStop";
  additionalContext?: string;
}
export interface TeammateIdleHookSpecificOutput {
  hookEventName: "TeammateIdle";
}
export interface TaskCompletedHookSpecificOutput {
  hookEventName: "TaskCompleted";
}
export interface TaskCreatedHookSpecificOutput {
  hookEventName: "TaskCreated";
}
export interface SessionStartHookSpecificOutput {
  hookEventName: "SessionStart";
  additionalContext?: string;
  initialUserMessage?: string;
  sessionTitle?: string;
  watchPaths?: string[];
  reloadSkills?: boolean;
}
export interface SubagentStartHookSpecificOutput {
  hookEventName: "SubagentStart";
  additionalContext?: string;
}
export interface SetupHookSpecificOutput {
  hookEventName: "Setup";
  additionalContext?: string;
}
export interface SessionEndHookSpecificOutput {
  hookEventName: "SessionEnd";
}
export interface PreCompactHookSpecificOutput {
  hookEventName: "PreCompact";
}
export interface PostCompactHookSpecificOutput {
  hookEventName: "PostCompact";
}
export interface PreModelSwitchHookSpecificOutput {
  hookEventName: "PreModelSwitch";
  permissionDecision?: "allow" | "deny" | "ask";
  permissionDecisionReason?: string;
}
export interface PostModelSwitchHookSpecificOutput {
  hookEventName: "PostModelSwitch";
  additionalContext?: string;
}
export interface ConfigChangeHookSpecificOutput {
  hookEventName: "ConfigChange";
}
export interface ElicitationHookSpecificOutput {
  hookEventName: "Elicitation";
  action?: "accept" | "decline" | "cancel";
  content?: {
    [k: string]: unknown;
  };
}
export interface ElicitationResultHookSpecificOutput {
  hookEventName: "ElicitationResult";
  action?: "accept" | "decline" | "cancel";
  content?: {
    [k: string]: unknown;
  };
}
export interface WorktreeCreateHookSpecificOutput {
  hookEventName: "WorktreeCreate";
  worktreePath?: string;
}
export interface WorktreeRemoveHookSpecificOutput {
  hookEventName: "WorktreeRemove";
}
export interface CwdChangedHookSpecificOutput {
  hookEventName: "CwdChanged";
  watchPaths?: string[];
}
export interface FileChangedHookSpecificOutput {
  hookEventName: "FileChanged";
  watchPaths?: string[];
}
export interface MessageDisplayHookSpecificOutput {
  hookEventName: "MessageDisplay";
  displayContent?: string;
}
export interface NotificationHookSpecificOutput {
  hookEventName: "Notification";
}
export interface StopFailureHookSpecificOutput {
  hookEventName: "StopFailure";
}
export interface InstructionsLoadedHookSpecificOutput {
  hookEventName: "InstructionsLoaded";
}
export interface DirectoryAddedHookSpecificOutput {
  hookEventName: "DirectoryAdded";
}
export interface InterruptHookSpecificOutput {
  hookEventName: "Interrupt";
}
export interface AsyncHookJSONOutput {
  async: true;
  asyncTimeout?: number;
}
export interface HookEvent {
  event_type: "PreToolUse" | "PostToolUse" | "UserPromptSubmit" | "SessionStart" | "SessionEnd" | "Stop";
  tool_name?: string | null;
  tool_input?: {
    [k: string]: unknown;
  } | null;
  tool_response?: {
    [k: string]: unknown;
  } | null;
  message?: string | null;
  session_id?: string | null;
  working_dir?: string | null;
  metadata?: {
    [k: string]: unknown;
  };
  tool_use_id?: string | null;
}
