//! VS Code's own agent, in Copilot Chat. It follows the hook code in the microsoft/vscode repository.

mod entry;
mod stand_in;
mod wire;

use std::sync::LazyLock;

use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::{Role, ShellKind, Tool, ToolMap};

use super::profile::{Abilities, Agent, TimeUnit, event};

pub static AGENT: Agent = Agent {
    name: "vscode",
    title: "VS Code",
    program: "code",
    dialect: None,
    events: || EVENTS.map(event).into(),
    tools: &TOOLS,
    // The user's terminal.
    shell_tool_on_windows: ShellKind::ANY,
    can: Abilities { ask: true, defer: false, rewrite: true, rewrite_when_asked: false, tell_failure: false },
    habits: Habits {
        caps_stops: false,
        marks_repeated_stops: true,
        after_a_blocked_stop: AfterBlockedStop::Nothing,
        context_on: Some(&["SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"]),
    },
    default_timeout: 30,
    timeout_unit: TimeUnit::Seconds,
    project_var: None,
    // It reads its hooks from Copilot CLI's folders.
    user_dir: |environment| Some(environment.home()?.join(".copilot")),
    protected: &["**/.github/hooks/", "~/.copilot/hooks/", "**/.vscode/settings.json", "~/**/Code/User/settings.json"],
    wire: wire::WIRE,
    entry: entry::ENTRY,
    stand_in: stand_in::STAND_IN,
    own_hooks: None,
};

const EVENTS: [&str; 8] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "Stop",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
];

const MULTI_REPLACE: &str = "multi_replace_string_in_file";

static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| {
    let on_a_file = |name, canonical| Tool::new(name, canonical).key("filePath", "file_path");
    let reading = |name, key| Tool::own(name).that(Role::Reads, key);
    let rows = [
        Tool::new("run_in_terminal", "Bash").key("isBackground", "run_in_background"),
        Tool::new("send_to_terminal", "Bash").alias(),
        on_a_file("read_file", "Read"),
        on_a_file("view_image", "Read").alias(),
        on_a_file("create_file", "Write"),
        on_a_file("replace_string_in_file", "Edit").key("oldString", "old_string").key("newString", "new_string"),
        on_a_file("insert_edit_into_file", "Edit").key("code", "new_string").alias(),
        Tool::own(MULTI_REPLACE).that(Role::Writes, "replacements.filePath"),
        Tool::new("apply_patch", "apply_patch").key("input", "command"),
        Tool::new("edit_notebook_file", "NotebookEdit").key("filePath", "notebook_path").key("newCode", "new_source"),
        // Its pattern for files may be a whole path.
        Tool::new("grep_search", "Grep")
            .key("query", "pattern")
            .key("includePattern", "glob")
            .that(Role::Reads, "glob"),
        Tool::new("file_search", "Glob").key("query", "pattern"),
        Tool::new("runSubagent", "Agent").key("agentName", "subagent_type"),
        Tool::own("create_directory").that(Role::Writes, "dirPath"),
        reading("list_dir", "path"),
        reading("get_errors", "filePaths"),
        reading("test_search", "filePaths"),
        reading("runTests", "files"),
        reading("run_notebook_cell", "filePath"),
        reading("read_notebook_cell_output", "filePath"),
        reading("copilot_getNotebookSummary", "filePath"),
    ];
    let judged_by_input = JUDGED_BY_INPUT.split_whitespace().map(|name| Tool::new(name, name));
    ToolMap::new(rows.into_iter().chain(judged_by_input).chain(TOUCHING_NOTHING.split_whitespace().map(Tool::own)))
});

/// A command with a list of arguments, or a URL that may name a file: rules read these as they do an unknown tool's.
const JUDGED_BY_INPUT: &str = "create_and_run_task fetch_webpage open_browser_page navigate_page open_simple_browser";

const TOUCHING_NOTHING: &str = "click_element create_new_jupyter_notebook create_new_workspace drag_element \
    execution_subagent explore_subagent get_changed_files get_project_setup_info get_search_view_results get_task_output \
    get_terminal_output get_vscode_api github_repo github_text_search handle_dialog hover_element install_extension \
    kill_terminal manage_todo_list memory read_page read_project_structure resolve_memory_file_uri run_playwright_code \
    run_task run_vscode_command screenshot_page search_subagent search_workspace_symbols semantic_search \
    session_store_sql skill switch_agent terminal_last_command terminal_selection testFailure tool_search type_in_page \
    vscode_askQuestions vscode_get_confirmation vscode_get_confirmation_with_options vscode_get_terminal_confirmation \
    vscode_reviewPlan";
