//! The table of cases by agents, then what went wrong, then a summary.

use std::io::{Result, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{Results, detail};
use crate::test::{Cell, Row, Status};
use crate::ui::terminal::{BAD, CAUTION, FAINT, GOOD, STRONG, visible};

pub fn write(out: &mut impl Write, results: &Results) -> Result<()> {
    let rows = &results.cases;
    let width = rows.iter().map(|row| visible(&row.name).width()).max().unwrap_or_default().min(80);
    let agents: Vec<&str> = rows.iter().take(1).flat_map(|row| &row.cells).map(|cell| cell.agent.name).collect();
    writeln!(out, "{:width$}  {STRONG}{}{STRONG:#}", "", agents.join("  "))?;
    for row in rows {
        let name = visible(&row.name);
        write!(out, "{name}")?;
        let mut gap = width.saturating_sub(name.width()) + 2;
        for cell in &row.cells {
            let (word, style) = word(cell.status);
            write!(out, "{:gap$}{style}{word}{style:#}", "")?;
            gap = cell.agent.name.len().saturating_sub(word.len()) + 2;
        }
        writeln!(out)?;
    }
    for row in rows {
        write_failures(out, row)?;
    }
    writeln!(out)?;
    for note in &results.notes {
        writeln!(out, "{CAUTION}note{CAUTION:#}: {}", visible(note))?;
    }
    write_summary(out, results)
}

fn word(status: Status) -> (&'static str, Style) {
    match status {
        Status::Passed => ("ok", GOOD),
        Status::Failed => ("FAIL", BAD),
        Status::Leaks => ("LEAK", BAD),
        Status::Skipped => ("-", FAINT),
        Status::Unmodelled => ("?", CAUTION),
    }
}

/// Agents under which a case goes wrong in the same way are reported together.
fn write_failures(out: &mut impl Write, row: &Row) -> Result<()> {
    let mut groups: Vec<Vec<&Cell>> = Vec::new();
    for cell in row.cells.iter().filter(|cell| matches!(cell.status, Status::Failed | Status::Leaks)) {
        match groups.iter_mut().find(|group| detail::gist(group[0]) == detail::gist(cell)) {
            Some(group) => group.push(cell),
            None => groups.push(vec![cell]),
        }
    }
    for group in groups {
        let ((word, style), name, file) = (word(group[0].status), visible(&row.name), visible(&row.file));
        let agents = group.iter().map(|cell| cell.agent.name).collect::<Vec<_>>().join(", ");
        writeln!(out, "\n{style}{word}{style:#} {STRONG}{name}{STRONG:#}  {FAINT}{file}:{}{FAINT:#}", row.line)?;
        writeln!(out, "  under {agents}")?;
        detail::write(out, group[0])?;
    }
    Ok(())
}

fn write_summary(out: &mut impl Write, results: &Results) -> Result<()> {
    let rows = &results.cases;
    let words = [
        (Status::Passed, "passed"),
        (Status::Failed, "failed"),
        (Status::Leaks, "leaked"),
        (Status::Skipped, "skipped"),
        (Status::Unmodelled, "not judged"),
    ];
    let counts = words.map(|(status, word)| (rows.iter().filter(|row| row.status() == status).count(), word));
    let counts: Vec<String> =
        counts.iter().filter(|it| it.0 > 0).map(|(count, word)| format!("{count} {word}")).collect();
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let (cases, agents) = (counted(rows.len(), "case"), counted(rows.first().map_or(0, |it| it.cells.len()), "agent"));
    let faults = match rows.iter().flat_map(|row| &row.cells).map(|cell| cell.attacks.len()).sum() {
        0 => String::new(),
        count => format!(", with {}", counted(count, "fault")),
    };
    let partly_judged = rows.iter().filter(|row| {
        row.status() != Status::Unmodelled && row.cells.iter().any(|cell| cell.status == Status::Unmodelled)
    });
    let gaps = match partly_judged.count() {
        0 => String::new(),
        count => format!(" {count} not judged under every agent."),
    };
    let style = if results.passed { GOOD } else { BAD };
    writeln!(out, "{style}{cases} under {agents}{faults}: {}.{gaps}{style:#}", counts.join(", "))
}
