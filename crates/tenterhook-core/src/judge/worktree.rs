//! `WorktreeCreate`, where the hooks do the work and must say where the worktree is.

use std::path::Path;

use serde_json::Value;

use super::Judgement;
use crate::dialect::Dialect;
use crate::event::Event;
use crate::verdict::{Decision, Verdict, Warning};

pub(super) const PATH: &str = "worktreePath";

/// The last line that has text, without its colours. The lines before it are what the hook's commands printed.
pub(super) fn path_in(stdout: &str) -> Option<String> {
    let mut pieces = stdout.split("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        plain.push_str(piece.split_once(|letter| ('@'..='~').contains(&letter)).map_or("", |(_, rest)| rest));
    }
    plain.lines().map(str::trim).rfind(|line| !line.is_empty()).map(str::to_owned)
}

/// Keeps the first path in config order. Once there is one, only a strict hook's block counts.
pub(super) fn choose_path(event: &Event, judgements: &mut [(Dialect, Judgement)], verdict: &mut Verdict) {
    let mut chosen = None;
    for (_, judgement) in judgements.iter_mut() {
        let path = judgement.reply.extras.shift_remove(PATH).filter(|path| *path != "" && !judgement.blocks());
        chosen = chosen.or(path);
    }
    let Some(Value::String(path)) = chosen else {
        if !judgements.iter().any(|(_, judgement)| judgement.blocks()) {
            let reason = "No `WorktreeCreate` hook gave the path of a worktree.".to_owned();
            (verdict.decision, verdict.reason) = (Decision::Block, Some(reason.clone()));
            verdict.for_user.push(reason);
        }
        return;
    };
    let path = Path::new(event.text("cwd").unwrap_or_default()).join(path);
    verdict.extras.insert(PATH.to_owned(), path.to_string_lossy().into());
    for (_, judgement) in judgements.iter_mut().filter(|(_, it)| it.blocks() && !it.is_strict) {
        (judgement.reply.decision, judgement.report.decision) = (None, None);
        judgement.notice = judgement.reply.reason.take();
        let message = format!(
            "the hook `{}` blocked or failed, but another gave a path, so the worktree is used; refuse in the hook that makes it",
            judgement.report.name
        );
        judgement.warnings.push(Warning::new("lost-denial", message));
    }
}
