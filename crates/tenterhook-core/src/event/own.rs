//! Puts a call of an embedding program's tool in Claude Code's terms.

use serde_json::Value;

use super::Event;
use crate::tools::own::{OwnCall, Seen};
use crate::tools::result::shell_response;

/// What an event keeps of the call as the program made it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Origin {
    pub call: OwnCall,
    /// A shell's result came as plain text, so one that a hook puts in its place must be text too.
    pub result_is_text: bool,
}

impl Event {
    /// The event as hooks see it. A matcher that was written for the program's name still matches.
    pub(crate) fn seen_through(mut self, call: OwnCall) -> Self {
        let Seen { input, cwd, fields } = call.seen();
        let tool = &call.row.tool;
        self.fields.insert("tool_name".to_owned(), tool.canonical.as_str().into());
        self.fields.insert("tool_input".to_owned(), input);
        self.fields.insert("cwd".to_owned(), cwd.to_string_lossy().into());
        self.tool_fields = (!fields.is_empty()).then_some(fields);
        self.name_as_sent = (tool.name != tool.canonical).then(|| tool.name.clone());
        let mut result_is_text = false;
        if tool.canonical == "Bash"
            && let Some(response) = self.fields.get_mut("tool_response")
            && let Value::String(text) = response
        {
            *response = shell_response(std::mem::take(text));
            result_is_text = true;
        }
        Self { own: Some(Box::new(Origin { call, result_is_text })), ..self }
    }
}
