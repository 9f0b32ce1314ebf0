//! A record as a trace: one span under the GenAI conventions for tool execution, and one inside it for each hook.

use jiff::{SignedDuration, Timestamp};
use sha2::{Digest, Sha256};

use super::proto::{self, KeyValue, Span, Value};
use crate::log::detail::{Detail, Hook, plain};
use crate::log::project;
use crate::log::record::Status;

/// A span, with what belongs to its resource.
pub struct Exported {
    pub machine: Option<String>,
    pub span: Span,
}

pub fn of(record: &Detail, with_content: bool) -> anyhow::Result<Vec<Exported>> {
    let name = match (record.kind, &record.tool_name) {
        ("call", Some(tool)) => format!("execute_tool {tool}"),
        _ => record.events[0].clone(),
    };
    let mut whole = span(record, 0, name, record.time.parse()?, record.last_time.parse()?);
    whole.attributes = attributes(record, with_content);
    if let Some(status @ (Status::Failed | Status::Blocked)) = record.status {
        let reason = record.reason.clone().filter(|_| status == Status::Blocked);
        fail(&mut whole, &status.to_string(), reason);
    }
    // The call may have run before its only line, or in a call inside it.
    let took = record.duration_ms.and_then(|ms| length(ms).as_nanos().try_into().ok()).unwrap_or(0);
    if record.events[0].starts_with("Post") {
        whole.start_time_unix_nano = whole.start_time_unix_nano.saturating_sub(took);
    } else {
        whole.end_time_unix_nano = whole.end_time_unix_nano.max(whole.start_time_unix_nano.saturating_add(took));
    }

    let mut spans = Vec::new();
    for (index, hook) in record.hooks.iter().enumerate() {
        // Only their lengths and their common end are stored. Hooks run side by side, so they began together.
        let beside = record.hooks.iter().filter(|other| other.time == hook.time);
        let longest = beside.map(|other| other.duration_ms).fold(0.0, f64::max);
        let start = hook.time.parse::<Timestamp>()?.checked_sub(length(longest))?;
        let end = start.checked_add(length(hook.duration_ms))?;
        let mut inner = span(record, index + 1, format!("hook {}", hook.name), start, end);
        inner.parent_span_id = whole.span_id.clone();
        inner.attributes = hook_attributes(hook);
        if hook.outcome == "failed" {
            fail(&mut inner, hook.failure.as_deref().unwrap_or("_OTHER"), hook.reason.clone());
        }
        whole.start_time_unix_nano = whole.start_time_unix_nano.min(inner.start_time_unix_nano);
        spans.push(inner);
    }
    spans.insert(0, whole);
    let exported = |mut span: Span| {
        span.attributes.extend(whereabouts(record));
        Exported { machine: record.machine.clone(), span }
    };
    Ok(spans.into_iter().map(exported).collect())
}

fn length(ms: f64) -> SignedDuration {
    SignedDuration::from_micros((ms * 1000.0) as i64)
}

/// The ids follow from the record, so that a batch that is sent twice holds the same spans and not new ones.
fn span(record: &Detail, index: usize, name: String, start: Timestamp, end: Timestamp) -> Span {
    let identity = serde_json::json!([record.host, record.session_id, record.tool_use_id, record.time]).to_string();
    Span {
        trace_id: Sha256::digest(&identity)[..16].to_vec(),
        span_id: Sha256::digest(format!("{identity}{index}"))[..8].to_vec(),
        parent_span_id: Vec::new(),
        name,
        kind: proto::SPAN_KIND_INTERNAL,
        start_time_unix_nano: unix_nano(start),
        end_time_unix_nano: unix_nano(end.max(start)),
        attributes: Vec::new(),
        status: Some(proto::Status::default()),
        flags: proto::FLAG_SAMPLED | proto::FLAG_HAS_IS_REMOTE,
    }
}

fn unix_nano(time: Timestamp) -> u64 {
    time.as_nanosecond().try_into().unwrap_or(0)
}

fn fail(span: &mut Span, kind: &str, description: Option<String>) {
    span.status = Some(proto::Status { code: proto::STATUS_CODE_ERROR, message: description.unwrap_or_default() });
    span.attributes.push(KeyValue::new("error.type", Value::String(kind.to_owned())));
}

fn attributes(record: &Detail, with_content: bool) -> Vec<KeyValue> {
    let content = |value: &serde_json::Value| (with_content && !value.is_null()).then(|| plain(value));
    let as_run = if record.updated_input.is_null() { &record.tool_input } else { &record.updated_input };
    let has_not_failed = record.status != Some(Status::Failed);
    let texts = [
        ("gen_ai.operation.name", (record.kind == "call").then(|| "execute_tool".to_owned())),
        ("gen_ai.tool.name", record.tool_name.clone()),
        // The conventions allow only an id that the model gave.
        ("gen_ai.tool.call.id", record.tool_use_id.clone().filter(|_| !record.id_made_up)),
        ("gen_ai.conversation.id", record.session_id.clone()),
        ("gen_ai.agent.name", Some(record.host.clone())),
        ("gen_ai.tool.call.arguments", content(as_run)),
        ("gen_ai.tool.call.result", content(&record.result).filter(|_| has_not_failed)),
        ("tenterhook.error", content(&record.error)),
        ("tenterhook.tool_use_id", record.tool_use_id.clone()),
        ("tenterhook.parent_tool_use_id", record.parent_tool_use_id.clone()),
        ("tenterhook.status", record.status.map(|status| status.to_string())),
        ("tenterhook.decision", Some(record.decision.clone())),
    ];
    let flags = [
        ("tenterhook.rewritten", !record.updated_input.is_null()),
        ("tenterhook.paused", record.paused),
        ("tenterhook.pairing_guessed", record.pairing_guessed),
    ];
    known(texts).chain(flags.map(|(key, flag)| KeyValue::new(key, Value::Bool(flag)))).collect()
}

/// The conventions have no attribute for a project's directory.
fn whereabouts(record: &Detail) -> impl Iterator<Item = KeyValue> {
    known([
        ("user.name", record.user.clone()),
        ("vcs.repository.url.full", record.repository.clone().filter(|url| url.contains("://"))),
        ("vcs.repository.name", record.repository.as_deref().map(|url| project::last_name(url).to_owned())),
        ("tenterhook.project", record.project.clone()),
    ])
}

fn hook_attributes(hook: &Hook) -> Vec<KeyValue> {
    let texts = [
        ("tenterhook.hook.name", Some(hook.name.clone())),
        ("tenterhook.hook.source", Some(hook.source.clone())),
        ("tenterhook.hook.event", Some(hook.event.clone())),
        ("tenterhook.hook.outcome", Some(hook.outcome.clone())),
        ("tenterhook.hook.decision", if hook.warned { Some("warn".to_owned()) } else { hook.decision.clone() }),
    ];
    known(texts).chain(hook.exit_code.map(|code| KeyValue::new("process.exit.code", Value::Int(code.into())))).collect()
}

fn known(texts: impl IntoIterator<Item = (&'static str, Option<String>)>) -> impl Iterator<Item = KeyValue> {
    texts.into_iter().filter_map(|(key, text)| Some(KeyValue::new(key, Value::String(text?))))
}
