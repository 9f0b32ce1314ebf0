//! One event of a case, from the keys that describe it.

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::{self, Object};
use tenterhook_core::config::flaw::{closest, did_you_mean};
use tenterhook_core::event::table::{self, CallStep};
use tenterhook_core::tools::result::shell_response;

use super::expect::Expect;
use super::file::Written;
use crate::agents::{self, Agent};
use crate::run::shorthand::Shorthand;

#[derive(Clone)]
pub struct Step {
    /// As Claude Code would send it, less the ids that each trial makes anew.
    pub event: Event,
    /// What the agent sends for it, if the case gives that word for word.
    pub payload: Option<Object>,
    /// The earlier step whose call this one goes on with.
    pub call: Option<usize>,
    pub expect: Option<Expect>,
}

impl Step {
    /// A step whose `payload` is in the agent's own form.
    pub fn as_sent_by(agent: &Agent, payload: Object, expect: Option<Expect>) -> anyhow::Result<Self> {
        let request = agent.read(payload.clone(), None).map_err(anyhow::Error::msg)?;
        Ok(Self { event: request.event, payload: Some(payload), call: None, expect })
    }

    pub fn new(written: Written, earlier: &[Step], environment: &Environment) -> anyhow::Result<Self> {
        let Written { bash, read, write, prompt, result, error, event, expect, .. } = written;
        let subjects = [&bash, &read, &write, &prompt].into_iter().flatten().count();
        ensure!(subjects <= 1, "give only one of `bash`, `read`, `write` and `prompt`");
        ensure!(result.is_none() || error.is_none(), "give `result` or `error`, not both");
        let has_call = bash.is_some() || read.is_some() || write.is_some();
        let given = given(event, environment)?;
        let implied = [
            (result.is_some(), "PostToolUse"),
            (error.is_some(), "PostToolUseFailure"),
            (prompt.is_some(), "UserPromptSubmit"),
            (has_call || given.contains_key("tool_name"), "PreToolUse"),
        ];
        let implied = implied.into_iter().find_map(|(holds, name)| holds.then_some(name));
        let name = given.get("hook_event_name").and_then(Value::as_str).or(implied);
        let name = name.context("there is no event; give `bash`, `read`, `write`, `prompt` or `event`")?.to_owned();
        let Some(spec) = table::find(&name) else {
            let meant = did_you_mean(closest(&name, table::EVENTS.iter().map(|spec| spec.name)));
            bail!("`{name}` is no known event; {}", meant.as_deref().unwrap_or("use Claude Code's name for it"));
        };
        let is_about_a_tool = spec.is_about_a_tool();
        let may_continue_a_call = spec.call != Some(CallStep::Starts);
        ensure!(is_about_a_tool || !has_call, "{name} is about no tool call");
        ensure!(prompt.is_none() || name.starts_with("UserPrompt"), "{name} has no `prompt`");
        ensure!(result.is_none() || name == "PostToolUse", "{name} has no `result`");
        ensure!(error.is_none() || name == "PostToolUseFailure", "{name} has no `error`");

        let cwd = given.get("cwd").and_then(Value::as_str).unwrap_or_default();
        let cwd = environment.project().join(cwd).components().collect::<std::path::PathBuf>();
        // The shorthand wants a call. One that is given in full, or by an earlier step, then takes its place.
        let stand_in = (is_about_a_tool && !has_call).then(String::new);
        let shorthand = Shorthand { bash: bash.or(stand_in), read, write, prompt, event: Some(name.clone()) };
        let mut fields = json!(shorthand.event(&environment.clone().with_working_dir(&cwd))?);
        let (mut call, usual) = (None, fields.as_object_mut().context("there is no event")?);
        usual.retain(|key, _| !matches!(key.as_str(), "session_id" | "tool_use_id"));
        if is_about_a_tool && !has_call {
            fields["tool_input"] = json!({});
        }
        if is_about_a_tool && !has_call && !given.contains_key("tool_name") {
            let latest_call = earlier.iter().rposition(|step| starts_a_call(&step.event));
            let index = if may_continue_a_call { latest_call } else { None };
            let index = index.with_context(|| {
                format!("{name} is about a tool call; add `bash`, `read`, `write` or the event's `tool_name`")
            })?;
            for key in ["cwd", "tool_name", "tool_input", "tool_use_id"] {
                if let Some(value) = earlier[index].event.get(key) {
                    fields[key] = value.clone();
                }
            }
            call = Some(index);
        }
        if name == "PostToolUse" {
            let tool_name = given.get("tool_name").unwrap_or(&fields["tool_name"]);
            fields["tool_response"] = match result {
                _ if tool_name == "Bash" => shell_response(result.unwrap_or_default()),
                result => result.map_or(json!({}), Value::from),
            };
        }
        if let Some(error) = error {
            fields["error"] = error.into();
        }
        refuse_misspelt_keys(&given, &fields)?;
        for (key, value) in given {
            match (&mut fields[&key], value) {
                (old, _) if key == "cwd" => *old = cwd.to_string_lossy().into(),
                (Value::Object(old), Value::Object(new)) => old.extend(new),
                (old, new) => *old = new,
            }
        }
        ensure!(fields.get("tool_input").is_none_or(Value::is_object), "`tool_input` must be a mapping");
        let event = Event::from_value(fields)?.with_absolute_path();
        if call.is_none() && may_continue_a_call {
            call = earlier.iter().rposition(|step| starts_a_call(&step.event) && is_same_call(&step.event, &event));
        }
        Ok(Self { event, payload: None, call, expect: expect.map(|expect| expect.value) })
    }
}

/// The fields that `event` sets, under Claude Code's keys.
fn given(event: Option<Value>, environment: &Environment) -> anyhow::Result<Object> {
    Ok(json::object(match event {
        None => Value::Null,
        Some(Value::String(name)) => json!({"hook_event_name": name}),
        Some(fields) if fields.get("event_type").is_some() => json!(Event::from_value(fields)?),
        Some(Value::Object(fields)) => match agents::recognise(&fields, environment) {
            Some(agent) => json!(agent.read(fields, None).map_err(anyhow::Error::msg)?.event),
            None => fields.into(),
        },
        Some(_) => bail!("`event` must be an event's name, or its fields"),
    }))
}

/// An event may have fields that no table knows. One that is nearly a usual field is a typo, and would test nothing.
fn refuse_misspelt_keys(given: &Object, usual: &Value) -> anyhow::Result<()> {
    let usual_keys = || usual.as_object().into_iter().flat_map(|fields| fields.keys().map(String::as_str));
    for (key, value) in given {
        match usual.get(key) {
            Some(inner) => value.as_object().map_or(Ok(()), |given| refuse_misspelt_keys(given, inner))?,
            None => {
                if let Some(help) = did_you_mean(closest(key, usual_keys().filter(|it| !given.contains_key(*it)))) {
                    bail!("unknown key `{key}` in `event`; {help}");
                }
            }
        }
    }
    Ok(())
}

fn starts_a_call(event: &Event) -> bool {
    event.spec().call == Some(CallStep::Starts)
}

fn is_same_call(one: &Event, other: &Event) -> bool {
    let identity = |event: &Event| json!([event.tool_name(), event.tool_input(), event.tool_use_id()]);
    identity(one) == identity(other)
}
