//! The plugins and denials in Claude Code's settings that the hook files do not carry to the other agents.

use std::path::Path;
use std::sync::Arc;

use tenterhook::Environment;
use tenterhook_core::config::document::Document;
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::search::PROJECT_FILE;
use tenterhook_core::dialect::Dialect;

use super::codes;
use super::finding::{Finding, Place};
use crate::agents;
use crate::agents::profile::entry::Level;
use crate::carry::{self, Kind, LeftBehind};

const MOST_NAMES: usize = 5;

/// `hook_files` has loaded those. A document counts if they include it, or if it is the settings beside the project's.
pub fn check(documents: &[Arc<Document>], hook_files: &Loader, environment: &Environment) -> Vec<Finding> {
    let settings_at = |level| agents::of_dialect(Dialect::ClaudeCode).entry_file(level, environment);
    let is_at = |level, file: &Path| settings_at(level).is_some_and(|settings| settings == file);
    let is_loaded = |file: &Path| hook_files.documents.iter().any(|document| document.path == file);
    let has_hook_file = is_loaded(&environment.project().join(PROJECT_FILE));

    let mut findings = Vec::new();
    for document in documents {
        let file = &document.path;
        let is_meant = is_loaded(file) || has_hook_file && is_at(Level::Project, file);
        if !is_meant {
            continue;
        }
        let help = match Level::BOTH.into_iter().find(|level| is_at(*level, file)) {
            Some(level) => format!("`tenterhook init --adopt{}` adds them to the hook file", level.flag()),
            None => "move them to .claude/settings.json, and run `tenterhook init --adopt`".to_owned(),
        };
        let left = carry::left_behind_by(hook_files, file, environment);
        for kind in [Kind::Plugin, Kind::Denial] {
            let curable: Vec<&LeftBehind> = left.iter().filter(|it| it.kind == kind && it.remedy.is_ok()).collect();
            findings.extend(finding(document, &curable, help.clone()));
        }
        for item in &left {
            if let Err(cause) = &item.remedy {
                let help = format!("`tenterhook init --adopt` cannot carry it over: {cause}");
                findings.extend(finding(document, &[item], help));
            }
        }
    }
    findings
}

/// One finding for several items of one kind.
fn finding(document: &Arc<Document>, items: &[&LeftBehind], help: String) -> Option<Finding> {
    let first = items.first()?;
    let mut names: Vec<String> = items.iter().take(MOST_NAMES).map(|item| format!("`{}`", item.name)).collect();
    if items.len() > MOST_NAMES {
        names.push(format!("and {} more", items.len() - MOST_NAMES));
    }
    let key = match first.kind {
        Kind::Plugin => "enabledPlugins",
        Kind::Denial => "permissions.deny",
    };
    let message = format!("part of `{key}` does not reach the agents other than Claude Code: {}", names.join(", "));
    let place = Place { document: Arc::clone(document), span: document.key_span(&first.pointer) };
    Some(Finding::new(&codes::LEFT_BEHIND, place, message, help))
}
