//! One event and its verdict, as one line.

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::mask::Secrets;
use super::scrub::Scrubber;
use crate::event::{Event, IdOrigin};
use crate::verdict::{HookReport, Verdict, Warning};

/// The version of the stored format. New keys leave it as it is; a key that changes its meaning raises it.
pub const VERSION: u32 = 1;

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

pub(super) fn line(judged: &Judged, now: Timestamp, secrets: &Secrets) -> Vec<u8> {
    let Judged { event, verdict, .. } = *judged;
    let scrubber = || Scrubber::new(secrets);
    let identity = |text: &str| text[..text.floor_char_boundary(LONGEST_ID)].to_owned();
    let mut inputs = scrubber();
    let input = inputs.value(event.tool_input());
    let rewritten = verdict.updated_input.as_ref().map(|input| scrubber().value(event.rewritten(input).tool_input()));

    let mut head = Present(Vec::with_capacity(20));
    let mut put = |key, value: Value| head.0.push((key, value));
    put("v", VERSION.into());
    put("time", format!("{now:.6}").into());
    put("host", identity(judged.host).into());
    put("event", identity(event.name()).into());
    IDENTITY.iter().for_each(|key| put(key, event.text(key).map(identity).into()));
    put("id_origin", origin(judged).into());
    put("ending", ending(judged).into());
    put("duration_ms", event.get("duration_ms").filter(|it| it.is_number()).cloned().into());
    put("subject", subject(rewritten.as_ref().unwrap_or(&input)).into());
    put("rewritten", rewritten.is_some().then_some(true).into());
    put("decision", json!(verdict.decision));
    put("reason", verdict.reason.as_ref().map(|reason| scrubber().text(reason)).into());
    put("halt", verdict.halt.then_some(true).into());

    let (mut reasons, mut messages) = (scrubber(), scrubber());
    let hooks = verdict.hooks.iter().map(|report| hook(report, secrets, &mut reasons)).collect();
    let warning = |it: &Warning| Warning::new(&it.code, messages.text(&it.message));
    let warnings = verdict.warnings.iter().take(MOST_WARNINGS).map(warning).collect();
    let is_elsewhere =
        |key: &str| IDENTITY.contains(&key) || matches!(key, "hook_event_name" | "tool_input" | "duration_ms");
    let content = Present(vec![
        ("tool_input", input),
        ("input_altered", inputs.has_altered.then_some(true).into()),
        ("updated_input", rewritten.into()),
        ("updated_output", verdict.updated_output.as_ref().map(|output| scrubber().value(output)).into()),
        ("data", scrubber().object(event.fields().iter().filter(|(key, _)| !is_elsewhere(key))).into()),
    ]);

    let mut line = Vec::with_capacity(4096);
    serde_json::to_writer(&mut line, &Line { head, hooks, warnings, content })
        .expect("any JSON value can be written to memory");
    line.push(b'\n');
    line
}

#[derive(Serialize)]
struct Line {
    #[serde(flatten)]
    head: Present,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hooks: Vec<Present>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<Warning>,
    /// It comes last, so that a reader who only counts can stop before it.
    content: Present,
}

/// An object of the fields that have a value.
struct Present(Vec<(&'static str, Value)>);

impl Serialize for Present {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key, value)))
    }
}

fn origin(judged: &Judged) -> Option<&'static str> {
    match judged.origin {
        IdOrigin::Given => None,
        IdOrigin::MadeUp => Some("made_up"),
        IdOrigin::Guessed => Some("guessed"),
    }
}

/// How the event ends its call, if it does.
fn ending(judged: &Judged) -> Option<&'static str> {
    match judged.event.name() {
        "PreToolUse" | "PermissionRequest" if judged.verdict.is_blocked() => Some("blocked"),
        "PermissionDenied" => Some("blocked"),
        "PostToolUse" if judged.result_is_unclear => Some("finished"),
        "PostToolUse" => Some("succeeded"),
        "PostToolUseFailure" => Some("failed"),
        _ => None,
    }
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

fn hook(report: &HookReport, secrets: &Secrets, reasons: &mut Scrubber) -> Present {
    Present(vec![
        ("name", Scrubber::new(secrets).text(&report.name).into()),
        ("source", json!(report.source)),
        ("outcome", json!(report.outcome)),
        ("failure", json!(report.failure)),
        ("decision", json!(report.decision)),
        ("reason", report.reason.as_ref().map(|reason| reasons.text(reason)).into()),
        ("exit_code", report.exit_code.into()),
        ("duration_ms", report.duration_ms.into()),
    ])
}
