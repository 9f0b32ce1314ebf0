//! The project's entries, which a team commits. No home, approval or agent has a say here, so a fresh clone will do.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tenterhook::Environment;
use tenterhook_core::config::document::{Document, Syntax, child};
use tenterhook_core::os::files;
use tenterhook_core::trust::in_force;

use super::codes::{self, Code, Severity};
use super::finding::{Finding, Place};
use crate::agents::profile::entry::Level;
use crate::agents::{self, Agent};
use crate::entry;
use crate::entry::soundness::Written;

#[derive(Default)]
pub struct Entries {
    pub count: usize,
    /// Their files.
    pub files: Vec<PathBuf>,
    pub findings: Vec<Finding>,
}

/// Checks the entries whose file `is_meant`. An agent that is `required` must have one.
pub fn check(environment: &Environment, required: &[&'static Agent], is_meant: impl Fn(&Path) -> bool) -> Entries {
    let mut entries = Entries::default();
    if environment.is_home(environment.project()) {
        return entries;
    }
    let clone = &Environment::new(environment.project());
    let hooks = in_force::present_hooks(clone);
    let is_required = |agent| required.iter().any(|it| agents::guardian_of(it).unwrap_or(it) == agent);
    for agent in agents::all() {
        let Ok(place) = entry::Place::new(agent, Level::Project, clone) else { continue };
        if !is_required(agent) && !place.files(&[]).iter().any(|(part, _)| is_meant(&part.path)) {
            continue;
        }
        // Settings that do not parse are an entry's only if their text says so.
        let is_an_entry = |it: &Written| it.program.is_some() || agents::has_entry(agent, Level::Project, clone);
        match Written::read(&place, &hooks, clone).filter(is_an_entry) {
            Some(written) => {
                entries.count += 1;
                entries.files.extend(place.files(&[]).into_iter().map(|(part, _)| part.path));
                entries.findings.extend(faults(&written, clone));
            }
            None if is_required(agent) => {
                let message = format!("{} has no entry in this project, so nothing guards it", agent.title);
                let help = format!("run `{}`, and commit the file", place.install_command());
                entries.findings.push(finding(&codes::MISSING_ENTRY, &place.path, message, help, clone));
            }
            None => {}
        }
    }
    entries
}

fn faults(written: &Written, clone: &Environment) -> Vec<Finding> {
    let (place, mut findings) = (&written.place, Vec::new());
    // Whoever writes an entry by hand chooses its events and its ending.
    let is_by_choice = written.is_by_hand() && written.has_gate();
    let if_by_choice = |finding: Finding| if is_by_choice { finding.at_most(Severity::Note) } else { finding };
    for fault in &written.faults {
        let mut finding = finding(&codes::DAMAGED_ENTRY, &fault.path, &fault.message, &fault.cure, clone);
        if let Some(event) = &fault.event {
            finding.span = place_of(event, &finding.document).span;
            finding = if_by_choice(finding);
        }
        findings.push(finding);
    }
    let Some(program) = &written.program else { return findings };
    if program != "tenterhook" {
        let message =
            format!("the entry starts `{program}`, so a teammate who has no such file has every call blocked");
        let help = format!("`{}` has it start the `tenterhook` on each person's PATH", place.install_command());
        findings.push(if_by_choice(
            finding(&codes::DAMAGED_ENTRY, &place.path, message, help, clone).at_most(Severity::Warning),
        ));
    }
    for obstacle in (place.format().obstacles)(&written.file(), clone) {
        // Agents keep a person's own settings in a file with `.local.` in its name, which is not committed.
        let is_shared = |file: &&Path| {
            file.starts_with(clone.project())
                && !file.file_name().unwrap_or_default().to_string_lossy().contains(".local.")
        };
        if let Some(file) = obstacle.set_in.as_deref().filter(is_shared) {
            let (message, help) = obstacle.message.rsplit_once("; ").unwrap_or((&obstacle.message, "remove it"));
            findings.push(finding(&codes::DISABLED_ENTRY, file, message, help, clone));
        }
    }
    findings
}

/// A finding at the start of a file.
fn finding(
    code: &'static Code,
    file: &Path,
    message: impl Into<String>,
    help: impl Into<String>,
    environment: &Environment,
) -> Finding {
    let text = files::read(file).ok().flatten().unwrap_or_default();
    let document = Arc::new(Document::new(file.to_owned(), environment.label(file), text, Syntax::Jsonc));
    Finding::new(code, Place { document, span: 0..0 }, message, help)
}

/// Where the file has the handler for an event, or else its hooks.
fn place_of(event: &str, document: &Arc<Document>) -> Place {
    let flag = format!("--event {event} ");
    match document.text.find(&flag) {
        Some(at) => Place { document: Arc::clone(document), span: at..at + flag.trim_end().len() },
        None => Place { document: Arc::clone(document), span: document.key_span(&child("/hooks", event)) },
    }
}
