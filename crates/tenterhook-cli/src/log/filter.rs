//! Which records are wanted.

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};

use super::project;
use super::record::{Record, Status};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Filters")]
pub struct Filter {
    /// Only this session; the short id from the table is enough
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only this project: its directory, such as `.`, its name, or its repository; repeatable
    #[arg(long, value_name = "PROJECT", value_parser = project::Wanted::parse)]
    project: Vec<project::Wanted>,
    /// Only these users
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    user: Vec<String>,
    /// Only these machines
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    machine: Vec<String>,
    /// Only these agents, such as codex
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    host: Vec<String>,
    /// Only these tools, such as Bash
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    tool: Vec<String>,
    /// Only calls with these statuses
    #[arg(long, value_delimiter = ',')]
    status: Vec<Status>,
    /// From this time on: 30m, 2h, 7d, 2026-03-01, "2026-03-01 14:00" or 2026-03-01T14:00:00Z
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub since: Option<Timestamp>,
    /// Before this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    until: Option<Timestamp>,
}

impl Filter {
    pub fn admits(&self, record: &Record) -> bool {
        let lists =
            |names: &[String], name: &str| names.is_empty() || names.iter().any(|it| it.eq_ignore_ascii_case(name));
        self.session.as_ref().is_none_or(|session| names(session, &record.session_id))
            && lists(&self.host, &record.host)
            && lists(&self.tool, &record.tool_name)
            && (self.status.is_empty() || record.status.is_some_and(|status| self.status.contains(&status)))
            && self.since.is_none_or(|since| record.time >= since)
            && self.until.is_none_or(|until| record.time < until)
            && lists(&self.user, record.whereabouts.user.as_deref().unwrap_or_default())
            && lists(&self.machine, record.whereabouts.machine.as_deref().unwrap_or_default())
            && (self.project.is_empty() || self.project.iter().any(|project| project.admits(record)))
    }
}

/// An id as the table shows it. That is its end, since many ids start with a fixed word or with the time.
pub fn short(id: &str) -> &str {
    &id[id.ceil_char_boundary(id.len().saturating_sub(8))..]
}

/// Whether `given` stands for `id`. Only a long id may be abbreviated at will: `run-1` is not `run-10`.
pub fn names(given: &str, id: &str) -> bool {
    let abbreviates = id.len() >= 24 && given.len() >= 6 && (id.starts_with(given) || id.ends_with(given));
    given == id || given == short(id) || abbreviates
}

fn time(text: &str) -> Result<Timestamp, String> {
    let local = |time: civil::DateTime| time.to_zoned_datetime(TimeZone::system());
    let ago = |span: Span| ZonedDateTime::now().checked_sub(span.abs());
    text.parse()
        .or_else(|_| text.parse().and_then(local).or_else(|_| text.parse().and_then(ago)).map(|it| it.timestamp()))
        .map_err(|_| {
            "give an age such as 30m, 2h or 7d, or a time such as 2026-03-01 or \"2026-03-01 14:00\"".to_owned()
        })
}
