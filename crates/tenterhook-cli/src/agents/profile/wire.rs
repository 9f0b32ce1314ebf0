//! An agent's protocol: its payload to an event, and a verdict to its reply.

use std::borrow::Cow;

use serde_json::{Value, json};
use tenterhook::{Decision, Environment, Event, Verdict};
use tenterhook_core::base::json::{self, Object};
use tenterhook_core::event::table::{self, CallStep};

use super::Agent;
use super::answer::{Answer, Reply};
use super::translate::overlay;

pub struct Wire {
    /// False if it follows only from the agent's source and documentation.
    pub is_run_live: bool,
    /// Whether a payload is this agent's. It goes by what only this one sends: a key that any agent might add is no sign.
    pub has_its_signs: fn(&Object, &Environment) -> bool,
    /// A variable that it sets for its hooks. It is all there is to go by before the payload has come.
    pub telltale_var: Option<&'static str>,
    /// The keys that may name the event. The library reads the first.
    pub event_keys: &'static [&'static str],
    /// The name in its event table, for an event that it spells in several ways.
    pub usual_spelling: fn(&str) -> &str,
    /// Puts the call under `tool_name` and `tool_input`, with the agent's own names and fields.
    pub normalize: fn(&mut Object),
    /// What to say if the payload shows only a part of the call's input.
    pub why_cut_short: fn(&Object) -> Option<&'static str>,
    /// Turns the payload, whose event has Claude Code's name by now, into Claude Code's.
    pub read: fn(&mut Object),
    /// Completes the event with what the payload leaves to the agent's settings, such as an MCP tool's server.
    pub resolve: fn(Event, &Environment) -> Event,
    /// Its `file_path` is as hooks expect it already.
    pub sends_whole_paths: bool,
    /// Whether it tells of this moment in another event as well, which is the one that Claude Code has.
    pub is_echo: fn(&Event) -> bool,
    /// The calls that Claude Code would need for this one, if that is more than one.
    pub split: fn(&Event) -> Vec<Event>,
    /// Its own form of a rewritten input.
    pub rewrite: fn(&Agent, &OwnCall, &Value) -> Value,
    /// Whether it would run the call with all of that input. If not, the call is refused.
    pub takes_rewrite: fn(&OwnCall, &Value) -> bool,
    pub reply: fn(&Answer) -> Reply,
    pub refusals: Refusals,
}

/// Whether the person at its terminal sees why a call was refused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refusals {
    Shown,
    /// Only if the reply has the reason as a message too.
    Hidden,
    NotKnown,
}

impl Wire {
    /// An agent that sends what Claude Code would, but for the names in its tables.
    pub const fn replying(reply: fn(&Answer) -> Reply) -> Self {
        Self {
            is_run_live: true,
            has_its_signs: |_, _| false,
            telltale_var: None,
            event_keys: &["hook_event_name"],
            usual_spelling: |name| name,
            normalize: |_| {},
            why_cut_short: |_| None,
            read: |_| {},
            resolve: |event, _| event,
            sends_whole_paths: false,
            is_echo: |_| false,
            split: |_| Vec::new(),
            rewrite: overlay,
            takes_rewrite: |_, _| true,
            reply,
            refusals: Refusals::NotKnown,
        }
    }
}

/// A call as the agent has sent it.
pub struct OwnCall {
    pub name: String,
    pub input: Value,
}

/// A payload, read.
pub struct Request {
    pub event: Event,
    /// The agent's own name for the event.
    pub own_name: String,
    /// Set on a gate.
    pub call: Option<OwnCall>,
}

impl Agent {
    /// Reads a payload. `installed_for` is the event of the entry that got it.
    pub fn read(&self, mut payload: Object, installed_for: Option<&str>) -> Result<Request, String> {
        let key = self.wire.event_keys[0];
        let named = self.wire.event_keys.iter().find_map(|key| payload.get(*key)?.as_str());
        let own_name =
            self.event_meant(named, installed_for).ok_or_else(|| format!("the event has no `{key}`"))?.to_owned();
        let name = self.canonical_name(&own_name);
        (self.wire.normalize)(&mut payload);
        payload.insert(key.to_owned(), name.into());
        let call = match payload.get("tool_name").and_then(Value::as_str) {
            Some(tool) if table::spec(name).gate => {
                Some(OwnCall { name: tool.to_owned(), input: payload.get("tool_input").cloned().unwrap_or_default() })
            }
            _ => None,
        };
        if let Some(cause) = call.as_ref().and_then(|_| (self.wire.why_cut_short)(&payload)) {
            return Err(cause.to_owned());
        }
        (self.wire.read)(&mut payload);
        let mut event = Event::from_value(payload.into()).map_err(|error| error.to_string())?;
        if let Some(call) = &call {
            event = event.described_by(self.tools.find(&call.name, &call.input));
        }
        if call.is_some() && matches!(event.tool_name(), Some("Bash" | "PowerShell")) {
            event = event.also_serving_as(self.left_to_the_shell());
        }
        event = event.run_on_windows_by(self.shell_tool_on_windows);
        if !self.wire.sends_whole_paths {
            event = event.with_absolute_path();
        }
        Ok(Request { event, own_name, call })
    }

    /// The agent's name for the event. One that is not known, at an entry for a gate, is that gate.
    fn event_meant<'a>(&self, named: Option<&'a str>, installed_for: Option<&'a str>) -> Option<&'a str> {
        let Some(named) = named else { return installed_for };
        if table::find(self.canonical_name(named)).is_some() {
            return Some(named);
        }
        let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
        let respelt = (self.events)().into_iter().map(|event| event.own).find(|own| letters(own) == letters(named));
        let gate = installed_for.filter(|name| table::spec(self.canonical_name(name)).gate);
        gate.or(respelt).or(Some(named))
    }

    /// Makes a refusal of what the agent could not obey. Gives the verdict's rewrite in the agent's own form.
    pub fn adapt(&self, request: &Request, verdict: &mut Verdict) -> Option<Value> {
        if let Some(reason) = self.cannot_obey(request, verdict) {
            verdict.refuse(reason);
        }
        let (call, input) = request.call.as_ref().zip(verdict.updated_input.as_ref())?;
        let own = (self.wire.rewrite)(self, call, input);
        // The result will show the input as the agent has it, and must be recognised by that.
        let as_run = json!({"tool_name": call.name, "tool_input": own, "cwd": request.event.text("cwd")});
        let as_run = self.read(json::object(as_run), self.own_name("PreToolUse"));
        verdict.updated_input = as_run.ok().map(|request| request.event.tool_input().clone());
        Some(own)
    }

    fn cannot_obey(&self, request: &Request, verdict: &Verdict) -> Option<String> {
        // The agent is asking the user already.
        let is_asking = table::spec(&verdict.event).call == Some(CallStep::AsksPermission);
        let can_rewrite = if is_asking { self.can.rewrite_when_asked } else { self.can.rewrite };
        let is_dropped = |(call, input)| !(self.wire.takes_rewrite)(call, &(self.wire.rewrite)(self, call, input));
        let (wish, lack) = match verdict.decision {
            Decision::Ask if !self.can.ask && !is_asking => ("wants the user's approval for this call", "ask for it"),
            Decision::Defer if !self.can.defer => ("wants this call put off", "do that"),
            _ if verdict.updated_input.is_some() && !can_rewrite => ("rewrote this call", "take a rewrite"),
            _ if request.call.as_ref().zip(verdict.updated_input.as_ref()).is_some_and(is_dropped) => {
                ("rewrote this call", "take that rewrite")
            }
            _ => return None,
        };
        let detail = match (&verdict.reason, &verdict.updated_input) {
            (Some(reason), _) if verdict.decision != Decision::Allow => format!(" {reason}"),
            (_, Some(input)) => format!(" Make it with this input instead: {input}"),
            _ => String::new(),
        };
        Some(format!("A hook {wish}, and {} cannot {lack}, so it is refused.{detail}", self.title))
    }

    /// The verdict, with its messages changed so that the person sees the reason for a refused call once.
    pub fn as_shown<'a>(&self, verdict: &'a Verdict) -> Cow<'a, Verdict> {
        let answer = Answer { name: "", verdict, input: None, call: None };
        let Some(reason) = answer.refusal() else { return Cow::Borrowed(verdict) };
        if !answer.is_gate() || self.wire.refusals == Refusals::NotKnown {
            return Cow::Borrowed(verdict);
        }
        let mut shown = verdict.clone();
        shown.for_user.retain(|message| !reason.contains(message.as_str()));
        if self.wire.refusals == Refusals::Hidden {
            shown.for_user.insert(0, format!("Blocked: {reason}"));
        }
        Cow::Owned(shown)
    }

    /// The reply to an event whose verdict has no rewrite.
    pub fn reply_to(&self, verdict: &Verdict) -> Reply {
        let name = self.own_name(&verdict.event).unwrap_or(&verdict.event);
        (self.wire.reply)(&Answer { name, verdict, input: None, call: None })
    }
}
