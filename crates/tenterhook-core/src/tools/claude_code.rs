//! Claude Code's own tools.

/// The name that a tool had before it was renamed. Matchers still know it.
pub fn former_name(tool_name: &str) -> Option<&'static str> {
    (tool_name == "Agent").then_some("Task")
}
