//! What the fuzzers share: a machine that does not exist, and hooks that start nothing.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::json;
use tenterhook::{Engine, Environment};
use tenterhook_core::config::HookSet;
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::mode::Mode;
use tenterhook_core::os::files::Files;
use tenterhook_core::os::system::System;
use tenterhook_core::policy::path_pattern::Places;

pub static ENVIRONMENT: LazyLock<Environment> =
    LazyLock::new(|| Environment::new("/nowhere/project").with_home("/nowhere"));

pub fn places_on(system: System) -> Places<'static> {
    let (project, home) = if system == System::Windows {
        (r"C:\Nowhere\project", r"C:\Nowhere")
    } else {
        ("/nowhere/project", "/nowhere")
    };
    Places { cwd: Path::new(project), project: Path::new(project), home: Some(Path::new(home)), system }
}

/// Rules of each kind, and a rule behind each kind of `if`.
pub static RULES: LazyLock<Engine> = LazyLock::new(|| {
    let conditions = ["Bash(git *)", "Bash(npm run test:*)", "Bash(* --force)", "Edit(src/**/*.rs)", "Read(~/.ssh/*)"];
    let mut hooks = vec![
        json!({"type": "rule", "commands": ["git push --force|-f", "rm -r|-R -f", "find -delete"], "decision": "deny"}),
        json!({"type": "rule", "paths": [".env", ".env.*", "~/.ssh/"], "except": [".env.example"], "decision": "deny"}),
        json!({"type": "rule", "paths": ["/docs/**", "*.lock"], "access": "write", "decision": "ask"}),
    ];
    hooks.extend(conditions.map(|it| json!({"type": "rule", "if": it, "commands": ["mkfs*"], "decision": "ask"})));
    let file = json!({"hooks": {"PreToolUse": [{"hooks": hooks}]}}).to_string();
    let set = load(&[(".tenterhook/hooks.json", &file)]);
    assert!(set.flaws.is_empty(), "{:?}", set.warnings);
    Engine::builder(ENVIRONMENT.clone()).build_with(set)
});

/// Loads the first of these files, which are the only ones in the project.
pub fn load(files: &[(&str, &str)]) -> HookSet {
    let path = |name: &str| -> PathBuf { ENVIRONMENT.project().join(name) };
    let mut loader = Loader::new(&ENVIRONMENT);
    loader.files = Files::Copies(files.iter().map(|(name, text)| (path(name), (*text).to_owned())).collect());
    loader.named(&path(files[0].0), Mode::Faithful);
    loader.finish(Mode::Faithful)
}
