//! The hooks that are in force under one agent.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tenterhook::{Environment, Warning};
use tenterhook_core::config::HookSet;
use tenterhook_core::config::hook::{Handler, Hook, SourceKind};
use tenterhook_core::config::loader::Loader;
use tenterhook_core::dialect::Dialect;
use tenterhook_core::dialect::matcher::Matcher;
use tenterhook_core::event::table;

use super::Setting;
use crate::agents::{Host, copilot, run_natively};
use tenterhook_core::trust::in_force::provenance;

pub struct Hooks {
    /// Those that the agent runs by itself.
    pub native: HookSet,
    /// Those that it gets through tenterhook's entry.
    pub own: HookSet,
}

impl Hooks {
    pub fn all(&self) -> impl Iterator<Item = &Hook> {
        self.native.hooks.iter().chain(&self.own.hooks).map(AsRef::as_ref)
    }
}

/// Loads them for an event about the agent's tool `tool_name`.
pub fn load(setting: Setting, tool_name: Option<&str>) -> Hooks {
    let Setting { host, environment, plugins, sabotage, .. } = setting;
    let (mut native, mut own) = (Loader::new(environment), Loader::new(environment));
    (host.profile().load_own)(&mut native, environment.project());
    if host == Host::ClaudeCode {
        plugins.iter().for_each(|folder| {
            native.plugin(&environment.project().join(folder).components().collect::<PathBuf>(), false)
        });
    }
    own.hook_files();
    let natives = run_natively(host, environment.project(), environment);
    own.hooks.retain(|hook| hook.source.kind == SourceKind::HookFile || !natives.contains(&provenance(hook)));
    if let Some(sabotage) = sabotage {
        sabotage.apply(&mut native.hooks);
        sabotage.apply(&mut own.hooks);
    }

    let mut native = native.finish(false);
    if host == Host::Copilot {
        for file in copilot::CLAUDE_CODE_FILES.iter().filter(|file| copilot::drops(&environment.project().join(file))) {
            let message = format!("Copilot CLI drops every hook of {file} for its `\"matcher\": \"\"`");
            native.warnings.push(Warning::new("empty-matcher", message));
        }
    }
    if matches!(host, Host::Codex | Host::Copilot) {
        native.hooks.retain(|hook| matches!(hook.handler, Handler::Command(_) | Handler::Http(_)));
    }
    for hook in native.hooks.iter_mut().filter_map(Arc::get_mut) {
        match host {
            Host::Codex => as_codex_runs_it(hook, tool_name),
            Host::Copilot => as_copilot_runs_it(hook, environment),
            Host::OpenHands => hook.on_failure = None,
            Host::ClaudeCode | Host::Gemini => {}
        }
    }
    Hooks { native, own: own.finish(false) }
}

fn as_codex_runs_it(hook: &mut Hook, tool_name: Option<&str>) {
    hook.condition = None;
    if let Handler::Command(command) = &mut hook.handler {
        (command.command, command.args) = (format!("unset CLAUDE_PROJECT_DIR; {}", command.command), None);
    }
    // `Edit` and `Write` match a patch, and the hook gets it whole, where the engine would give it each file.
    let matches = |name: &&str| hook.matcher.matches(name) == Some(true);
    if tool_name == Some("apply_patch") && ["apply_patch", "Edit", "Write"].iter().any(matches) {
        hook.matcher = Arc::new(Matcher::new("apply_patch", Dialect::ClaudeCode, table::spec(&hook.event)));
    }
}

/// Copilot knows neither `if` nor `onFailure`, and starts a hook with bash, in the project's root.
fn as_copilot_runs_it(hook: &mut Hook, environment: &Environment) {
    (hook.condition, hook.on_failure) = (None, None);
    hook.timeout.get_or_insert(Duration::from_secs(Host::Copilot.profile().default_timeout));
    if let Handler::Command(command) = &mut hook.handler
        && command.args.is_none()
        && cfg!(unix)
    {
        command.command = format!("cd \"$CLAUDE_PROJECT_DIR\"; {}", command.command);
        if which::which_in("bash", environment.var("PATH"), environment.project()).is_ok()
            && let Ok(quoted) = shlex::try_quote(&command.command)
        {
            command.command = format!("exec bash -c {quoted}");
        }
    }
}
