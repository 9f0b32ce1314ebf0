//! A moment in an agent's life, with its data.

mod matched;
mod openhands;
mod own;
pub mod table;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::base::json::{self, Object};
use crate::base::limits;
use crate::tools::mcp::UnsureName;
use crate::tools::openhands::TOOLS;
use crate::tools::own::OwnCall;
use crate::tools::{Field, ShellKind, Tool};

/// A moment in an agent's life, with its data, in Claude Code's form. Unknown fields reach the hooks untouched.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    fields: Object,
    /// The payload as it came, if it came in OpenHands' shape. Hooks of that dialect get it back unchanged.
    pub(crate) openhands: Option<Box<Object>>,
    /// What the sender's row says that the tool touches.
    pub(crate) tool_fields: Option<Vec<Field>>,
    /// Set for an MCP tool whose name in Claude Code cannot be told.
    pub(crate) unsure_name: Option<Box<UnsureName>>,
    /// On a shell call: the reading tools that its sender lacks, and whose work it does with the shell.
    pub(crate) serves_as: Vec<&'static str>,
    /// The shells that its sender may run a `Bash` call in on Windows.
    pub(crate) windows_shells: &'static [ShellKind],
    /// For a shell that may have left `cwd`: each is lines of `cd` that it may have run before this command.
    pub(crate) shell_routes: Vec<String>,
    /// The sender's name for an MCP tool that has Claude Code's name by now.
    pub(crate) name_as_sent: Option<String>,
    /// Set for a call of an embedding program's tool, once it is in Claude Code's terms.
    pub(crate) own: Option<Box<own::Origin>>,
    /// Fields that only the hooks from Claude Code's own files get, in place of the sender's.
    pub(crate) for_claude_codes_hooks: Vec<(&'static str, Value)>,
}

impl Event {
    /// An event with a name, such as `Stop`, and no data yet.
    pub fn new(name: &str) -> Self {
        Self::of(Object::new()).with("hook_event_name", name)
    }

    fn of(fields: Object) -> Self {
        Self {
            fields,
            openhands: None,
            tool_fields: None,
            unsure_name: None,
            serves_as: Vec::new(),
            windows_shells: ShellKind::ANY,
            shell_routes: Vec::new(),
            name_as_sent: None,
            own: None,
            for_claude_codes_hooks: Vec::new(),
        }
    }

    /// The agent is about to call a tool. Names and inputs are Claude Code's: `Bash` with `{"command": ...}`.
    pub fn pre_tool_use(tool_name: &str, tool_input: Value) -> Self {
        Self::new("PreToolUse").with("tool_name", tool_name).with("tool_input", tool_input)
    }

    /// Sets one field, such as `tool_use_id` or `cwd`.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        if matches!(key, "hook_event_name" | "tool_name" | "tool_input" | "tool_response" | "prompt") {
            (self.openhands, self.own) = (None, None);
        }
        if key == "tool_name" {
            (self.tool_fields, self.unsure_name, self.name_as_sent) = (None, None, None);
        }
        self.fields.insert(key.to_owned(), value.into());
        self
    }

    pub(crate) fn set_if_absent(&mut self, key: &str, value: Value) {
        if self.get(key).is_none_or(Value::is_null) {
            self.fields.insert(key.to_owned(), value);
        }
    }

    /// Reads a payload in Claude Code's or OpenHands' shape. A BOM, bad UTF-8 and lone surrogates do no harm.
    pub fn from_json(payload: impl AsRef<[u8]>) -> Result<Self, EventError> {
        Self::from_value(read_payload(payload.as_ref())?.into())
    }

    /// Takes a payload in Claude Code's or OpenHands' shape.
    pub fn from_value(payload: Value) -> Result<Self, EventError> {
        let Value::Object(fields) = payload else { return Err(EventError::new(NO_OBJECT)) };
        let event = if !fields.contains_key("hook_event_name") && fields.contains_key("event_type") {
            Self::from_openhands(fields)
        } else {
            Self::of(fields)
        };
        if event.name().is_empty() {
            return Err(EventError::new("the event has no name: give `hook_event_name` or `event_type` as text"));
        }
        if event.spec().is_about_a_tool() && event.tool_name().is_none() {
            return Err(EventError::new(format!("the {} event has no `tool_name`", event.name())));
        }
        Ok(event)
    }

    /// Takes the OpenHands SDK's `HookEvent` unchecked, as its executor does.
    #[doc(hidden)]
    pub fn from_openhands(payload: Object) -> Self {
        let get = |key: &str| payload.get(key).unwrap_or(&Value::Null);
        let row = TOOLS.find(get("tool_name").as_str().unwrap_or_default(), get("tool_input"));
        let event = Self::of(openhands::to_canonical(&payload)).described_by(row);
        let unsure_name = openhands::mcp_name(&payload).map(Box::new);
        Self { openhands: Some(Box::new(payload)), unsure_name, ..event }
    }

    /// Has rules go by what the sender's row says of the tool.
    #[doc(hidden)]
    #[must_use]
    pub fn described_by(self, row: Option<&Tool>) -> Self {
        Self { tool_fields: row.and_then(|tool| tool.fields.clone()), ..self }
    }

    /// Has a hook match the call if it matches any name that Claude Code could have for this MCP tool.
    #[doc(hidden)]
    #[must_use]
    pub fn with_unsure_name(self, name: UnsureName) -> Self {
        Self { unsure_name: Some(Box::new(name)), ..self }
    }

    /// Has the rules that keep paths from these tools judge this shell call too.
    #[doc(hidden)]
    #[must_use]
    pub fn also_serving_as(self, tools: Vec<&'static str>) -> Self {
        Self { serves_as: tools, ..self }
    }

    /// Says which shells may run a `Bash` call on Windows. Without this, any may.
    #[doc(hidden)]
    #[must_use]
    pub fn run_on_windows_by(self, shells: &'static [ShellKind]) -> Self {
        Self { windows_shells: shells, ..self }
    }

    /// Gives an MCP tool Claude Code's name. A matcher that was written for the sender's name still matches.
    #[doc(hidden)]
    #[must_use]
    pub fn with_mcp_name(self, server: &str, tool: &str) -> Self {
        let name_as_sent = self.tool_name().map(str::to_owned);
        Self { name_as_sent, ..self.with("tool_name", crate::tools::mcp::name(server, tool)) }
    }

    /// The event's name, such as `PreToolUse`.
    pub fn name(&self) -> &str {
        self.text("hook_event_name").unwrap_or_default()
    }

    /// The tool's name, on an event about a tool call.
    pub fn tool_name(&self) -> Option<&str> {
        self.text("tool_name")
    }

    /// The tool's input, or null.
    pub fn tool_input(&self) -> &Value {
        self.get("tool_input").unwrap_or(&Value::Null)
    }

    /// What pairs a call with its result.
    pub fn tool_use_id(&self) -> Option<&str> {
        self.text("tool_use_id")
    }

    /// Any field.
    pub fn get(&self, key: &str) -> Option<&Value> {
        // Among an event's few keys, looking is quicker than hashing.
        match self.fields.len() {
            ..=24 => self.fields.iter().find(|(name, _)| *name == key).map(|(_, value)| value),
            _ => self.fields.get(key),
        }
    }

    /// A field that holds text and is not empty.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    /// The event's row in the table.
    #[doc(hidden)]
    pub fn spec(&self) -> &'static table::Spec {
        table::spec(self.name())
    }

    pub(crate) fn fields(&self) -> &Object {
        &self.fields
    }

    /// The same event about another call, without the cost of copying this one's input.
    pub(crate) fn about(&self, tool_name: &str, tool_input: Value) -> Self {
        let others = self.fields.iter().filter(|(key, _)| *key != "tool_input");
        let fields = others.map(|(key, value)| (key.clone(), value.clone())).collect();
        Self::of(fields).with("tool_name", tool_name).with("tool_input", tool_input)
    }

    /// Makes the input's `file_path` absolute, as Claude Code always sends it and as guards expect it.
    #[doc(hidden)]
    #[must_use]
    pub fn with_absolute_path(mut self) -> Self {
        // On Windows, joining would make `C:/c/x` of Git Bash's `/c/x`.
        let is_relative = |path: &&str| !path.starts_with(['~', '/']);
        let path = self.text("cwd").zip(self.tool_input()["file_path"].as_str().filter(is_relative));
        if let Some(path) = path.map(|(cwd, path)| std::path::Path::new(cwd).join(path.trim_start_matches("./"))) {
            self.fields["tool_input"]["file_path"] = path.to_string_lossy().into();
        }
        self
    }

    /// The event as it stands once the verdict's `updated_input`, which is in the caller's shape, has been applied.
    #[doc(hidden)]
    pub fn rewritten(&self, input: &Value) -> Self {
        let mut event = self.about(self.tool_name().unwrap_or_default(), input.clone());
        if let Some(payload) = &self.openhands {
            let mut payload = payload.clone();
            payload.insert("tool_input".into(), input.clone());
            // The payload names the workspace, and a terminal may be elsewhere.
            event.fields.extend(openhands::to_canonical(&payload).into_iter().filter(|(key, _)| key != "cwd"));
            event.openhands = Some(payload);
        }
        if let Some(own) = &self.own {
            return event.seen_through(OwnCall { input: input.clone(), ..own.call.clone() });
        }
        Self {
            tool_fields: self.tool_fields.clone(),
            unsure_name: self.unsure_name.clone(),
            serves_as: self.serves_as.clone(),
            windows_shells: self.windows_shells,
            shell_routes: self.shell_routes.clone(),
            name_as_sent: self.name_as_sent.clone(),
            for_claude_codes_hooks: self.for_claude_codes_hooks.clone(),
            ..event
        }
    }
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.fields.serialize(serializer)
    }
}

/// Where an event's `tool_use_id` came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdOrigin {
    /// From the agent; or the event is about no call.
    Given,
    MadeUp,
    /// Made up for one of several equal calls, and this event may belong to another of them.
    Guessed,
}

const NO_OBJECT: &str = "the event is not a JSON object";

/// The object in a payload of any agent.
pub fn read_payload(bytes: &[u8]) -> Result<Object, EventError> {
    if bytes.len() > limits::EVENT {
        return Err(EventError::new(format!("the event is larger than the limit of {} MiB", limits::EVENT >> 20)));
    }
    let text = json::decode(bytes);
    match json::parse(&text) {
        Ok(Value::Object(fields)) => Ok(fields),
        Ok(_) => Err(EventError::new(NO_OBJECT)),
        Err(_) if text.trim().is_empty() => Err(EventError::new("the event is empty")),
        Err(error) if error.to_string().starts_with("recursion limit") => {
            Err(EventError::new("the event is nested deeper than the limit of 127 levels"))
        }
        Err(error) => Err(EventError::new(format!("the event is not valid JSON: {error}"))),
    }
}

/// Why a payload is no event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EventError(String);

impl EventError {
    fn new(cause: impl Into<String>) -> Self {
        Self(cause.into())
    }
}

impl std::fmt::Display for EventError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for EventError {}
