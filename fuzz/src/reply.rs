//! What a hook printed, through the ladder and the fold, in both dialects, faithful and strict.

use std::sync::LazyLock;

use serde_json::json;
use tenterhook::{Event, Verdict};
use tenterhook_core::config::HookSet;
use tenterhook_core::dialect::denial;
use tenterhook_core::event::table::{self, EVENTS};
use tenterhook_core::handler::Output;
use tenterhook_core::judge::Ladder;
use tenterhook_core::judge::fold::fold;
use tenterhook_core::os::process::{Exit, Finished};

use crate::scene;

/// Claude Code's hook, OpenHands' hook, and a strict one.
static SETS: LazyLock<[HookSet; 3]> = LazyLock::new(|| {
    let file = json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}}).to_string();
    [".claude/settings.json", ".openhands/hooks.json", ".tenterhook/hooks.json"].map(|it| scene::load(&[(it, &file)]))
});

/// The input is a byte for how the hook ended, the event's name on a line, and the text.
pub fn fuzz(input: &[u8]) {
    let Some((how, bytes)) = input.split_first() else { return };
    let text = String::from_utf8_lossy(bytes);
    let (name, text) = text.split_once('\n').unwrap_or(("", &text));
    let spec = table::find(name).unwrap_or(&EVENTS[name.len() % EVENTS.len()]);
    let exit = [Exit::Code(0), Exit::Code(1), Exit::Code(2), Exit::Signal(9)][usize::from(how & 3)];
    let [on_stderr, cut, held, is_body] = [4, 8, 16, 32].map(|bit| how & bit != 0);
    for hook in SETS.iter().map(|set| &set.hooks[0]) {
        let (stdout, stderr) = if on_stderr { ("", text) } else { (text, "") };
        let output = match is_body {
            true => Output::Body(text.to_owned()),
            false => Output::Printed(Finished { exit, stdout: stdout.into(), stderr: stderr.into(), cut, held }),
        };
        let judgement = Ladder { hook, spec, on_a_gate: tenterhook::OnFailure::Continue }.judge(Ok(output));
        let event = Event::new(spec.name);
        let mut verdict = Verdict::proceed(&event);
        fold(&event, vec![(hook.dialect(), judgement)], &mut verdict);
        if hook.strict && spec.gate && (denial::find(text).is_some() || !is_body && exit != Exit::Code(0)) {
            assert!(verdict.is_blocked(), "a strict guard failed open: {verdict:?}");
        }
    }
}
