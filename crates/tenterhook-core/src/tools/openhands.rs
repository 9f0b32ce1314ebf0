//! OpenHands' tools. They are here, and not with the other agents', since OpenHands is a dialect too.

use std::sync::LazyLock;

use super::{Tool, ToolMap};

pub static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| {
    let editor = |command, canonical| {
        Tool::new("file_editor", canonical).when("command", command).key("path", "file_path").and_no_other_keys()
    };
    ToolMap::new([
        Tool::new("terminal", "Bash").key("command", "command").and_no_other_keys(),
        editor("view", "Read"),
        editor("create", "Write").key("file_text", "content"),
        editor("str_replace", "Edit").key("old_str", "old_string").key("new_str", "new_string"),
        editor("insert", "Edit").lacking("old_string").key("new_str", "new_string"),
        editor("undo_edit", "Edit").lacking("old_string").lacking("new_string"),
        // The tools of its presets for other families of models.
        Tool::new("apply_patch", "apply_patch").key("patch", "command").alias(),
        Tool::new("read_file", "Read").alias(),
        Tool::new("write_file", "Write").alias(),
        Tool::new("edit", "Edit").alias(),
        Tool::new("grep", "Grep").key("include", "glob").alias(),
        Tool::new("glob", "Glob").key("dir_path", "path").alias(),
        // Names that a program may give to tools of its own.
        Tool::new("run_shell_command", "Bash").key("is_background", "run_in_background").alias(),
        Tool::new("replace", "Edit").key("allow_multiple", "replace_all").alias(),
        Tool::new("grep_search", "Grep").key("dir_path", "path").key("include_pattern", "glob").alias(),
        Tool::new("web_fetch", "WebFetch").alias(),
        Tool::new("google_web_search", "WebSearch").alias(),
    ])
});
