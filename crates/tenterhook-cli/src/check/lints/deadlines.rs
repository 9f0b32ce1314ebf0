//! Hooks that ask for more time than their entry has.

use tenterhook_core::config::hook::SourceKind;

use crate::agents::profile::entry::Level;
use crate::agents::{self, Agent};
use crate::check::codes::{self, Severity};
use crate::check::consequence::{Ending, Often};
use crate::check::finding::Finding;
use crate::check::target::Target;
use crate::entry::{self, Place, soundness};

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    let (hook, source) = (target.hook, &target.hook.source);
    let is_own = source.kind == SourceKind::HookFile;
    if !is_own && !target.loaded.included.contains(&source.document.path) || hook.in_background() {
        return;
    }
    let Some(asked) = hook.timeout.map(|timeout| timeout.as_secs()) else { return };
    // An included hook's own agent runs it by itself.
    let carried = agents::all().filter(|agent| is_own || *agent != target.agent);
    let mut limits: Vec<(u64, &str)> = carried.filter_map(|agent| Some((limit(agent, target)?, agent.title))).collect();
    if limits.is_empty() && is_own {
        limits.push((entry::usual_timeout(target.spec), "any agent"));
    }
    limits.retain(|(seconds, _)| *seconds < asked);
    let Some(&(shortest, _)) = limits.iter().min() else { return };

    let entries: Vec<String> = limits.iter().map(|(seconds, title)| format!("{seconds} s under {title}")).collect();
    let message = format!(
        "this hook may take {asked} s, but the entry has {}; tenterhook ends the hook before that, and {}",
        entries.join(", "),
        target.consequence(&Ending::TimedOut, Often::Sometimes)
    );
    let help = format!("have it finish in less than {shortest} s and lower `timeout`, or make it `async`");
    let finding = Finding::new(&codes::TIMEOUT_PAST_ENTRY, target.place("timeout"), message, help);
    // A limit that only some agents set is a matter of portability.
    let is_past_all = asked > entry::usual_timeout(target.spec);
    findings.push(finding.at_most(if is_past_all { Severity::Warning } else { Severity::Note }));
}

/// The seconds of the shortest entry that the agent has for the hook's event. Any of them may take the event.
fn limit(agent: &'static Agent, target: &Target) -> Option<u64> {
    let event = agent.own_name(&target.hook.event)?;
    let places = Level::ALL.into_iter().filter_map(|level| Place::new(agent, level, target.environment).ok());
    places.flat_map(|place| soundness::handlers(&place)).filter_map(|it| entry::seconds_for(event, &it)).min()
}
