"""The events that hooks get and the replies that they give. `generate_types.py` writes this file."""

# fmt: off
# ruff: noqa: E501

from typing import Any, Literal, TypeAlias

from typing_extensions import NotRequired, TypedDict


class AsyncHookJSONOutput(TypedDict):
    async_: Literal[True]
    asyncTimeout: NotRequired[float]


class BaseHookInputEffort(TypedDict):
    level: str


class BaseHookInputContextWindow(TypedDict):
    context_window_size: float


class BaseHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]


class ConfigChangeHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["ConfigChange"]
    source: Literal["user_settings", "project_settings", "local_settings", "policy_settings", "skills"]
    file_path: NotRequired[str]


class ConfigChangeHookSpecificOutput(TypedDict):
    hookEventName: Literal["ConfigChange"]


class CwdChangedHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["CwdChanged"]
    old_cwd: str
    new_cwd: str


class CwdChangedHookSpecificOutput(TypedDict):
    hookEventName: Literal["CwdChanged"]
    watchPaths: NotRequired[list[str]]


class DirectoryAddedHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["DirectoryAdded"]
    directory: str
    source: Literal["slash_command", "register_repo_root"]


class DirectoryAddedHookSpecificOutput(TypedDict):
    hookEventName: Literal["DirectoryAdded"]


class ElicitationHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["Elicitation"]
    mcp_server_name: str
    elicitation_id: NotRequired[str]
    mode: NotRequired[Literal["form", "url"]]
    message: str
    url: NotRequired[str]
    requested_schema: NotRequired[dict[str, Any]]


class ElicitationHookSpecificOutput(TypedDict):
    hookEventName: Literal["Elicitation"]
    action: NotRequired[Literal["accept", "decline", "cancel"]]
    content: NotRequired[dict[str, Any]]


class ElicitationResultHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["ElicitationResult"]
    mcp_server_name: str
    elicitation_id: NotRequired[str]
    mode: NotRequired[Literal["form", "url"]]
    action: Literal["accept", "decline", "cancel"]
    content: NotRequired[dict[str, Any]]


class ElicitationResultHookSpecificOutput(TypedDict):
    hookEventName: Literal["ElicitationResult"]
    action: NotRequired[Literal["accept", "decline", "cancel"]]
    content: NotRequired[dict[str, Any]]


class FileChangedHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["FileChanged"]
    file_path: str
    event: Literal["change", "add", "unlink"]


class FileChangedHookSpecificOutput(TypedDict):
    hookEventName: Literal["FileChanged"]
    watchPaths: NotRequired[list[str]]


class PreToolUseHookInputMcpServer(TypedDict):
    name: str
    source: str
    built_in: NotRequired[Literal[True]]


class PreToolUseHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["PreToolUse"]
    tool_name: str
    tool_input: Any
    mcp_server: NotRequired[PreToolUseHookInputMcpServer]
    tool_use_id: str


class PostToolUseHookInputMcpServer(TypedDict):
    name: str
    source: str
    built_in: NotRequired[Literal[True]]


class PostToolUseHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["PostToolUse"]
    tool_name: str
    tool_input: Any
    mcp_server: NotRequired[PostToolUseHookInputMcpServer]
    tool_use_id: str
    tool_response: Any
    duration_ms: NotRequired[float]


class PostToolUseFailureHookInputMcpServer(TypedDict):
    name: str
    source: str
    built_in: NotRequired[Literal[True]]


class PostToolUseFailureHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["PostToolUseFailure"]
    tool_name: str
    tool_input: Any
    mcp_server: NotRequired[PostToolUseFailureHookInputMcpServer]
    tool_use_id: str
    error: str
    is_interrupt: NotRequired[bool]
    duration_ms: NotRequired[float]


class PostToolBatchHookInputToolCallsItem(TypedDict):
    tool_name: str
    tool_input: Any
    tool_use_id: str
    tool_response: NotRequired[Any]


class PostToolBatchHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["PostToolBatch"]
    tool_calls: list[PostToolBatchHookInputToolCallsItem]


class PermissionRequestHookInputMcpServer(TypedDict):
    name: str
    source: str
    built_in: NotRequired[Literal[True]]


class PermissionUpdateAddRulesRulesItem(TypedDict):
    toolName: str
    ruleContent: NotRequired[str]


class PermissionUpdateAddRules(TypedDict):
    type: Literal["addRules", "replaceRules", "removeRules"]
    behavior: Literal["allow", "deny", "ask"]
    rules: list[PermissionUpdateAddRulesRulesItem]
    destination: Literal["userSettings", "projectSettings", "localSettings", "session", "cliArg"]


class PermissionUpdateSetMode(TypedDict):
    type: Literal["setMode"]
    mode: Literal["default", "acceptEdits", "bypassPermissions", "plan", "dontAsk", "auto"]
    destination: Literal["userSettings", "projectSettings", "localSettings", "session", "cliArg"]


class PermissionUpdateAddDirectories(TypedDict):
    type: Literal["addDirectories", "removeDirectories"]
    directories: list[str]
    destination: Literal["userSettings", "projectSettings", "localSettings", "session", "cliArg"]


PermissionUpdate: TypeAlias = PermissionUpdateAddRules | PermissionUpdateSetMode | PermissionUpdateAddDirectories


class PermissionRequestHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["PermissionRequest"]
    tool_name: str
    tool_input: Any
    mcp_server: NotRequired[PermissionRequestHookInputMcpServer]
    tool_use_id: NotRequired[str]
    permission_suggestions: NotRequired[list[PermissionUpdate]]


class PermissionDeniedHookInputMcpServer(TypedDict):
    name: str
    source: str
    built_in: NotRequired[Literal[True]]


class PermissionDeniedHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["PermissionDenied"]
    tool_name: str
    tool_input: Any
    mcp_server: NotRequired[PermissionDeniedHookInputMcpServer]
    tool_use_id: str
    reason: str


class PreSkillShellCommandHookInputToolInput(TypedDict):
    command: str


class PreSkillShellCommandHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["PreSkillShellCommand"]
    tool_name: str
    tool_input: PreSkillShellCommandHookInputToolInput
    tool_use_id: str
    command_name: str
    command_source: NotRequired[str]
    invoked_by: Literal["user", "claude", "other"]


class UserPromptSubmitHookInputAttachmentsItem(TypedDict):
    type: Literal["image", "document"]
    media_type: NotRequired[str]
    file_path: NotRequired[str]


class UserPromptSubmitHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["UserPromptSubmit"]
    prompt: str
    session_title: NotRequired[str]
    source: NotRequired[Literal["user", "sdk", "system", "loop_wakeup", "schedule_wakeup", "poll_event"]]
    attachments: NotRequired[list[UserPromptSubmitHookInputAttachmentsItem]]


class UserPromptExpansionHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["UserPromptExpansion"]
    prompt: str
    expansion_type: Literal["slash_command", "mcp_prompt"]
    command_name: str
    command_args: str
    command_source: NotRequired[str]


class StopHookInputBackgroundTasksItem(TypedDict):
    id: str
    type: str
    status: str
    description: str
    command: NotRequired[str]
    agent_type: NotRequired[str]
    server: NotRequired[str]
    tool: NotRequired[str]
    name: NotRequired[str]


class StopHookInputSessionCronsItem(TypedDict):
    id: str
    schedule: str
    recurring: bool
    prompt: str


class StopHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["Stop"]
    stop_hook_active: bool
    last_assistant_message: NotRequired[str]
    background_tasks: NotRequired[list[StopHookInputBackgroundTasksItem]]
    session_crons: NotRequired[list[StopHookInputSessionCronsItem]]


class SubagentStopHookInputBackgroundTasksItem(TypedDict):
    id: str
    type: str
    status: str
    description: str
    command: NotRequired[str]
    agent_type: NotRequired[str]
    server: NotRequired[str]
    tool: NotRequired[str]
    name: NotRequired[str]


class SubagentStopHookInputSessionCronsItem(TypedDict):
    id: str
    schedule: str
    recurring: bool
    prompt: str


class SubagentStopHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: str
    agent_type: str
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["SubagentStop"]
    stop_hook_active: bool
    last_assistant_message: NotRequired[str]
    background_tasks: NotRequired[list[SubagentStopHookInputBackgroundTasksItem]]
    session_crons: NotRequired[list[SubagentStopHookInputSessionCronsItem]]
    agent_transcript_path: str


class TeammateIdleHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["TeammateIdle"]
    teammate_name: str
    team_name: str


class TaskCompletedHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["TaskCompleted"]
    task_id: str
    task_subject: str
    task_description: NotRequired[str]
    teammate_name: NotRequired[str]
    team_name: NotRequired[str]


class TaskCreatedHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["TaskCreated"]
    task_id: str
    task_subject: str
    task_description: NotRequired[str]
    teammate_name: NotRequired[str]
    team_name: NotRequired[str]


class SessionStartHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["SessionStart"]
    source: Literal["startup", "resume", "clear", "compact", "fork"]
    session_title: NotRequired[str]
    seconds_since_last_response: NotRequired[float]
    context_tokens: NotRequired[float]
    prompt_cache_likely_expired: NotRequired[bool]
    estimated_cache_write_usd: NotRequired[float]


class SubagentStartHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: str
    agent_type: str
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["SubagentStart"]


class SetupHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["Setup"]
    trigger: Literal["init", "maintenance"]


class SessionEndHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["SessionEnd"]
    reason: Literal["clear", "resume", "logout", "prompt_input_exit", "other"]


class PreCompactHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["PreCompact"]
    trigger: Literal["manual", "auto"]
    custom_instructions: str | None


class PostCompactHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["PostCompact"]
    trigger: Literal["manual", "auto"]
    compact_summary: str


class PreModelSwitchHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["PreModelSwitch"]
    from_model: str
    to_model: str
    requested_model: str | None
    source: Literal["command", "picker", "sdk"]
    context_tokens: float
    prompt_cache_warm: bool
    cache_ttl: Literal["5m", "1h"]
    estimated_cache_write_usd: float
    pricing: Literal["configured", "catalog", "default"]


class PostModelSwitchHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["PostModelSwitch"]
    from_model: str
    to_model: str
    requested_model: str | None
    source: Literal["command", "picker", "sdk", "auto", "resume"]
    context_tokens: float
    prompt_cache_warm: bool
    cache_ttl: Literal["5m", "1h"]
    estimated_cache_write_usd: float
    pricing: Literal["configured", "catalog", "default"]


class WorktreeCreateHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["WorktreeCreate"]
    name: str


class WorktreeRemoveHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["WorktreeRemove"]
    worktree_path: str


class MessageDisplayHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["MessageDisplay"]
    turn_id: str
    message_id: str
    index: float
    final: bool
    delta: str


class NotificationHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["Notification"]
    notification_type: str
    message: str
    title: NotRequired[str]


class StopFailureHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["StopFailure"]
    error: Literal["authentication_failed", "oauth_org_not_allowed", "account_on_hold", "verification_required", "billing_error", "rate_limit", "overloaded", "invalid_request", "model_not_found", "server_error", "max_output_tokens", "cloud_credential_error", "unknown"]
    error_details: NotRequired[str]
    last_assistant_message: NotRequired[str]


class InstructionsLoadedHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["InstructionsLoaded"]
    file_path: str
    memory_type: Literal["User", "Project", "Local", "Managed"]
    load_reason: Literal["session_start", "nested_traversal", "path_glob_match", "include", "compact"]
    globs: NotRequired[list[str]]
    trigger_file_path: NotRequired[str]
    parent_file_path: NotRequired[str]


class InterruptHookInput(TypedDict):
    session_id: str
    transcript_path: str
    cwd: str
    prompt_id: NotRequired[str]
    permission_mode: NotRequired[str]
    agent_id: NotRequired[str]
    agent_type: NotRequired[str]
    model: NotRequired[str]
    effort: NotRequired[BaseHookInputEffort]
    context_window: NotRequired[BaseHookInputContextWindow]
    hook_event_name: Literal["Interrupt"]
    source: Literal["user", "session", "system"]
    via: NotRequired[Literal["terminal", "client"]]
    reason: Literal["stop", "permission_denied", "rewind", "other"]


HookInput: TypeAlias = PreToolUseHookInput | PostToolUseHookInput | PostToolUseFailureHookInput | PostToolBatchHookInput | PermissionRequestHookInput | PermissionDeniedHookInput | PreSkillShellCommandHookInput | UserPromptSubmitHookInput | UserPromptExpansionHookInput | StopHookInput | SubagentStopHookInput | TeammateIdleHookInput | TaskCompletedHookInput | TaskCreatedHookInput | SessionStartHookInput | SubagentStartHookInput | SetupHookInput | SessionEndHookInput | PreCompactHookInput | PostCompactHookInput | PreModelSwitchHookInput | PostModelSwitchHookInput | ConfigChangeHookInput | ElicitationHookInput | ElicitationResultHookInput | WorktreeCreateHookInput | WorktreeRemoveHookInput | CwdChangedHookInput | FileChangedHookInput | MessageDisplayHookInput | NotificationHookInput | StopFailureHookInput | InstructionsLoadedHookInput | DirectoryAddedHookInput | InterruptHookInput


class PreToolUseHookSpecificOutput(TypedDict):
    hookEventName: Literal["PreToolUse"]
    permissionDecision: NotRequired[Literal["allow", "deny", "ask", "defer"]]
    permissionDecisionReason: NotRequired[str]
    updatedInput: NotRequired[dict[str, Any]]
    additionalContext: NotRequired[str]


class PostToolUseHookSpecificOutput(TypedDict):
    hookEventName: Literal["PostToolUse"]
    additionalContext: NotRequired[str]
    updatedMCPToolOutput: NotRequired[Any]
    updatedToolOutput: NotRequired[Any]
    classifierContext: NotRequired[str]


class PostToolUseFailureHookSpecificOutput(TypedDict):
    hookEventName: Literal["PostToolUseFailure"]
    additionalContext: NotRequired[str]


class PostToolBatchHookSpecificOutput(TypedDict):
    hookEventName: Literal["PostToolBatch"]
    additionalContext: NotRequired[str]


class PermissionRequestHookSpecificOutputDecisionAllow(TypedDict):
    behavior: Literal["allow"]
    updatedInput: NotRequired[dict[str, Any]]
    updatedPermissions: NotRequired[list[PermissionUpdate]]


class PermissionRequestHookSpecificOutputDecisionDeny(TypedDict):
    behavior: Literal["deny"]
    message: NotRequired[str]
    interrupt: NotRequired[bool]


class PermissionRequestHookSpecificOutput(TypedDict):
    hookEventName: Literal["PermissionRequest"]
    decision: PermissionRequestHookSpecificOutputDecisionAllow | PermissionRequestHookSpecificOutputDecisionDeny


class PermissionDeniedHookSpecificOutput(TypedDict):
    hookEventName: Literal["PermissionDenied"]
    retry: NotRequired[bool]


class PreSkillShellCommandHookSpecificOutput(TypedDict):
    hookEventName: Literal["PreSkillShellCommand"]
    permissionDecision: NotRequired[Literal["allow", "deny", "ask", "defer"]]
    permissionDecisionReason: NotRequired[str]
    updatedInput: NotRequired[dict[str, Any]]


class UserPromptSubmitHookSpecificOutput(TypedDict):
    hookEventName: Literal["UserPromptSubmit"]
    additionalContext: NotRequired[str]
    sessionTitle: NotRequired[str]
    suppressOriginalPrompt: NotRequired[bool]


class UserPromptExpansionHookSpecificOutput(TypedDict):
    hookEventName: Literal["UserPromptExpansion"]
    additionalContext: NotRequired[str]
    suppressOriginalPrompt: NotRequired[bool]


class StopHookSpecificOutput(TypedDict):
    hookEventName: Literal["Stop"]
    additionalContext: NotRequired[str]


class SubagentStopHookSpecificOutput(TypedDict):
    hookEventName: Literal["SubagentStop"]
    additionalContext: NotRequired[str]


class TeammateIdleHookSpecificOutput(TypedDict):
    hookEventName: Literal["TeammateIdle"]


class TaskCompletedHookSpecificOutput(TypedDict):
    hookEventName: Literal["TaskCompleted"]


class TaskCreatedHookSpecificOutput(TypedDict):
    hookEventName: Literal["TaskCreated"]


class SessionStartHookSpecificOutput(TypedDict):
    hookEventName: Literal["SessionStart"]
    additionalContext: NotRequired[str]
    initialUserMessage: NotRequired[str]
    sessionTitle: NotRequired[str]
    watchPaths: NotRequired[list[str]]
    reloadSkills: NotRequired[bool]


class SubagentStartHookSpecificOutput(TypedDict):
    hookEventName: Literal["SubagentStart"]
    additionalContext: NotRequired[str]


class SetupHookSpecificOutput(TypedDict):
    hookEventName: Literal["Setup"]
    additionalContext: NotRequired[str]


class SessionEndHookSpecificOutput(TypedDict):
    hookEventName: Literal["SessionEnd"]


class PreCompactHookSpecificOutput(TypedDict):
    hookEventName: Literal["PreCompact"]


class PostCompactHookSpecificOutput(TypedDict):
    hookEventName: Literal["PostCompact"]


class PreModelSwitchHookSpecificOutput(TypedDict):
    hookEventName: Literal["PreModelSwitch"]
    permissionDecision: NotRequired[Literal["allow", "deny", "ask"]]
    permissionDecisionReason: NotRequired[str]


class PostModelSwitchHookSpecificOutput(TypedDict):
    hookEventName: Literal["PostModelSwitch"]
    additionalContext: NotRequired[str]


class WorktreeCreateHookSpecificOutput(TypedDict):
    hookEventName: Literal["WorktreeCreate"]
    worktreePath: NotRequired[str]


class WorktreeRemoveHookSpecificOutput(TypedDict):
    hookEventName: Literal["WorktreeRemove"]


class MessageDisplayHookSpecificOutput(TypedDict):
    hookEventName: Literal["MessageDisplay"]
    displayContent: NotRequired[str]


class NotificationHookSpecificOutput(TypedDict):
    hookEventName: Literal["Notification"]


class StopFailureHookSpecificOutput(TypedDict):
    hookEventName: Literal["StopFailure"]


class InstructionsLoadedHookSpecificOutput(TypedDict):
    hookEventName: Literal["InstructionsLoaded"]


class InterruptHookSpecificOutput(TypedDict):
    hookEventName: Literal["Interrupt"]


class SyncHookJSONOutput(TypedDict):
    continue_: NotRequired[bool]
    suppressOutput: NotRequired[bool]
    stopReason: NotRequired[str]
    decision: NotRequired[Literal["approve", "block"]]
    reason: NotRequired[str]
    systemMessage: NotRequired[str]
    terminalSequence: NotRequired[str]
    hookSpecificOutput: NotRequired[PreToolUseHookSpecificOutput | PostToolUseHookSpecificOutput | PostToolUseFailureHookSpecificOutput | PostToolBatchHookSpecificOutput | PermissionRequestHookSpecificOutput | PermissionDeniedHookSpecificOutput | PreSkillShellCommandHookSpecificOutput | UserPromptSubmitHookSpecificOutput | UserPromptExpansionHookSpecificOutput | StopHookSpecificOutput | SubagentStopHookSpecificOutput | TeammateIdleHookSpecificOutput | TaskCompletedHookSpecificOutput | TaskCreatedHookSpecificOutput | SessionStartHookSpecificOutput | SubagentStartHookSpecificOutput | SetupHookSpecificOutput | SessionEndHookSpecificOutput | PreCompactHookSpecificOutput | PostCompactHookSpecificOutput | PreModelSwitchHookSpecificOutput | PostModelSwitchHookSpecificOutput | ConfigChangeHookSpecificOutput | ElicitationHookSpecificOutput | ElicitationResultHookSpecificOutput | WorktreeCreateHookSpecificOutput | WorktreeRemoveHookSpecificOutput | CwdChangedHookSpecificOutput | FileChangedHookSpecificOutput | MessageDisplayHookSpecificOutput | NotificationHookSpecificOutput | StopFailureHookSpecificOutput | InstructionsLoadedHookSpecificOutput | DirectoryAddedHookSpecificOutput | InterruptHookSpecificOutput]


HookJSONOutput: TypeAlias = SyncHookJSONOutput | AsyncHookJSONOutput
