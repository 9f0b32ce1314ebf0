//! One file for each family of faults. Where a lint cannot tell, it says nothing.

mod allows;
mod conditions;
mod deadlines;
mod exits;
mod fields;
mod matchers;
mod names;
mod patterns;
mod portability;
mod printed;
mod programs;
mod replies;
mod rules;
mod settings;
mod shell;
mod startup;
mod streams;
mod variables;
mod windows;

use super::finding::Finding;
use super::target::Target;

pub fn run(targets: &[Target]) -> Vec<Finding> {
    let lints = [
        matchers::check,
        conditions::check,
        settings::check,
        deadlines::check,
        rules::check,
        startup::check,
        programs::check,
        windows::check,
        shell::check,
        variables::check,
        names::check,
        streams::check,
        exits::check,
        allows::check,
        replies::check,
        portability::check,
    ];
    let mut findings = settings::duplicates(targets);
    findings.extend(rules::unprotected_scripts(targets));
    findings.extend(fields::check(targets));
    for target in targets {
        for lint in lints {
            lint(target, &mut findings);
        }
    }
    findings
}
