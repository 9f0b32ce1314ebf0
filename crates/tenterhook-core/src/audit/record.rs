//! One event and its verdict, as one line.

use std::borrow::Cow;

use jiff::Timestamp;
use serde_json::Value;

use super::AuditLog;
use super::line::{Content, Ending, Line, LoggedHook, LoggedWarning, OptionalText, Origin, Refusal, VERSION, Word};
use super::mask::Secrets;
use super::scrub::Scrubber;
use crate::event::table::CallStep;
use crate::event::{Event, IdOrigin};
use crate::verdict::{HookReport, Verdict, Warning};

/// The event's fields that say whose it is. They are never masked, since lines pair by them.
const IDENTITY: [&str; 5] = ["session_id", "agent_id", "tool_use_id", "parent_tool_use_id", "tool_name"];
const LONGEST_ID: usize = 512;
const LONGEST_SUBJECT: usize = 200;
const MOST_WARNINGS: usize = 32;
/// Where an input says best what it is about.
const SUBJECTS: [&str; 8] = ["command", "file_path", "notebook_path", "url", "pattern", "query", "path", "description"];

/// What is logged of one event.
#[derive(Clone, Copy)]
pub struct Judged<'a> {
    pub host: &'a str,
    /// Canonical, and with its `tool_use_id` if it has one.
    pub event: &'a Event,
    pub verdict: &'a Verdict,
    pub origin: IdOrigin,
    /// The host sends `PostToolUse` for a failed call too.
    pub result_is_unclear: bool,
}

pub(super) fn line(judged: &Judged, now: Timestamp, log: &AuditLog) -> Vec<u8> {
    let (secrets, whereabouts) = (&*log.secrets, &*log.whereabouts);
    let Judged { event, verdict, .. } = *judged;
    let identity = |key| OptionalText(event.text(key).map(clip_id));
    let content = content(judged, secrets);
    let rewritten = verdict.updated_input.is_some();
    let final_input = if rewritten { &content.updated_input } else { &content.tool_input };
    // The hooks' reasons share one size limit, and the warnings share another.
    let mut reasons = Scrubber::new(secrets);
    let mut messages = Scrubber::new(secrets);

    let line = Line {
        version: VERSION,
        time: now,
        host: clip_id(judged.host),
        event: clip_id(event.name()),
        project: OptionalText(whereabouts.project.as_deref().map(Cow::Borrowed)),
        repository: OptionalText(whereabouts.repository.as_deref().map(clip_id)),
        user: OptionalText(whereabouts.user.as_deref().map(clip_id)),
        machine: OptionalText(whereabouts.machine.as_deref().map(clip_id)),
        session_id: identity("session_id"),
        agent_id: identity("agent_id"),
        tool_use_id: identity("tool_use_id"),
        parent_tool_use_id: identity("parent_tool_use_id"),
        tool_name: identity("tool_name"),
        id_origin: origin(judged).map(Word::Known),
        ending: ending(judged),
        duration_ms: event.get("duration_ms").and_then(Value::as_number).cloned(),
        subject: OptionalText(subject(final_input).map(Cow::Owned)),
        rewritten,
        decision: Some(Word::Known(verdict.decision)),
        reason: verdict.reason.as_ref().map(|reason| Scrubber::new(secrets).text(reason)),
        halt: verdict.halt,
        hooks: verdict.hooks.iter().map(|report| hook(report, secrets, &mut reasons)).collect(),
        warnings: verdict.warnings.iter().take(MOST_WARNINGS).map(|it| warning(it, &mut messages)).collect(),
        unseen_hooks: log.has_unseen_hooks,
        refused: refused(event, secrets),
        content,
    };
    let mut bytes = Vec::with_capacity(4096);
    serde_json::to_writer(&mut bytes, &line).expect("any JSON value can be written to memory");
    bytes.push(b'\n');
    bytes
}

fn clip_id(text: &str) -> Cow<'_, str> {
    Cow::Borrowed(&text[..text.floor_char_boundary(LONGEST_ID)])
}

fn content(judged: &Judged, secrets: &Secrets) -> Content {
    let Judged { event, verdict, .. } = *judged;
    let scrub = |value: &Value| Scrubber::new(secrets).value(value);
    let is_elsewhere =
        |key: &str| IDENTITY.contains(&key) || matches!(key, "hook_event_name" | "tool_input" | "duration_ms");
    let mut input_scrubber = Scrubber::new(secrets);
    let tool_input = input_scrubber.value(event.tool_input());
    let updated_input = verdict.updated_input.as_ref().map(|input| scrub(event.rewritten(input).tool_input()));
    Content {
        tool_input,
        input_altered: input_scrubber.has_altered,
        updated_input: updated_input.unwrap_or_default(),
        updated_output: verdict.updated_output.as_ref().map(scrub).unwrap_or_default(),
        data: Scrubber::new(secrets).object(event.fields().iter().filter(|(key, _)| !is_elsewhere(key))),
    }
}

fn origin(judged: &Judged) -> Option<Origin> {
    match judged.origin {
        IdOrigin::Given => None,
        IdOrigin::MadeUp => Some(Origin::MadeUp),
        IdOrigin::Guessed => Some(Origin::Guessed),
    }
}

/// How the event ends its call, if it does.
fn ending(judged: &Judged) -> Option<Ending> {
    match judged.event.spec().call? {
        CallStep::Starts | CallStep::AsksPermission => judged.verdict.is_blocked().then_some(Ending::Blocked),
        CallStep::IsDenied => Some(Ending::Blocked),
        CallStep::Succeeds if judged.result_is_unclear => Some(Ending::Finished),
        CallStep::Succeeds => Some(Ending::Succeeded),
        CallStep::Fails => Some(Ending::Failed),
    }
}

/// The calls of a batch that Claude Code has refused by itself: by a hook that it runs, or by its permissions. It sends
/// no other event for them, and only the wording of their result tells.
fn refused(event: &Event, secrets: &Secrets) -> Vec<Refusal> {
    let is_refusal = |result: &&str| {
        let by_a_hook = result.strip_prefix("PreToolUse:").and_then(|rest| rest.split_once(' '));
        by_a_hook.is_some_and(|(_tool, rest)| rest.starts_with("hook "))
            || result.starts_with("Permission to use ") && result.ends_with("has been denied.")
    };
    let mut reasons = Scrubber::new(secrets);
    let refusal = |call: &Value| {
        let reason = reasons.text(call["tool_response"].as_str().filter(is_refusal)?.trim_end());
        Some(Refusal { tool_use_id: clip_id(call["tool_use_id"].as_str()?).into_owned(), reason })
    };
    event.get("tool_calls").and_then(Value::as_array).into_iter().flatten().filter_map(refusal).collect()
}

/// The start of what an input is about, such as its command or its file.
fn subject(input: &Value) -> Option<String> {
    let named = SUBJECTS.iter().find_map(|key| input[key].as_str()).or(input.as_str());
    let mut subject = named.map(str::to_owned).or_else(|| (!input.is_null()).then(|| input.to_string()))?;
    if subject.len() > LONGEST_SUBJECT {
        subject.replace_range(subject.floor_char_boundary(LONGEST_SUBJECT).., "…");
    }
    Some(subject)
}

fn hook<'a>(report: &'a HookReport, secrets: &Secrets, reasons: &mut Scrubber) -> LoggedHook<'a> {
    LoggedHook {
        name: Scrubber::new(secrets).text(&report.name).into(),
        source: Cow::Borrowed(&report.source),
        outcome: Word::Known(report.outcome),
        failure: report.failure.map(Word::Known),
        decision: report.decision.map(Word::Known),
        reason: report.reason.as_ref().map(|reason| reasons.text(reason)),
        matched: report.matched.as_ref().map(|matched| reasons.text(matched)),
        warned: report.warned,
        exit_code: report.exit_code,
        duration_ms: report.duration_ms,
    }
}

fn warning<'a>(warning: &'a Warning, messages: &mut Scrubber) -> LoggedWarning<'a> {
    LoggedWarning { code: Cow::Borrowed(&warning.code), message: messages.text(&warning.message).into() }
}
