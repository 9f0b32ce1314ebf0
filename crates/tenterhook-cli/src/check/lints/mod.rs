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

use super::entry::Entry;
use super::finding::Finding;

pub fn run(entries: &[Entry]) -> Vec<Finding> {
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
    let mut findings = settings::duplicates(entries);
    for entry in entries {
        lints.iter().for_each(|lint| lint(entry, &mut findings));
    }
    findings
}
