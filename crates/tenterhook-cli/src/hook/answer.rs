//! One payload from an agent, to one reply: read, recall, run, adapt, remember, log, reply.

use std::io;

use serde_json::Value;
use tenterhook::{Decision, Engine, Environment, Event, Verdict, Warning};
use tenterhook_core::audit::mask::Secrets;
use tenterhook_core::audit::{self, Judged};
use tenterhook_core::event::{IdOrigin, read_payload};
use tenterhook_core::session::conversation::{Recalled, StopCap};

use super::claims::{Claimed, EntryId, Fingerprint, Ruling, Ticket};
use super::memory::Memory;
use super::surroundings::{Hooks, Surroundings};
use super::{failure, notices};
use crate::agents::profile::answer::{Answer, Reply};
use crate::agents::profile::entry::Level;
use crate::agents::profile::wire::Request;
use crate::agents::{self, Agent};

/// The entry that was started.
#[derive(Clone, Debug)]
pub struct Entry {
    pub installed_for: &'static Agent,
    pub level: Level,
    /// The event that it was installed for, under the agent's own name.
    pub event: Option<String>,
}

pub struct Answered {
    pub event: Event,
    pub verdict: Verdict,
    pub reply: Reply,
    /// The hooks' text for the model waits for a later event.
    pub postpones_context: bool,
}

/// Answers a payload. `surroundings` is told which agent has really sent it.
pub async fn answer<S: Surroundings>(
    entry: &Entry,
    payload: io::Result<Vec<u8>>,
    environment: &Environment,
    surroundings: impl FnOnce(&'static Agent) -> S,
) -> Answered {
    let payload = match payload {
        Ok(bytes) => read_payload(&bytes).map_err(|error| error.to_string()),
        Err(error) => Err(error.to_string()),
    };
    let agent = payload
        .as_ref()
        .map_or(entry.installed_for, |payload| agents::sender(entry.installed_for, payload, environment));
    let mut exchange = Exchange { entry, agent, environment, surroundings: surroundings(agent) };
    match payload.and_then(|payload| agent.read(payload, entry.event.as_deref())) {
        Ok(request) if (agent.wire.is_echo)(&request.event) => Answered::silently(request.event),
        Ok(request) => {
            let event = (agent.wire.resolve)(request.event, environment);
            exchange.answer(Request { event, ..request }).await
        }
        Err(cause) => exchange.unreadable(&cause),
    }
}

impl Answered {
    fn silently(event: Event) -> Self {
        Self { verdict: Verdict::proceed(&event), event, reply: Reply::default(), postpones_context: false }
    }
}

impl Entry {
    /// The reply when there is no verdict to be had.
    pub fn failure(&self, cause: &str) -> Reply {
        self.installed_for.reply_to(&failure::without_hooks(&self.expected_event(), cause))
    }

    fn expected_event(&self) -> Event {
        Event::new(self.event.as_deref().map_or("PreToolUse", |name| self.installed_for.canonical_name(name)))
    }

    fn id(&self) -> EntryId {
        EntryId { level: self.level, installed_for: self.installed_for.name.to_owned() }
    }
}

struct Exchange<'a, S> {
    entry: &'a Entry,
    /// The sender.
    agent: &'static Agent,
    environment: &'a Environment,
    surroundings: S,
}

/// Whose job an event is.
enum Turn {
    Mine {
        ticket: Ticket,
        recalled: Recalled,
    },
    /// No hook is to run for it again.
    Taken(Ruling),
}

impl<S: Surroundings> Exchange<'_, S> {
    async fn answer(&mut self, mut request: Request) -> Answered {
        let (turn, unrecalled) = self.take_turn(&request.event);
        let (ticket, origin) = match turn {
            Turn::Mine { ticket, recalled } if !recalled.is_continuation => {
                request.event = recalled.event;
                (ticket, recalled.origin)
            }
            Turn::Mine { .. } => return self.repeat(request, Ruling::Nothing).await,
            Turn::Taken(ruling) => return self.repeat(request, ruling).await,
        };
        let hooks = self.surroundings.hooks(&request.event);
        let transcript = self.surroundings.transcript(&hooks.engine, &request.event);
        let unwritten = transcript.as_ref().and_then(|it| it.offer_to_includes(&mut request.event).err());
        let event = &request.event;

        let stop_cap = StopCap::of(&hooks.engine);
        let mut verdict = self.run(event, hooks).await;
        let input = self.agent.adapt(&request, &mut verdict);
        let has_context = !verdict.for_model.is_empty();
        let unremembered = self.remember(event, ticket, origin, input.as_ref(), stop_cap, &mut verdict);
        if let Some(error) = unremembered.or(unrecalled) {
            self.do_without_memory(event, &error, &mut verdict);
        }
        let unwritten = unwritten.or_else(|| transcript?.after_hooks(event, &verdict).err());
        verdict.warnings.extend(unwritten);
        let postpones_context =
            has_context && !verdict.is_blocked() && !self.agent.habits.takes_context_on(event.name());

        let (host, result_is_unclear) = (self.agent.name, !self.agent.can.tell_failure);
        let logged = self.surroundings.log(Judged { host, event, verdict: &verdict, origin, result_is_unclear });
        audit::add_to_verdict(logged, &mut verdict);
        if notices::are_due(&verdict) {
            self.surroundings.update(event, |memory| memory.notices.tell(&mut verdict));
        }
        let reply = self.reply(&request, &self.agent.as_shown(&verdict), input);
        Answered { event: request.event, verdict, reply, postpones_context }
    }

    fn take_turn(&mut self, event: &Event) -> (Turn, Option<io::Error>) {
        let (entry, habits) = (self.entry.id(), &self.agent.habits);
        let mine = |memory: &mut Memory, ticket| Turn::Mine {
            ticket,
            recalled: memory.conversation.recall(event.clone(), habits),
        };
        let (claimed, error) =
            self.surroundings.update(event, |memory| match memory.claims.claim(Fingerprint::of(event), entry) {
                Claimed::ByThisEntry(ticket) => Ok(mine(memory, ticket)),
                Claimed::ByAnother(_) if !event.spec().gate => Ok(Turn::Taken(Ruling::Nothing)),
                Claimed::ByAnother(ticket) => memory.claims.ruling(ticket).map(Turn::Taken).ok_or(ticket),
            });
        let awaited = match claimed {
            Ok(turn) => return (turn, error),
            Err(ticket) => ticket,
        };
        loop {
            let is_at_work = self.surroundings.wait_for_another();
            let (turn, error) = self.surroundings.update(event, |memory| match memory.claims.ruling(awaited) {
                Some(ruling) => Some(Turn::Taken(ruling)),
                None if is_at_work => None,
                // The other entry was killed before its verdict.
                None => Some(mine(memory, awaited)),
            });
            if let Some(turn) = turn {
                return (turn, error);
            }
        }
    }

    async fn repeat(&self, request: Request, ruling: Ruling) -> Answered {
        let mut verdict = Verdict::proceed(&request.event);
        let mut input = None;
        match ruling {
            Ruling::Nothing => {}
            // The entry that judged the call gives the reason.
            Ruling::Refused(_) if self.agent.entry.joins_reasons => verdict.refuse("The call was not made.".into()),
            Ruling::Refused(reason) => verdict.refuse(reason),
            Ruling::Rewritten(rewritten) => input = Some(rewritten),
            Ruling::RewrittenWithASecret => {
                let mut again = self.run(&request.event, self.surroundings.hooks(&request.event)).await;
                input = self.agent.adapt(&request, &mut again);
                if again.is_blocked() {
                    verdict = again;
                }
            }
        }
        let reply = self.reply(&request, &verdict, input);
        Answered { event: request.event, verdict, reply, postpones_context: false }
    }

    async fn run(&self, event: &Event, Hooks { engine, notices }: Hooks) -> Verdict {
        let mut verdict = self.run_each_part(&engine, event).await;
        if let Some(advice) = failure::advice(&verdict, engine.hook_set()) {
            if event.spec().gate {
                verdict.refuse(advice.to_owned());
            } else {
                verdict.for_user.push(advice.to_owned());
            }
        }
        verdict.warnings.extend(notices);
        verdict
    }

    /// Where one call would be several in Claude Code, the strictest of their verdicts counts.
    async fn run_each_part(&self, engine: &Engine, event: &Event) -> Verdict {
        let mut verdicts = Vec::new();
        for part in (self.agent.wire.split)(event) {
            let mut verdict = self.surroundings.run(engine, &part).await;
            if verdict.updated_input.is_some() {
                verdict.refuse("A hook rewrote one part of this call. Make each part a call of its own.".into());
            }
            verdicts.push(verdict);
        }
        // `allow` counts only if every part has it.
        let strictness = |verdict: &Verdict| (verdict.decision != Decision::Allow, verdict.decision);
        match verdicts.into_iter().max_by_key(strictness) {
            Some(strictest) => strictest,
            None => self.surroundings.run(engine, event).await,
        }
    }

    /// `input` is the verdict's rewrite, in the agent's own form.
    fn remember(
        &mut self,
        event: &Event,
        ticket: Ticket,
        origin: IdOrigin,
        input: Option<&Value>,
        stop_cap: StopCap,
        verdict: &mut Verdict,
    ) -> Option<io::Error> {
        let (agent, entry) = (self.agent, self.entry.id());
        let secrets = || Secrets::of(self.environment);
        // Text for the model that must wait for a later event is stored until then.
        if !verdict.is_blocked() && !agent.habits.takes_context_on(event.name()) {
            for text in &mut verdict.for_model {
                *text = secrets().text(text);
            }
        }
        let ruling = match input {
            _ if !event.spec().gate => Ruling::Nothing,
            _ if verdict.is_blocked() => Ruling::refused(&verdict.for_model.join("\n"), &secrets()),
            // Only a call without an id can be mistaken for an equal one.
            Some(input) if origin != IdOrigin::Given && !agent.entry.passes_rewrites_on => {
                Ruling::rewritten(input, &secrets())
            }
            _ => Ruling::Nothing,
        };
        let change = |memory: &mut Memory| {
            memory.claims.settle(ticket, ruling);
            if agent.entry.passes_rewrites_on
                && let Some(input) = &verdict.updated_input
            {
                let id = if origin == IdOrigin::Given { event.text("tool_use_id") } else { None };
                let as_passed_on = Fingerprint::of(&event.rewritten(input).with("tool_use_id", id));
                if let Claimed::ByThisEntry(ticket) = memory.claims.claim(as_passed_on, entry) {
                    memory.claims.settle(ticket, Ruling::Nothing);
                }
            }
            memory.conversation.remember(event, origin, &agent.habits, stop_cap, verdict);
            memory.notices.follow(verdict);
        };
        self.surroundings.update(event, change).1
    }

    /// Without a count, the one way to end a stop loop is to let the second try through.
    fn do_without_memory(&self, event: &Event, error: &io::Error, verdict: &mut Verdict) {
        let habits = &self.agent.habits;
        let may_be_a_retry = !habits.marks_repeated_stops || event.get("stop_hook_active").is_some_and(|it| it == true);
        if event.spec().is_stop() && may_be_a_retry && !habits.caps_stops {
            verdict.decision = Decision::Proceed;
            verdict.for_model.clear();
        }
        let message =
            format!("the state directory cannot be written ({error}), so calls may not pair with their results");
        verdict.warnings.push(Warning::new("state-unwritable", message));
    }

    fn reply(&self, request: &Request, verdict: &Verdict, input: Option<Value>) -> Reply {
        (self.agent.wire.reply)(&Answer { name: &request.own_name, verdict, input, call: request.call.as_ref() })
    }

    fn unreadable(&self, cause: &str) -> Answered {
        let event = self.entry.expected_event();
        if !self.surroundings.is_guarded() {
            // Some agents take silence for a failure.
            return Answered { reply: self.agent.reply_to(&Verdict::proceed(&event)), ..Answered::silently(event) };
        }
        let mut verdict = failure::without_hooks(&event, cause);
        verdict.warnings.push(Warning::new("unreadable-event", cause));
        let host = self.agent.name;
        let judged =
            Judged { host, event: &event, verdict: &verdict, origin: IdOrigin::Given, result_is_unclear: true };
        // The reply has more urgent news than that the log cannot be written.
        let _ = self.surroundings.log(judged);
        Answered { reply: self.agent.reply_to(&verdict), event, verdict, postpones_context: false }
    }
}
