//! The kinds of event: how often each comes, the hook that it meets, and the verdict that it must get.

use std::time::Duration;

use serde_json::{Value, json};
use tenterhook::{BoxError, Callbacks, Decision, Event, FailureKind, OnFailure, Verdict};

pub struct Kind {
    /// Also the name of the tool, by which its hook is matched.
    pub name: &'static str,
    pub percent: usize,
    pub hook: Hook,
    pub expected: Expected,
}

pub enum Hook {
    /// The rule in `hook_file`, on this line.
    Rule(&'static str),
    Callback,
    Command(&'static str),
    Background(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Expected {
    Decides(Decision),
    /// A block whose reason holds the call's own id, so that no answer can go to another call.
    Refuses,
    Rewrites,
    Fails(FailureKind),
    /// The caller drops the run, and there is no verdict.
    Cancelled,
}

const ALLOWS: &str = r#"echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}'"#;
const FLOODS: &str = "head -c 5000000 /dev/zero; head -c 1100000 /dev/zero >&2";
/// A child, an orphan, and a child in a session of its own.
const FORKS: &str = "sleep 1h & (sleep 1h &); setsid sleep 1h & wait";
const TIMEOUT: Duration = Duration::from_millis(50);

pub const KINDS: [Kind; 16] = {
    use Expected::*;
    use FailureKind::*;
    use Hook::*;
    const fn kind(name: &'static str, percent: usize, hook: Hook, expected: Expected) -> Kind {
        Kind { name, percent, hook, expected }
    }
    [
        kind("rule_passes", 25, Rule("git push && echo --force"), Decides(Decision::Proceed)),
        kind("rule_denies", 15, Rule("ls | sudo git push -uf"), Decides(Decision::Block)),
        kind("callback_denies", 15, Callback, Refuses),
        kind("callback_rewrites", 15, Callback, Rewrites),
        kind("callback_errs", 5, Callback, Fails(ExitCode)),
        kind("callback_panics", 4, Callback, Fails(ExitCode)),
        kind("callback_hangs", 4, Callback, Fails(Timeout)),
        kind("callback_is_cancelled", 4, Callback, Cancelled),
        kind("process_denies", 1, Command("cat >&2; exit 2"), Refuses),
        kind("process_allows", 1, Command(ALLOWS), Decides(Decision::Allow)),
        kind("process_in_background", 1, Background("exit 0"), Decides(Decision::Proceed)),
        kind("process_crashes", 2, Command("ulimit -c 0; kill -SEGV $$"), Fails(Signal)),
        kind("process_hangs", 2, Command("trap '' TERM; exec sleep 1h"), Fails(Timeout)),
        kind("process_floods", 2, Command(FLOODS), Fails(InvalidOutput)),
        kind("process_forks", 2, Command(FORKS), Fails(Timeout)),
        kind("process_is_cancelled", 2, Command(FORKS), Cancelled),
    ]
};

impl Kind {
    /// Each hundred events hold every kind in its share, mixed.
    pub fn of(number: usize) -> &'static Self {
        let slots = KINDS.iter().flat_map(|kind| std::iter::repeat_n(kind, kind.percent));
        slots.cycle().nth(number * 37 % 100).expect("the cycle has no end")
    }

    pub fn event(&self, id: &str) -> Event {
        let event = match self.hook {
            Hook::Rule(line) => Event::pre_tool_use("Bash", json!({"command": line})),
            _ => Event::pre_tool_use(self.name, json!({})),
        };
        event.with("tool_use_id", id)
    }

    pub fn accepts(&self, id: &str, verdict: &Verdict) -> bool {
        let [hook] = &verdict.hooks[..] else { return false };
        let failure = if let Expected::Fails(kind) = self.expected { Some(kind) } else { None };
        let is_right = match self.expected {
            Expected::Decides(decision) => verdict.decision == decision,
            Expected::Refuses => verdict.is_blocked() && verdict.for_model.concat().contains(id),
            Expected::Rewrites => !verdict.is_blocked() && verdict.updated_input == Some(json!({"id": id})),
            Expected::Fails(_) => verdict.is_blocked(),
            Expected::Cancelled => false,
        };
        is_right && hook.failure == failure && verdict.tool_use_id.as_deref() == Some(id) && verdict.warnings.is_empty()
    }

    /// Only what never ends has a short timeout, so that a loaded machine changes no verdict.
    fn timeout(&self) -> Duration {
        if self.expected == Expected::Fails(FailureKind::Timeout) { TIMEOUT } else { Duration::from_secs(300) }
    }

    pub fn callbacks(&'static self) -> Callbacks {
        let group = Callbacks::on("PreToolUse").matcher(self.name).timeout(self.timeout()).on_failure(OnFailure::Block);
        group.hook(self.name, |_, id, _| self.reply(id))
    }

    async fn reply(&self, id: Option<String>) -> Result<Value, BoxError> {
        tokio::task::yield_now().await;
        match self.name {
            "callback_denies" => Ok(json!({"decision": "block", "reason": id})),
            "callback_rewrites" => {
                Ok(json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"id": id}}}))
            }
            "callback_errs" => Err("an error".into()),
            // A panic that prints nothing.
            "callback_panics" => std::panic::resume_unwind(Box::new("a panic")),
            _ => std::future::pending().await,
        }
    }
}

/// The rule and the commands, with one that is still running when the session ends.
pub fn hook_file() -> Value {
    let rule = json!({"type": "rule", "commands": ["git push --force|-f"], "decision": "deny"});
    let mut groups = vec![json!({"matcher": "Bash", "hooks": [rule]})];
    for kind in &KINDS {
        if let Hook::Command(command) | Hook::Background(command) = kind.hook {
            let (timeout, is_async) = (kind.timeout().as_secs_f64(), matches!(kind.hook, Hook::Background(_)));
            let hook = json!({"type": "command", "command": command, "timeout": timeout, "async": is_async});
            groups.push(json!({"matcher": kind.name, "hooks": [hook]}));
        }
    }
    json!({"hooks": {"PreToolUse": groups, "Stop": [{"hooks": [{"type": "command", "command": FORKS, "async": true}]}]}})
}
