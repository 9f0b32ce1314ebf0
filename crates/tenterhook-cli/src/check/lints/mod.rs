//! One file for each family of faults. Where a lint cannot tell, it says nothing.

mod exits;
mod matchers;
mod portability;
mod replies;
mod settings;
mod shell;
mod signs;
mod starting;
mod variables;

use super::finding::Finding;
use super::target::Target;

pub fn run(targets: &[Target]) -> Vec<Finding> {
    let lints = [
        matchers::check,
        settings::check,
        starting::check,
        shell::check,
        variables::check,
        exits::check,
        replies::check,
        portability::check,
    ];
    let mut findings = settings::duplicates(targets);
    for target in targets {
        lints.iter().for_each(|lint| lint(target, &mut findings));
    }
    findings
}
