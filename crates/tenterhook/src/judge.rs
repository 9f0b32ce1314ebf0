//! The one exit-code ladder: from a handler's raw output to what the hook asks for. Pure.

use serde_json::Value;

use crate::config::hook::{Handler, Hook};
use crate::dialect::{Dialect, Reply, Said, claude_code, denial, openhands};
use crate::event::table::{Block, BlockBy, Spec, Stdout};
use crate::handler::{Failure, Output};
use crate::process::{Exit, Finished};
use crate::rule::Hit;
use crate::verdict::{Decision, FailureKind, HookReport, Outcome};
use crate::{OnFailure, Warning, limits};

/// What became of one hook, before the event's rules say who is told what.
#[derive(Debug, Default)]
pub struct Judgement {
    pub report: HookReport,
    pub reply: Reply,
    /// A failure that did not block, or text about one that is kept from the model.
    pub notice: Option<String>,
    pub warnings: Vec<Warning>,
}

impl Judgement {
    pub fn unheard(hook: &Hook, outcome: Outcome, reason: Option<&str>) -> Self {
        let (name, source) = (hook.name.clone(), hook.source.document.label.clone());
        let report = HookReport { name, source, outcome, reason: reason.map(str::to_owned), ..HookReport::default() };
        Self { report, ..Self::default() }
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
        if self.blocks() && self.reply.reason.is_none() {
            self.reply.reason = Some(format!("Blocked by the hook `{}`, which gave no reason.", self.report.name));
        }
        self.report.decision = self.reply.decision;
        self.report.reason = self.reply.reason.clone().filter(|_| self.reply.decision.is_some()).or(self.report.reason);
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
    /// A failure blocks here unless the hook says otherwise, though the hook is not strict.
    pub fails_closed: bool,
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

    fn printed(self, finished: Finished, judgement: &mut Judgement) -> Option<Failure> {
        let Finished { exit, stdout, stderr, cut, held } = finished;
        let (spec, is_claude_code) = (self.spec, self.hook.dialect() == Dialect::ClaudeCode);
        let too_large = || format!("it is larger than the limit of {} MiB", limits::OUTPUT >> 20);
        let said = match cut {
            true if stdout.trim_start().starts_with('{') => Said::Unreadable(too_large()),
            // A denial may have been in what was not kept.
            true if self.hook.strict && spec.gate => Said::Invalid(too_large()),
            _ => self.hook.dialect().read(&stdout, spec),
        };
        if matches!(said, Said::Text) && exit == Exit::Code(0) && is_claude_code {
            take_text(&stdout, spec, &mut judgement.reply);
        }
        let invalid = take_reply(said, &stdout, judgement);
        if exit != Exit::Code(0) && judgement.reply.extras.shift_remove("action").is_some() {
            judgement.reply = Reply::default();
        }
        let complaint = Some(stderr.trim().to_owned()).filter(|text| !text.is_empty());
        let failure = match exit {
            Exit::Code(0) => invalid.map(invalid_reply),
            Exit::Code(2) if !(is_claude_code && stdout.trim().is_empty() && self.is_missing_script(&stderr)) => {
                let other_event = invalid.filter(|cause| cause.starts_with(claude_code::reply::OTHER_EVENT));
                self.exit_2(
                    other_event
                        .map(|cause| format!("The hook `{}` blocked, but {cause}.", self.hook.name))
                        .or(complaint.clone()),
                    judgement,
                );
                None
            }
            Exit::Code(code) => Some(Failure::new(FailureKind::ExitCode, format!("failed with exit code {code}"))),
            Exit::Signal(number) => {
                Some(Failure::new(FailureKind::Signal, format!("failed: it was ended by {}", signal_name(number))))
            }
        };
        if judgement.blocks() && judgement.reply.reason.is_none() && !is_claude_code {
            judgement.reply.reason = complaint;
        }
        let failure = failure.or((held && is_claude_code).then(|| self.distrust(exit, judgement)).flatten());
        judgement.report.exit_code = if let Exit::Code(code) = exit { Some(code) } else { None };
        (judgement.report.stdout, judgement.report.stderr) = (stdout, stderr);
        failure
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
                let (decision, reason) = match (hit, rule.reason.as_deref()) {
                    (Hit::Certain(_), Some(reason)) => (rule.decision, reason.to_owned()),
                    (Hit::Certain(what), None) => (rule.decision, format!("A rule stops this call: {what}.")),
                    (Hit::Doubtful(why), reason) => {
                        let doubt = format!("A rule cannot tell whether it applies: {why}.");
                        (Decision::Ask, reason.map_or(doubt.clone(), |reason| format!("{doubt} {reason}")))
                    }
                };
                (Reply { decision: Some(decision), reason: Some(reason), ..Reply::default() }.into(), String::new())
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

    fn exit_2(self, complaint: Option<String>, judgement: &mut Judgement) {
        if self.spec.block_by == BlockBy::Behavior {
            if !judgement.blocks() {
                self.lose(judgement, "exit-2-ignored", complaint, "exited 2, which this event ignores");
            }
            return;
        }
        if !judgement.reply.explains_exit {
            judgement.reply.reason = complaint;
        }
        judgement.reply.decision = Some(Decision::Block);
    }

    /// Interpreters exit 2 when their script is gone. Here that would loop, or lock the user out.
    fn is_missing_script(self, stderr: &str) -> bool {
        let is_exposed = match self.hook.event.as_str() {
            "Stop" | "SubagentStop" | "TaskCompleted" => true,
            "UserPromptSubmit" => self.hook.source.plugin.is_some(),
            _ => false,
        };
        is_exposed && ["no such file", "can't open"].iter().any(|words| stderr.to_lowercase().contains(words))
    }

    /// A child that holds the pipes may still have been printing, so what grants or injects is not taken on trust.
    fn distrust(self, exit: Exit, judgement: &mut Judgement) -> Option<Failure> {
        let (spec, reply) = (self.spec, &judgement.reply);
        let grants = matches!(reply.decision, Some(Decision::Allow | Decision::Defer)) || reply.updated_input.is_some();
        let injects = reply.context.is_some() || reply.updated_output.is_some();
        let is_lost = match spec.block {
            _ if spec.gate => grants || injects,
            Block::Feedback | Block::KeepsWorking => exit != Exit::Code(2) && (injects || judgement.blocks()),
            _ => false,
        };
        if !is_lost {
            return None;
        }
        let what =
            "left a child holding its output, so its reply is not trusted; start it as `child >/dev/null 2>&1 &`";
        judgement.reply = Reply { halt: reply.halt, ..Reply::default() };
        if spec.gate && spec.block_by != BlockBy::Behavior {
            judgement.block(format!("The hook `{}` {what}.", self.hook.name));
        }
        (!spec.gate).then(|| Failure::new(FailureKind::InvalidOutput, what))
    }

    fn fail(self, failure: Failure, judgement: &mut Judgement) {
        let Self { hook, spec, .. } = self;
        let is_timeout = failure.kind == FailureKind::Timeout;
        let is_callback_on_a_call = matches!(hook.handler, Handler::Callback(_)) && spec.name == "PreToolUse";
        let by_default = spec.gate && (hook.strict || self.fails_closed);
        let blocks = spec.block != Block::KeepsWorking
            && (hook.on_failure.map_or(by_default, |on_failure| on_failure == OnFailure::Block)
                || spec.block_by == BlockBy::AnyFailure
                || is_timeout && (spec.timeout_blocks || is_callback_on_a_call));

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

    fn look_for_lost_denial(self, judgement: &mut Judgement) {
        let HookReport { stdout, stderr, .. } = &judgement.report;
        let on_stdout =
            denial::find(stdout).map(|denial| (denial, "printed a denial that the agent does not read as one"));
        let found = on_stdout
            .or_else(|| Some((denial::find(stderr)?, "printed a denial on stderr, where the agent does not look")));
        if let Some((denial, what)) = found {
            self.lose(judgement, "lost-denial", denial.reason, what);
        } else if self.spec.block_by == BlockBy::Behavior
            && crate::json::parse(stdout).is_ok_and(|it| it["continue"] == false)
        {
            self.lose(judgement, "halt-without-block", None, "set `continue: false`, which this event ignores");
        }
    }

    /// The hook meant to refuse, in a way that its agent overlooks. Strict mode does what it meant.
    fn lose(self, judgement: &mut Judgement, code: &str, reason: Option<String>, what: &str) {
        let reply = denial_for(self.hook.dialect(), self.spec);
        let cure = if self.spec.block_by == BlockBy::Behavior {
            "print"
        } else {
            "exit 2 with the reason on stderr, or print"
        };
        let message = format!("the hook `{}` {what}; to block, {cure} nothing but {reply}", self.hook.name);
        judgement.warnings.push(Warning::new(code, message));
        if self.hook.strict {
            judgement.reply.decision = Some(Decision::Block);
            judgement.reply.reason = reason;
        }
    }
}

/// The reply that blocks this event in this dialect.
fn denial_for(dialect: Dialect, spec: &Spec) -> String {
    let fields = match (dialect, spec.block_by) {
        (Dialect::OpenHands, _) => return r#"{"decision": "deny", "reason": "..."}"#.to_owned(),
        (_, BlockBy::Behavior) => r#""decision": {"behavior": "deny", "message": "..."}"#,
        _ if spec.gate => r#""permissionDecision": "deny", "permissionDecisionReason": "...""#,
        _ => return r#"{"decision": "block", "reason": "..."}"#.to_owned(),
    };
    format!(r#"{{"hookSpecificOutput": {{"hookEventName": "{}", {fields}}}}}"#, spec.name)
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

fn take_text(stdout: &str, spec: &Spec, reply: &mut Reply) {
    match (claude_code::reply::trim(stdout), spec.stdout) {
        ("", _) | (_, Stdout::Ignored) => {}
        (text, Stdout::Context) => reply.context = Some(text.to_owned()),
        (text, Stdout::Extra(key)) => drop(reply.extras.insert(key.to_owned(), text.into())),
    }
}

fn invalid_reply(cause: String) -> Failure {
    Failure::new(FailureKind::InvalidOutput, format!("failed: its reply is invalid ({cause})"))
}

fn signal_name(number: i32) -> String {
    // These numbers are the same on every Unix.
    let names = [
        (1, "HUP"),
        (2, "INT"),
        (3, "QUIT"),
        (4, "ILL"),
        (6, "ABRT"),
        (8, "FPE"),
        (9, "KILL"),
        (11, "SEGV"),
        (13, "PIPE"),
        (14, "ALRM"),
        (15, "TERM"),
    ];
    match names.iter().find(|(known, _)| *known == number) {
        Some((_, name)) => format!("signal {number} (SIG{name})"),
        None => format!("signal {number}"),
    }
}
