//! OpenHands' tools. They are here, and not with the other agents', since OpenHands is a dialect too.

use std::sync::LazyLock;

use super::map::Envelope;
use super::{Role, Tool, ToolMap};

/// What the call of an MCP tool comes in.
pub const MCP_CALL: Envelope = Envelope { kind: "MCPToolAction", key: "data" };

const TOUCHING_NOTHING: &[&str] = &[
    "ask_oracle",
    "browser_click",
    "browser_close_tab",
    "browser_get_content",
    "browser_get_state",
    "browser_get_storage",
    "browser_go_back",
    "browser_list_tabs",
    "browser_scroll",
    "browser_set_storage",
    "browser_start_recording",
    "browser_stop_recording",
    "browser_switch_tab",
    "browser_type",
    "delegate",
    "finish",
    "inspect_image_with_vision",
    "route_task_to_model",
    "sleeptime_compute",
    "start_child_conversation",
    "switch_llm",
    "task_tracker",
    "think",
    "tom_consult",
    "workflow",
];

pub static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| {
    let mut rows = vec![terminal("terminal")];
    rows.extend(editor("file_editor"));
    rows.extend(of_presets().map(Tool::alias));
    rows.extend(editor("planning_file_editor").map(Tool::alias));
    // Its older names for those two, and names that a program may give to tools of its own.
    rows.extend(editor("str_replace_editor").map(Tool::alias));
    let others = [
        terminal("execute_bash"),
        terminal("bash"),
        Tool::new("run_shell_command", "Bash").key("is_background", "run_in_background"),
        Tool::new("replace", "Edit").key("allow_multiple", "replace_all"),
        Tool::new("grep_search", "Grep").key("dir_path", "path").key("include_pattern", "glob"),
        Tool::new("web_fetch", "WebFetch"),
        Tool::new("google_web_search", "WebSearch"),
    ];
    rows.extend(others.map(Tool::alias));
    rows.extend(TOUCHING_NOTHING.iter().map(|name| Tool::own(name)));
    ToolMap::new(rows).with_envelope(MCP_CALL)
});

fn terminal(name: &str) -> Tool {
    Tool::new(name, "Bash").key("command", "command").and_no_other_keys()
}

fn editor(name: &str) -> [Tool; 5] {
    let row = |command, canonical| {
        Tool::new(name, canonical).when("command", command).key("path", "file_path").and_no_other_keys()
    };
    [
        row("view", "Read"),
        row("create", "Write").key("file_text", "content"),
        row("str_replace", "Edit").key("old_str", "old_string").key("new_str", "new_string"),
        row("insert", "Edit").lacking("old_string").key("new_str", "new_string"),
        row("undo_edit", "Edit").lacking("old_string").lacking("new_string"),
    ]
}

/// The tools that only some of its presets have.
fn of_presets() -> [Tool; 10] {
    [
        Tool::new("apply_patch", "apply_patch").key("patch", "command"),
        Tool::new("read_file", "Read"),
        Tool::new("write_file", "Write"),
        Tool::new("edit", "Edit"),
        Tool::own("list_directory").that(Role::Reads, "dir_path"),
        Tool::new("grep", "Grep").key("include", "glob"),
        // Its own key is `path`. The other is for a program's own tool of this name.
        Tool::new("glob", "Glob").key("path", "path").key("dir_path", "path"),
        Tool::new("browser_navigate", "WebFetch").that(Role::Fetches, "url"),
        Tool::new("task", "Agent"),
        Tool::new("invoke_skill", "Skill").key("name", "skill"),
    ]
}
