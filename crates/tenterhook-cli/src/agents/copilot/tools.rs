//! Copilot's tools. Where it has two names for one, that of a PascalCase event comes first.

use std::sync::LazyLock;

use tenterhook_core::tools::{Tool, ToolMap};

pub static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| {
    let read = |name| Tool::new(name, "Read").key("path", "file_path");
    let write = |name| Tool::new(name, "Write").key("path", "file_path").key("file_text", "content");
    let edit = |name| {
        Tool::new(name, "Edit").key("path", "file_path").key("old_str", "old_string").key("new_str", "new_string")
    };
    let search = |name, canonical| Tool::new(name, canonical).key("paths", "path");
    let delegate = |name| Tool::new(name, "Agent").key("agent_type", "subagent_type");
    let mapped = [
        Tool::new("Bash", "Bash"),
        Tool::new("bash", "Bash"),
        Tool::new("local_shell", "Bash"),
        Tool::new("powershell", "PowerShell"),
        read("Read"),
        read("view"),
        write("Write"),
        write("create"),
        edit("Edit"),
        edit("edit"),
        edit("str_replace_editor"),
        Tool::new("apply_patch", "apply_patch").alias(),
        search("Grep", "Grep"),
        search("grep", "Grep"),
        search("rg", "Grep"),
        search("Glob", "Glob"),
        search("glob", "Glob"),
        Tool::new("WebFetch", "WebFetch"),
        Tool::new("web_fetch", "WebFetch"),
        delegate("Agent"),
        delegate("task"),
        Tool::new("skill", "Skill"),
        // Their inputs are not Claude Code's, or were never seen.
        Tool::new("AskUserQuestion", "AskUserQuestion").alias(),
        Tool::new("ask_user", "AskUserQuestion").alias(),
        Tool::new("TodoWrite", "TodoWrite").alias(),
        Tool::new("update_todo", "TodoWrite").alias(),
        Tool::new("WebSearch", "WebSearch").alias(),
        Tool::new("web_search", "WebSearch").alias(),
    ];
    let judged_by_input = JUDGED_BY_INPUT.split_whitespace().map(|name| Tool::new(name, name));
    ToolMap::new(mapped.into_iter().chain(judged_by_input).chain(TOUCHING_NOTHING.split_whitespace().map(Tool::own)))
});

/// Its binary names them, and no configuration without an account has shown their inputs.
const JUDGED_BY_INPUT: &str = "
    lsp read_file grep_search file_search semantic_search lexical_code_search session_artifacts
    extensions_manage dynamic_workflows_manage run_dynamic_workflow open_canvas invoke_canvas_action";

/// Its `sql` works on the session's own database, and refuses the statements that open another file.
const TOUCHING_NOTHING: &str = "
    read_bash stop_bash list_bash read_powershell stop_powershell list_powershell sql session_store_sql
    read_agent write_agent list_agents search_code_subagent execution_subagent task_complete exit_plan_mode
    fetch_copilot_cli_documentation semantic_code_search get_context_remaining session_history new_context
    catalog_search catalog_select list_canvas_capabilities extensions_reload context_board read_inbox send_inbox
    manage_schedule read_memories vote_memory submit_security_review_scope";
