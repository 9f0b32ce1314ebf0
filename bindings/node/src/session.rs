//! The session and its tool calls.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use napi_derive::napi;
use serde::Deserialize;
use serde_json::{Value, json};
use tenterhook::{AuditLog, BoxError, Event};
use tenterhook_core::base::json::{self, Object};
use tenterhook_core::config::grammar::Seconds;
use tokio::runtime::Handle;

use crate::job::{self, Job, Listener, lock};
use crate::{read, read_payload, thrown};

#[napi]
pub struct Session {
    pub(crate) runtime: Handle,
    pub(crate) engine: tenterhook::Engine,
    pub(crate) inner: tenterhook::Session,
}

/// A typed method of the session, with its arguments.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Moment {
    Start(String),
    UserPromptSubmit(String),
    Stop(String),
    SubagentStart(String, String),
    SubagentStop(String, String, String),
    PreCompact(String),
    End(String),
}

/// A typed method that is about a tool call.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Step {
    PreToolUse,
    PermissionRequest,
    PermissionDenied(String),
    /// In a list, where JavaScript writes null for what it would leave out of an object.
    PostToolUse([Value; 1]),
    PostToolUseFailure(String),
}

#[napi]
impl Session {
    #[napi]
    pub fn id(&self) -> String {
        self.inner.id().to_owned()
    }

    #[napi]
    pub fn set(&self, fields: String) -> napi::Result<()> {
        read_payload::<Object>(&fields).map_err(thrown)?.into_iter().for_each(|(key, it)| self.inner.set(&key, it));
        Ok(())
    }

    #[napi]
    pub fn run(&self, event: String, listener: Listener) -> Job {
        let session = self.inner.clone();
        job::start(&self.runtime, listener, async move { Ok(session.run(Event::from_json(event)?).await) })
    }

    #[napi]
    pub fn moment(&self, moment: String, listener: Listener) -> Job {
        let session = self.inner.clone();
        job::start(&self.runtime, listener, async move {
            let moment = read_payload(&moment)?;
            Ok(match moment {
                Moment::Start(source) => session.start(&source).await,
                Moment::UserPromptSubmit(prompt) => session.user_prompt_submit(&prompt).await,
                Moment::Stop(message) => session.stop(&message).await,
                Moment::SubagentStart(id, kind) => session.subagent_start(&id, &kind).await,
                Moment::SubagentStop(id, kind, message) => session.subagent_stop(&id, &kind, &message).await,
                Moment::PreCompact(trigger) => session.pre_compact(&trigger).await,
                Moment::End(reason) => session.end(&reason).await,
            })
        })
    }

    #[napi]
    pub fn step(&self, call: &ToolCall, step: String, listener: Listener) -> Job {
        let (session, shared) = (self.inner.clone(), Arc::clone(&call.inner));
        job::start(&self.runtime, listener, async move {
            let step = read_payload(&step)?;
            let mut call = lock(&shared).clone();
            let verdict = match step {
                Step::PreToolUse => session.pre_tool_use(&mut call).await,
                Step::PermissionRequest => session.permission_request(&mut call).await,
                Step::PermissionDenied(reason) => return Ok(session.permission_denied(call, &reason).await),
                Step::PostToolUse([response]) => return Ok(session.post_tool_use(call, response).await),
                Step::PostToolUseFailure(error) => return Ok(session.post_tool_use_failure(call, &error).await),
            };
            *lock(&shared) = call;
            Ok(verdict)
        })
    }

    #[napi]
    pub fn log_to(&self, host: String, folder: Option<String>, listener: Listener) -> Job {
        let (session, engine) = (self.inner.clone(), self.engine.clone());
        job::start_blocking(&self.runtime, listener, move || {
            session.log_to(folder.into_iter().fold(AuditLog::new(engine.environment()), AuditLog::with_folder), &host);
            Ok(())
        })
    }

    #[napi]
    pub fn add_skill(&self, file: String, listener: Listener) -> Job {
        let session = self.inner.clone();
        job::start_blocking(&self.runtime, listener, move || Ok(session.add_skill(file)))
    }

    #[napi]
    pub fn remove_skill(&self, file: String) {
        self.inner.remove_skill(file);
    }

    #[napi]
    pub fn add_subagent(&self, agent_id: String, file: String, listener: Listener) -> Job {
        let session = self.inner.clone();
        job::start_blocking(&self.runtime, listener, move || Ok(session.add_subagent(&agent_id, file)))
    }

    #[napi]
    pub fn set_tools(&self, tools: String) -> napi::Result<String> {
        let tools = read(json::parse(&tools).map_err(thrown)?).map_err(thrown)?;
        Ok(json!(self.inner.set_tools(tools)).to_string())
    }

    #[napi]
    pub fn assistant_message(&self, text: String) {
        self.inner.assistant_message(&text);
    }

    #[napi]
    pub fn wait_at_stop(&self, seconds: String) -> napi::Result<()> {
        self.inner.wait_at_stop(duration(&seconds).map_err(thrown)?);
        Ok(())
    }

    #[napi]
    pub fn wait_for_background(&self, seconds: String, listener: Listener) -> Job {
        let session = self.inner.clone();
        job::start(&self.runtime, listener, async move {
            let limit = duration(&seconds)?;
            Ok(session.wait_for_background(limit).await)
        })
    }

    #[napi]
    pub fn save(&self) -> String {
        self.inner.save()
    }

    #[napi]
    pub fn env_script(&self) -> String {
        self.inner.env_script()
    }

    #[napi]
    pub fn rewake(&self, listener: Listener) -> Job {
        let session = self.inner.clone();
        job::start(&self.runtime, listener, async move { Ok(session.rewake().await) })
    }
}

fn duration(seconds: &str) -> Result<Duration, BoxError> {
    let Seconds(duration) = read(json::parse(seconds)?)?;
    Ok(duration)
}

#[napi]
pub struct ToolCall {
    inner: Arc<Mutex<tenterhook::ToolCall>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Described {
    name: String,
    input: Value,
    id: Option<String>,
    #[serde(default)]
    fields: Object,
}

#[napi]
impl ToolCall {
    #[napi(constructor)]
    pub fn new(described: String) -> napi::Result<Self> {
        let Described { name, input, id, fields } = read_payload(&described).map_err(thrown)?;
        // Without a name the call would slip past every matcher.
        Event::from_value(json!(Event::pre_tool_use(&name, Value::Null))).map_err(thrown)?;
        let call = id.iter().fold(tenterhook::ToolCall::new(&name, input), |call, id| call.with_id(id));
        let call = fields.into_iter().fold(call, |call, (key, value)| call.with(&key, value));
        Ok(Self { inner: Arc::new(Mutex::new(call)) })
    }

    #[napi]
    pub fn id(&self) -> String {
        lock(&self.inner).id().to_owned()
    }

    #[napi]
    pub fn name(&self) -> String {
        lock(&self.inner).name().to_owned()
    }

    #[napi]
    pub fn input(&self) -> String {
        lock(&self.inner).input().to_string()
    }
}
