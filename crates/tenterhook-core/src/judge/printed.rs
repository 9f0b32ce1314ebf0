//! The rungs for a process: its exit code, what it printed, and what its children did to its pipes.

use super::{Judgement, Ladder, invalid_reply, take_reply, worktree};
use crate::base::limits;
use crate::config::hook::{Handler, SourceKind};
use crate::dialect::{Dialect, Reply, Said, claude_code};
use crate::event::table::{Block, BlockBy, MissingScript, Spec, Stdout};
use crate::handler::Failure;
use crate::os::process::{Exit, Finished};
use crate::verdict::{Decision, FailureKind};

impl Ladder<'_> {
    pub(super) fn printed(self, finished: Finished, judgement: &mut Judgement) -> Option<Failure> {
        let Finished { exit, stdout, stderr, cut, held } = finished;
        let (spec, is_claude_code) = (self.spec, self.hook.dialect() == Dialect::ClaudeCode);
        let too_large = || format!("it is larger than the limit of {} MiB", limits::OUTPUT >> 20);
        let said = match cut {
            true if stdout.trim_start().starts_with('{') => Said::Unreadable(too_large()),
            // A denial may have been in what was not kept.
            true if self.hook.strict && spec.gate => Said::Invalid(too_large()),
            _ => self.hook.dialect().read(&stdout, spec),
        };
        let said = match said {
            Said::Reply(_) if self.must_print_a_path() => Said::Invalid("a command prints just the path".to_owned()),
            said => said,
        };
        let counts_as_text = match &said {
            Said::Text => true,
            Said::Reply(reply) => {
                matches!(spec.stdout, Stdout::Extra(key) if !spec.returns(key)) && reply.decision.is_none()
            }
            Said::Invalid(_) | Said::Unreadable(_) => false,
        };
        let invalid = take_reply(said, &stdout, judgement);
        if counts_as_text && exit == Exit::Code(0) && is_claude_code {
            take_text(&stdout, spec, &mut judgement.reply);
        }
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

    /// Claude Code takes `worktreePath` in a reply only from other handlers. A hook file's commands may give it too.
    fn must_print_a_path(self) -> bool {
        self.spec.block_by == BlockBy::NoPath
            && matches!(self.hook.handler, Handler::Command(_))
            && self.hook.source.kind != SourceKind::HookFile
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

    fn is_missing_script(self, stderr: &str) -> bool {
        let is_exposed = match self.spec.missing_script {
            MissingScript::Fails => true,
            MissingScript::FailsInPlugins => self.hook.source.plugin.is_some(),
            MissingScript::Blocks => false,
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
        let blocks = spec.gate && (spec.block_by != BlockBy::Behavior || judgement.blocks());
        judgement.reply = Reply { halt: reply.halt, ..Reply::default() };
        if blocks {
            judgement.block(format!("The hook `{}` {what}.", self.hook.name));
        }
        (!spec.gate).then(|| Failure::new(FailureKind::InvalidOutput, what))
    }
}

fn take_text(stdout: &str, spec: &Spec, reply: &mut Reply) {
    match (claude_code::reply::trim(stdout), spec.stdout) {
        ("", _) | (_, Stdout::Ignored) => {}
        (text, Stdout::Context) => reply.context = Some(text.to_owned()),
        (text, Stdout::Extra(worktree::PATH)) => {
            reply.extras.extend(worktree::path_in(text).map(|path| (worktree::PATH.to_owned(), path.into())));
        }
        (text, Stdout::Extra(key)) => {
            reply.extras.insert(key.to_owned(), text.into());
        }
    }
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
