//! VS Code's entry, and the settings that decide which entries it starts.

use tenterhook::Environment;

use crate::agents::profile::entry::{EntryFile, EntryFormat, Level, Obstacle};
use crate::agents::profile::{Agent, settings};

pub const ENTRY: EntryFormat = EntryFormat {
    own_folder: Some(".vscode"),
    // Copilot CLI reads the same folders, and wants this.
    empty_file: "{\n  \"version\": 1\n}\n",
    borrowed_from: &["copilot", "claude-code"],
    starts_borrowed,
    obstacles,
    ..EntryFormat::at(".github/hooks/tenterhook-vscode.json", "hooks/tenterhook-vscode.json")
};

/// Where Linux, macOS and Windows keep `Code/User`, from the home.
const USER_FOLDERS: [&str; 3] = [".config", "Library/Application Support", "AppData/Roaming"];

/// The workspace's value, or else the user's.
fn setting(key: &str, environment: &Environment) -> Option<bool> {
    let users = USER_FOLDERS.map(|folder| Some(environment.home()?.join(folder).join("Code/User/settings.json")));
    let mut files =
        [environment.project().join(".vscode/settings.json")].into_iter().chain(users.into_iter().flatten());
    files.find_map(|file| settings::read(&file)[key].as_bool())
}

fn runs_hooks(environment: &Environment) -> bool {
    setting("chat.useHooks", environment) != Some(false)
}

fn starts_borrowed(owner: &Agent, _: Level, environment: &Environment) -> bool {
    runs_hooks(environment) && (owner.name == "copilot" || setting("chat.useClaudeHooks", environment) == Some(true))
}

fn obstacles(_: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    if runs_hooks(environment) {
        return Vec::new();
    }
    vec![Obstacle::problem("`chat.useHooks` is false in VS Code's settings; remove it")]
}
