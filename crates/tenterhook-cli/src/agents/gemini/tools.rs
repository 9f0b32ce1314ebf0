//! Gemini's tools.

use std::sync::LazyLock;

use tenterhook_core::tools::{Role, Tool, ToolMap};

const TOUCHING_NOTHING: &[&str] = &[
    "ask_user",
    "complete_task",
    "enter_plan_mode",
    "exit_plan_mode",
    "get_internal_docs",
    "list_background_processes",
    "list_mcp_resources",
    "read_background_output",
    "tracker_add_dependency",
    "tracker_create_task",
    "tracker_get_task",
    "tracker_list_tasks",
    "tracker_update_task",
    "tracker_visualize",
    "update_topic",
    "write_todos",
    "analyze_screenshot",
];

/// Its browser subagent's other tools are an MCP server's. Like any such, they are judged by their input.
pub static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| {
    let search = |name| Tool::new(name, "Grep").key("dir_path", "path").key("include_pattern", "glob");
    let rows = [
        Tool::new("run_shell_command", "Bash").key("is_background", "run_in_background"),
        Tool::new("read_file", "Read"),
        Tool::new("write_file", "Write"),
        Tool::new("replace", "Edit").key("allow_multiple", "replace_all"),
        search("grep_search"),
        search("search_file_content").alias(),
        Tool::new("glob", "Glob").key("dir_path", "path"),
        Tool::own("list_directory").that(Role::Reads, "dir_path"),
        Tool::own("read_many_files").that(Role::Reads, "include").that(Role::Reads, "paths"),
        Tool::own("read_mcp_resource").that(Role::Fetches, "uri"),
        Tool::new("web_fetch", "WebFetch"),
        Tool::new("google_web_search", "WebSearch"),
        Tool::new("invoke_agent", "Agent").key("agent_name", "subagent_type"),
        Tool::new("activate_skill", "Skill").key("name", "skill"),
    ];
    ToolMap::new(rows.into_iter().chain(TOUCHING_NOTHING.iter().map(|name| Tool::own(name))))
});
