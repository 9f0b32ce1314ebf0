//! What happens when a hook ends in a given way. Lints make no claim of their own about that: they ask here, and the
//! engine's judge answers, or the agent's reading of a reply if the agent runs the hook by itself.

use tenterhook::{Decision, Event, FailureKind, OnFailure, Verdict};
use tenterhook_core::event::table::{Block, BlockBy};
use tenterhook_core::handler::{Failure, Output};
use tenterhook_core::judge::fold::fold;
use tenterhook_core::judge::{Ladder, runs_without_bash};
use tenterhook_core::os::process::{Exit, Finished};

use super::launch::Launch;
use super::script::Script;
use super::system::Runner;
use super::target::Target;

/// How a hook, or one program in it, ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Exit { code: i32, stdout: String, stderr: String },
    NotStarted,
    TimedOut,
}

impl Ending {
    /// With a complaint on stderr.
    pub fn error(code: i32) -> Self {
        Self::Exit { code, stdout: String::new(), stderr: "error".to_owned() }
    }

    /// With what interpreters say about a file that is not there.
    pub fn no_such_file(code: i32) -> Self {
        Self::Exit { code, stdout: String::new(), stderr: "No such file or directory".to_owned() }
    }

    pub fn printing(code: i32, stdout: impl Into<String>) -> Self {
        Self::Exit { code, stdout: stdout.into(), stderr: String::new() }
    }

    fn output(&self) -> Result<Output, Failure> {
        match self.clone() {
            Self::Exit { code, stdout, stderr } => {
                Ok(Output::Printed(Finished { exit: Exit::Code(code), stderr, ..Finished::printing(stdout) }))
            }
            Self::NotStarted => Err(Failure::not_started("")),
            Self::TimedOut => Err(Failure::new(FailureKind::Timeout, "timed out")),
        }
    }
}

/// Whether every run of the hook comes to a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Often {
    Sometimes,
    Always,
}

/// What the agent makes of an ending.
pub struct Effect {
    pub blocks: bool,
    pub tells_the_model: bool,
}

impl Target<'_> {
    pub fn effect(&self, ending: &Ending) -> Effect {
        let (hook, spec) = (self.hook, self.spec);
        if hook.in_background() {
            return Effect { blocks: false, tells_the_model: false };
        }
        let ending = &self.as_read(ending.clone());
        let fails_closed = self.is_canonical() && runs_without_bash(hook, &self.loaded.system);
        let on_a_gate = if fails_closed { OnFailure::Block } else { self.conventions.failure_on_a_gate };
        let judgement = Ladder { hook, spec, on_a_gate }.judge(ending.output());
        if let Some(hear) = self.agent.running().hear {
            let heard = hear(&hook.event, &judgement.report, hook.on_failure.unwrap_or(OnFailure::Continue));
            return Effect { blocks: heard.decision == Decision::Block, tells_the_model: !heard.for_model.is_empty() };
        }
        let event = Event::new(&hook.event);
        let mut verdict = Verdict::proceed(&event);
        fold(&event, vec![(hook.dialect(), judgement)], &mut verdict);
        Effect { blocks: verdict.is_blocked() || verdict.halt, tells_the_model: !verdict.for_model.is_empty() }
    }

    /// An agent that has events in camelCase reads no `hookSpecificOutput` under those.
    fn as_read(&self, mut ending: Ending) -> Ending {
        if let Ending::Exit { stdout, .. } = &mut ending
            && self.written.is_camel_case
        {
            *stdout = stdout.replace("hookSpecificOutput", "unread");
        }
        ending
    }

    /// What follows when the hook cannot do its work and ends so, in words that complete "..., so".
    pub fn consequence(&self, ending: &Ending, often: Often) -> String {
        let (Effect { blocks, tells_the_model }, spec) = (self.effect(ending), self.spec);
        let is_narrowed = !self.hook.matcher.matches_everything() || self.hook.condition.is_some();
        let each = match often {
            Often::Always if is_narrowed => "every matching",
            Often::Always => "every",
            Often::Sometimes => "the",
        };
        match spec.block {
            _ if blocks && spec.gate => format!("{each} call is blocked"),
            Block::DropsPrompt if blocks => format!("{each} prompt is blocked"),
            Block::KeepsWorking if blocks && often == Often::Always => {
                "every stop is blocked and the agent is sent back to work".to_owned()
            }
            Block::KeepsWorking if blocks => "the stop is blocked and the agent is sent back to work".to_owned(),
            Block::Halts if blocks => "the turn is ended".to_owned(),
            _ if blocks => format!("{each} {} event is blocked", self.event_key()),
            Block::Feedback if tells_the_model => format!("the model is sent that error after {each} call"),
            _ if spec.gate && spec.block_by != BlockBy::Behavior && !self.hook.in_background() => {
                "calls go through unchecked".to_owned()
            }
            _ => "the hook does not do its work".to_owned(),
        }
    }

    /// The same, when it is the program at this offset of the command that ends so. The rest of the command has a say.
    pub fn consequence_in_command(&self, at: usize, ending: Ending, often: Often) -> String {
        self.in_words(self.scripts[0].follow(at, ending), often)
    }

    /// The same, for a file that the command starts.
    pub fn consequence_of_launch(&self, launch: &Launch, ending: Ending, often: Often) -> String {
        self.in_words(self.after_launch(launch, ending), often)
    }

    /// The same, for any of its scripts as a whole.
    pub fn consequence_of_script(&self, script: &Script, ending: Ending, often: Often) -> String {
        self.in_words(self.after_script(script, ending), often)
    }

    fn in_words(&self, outcome: Option<(Ending, Often)>, often: Often) -> String {
        match outcome {
            Some((ending, reached)) => self.consequence(&ending, often.min(reached)),
            // Other programs run after the one that fails.
            None => "that step of the command fails".to_owned(),
        }
    }

    /// How the hook ends if one of its scripts ends so, and how often it starts that script.
    pub fn after_script(&self, script: &Script, ending: Ending) -> Option<(Ending, Often)> {
        let command = &*self.scripts[0];
        if std::ptr::eq(script, command) {
            return Some((ending, Often::Always));
        }
        match self.launches.iter().find(|launch| launch.path == script.document.path) {
            Some(launch) => self.after_launch(launch, ending),
            None => command.follow(pattern!(r"\s-[a-z]*c\s").find(&command.bare).map_or(0, |it| it.start()), ending),
        }
    }

    fn after_launch(&self, launch: &Launch, ending: Ending) -> Option<(Ending, Often)> {
        // Only the lists of a POSIX shell are followed.
        let command = &self.scripts[0];
        let is_a_list = command.bare.trim_start_matches('&').contains(['|', ';', '&']);
        if is_a_list && !command.language.is_shell() && self.runner != Some(Runner::NoShell) {
            return None;
        }
        let name = launch.written.rsplit('/').next().unwrap_or_default();
        let Some((nested, at)) = self.nested.iter().find_map(|script| Some((script, script.code.rfind(name)?))) else {
            return self.scripts[0].follow(self.scripts[0].code.rfind(name).unwrap_or(0), ending);
        };
        let (ending, in_nested) = nested.follow(at, ending)?;
        let (ending, in_command) = self.after_script(nested, ending)?;
        Some((ending, in_nested.min(in_command)))
    }
}
