//! Plays an agent in one conversation: a payload goes out, hooks run, and replies come in. Nothing is stored.

use anyhow::ensure;
use serde_json::Value;
use tenterhook::{Decision, Engine, Event, OnFailure, Outcome, Warning};
use tenterhook_core::base::json::Object;
use tenterhook_core::config::HookSet;

use super::hooks::{Hooks, Setting};
use crate::agents::profile::stand_in::Heard;
use crate::hook::answer::Answered;
use crate::hook::dry_run;
use crate::hook::memory::Memory;

pub struct Player<'a> {
    setting: Setting<'a>,
    memory: Memory,
}

impl<'a> Player<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        Self { setting, memory: Memory::default() }
    }

    /// Fires an event, as `given` or else as the agent would send it. A rewrite comes back in Claude Code's terms.
    pub async fn fire(&mut self, event: &Event, given: Option<&Object>) -> anyhow::Result<Heard> {
        let Setting { agent, environment, .. } = self.setting;
        ensure!(agent.own_name(event.name()).is_some(), "{} has no {} event", agent.title, event.name());
        let mut payload = given.cloned().unwrap_or_else(|| (agent.stand_in.send)(event, environment));
        let Hooks { by_agent, by_entry } = Hooks::load(self.setting, payload.get("tool_name").and_then(Value::as_str));
        let mut heard = self.run_its_own_hooks(by_agent, payload.clone(), event.name()).await?;
        heard.add(self.run_entry(by_entry, &payload).await?);
        if let Some(input) = heard.updated_input.take() {
            payload.insert("tool_input".to_owned(), input);
            let as_run = agent.read(payload, agent.own_name(event.name())).map_err(anyhow::Error::msg)?;
            heard.updated_input = Some(as_run.event.tool_input().clone());
        }
        Ok(heard)
    }

    fn engine(&self, set: HookSet) -> Engine {
        let mut builder = Engine::builder(self.setting.environment.clone());
        if let Some(limit) = self.setting.time_limit {
            builder = builder.time_limit(limit);
        }
        builder.build_with(set)
    }

    /// The hooks that the agent runs by itself get its payload as it is.
    async fn run_its_own_hooks(&self, set: HookSet, mut payload: Object, name: &str) -> anyhow::Result<Heard> {
        if set.hooks.is_empty() {
            return Ok(Heard { warnings: set.warnings, ..Heard::default() });
        }
        let agent = self.setting.agent;
        // The engine chooses hooks by these keys, which a payload in camelCase lacks.
        if let Some(tool_name) = payload.get("toolName").cloned() {
            payload.extend([("hook_event_name".to_owned(), name.into()), ("tool_name".to_owned(), tool_name)]);
        }
        let (engine, event) = (self.engine(set), Event::from_value(payload.into())?);
        let verdict = engine.run(&event).await;
        let Some(hear) = agent.running().hear else { return Ok(verdict.into()) };
        let mut all = Heard { warnings: engine.warnings().to_vec(), ..Heard::default() };
        for mut report in verdict.hooks {
            let mut named = engine.hook_set().hooks.iter().filter(|it| it.name == report.name && it.event == name);
            let blocks = named.any(|hook| hook.on_failure == Some(OnFailure::Block));
            let mut heard = hear(event.name(), &report, if blocks { OnFailure::Block } else { OnFailure::Continue });
            if let Some(lost) = report.decision.filter(|it| *it > heard.decision && *it != Decision::Allow) {
                let (title, hook) = (agent.title, &report.name);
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

    /// What the agent makes of the reply that `tenterhook hook` gives.
    async fn run_entry(&mut self, set: HookSet, payload: &Object) -> anyhow::Result<Heard> {
        let (agent, engine) = (self.setting.agent, self.engine(set));
        let Answered { event, mut verdict, reply, postpones_context } =
            dry_run::answer(agent, serde_json::to_vec(payload)?, &engine, &mut self.memory).await;
        if postpones_context {
            let message = format!("{} takes no text for the model here, so that comes with a later event", agent.title);
            verdict.warnings.push(Warning::new("context-postponed", message));
        }
        Ok(Heard { hooks: verdict.hooks, warnings: verdict.warnings, ..agent.hear(event.name(), &reply) })
    }
}
