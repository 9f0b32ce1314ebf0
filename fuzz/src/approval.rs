//! A stored approval, damaged in any way: its record if the first byte is even, and otherwise the approved copy.

use std::fs;
use std::path::{Path, PathBuf};

use tenterhook::Environment;
use tenterhook_core::trust::hook_file::{HookFile, Standing};

const HOOKS: &str = r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "guard"}]}]}}"#;

pub fn fuzz(input: &[u8]) {
    let Some((choice, damaged)) = input.split_first() else { return };
    let home = tempfile::tempdir().unwrap();
    let (project, state) = (home.path().join("project"), home.path().join("state"));
    fs::create_dir_all(project.join(".tenterhook")).unwrap();
    fs::write(project.join(".tenterhook/hooks.json"), HOOKS).unwrap();
    let environment = Environment::new(&project).with_home(home.path()).with_own_dirs(None, Some(state.clone()));
    let found = || HookFile::here(&environment).pop().expect("the project has a hook file");
    let approve = |file: HookFile| file.approve(&environment, &[(file.path.clone(), HOOKS.to_owned())].into()).unwrap();

    approve(found());
    let stored = only_file_under(&state.join(if choice.is_multiple_of(2) { "trust" } else { "approved" }));
    fs::write(stored, damaged).unwrap();
    tenterhook_core::trust::in_force::present_hooks(&environment);

    approve(found());
    let file = found();
    assert!(matches!(file.standing, Standing::Approved(_)) && !file.has_changed(), "`trust` must be the cure");
}

fn only_file_under(directory: &Path) -> PathBuf {
    let mut paths = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let path = paths.find(|path| !path.ends_with("lock")).unwrap();
    if path.is_dir() { only_file_under(&path) } else { path }
}
