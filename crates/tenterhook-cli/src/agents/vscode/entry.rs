//! VS Code's entry, and the settings that decide which entries it starts.

use std::path::PathBuf;

use tenterhook::Environment;

use crate::agents::profile::entry::{EntryFormat, Level, Obstacle, OnWindows};
use crate::agents::profile::{Agent, settings};

pub const ENTRY: EntryFormat = EntryFormat {
    own_folder: Some(".vscode"),
    // Copilot CLI reads the same folders, and wants this.
    empty_file: "{\n  \"version\": 1\n}\n",
    borrowed_from: &["copilot", "claude-code"],
    starts_borrowed,
    obstacles: |_, environment| switch(environment).into_iter().collect(),
    on_windows: OnWindows { only_windows_powershell: true, ..OnWindows::POWERSHELL },
    ..EntryFormat::at(".github/hooks/tenterhook-vscode.json", "hooks/tenterhook-vscode.json")
};

/// Where Linux, macOS and Windows keep `Code/User`, from the home.
const USER_FOLDERS: [&str; 3] = [".config", "Library/Application Support", "AppData/Roaming"];

/// The workspace's value, or else the user's, with its file.
fn setting(key: &str, environment: &Environment) -> Option<(bool, PathBuf)> {
    let users = USER_FOLDERS.map(|folder| Some(environment.home()?.join(folder).join("Code/User/settings.json")));
    let mut files =
        [environment.project().join(".vscode/settings.json")].into_iter().chain(users.into_iter().flatten());
    files.find_map(|file| Some((settings::read(&file)[key].as_bool()?, file)))
}

fn switch(environment: &Environment) -> Option<Obstacle> {
    let (is_on, file) = setting("chat.useHooks", environment)?;
    (!is_on).then(|| Obstacle::switch("chat.useHooks", &file, environment))
}

fn starts_borrowed(owner: &Agent, _: Level, environment: &Environment) -> bool {
    let reads_claude_codes = || setting("chat.useClaudeHooks", environment).is_some_and(|(is_on, _)| is_on);
    switch(environment).is_none() && (owner.name == "copilot" || reads_claude_codes())
}
