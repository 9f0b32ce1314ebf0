//! OpenHands. The library reads its payload, since that is a dialect too.

use serde_json::json;
use tenterhook::Environment;
use tenterhook_core::dialect::openhands::{EVENTS, event_name};

use super::{Answer, EntryFile, Obstacle, Profile, Reply, settings};
use crate::entry;

pub static PROFILE: Profile = Profile {
    name: "openhands",
    title: "OpenHands",
    program: "openhands",
    events: || EVENTS.into_iter().chain(["PostToolUseFailure"]).map(|event| (event, event_name(event))).collect(),
    context_on: Some(&["SessionStart", "UserPromptSubmit"]),
    can_ask: false,
    can_defer: false,
    caps_stops: false,
    tells_failure: true,
    default_timeout: 60,
    project_var: Some("OPENHANDS_PROJECT_DIR"),
    user_dir: |environment| environment.user_dir("OH_PERSISTENCE_DIR", ".openhands"),
    project_file: ".openhands/hooks.json",
    user_file: "hooks.json",
    read: |_| {},
    rewrite: None,
    reply,
    load_own: |loader, _| loader.openhands_file(),
    obstacles,
};

fn reply(answer: &Answer) -> Reply {
    // Context beside a denial would let a prompt through; `context` gives none then.
    let fields = json!({"decision": answer.refusal().map(|_| "deny"), "reason": answer.refusal(), "additionalContext": answer.context()});
    Reply { stderr: answer.for_user().unwrap_or_default(), ..Reply::json(fields) }
}

fn obstacles(environment: &Environment, file: &EntryFile) -> Vec<Obstacle> {
    let project = environment.project().join(PROFILE.project_file);
    let user =
        (PROFILE.user_dir)(environment).map(|folder| settings(&folder.join(PROFILE.user_file))).unwrap_or_default();
    let has_others = entry::handlers(&user).len() > entry::find_all(&user).len();
    if file.is_users && project.exists() && project != file.path {
        vec![Obstacle::problem(
            "the project's .openhands/hooks.json hides this one; run `tenterhook install --host openhands` here",
        )]
    } else if !file.is_users && has_others {
        vec![Obstacle::note(
            "this file hides the hooks in the user's .openhands/hooks.json; `include` that in the user's hook file",
        )]
    } else {
        Vec::new()
    }
}
