//! One payload from an agent, to one reply.

use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::FutureExt;
use tenterhook::{AuditLog, Decision, Engine, Environment, Event, Outcome, Verdict, Warning};
use tenterhook_core::audit::Judged;
use tenterhook_core::config::hook::Handler;
use tenterhook_core::event::{IdOrigin, read_payload};
use tenterhook_core::session::stops;

use super::memory::{Store, Turn, fingerprint};
use crate::agents::{Answer, Host, Reply, Request, is_gate};
use crate::ui::interrupt;
use tenterhook_core::trust::hook_file::HookFile;
use tenterhook_core::trust::in_force::{self, InForce};
use tenterhook_core::trust::pause;

const WAY_BACK: &str = "If this keeps good work from being done, the user can run `tenterhook pause` in a terminal.";

/// The entry that was started.
#[derive(Clone, Debug)]
pub struct Caller {
    pub host: Host,
    /// The event that it was installed for, under the agent's own name.
    pub event: Option<String>,
    pub is_users: bool,
    /// How long hooks may take.
    pub time_limit: Duration,
}

impl Caller {
    /// The reply when there is no verdict to be had: a gate blocks, and any other event tells the user.
    pub fn failure(&self, cause: &str) -> Reply {
        self.reply(&self.without_verdict(cause))
    }

    fn without_verdict(&self, cause: &str) -> Verdict {
        let event = self.event.as_deref().map_or("PreToolUse", |name| self.host.canonical_name(name));
        let mut verdict = Verdict::proceed(&Event::new(event));
        if is_gate(event) {
            verdict.refuse(format!("tenterhook could not check this call, so it is blocked: {cause}. {WAY_BACK}"));
        } else {
            verdict.for_user.push(format!("tenterhook could not run the hooks for {event}: {cause}."));
        }
        verdict
    }

    fn reply(&self, verdict: &Verdict) -> Reply {
        let name = self.host.own_name(&verdict.event).unwrap_or(&verdict.event);
        (self.host.profile().reply)(&Answer { name, verdict, input: None })
    }

    /// As [`Caller::failure`], with a line in the log.
    fn unreadable(&self, cause: &str, environment: &Environment) -> Reply {
        let mut verdict = self.without_verdict(cause);
        verdict.warnings.push(Warning::new("unreadable-event", cause));
        let (host, event) = (self.host.name(), &Event::new(&verdict.event));
        let judged = Judged { host, event, verdict: &verdict, origin: IdOrigin::Given, result_is_unclear: true };
        let _ = AuditLog::new(environment).record(judged);
        self.reply(&verdict)
    }

    /// The folder that the agent was started in. Claude Code's working directory follows the model's `cd`.
    fn agent_dir(&self, environment: &Environment) -> Option<PathBuf> {
        Path::new(environment.var(self.host.profile().project_var?)?).canonicalize().ok()
    }
}

pub fn serve(mut caller: Caller, environment: Environment, payload: std::io::Result<Vec<u8>>) -> Reply {
    let entry = 1 << (u8::from(caller.is_users) + 2 * u8::from(caller.host == Host::ClaudeCode));
    let payload = payload
        .map_err(|error| error.to_string())
        .and_then(|bytes| read_payload(&bytes).map_err(|error| error.to_string()));
    caller.host = payload.as_ref().map_or(caller.host, |payload| caller.host.sender_of(payload));
    let request = payload.and_then(|payload| caller.host.request(payload, caller.event.as_deref()));

    let agent_dir = caller.agent_dir(&environment);
    let starts = [Some(environment.working_dir()), agent_dir.as_deref()].into_iter().flatten().collect::<Vec<_>>();
    let hook_files = HookFile::all(&environment, &starts);
    let projects = || hook_files.iter().rev().filter_map(|file| file.project.as_deref());
    let paused =
        pause::minutes_left(&environment, projects().chain([environment.project()]).chain(agent_dir.as_deref()));
    let request = match request {
        Ok(request) if caller.host.is_echo(&request.event) => return Reply::default(),
        Ok(request) => request,
        Err(_) if hook_files.is_empty() || paused.is_some() => return Reply::default(),
        Err(cause) => return caller.unreadable(&cause, &environment),
    };
    let project = projects().next().or(agent_dir.as_deref()).map(Path::to_owned);
    let environment = match project {
        Some(project) => environment.with_project(project),
        None => environment,
    };
    let agent_dir = agent_dir.unwrap_or_else(|| environment.project().to_owned());
    let log = AuditLog::new(&environment);
    let store = Store::new(&environment, caller.host, &request.event);
    Exchange { caller, request, entry, store, log }.conduct(
        |caller, event| match paused {
            None => Ok(in_force::load(&hook_files, event, &environment, || {
                if caller.host.runs_project_files(caller.is_users, &environment) {
                    crate::agents::run_natively(caller.host, &agent_dir, &environment)
                } else {
                    Default::default()
                }
            })),
            Some(minutes) => Err(format!(
                "tenterhook is paused here for {minutes} more min: no hook runs. `tenterhook pause 0` ends that."
            )),
        },
        &environment,
    )
}

struct Exchange {
    caller: Caller,
    request: Request,
    /// This entry's bit among those that an agent may start for one event.
    entry: u8,
    store: Store,
    log: AuditLog,
}

impl Exchange {
    /// `load` gives the hooks, or the notice that they are paused.
    fn conduct(
        mut self,
        load: impl FnOnce(&Caller, &str) -> Result<InForce, String>,
        environment: &Environment,
    ) -> Reply {
        let (host, as_sent) = (self.caller.host, fingerprint(&self.request.event));
        let event = std::mem::replace(&mut self.request.event, Event::new(""));
        let ((turn, event, origin), trouble) = self.store.update(|memory| match memory.claim(as_sent, self.entry) {
            Turn::Mine => memory.recall(host, event),
            taken => (taken, event, IdOrigin::Given),
        });
        self.request.event = event;
        let event = &self.request.event;
        let mut verdict = Verdict::proceed(event);
        if let Turn::Taken(refusal) = turn {
            refusal.into_iter().for_each(|reason| verdict.refuse(reason));
            return self.reply(&verdict, None);
        }

        match load(&self.caller, event.name()) {
            Ok(in_force) => verdict = self.judge(in_force, environment),
            Err(notice) => verdict.warnings.push(Warning::new("paused", notice)),
        }
        let input = host.adapt(&self.request, &mut verdict);
        let trouble = self.remember(as_sent, origin, &mut verdict).or(trouble);
        if let Some(error) = trouble {
            self.do_without_memory(&error, &mut verdict);
        }
        let result_is_unclear = !host.profile().tells_failure;
        let logged = self.log.record(Judged { host: host.name(), event, verdict: &verdict, origin, result_is_unclear });
        verdict.warnings.extend(logged.err());
        // Said on every event, a lasting warning would drown the conversation.
        if is_gate(event.name()) || matches!(event.name(), "SessionStart" | "UserPromptSubmit" | "Stop") {
            let warnings = verdict.warnings.iter().filter(|warning| warning.code != "stop-loop");
            verdict
                .for_user
                .extend(warnings.map(|warning| format!("tenterhook: {}", warning.message)).collect::<Vec<_>>());
        }
        self.reply(&verdict, input)
    }

    fn judge(&self, InForce { set, notices }: InForce, environment: &Environment) -> Verdict {
        let event = &self.request.event;
        let is_locked_out = set.lockout.is_some();
        let is_instant = set.hooks.iter().all(|hook| matches!(hook.handler, Handler::Rule(_) | Handler::Withheld(_)));
        let engine = Engine::builder(environment.clone()).time_limit(self.caller.time_limit).build_with(set);
        // Rules need no runtime, and starting one would cost more than they do.
        let run = |event: &Event| {
            let instant = is_instant.then(|| engine.run(event).now_or_never()).flatten();
            // Without descriptors to listen for signals, each hook still gets its own outcome.
            instant
                .or_else(|| interrupt::block_on(engine.run(event)).ok())
                .unwrap_or_else(|| engine.run_blocking(event))
        };
        let mut verdict = self.caller.host.judge(event, run);
        let is_by_failure =
            verdict.hooks.iter().any(|hook| hook.outcome == Outcome::Failed && hook.decision == Some(Decision::Block));
        match (verdict.is_blocked() && (is_by_failure || is_locked_out), is_gate(event.name())) {
            (true, true) => verdict.refuse(WAY_BACK.to_owned()),
            (true, false) => verdict.for_user.push(WAY_BACK.to_owned()),
            (false, _) => {}
        }
        verdict.warnings.extend(notices.into_iter().map(|notice| Warning::new("unapproved", notice)));
        verdict
    }

    fn remember(&self, as_sent: u64, origin: IdOrigin, verdict: &mut Verdict) -> Option<std::io::Error> {
        let (host, event) = (self.caller.host, &self.request.event);
        if event.name() == "SessionStart" {
            self.store.sweep();
        }
        let is_refused = is_gate(event.name()) && verdict.is_blocked();
        let is_plain_call = is_gate(event.name())
            && origin == IdOrigin::Given
            && verdict.for_model.is_empty()
            && verdict.updated_input.is_none();
        if is_plain_call {
            return None;
        }
        let (_, trouble) = self.store.update(|memory| {
            if is_refused {
                memory.note_refusal(as_sent, &verdict.for_model.join("\n"));
            }
            // An agent that starts its entries one after another sends the next one the rewritten call.
            if let Some(input) = verdict.updated_input.as_ref().filter(|_| host == Host::Copilot) {
                memory.claim(
                    fingerprint(&event.rewritten(input).with("tool_use_id", serde_json::Value::Null)),
                    self.entry,
                );
            }
            memory.absorb(host, event, origin, verdict);
        });
        trouble
    }

    /// Without a count, the one way to end a stop loop is to let the second try through.
    fn do_without_memory(&self, error: &std::io::Error, verdict: &mut Verdict) {
        let event = &self.request.event;
        let may_be_a_retry =
            self.caller.host == Host::OpenHands || event.get("stop_hook_active").is_some_and(|it| it == true);
        if stops::is_stop(event) && may_be_a_retry && !self.caller.host.profile().caps_stops {
            verdict.decision = Decision::Proceed;
            verdict.for_model.clear();
        }
        let message = format!("the state folder cannot be written ({error}), so calls may not pair with their results");
        verdict.warnings.push(Warning::new("state-unwritable", message));
    }

    fn reply(&self, verdict: &Verdict, input: Option<serde_json::Value>) -> Reply {
        (self.caller.host.profile().reply)(&Answer { name: &self.request.name, verdict, input })
    }
}
