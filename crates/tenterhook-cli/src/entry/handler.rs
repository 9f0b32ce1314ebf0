//! Writes the entry's handler for one event.

use serde_json::{Value, json};
use tenterhook::{Event, Verdict};
use tenterhook_core::config::entry_ending::{self, Shells};
use tenterhook_core::event::table::{self, Spec};
use tenterhook_core::handler::shell::Interpreter;

use super::{Place, last_resort, quoting, usual_timeout};
use crate::agents::profile::AgentEvent;
use crate::agents::profile::entry::{FileKind, Level};

/// `program` is a path, or a name on the `PATH`.
pub fn of(place: &Place, program: &str, event: AgentEvent) -> Value {
    let (agent, spec) = (place.agent, table::spec(event.canonical));
    let seconds = event.entry_timeout.unwrap_or(usual_timeout(spec));
    let line = |shells| {
        let mut flags =
            format!("--host {} --event {} --timeout {seconds}{}", agent.name, event.own, place.level.flag());
        for (flag, dir) in &place.moved_dirs {
            flags = format!("{flags} {flag} {}", quoting::path(&quoting::path_text(dir), shells));
        }
        format!("{} hook {flags}{}", quoting::path(program, shells), ending(place, spec, shells))
    };
    let timeout = seconds * agent.timeout_unit.per_second();
    let mut handler = json!({"type": "command", "command": line(shells_of(place))});
    if place.may_run_on_windows()
        && let Some(key) = agent.entry.on_windows.key
    {
        let for_windows = line(Shells::PowerShell);
        // Managed settings may not fall back on `command`.
        if handler["command"] != for_windows || place.level == Level::Managed {
            handler[key] = for_windows.into();
        }
    }
    if asks_for_powershell(place) {
        handler["shell"] = "powershell".into();
    }
    handler["timeout"] = timeout.into();
    if agent.entry.is_named {
        // An agent switches a hook off by its name, and that must not take the managed one along.
        handler["name"] = if place.level == Level::Managed { "tenterhook-managed" } else { "tenterhook" }.into();
    }
    if spec.gate && agent.entry.takes_on_failure {
        handler["onFailure"] = "block".into();
    }
    if spec.gate
        && let Some(key) = agent.entry.fail_closed_key
    {
        handler[key] = true.into();
    }
    if spec.gate && is_plugin(place) {
        handler["lastResort"] = last_resort::reason(place).into();
    }
    for (usual, other) in place.managed().map(|managed| managed.other_names).unwrap_or_default() {
        handler[other] = handler[usual].clone();
    }
    handler
}

/// What follows the flags, for when tenterhook is missing or has crashed.
fn ending(place: &Place, spec: &Spec, shells: Shells) -> String {
    let agent = place.agent;
    let fails_closed = spec.gate
        || spec.name == "UserPromptSubmit" && place.managed().is_some_and(|managed| managed.fails_closed_on_prompts);
    if !fails_closed || is_plugin(place) {
        entry_ending::spell(agent.entry.fallback_elsewhere, shells)
    } else if agent.entry.fail_closed_key.is_some() {
        format!(" {} {}", last_resort::FLAG, quoting::for_sh(&last_resort::reason(place)))
    } else {
        let mut verdict = Verdict::proceed(&Event::new(spec.name));
        verdict.refuse(last_resort::reason(place));
        last_resort::printing(&agent.reply_to(&verdict).stdout, shells)
    }
}

/// The shells that may get the handler's `command`.
fn shells_of(place: &Place) -> Shells {
    let on_windows = place.agent.entry.on_windows;
    if !place.may_run_on_windows() || on_windows.key.is_some() || on_windows.shells.is_empty() {
        Shells::Sh
    } else if on_windows.shells.contains(&Interpreter::Cmd) && !asks_for_powershell(place) {
        Shells::ShAndCmd
    } else {
        Shells::ShAndPowerShell
    }
}

fn asks_for_powershell(place: &Place) -> bool {
    cfg!(windows) && place.level != Level::Project && place.agent.entry.on_windows.escapes_quotes
}

fn is_plugin(place: &Place) -> bool {
    matches!(place.agent.entry.kind, FileKind::Plugin(_))
}
