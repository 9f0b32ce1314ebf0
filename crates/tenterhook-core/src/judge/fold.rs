//! Folds judgements into the verdict, in config order. Pure.

use serde_json::Value;

use crate::dialect::{Dialect, Reply};
use crate::event::Event;
use crate::event::table::{self, Block, BlockBy, Spec};
use crate::judge::{Judgement, worktree};
use crate::verdict::{Decision, EXIT_1, NO_REASON, Verdict, Warning};

/// Adds the judgements to a verdict that holds no hook's yet.
pub fn fold(event: &Event, mut judgements: Vec<(Dialect, Judgement)>, verdict: &mut Verdict) {
    let spec = table::spec(event.name());
    if spec.block_by == BlockBy::NoPath {
        worktree::choose_path(event, &mut judgements, verdict);
    }
    let is_unblockable = spec.unblockable_with.is_some_and(|exempt| event.text(exempt.field) == Some(exempt.value));
    let is_binding = spec.block.decides() && !is_unblockable;
    let is_chain_blocked = judgements.iter().any(|(dialect, it)| *dialect == Dialect::OpenHands && it.blocks());
    let chain_has_context =
        judgements.iter().any(|(dialect, it)| *dialect == Dialect::OpenHands && it.reply.context.is_some());
    let mut reasons: Vec<(Decision, String)> = Vec::new();
    let mut rewriter: Option<String> = None;

    for (dialect, Judgement { report, mut reply, notice, warnings, .. }) in judgements {
        let mut block = dialect.block(spec);
        if spec.block == Block::KeepsWorking {
            match dialect {
                // Context keeps Claude Code working. OpenHands sends it only on a block, and then in place of the reason.
                Dialect::ClaudeCode if reply.context.is_some() => verdict.decision = Decision::Block,
                Dialect::OpenHands if !is_chain_blocked => reply.context = None,
                Dialect::OpenHands if chain_has_context => block = Block::Ignored,
                _ => {}
            }
        }
        if reply.halt && spec.block == Block::DropsPrompt && reply.decision.is_none() {
            verdict.decision = Decision::Block;
            reasons.push((Decision::Block, reply.halt_reason.clone().unwrap_or_else(|| NO_REASON.to_owned())));
        }
        if is_binding && let Some(decision) = reply.decision {
            verdict.decision = verdict.decision.max(decision);
            reasons.extend(reply.reason.clone().map(|reason| (decision, reason)));
        }
        if reply.decision == Some(Decision::Block) {
            tell(block, reply.reason.take(), verdict);
        }
        if let Some(input) = reply.updated_input.take() {
            if let Some(earlier) = rewriter
                && verdict.updated_input.as_ref() != Some(&input)
            {
                let message = format!(
                    "`{earlier}` and `{}` both rewrite the input; the later one in the config wins",
                    report.name
                );
                verdict.warnings.push(Warning::new("competing-rewrites", message));
            }
            (verdict.updated_input, rewriter) = (Some(input), Some(report.name.clone()));
        }
        // One rule may warn of many files of a patch.
        if report.warned && reply.context.as_ref().is_some_and(|text| verdict.for_model.contains(text)) {
            reply.context = None;
        }
        add(event, reply, verdict);
        verdict.for_user.extend(notice);
        for warning in warnings {
            if !verdict.warnings.contains(&warning) {
                verdict.warnings.push(warning);
            }
        }
        verdict.hooks.push(report);
    }
    settle(spec, reasons, verdict);
}

fn tell(block: Block, reason: Option<String>, verdict: &mut Verdict) {
    verdict.halt |= block == Block::Halts;
    let audience = match block {
        Block::Refuses | Block::KeepsWorking | Block::Feedback => &mut verdict.for_model,
        Block::Cancels | Block::DropsPrompt | Block::Halts | Block::Notice => &mut verdict.for_user,
        Block::Ignored => return,
    };
    // One guard may refuse many files of a patch for one reason.
    if reason.as_ref() != audience.last() {
        audience.extend(reason);
    }
}

fn add(event: &Event, reply: Reply, verdict: &mut Verdict) {
    verdict.halt |= reply.halt;
    verdict.for_model.extend(reply.context);
    verdict.for_user.extend(reply.message);
    if reply.halt {
        verdict.for_user.extend(reply.halt_reason);
    }
    let is_mcp = event.tool_name().is_some_and(|name| name.starts_with("mcp__"));
    let output = if is_mcp { reply.updated_output.or(reply.updated_mcp_output) } else { reply.updated_output };
    verdict.updated_output = output.or(verdict.updated_output.take());
    for (key, value) in reply.extras {
        match (verdict.extras.get_mut(&key), value) {
            (Some(Value::Array(earlier)), Value::Array(more)) => earlier.extend(more),
            (Some(Value::String(earlier)), Value::String(more))
                if let Some((_, between)) = ADD_UP.iter().find(|(name, _)| *name == key) =>
            {
                earlier.extend([*between, &more]);
            }
            (_, value) => {
                verdict.extras.insert(key, value);
            }
        }
    }
}

/// The texts among the extras to which every hook adds, and what goes between. Of the others, the last one counts.
const ADD_UP: [(&str, &str); 4] =
    [("customInstructions", "\n\n"), ("classifierContext", "\n"), ("envExports", "\n"), ("terminalSequence", "")];

/// Applies what depends on the decision of all hooks together.
fn settle(spec: &Spec, reasons: Vec<(Decision, String)>, verdict: &mut Verdict) {
    if spec.block == Block::KeepsWorking && verdict.halt {
        verdict.decision = Decision::Proceed;
        verdict.for_model.clear();
    }
    let mut reasons: Vec<String> =
        reasons.into_iter().filter(|(by, _)| *by == verdict.decision).map(|it| it.1).collect();
    reasons.dedup();
    if !reasons.is_empty() {
        verdict.reason = Some(reasons.join("\n"));
    }
    match verdict.decision {
        Decision::Ask => verdict.for_user.extend(reasons),
        Decision::Defer => verdict.updated_input = None,
        Decision::Block => {
            verdict.updated_input = None;
            verdict.extras.retain(|key, _| !matches!(key.as_str(), "updatedPermissions" | "worktreePath" | "content"));
            if spec.block == Block::DropsPrompt {
                verdict.for_model.clear();
            }
            if spec.returns("action") {
                verdict.extras.insert("action".into(), "decline".into());
            }
        }
        Decision::Proceed | Decision::Allow => {}
    }
    if spec.gate && !verdict.is_blocked() {
        let cure = match spec.block_by {
            BlockBy::Behavior => "reply with `\"behavior\": \"deny\"` to block",
            _ => "only exit 2 blocks",
        };
        for hook in verdict.hooks.iter().filter(|hook| hook.exit_code == Some(1)) {
            let message = format!(
                "the hook `{}` exited 1, and exit 1 does not block: the call goes ahead; {cure}, or set `\"onFailure\": \"block\"`",
                hook.name
            );
            verdict.warnings.push(Warning::new(EXIT_1, message));
        }
    }
}
