//! Records for people: one row each, or one call in full.

use std::io::Write;

use anstyle::Style;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value;
use tenterhook::Outcome;

use super::detail::{Detail, Hook, plain};
use super::filter::short;
use super::project;
use super::record::{Record, Status};
use crate::ui::terminal::{BAD, CAUTION, FAINT, GOOD, STRONG, visible};

const HEADING: &str = "TIME                 HOST         SESSION   ID        STATUS          TOOK  ";
/// Notes stand under the status.
const NOTE_INDENT: usize = 54;

/// Whether rows say whose they are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Columns {
    OfOneLog,
    OfSeveralLogs,
}

impl Columns {
    pub fn for_logs(count: usize) -> Self {
        if count > 1 { Self::OfSeveralLogs } else { Self::OfOneLog }
    }

    fn whereabouts(self, who: &str, project: &str) -> String {
        match self {
            Self::OfOneLog => String::new(),
            Self::OfSeveralLogs => format!("{:<22}  {:<14}  ", clip(who, 22), clip(project, 14)),
        }
    }
}

pub fn heading(out: &mut impl Write, columns: Columns) -> std::io::Result<()> {
    writeln!(out, "{STRONG}{HEADING}{}CALL{STRONG:#}", columns.whereabouts("USER@MACHINE", "PROJECT"))
}

pub fn row(out: &mut impl Write, record: &Record, columns: Columns) -> anyhow::Result<()> {
    let who: Vec<&str> =
        record.whereabouts.user.iter().chain(&record.whereabouts.machine).map(String::as_str).collect();
    let whereabouts = columns.whereabouts(&who.join("@"), project::name(&record.whereabouts).unwrap_or_default());
    let (name, subject) = if record.is_call {
        (&record.tool_name, record.subject.clone())
    } else {
        (&record.event, Detail::load(record)?.subject)
    };
    let (status, style) = match record.status {
        Some(status) => (status.to_string(), style_of(status)),
        None if record.event == "Pause" => ("pause".to_owned(), CAUTION),
        None => (String::new(), FAINT),
    };
    writeln!(
        out,
        "{FAINT}{}{FAINT:#}  {:<11}  {:<8}  {:<8}  {style}{status:<10}{style:#}  {:>8}  {whereabouts}{STRONG}{}{STRONG:#} {}",
        local(record.time).strftime("%F %T"),
        visible(&record.host),
        visible(short(&record.session_id)),
        visible(short(&record.id)),
        record.duration_ms.map(duration).unwrap_or_default(),
        clip(name, 48),
        clip(&subject, 72),
    )?;
    for note in notes(record) {
        write_note(out, &note)?;
    }
    Ok(())
}

/// A line under a row.
pub fn write_note(out: &mut impl Write, note: &str) -> std::io::Result<()> {
    writeln!(out, "{:NOTE_INDENT$}{FAINT}└ {}{FAINT:#}", "", clip(note, 100))
}

fn notes(record: &Record) -> Vec<String> {
    let mut notes = Vec::new();
    if record.status == Some(Status::Blocked) {
        let by = (!record.blocked_by.is_empty()).then(|| format!("by {}", record.blocked_by.join(", ")));
        let why: Vec<String> = by.into_iter().chain(record.reason.clone()).collect();
        notes.push(if why.is_empty() { "not by a hook".to_owned() } else { why.join(": ") });
    }
    notes.extend(record.hooks.iter().filter(|hook| hook.blocks).filter_map(|hook| hook.matched.clone()));
    let warned = record.hooks.iter().filter(|hook| hook.warned);
    notes
        .extend(warned.map(|hook| format!("warned by {}: {}", hook.name, hook.matched.as_deref().unwrap_or_default())));
    let failed = record.hooks.iter().filter(|hook| hook.outcome == Some(Outcome::Failed));
    notes.extend(failed.map(|hook| format!("the hook {} failed", hook.name)));
    let flags = [
        (record.status == Some(Status::Unknown), "a hook that the agent runs by itself may have blocked it"),
        (record.is_rewritten, "rewritten by a hook"),
        (record.is_paused, "hooks were paused"),
        (record.is_guessed, "the pairing is a guess"),
    ];
    notes.extend(flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, note)| note.to_owned()));
    notes
}

/// One call with all that is stored of it.
pub fn in_full(out: &mut impl Write, call: &Detail) -> anyhow::Result<()> {
    let status = call.status.unwrap_or(Status::Unfinished);
    let (style, tool) = (style_of(status), visible(call.tool_name.as_deref().unwrap_or_default()));
    writeln!(out, "{style}{status}{style:#}  {STRONG}{tool}{STRONG:#} {}\n", clip(&call.subject, 100))?;
    let text = |text: &Option<String>| text.clone().unwrap_or_default();
    let when = |is_so: bool, text: &'static str| if is_so { text } else { "" };
    let facts = [
        ("id", text(&call.tool_use_id) + when(call.id_made_up, " (made up: the agent sends none)")),
        ("pairing", when(call.pairing_guessed, "a guess: a part of this record may be another call's").to_owned()),
        ("inside", text(&call.parent_tool_use_id)),
        ("time", local(call.time.parse()?).strftime("%F %T%.3f %:z").to_string()),
        ("took", call.duration_ms.map(duration).unwrap_or_default()),
        ("host", call.host.clone()),
        ("project", text(&call.project)),
        ("repository", text(&call.repository)),
        ("user", text(&call.user)),
        ("machine", text(&call.machine)),
        ("session", text(&call.session_id)),
        ("subagent", text(&call.agent_id)),
        ("folder", call.data.get("cwd").map(plain).unwrap_or_default()),
        ("events", call.events.join(", ")),
        ("input", fields(&call.tool_input)),
        ("rewritten", fields(&call.updated_input)),
        ("decision", call.decision.clone() + when(call.halt, ", and the turn ends") + when(call.paused, " (paused)")),
        ("blocked by", call.blocked_by.join(", ")),
        ("reason", text(&call.reason)),
        ("result", fields(&call.result)),
        ("error", fields(&call.error)),
        ("replaced", fields(&call.updated_output)),
    ];
    for (label, text) in &facts {
        labelled(out, label, text)?;
    }
    writeln!(out, "{}", when(call.hooks.is_empty(), "\n  No hook ran."))?;
    for hook in &call.hooks {
        write_hook(out, hook)?;
    }
    for warning in &call.warnings {
        writeln!(out, "\n{CAUTION}warning[{}]{CAUTION:#}: {}", visible(&warning.code), visible(&warning.message))?;
    }
    Ok(())
}

fn write_hook(out: &mut impl Write, hook: &Hook) -> std::io::Result<()> {
    let word = match &hook.decision {
        _ if hook.warned => "warn",
        Some(decision) if hook.outcome == "decided" => decision,
        _ => &hook.outcome,
    };
    let style = match word {
        "block" | "failed" => BAD,
        "passed" => GOOD,
        _ => CAUTION,
    };
    let exit = hook.exit_code.map(|code| format!("exit {code}")).or(hook.failure.clone());
    let facts = [Some(hook.event.clone()), Some(hook.source.clone()), exit, Some(duration(hook.duration_ms))];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let (word, name) = (visible(word), visible(&hook.name));
    writeln!(out, "  {style}{word:<10}{style:#} {name}  {FAINT}{}{FAINT:#}", visible(&facts))?;
    labelled(out, "", hook.reason.as_deref().unwrap_or_default())?;
    labelled(out, "", hook.matched.as_deref().unwrap_or_default())
}

/// An object as a line for each field, so that commands and outputs read as they were written.
fn fields(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Object(fields) if !fields.is_empty() => {
            let field = |(key, value)| format!("{key}: {}\n", plain(value).trim_end().replace('\n', "\n  "));
            fields.iter().map(field).collect()
        }
        other => plain(other),
    }
}

fn labelled(out: &mut impl Write, label: &str, text: &str) -> std::io::Result<()> {
    let labels = std::iter::once(label).chain(std::iter::repeat(""));
    labels.zip(text.lines()).try_for_each(|(label, line)| {
        writeln!(out, "  {FAINT}{label:<10}{FAINT:#} {}", visible(&line.replace('\t', "    ")))
    })
}

fn style_of(status: Status) -> Style {
    match status {
        Status::Succeeded => GOOD,
        Status::Failed => CAUTION,
        Status::Blocked => BAD,
        Status::Finished => Style::new(),
        Status::Unfinished | Status::Unknown => FAINT,
    }
}

fn local(time: Timestamp) -> jiff::ZonedDateTime {
    time.to_zoned_datetime(TimeZone::system())
}

pub fn duration(ms: f64) -> String {
    match ms {
        ..9.95 => format!("{ms:.1} ms"),
        ..999.5 => format!("{ms:.0} ms"),
        ..99_950.0 => format!("{:.1} s", ms / 1000.0),
        _ => format!("{:.0} min", ms / 60_000.0),
    }
}

/// Text on one line of at most `width` characters.
pub fn clip(text: &str, width: usize) -> String {
    let text = visible(text);
    let is_too_long = text.chars().nth(width).is_some();
    match text.char_indices().nth(width - 1) {
        Some((end, _)) if is_too_long => format!("{}…", &text[..end]),
        _ => text.into_owned(),
    }
}
