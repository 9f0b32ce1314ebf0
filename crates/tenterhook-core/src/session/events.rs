//! A typed method for each common event.

use std::time::Instant;

use serde_json::Value;

use super::Session;
use super::pairing;
use crate::event::{Event, IdOrigin};
use crate::verdict::Verdict;

/// One tool call, from before it to its result. It carries the `tool_use_id`, so equal calls side by side pair exactly.
#[derive(Clone, Debug)]
pub struct ToolCall {
    event: Event,
    origin: IdOrigin,
    started: Option<Instant>,
}

impl ToolCall {
    /// A call of one of the engine's [`Tools`](crate::tools::own::Tools), or else in Claude Code's names, such as `Bash`
    /// with `{"command": ...}`. Its id is made up.
    pub fn new(tool_name: &str, tool_input: Value) -> Self {
        let event = Event::pre_tool_use(tool_name, tool_input).with("tool_use_id", pairing::new_id());
        Self { event, origin: IdOrigin::MadeUp, started: None }
    }

    /// Uses the id that the model gave the call.
    #[must_use]
    pub fn with_id(self, tool_use_id: &str) -> Self {
        Self { origin: IdOrigin::Given, ..self.with("tool_use_id", tool_use_id) }
    }

    /// Sets a field on each of the call's events, such as a subagent's `agent_id`.
    #[must_use]
    pub fn with(self, key: &str, value: impl Into<Value>) -> Self {
        Self { event: self.event.with(key, value), ..self }
    }

    /// The call's `tool_use_id`.
    pub fn id(&self) -> &str {
        self.event.tool_use_id().unwrap_or_default()
    }

    /// The tool's name.
    pub fn name(&self) -> &str {
        self.event.tool_name().unwrap_or_default()
    }

    /// The input to run the tool with: the model's, until a hook rewrites it.
    pub fn input(&self) -> &Value {
        self.event.tool_input()
    }

    fn obey(&mut self, verdict: &Verdict) {
        if let Some(input) = &verdict.updated_input {
            self.event = self.event.rewritten(input);
        }
        self.started = Some(Instant::now());
    }

    fn ending(self, name: &str) -> Event {
        let event = self.event.with("hook_event_name", name);
        match self.started {
            Some(started) => event.with("duration_ms", started.elapsed().as_millis() as u64),
            None => event,
        }
    }
}

impl Session {
    /// `SessionStart`. The `source` is `startup`, `resume`, `clear`, `compact` or `fork`.
    pub async fn start(&self, source: &str) -> Verdict {
        self.run(Event::new("SessionStart").with("source", source)).await
    }

    /// `UserPromptSubmit`. On a block, drop the prompt.
    pub async fn user_prompt_submit(&self, prompt: &str) -> Verdict {
        self.run(Event::new("UserPromptSubmit").with("prompt", prompt)).await
    }

    /// `PreToolUse`. A rewrite is applied to `call`, so run the tool with [`ToolCall::input`].
    ///
    /// After an ask, or a [`Session::permission_request`] that no hook has answered, the same call may come once more.
    /// It gets the same verdict, and no hook runs or is logged again.
    pub async fn pre_tool_use(&self, call: &mut ToolCall) -> Verdict {
        let verdict = self.run_as(call.event.clone(), call.origin).await;
        call.obey(&verdict);
        verdict
    }

    /// `PermissionRequest`: the agent is about to ask the person. Hooks may answer in their place.
    pub async fn permission_request(&self, call: &mut ToolCall) -> Verdict {
        let verdict = self.run_as(call.event.clone().with("hook_event_name", "PermissionRequest"), call.origin).await;
        call.obey(&verdict);
        verdict
    }

    /// `PostToolUse`: the call has succeeded.
    pub async fn post_tool_use(&self, call: ToolCall, response: Value) -> Verdict {
        let origin = call.origin;
        self.run_as(call.ending("PostToolUse").with("tool_response", response), origin).await
    }

    /// `PostToolUseFailure`: the call has failed.
    pub async fn post_tool_use_failure(&self, call: ToolCall, error: &str) -> Verdict {
        let origin = call.origin;
        self.run_as(call.ending("PostToolUseFailure").with("error", error).with("is_interrupt", false), origin).await
    }

    /// `PermissionDenied`: the person, or the agent's own policy, has refused the call. The log then shows it as blocked.
    pub async fn permission_denied(&self, call: ToolCall, reason: &str) -> Verdict {
        self.run_as(call.event.with("hook_event_name", "PermissionDenied").with("reason", reason), call.origin).await
    }

    /// `Stop`: the model has no more to do. On a block, give it `for_model` and go on. The ninth block in a row is
    /// let through.
    pub async fn stop(&self, last_message: &str) -> Verdict {
        self.run(Event::new("Stop").with("last_assistant_message", last_message)).await
    }

    /// `SubagentStart`.
    pub async fn subagent_start(&self, agent_id: &str, agent_type: &str) -> Verdict {
        self.run(Event::new("SubagentStart").with("agent_id", agent_id).with("agent_type", agent_type)).await
    }

    /// `SubagentStop`, which is to a subagent what [`Session::stop`] is to the agent.
    pub async fn subagent_stop(&self, agent_id: &str, agent_type: &str, last_message: &str) -> Verdict {
        let event = Event::new("SubagentStop").with("agent_id", agent_id).with("agent_type", agent_type);
        self.run(event.with("last_assistant_message", last_message)).await
    }

    /// `PreCompact`. The `trigger` is `manual` or `auto`.
    pub async fn pre_compact(&self, trigger: &str) -> Verdict {
        self.run(Event::new("PreCompact").with("trigger", trigger).with("custom_instructions", Value::Null)).await
    }

    /// `SessionEnd`, within its time budget. Then ends the background hooks and forgets all state.
    pub async fn end(&self, reason: &str) -> Verdict {
        self.run(Event::new("SessionEnd").with("reason", reason)).await
    }
}
