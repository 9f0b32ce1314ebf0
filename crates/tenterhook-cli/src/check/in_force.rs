//! The errors in tenterhook's own hook files and their includes, for the commands that put those in force.

use std::io::{self, Write};

use tenterhook::Environment;
use tenterhook_core::config::HookSet;

use super::codes::Severity;
use super::finding::Finding;
use super::silence::Silence;
use super::sources::Loaded;
use super::system::System;
use crate::ui::terminal::{BAD, visible};

/// Each as one line. The loader's own flaws are among the set's warnings, and not here.
pub fn errors(set: &HookSet, environment: &Environment) -> Vec<String> {
    // `check` itself says when its settings cannot be read.
    let silence = Silence::load(environment, &[]).unwrap_or_default();
    let loaded = Loaded::of(set, System::this(environment));
    let report = super::report(&Loaded { findings: Vec::new(), ..loaded }, environment, &silence);
    report.findings.iter().filter(|finding| finding.severity == Severity::Error).map(line).collect()
}

/// Prints them, after the flaws that cost hooks.
pub fn write_errors(out: &mut impl Write, set: &HookSet, environment: &Environment) -> io::Result<()> {
    let flaws = set.flaws.iter().map(Finding::from).filter(|finding| finding.severity == Severity::Error);
    for error in flaws.map(|finding| line(&finding)).chain(errors(set, environment)) {
        writeln!(out, "{BAD}error:{BAD:#} {}", visible(&error))?;
    }
    Ok(())
}

fn line(finding: &Finding) -> String {
    let Finding { document, span, message, help, code, .. } = finding;
    format!("{}:{}: {message}; {help} [{}]", document.label, document.position(span.start).0, code.name)
}
