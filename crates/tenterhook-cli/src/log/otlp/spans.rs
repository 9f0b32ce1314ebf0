//! A record as a trace: one span under the GenAI conventions for tool execution, and one inside it for each hook.

use std::time::SystemTime;

use jiff::{SignedDuration, Timestamp};
use opentelemetry::trace::{SpanContext, SpanId, SpanKind, Status as SpanStatus, TraceFlags, TraceId, TraceState};
use opentelemetry::{InstrumentationScope, KeyValue};
use opentelemetry_sdk::trace::{SpanData, SpanEvents, SpanLinks};
use sha2::{Digest, Sha256};

use crate::log::detail::{Detail, Hook, plain};
use crate::log::record::Status;

pub fn of(record: &Detail, with_content: bool) -> anyhow::Result<Vec<SpanData>> {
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
    let took = record.duration_ms.and_then(|ms| length(ms).try_into().ok()).unwrap_or_default();
    match record.events[0].starts_with("Post") {
        true => whole.start_time = whole.start_time.checked_sub(took).unwrap_or(whole.start_time),
        false => whole.end_time = whole.end_time.max(whole.start_time.checked_add(took).unwrap_or(whole.end_time)),
    }

    let mut spans = Vec::new();
    for (index, hook) in record.hooks.iter().enumerate() {
        // Only their lengths and their common end are stored. Hooks run side by side, so they began together.
        let beside = record.hooks.iter().filter(|other| other.time == hook.time);
        let longest = beside.map(|other| other.duration_ms).fold(0.0, f64::max);
        let start = hook.time.parse::<Timestamp>()?.checked_sub(length(longest))?;
        let end = start.checked_add(length(hook.duration_ms))?;
        let mut inner = span(record, index + 1, format!("hook {}", hook.name), start, end);
        (inner.parent_span_id, inner.attributes) = (whole.span_context.span_id(), hook_attributes(hook));
        if hook.outcome == "failed" {
            fail(&mut inner, hook.failure.as_deref().unwrap_or("_OTHER"), hook.reason.clone());
        }
        whole.start_time = whole.start_time.min(inner.start_time);
        spans.push(inner);
    }
    spans.insert(0, whole);
    Ok(spans)
}

fn length(ms: f64) -> SignedDuration {
    SignedDuration::from_micros((ms * 1000.0) as i64)
}

/// The ids follow from the record, so that a batch that is sent twice holds the same spans and not new ones.
fn span(record: &Detail, index: usize, name: String, start: Timestamp, end: Timestamp) -> SpanData {
    let identity = serde_json::json!([record.host, record.session_id, record.tool_use_id, record.time]).to_string();
    let trace: [u8; 32] = Sha256::digest(&identity).into();
    let own: [u8; 32] = Sha256::digest(format!("{identity}{index}")).into();
    let trace_id = TraceId::from_bytes(std::array::from_fn(|at| trace[at]));
    let span_id = SpanId::from_bytes(std::array::from_fn(|at| own[at]));
    SpanData {
        span_context: SpanContext::new(trace_id, span_id, TraceFlags::SAMPLED, false, TraceState::NONE),
        parent_span_id: SpanId::INVALID,
        parent_span_is_remote: false,
        span_kind: SpanKind::Internal,
        name: name.into(),
        start_time: start.try_into().unwrap_or(SystemTime::UNIX_EPOCH),
        end_time: end.max(start).try_into().unwrap_or(SystemTime::UNIX_EPOCH),
        attributes: Vec::new(),
        dropped_attributes_count: 0,
        events: SpanEvents::default(),
        links: SpanLinks::default(),
        status: SpanStatus::Unset,
        instrumentation_scope: InstrumentationScope::builder("tenterhook")
            .with_version(env!("CARGO_PKG_VERSION"))
            .build(),
    }
}

fn fail(span: &mut SpanData, kind: &str, description: Option<String>) {
    span.status = SpanStatus::error(description.unwrap_or_default());
    span.attributes.push(KeyValue::new("error.type", kind.to_owned()));
}

fn attributes(record: &Detail, with_content: bool) -> Vec<KeyValue> {
    let content = |value: &serde_json::Value| (with_content && !value.is_null()).then(|| plain(value));
    let as_run = if record.updated_input.is_null() { &record.tool_input } else { &record.updated_input };
    let has_run = record.status != Some(Status::Failed);
    let texts = [
        ("gen_ai.operation.name", (record.kind == "call").then(|| "execute_tool".to_owned())),
        ("gen_ai.tool.name", record.tool_name.clone()),
        // The conventions allow only an id that the model gave.
        ("gen_ai.tool.call.id", record.tool_use_id.clone().filter(|_| !record.id_made_up)),
        ("gen_ai.conversation.id", record.session_id.clone()),
        ("gen_ai.agent.name", Some(record.host.clone())),
        ("gen_ai.tool.call.arguments", content(as_run)),
        ("gen_ai.tool.call.result", content(&record.result).filter(|_| has_run)),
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
    known(texts).chain(flags.map(|(key, flag)| KeyValue::new(key, flag))).collect()
}

fn hook_attributes(hook: &Hook) -> Vec<KeyValue> {
    let texts = [
        ("tenterhook.hook.name", Some(hook.name.clone())),
        ("tenterhook.hook.source", Some(hook.source.clone())),
        ("tenterhook.hook.event", Some(hook.event.clone())),
        ("tenterhook.hook.outcome", Some(hook.outcome.clone())),
        ("tenterhook.hook.decision", hook.decision.clone()),
    ];
    known(texts).chain(hook.exit_code.map(|code| KeyValue::new("process.exit.code", i64::from(code)))).collect()
}

fn known(texts: impl IntoIterator<Item = (&'static str, Option<String>)>) -> impl Iterator<Item = KeyValue> {
    texts.into_iter().filter_map(|(key, text)| Some(KeyValue::new(key, text?)))
}
