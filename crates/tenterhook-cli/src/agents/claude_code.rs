//! Claude Code. Its payload is the canonical event already.

use serde_json::{Value, json};
use tenterhook::{Decision, Environment};
use tenterhook_core::event::table::{self, BlockBy, Stdout};

use super::{Answer, EntryFile, Host, Obstacle, Profile, Reply, settings};

pub static PROFILE: Profile = Profile {
    name: "claude-code",
    title: "Claude Code",
    program: "claude",
    events: || table::EVENTS.iter().map(|spec| (spec.name, spec.name)).collect(),
    context_on: None,
    can_ask: true,
    can_defer: true,
    caps_stops: true,
    tells_failure: true,
    default_timeout: 600,
    project_var: Some("CLAUDE_PROJECT_DIR"),
    user_dir: |environment| environment.user_dir("CLAUDE_CONFIG_DIR", ".claude"),
    project_file: ".claude/settings.json",
    user_file: "settings.json",
    read: |_| {},
    rewrite: Some(|_, input| input.clone()),
    reply,
    load_own: |loader, _| loader.claude_code_files(),
    obstacles,
};

fn reply(answer: &Answer) -> Reply {
    let (verdict, spec) = (answer.verdict, table::spec(answer.name));
    let takes = |key: &str| spec.returns.iter().any(|(field, _)| *field == key);
    let mut outer = json!({
        "continue": answer.halt(),
        "systemMessage": answer.for_user(),
        "terminalSequence": verdict.extras.get("terminalSequence"),
    });
    let mut inner: Value =
        verdict.extras.iter().filter(|(key, _)| takes(key)).map(|(key, value)| (key, value.clone())).collect();
    inner["additionalContext"] = answer.context().filter(|_| takes("additionalContext")).into();
    inner["updatedToolOutput"] = verdict.updated_output.clone().into();

    if spec.block_by == BlockBy::Behavior {
        inner["decision"] = answer.behavior();
        let more = match verdict.decision {
            Decision::Block => json!({"interrupt": verdict.halt.then_some(true)}),
            _ => json!({"updatedInput": answer.input, "updatedPermissions": verdict.extras.get("updatedPermissions")}),
        };
        inner["decision"]
            .as_object_mut()
            .into_iter()
            .for_each(|it| it.extend(super::answer::without_nulls(more.clone())));
    } else if takes("permissionDecision") {
        inner["updatedInput"] = answer.input.clone().into();
        if verdict.decision != Decision::Proceed {
            inner["permissionDecision"] = if verdict.is_blocked() { json!("deny") } else { json!(verdict.decision) };
            inner["permissionDecisionReason"] = answer.refusal().or(verdict.reason.clone()).into();
        }
    } else if let Some(reason) = answer.refusal() {
        // On the rarer events only the exit code is sure to count.
        if spec.block_by != BlockBy::ExitOrReply || !takes("additionalContext") {
            return Reply { stderr: reason, code: 2, ..Reply::default() };
        }
        (outer["decision"], outer["reason"]) = ("block".into(), reason.into());
    }
    // Here Claude Code takes stdout as it is, JSON or not.
    if let Stdout::Extra(key) = spec.stdout {
        let text = verdict.extras.get(key).and_then(Value::as_str).unwrap_or_default();
        return Reply { stdout: text.to_owned(), stderr: answer.for_user().unwrap_or_default(), code: 0 };
    }
    outer["hookSpecificOutput"] = answer.specific(inner);
    Reply::json(outer)
}

fn obstacles(environment: &Environment, _: &EntryFile) -> Vec<Obstacle> {
    let project = environment.project().join(".claude");
    let highest_first = [
        Some(project.join("settings.local.json")),
        Host::ClaudeCode.user_file(environment),
        Some(project.join("settings.json")),
    ];
    let mut obstacles = Vec::new();
    for (level, file) in highest_first.iter().flatten().enumerate() {
        match settings(file)["disableAllHooks"].as_bool() {
            Some(true) => obstacles.push(Obstacle::problem(format!(
                "`disableAllHooks` in {} switches the entry off; remove it",
                environment.label(file)
            ))),
            Some(false) if level == 0 => break,
            _ => {}
        }
    }
    let managed =
        environment.managed_dir().map(|folder| settings(&folder.join("managed-settings.json"))).unwrap_or_default();
    for key in ["disableAllHooks", "allowManagedHooksOnly"].into_iter().filter(|key| managed[key] == true) {
        obstacles.push(Obstacle::problem(format!(
            "the managed setting `{key}` switches the entry off; ask your administrator"
        )));
    }
    obstacles
}
