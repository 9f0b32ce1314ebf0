//! One file for each family of faults. Where a lint cannot tell, it says nothing.

mod deadlines;
mod exits;
mod matchers;
mod patterns;
mod portability;
mod replies;
mod rules;
mod settings;
mod shell;
mod startup;
mod variables;

use super::finding::Finding;
use super::target::Target;

pub fn run(targets: &[Target]) -> Vec<Finding> {
    let lints = [
        matchers::check,
        settings::check,
        deadlines::check,
        rules::check,
        startup::check,
        shell::check,
        variables::check,
        exits::check,
        replies::check,
        portability::check,
    ];
    let mut findings = settings::duplicates(targets);
    findings.extend(rules::unprotected_scripts(targets));
    for target in targets {
        for lint in lints {
            lint(target, &mut findings);
        }
    }
    findings
}
