//! The agent's side of an exchange, which `test` plays in its place: what it sends, and what it makes of a reply.

use serde::Serialize;
use serde_json::{Value, json};
use tenterhook::{Decision, Environment, Event, HookReport, Verdict, Warning};
use tenterhook_core::base::json::{self, Object};
use tenterhook_core::event::table::{self, Block, BlockBy, CallStep, Spec};
use tenterhook_core::tools::result::result_text;
use tenterhook_core::tools::{ToolMap, mcp};

use super::Agent;
use super::answer::{Reply, without_nulls};

pub struct StandIn {
    /// The payload that the agent would send for an event that it has.
    pub send: fn(&Event, &Environment) -> Object,
    /// What it finds in a reply.
    pub understand: fn(&Spec, &Reply) -> Understood,
    pub models: Models,
}

/// How much of the agent a stand-in is true to. For the rest, `test` says that it cannot tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Models {
    Nothing,
    /// Its events, and each call that `send` turns into one of a tool with a row.
    Rows,
    /// Also the calls of MCP tools, which `send` spells as the agent does.
    RowsAndMcp,
    /// Cases are written in its terms.
    Everything,
}

/// The parts of a reply that an agent looks at. Each is null where it finds none.
#[derive(Default)]
pub struct Understood {
    /// The object with `permissionDecision` and its reason.
    pub permission: Value,
    /// The object with the `behavior` that answers a permission request.
    pub behavior: Value,
    /// A block in any other form, with its reason, which may be empty.
    pub refusal: Option<String>,
    pub updated_input: Value,
    pub context: Value,
}

impl Understood {
    /// As Claude Code reads a reply, where a top-level `decision` blocks with one of these words.
    pub fn usual(spec: &Spec, reply: &Reply, blocking_words: &[&str]) -> Self {
        let said = json::parse(&reply.stdout).unwrap_or_default();
        let inner = &said["hookSpecificOutput"];
        let refusal = if blocking_words.iter().any(|word| said["decision"] == *word) {
            Some(said["reason"].as_str().unwrap_or_default().to_owned())
        } else if reply.code == 2 {
            Some(reply.stderr.clone())
        } else {
            (said["continue"] == false && spec.block == Block::DropsPrompt).then(String::new)
        };
        Self {
            permission: inner.clone(),
            behavior: inner["decision"].clone(),
            refusal,
            updated_input: inner["updatedInput"].clone(),
            context: inner["additionalContext"].clone(),
        }
    }
}

/// What an agent has learnt from the hooks of one event.
#[derive(Clone, Default, Serialize)]
pub struct Heard {
    pub decision: Decision,
    pub for_model: Vec<String>,
    pub updated_input: Option<Value>,
    pub hooks: Vec<HookReport>,
    pub warnings: Vec<Warning>,
}

impl Heard {
    pub fn add(&mut self, other: Self) {
        self.decision = self.decision.max(other.decision);
        self.for_model.extend(other.for_model);
        let input = other.updated_input.or(self.updated_input.take());
        self.updated_input = input.filter(|_| self.decision != Decision::Block);
        self.hooks.extend(other.hooks);
        self.warnings.extend(other.warnings);
    }

    pub fn block(&mut self, spec: &Spec, reason: Option<&str>) {
        if spec.block.decides() {
            self.decision = Decision::Block;
        }
        if matches!(spec.block, Block::Refuses | Block::KeepsWorking | Block::Feedback) {
            self.for_model.extend(reason.map(|reason| reason.trim().to_owned()));
        }
    }
}

impl From<Verdict> for Heard {
    fn from(Verdict { decision, for_model, updated_input, hooks, warnings, .. }: Verdict) -> Self {
        Self { decision, for_model, updated_input, hooks, warnings }
    }
}

impl Agent {
    /// What `test` has no model of, if it cannot tell what the agent would send for this event.
    pub fn unmodelled(&self, event: &Event, environment: &Environment) -> Option<String> {
        let models = self.stand_in.models;
        if models == Models::Nothing {
            return Some(self.title.to_owned());
        }
        let name = event.tool_name().filter(|_| models != Models::Everything)?;
        if mcp::split(name).is_some() {
            return (models != Models::RowsAndMcp).then(|| format!("MCP tools under {}", self.title));
        }
        let mut payload = (self.stand_in.send)(event, environment);
        (self.wire.normalize)(&mut payload);
        let sent = payload.get("tool_name").and_then(Value::as_str);
        let has_a_row = self.tools.rows().iter().any(|row| Some(row.name.as_str()) == sent);
        (!has_a_row).then(|| format!("`{name}` under {}", self.title))
    }

    /// What the agent makes of a reply to the event that Claude Code calls `event`.
    pub fn hear(&self, event: &str, reply: &Reply) -> Heard {
        let spec = table::spec(event);
        let Understood { permission, behavior, refusal, updated_input, context } =
            (self.stand_in.understand)(spec, reply);
        let mut heard = Heard::default();
        if spec.block_by == BlockBy::Behavior {
            match behavior["behavior"].as_str() {
                Some("deny") => heard.block(spec, behavior["message"].as_str()),
                Some("allow") => heard.decision = Decision::Allow,
                _ => {}
            }
            heard.updated_input = behavior.get("updatedInput").cloned();
            return heard;
        }
        let word = if spec.block.decides() { permission["permissionDecision"].as_str() } else { None };
        match (word, refusal) {
            (Some("deny"), _) => heard.block(spec, permission["permissionDecisionReason"].as_str()),
            (_, Some(reason)) => heard.block(spec, Some(reason.as_str()).filter(|reason| !reason.is_empty())),
            (Some("ask"), None) => heard.decision = Decision::Ask,
            (Some("defer"), None) => heard.decision = Decision::Defer,
            (Some("allow"), None) => heard.decision = Decision::Allow,
            _ => {}
        }
        if self.habits.takes_context_on(event) {
            heard.for_model.extend(context.as_str().map(str::to_owned));
        }
        if spec.gate && !updated_input.is_null() {
            heard.updated_input = Some(updated_input);
        }
        heard
    }

    /// The event under the agent's name for it, with the fields of `changes` that are not null, and without `lacking`.
    pub fn payload(&self, event: &Event, changes: Value, lacking: &[&str]) -> Object {
        let mut fields = json::object(json!(event));
        fields.insert("hook_event_name".to_owned(), self.own_name(event.name()).into());
        fields.extend(without_nulls(changes));
        fields.retain(|key, _| !lacking.contains(&key.as_str()));
        fields
    }
}

/// The text of a call's result, if the event has one.
pub fn output(event: &Event) -> Option<String> {
    (event.spec().call == Some(CallStep::Succeeds)).then(|| event.get("tool_response").map(result_text))?
}

/// A shell call's exit code and output, if the event is its result.
pub fn shell_result(event: &Event) -> Option<(i32, String)> {
    match (event.tool_name()?, event.spec().call?) {
        ("Bash", CallStep::Succeeds) => Some((0, output(event)?)),
        ("Bash", CallStep::Fails) => {
            let error = event.text("error").unwrap_or_default();
            let (first, rest) = error.split_once('\n').unwrap_or((error, ""));
            let code = first.strip_prefix("Exit code ").and_then(|code| code.parse().ok());
            Some(code.map_or((1, error.to_owned()), |code| (code, rest.to_owned())))
        }
        _ => None,
    }
}

/// The fields that put the event's call under the agent's names. A tool without a counterpart keeps its own.
pub fn own_call(event: &Event, tools: &ToolMap) -> Value {
    match event.tool_name().and_then(|name| tools.counterpart(name)) {
        Some(tool) => json!({"tool_name": tool.name, "tool_input": tool.to_own(event.tool_input())}),
        None => json!({}),
    }
}
