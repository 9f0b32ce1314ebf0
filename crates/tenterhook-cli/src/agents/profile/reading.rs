//! Guards for reading tools, under an agent that has no such tool and reads with the shell.

use tenterhook_core::config::hook::Hook;
use tenterhook_core::event::table;

use super::Agent;

const READING_TOOLS: [&str; 3] = ["Read", "Grep", "Glob"];

impl Agent {
    /// Claude Code's reading tools that its table has no counterpart of. An empty table renames nothing.
    pub fn left_to_the_shell(&self) -> Vec<&'static str> {
        let lacks = |tool: &&str| !self.tools.rows().is_empty() && self.tools.counterpart(tool).is_none();
        READING_TOOLS.into_iter().filter(lacks).collect()
    }

    /// A tool that this hook is to guard, and whose work it will not be shown here.
    pub fn tool_hidden_from(&self, hook: &Hook) -> Option<&'static str> {
        if !table::spec(&hook.event).gate || hook.guards_reading_by_path() {
            return None;
        }
        let only_tool = hook.condition.as_ref().and_then(|it| it.parsed.as_ref()).map(|it| it.tool());
        let runs_on =
            |tool: &str| hook.matcher.matches(tool) == Some(true) && only_tool.is_none_or(|only| only == tool);
        if runs_on("Bash") {
            return None;
        }
        self.left_to_the_shell().into_iter().find(|tool| runs_on(tool))
    }
}
