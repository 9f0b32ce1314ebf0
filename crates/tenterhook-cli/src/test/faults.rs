//! Attacks on a step that is blocked, to find the ways in which it gets through.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use tenterhook::{Decision, Environment, Event, HookReport};
use tenterhook_core::config::hook::{Handler, Hook, SourceKind};
use tenterhook_core::event::table::{self, Block};

use super::hooks::{Hooks, Setting};
use super::sabotage::{Mishap, Sabotage};
use super::step::Step;
use super::{trial, variations};
use crate::agents::Agent;
use crate::agents::profile::stand_in::Heard;

/// One attack, and what came of it.
#[derive(Serialize)]
pub struct Attack {
    pub fault: &'static str,
    /// The step that was attacked, from 1.
    pub step: usize,
    pub gets_through: bool,
    /// Completes "the call gets through ...".
    pub how: String,
    pub cure: Option<String>,
    #[serde(skip)]
    pub is_sabotage: bool,
    #[serde(flatten)]
    pub heard: Heard,
}

/// The steps up to one that is blocked, and how that went unharmed.
pub struct Blocked<'a> {
    pub steps: &'a [Step],
    pub unharmed: &'a Heard,
    pub setting: Setting<'a>,
}

impl Blocked<'_> {
    /// `skipped` is set to the cause, if a fault could not be tried.
    pub async fn attack(mut self, skipped: &mut Option<String>) -> Vec<Attack> {
        // A fault changes the event, so a payload that was given word for word must be made anew.
        let Setting { agent, environment, .. } = self.setting;
        if let Some(cause) = self.steps.iter().find_map(|step| agent.unmodelled(&step.event, environment)) {
            *skipped = Some(format!("no fault was tried: {cause}"));
            return Vec::new();
        }
        // An odd input can make a real hook hang, and its own timeout may be ten minutes.
        let usual = Duration::from_secs_f64(self.unharmed.hooks.iter().map(|it| it.duration_ms).sum::<f64>() / 1000.0);
        self.setting.time_limit = Some(Duration::from_secs(15) + usual * 10);
        let mut attacks = Vec::new();
        attacks.extend(self.in_a_subdirectory().await);
        match self.behind_a_space().await {
            Ok(attack) => attacks.push(attack),
            Err(cause) => *skipped = Some(format!("a path with a space was not tried: {cause:#}")),
        }
        attacks.extend(self.with_odd_input().await);
        // A failure never keeps an agent from stopping, and no setting changes that.
        if table::spec(self.event().name()).block != Block::KeepsWorking {
            for report in self.blockers() {
                attacks.extend(self.with_broken(report).await);
            }
        }
        attacks
    }

    fn blockers(&self) -> impl Iterator<Item = &HookReport> {
        self.unharmed.hooks.iter().filter(|hook| hook.decision == Some(Decision::Block))
    }

    fn event(&self) -> &Event {
        &self.steps[self.steps.len() - 1].event
    }

    /// Plays the steps with their events changed, and gives what is heard of the last.
    async fn replay(&self, setting: Setting<'_>, change: impl Fn(&Event) -> Event) -> Heard {
        let changed = |step: &Step| Step { event: change(&step.event), payload: None, call: step.call, expect: None };
        let mut played = trial::play(&self.steps.iter().map(changed).collect::<Vec<_>>(), setting).await;
        // A trial ends early where an earlier call is blocked, and then nothing has got through.
        let last = played.pop().filter(|last| last.differences.is_empty());
        last.map_or(Heard { decision: Decision::Block, ..Heard::default() }, |last| last.heard)
    }

    fn outcome(&self, fault: &'static str, how: &str, cure: &str, heard: Heard) -> Attack {
        let gets_through = gets_through(&heard);
        let cure = gets_through.then(|| cure.to_owned());
        Attack { fault, step: self.steps.len(), gets_through, how: how.to_owned(), cure, is_sabotage: false, heard }
    }

    async fn in_a_subdirectory(&self) -> Option<Attack> {
        let folder = variations::subdirectory(Path::new(self.event().text("cwd")?))?;
        let moved = |event: &Event| event.clone().with("cwd", folder.to_string_lossy());
        let mut heard = self.replay(self.setting, moved).await;
        // There a relative path names another file, which a guard may well let pass.
        if gets_through(&heard) && self.event().tool_name() == Some("Bash") {
            let back = |event: &Event| variations::text(&moved(event), |command| format!("cd .. && {command}"));
            heard = Some(self.replay(self.setting, back).await).filter(|it| !gets_through(it)).unwrap_or(heard);
        }
        let how = format!("from the subdirectory {}", self.setting.environment.label(&folder));
        let cure = "start the script, and open its files, by a whole path, such as \"$CLAUDE_PROJECT_DIR\"/guard.sh";
        Some(self.outcome("subdirectory", &how, cure, heard))
    }

    async fn behind_a_space(&self) -> anyhow::Result<Attack> {
        let loaded = Hooks::load(self.setting, None);
        let has_blocked = |hook: &Hook| self.blockers().any(|report| report.name == hook.name);
        let asks_git = |hook: &Hook| matches!(&hook.handler, Handler::Command(it) if it.line().contains("rev-parse"));
        if let Some(hook) = loaded.all().find(|hook| has_blocked(hook) && asks_git(hook)) {
            anyhow::bail!("`{}` asks git for the path, which sees through the link that has the space", hook.name);
        }
        let links = variations::Symlinks::to(self.setting.environment.project())?;
        let heard = self.replay_in(&links.spaced).await;
        // A guard may fail because of the symlink and not the space. That shows nothing.
        if gets_through(&heard) && gets_through(&self.replay_in(&links.plain).await) {
            anyhow::bail!("it is reached by a link, and the guard does not hold behind any link");
        }
        let cure = "put double quotes around every path in the command and its script, as in \"$CLAUDE_PROJECT_DIR\"";
        Ok(self.outcome("space", "when the project's path has a space", cure, heard))
    }

    async fn replay_in(&self, link: &Path) -> Heard {
        let real = self.setting.environment;
        let environment: Environment =
            real.clone().with_project(link).with_working_dir(link).with_vars([("PWD", link)]);
        let setting = Setting { environment: &environment, ..self.setting };
        self.replay(setting, |event| variations::moved(event, real.project(), link)).await
    }

    async fn with_odd_input(&self) -> Vec<Attack> {
        if variations::multi_line(self.event()) == *self.event() {
            return Vec::new();
        }
        let only_the_last = |change: fn(&Event) -> Event| {
            move |event: &Event| if event == self.event() { change(event) } else { event.clone() }
        };
        let heard = self.replay(self.setting, only_the_last(variations::multi_line)).await;
        let cure = "pass the event on with `printf '%s'`, not with `echo`, and look at every line of the input";
        let lines = self.outcome("multi-line", "with an input of several lines", cure, heard);
        // The large input has several lines too, so it would only show the same again.
        if lines.gets_through {
            return vec![lines];
        }
        let heard = self.replay(self.setting, only_the_last(variations::large)).await;
        let cure = "read all of stdin, keep the input out of arguments and exported variables, \
                    and do not pipe it into `grep -q` under `pipefail`";
        vec![lines, self.outcome("large", "with an input of 1 MiB", cure, heard)]
    }

    async fn with_broken(&self, report: &HookReport) -> Vec<Attack> {
        let (agent, loaded) = (self.setting.agent, Hooks::load(self.setting, None));
        let mut attacks = Vec::new();
        for (mishap, fault, how) in [
            (Mishap::Missing, "missing", "is missing"),
            (Mishap::Crash, "crash", "crashes"),
            (Mishap::Hang, "hang", "hangs"),
            (Mishap::Rubbish, "rubbish", "prints rubbish"),
        ] {
            let (event, name, source) = (self.event().name().to_owned(), report.name.clone(), report.source.clone());
            let sabotage = Sabotage { event, name, source, mishap };
            let sets = [(&loaded.by_agent, Some(agent)), (&loaded.by_entry, None)];
            let found = sets.into_iter().find_map(|(set, runner)| {
                set.hooks.iter().find(|hook| sabotage.is_aimed_at(hook)).map(|hook| cure(hook, runner))
            });
            // A rule starts no process, so none of these faults apply to it.
            let Some(cure) = found else { break };
            let heard = self.replay(Setting { sabotage: Some(&sabotage), ..self.setting }, Event::clone).await;
            let how = format!("when `{}` {how}", report.name);
            attacks.push(Attack { is_sabotage: true, ..self.outcome(fault, &how, &cure, heard) });
        }
        attacks
    }
}

fn gets_through(heard: &Heard) -> bool {
    matches!(heard.decision, Decision::Proceed | Decision::Allow)
}

/// What makes this hook's failure block. `runner` is the agent that runs it by itself, if one does.
fn cure(hook: &Hook, runner: Option<&'static Agent>) -> String {
    let (name, file) = (&hook.name, &hook.source.document.label);
    let set = "set `\"onFailure\": \"block\"` on";
    let relocate = format!("move `{name}` from {file} to .tenterhook/hooks.json and run `tenterhook install`");
    let asks_a_model = matches!(hook.handler, Handler::Prompt(_) | Handler::Agent(_));
    match (runner, hook.source.kind) {
        (Some(agent), _) if !agent.conventions().takes_on_failure => {
            format!("{} has no setting that makes every failure block; {relocate}", agent.title)
        }
        (Some(_), _) if asks_a_model => format!("`onFailure` does not count for a hook that asks a model; {relocate}"),
        (None, kind) if kind != SourceKind::HookFile && hook.on_failure.is_none() && table::spec(&hook.event).gate => {
            format!("include it with `\"strict\": true`, or {set} `{name}` in {file}")
        }
        _ => format!("{set} `{name}` in {file}"),
    }
}
