//! The agents' side of an exchange: a payload goes out, hooks run, and replies come in. Nothing is stored.

pub mod hooks;
mod payload;
mod reply;
#[cfg(all(test, unix))]
mod tests;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::anyhow;
use serde_json::Value;
use tenterhook::{Decision, Engine, Environment, Event, OnFailure, Outcome, Warning};
use tenterhook_core::base::json::Object;
use tenterhook_core::config::HookSet;

use self::hooks::Hooks;
pub use self::reply::Heard;
use super::sabotage::Sabotage;
use crate::agents::{Answer, Host};
use crate::hook::memory::Memory;

/// How one agent is set up for a trial.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub host: Host,
    pub environment: &'a Environment,
    /// Folders that Claude Code is given with `--plugin-dir`, from the project.
    pub plugins: &'a [PathBuf],
    pub sabotage: Option<&'a Sabotage>,
    pub time_limit: Option<Duration>,
}

/// One conversation.
pub struct Agent<'a> {
    setting: Setting<'a>,
    memory: Memory,
}

impl<'a> Agent<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        Self { setting, memory: Memory::default() }
    }

    /// Fires an event. A rewrite comes back in Claude Code's terms, as cases are written.
    pub async fn fire(&mut self, event: &Event) -> anyhow::Result<Heard> {
        let Setting { host, environment, .. } = self.setting;
        let mut payload = payload::payload(host, event, environment)
            .ok_or_else(|| anyhow!("{} has no {} event", host.profile().title, event.name()))?;
        let tool_name = payload.get("tool_name").and_then(Value::as_str);
        let Hooks { native, own } = hooks::load(self.setting, tool_name);
        let mut heard = self.run_natively(native, payload.clone(), event.name()).await?;
        heard.add(self.run_entry(own, payload.clone()).await?);
        if let Some(input) = heard.updated_input.take() {
            payload.insert("tool_input".to_owned(), input);
            let as_run = host.request(payload, None).map_err(anyhow::Error::msg)?;
            heard.updated_input = Some(as_run.event.tool_input().clone());
        }
        Ok(heard)
    }

    fn engine(&self, set: HookSet) -> Engine {
        let builder = Engine::builder(self.setting.environment.clone());
        self.setting.time_limit.into_iter().fold(builder, tenterhook::Builder::time_limit).build_with(set)
    }

    /// The hooks that the agent runs by itself get its payload as it is.
    async fn run_natively(&self, set: HookSet, mut payload: Object, name: &str) -> anyhow::Result<Heard> {
        if set.hooks.is_empty() {
            return Ok(Heard { warnings: set.warnings, ..Heard::default() });
        }
        let host = self.setting.host;
        if let Some(tool_name) = payload.get("toolName").cloned() {
            payload.extend([("hook_event_name".to_owned(), name.into()), ("tool_name".to_owned(), tool_name)]);
        }
        let (engine, event) = (self.engine(set), Event::from_value(payload.into())?);
        let verdict = engine.run(&event).await;
        if matches!(host, Host::ClaudeCode | Host::OpenHands) {
            return Ok(verdict.into());
        }
        let mut all = Heard { warnings: engine.warnings().to_vec(), ..Heard::default() };
        for mut report in verdict.hooks {
            let mut named = engine.hook_set().hooks.iter().filter(|it| it.name == report.name && it.event == name);
            let blocks_on_failure = named.any(|hook| hook.on_failure == Some(OnFailure::Block));
            let mut heard = reply::hear_hook(host, event.name(), &report, blocks_on_failure);
            if let Some(lost) = report.decision.filter(|it| *it > heard.decision && *it != Decision::Allow) {
                let (title, hook) = (host.profile().title, &report.name);
                let message = format!("{title} runs `{hook}` by itself, and does not take this ending for `{lost}`");
                heard.warnings.push(Warning::new("reply-ignored", message));
            }
            report.decision = Some(heard.decision).filter(|decision| *decision != Decision::Proceed);
            if report.outcome == Outcome::Decided && report.decision.is_none() {
                report.outcome = Outcome::Passed;
            }
            heard.hooks.push(report);
            all.add(heard);
        }
        Ok(all)
    }

    /// What `tenterhook hook` does with the payload, and what the agent makes of its reply.
    async fn run_entry(&mut self, set: HookSet, payload: Object) -> anyhow::Result<Heard> {
        let host = self.setting.host;
        let mut request = host.request(payload, None).map_err(anyhow::Error::msg)?;
        let origin;
        (_, request.event, origin) = self.memory.recall(host, request.event);
        let (event, engine) = (&request.event, self.engine(set));
        let mut verdict = engine.run(event).await;
        let input = host.adapt(&request, &mut verdict);
        if !verdict.is_blocked() && !host.takes_context_on(event.name()) && !verdict.for_model.is_empty() {
            let title = host.profile().title;
            let message = format!("{title} takes no text for the model here, so that comes with a later event");
            verdict.warnings.push(Warning::new("context-postponed", message));
        }
        self.memory.absorb(host, event, origin, &mut verdict);
        let reply = (host.profile().reply)(&Answer { name: &request.name, verdict: &verdict, input });
        Ok(Heard { hooks: verdict.hooks, warnings: verdict.warnings, ..reply::hear(host, event.name(), &reply) })
    }
}
