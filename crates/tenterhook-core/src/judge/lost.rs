//! Refusals that an agent overlooks: each is a warning, and in strict mode a block.

use super::{Judgement, Ladder};
use crate::dialect::{Dialect, denial, foreign_denial};
use crate::event::table::{Block, BlockBy, Spec};
use crate::verdict::{Decision, HookReport, Warning};

impl Ladder<'_> {
    pub(super) fn look_for_lost_denial(self, judgement: &mut Judgement) {
        let HookReport { stdout, stderr, .. } = &judgement.report;
        let on_stdout =
            denial::find(stdout).map(|denial| (denial, "printed a denial that the agent does not read as one"));
        let found = on_stdout
            .or_else(|| Some((denial::find(stderr)?, "printed a denial on stderr, where the agent does not look")));
        // A stop hook may print a linter's report, in which `"ok": false` is no word to the agent.
        let found = found.or_else(|| {
            let denial = (self.spec.block != Block::KeepsWorking).then(|| foreign_denial::find(stdout))??;
            Some((denial, "printed a denial in words that the agent does not read"))
        });
        if let Some((denial, what)) = found {
            self.lose(judgement, "lost-denial", denial.reason, what);
        } else if !self.spec.halts
            && self.spec.block != Block::KeepsWorking
            && crate::base::json::parse(stdout).is_ok_and(|it| it["continue"] == false)
        {
            self.lose(judgement, "halt-without-block", None, "set `continue: false`, which this event ignores");
        }
    }

    /// The hook meant to refuse, in a way that its agent overlooks. Strict mode does what it meant.
    pub(super) fn lose(self, judgement: &mut Judgement, code: &str, reason: Option<String>, what: &str) {
        let reply = denial_for(self.hook.dialect(), self.spec);
        let cure = match self.spec.block_by {
            BlockBy::Behavior => format!("print nothing but {reply}"),
            BlockBy::AnyFailure | BlockBy::NoPath => "exit 2 with the reason on stderr".to_owned(),
            _ => format!("exit 2 with the reason on stderr, or print nothing but {reply}"),
        };
        let message = format!("the hook `{}` {what}; to block, {cure}", self.hook.name);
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
