//! What each agent makes of a hook's exit code and output.

use serde::Serialize;
use serde_json::Value;
use tenterhook::{Decision, FailureKind, HookReport, Outcome, Verdict, Warning};
use tenterhook_core::base::json;
use tenterhook_core::event::table::{self, Block, Spec};

use crate::agents::{Host, Reply};

/// What an agent has learnt from the hooks of one event.
#[derive(Clone, Default, Serialize)]
pub struct Heard {
    pub decision: Decision,
    pub for_model: Vec<String>,
    pub updated_input: Option<Value>,
    pub hooks: Vec<HookReport>,
    pub warnings: Vec<Warning>,
}

impl Heard {
    pub fn add(&mut self, other: Self) {
        self.decision = self.decision.max(other.decision);
        self.for_model.extend(other.for_model);
        let input = other.updated_input.or(self.updated_input.take());
        self.updated_input = input.filter(|_| self.decision != Decision::Block);
        self.hooks.extend(other.hooks);
        self.warnings.extend(other.warnings);
    }

    fn block(&mut self, spec: &Spec, reason: Option<&str>) {
        if spec.block.decides() {
            self.decision = Decision::Block;
        }
        if matches!(spec.block, Block::Refuses | Block::KeepsWorking | Block::Feedback) {
            self.for_model.extend(reason.map(|reason| reason.trim().to_owned()));
        }
    }
}

impl From<Verdict> for Heard {
    fn from(Verdict { decision, for_model, updated_input, hooks, warnings, .. }: Verdict) -> Self {
        Self { decision, for_model, updated_input, hooks, warnings }
    }
}

/// Reads a reply to the event that Claude Code calls `event`.
pub fn hear(host: Host, event: &str, reply: &Reply) -> Heard {
    let (spec, mut heard) = (table::spec(event), Heard::default());
    let is_progress = |line: &str| host == Host::Copilot && json::parse(line).is_ok_and(|it| it["type"] == "progress");
    let text: String = reply.stdout.split_inclusive('\n').filter(|line| !is_progress(line)).collect();
    let said = json::parse(&text).unwrap_or_default();
    let (top, inner) = (&said, &said["hookSpecificOutput"]);
    // Where the agent looks for a permission, for a rewrite and for context.
    let (permission, input, context) = match host {
        Host::ClaudeCode | Host::Codex => (inner, &inner["updatedInput"], inner),
        Host::Gemini => (&Value::Null, &inner["tool_input"], inner),
        Host::Copilot => (
            if top["permissionDecision"].is_null() { inner } else { top },
            top.get("modifiedArgs").unwrap_or(&inner["updatedInput"]),
            if top["additionalContext"].is_null() && spec.gate { inner } else { top },
        ),
        Host::OpenHands => (&Value::Null, &Value::Null, top),
    };
    let is_blocked_at_the_top = match host {
        Host::ClaudeCode | Host::Codex => top["decision"] == "block",
        Host::Gemini => top["decision"] == "block" || top["decision"] == "deny",
        Host::Copilot => top["decision"] == "block" && !spec.gate,
        Host::OpenHands => top["decision"] == "deny",
    };
    let halts = host != Host::Copilot && top["continue"] == false;

    if event == "PermissionRequest" {
        let answer = if host == Host::Copilot { top } else { &inner["decision"] };
        match answer["behavior"].as_str() {
            Some("deny") => heard.block(spec, answer["message"].as_str()),
            Some("allow") => heard.decision = Decision::Allow,
            _ => {}
        }
        heard.updated_input = answer.get("updatedInput").cloned();
        return heard;
    }
    match permission["permissionDecision"].as_str().filter(|_| spec.block.decides()) {
        Some("deny") => heard.block(spec, permission["permissionDecisionReason"].as_str()),
        _ if is_blocked_at_the_top => heard.block(spec, top["reason"].as_str()),
        _ if reply.code == 2 && host != Host::Copilot => heard.block(spec, Some(&reply.stderr)),
        _ if halts && (spec.block == Block::DropsPrompt || host == Host::Codex && event == "PreCompact") => {
            heard.block(spec, None)
        }
        Some("ask") => heard.decision = Decision::Ask,
        Some("defer") => heard.decision = Decision::Defer,
        // To Codex the word only announces a rewrite.
        Some("allow") if host != Host::Codex => heard.decision = Decision::Allow,
        _ => {}
    }
    if host.takes_context_on(event) {
        heard.for_model.extend(context["additionalContext"].as_str().map(str::to_owned));
    }
    heard.updated_input = Some(input.clone()).filter(|input| !input.is_null() && spec.gate);
    heard
}

/// What Codex or Copilot makes of a hook that it runs by itself. Neither reads a hook as Claude Code does.
pub fn hear_hook(host: Host, event: &str, hook: &HookReport, blocks_on_failure: bool) -> Heard {
    let (spec, has_failed) = (table::spec(event), hook.outcome == Outcome::Failed);
    let code = hook.exit_code.map_or(u8::from(has_failed), |code| code as u8);
    let reply = Reply { stdout: hook.stdout.clone(), stderr: hook.stderr.clone(), code };
    let mut heard = Heard::default();
    match host {
        Host::Copilot if hook.failure == Some(FailureKind::Timeout) => {}
        Host::Copilot if code != 0 && event == "PreToolUse" => {
            heard = hear(host, event, &reply);
            heard.block(spec, None);
            if heard.for_model.is_empty() && code == 2 {
                let message =
                    format!("Copilot CLI runs `{}` by itself, and keeps its stderr from the model", hook.name);
                heard.warnings.push(Warning::new("reason-lost", message));
            }
        }
        Host::Codex if codex_fails(spec, &reply) => {
            if blocks_on_failure {
                heard.block(spec, hook.reason.as_deref());
            }
        }
        Host::Codex if code == 0 && !reply.stdout.trim_start().starts_with('{') => {
            let text = Some(reply.stdout.trim()).filter(|text| !text.is_empty());
            heard.for_model.extend(text.filter(|_| spec.stdout == table::Stdout::Context).map(str::to_owned));
        }
        _ => heard = hear(host, event, &reply),
    }
    heard
}

fn codex_fails(spec: &Spec, reply: &Reply) -> bool {
    const TOP: [&str; 7] =
        ["continue", "stopReason", "suppressOutput", "systemMessage", "decision", "reason", "hookSpecificOutput"];
    match reply.code {
        0 if reply.stdout.trim_start().starts_with('{') => {}
        0 => return false,
        code => return code != 2 || reply.stderr.trim().is_empty(),
    }
    let Ok(said) = json::parse(&reply.stdout) else { return true };
    let inner = &said["hookSpecificOutput"];
    let keys = |value: &Value| json::object(value.clone()).into_iter().map(|(key, _)| key);
    let is_known = |key: &str| key == "hookEventName" || spec.returns.iter().any(|(known, _)| *known == key);
    let lacks_text = |value: &Value| value.as_str().is_none_or(str::is_empty);
    let is_sound_permission = match inner["permissionDecision"].as_str() {
        Some("deny") => !lacks_text(&inner["permissionDecisionReason"]),
        Some("allow") => !inner["updatedInput"].is_null(),
        other => other.is_none() && inner["updatedInput"].is_null(),
    };
    keys(&said).any(|key| !TOP.contains(&key.as_str()))
        || keys(inner).any(|key| !is_known(&key))
        || !inner.is_null() && inner["hookEventName"] != spec.name
        || !is_sound_permission
        || said.get("decision").is_some_and(|decision| decision != "block" || lacks_text(&said["reason"]))
        || spec.gate && said["continue"] == false
}
