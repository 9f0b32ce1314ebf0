//! The one exit-code ladder: from a handler's raw output to what the hook asks for. Pure.

pub mod fold;
mod lost;
mod printed;
mod worktree;

use serde_json::Value;

use crate::base::limits;
use crate::config::hook::{Handler, Hook, RuleHandler};
use crate::dialect::{Dialect, Reply, Said, claude_code, denial, openhands};
use crate::event::table::{Block, BlockBy, Spec};
use crate::handler::machine::Machine;
use crate::handler::{Failure, Output, shell};
use crate::policy::rule::Hit;
use crate::verdict::{Decision, FailureKind, HookReport, OnFailure, Outcome, Warning};

/// What became of one hook, before the event's rules say who is told what.
#[derive(Debug, Default)]
pub struct Judgement {
    pub report: HookReport,
    pub reply: Reply,
    /// A failure that did not block, or text about one that is kept from the model.
    pub notice: Option<String>,
    pub warnings: Vec<Warning>,
    pub is_strict: bool,
}

impl Judgement {
    pub fn unheard(hook: &Hook, outcome: Outcome, reason: Option<&str>) -> Self {
        let (name, source) = (hook.name.clone(), hook.source.document.label.clone());
        let report = HookReport { name, source, outcome, reason: reason.map(str::to_owned), ..HookReport::default() };
        let report = HookReport { pointer: hook.pointer.clone(), ..report };
        Self { report, is_strict: hook.strict, ..Self::default() }
    }

    pub fn blocks(&self) -> bool {
        self.reply.decision == Some(Decision::Block)
    }

    pub fn block(&mut self, reason: String) {
        self.reply.decision = Some(Decision::Block);
        self.reply.reason = Some(reason);
    }

    /// Brings the report up to date with the reply.
    pub fn conclude(mut self) -> Self {
        if self.blocks() && self.reply.reason.as_deref().is_none_or(str::is_empty) {
            self.reply.reason = Some(format!("Blocked by the hook `{}`, which gave no reason.", self.report.name));
        }
        self.report.decision = self.reply.decision;
        if self.reply.decision.is_some()
            && let Some(reason) = &self.reply.reason
        {
            self.report.reason = Some(reason.clone());
        }
        if self.report.outcome == Outcome::Passed && (self.reply.decision.is_some() || self.reply.halt) {
            self.report.outcome = Outcome::Decided;
        }
        self
    }
}

/// The hook that is judged, and the rules that it is judged by.
#[derive(Clone, Copy)]
pub struct Ladder<'a> {
    pub hook: &'a Hook,
    pub spec: &'a Spec,
    /// See [`Hook::failure_blocks`].
    pub on_a_gate: OnFailure,
}

impl Ladder<'_> {
    pub fn judge(self, output: Result<Output, Failure>) -> Judgement {
        let mut judgement = Judgement::unheard(self.hook, Outcome::Passed, None);
        let failure = match output {
            Ok(Output::Printed(finished)) => self.printed(finished, &mut judgement),
            Ok(Output::Background(_)) => return Judgement::unheard(self.hook, Outcome::Background, None),
            Ok(output) => self.said(output, &mut judgement),
            Err(failure) => Some(failure),
        };
        if let Some(failure) = failure {
            self.fail(failure, &mut judgement);
        }
        if self.spec.block_by == BlockBy::AnyObjection {
            self.block_on_any_objection(&mut judgement);
        }
        if self.spec.gate && judgement.reply.halt && !judgement.blocks() {
            let reason = judgement.reply.halt_reason.clone();
            self.lose(
                &mut judgement,
                "halt-without-block",
                reason,
                "set `continue: false`, which ends the turn only after the call",
            );
        }
        let asks_a_model = matches!(self.hook.handler, Handler::Prompt(_) | Handler::Agent(_));
        if self.hook.dialect().block(self.spec).decides() && !judgement.blocks() && !asks_a_model {
            self.look_for_lost_denial(&mut judgement);
        }
        judgement.conclude()
    }

    /// Nobody can be asked and nothing rewritten, so the call runs as it is or not at all.
    fn block_on_any_objection(self, judgement: &mut Judgement) {
        let reply = &mut judgement.reply;
        let rewrites = reply.updated_input.take().is_some();
        match reply.decision {
            Some(Decision::Ask | Decision::Defer | Decision::Block) => reply.decision = Some(Decision::Block),
            _ if rewrites => {
                judgement
                    .block(format!("The hook `{}` rewrote this command, which cannot be done here.", self.hook.name));
            }
            _ => reply.decision = None,
        }
    }

    /// Reads the output of every handler that has no exit code.
    fn said(self, output: Output, judgement: &mut Judgement) -> Option<Failure> {
        let not_an_object = || Said::Invalid("it is not a JSON object".to_owned());
        let (said, text) = match (output, &self.hook.handler) {
            (Output::Body(body), _) => match claude_code::reply::read(&body, self.spec) {
                Said::Text if !claude_code::reply::trim(&body).is_empty() => (not_an_object(), body),
                said => (said, body),
            },
            (Output::Answer(answer), Handler::Prompt(question) | Handler::Agent(question)) => match self.hook.dialect()
            {
                Dialect::ClaudeCode => (claude_code::reply::answer(&answer, question, self.spec), answer),
                Dialect::OpenHands => (openhands::reply::answer(&answer), answer),
            },
            (Output::Returned(value), _) => match (value.to_string(), value) {
                (text, _) if text.len() > limits::OUTPUT => {
                    (Said::Invalid("it is too large".to_owned()), String::new())
                }
                (text, Value::Object(object)) => (claude_code::reply::from_object(object, self.spec), text),
                (text, _) => (not_an_object(), text),
            },
            (Output::Rule(Some(hit)), Handler::Rule(rule)) => {
                (rule_reply(hit, rule, &mut judgement.report).into(), String::new())
            }
            _ => return None,
        };
        let invalid = take_reply(said, &text, judgement);
        judgement.report.stdout = text;
        invalid.map(|cause| match self.hook.handler {
            Handler::Callback(_) => Failure {
                private: Some(cause),
                ..Failure::new(FailureKind::InvalidOutput, "failed: its reply is invalid")
            },
            _ => invalid_reply(cause),
        })
    }

    fn fail(self, failure: Failure, judgement: &mut Judgement) {
        let Self { hook, spec, .. } = self;
        let blocks = hook.failure_blocks(failure.kind, self.on_a_gate);

        let stderr = if failure.kind == FailureKind::InvalidOutput { "" } else { judgement.report.stderr.trim() };
        let message = match stderr {
            "" => format!("The hook `{}` {}.", hook.name, failure.what),
            stderr => format!("The hook `{}` {}: {stderr}", hook.name, failure.what),
        };
        let in_full =
            failure.private.as_ref().map(|private| format!("The hook `{}` {}: {private}", hook.name, failure.what));
        judgement.report.outcome = Outcome::Failed;
        judgement.report.failure = Some(failure.kind);
        judgement.report.reason = Some(in_full.clone().unwrap_or_else(|| message.clone()));
        let is_heard = hook.dialect().block(spec) != Block::Ignored;
        if blocks && is_heard && !judgement.blocks() {
            let Reply { halt, halt_reason, .. } = std::mem::take(&mut judgement.reply);
            judgement.reply = Reply { halt, halt_reason, ..Reply::default() };
            judgement.block(message);
            judgement.notice = in_full;
        } else if !judgement.blocks() {
            judgement.notice = in_full.or(Some(message));
        }
    }
}

/// Whether it is a shell line in Claude Code's dialect, on a machine without the bash that it was likely written for.
/// Such a hook's `on_a_gate` is to block.
pub fn runs_without_bash(hook: &Hook, machine: &impl Machine) -> bool {
    is_claude_codes_shell_line(hook) && shell::lacks_bash(machine)
}

pub(crate) fn is_claude_codes_shell_line(hook: &Hook) -> bool {
    let is_shell_form = matches!(&hook.handler, Handler::Command(command) if command.args.is_none());
    is_shell_form && hook.dialect() == Dialect::ClaudeCode
}

fn rule_reply(hit: Hit, rule: &RuleHandler, report: &mut HookReport) -> Reply {
    let warns = rule.decision == Decision::Proceed;
    let (decision, reason) = match (&hit, rule.written.reason.as_deref()) {
        (Hit::Certain(_), Some(reason)) => (rule.decision, reason.to_owned()),
        (Hit::Certain(grounds), None) => {
            let verb = if warns { "warns of" } else { "stops" };
            (rule.decision, format!("A rule {verb} this call: {}.", grounds.why))
        }
        (Hit::Doubtful(grounds), reason) => {
            let doubt = format!("A rule cannot tell whether it applies: {}.", grounds.why);
            (Decision::Ask, reason.map_or(doubt.clone(), |reason| format!("{doubt} {reason}")))
        }
    };
    let (Hit::Certain(grounds) | Hit::Doubtful(grounds)) = hit;
    report.matched = Some(grounds.matched);
    if warns {
        (report.warned, report.reason) = (true, Some(reason.clone()));
        return Reply { context: Some(reason), ..Reply::default() };
    }
    Reply { decision: Some(decision), reason: Some(reason), ..Reply::default() }
}

/// Keeps the reply, or gives the cause of there being none.
fn take_reply(said: Said, text: &str, judgement: &mut Judgement) -> Option<String> {
    match said {
        Said::Text => {}
        Said::Reply(reply) => judgement.reply = *reply,
        Said::Invalid(cause) => return Some(cause),
        // A limit of ours must not lose a denial.
        Said::Unreadable(cause) => match denial::find(text) {
            Some(denial) => {
                judgement.reply = Reply { decision: Some(Decision::Block), reason: denial.reason, ..Reply::default() }
            }
            None => return Some(cause),
        },
    }
    None
}

fn invalid_reply(cause: String) -> Failure {
    Failure::new(FailureKind::InvalidOutput, format!("failed: its reply is invalid ({cause})"))
}
