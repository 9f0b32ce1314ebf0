//! Whether the hook files are sound, approved and in force.

use std::path::Path;

use tenterhook::Environment;
use tenterhook_core::config::HookSet;
use tenterhook_core::trust::hook_file::HookFile;
use tenterhook_core::trust::pause;

use super::report::Findings;
use crate::entry::health;

pub fn examine(managed: Option<&Path>, files: &[HookFile], hooks: &HookSet, environment: &Environment) -> Findings {
    let mut findings = Findings::default();
    if let Some(obstacle) = managed.and_then(health::of_managed_hook_file) {
        findings.add(obstacle);
    }
    if files.is_empty() && managed.is_none() {
        findings
            .notes
            .push("there is no hook file, so events are only logged; `tenterhook init` writes one".to_owned());
    }
    for file in files {
        if let Some(obstacle) = health::of_hook_file(file, environment) {
            findings.add(obstacle);
        }
    }
    findings.problems.extend(hooks.warnings.iter().map(|warning| warning.message.clone()));
    findings.problems.extend(crate::check::in_force::errors(hooks, environment));
    let projects = files.iter().filter_map(|file| file.project.as_deref()).chain([environment.project()]);
    if let Some(minutes) = pause::minutes_left(environment, projects) {
        findings.problems.push(format!("hooks are paused here for {minutes} more min; `tenterhook pause 0` ends that"));
    }
    findings
}
