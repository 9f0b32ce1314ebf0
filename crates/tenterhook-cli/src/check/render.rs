//! Findings for people: each with its source line underlined.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::Report;
use super::codes::{self, Severity};
use super::finding::Finding;
use crate::ui::terminal::{BAD, CAUTION, GOOD, STRONG, visible};

pub fn report(out: &mut impl Write, report: &Report) -> io::Result<()> {
    for finding in &report.findings {
        writeln!(out, "{}\n", snippet(finding))?;
    }
    let count = |number: usize, noun: &str| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    let counts = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(|severity| {
        let number = report.findings.iter().filter(|finding| finding.severity == severity).count();
        (number > 0).then(|| count(number, severity.name()))
    });
    let counts = counts.collect::<Vec<_>>().join(", ");
    let (style, outcome) = match report.findings.iter().map(|finding| finding.severity).min() {
        None if report.hooks == 0 && report.entries == 0 => return writeln!(out, "Found no hooks to check."),
        None => (GOOD, "no faults"),
        Some(Severity::Note) => (GOOD, &*counts),
        Some(Severity::Warning) => (CAUTION, &*counts),
        Some(Severity::Error) => (BAD, &*counts),
    };
    let silenced = if report.silenced > 0 { format!(" ({} silenced)", report.silenced) } else { String::new() };
    let entries = match report.entries {
        0 => String::new(),
        1 => " and 1 entry".to_owned(),
        number => format!(" and {number} entries"),
    };
    writeln!(out, "Checked {}{entries}: {style}{outcome}{style:#}{silenced}.", count(report.hooks, "hook"))
}

fn snippet(finding: &Finding) -> String {
    let Finding { document, span, .. } = finding;
    let (before, rest) = document.text.split_at(document.text.floor_char_boundary(span.start));
    let before = before.rsplit('\n').next().unwrap_or_default();
    let rest = rest.split('\n').next().unwrap_or_default();
    let (marked, after) = rest.split_at(rest.floor_char_boundary(span.len()));
    // Each part is made visible alone, so that the underline stays under its text.
    let [before, marked, after] =
        [before, marked, after.trim_end_matches('\r')].map(|part| visible(&part.replace('\t', " ")).into_owned());
    let source = Snippet::source(format!("{before}{marked}{after}"))
        .line_start(document.position(span.start).0)
        .path(visible(&document.label))
        .annotation(AnnotationKind::Primary.span(before.len()..before.len() + marked.len()));
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = level.primary_title(visible(&finding.message)).id(finding.code.name);
    Renderer::styled().render(&[title.element(source).element(Level::HELP.message(visible(&finding.help)))])
}

pub fn codes(out: &mut impl Write) -> io::Result<()> {
    for code in codes::ALL {
        writeln!(out, "{STRONG}{:<20}{STRONG:#} {:<8} {}", code.name, code.severity.name(), code.summary)?;
    }
    Ok(())
}
