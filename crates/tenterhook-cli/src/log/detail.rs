//! A record in full, read back from its lines. It is what `--json` prints.

use anyhow::Context;
use serde::Serialize;
use serde_json::Value;
use tenterhook::{Decision, Warning};
use tenterhook_core::audit::line::{Content, Line, LoggedHook, Word};
use tenterhook_core::base::json::{self, Object};
use tenterhook_core::event::table::CallStep;

use super::files::read_at;
use super::record::{Record, Status};

/// Fields that most events carry, and that say nothing of what happened.
const ROUTINE: [&str; 8] =
    ["cwd", "transcript_path", "permission_mode", "model", "turn_id", "timestamp", "stop_hook_active", "prompt_id"];

#[derive(Serialize)]
pub struct Detail {
    /// `call` or `event`.
    pub kind: &'static str,
    pub time: String,
    pub host: String,
    pub project: Option<String>,
    pub repository: Option<String>,
    pub user: Option<String>,
    pub machine: Option<String>,
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    pub tool_use_id: Option<String>,
    pub id_made_up: bool,
    pub pairing_guessed: bool,
    pub parent_tool_use_id: Option<String>,
    /// The names of the events that the record was joined from.
    pub events: Vec<String>,
    pub tool_name: Option<String>,
    pub subject: String,
    pub tool_input: Value,
    /// Something in `tool_input` is masked or cut.
    pub input_altered: bool,
    pub updated_input: Value,
    pub status: Option<Status>,
    pub decision: String,
    pub reason: Option<String>,
    pub blocked_by: Vec<String>,
    pub halt: bool,
    pub paused: bool,
    pub result: Value,
    pub error: Value,
    pub updated_output: Value,
    pub duration_ms: Option<f64>,
    pub hooks: Vec<Hook>,
    pub warnings: Vec<Warning>,
    /// The other fields of the first event, such as `cwd`.
    pub data: Object,
    /// When the last line was written.
    #[serde(skip)]
    pub last_time: String,
}

/// One hook's run, with the event and time of its line.
#[derive(Serialize)]
pub struct Hook {
    pub event: String,
    /// When the event's hooks were all done.
    pub time: String,
    pub name: String,
    pub source: String,
    pub outcome: String,
    pub failure: Option<String>,
    pub decision: Option<String>,
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub warned: bool,
    pub exit_code: Option<i32>,
    pub duration_ms: f64,
}

impl Hook {
    fn new(hook: LoggedHook, event: &str, time: &str) -> Self {
        Self {
            event: event.to_owned(),
            time: time.to_owned(),
            name: hook.name.into(),
            source: hook.source.into(),
            outcome: hook.outcome.to_string(),
            failure: hook.failure.map(|failure| failure.to_string()),
            decision: hook.decision.map(|decision| decision.to_string()),
            reason: hook.reason,
            matched: hook.matched,
            warned: hook.warned,
            exit_code: hook.exit_code,
            duration_ms: hook.duration_ms,
        }
    }
}

impl Detail {
    pub fn load(record: &Record) -> anyhow::Result<Self> {
        let (mut detail, folder) = (Self::outline(record), &*record.folder);
        for place in &record.places {
            let path = || folder.join(place.segment.name());
            let context = || format!("cannot read {} at byte {}", path().display(), place.offset);
            let bytes = read_at(folder, *place).with_context(context)?;
            let text = json::decode(&bytes);
            detail.add(serde_json::from_str(&text).with_context(context)?);
        }
        if detail.subject.is_empty() && !record.is_call {
            detail.subject = if record.event == "Pause" { pause(&detail.data) } else { summary(&detail.data) };
        }
        Ok(detail)
    }

    fn outline(record: &Record) -> Self {
        let known = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        Self {
            kind: if record.is_call { "call" } else { "event" },
            time: format!("{:.6}", record.time),
            host: record.host.clone(),
            project: record.whereabouts.project.clone(),
            repository: record.whereabouts.repository.clone(),
            user: record.whereabouts.user.clone(),
            machine: record.whereabouts.machine.clone(),
            session_id: known(&record.session_id),
            agent_id: known(&record.agent_id),
            tool_use_id: known(&record.id),
            id_made_up: record.is_made_up,
            pairing_guessed: record.is_guessed,
            parent_tool_use_id: known(&record.parent_id),
            events: Vec::new(),
            tool_name: known(&record.tool_name),
            subject: record.subject.clone(),
            tool_input: Value::Null,
            input_altered: false,
            updated_input: Value::Null,
            status: record.status,
            decision: "proceed".to_owned(),
            reason: record.reason.clone(),
            blocked_by: record.blocked_by.clone(),
            halt: false,
            paused: record.is_paused,
            result: Value::Null,
            error: Value::Null,
            updated_output: Value::Null,
            duration_ms: record.duration_ms,
            hooks: Vec::new(),
            warnings: Vec::new(),
            data: Object::new(),
            last_time: String::new(),
        }
    }

    fn add(&mut self, line: Line<Content>) {
        let is_denial = line.spec().call == Some(CallStep::IsDenied);
        let proceeds = line.decides(Decision::Proceed);
        let time = format!("{:.6}", line.time);
        let mut content = line.content;
        let replace = |old: &mut Value, new: Option<Value>| {
            if let Some(new) = new.filter(|new| !new.is_null()) {
                *old = new;
            }
        };
        replace(&mut self.updated_input, Some(content.updated_input));
        replace(&mut self.updated_output, Some(content.updated_output));
        if self.kind == "call" {
            replace(&mut self.result, content.data.shift_remove("tool_response"));
            replace(&mut self.error, content.data.shift_remove("error"));
        }
        if is_denial {
            self.reason = content.data.get("reason").and_then(Value::as_str).map(str::to_owned);
        } else if !proceeds {
            let blocks = line.decision == Some(Word::Known(Decision::Block));
            self.decision = line.decision.map(|decision| decision.to_string()).unwrap_or_default();
            // Why the agent has refused a call says more than why a hook had allowed it.
            if blocks || self.status != Some(Status::Blocked) || self.reason.is_none() {
                self.reason = line.reason;
            }
        }
        self.halt |= line.halt;
        self.hooks.extend(line.hooks.into_iter().map(|hook| Hook::new(hook, &line.event, &time)));
        let warnings = line.warnings.into_iter().map(|warning| Warning::new(&warning.code, warning.message));
        let new_warnings: Vec<Warning> = warnings.filter(|warning| !self.warnings.contains(warning)).collect();
        self.warnings.extend(new_warnings);
        if self.events.is_empty() {
            self.tool_input = content.tool_input;
            self.input_altered = content.input_altered;
            self.data = content.data;
        }
        self.events.push(line.event.into());
        self.last_time = time;
    }
}

/// Text as it is, and any other value as JSON.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn pause(data: &Object) -> String {
    let place = data.get("cwd").map(|project| format!(" in {}", plain(project))).unwrap_or_default();
    match data.get("minutes") {
        Some(minutes) if minutes == 0 => format!("hooks run again{place}"),
        Some(minutes) => format!("no hooks for {minutes} min{place}"),
        None => format!("no hooks{place}"),
    }
}

fn summary(data: &Object) -> String {
    let telling = data.iter().filter(|(key, value)| !ROUTINE.contains(&key.as_str()) && !value.is_null());
    telling.map(|(key, value)| format!("{key}: {}", plain(value))).collect::<Vec<_>>().join(", ")
}
