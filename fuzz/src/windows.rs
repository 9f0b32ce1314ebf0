//! A line for PowerShell or cmd.exe, through rules as they are on Windows.

use std::sync::LazyLock;

use serde_json::json;
use tenterhook_core::os::system::System;
use tenterhook_core::policy::call::Call;
use tenterhook_core::policy::rule::{Patterns, Rule};
use tenterhook_core::tools::ShellKind;

use crate::scene;

static RULES: LazyLock<[Rule; 2]> = LazyLock::new(|| {
    let (commands, paths) = (&["git push -f".to_owned()], &[".env".to_owned(), r"~\.ssh\".to_owned()]);
    let patterns = [Patterns { commands, ..Patterns::default() }, Patterns { paths, ..Patterns::default() }];
    patterns.map(|patterns| Rule::new(patterns, None, None).expect("the patterns are sound"))
});

pub fn fuzz(input: &[u8]) {
    let line = String::from_utf8_lossy(input);
    for shell in [ShellKind::PowerShell, ShellKind::Cmd] {
        let hits = |rule: &Rule, line: &str| {
            let input = json!({"command": line});
            rule.try_on(&Call::new("Bash", &input, scene::places_on(System::Windows)).run_by(shell)).is_some()
        };
        hits(&RULES[1], &line);
        assert!(hits(&RULES[0], &format!("git push -f\n{line}")), "a command was missed");
    }
}
